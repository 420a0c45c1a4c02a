"""The mouse and the keyboard, for a command on an element that accessibility cannot carry out exactly."""

import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated, Literal, TypeVar, get_args

from msgspec import Meta
from msgspec.structs import replace

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import Element
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.input import Aim, ButtonEvent, KeyEvent
from agentic_desktop.model.keys import Button, parse_chord
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import quoted
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.input import chords, paging_lists, scrolling
from agentic_desktop.operations.observation.trees import WindowTree
from agentic_desktop.operations.observation.waiting import poll_until
from agentic_desktop.operations.targeting import locator, surfaces, targets
from agentic_desktop.operations.targeting.coordinates import OutOfViewError, PointResolver

# The most intrusive route that a command took. `focus` is accessibility, once the window had been given the focus.
Via = Literal["accessibility", "focus", "mouse", "keyboard"]
_FALLBACK_HELP = "Use the mouse and the keyboard where accessibility has no exact way."
Fallback = Annotated[bool, Meta(description=_FALLBACK_HELP)]
_Result = TypeVar("_Result")
Step = Callable[[], Awaitable[object]]

CATCH_UP_TIMEOUT = 1.0
# How long a popup may take to open, or a view to stop moving.
AIMING_TIMEOUT = 2.0
_AIMING_PAUSE = 0.05
_KEYS_AT_ONCE = 16
_SPIN_TEXT_WIDTH = 24


async def has_open_menu(context: Context, window: Window) -> bool:
    tree = await WindowTree.if_open(context, window)
    return bool(tree and surfaces.open_menus(tree.root))


class WithFallback(locator.OnElement, kw_only=True):
    fallback: Fallback = True

    async def locate(self, context: Context, ready: bool = True) -> tuple[str, "RealInput", Element]:
        """Like `locator.for_action`. An element that has been scrolled away since it was seen is brought back."""
        try:
            ref, window, element = await locator.for_action(context, self.ref, self.window, ready)
        except DesktopError as error:
            if error.code == Code.NOT_FOUND and (row := await paging_lists.find(context, self.ref, self.window)):
                return await replace(self, ref=row).locate(context, ready)
            if error.code != Code.TARGET_STALE or not (ready and targets.is_ref(self.ref)):
                raise
            ref, window, element = await locator.for_action(context, self.ref, self.window, ready=False)
            real = RealInput(context, window, self.fallback)
            if not real.is_available or "hidden" not in element.states or context.view.seen(ref).in_popup:
                raise
            await real.scroll_to(element)
            return ref, real, (await locator.for_action(context, ref, self.window))[2]
        return ref, RealInput(context, window, self.fallback), element


