import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import PREVIEW_CHARACTERS, Element
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.services import Notification
from agentic_desktop.model.text import quoted
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import (
    Arguments,
    Effect,
    Group,
    Operation,
)
from agentic_desktop.operations.element import ReadingElement
from agentic_desktop.operations.inspection import Match, WantedState
from agentic_desktop.operations.layer import Layer
from agentic_desktop.operations.notifications import shortened
from agentic_desktop.operations.support import locating, observing, outline, surfaces, targets
from agentic_desktop.operations.support.camera import Camera
from agentic_desktop.operations.support.looking import Look
from agentic_desktop.operations.support.selectors import Selector, has_state
from agentic_desktop.operations.support.text import MAX_TEXT
from agentic_desktop.operations.support.waiting import Alarm, gave_up, patience_of, sources_of, woken
from agentic_desktop.operations.views import WindowInfo

Gone = Annotated[bool, Meta(description="Wait for it to go instead.")]
Part = Annotated[str, Meta(min_length=1, max_length=500, description="Part of it, in any letter case.")]


class Arrived(Struct, omit_defaults=True):
    """Empty after waiting for something to go."""

    window: WindowInfo | None = None
    element: Match | None = None
    notification: Notification | None = None

    def __str__(self) -> str:
        return str(self.element or self.window or (self.notification and self.notification.title) or "Done.")


class ForElement(ReadingElement):
    """Until an element is there, with that `state` and `text`."""

    PHRASE = "Wait for a control"

    ref: targets.Target
    state: WantedState | None = None
    text: Part | None = None
    gone: Gone = False

    async def run(self, context: Context) -> Arrived:
        if targets.is_ref(self.ref):
            return await self._by_ref(context)
        selector = Selector(self.ref)

        async def find(look: Look) -> list[Element]:
            return [e for e in (await locating.search(context, selector, look))[1] if self._fits(e)]

        return await _in_window(context, self.window or "focused", find, self.gone, quoted(self.ref))

    def _fits(self, element: Element) -> bool:
        return (not self.state or has_state(element, self.state)) and (not self.text or _says(element, self.text))

    async def _by_ref(self, context: Context) -> Arrived:
        seen = context.memory.seen(self.ref)
        window = targets.window_of(context, await context.windows.stack(), self.ref, to_read=True)
        before = Element(handle=seen.handle, role=seen.role)

        def is_there(now: Element | None) -> bool:
            showing = now is not None and (self.state == "hidden" or "hidden" not in now.states)
            return now is not None and showing and seen.may_be(now) and self._fits(now)

        read, sources = partial(locating.reread, context, before, window, MAX_TEXT), sources_of(context, window)
        now = await woken(context, read, lambda e: e is None or is_there(e) != self.gone, patience_of(context), sources)
        if self.gone and not is_there(now):
            return Arrived()
        if now is None:
            raise targets.changed(self.ref)
        if self.gone or not is_there(now):
            raise gave_up(f"{self.ref}, which is {outline.describe(now)}")
        now.value = now.value and now.value[:PREVIEW_CHARACTERS]
        return Arrived(element=Match.of(now, context.memory.show(now, window.id, seen.in_popup)))


def _says(element: Element, text: str) -> bool:
    return any(text.casefold() in (words or "").casefold() for words in (element.name, element.value))


async def _in_window(
    context: Context, name: str, find: Callable[[Look], Awaitable[list[Element]]], gone: bool, what: str
) -> Arrived:
    """The window may not be open yet, and what was in one that has closed is gone."""
    end = time.monotonic() + patience_of(context)
    while True:
        stack = await context.windows.stack()
        window = targets.find_window(context, stack, name, to_read=True) if targets.windows_named(stack, name) else None
        alarm, began, found = await Alarm.set(context, sources_of(context, window)), time.monotonic(), None
        if look := window and await Look.if_open(context, window):
            found = next((Match.of(element, look.ref(element)) for element in await find(look)), None)
        if (look or window is None) and (found is None) == gone:
            return Arrived(element=found)
        took = time.monotonic() - began
        if time.monotonic() + 2 * took >= end:
            raise gave_up(f"{what} to {'go' if gone else 'come'}")
        await context.sleep(took)
        await alarm.rings(end - took - time.monotonic())


