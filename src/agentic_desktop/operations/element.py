from dataclasses import replace
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct

from agentic_desktop.model.elements import Element, ElementState, Identifiers, Role
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Rect
from agentic_desktop.model.keys import Axis
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import quoted
from agentic_desktop.operations.agent_view import ref_changed
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Effect, Group, Operation
from agentic_desktop.operations.input import scrolling, selection
from agentic_desktop.operations.input.element_target import (
    EFFECT_TIMEOUT,
    ROW_ROLES,
    ElementChanged,
    ElementTarget,
    has_state,
)
from agentic_desktop.operations.input.expanding import (
    choose,
    escape,
    expand_or_collapse,
    opened_a_popup,
    options_of,
)
from agentic_desktop.operations.input.real_input import WithFallback, has_open_menu
from agentic_desktop.operations.input.text import MAX_TEXT, PlainText, plain_text
from agentic_desktop.operations.input.values import set_value
from agentic_desktop.operations.observation.waiting import poll_until
from agentic_desktop.operations.paging import Offset, more_line
from agentic_desktop.operations.targeting import labels, locator, targets
from agentic_desktop.operations.targeting.locator import ReadingElement

_TWO_STATE_ROLES = {"checkbox", "radio", "switch", "tab", "togglebutton"}
_CLICK_STATES = {"checked", "mixed", "selected", "expanded", "collapsed"}


class ElementInfo(Struct, kw_only=True):
    ref: str
    role: Role
    name: str
    value: str | None
    length: int
    next_offset: int | None
    states: tuple[ElementState, ...]
    bounds: Rect | None
    identifiers: Identifiers = Identifiers()

    def __str__(self) -> str:
        lines = [" ".join([self.ref, self.role, quoted(self.name, 200), *self.states, str(self.bounds or "")])]
        if self.value is not None:
            lines.append(self.value)
        return "\n".join(lines) + more_line(self.next_offset, self.length)


class GetElement(ReadingElement):
    """Read its name, value, states, identifiers and desktop bounds. A password is never read."""

    PHRASE = "Read {ref:a control}"

    ref: targets.Target
    offset: Offset = 0
    limit: Annotated[int, Meta(ge=1, le=MAX_TEXT, description="The most characters of the value.")] = 8000

    async def run(self, context: Context) -> ElementInfo:
        ref, window = await locator.for_reading(context, self.ref, self.window)
        seen = context.view.seen(ref)
        element = await context.accessibility.read(seen.handle, window, self.offset, self.limit)
        if not seen.is_same_as(element):
            raise ref_changed(ref)
        end = self.offset + self.limit
        return ElementInfo(
            ref=context.view.issue_ref(element, window.id, seen.in_popup),
            role=element.role,
            name=element.name,
            value=element.value,
            length=element.length,
            next_offset=end if end < element.length else None,
            states=element.states,
            bounds=element.bounds,
            identifiers=(await context.accessibility.identify([seen.handle]))[0],
        )


class ClickElement(WithFallback):
    """Press a button, link, menu item, checkbox or tab. To open a file's icon or row, double-click with `mouse`.

    It is verified when the element's own state changes, as a checkbox's does.
    """

    PHRASE = "Press {ref:a control}"

    async def run(self, context: Context) -> ElementChanged:
        target = await ElementTarget.of(context, self)
        await target.click()
        role, was = target.before.role, _CLICK_STATES.intersection(target.before.states)
        stays_on = role in ("radio", "tab") and was
        if role == "menuitem" and target.in_popup and await target.menu_stays_open():
            return target.done(note="A menu is still open, and would take the next click. Escape closes it.")
        if role not in _TWO_STATE_ROLES or stays_on:
            return target.done()
        if after := await target.wait_for(lambda now: _CLICK_STATES.intersection(now.states) != was):
            return target.done(True, after)
        return target.done(note="The element's state has not changed.")


class SetElement(WithFallback):
    """Replace the text of a field or a sheet's cell, or set a slider's number."""

    PHRASE = "Fill in {ref:a field}"

    value: PlainText

    def check(self, context: Context) -> None:
        plain_text(self.value)

    async def run(self, context: Context) -> ElementChanged:
        value = plain_text(self.value)
        target = await ElementTarget.of(context, self)
        context.view.note_typed(value)
        return await set_value(target, value)


