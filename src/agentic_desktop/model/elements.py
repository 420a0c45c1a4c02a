"""Accessible elements, in one vocabulary for every platform."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from agentic_desktop.model.geometry import Rect

EventKind = Literal["focus", "state", "value", "name", "children"]
Role = Literal[
    "alert", "button", "canvas", "cell", "checkbox", "columnheader", "combobox", "dialog", "document",
    "form", "group", "heading", "image", "label", "link", "list", "listitem", "menu", "menubar",
    "menuitem", "paragraph", "progressbar", "radio", "row", "rowheader", "scrollbar", "separator",
    "slider", "spinbutton", "statusbar", "switch", "tab", "table", "tablist", "terminal", "textbox",
    "togglebutton", "toolbar", "tooltip", "tree", "treeitem", "window",
]  # fmt: skip

ElementState = Literal[
    "checked", "collapsed", "disabled", "expanded", "focused", "hidden", "mixed", "multiline",
    "password", "readonly", "selected", "unchecked",
]  # fmt: skip

ElementAction = Literal["focus", "select", "expand", "collapse", "show_menu", "cancel", "reveal"]
# Content that an element has and a reading does not: a terminal's earlier rows, the paragraphs out of view, the headers
# and notes of pages out of view, other slides, pages with no text, a sheet's cells out of view, what is loading or
# went during the reading, controls that the toolkit leaves out, or what was too much.
Lack = Literal[
    "scrollback", "latest_rows", "paragraphs", "margins", "slides", "pages", "cells", "changing", "controls", "rest"
]

# What `Control.above` lists.
MENU_ROLES: tuple[Role, ...] = ("menuitem", "menu", "menubar", "combobox")
# How much of a value a snapshot carries. `Accessibility.read` gives the rest.
PREVIEW_CHARACTERS = 1000
MAX_DOCUMENT_CHARACTERS = 2_000_000


class Identifiers(Struct, frozen=True, omit_defaults=True):
    """What the application's author called an element, whatever the language or the content."""

    id: str = ""
    classes: tuple[str, ...] = ()
    placeholder: str = ""


class Element(Struct, kw_only=True, omit_defaults=True):
    # The adapter's name for it. Agents get refs instead.
    handle: str
    role: Role
    name: str = ""
    # None when it has no value, or one that is never read, such as a password.
    value: str | None = None
    # The whole value's length in code points, of which `value` may be a part.
    length: int = 0
    states: tuple[ElementState, ...] = ()
    # Only `Accessibility.read` measures it.
    bounds: Rect | None = None
    children: list["Element"] = []
    # Children that exist but were too many to read.
    unread: int = 0
    # Children that are scrolled out of view, and so were not read.
    offscreen: int = 0
    # What else is missing from it, and cannot be counted.
    lacks: Lack | None = None
    # A snapshot has only the placeholder of a field that has no name.
    identifiers: Identifiers | None = None

    @property
    def preview(self) -> str | None:
        """The start of its value, or the end of a terminal's."""
        if self.value and self.role == "terminal":
            return self.value.rstrip()[-PREVIEW_CHARACTERS:]
        return self.value and self.value[:PREVIEW_CHARACTERS]

    def walk(self) -> Iterator["Element"]:
        """Itself and everything under it, in reading order."""
        pending = [self]
        while pending:
            yield (element := pending.pop())
            pending.extend(reversed(element.children))


class Sought(Struct, frozen=True):
    """What any match of a search has: this role, and each of these casefolded words somewhere in its name."""

    role: str | None = None
    words: tuple[str, ...] = ()


class Control(Struct, frozen=True, omit_defaults=True):
    """The properties that identify the command of a button or a menu item."""

    role: Role
    name: str
    # In the toolkit's own spelling, such as `<Primary>v` or `Strg+V`.
    shortcuts: tuple[str, ...] = ()
    # Its identifier, or the name of its action.
    id: str = ""
    opens_menu: bool = False
    # For a menu's entry: the menus, their entries, and the bar or drop-down that lead to it, innermost first.
    above: tuple[tuple[Role, str], ...] = ()


class Snapshot(Struct):
    root: Element
    # Why the tree may lack things that are on the screen.
    incomplete: str | None = None
    # It is a dialog that takes the input of the window that it belongs to.
    is_modal: bool = False


class Document(Struct):
    """All the text under an element, as Markdown."""

    text: str
    lacks: list[Lack] = []


class Cells(Struct):
    """A table's size, and a range of it: the headers of those columns, and those rows."""

    rows: int
    columns: int
    headers: list[str]
    cells: list[list[Element | None]]


class ElementEvent(Struct):
    kind: EventKind
    element: Element


class TextField(Struct, kw_only=True):
    """An element's text and selection. Offsets count code points."""

    handle: str
    text: str
    # The selection, which is empty at the caret when nothing is selected.
    start: int
    end: int
    multiline: bool
    insertable: bool
    # False where the caret is in another element. The selection then stands at the end.
    has_caret: bool = True
    # Its application may take a new text only when that is typed, or when the focus leaves the field.
    commits_on_leaving: bool = False
    # It is the text of a shape on a slide, which a click replaces with the paragraphs that can be edited.
    opens_on_click: bool = False

    def after_typing(self, text: str) -> str:
        return self.text[: self.start] + text + self.text[self.end :]
