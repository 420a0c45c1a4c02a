import itertools
import time
from collections.abc import Awaitable, Callable
from typing import Annotated

from msgspec import Meta, Struct

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import Element
from agentic_desktop.model.errors import Code, suppress_codes
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.services import Notification
from agentic_desktop.model.text import clipped, one_line, quoted
from agentic_desktop.operations.agent_view import ref_changed
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Effect, Group, Operation, Waiting, invalid
from agentic_desktop.operations.inspection import Match, WantedState
from agentic_desktop.operations.layer import Layer
from agentic_desktop.operations.notifications import shortened
from agentic_desktop.operations.observation import outline
from agentic_desktop.operations.observation.trees import WindowTree, read_whole
from agentic_desktop.operations.observation.waiting import (
    ChangeListener,
    change_sources,
    timed_out,
    wait_timeout,
    wait_until,
)
from agentic_desktop.operations.results import WindowInfo
from agentic_desktop.operations.targeting import locator, surfaces, targets
from agentic_desktop.operations.targeting.locator import ReadingElement
from agentic_desktop.operations.targeting.screenshots import CaptureTarget
from agentic_desktop.operations.targeting.selectors import Selector, has_state

Gone = Annotated[bool, Meta(description="Wait for it to disappear.")]
Part = Annotated[str, Meta(min_length=1, max_length=500, description="Part of it, ignoring case.")]


class Arrived(Struct, omit_defaults=True):
    """Empty after waiting for something to disappear."""

    window: WindowInfo | None = None
    element: Match | None = None
    notification: Notification | None = None

    def __str__(self) -> str:
        return str(self.element or self.window or (self.notification and self.notification.title) or "Done.")


class ForElement(ReadingElement, Waiting):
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

        async def find(tree: WindowTree) -> list[Element]:
            tree, found = await locator.search(context, selector, tree)
            await tree.read_whole_values(found if self.text else ())
            return list(filter(self._fits, found))

        what = f"`{one_line(clipped(self.ref, 200))}`"
        return await _in_window(context, self.window or "focused", find, self.gone, what)

    def _fits(self, element: Element) -> bool:
        return (not self.state or has_state(element, self.state)) and (not self.text or _has_text(element, self.text))

    async def _by_ref(self, context: Context) -> Arrived:
        seen = context.view.seen(self.ref)
        window = targets.window_of(context, await context.windows.stack(), self.ref, to_read=True)

        async def read() -> Element | None:
            with suppress_codes(Code.TARGET_STALE):
                return await read_whole(context, seen.handle, window)
            return None

        def is_there(now: Element | None) -> bool:
            showing = now is not None and (self.state == "hidden" or "hidden" not in now.states)
            return now is not None and showing and seen.is_same_as(now) and self._fits(now)

        sources = change_sources(context, window)
        now = await wait_until(context, read, lambda e: e is None or is_there(e) != self.gone, sources=sources)
        if self.gone and not is_there(now):
            return Arrived()
        if now is None:
            raise ref_changed(self.ref)
        if self.gone or not is_there(now):
            raise timed_out(f"{self.ref}, which is {outline.describe(now)}")
        return Arrived(element=Match.of(now, context.view.issue_ref(now, window.id, seen.in_popup)))


def _has_text(element: Element, text: str) -> bool:
    return any(text.casefold() in (words or "").casefold() for words in (element.name, element.value))


def _lines_with(root: Element, text: str) -> list[Element]:
    """A page's line may be several elements, since each link or bold word is one. They do not keep their spaces."""

    def squeezed(words: str) -> str:
        return "".join(words.casefold().split())

    found = []
    for parent in (inner for page in root.walk() if page.role == "document" for inner in page.walk()):
        for is_text, run in itertools.groupby(parent.children, lambda child: child.role in ("label", "link")):
            line = list(run)
            if is_text and len(line) > 1 and squeezed(text) in squeezed("".join(part.name for part in line)):
                found.append(line[0])
    return found


async def _in_window(
    context: Context, name: str, find: Callable[[WindowTree], Awaitable[list[Element]]], gone: bool, what: str
) -> Arrived:
    """Wait for `find` to match, or to stop matching. The window need not be open yet, and may close."""
    end = time.monotonic() + wait_timeout(context)
    while True:
        stack = await context.windows.stack()
        window = targets.find_window(context, stack, name, to_read=True) if targets.windows_named(stack, name) else None
        listener = await ChangeListener.start(context, change_sources(context, window))
        began, found = time.monotonic(), None
        if tree := window and await WindowTree.if_open(context, window):
            found = next((Match.of(element, tree.ref(element)) for element in await find(tree)), None)
        if (tree or window is None) and (found is None) == gone:
            return Arrived(element=found)
        took = time.monotonic() - began
        if time.monotonic() + 2 * took >= end:
            if window is None:
                raise timed_out(f"the window {quoted(name)} to open", targets.window_hint(context, stack, name))
            raise timed_out(f"{what} to {'disappear from' if gone else 'appear in'} {targets.label(window)}")
        await context.sleep(took)
        await listener.wait(end - took - time.monotonic())