class ClearElement(WithFallback):
    """Empty a field."""

    PHRASE = "Empty {ref:a field}"

    async def run(self, context: Context) -> ElementChanged:
        return await set_value(await ElementTarget.of(context, self), "")


async def _check(target: ElementTarget, wanted: bool) -> ElementChanged:
    def is_as_wanted(now: Element) -> bool:
        return has_state("checked", wanted)(now) and "mixed" not in now.states

    target.require_checkable()
    return await target.ensure("checked" if wanted else "unchecked", is_as_wanted, target.click)


class CheckElement(WithFallback):
    """Check it, unless it is checked."""

    PHRASE = "Check {ref:a checkbox}"

    async def run(self, context: Context) -> ElementChanged:
        return await _check(await ElementTarget.of(context, self), True)


class UncheckElement(WithFallback):
    """Uncheck it, unless it is unchecked."""

    PHRASE = "Uncheck {ref:a checkbox}"

    async def run(self, context: Context) -> ElementChanged:
        return await _check(await ElementTarget.of(context, self), False)


class ToggleElement(WithFallback):
    """Flip a checkbox or a switch."""

    PHRASE = "Switch {ref:a checkbox}"

    async def run(self, context: Context) -> ElementChanged:
        target = await ElementTarget.of(context, self)
        return await _check(target, "checked" not in target.before.states)


class SelectElement(WithFallback):
    """Select an item or a tab, or the `option` of a drop-down or a list. It adds to a multiple selection."""

    PHRASE = "Select {ref:an item}"

    option: Annotated[str, Meta(min_length=1, max_length=500, description="Its name.")] | None = None

    async def run(self, context: Context) -> ElementChanged:
        target = await ElementTarget.of(context, self)
        if self.option is None:
            return await self._select(target)
        if target.before.role == "combobox":
            return await choose(target, self.option)
        option = labels.pick(await options_of(target), lambda element: element.name, self.option, target.ref)
        return await self._select(replace(target, before=option))

    @staticmethod
    async def _select(target: ElementTarget) -> ElementChanged:
        if target.before.role == "radio":
            return await _check(target, True)
        if target.is_option_cell:
            await target.click()
            return target.done(note="The option was clicked. Read the drop-down to see what it shows.")
        # A click on anything else would press it.
        by_mouse = target.by_mouse if target.before.role in (*ROW_ROLES, "tab") else None

        def is_selected(now: Element) -> bool:
            """A sheet's cell that is clicked has only the focus."""
            was_clicked = now.role == "cell" and target.real.via == "mouse"
            return "selected" in now.states or (was_clicked and "focused" in now.states)

        async def select() -> None:
            await target.perform("select", by_mouse)
            # The tabs of Firefox's own pages accept the request, and do nothing.
            if target.before.role == "tab" and target.real.via != "mouse" and not await target.wait_for(is_selected):
                await target.click()

        try:
            done = await target.ensure("selected", is_selected, select)
        except DesktopError as error:
            if error.code != Code.FAILED or not await selection.reports_no_selection(target):
                raise
            return target.done(note="This application does not say which tab is selected. Read the window to see.")
        done.note = done.note or await selection.note_on_others(target)
        return done


class ExpandElement(WithFallback):
    """Open a tree's row, a section or a drop-down."""

    PHRASE = "Expand {ref:a section}"

    async def run(self, context: Context) -> ElementChanged:
        return await expand_or_collapse(await ElementTarget.of(context, self), "expand")


class CollapseElement(WithFallback):
    """Undo `expand`."""

    PHRASE = "Collapse {ref:a section}"

    async def run(self, context: Context) -> ElementChanged:
        return await expand_or_collapse(await ElementTarget.of(context, self), "collapse")