class RealInput:
    """One command's input to one window. Every dispatch is checked as that of a `mouse` or `keyboard` command is."""

    def __init__(self, context: Context, window: Window, fallback: bool):
        self.context = context
        # As it was at the last look.
        self.window = window
        self.via: Via = "accessibility"
        is_granted = context.allows(Permission.MOUSE) and context.allows(Permission.KEYBOARD)
        # A key or a button that the agent holds would change what a click or a key means.
        self.is_available = fallback and is_granted and not context.holds

    async def unless_offered(
        self, by_accessibility: Step, by_input: Callable[[], Awaitable[_Result]]
    ) -> _Result | None:
        """Take the first route or, if that is `unsupported` and has sent nothing, the second with its result."""
        try:
            await by_accessibility()
        except DesktopError as error:
            if error.code != Code.UNSUPPORTED or error.delivery != "none" or not self.is_available:
                raise
            return await by_input()
        return None

    async def look(self) -> Window:
        """The window as it is now, with its popups."""
        stack = await self.context.windows.stack()
        if not any(other.id == self.window.id for other in stack):
            raise DesktopError(Code.TARGET_STALE, f"{targets.label(self.window)} has closed.", "See `windows list`.")
        window = targets.find_window(self.context, stack, self.window.id)
        targets.require_operable(self.context, window, stack)
        self.window = targets.with_popups(window, stack)
        return self.window

    async def reread(self, element: Element, limit: int = 0) -> Element | None:
        return await locator.reread(self.context, element, self.window, limit)

    async def bring_forward(self) -> None:
        """Give the window the focus. Without that permission a click may still do so."""
        window = await self.look()
        if not (window.focused or window.popups) and self.context.allows(Permission.WINDOWS):
            await targets.give_focus(self.context, window)
            await self.context.windows.catch_up(window.id, CATCH_UP_TIMEOUT)
            await self.look()
            self._took("focus")

    async def click(self, element: Element, button: Button = "left", in_popup: bool = False) -> None:
        await self.bring_forward()
        aim = await self.aim(element, in_popup)
        await self.context.pointer.buttons([ButtonEvent(button, True), ButtonEvent(button, False)], aim)
        self.context.progress(1, 1)
        self._took("mouse")
        await self.context.windows.catch_up(self.window.id, CATCH_UP_TIMEOUT)

    async def press(self, chord: str, times: int = 1) -> None:
        keys = parse_chord(chord)
        chords.require_allowed(self.context, keys)
        events = [*(KeyEvent(key, True) for key in keys), *(KeyEvent(key, False) for key in reversed(keys))]
        await targets.require_no_modal_dialog(self.context, self.window, await self.context.windows.stack())
        await self.bring_forward()
        for done in range(0, times, _KEYS_AT_ONCE):
            await self.context.keyboard.keys(events * min(_KEYS_AT_ONCE, times - done), self.window.id)
            self.via = "keyboard"
            await self.context.windows.catch_up(self.window.id, CATCH_UP_TIMEOUT)

    async def leave_menu_bar(self) -> bool:
        """Whether it could close an open menu by Escape. Closed otherwise, GTK 3's bar keeps the keys and a click."""
        if not (self.is_available and (await self.look()).focused):
            return False
        if self.window.popups:
            await self.escape_menus()
        elif await has_open_menu(self.context, self.window):  # Sway and Hyprland list no popups.
            await self.press("Escape")
        else:
            return False
        return True

    async def escape_menus(self) -> None:
        """Press Escape for as long as that closes a popup. One more would close a dialog."""
        while opened := len((await self.look()).popups):
            await self.press("Escape")
            now = await poll_until(self.context, self.look, lambda now: len(now.popups) < opened, CATCH_UP_TIMEOUT)
            if len(now.popups) >= opened:
                break

    async def focus(self, element: Element) -> None:
        """Give the focus to a field, a cell or a row, where a click does no more than that."""
        await self.bring_forward()
        if await self.has_focus(element):
            return
        click = partial(self.click, element)
        by_accessibility = partial(self.context.accessibility.perform, element.handle, "focus")
        await self.unless_offered(by_accessibility if self.window.focused else click, click)
        if not await poll_until(self.context, partial(self.has_focus, element), bool, AIMING_TIMEOUT):
            message = f"The {element.role} {quoted(element.name)} did not take the focus."
            raise DesktopError(Code.FAILED, message, "A dialog or an open menu may be in the way. See `inspect`.")

    async def has_focus(self, element: Element) -> bool:
        """Whether keys would go to it, or to the field inside it."""
        if not (self.window.focused or (await self.look()).focused) or not (now := await self.reread(element)):
            return False
        if "focused" in now.states or element.role not in ("combobox", "spinbutton", "textbox"):
            return "focused" in now.states
        inside = await self.context.accessibility.subtree(element.handle)
        return any("focused" in each.states and each.role == "textbox" for each in inside.walk())

    async def aim(self, element: Element, in_popup: bool) -> Aim:
        """The point to click, after scrolling the element into view if need be."""
        try:
            return await self._middle(element, in_popup)
        except OutOfViewError:
            await self.scroll_to(element, in_popup)
            return await self._middle(element, in_popup)

    async def scroll_to(self, element: Element, in_popup: bool = False) -> None:
        """Scroll until the element shows: through accessibility if that works, and else with the wheel."""
        self.context.progress(0, 1)
        if not await scrolling.reveal(self.context, self.window, element):
            await self.wheel_to(element, in_popup)

    async def wheel_to(self, element: Element, in_popup: bool = False) -> None:
        if self.is_available:
            await self.bring_forward()
        await scrolling.wheel_to(self.context, self.window, element, in_popup)
        self._took("mouse")

    def _took(self, route: Via) -> None:
        self.via = max(self.via, route, key=get_args(Via).index)

    async def _middle(self, element: Element, in_popup: bool) -> Aim:
        """Its middle, once that has stopped moving."""
        end, last = time.monotonic() + AIMING_TIMEOUT, None
        while True:
            is_late = time.monotonic() > end
            now = await self.context.accessibility.read(element.handle, await self.look(), 0, 0)
            if (now.role, now.name) != (element.role, element.name) and element.role not in ("combobox", "textbox"):
                message = f"The {element.role} {quoted(element.name)} has become something else."
                raise DesktopError(Code.TARGET_STALE, message, "Run `inspect` again for a new ref.")
            if now.role == "spinbutton" and now.bounds:  # Its middle may be the button that counts down.
                now.bounds = replace(now.bounds, width=min(now.bounds.width, _SPIN_TEXT_WIDTH))
            resolver = await PointResolver.create(self.context)
            try:
                aim = await resolver.in_element(now, self.window, in_popup)
            except DesktopError as error:
                is_scrolled_away = isinstance(error, OutOfViewError) and last is not None
                if error.code != Code.TARGET_STALE or is_late or is_scrolled_away:
                    raise
                last = now
            else:
                if is_late or (last and last.bounds == now.bounds):
                    self.context.action_target.point = aim.point
                    return aim
                last = now
            await self.context.sleep(_AIMING_PAUSE)
