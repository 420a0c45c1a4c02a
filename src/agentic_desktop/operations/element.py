from typing import Annotated

from msgspec import Meta, Struct

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import Element, ElementState, Role
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Rect
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import quoted
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import (
    FROM_FILE,
    Acted,
    Action,
    Arguments,
    Effect,
    Group,
    Operation,
    verified_if,
)
from agentic_desktop.operations.inspection import Offset
from agentic_desktop.operations.support import targets
from agentic_desktop.operations.support.text import MAX_TEXT, plain_text
from agentic_desktop.operations.support.waiting import settled

# GTK 4 animates a press for a quarter of a second before it acts.
EFFECT_PATIENCE = 1.0
ENABLING_PATIENCE = 2.0
_TWO_STATE_ROLES = {"checkbox", "radio", "switch", "tab", "togglebutton"}
_CLICK_STATES = {"checked", "mixed", "selected", "expanded", "collapsed"}
_NUMERIC_ROLES = {"slider", "spinbutton"}


class ElementInfo(Struct, kw_only=True):
    ref: str
    role: Role
    name: str
    value: str | None
    length: int
    next_offset: int | None
    states: tuple[ElementState, ...]
    bounds: Rect | None

    def __str__(self) -> str:
        lines = [" ".join([self.ref, self.role, quoted(self.name, 200), *self.states, str(self.bounds or "")])]
        if self.value is not None:
            lines.append(self.value)
        if self.next_offset is not None:
            lines.append(f"… {self.length - self.next_offset} more: element get --offset {self.next_offset}")
        return "\n".join(lines)


class GetElement(Arguments):
    """Read an element's name, value, states and desktop bounds afresh. A password's value is never read."""

    ref: targets.Ref
    offset: Offset = 0
    limit: Annotated[int, Meta(ge=1, le=MAX_TEXT, description="The most characters of the value.")] = 8000

    async def run(self, context: Context) -> ElementInfo:
        window = targets.window_of(context, await context.windows.stack(), self.ref)
        seen = context.memory.seen(self.ref)
        element = await context.accessibility.read(seen.handle, window, self.offset, self.limit)
        if not seen.may_be(element):
            raise targets.changed(self.ref)
        end = self.offset + self.limit
        return ElementInfo(
            ref=context.memory.show(element, window.id, seen.in_popup),
            role=element.role,
            name=element.name,
            value=element.value,
            length=element.length,
            next_offset=end if end < element.length else None,
            states=element.states,
            bounds=element.bounds,
        )


class ElementChanged(Acted, kw_only=True):
    ref: str
    # None when the element was not read again.
    states: tuple[ElementState, ...] | None = None

    def __str__(self) -> str:
        return " ".join([f"Done: {self.ref}", *(self.states or ())]) + "."


class ClickElement(Action):
    """Press a button, link, menu item, checkbox or tab through accessibility, without moving the pointer.

    It is verified when the element's own state changes, as a checkbox's does.
    """

    ref: targets.Ref

    async def run(self, context: Context) -> ElementChanged:
        window, before = await _operable(context, self.ref)
        await context.accessibility.click(before.handle)
        was = _CLICK_STATES.intersection(before.states)
        stays_on = before.role in ("radio", "tab") and was
        if before.role not in _TWO_STATE_ROLES or stays_on:
            return ElementChanged(ref=self.ref)

        def flipped(now: Element | None) -> bool:
            return now is not None and _CLICK_STATES.intersection(now.states) != was

        after = await settled(context, lambda: _reread(context, before, window, 0), flipped, EFFECT_PATIENCE)
        return ElementChanged(
            ref=self.ref,
            states=after.states if after else None,
            verification=verified_if(flipped(after)),
            note=None if flipped(after) else "Its state has not changed.",
        )


class SetElement(Action):
    """Replace the text of a field, or set a slider's number, through accessibility, and read it back."""

    ref: targets.Ref
    value: Annotated[str, Meta(max_length=MAX_TEXT, description="The new value.", extra_json_schema=FROM_FILE)]

    async def run(self, context: Context) -> ElementChanged:
        value = plain_text(self.value)
        window, before = await _operable(context, self.ref)
        if "readonly" in before.states:
            raise DesktopError(Code.UNSUPPORTED, f"{self.ref} is read-only.", "Choose a field that takes text.")
        await context.accessibility.set_value(before.handle, value)
        if "password" in before.states:
            return ElementChanged(ref=self.ref, note="A password is never read back.")

        def holds_it(now: Element | None) -> bool:
            if now is None or now.value is None:
                return False
            return _same_number(now.value, value) if now.role in _NUMERIC_ROLES else now.value == value

        limit = len(value) + 100
        after = await settled(context, lambda: _reread(context, before, window, limit), holds_it, EFFECT_PATIENCE)
        if after is None or not holds_it(after):
            raise DesktopError(
                Code.FAILED,
                f"{self.ref} does not hold that value: the application changed or refused it.",
                "Read it with `element get`.",
            )
        return ElementChanged(ref=self.ref, states=after.states, verification="verified")


async def _operable(context: Context, ref: str) -> tuple[Window, Element]:
    stack = await context.windows.stack()
    window = targets.window_of(context, stack, ref)
    targets.require_operable(context, window, stack)
    # An application often enables a button a moment after the field beside it was filled.
    element = await settled(
        context,
        lambda: targets.element_to_act_on(context, ref, window),
        lambda now: "disabled" not in now.states,
        ENABLING_PATIENCE,
    )
    if "disabled" in element.states:
        raise DesktopError(Code.FAILED, f"{ref} is disabled.", "Do first whatever the application is waiting for.")
    return window, element


async def _reread(context: Context, element: Element, window: Window, limit: int) -> Element | None:
    try:
        return await context.accessibility.read(element.handle, window, 0, limit)
    except DesktopError as error:
        if error.code == Code.TARGET_STALE:
            return None
        raise


def _same_number(found: str, wanted: str) -> bool:
    try:
        return abs(float(found) - float(wanted)) < 1e-9
    except ValueError:
        return False


class Elements(Group):
    """Read and operate an element by its ref, through accessibility. The pointer and the focus stay put."""

    click = Operation(ClickElement, Effect.CHANGE, Permission.ELEMENTS, positional="ref")
    get = Operation(GetElement, Effect.READ, Permission.ACCESSIBILITY, positional="ref")
    set = Operation(SetElement, Effect.CHANGE, Permission.ELEMENTS, positional="ref value")
