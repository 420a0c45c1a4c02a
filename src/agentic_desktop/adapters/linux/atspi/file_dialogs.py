"""Reading a file dialog: its folder, its fields and its rows."""

import asyncio
import html
import re
from collections.abc import Iterator
from contextlib import suppress

from agentic_desktop.adapters.linux.atspi import tables
from agentic_desktop.adapters.linux.atspi.bus import RefusedError
from agentic_desktop.adapters.linux.atspi.file_dialog_kinds import Kind, kind_of
from agentic_desktop.adapters.linux.atspi.nodes import handle_of, identifiers_of, path_of, whole_text
from agentic_desktop.adapters.linux.atspi.toplevels import Toplevel, twin_of
from agentic_desktop.adapters.linux.atspi.vocabulary import (
    ACTIVE,
    FILE_CHOOSER,
    FRAME,
    IS_DEFAULT,
    SCROLL_PANE,
    SHOWING,
)
from agentic_desktop.adapters.linux.atspi.walk import Walk
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import Element
from agentic_desktop.model.file_dialogs import Control, FileDialog, Location, Relation

_VIEWS, _BUTTONS = ("list", "table", "tree"), ("button", "togglebutton", "checkbox")
_ROWS = ("cell", "listitem", "row", "treeitem")
# By the ends of their ids.
_FILES = re.compile(r"(listView|treeView|KDirOperator\w+View|fileview|iconview)$")
_NAVIGATION = re.compile(r"(sidebar|url bar|places|KUrlNavigatorButton|(toParent|back|forward)Button|up_bar)$")
_PATH_IN_TOOLTIP = re.compile(r"<tt>(.+?)</tt>")
_MOST_SELECTED = 100


async def read_file_dialogs(window: Window, toplevels: list[Toplevel]) -> list[FileDialog] | None:
    """None if the window is not among these."""
    showing = [each for each in toplevels if each.states & SHOWING or each.name == window.title]
    kinds = await asyncio.gather(*map(kind_of, showing))
    dialogs = [(each, kind) for each, kind in zip(showing, kinds, strict=True) if kind]
    if not dialogs and any(each.name == window.title for each in showing):  # Even if several look the same.
        return []
    if (twin := twin_of(window, toplevels)) is None:  # On Sway, a question with no title is not found.
        return [await _Reader(each, kind).read("question", None) for each, kind in dialogs] or None
    if own := next((kind for each, kind in dialogs if each is twin), None):
        return [await _Reader(twin, own).read("itself", None)]
    question = await Walk(twin.app).tree(twin.path) if dialogs and twin.role != FRAME else None
    relation: Relation = "question" if question else "other"
    return [await _Reader(each, kind).read(relation, question) for each, kind in dialogs if each.states & SHOWING]