class ForText(Arguments):
    """Until a window shows some text."""

    PHRASE = "Wait for some text"

    text: Part
    window: targets.WindowName = "focused"
    gone: Gone = False

    async def run(self, context: Context) -> Arrived:
        async def find(look: Look) -> list[Element]:
            found = []
            for element in look.root.walk():
                is_cut = element.length > len(element.value or "")
                whole = await locating.reread(context, element, look.window, MAX_TEXT) if is_cut else element
                if whole and _says(whole, self.text):
                    found.append(element)
            return found

        return await _in_window(context, self.window, find, self.gone, quoted(self.text))


class ForMenu(Arguments):
    """Until a window has a menu or a drop-down open."""

    PHRASE = "Wait for a menu"

    window: targets.WindowName = "focused"
    gone: Gone = False

    async def run(self, context: Context) -> Arrived:
        async def find(look: Look) -> list[Element]:
            return surfaces.open_menus(look.root)[::-1]

        return await _in_window(context, self.window, find, self.gone, "a menu")


class ForWindow(Arguments):
    """Until a window is open, or has the focus."""

    PHRASE = "Wait for a window"

    window: targets.WindowName
    focused: Annotated[bool, Meta(description="It must have the focus.")] = False
    gone: Gone = False

    async def run(self, context: Context) -> Arrived:
        async def find() -> Window | None:
            named = targets.windows_named(await context.windows.stack(), self.window)
            return next((w for w in named if targets.is_listed(context, w) and w.focused >= self.focused), None)

        def is_over(window: Window | None) -> bool:
            return (window is None) == self.gone

        window = await woken(context, find, is_over, patience_of(context), sources_of(context, None))
        if not is_over(window):
            raise gave_up(f"the window {quoted(self.window)}", "See `windows list`.")
        if window and context.memory.known_windows is not None:
            context.memory.known_windows.add(window.id)
        return Arrived(window=WindowInfo.of(window) if window else None)


class ForNotification(Arguments):
    """Until there is a notification, with that `text`."""

    PHRASE = "Wait for a notification"

    text: Part | None = None

    async def run(self, context: Context) -> Arrived:
        async def find() -> Notification | None:
            current, wanted = await context.notifications.current(), (self.text or "").casefold()
            return next((other for other in current if wanted in f"{other.title}\n{other.body}".casefold()), None)

        if found := await woken(context, find, bool, patience_of(context), [context.notifications.changes]):
            return Arrived(notification=shortened(found))
        raise gave_up("a notification")


class ForStillness(Arguments, kw_only=True):
    """Until a display or a window has stopped changing. A blinking caret does not count."""

    PHRASE = "Wait for the screen to keep still"

    display: targets.DisplayName | None = None
    window: targets.WindowName | None = None
    duration: Annotated[float, Meta(gt=0, le=30, description="For how many seconds.")] = 0.5

    async def run(self, context: Context) -> Arrived:
        camera = await Camera.aimed(context, self.display, self.window)
        if not await camera.until_still(self.duration, patience_of(context)):
            raise gave_up("the picture to keep still")
        return Arrived()


class ForApproval(Arguments):
    """Until the human has allowed the call that returned `approval_required`."""

    approval: Annotated[str, Meta(pattern=r"^[aA]\d{1,12}$", description="The id in that error's details.")]

    async def run(self, layer: Layer) -> Arrived:
        await layer.approval(self.approval)
        return Arrived()


class ForEnabled(Arguments, kw_only=True):
    """Until access is enabled and not paused. It does not ask the human."""

    async def run(self, layer: Layer) -> Arrived:
        await layer.until_enabled()
        return Arrived()


class Wait(Group):
    """Wait for something instead of sleeping. It returns at once if that is so already, or fails with `timeout`."""

    element = Operation(ForElement, Effect.READ, Permission.ACCESSIBILITY, positional="ref")
    text = Operation(ForText, Effect.READ, Permission.ACCESSIBILITY, positional="text")
    window = Operation(ForWindow, Effect.READ, *observing.SEES_WINDOWS, positional="window")
    menu = Operation(ForMenu, Effect.READ, Permission.ACCESSIBILITY)
    notification = Operation(ForNotification, Effect.READ, Permission.NOTIFICATIONS, positional="text")
    still = Operation(ForStillness, Effect.READ, Permission.SCREEN)
    approval = Operation(ForApproval, Effect.REPORT, positional="approval")
    enabled = Operation(ForEnabled, Effect.REPORT)