class ForText(Waiting):
    """Until a window shows some text."""

    PHRASE = "Wait for some text"

    text: Part
    window: targets.WindowName = "focused"
    gone: Gone = False

    async def run(self, context: Context) -> Arrived:
        async def find(tree: WindowTree) -> list[Element]:
            await tree.read_whole_values(tree.root.walk())
            found = [element for element in tree.root.walk() if _has_text(element, self.text)]
            return found or _lines_with(tree.whole, self.text)

        return await _in_window(context, self.window, find, self.gone, quoted(self.text))


class ForMenu(Waiting):
    """Until a window has a menu or a drop-down open."""

    PHRASE = "Wait for a menu"

    window: targets.WindowName = "focused"
    gone: Gone = False

    async def run(self, context: Context) -> Arrived:
        async def find(tree: WindowTree) -> list[Element]:
            return surfaces.open_menus(tree.root)[::-1]

        return await _in_window(context, self.window, find, self.gone, "a menu")


class ForWindow(Waiting):
    """Until a window is open, or has the focus."""

    PHRASE = "Wait for a window"

    window: targets.WindowName
    focused: Annotated[bool, Meta(description="It must have the focus.")] = False
    gone: Gone = False

    async def run(self, context: Context) -> Arrived:
        async def find() -> Window | None:
            named = targets.windows_named(await context.windows.stack(), self.window)
            return next((w for w in targets.listed_in(context, named) if (w.focused or not self.focused)), None)

        def is_over(window: Window | None) -> bool:
            return (window is None) == self.gone

        window = await wait_until(context, find, is_over)
        if not is_over(window):
            hint = targets.window_hint(context, await context.windows.stack(), self.window)
            event = "close" if self.gone else "have the focus" if self.focused else "open"
            raise timed_out(f"the window {quoted(self.window)} to {event}", hint)
        if window and context.view.known_windows is not None:
            context.view.known_windows.add(window.id)
        return Arrived(window=WindowInfo.of(window) if window else None)


class ForNotification(Waiting):
    """Until there is a notification, with that `text`."""

    PHRASE = "Wait for a notification"

    text: Part | None = None

    async def run(self, context: Context) -> Arrived:
        async def find() -> Notification | None:
            current, wanted = await context.notifications.current(), (self.text or "").casefold()
            return next((other for other in current if wanted in f"{other.title}\n{other.body}".casefold()), None)

        if found := await wait_until(context, find, bool, sources=[context.notifications.changes]):
            return Arrived(notification=shortened(found))
        raise timed_out("a notification")


class ForStillness(Waiting, kw_only=True):
    """Until a display or a window has stopped changing. A blinking caret does not count."""

    PHRASE = "Wait for the screen to keep still"

    display: targets.DisplayName | None = None
    window: targets.WindowName | None = None
    duration: Annotated[float, Meta(gt=0, le=30, description="In seconds.")] = 0.5

    async def run(self, context: Context) -> Arrived:
        target = await CaptureTarget.resolve(context, self.display, self.window)
        if not await target.until_still(self.duration, wait_timeout(context)):
            raise timed_out("the screen to stop changing")
        return Arrived()


class ForTime(Waiting):
    """For that long. Prefer waiting for what you expect."""

    PHRASE = "Wait for a while"

    seconds: Annotated[float, Meta(gt=0, le=570, description="How long. The `timeout` must be longer.")]

    async def run(self, context: Context) -> Arrived:
        if self.seconds >= context.time_left:
            raise invalid(f"{self.seconds:g} seconds is longer than this call may take.", "Give a longer `timeout`.")
        await context.sleep(self.seconds)
        return Arrived()


class ForApproval(Waiting):
    """Until the user has allowed the call that returned `approval_required`."""

    approval: Annotated[str, Meta(pattern=r"^[aA]\d{1,12}$", description="The id in that error.")]

    async def run(self, layer: Layer) -> Arrived:
        await layer.wait_for_approval(self.approval)
        return Arrived()


class ForEnabled(Waiting, kw_only=True):
    """Until access is enabled and not paused. It does not ask the user."""

    TAKES_TOKEN = True

    async def run(self, layer: Layer) -> Arrived:
        await layer.until_enabled()
        return Arrived()


class Wait(Group):
    """Wait for something instead of sleeping. It returns at once if that is so already, or fails with `timeout`."""

    element = Operation(ForElement, Effect.READ, Permission.ACCESSIBILITY, positional="ref")
    text = Operation(ForText, Effect.READ, Permission.ACCESSIBILITY, positional="text")
    window = Operation(ForWindow, Effect.READ, *targets.SEES_WINDOWS, positional="window")
    menu = Operation(ForMenu, Effect.READ, Permission.ACCESSIBILITY)
    notification = Operation(ForNotification, Effect.READ, Permission.NOTIFICATIONS, positional="text")
    time = Operation(ForTime, Effect.READ, *targets.SEES_WINDOWS, positional="seconds")
    still = Operation(ForStillness, Effect.READ, Permission.SCREEN)
    approval = Operation(ForApproval, Effect.REPORT, positional="approval")
    enabled = Operation(ForEnabled, Effect.REPORT)