class _Reader:
    """For one reading."""

    def __init__(self, toplevel: Toplevel, kind: Kind):
        self._app, self._path, self._kind = toplevel.app, toplevel.path, kind
        self._is_active = bool(toplevel.states & ACTIVE)
        self._walk = Walk(toplevel.app)
        self._ids: dict[str, str] = {}
        self._controls: dict[str, Control] = {}

    async def read(self, relation: Relation, question: Element | None) -> FileDialog:
        root = await self._walk.tree(self._path)
        if root is None:
            raise RefusedError
        await self._read_ids(root)
        view = self._view(root)
        selected = await self._read_rows(view) if view else []
        location, folder_field = await self._location(root)
        self._note_navigation(root, view)
        elements = [*root.walk(), *(question.walk() if question else ())]
        await self._note_fields_and_buttons(elements)
        focused = [self._controls.get(element.handle) for element in elements if "focused" in element.states]
        focus = next((control for control in reversed(focused) if control), None)
        fields = [c for c in self._controls.values() if c.kind == "field" and (c is focus or c.handle != folder_field)]
        names = [field.text for field in fields if "KFileFilterCombo" not in self._ids.get(field.handle, "")]
        names += await self._name_on_button(root)
        own = {element.handle for element in (question or root).walk() if question or relation == "itself"}
        return FileDialog(
            id=handle_of(self._app, self._path),
            relation=relation,
            location=location,
            names=list(filter(None, names)),
            selected=selected,
            controls=[control for control in self._controls.values() if control.handle in own],
            focus=focus if focus and focus.handle in own else None,
            has_menu=any(element.role == "menuitem" for element in elements),
            # Qt and LibreOffice do not expose that field, so nothing seems to have the focus.
            is_renaming=bool(self._ids and self._is_active)
            and not any("focused" in each.states and each.role not in _ROWS for each in root.walk()),
        )

    async def _read_ids(self, root: Element) -> None:
        if self._kind in ("qt", "kde", "libreoffice"):
            handles = [element.handle for element in root.walk() if element.role not in _ROWS]
            found = await asyncio.gather(*(identifiers_of(self._app, path_of(handle)) for handle in handles))
            self._ids = {handle: identifiers.id for handle, identifiers in zip(handles, found, strict=True)}

    def _with_id(self, root: Element, pattern: re.Pattern[str] | str) -> list[Element]:
        return [element for element in root.walk() if re.search(pattern, self._ids.get(element.handle, ""))]

    def _having(self, root: Element, role: int) -> Iterator[Element]:
        nodes = self._walk.nodes
        return (each for each in root.walk() if (node := nodes.get(path_of(each.handle))) and node.role == role)

    def _view(self, root: Element) -> Element | None:
        if self._ids:
            return next((each for each in self._with_id(root, _FILES) if each.role in _VIEWS), None)
        chooser = [root, *self._having(root, FILE_CHOOSER)][-1]
        view = next((each for each in chooser.walk() if each.role in ("table", "tree")), None)
        # GTK 4 keeps the rows in a list, under the headers.
        return next((each for each in view.children if each.role == "list"), view) if view else None

    async def _read_rows(self, view: Element) -> list[str] | None:
        """Returns the selected ones, which need not be in view."""
        app, path = self._app, path_of(view.handle)
        rows = [row for row in view.children if row.role in _ROWS]
        self._controls[view.handle] = Control(view.handle, "list")
        if self._kind in ("gtk4", "nautilus"):
            names = await asyncio.gather(*map(self._file_in, rows))
            selected = [name for name, row in zip(names, rows, strict=True) if "selected" in row.states]
            is_whole = await app.get(path, "Selection", "NSelectedChildren") <= len(selected)
        else:
            places = await asyncio.gather(*(tables.place_of(app, path, path_of(cell.handle)) for cell in rows))
            numbers = await app.call(path, "Table", "GetSelectedRows") if await app.offers(path, "Table") else []
            wanted = list({*(row for row, _ in places), *numbers[:_MOST_SELECTED]})
            by_row = dict(zip(wanted, await asyncio.gather(*(self._file_at(path, n) for n in wanted)), strict=True))
            names = [by_row[row] or cell.name for (row, _), cell in zip(places, rows, strict=True)]
            selected = [by_row[row] for row in numbers[:_MOST_SELECTED]]
            selected += [name for name, cell in zip(names, rows, strict=True) if "selected" in cell.states]
            is_whole = len(numbers) <= _MOST_SELECTED
        for name, row in zip(names, rows, strict=True):
            self._controls |= {each.handle: Control(each.handle, "row", name) for each in _operable(row)}
        return list(dict.fromkeys(filter(None, selected))) if is_whole else None

    async def _file_in(self, row: Element) -> str:
        """GTK 4's own chooser has each file's path as its first cell's tooltip."""
        cell = next((each for each in row.walk() if each.role == "cell"), row)
        tooltip = await self._app.get(path_of(cell.handle), "Accessible", "Description") if self._kind == "gtk4" else ""
        return tooltip if tooltip.startswith("/") else next(_labels(row), row.name)

    async def _file_at(self, table: str, row: int) -> str:
        """Nothing for a file in another folder, which Qt selects as its path is typed."""
        with suppress(RefusedError):
            if (cell := await tables.cell_at(self._app, table, row, 0)) and (
                whole := await Walk(self._app, "all").tree(cell)
            ):
                return whole.name
        return ""

    async def _location(self, root: Element) -> tuple[Location, str | None]:
        """And the handle of the field that shows it, if one does."""
        if self._kind == "qt":
            return Location("".join(each.value or "" for each in self._with_id(root, "lookInCombo$")[:1])), None
        if self._kind not in ("kde", "libreoffice"):
            return await self._in_path_bar(root), None
        bar = next(iter(self._with_id(root, "KUrlNavigator$")), root)
        if field := next((each for each in bar.walk() if each.role == "textbox"), None):
            return Location(await whole_text(self._app, path_of(field.handle)), is_editable=True), field.handle
        labels = []
        for child in await self._app.children(path_of(bar.handle)):
            own_id = (await identifiers_of(self._app, child)).id
            tooltip = await self._app.get(child, "Accessible", "Description")
            if own_id.endswith("DropDownButton") and (path := _PATH_IN_TOOLTIP.search(tooltip)):
                return Location(html.unescape(path[1])), None
            labels += [await self._app.get(child, "Accessible", "Name")] * own_id.endswith("KUrlNavigatorButton")
        return Location(trail=tuple(labels)), None

    async def _in_path_bar(self, root: Element) -> Location:
        bar = self._path_bar(root)
        whole = await Walk(self._app, "all").tree(path_of(bar.handle)) if bar else None
        if not (bar and whole):
            # A search has its field in the path bar's place.
            return Location(is_recent=not any(each.role == "textbox" for each in root.walk()))
        self._controls |= {e.handle: Control(e.handle, "navigation") for e in bar.walk() if e.role in _BUTTONS}
        buttons = [
            each for each in whole.walk() if each.role == ("button" if self._kind == "nautilus" else _BUTTONS[1])
        ]
        buttons = buttons[::-1] if self._kind == "gtk3" else buttons
        # GTK keeps the buttons of the folders that it has come up from.
        last = next((n for n, button in enumerate(buttons) if "checked" in button.states), len(buttons) - 1)
        trail = tuple(next(_labels(button), button.name) for button in buttons[: last + 1])
        return Location(trail=trail, is_recent=self._kind == "nautilus" and len(trail) == 1)

    def _path_bar(self, root: Element) -> Element | None:
        if self._kind == "gtk3":
            groups = [root, *self._having(root, FILE_CHOOSER)][-1].walk()
            bars = (each for each in groups if {child.role for child in each.children} <= {"button", "togglebutton"})
            return next((bar for bar in bars if any(child.role == "togglebutton" for child in bar.children)), None)
        for pane in self._having(root, SCROLL_PANE):
            roles = {each.role for each in pane.walk()}
            if roles.isdisjoint(_VIEWS) and not roles.isdisjoint(_BUTTONS):
                return pane
        return None

    def _note_navigation(self, root: Element, view: Element | None) -> None:
        if self._ids:
            parts = self._with_id(root, _NAVIGATION)
        else:
            parts = [each for each in root.walk() if each.role == "list" and each is not view][:1]
        for each in (each for part in parts for each in part.walk() if each.role in (*_ROWS, "button")):
            self._controls.setdefault(each.handle, Control(each.handle, "navigation"))

    async def _note_fields_and_buttons(self, elements: list[Element]) -> None:
        for each in elements:
            node = self._walk.nodes.get(path := path_of(each.handle))
            if each.role == "textbox" and "password" not in each.states:
                self._controls[each.handle] = Control(each.handle, "field", await whole_text(self._app, path))
            elif each.role in _BUTTONS and each.handle not in self._controls:
                is_default = node and node.states & IS_DEFAULT
                self._controls[each.handle] = Control(
                    each.handle, "default_button" if is_default else "button", each.name
                )

    async def _name_on_button(self, root: Element) -> list[str]:
        """Without the focus, Nautilus's field for the name is a button: the only one with a label and a tooltip."""
        for each in root.walk() if self._kind == "nautilus" else ():
            control, label = self._controls.get(each.handle), next(_labels(each), "")
            is_labelled = control and control.kind == "button" and label
            if is_labelled and await self._app.get(path_of(each.handle), "Accessible", "Description"):
                self._controls[each.handle] = Control(each.handle, "navigation")
                return [label]
        return []


def _labels(element: Element) -> Iterator[str]:
    return (each.name for each in element.walk() if each.role == "label" and each.name)


def _operable(row: Element) -> Iterator[Element]:
    return (each for each in row.walk() if each.role in (*_ROWS, *_BUTTONS))
