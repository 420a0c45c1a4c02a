"""An element as it was last read, whichever interface gave it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import Literal

from agentic_desktop.adapters.windows import toplevels
from agentic_desktop.adapters.windows.uia.edit_controls import EditControl
from agentic_desktop.adapters.windows.uia.failures import attempt
from agentic_desktop.model.elements import MENU_ROLES, Control, ElementAction, ElementState, Identifiers, Role
from agentic_desktop.model.geometry import Rect

MAX_DEPTH = 100
MAX_CHILDREN = 2000
Action = ElementAction | Literal["click"]
# One call that changes something, with everything that it needs already fetched.
Deed = Callable[[], object]


class Node(ABC):
    """Its methods call the application, so they belong on a lane."""

    # What it is known by while it lives. Another may have that later, and with None it cannot be recognized.
    key: object
    role: Role
    name: str
    bounds: Rect | None
    identifiers = Identifiers()
    shortcuts: tuple[str, ...] = ()
    # Only if it is a window itself.
    hwnd: int | None = None
    edit: EditControl | None = None
    states: tuple[ElementState, ...]
    scrolls = False

    @abstractmethod
    def fresh(self) -> "Node":
        """The same element as it is now, or `target_stale`."""

    @abstractmethod
    def parent(self) -> "Node | None": ...

    @abstractmethod
    def children(self) -> "tuple[list[Node], int]":
        """At most `MAX_CHILDREN`, and how many more there are."""

    @abstractmethod
    def value(self) -> str | None:
        """In the application's own form. Never ask a password for it."""

    @abstractmethod
    def deed(self, action: Action) -> Deed | None: ...

    @abstractmethod
    def setter(self, value: str) -> Deed | None: ...

    @cached_property
    def family(self) -> "tuple[list[Node], int]":
        """`children`, asked for once. If the application refuses, they count as one that was not read."""
        return attempt(self.children) or ([], 1)

    def is_alive(self) -> bool:
        return bool(attempt(self.fresh))

    def lineage(self) -> "Iterator[Node]":
        """Itself, then each ancestor up to its top-level window."""

        def upwards(node: Node | None) -> Iterator[Node]:
            while node:
                yield node
                node = None if node.hwnd and toplevels.root_of(node.hwnd) == node.hwnd else node.parent()

        return islice(upwards(self), MAX_DEPTH)

    def control(self) -> Control:
        is_entry = self.role in ("menuitem", "menu")
        above = attempt(lambda: list(self.lineage())[1:]) if is_entry else None
        menus = tuple((node.role, node.name) for node in above or () if node.role in MENU_ROLES)
        opens_menu = is_entry and not {"expanded", "collapsed"}.isdisjoint(self.states)
        return Control(self.role, self.name, self.shortcuts, self.identifiers.id, opens_menu, menus)

    def top_level(self) -> int | None:
        return next((toplevels.root_of(node.hwnd) for node in self.lineage() if node.hwnd), None)

    def _settle(self, states: dict[ElementState, object]) -> None:
        """One of the system's edit controls is what its style says, whatever else it passes for."""
        if self.hwnd and (edit := EditControl.of(self.hwnd)):
            self.role, self.edit = "textbox", edit
            states |= dict.fromkeys(edit.states(), True)
        self.states = tuple(state for state, present in states.items() if present)
