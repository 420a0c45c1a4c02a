"""AppKit's Save and Open panels, known by their identifiers. Every function waits for the application."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from agentic_desktop.adapters.macos import ax
from agentic_desktop.adapters.macos.accessibility import editing, reading, roots
from agentic_desktop.adapters.macos.accessibility.handles import Handles
from agentic_desktop.adapters.macos.accessibility.views import View
from agentic_desktop.adapters.macos.accessibility.walk import Walk
from agentic_desktop.adapters.macos.ax import Node
from agentic_desktop.model.elements import Element
from agentic_desktop.model.file_dialogs import Control, FileDialog, Location

_PANELS = ("save-panel", "open-panel")
_VIEWS = ("ColumnView", "IconView", "ListView")
_LISTS = ("list", "table", "tree")
_MOST_SHEETS, _MOST_SELECTED = 4, 100


def panel_of(root: Node) -> Node | None:
    """The panel that the window is, or that it is a sheet of: Go to Folder, New Folder, or a question."""
    node: Node | None = root
    for _ in range(_MOST_SHEETS):
        read = node.many("AXIdentifier", "AXRole", "AXParent") if node else {}
        if read.get("AXIdentifier") in _PANELS:
            return node
        node = read["AXParent"] if read.get("AXRole") == "AXSheet" and isinstance(read["AXParent"], Node) else None
    return None


def read(panel: Node, asked: Node, handles: Handles) -> FileDialog:
    def controls_in(node: Node) -> list[tuple[Element, Control]]:
        return list(_controls(Walk(handles, "showing").tree(node, View()), False, handles))

    listed = controls_in(panel)
    controls = listed if asked == panel else controls_in(asked)
    rows = [control.text for _, control in listed if control.kind == "row"]
    views = [element for element, control in listed if control.kind == "list"]
    name = next((element.value or "" for element, _ in listed if _id_of(element, handles) == "where popup"), "")
    # Columns list several folders, and a list's can be unfolded.
    folders = {PurePosixPath(path).parent for path in rows if path.startswith("/")}
    folders = {folder for folder in folders if folder.name == name} or folders
    fields = dict.fromkeys(control for _, control in (*listed, *controls) if control.kind == "field")
    return FileDialog(
        id=handles.of(panel),
        relation="itself" if asked == panel else "question",
        location=Location(str(folders.pop())) if len(folders) == 1 else Location(name=name),
        names=[field.text for field in fields if field.text],
        selected=_selected(views, handles),
        controls=[control for _, control in controls],
        focus=next((control for element, control in reversed(controls) if "focused" in element.states), None),
        has_menu=any(menu.get("AXRole") == "AXMenu" for menu in roots.menus_of(asked)),
        is_renaming=any(each.role == "textbox" and "focused" in each.states for view in views for each in view.walk()),
    )


def _controls(element: Element, in_view: bool, handles: Handles) -> Iterator[tuple[Element, Control]]:
    handle, own_id = element.handle, _id_of(element, handles)
    if own_id in _VIEWS:
        in_view = True
        yield element, Control(handle, "list")
    elif (
        in_view
        and element.role not in _LISTS
        and len(paths := {path for each in element.walk() if (path := _path_of(each, handles))}) == 1
    ):
        path = paths.pop()
        yield from ((each, Control(each.handle, "row", path)) for each in element.walk())
        return
    elif element.role == "textbox" and not in_view:
        yield element, Control(handle, "field", editing.whole_text(handles.node(handle)))
    elif element.role in ("button", "combobox"):
        # Its title is in the human's language.
        label = "Cancel" if own_id == "CancelButton" else element.name
        yield element, Control(handle, "default_button" if own_id == "OKButton" else "button", label)
    elif element.role in ("row", "treeitem") and not in_view:
        yield from ((each, Control(each.handle, "navigation")) for each in element.walk())
        return
    for child in element.children:
        yield from _controls(child, in_view, handles)


def _selected(views: list[Element], handles: Handles) -> list[str] | None:
    """They need not be in view."""
    lists = (handles.node(each.handle) for view in views for each in view.walk() if each.role in _LISTS)
    rows = [row for node in lists for row in node.nodes("AXSelectedRows") or node.nodes("AXSelectedChildren")]
    if len(rows) > _MOST_SELECTED:
        return None
    elements = (each for row in rows for each in Walk(handles, "all").tree(row, View()).walk())
    return list(dict.fromkeys(filter(None, (_path_of(each, handles) for each in elements))))


def _id_of(element: Element, handles: Handles) -> str:
    with ax.unless_gone():
        return reading.words(handles.node(element.handle).get("AXIdentifier"))
    return ""


def _path_of(element: Element, handles: Handles) -> str | None:
    with ax.unless_gone():
        return path if isinstance(path := handles.node(element.handle).get("AXURL"), str) else None
    return None
