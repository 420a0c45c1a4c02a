"""UI Automation's client, and its elements. Each comes with its properties in one call."""

import ctypes
from collections.abc import Iterator
from functools import partial
from itertools import islice, starmap
from typing import Any

from agentic_desktop.adapters.windows.uia import grids, libraries, patterns, vocabulary
from agentic_desktop.adapters.windows.uia.failures import attempt
from agentic_desktop.adapters.windows.uia.nodes import MAX_CHILDREN, Action, Deed, Node
from agentic_desktop.adapters.windows.uia.units import plain
from agentic_desktop.adapters.windows.uia.vocabulary import Pattern, Property
from agentic_desktop.model.elements import Identifiers
from agentic_desktop.model.errors import Code
from agentic_desktop.model.geometry import Rect
from agentic_desktop.sdk.refusals import element_gone

MAX_NAME_CHARACTERS = 1000
_ANSWER_PATIENCE_MS = 10_000


class Client:
    def __init__(self, automation: Any):
        self.automation = automation
        self.controls = automation.ControlViewCondition
        self.walker = automation.CreateTreeWalker(self.controls)
        # A request caches nothing outside its view. An element that is asked for by itself may be no control.
        self.request, everything = self._request_for(self.controls, *Property), automation.RawViewCondition
        self._one = self._request_for(everything, *Property)
        # The id alone could be answered without asking the application.
        self.sign_of_life = self._request_for(everything, Property.RUNTIME_ID, Property.CONTROL_TYPE)
        attempt(self._restrain, Code.UNSUPPORTED)

    @classmethod
    def connect(cls) -> "Client":
        library = libraries.automation()
        from comtypes import CoCreateInstance

        return cls(CoCreateInstance(library.CUIAutomation8._reg_clsid_, library.IUIAutomation))

    def window(self, hwnd: int) -> "Control":
        return self.fetch(self.automation.ElementFromHandle(hwnd))

    def focused(self) -> "Control":
        return self.fetch(self.automation.GetFocusedElement())

    def fetch(self, element: Any) -> "Control":
        if not (element and (cached := element.BuildUpdatedCache(self._one))):
            raise element_gone()
        return Control(self, cached)

    def _request_for(self, view: Any, *properties: Property) -> Any:
        request = self.automation.CreateCacheRequest()
        request.TreeFilter = view
        for number in properties:
            request.AddProperty(number)
        return request

    def _restrain(self) -> None:
        settings = self.automation.QueryInterface(libraries.automation().IUIAutomation2)
        settings.AutoSetFocus = False  # Otherwise most actions would first take the focus from the human.
        # The first is two seconds by default, which an application that is starting may need for its first element.
        settings.ConnectionTimeout = settings.TransactionTimeout = _ANSWER_PATIENCE_MS


class Control(Node):
    def __init__(self, client: Client, element: Any):
        """Making one calls no application: the element has its properties cached."""
        self.client, self.element = client, element
        self.facts = facts = {number: _cached(element, number) for number in Property}
        self.key = facts[Property.RUNTIME_ID] or None
        self.role = vocabulary.role_of(facts)
        self.name = plain(facts[Property.NAME]).strip()[:MAX_NAME_CHARACTERS]
        self.bounds = _rect(facts[Property.BOUNDS])
        self.hwnd = facts[Property.WINDOW] or None
        self.scrolls = bool(facts[Property.SCROLLS])
        self.is_qt = facts[Property.FRAMEWORK] == "Qt"
        self.identifiers = Identifiers(
            plain(facts[Property.AUTOMATION_ID])[-200:],
            tuple(plain(facts[Property.CLASS_NAME])[:2000].split()[:20]),
            plain(facts[Property.HELP_TEXT])[:200] if self.role == "textbox" else "",
        )
        self.shortcuts = tuple(filter(None, (plain(facts[Property.ACCELERATOR]), plain(facts[Property.ACCESS_KEY]))))
        self._settle(vocabulary.states_of(facts, self.role))

    def fresh(self) -> "Control":
        now = self.client.fetch(self.element)
        if now.key != self.key:
            raise element_gone()
        return now

    def is_alive(self) -> bool:
        now = attempt(partial(self.element.BuildUpdatedCache, self.client.sign_of_life))
        return bool(now) and _cached(now, Property.RUNTIME_ID) == self.key

    def parent(self) -> "Control | None":
        parent = self.client.walker.GetParentElementBuildCache(self.element, self.client.request)
        return Control(self.client, parent) if parent else None

    def children(self) -> tuple[list[Node], int]:
        rows, columns = self.facts[Property.ROWS] or 0, self.facts[Property.COLUMNS] or 0
        if rows * columns <= MAX_CHILDREN:
            array = self.element.FindAllBuildCache(vocabulary.CHILDREN, self.client.controls, self.client.request)
            total = array.Length if array else 0
            controls = [Control(self.client, array.GetElement(index)) for index in range(min(total, MAX_CHILDREN))]
        else:  # Asked for all, the application would make an object for each.
            controls = list(islice(self._in_view(rows, columns) if self.is_qt else self._one_by_one(), MAX_CHILDREN))
            total = rows * columns if self.is_qt or len(controls) == MAX_CHILDREN else len(controls)
        # The system's title bar is the `windows` commands' business, and its menu would pass for the menu bar.
        kept = [c for c in controls if not (self.hwnd and c.facts[Property.CONTROL_TYPE] == vocabulary.TITLE_BAR)]
        return list(kept), total - len(controls)

    def pattern(self, pattern: Pattern) -> Any:
        """None if it has no such pattern."""
        found = attempt(partial(self.element.GetCurrentPattern, pattern), Code.UNSUPPORTED)
        interface = getattr(libraries.automation(), f"IUIAutomation{pattern.name}Pattern")
        return found.QueryInterface(interface) if found else None

    def value(self) -> str | None:
        return patterns.value_of(self)

    def deed(self, action: Action) -> Deed | None:
        return patterns.deed(self, action)

    def setter(self, value: str) -> Deed | None:
        return patterns.setter(self, value)

    def _one_by_one(self) -> "Iterator[Control]":
        walker, request = self.client.walker, self.client.request
        element = walker.GetFirstChildElementBuildCache(self.element, request)
        while element:
            yield Control(self.client, element)
            element = walker.GetNextSiblingElementBuildCache(element, request)

    def _in_view(self, rows: int, columns: int) -> "Iterator[Control]":
        """Other toolkits list little more than this by themselves."""

        def cell(row: int, column: int) -> Control:
            return self.client.fetch(grid.GetItem(row, column))

        if self.bounds and (grid := self.pattern(Pattern.Grid)):
            yield from starmap(cell, grids.places_in_view(self.bounds, rows, columns, lambda *at: cell(*at).bounds))


def _cached(element: Any, number: Property) -> Any:
    """None if the element does not have it, which it says with a special object or with an error."""
    value = attempt(partial(element.GetCachedPropertyValueEx, number, True), Code.UNSUPPORTED)
    return None if isinstance(value, ctypes.c_void_p) else value


def _rect(box: tuple[float, ...] | None) -> Rect | None:
    if box and len(box) == 4 and all(abs(number) < 2**31 for number in box) and min(box[2:]) > 0:
        return Rect(*map(round, box))
    return None