class ScrollElement(WithFallback):
    """Scroll it into view or, with `to`, scroll the view that it is or is in."""

    PHRASE = "Scroll {ref:a view}"

    to: Annotated[float, Meta(ge=0, le=1, description="0 is the start and 1 the end.")] | None = None
    axis: Annotated[Axis, Meta(description="The direction of `to`.")] = "vertical"

    async def run(self, context: Context) -> ElementChanged:
        target = await ElementTarget.of(context, self, ready=False)
        real = target.real
        if self.to is not None:
            return await self._to_position(target, self.to)

        by_wheel = partial(real.wheel_to, target.before, target.in_popup)

        def in_view(now: Element) -> bool:
            return scrolling.is_in_view(now, real.window)

        async def reveal() -> None:
            await target.perform("reveal", by_wheel)
            # Some toolkits accept the request, and do nothing.
            if real.is_available and real.via != "mouse" and not await target.wait_for(in_view):
                await by_wheel()

        return await target.ensure("in view", in_view, reveal)

    async def _to_position(self, target: ElementTarget, position: float) -> ElementChanged:
        context, real = target.context, target.real
        arrived, note = False, ""

        async def by_accessibility() -> None:
            nonlocal arrived, note
            reached = await context.accessibility.scroll(target.before.handle, self.axis, position)
            arrived, note = abs(reached - position) < 0.02, f"The view is at {reached:.2f}."

        async def by_wheel() -> None:
            nonlocal arrived, note
            await real.bring_forward()
            arrived = await scrolling.wheel_to_position(context, real.window, target.before, self.axis, position)
            real.via, note = "mouse", "The view does not say where it is."

        await real.unless_offered(by_accessibility, by_wheel)
        return target.done(arrived, note=None if arrived else note)


class FocusElement(WithFallback):
    """Give it the keyboard focus, and its window too."""

    PHRASE = "Move the focus to {ref:a control}"

    async def run(self, context: Context) -> ElementChanged:
        target = await ElementTarget.of(context, self)
        if not target.window.focused:
            context.require(Permission.WINDOWS)
            await targets.give_focus(context, target.window)
        # A click on anything else would press it.
        by_mouse = target.by_mouse if target.before.role in (*ROW_ROLES, "spinbutton", "textbox") else None
        return await target.ensure("focused", has_state("focused"), partial(target.perform, "focus", by_mouse))


class ShowMenu(WithFallback):
    """Open its context menu."""

    PHRASE = "Open the menu of {ref:a control}"

    async def run(self, context: Context) -> ElementChanged:
        target = await ElementTarget.of(context, self)
        await target.perform("show_menu", partial(target.real.click, target.before, "right", target.in_popup))
        return await opened_a_popup(target)


class CancelElement(WithFallback):
    """Dismiss an open menu or drop-down without choosing."""

    PHRASE = "Dismiss {ref:a menu}"

    async def run(self, context: Context) -> ElementChanged:
        target = await ElementTarget.of(context, self, ready=False)

        async def has_closed() -> bool:
            if target.window.popups:
                return not targets.with_popups(target.window, await context.windows.stack()).popups
            return not await has_open_menu(context, target.window)

        was_open = bool(target.window.popups) or await has_open_menu(context, target.window)
        if not (target.before.role == "menu" and await target.real.leave_menu_bar()):
            await target.perform("cancel", partial(escape, target))
        closed = was_open and await poll_until(context, has_closed, bool, EFFECT_TIMEOUT)
        return target.done(closed)


class Elements(Group):
    """Read and operate an element through accessibility or, where that has no exact way, with real input."""

    click = Operation(ClickElement, Effect.CHANGE, Permission.ELEMENTS, positional="ref")
    get = Operation(GetElement, Effect.READ, Permission.ACCESSIBILITY, positional="ref", fields=True)
    set = Operation(SetElement, Effect.CHANGE, Permission.ELEMENTS, positional="ref value")
    clear = Operation(ClearElement, Effect.CHANGE, Permission.ELEMENTS, positional="ref")
    select = Operation(SelectElement, Effect.CHANGE, Permission.ELEMENTS, positional="ref option")
    toggle = Operation(ToggleElement, Effect.CHANGE, Permission.ELEMENTS, positional="ref")
    check = Operation(CheckElement, Effect.CHANGE, Permission.ELEMENTS, positional="ref")
    uncheck = Operation(UncheckElement, Effect.CHANGE, Permission.ELEMENTS, positional="ref")
    expand = Operation(ExpandElement, Effect.CHANGE, Permission.ELEMENTS, positional="ref")
    collapse = Operation(CollapseElement, Effect.CHANGE, Permission.ELEMENTS, positional="ref")
    scroll = Operation(ScrollElement, Effect.CHANGE, Permission.ELEMENTS, positional="ref")
    focus = Operation(FocusElement, Effect.CHANGE, Permission.ELEMENTS, positional="ref")
    menu = Operation(ShowMenu, Effect.CHANGE, Permission.ELEMENTS, positional="ref")
    cancel = Operation(CancelElement, Effect.CHANGE, Permission.ELEMENTS, positional="ref")
