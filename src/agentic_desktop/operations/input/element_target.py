"""The element of one action: acting on it, and checking the effect."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import Element, ElementAction, ElementState
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.input.real_input import RealInput, Step, Via, WithFallback
from agentic_desktop.operations.observation.waiting import poll_until
from agentic_desktop.operations.results import Acted, verified_if
from agentic_desktop.operations.targeting import targets

# GTK 4 animates a press for a quarter of a second before it acts.
EFFECT_TIMEOUT = 1.0
OPENING_TIMEOUT = 3.0
_CLOSING_TIMEOUT = 0.3
ROW_ROLES = {"cell", "listitem", "row", "treeitem"}
_CHECKABLE_ROLES = {"checkbox", "radio", "switch", "togglebutton"}


class ElementChanged(Acted, kw_only=True):
    ref: str
    via: Via = "accessibility"
    # None when the element was not read again.
    states: tuple[ElementState, ...] | None = None

    def __str__(self) -> str:
        route = "" if self.via in ("accessibility", "focus") else f" with the {self.via}"
        return " ".join([f"Done{route}: {self.ref}", *(self.states or ())]) + "."


@dataclass
class ElementTarget:
    """The element of one action, as it was before."""

    context: Context
    ref: str
    window: Window
    before: Element
    real: RealInput
    in_popup: bool

    @classmethod
    async def of(cls, context: Context, arguments: WithFallback, ready: bool = True) -> "ElementTarget":
        ref, real, element = await arguments.locate(context, ready)
        return cls(context, ref, real.window, element, real, context.view.seen(ref).in_popup)

    async def perform(self, action: ElementAction, otherwise: Step | None = None) -> None:
        """Through accessibility or, where that is not offered, with real input."""
        by_accessibility = partial(self.context.accessibility.perform, self.before.handle, action)
        await (self.real.unless_offered(by_accessibility, otherwise) if otherwise else by_accessibility())

    @property
    def is_option_cell(self) -> bool:
        """A cell of an open drop-down's list, which accessibility would only highlight."""
        return self.in_popup and self.before.role == "cell"

    async def click(self) -> None:
        if self.is_option_cell and self.real.is_available:
            return await self.by_mouse()
        return await self.real.unless_offered(
            partial(self.context.accessibility.click, self.before.handle), self.by_mouse
        )

    async def by_mouse(self) -> None:
        await self.real.click(self.before, in_popup=self.in_popup)

    async def menu_stays_open(self) -> bool:
        """Qt carries out an entry that accessibility presses, and leaves its menu open."""

        async def is_open() -> bool:
            stack = await self.context.windows.stack()
            return any(targets.with_popups(each, stack).popups for each in stack if each.id == self.window.id)

        return await poll_until(self.context, is_open, lambda now: not now, _CLOSING_TIMEOUT)

    def done(self, verified: bool = False, now: Element | None = None, note: str | None = None) -> ElementChanged:
        states, verification = now.states if now else None, verified_if(verified)
        return ElementChanged(ref=self.ref, via=self.real.via, states=states, verification=verification, note=note)

    async def wait_for(self, condition: Callable[[Element], object], limit: int = 0) -> Element | None:
        """The element once it meets the condition, or None if it is gone or the time runs out."""
        read = partial(self.real.reread, self.before, limit)
        after = await poll_until(self.context, read, lambda now: now is None or condition(now), EFFECT_TIMEOUT)
        return after if after and condition(after) else None

    async def ensure(
        self, what: str, condition: Callable[[Element], object], act: Step, limit: int = 0
    ) -> ElementChanged:
        """Act once, unless the element meets the condition already, and fail if it still does not."""
        now = await self.real.reread(self.before, limit) if limit else self.before
        if not (now and condition(now)):
            await act()
            now = await self.require(what, condition, limit)
        return self.done(True, now)

    async def require(self, what: str, condition: Callable[[Element], object], limit: int = 0) -> Element:
        if now := await self.wait_for(condition, limit):
            return now
        message = f"{self.ref} is not {what}: the application changed or refused it."
        raise DesktopError(Code.FAILED, message, "Read it with `element get`.")

    def require_checkable(self) -> None:
        if self.before.role not in _CHECKABLE_ROLES and not {"checked", "unchecked"}.intersection(self.before.states):
            hint = "Name a checkbox, a switch or a radio button. `element click` presses a button."
            raise DesktopError(Code.UNSUPPORTED, f"A {self.before.role} cannot be checked.", hint)


def has_state(state: ElementState, wanted: bool = True) -> Callable[[Element], bool]:
    return lambda element: (state in element.states) == wanted
