"""Reading one element: its name, its value and its identifiers."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from agentic_desktop.model.elements import MENU_ROLES, PREVIEW_CHARACTERS, Control, Element, Identifiers, Role
from agentic_desktop.platforms.linux.atspi import terminals, vocabulary
from agentic_desktop.platforms.linux.atspi.bus import BROWSERS, GNOME_SHELL, NULL, Application, RefusedError
from agentic_desktop.platforms.linux.atspi.hypertext import EMBEDDED, expanded, own_text

_LABELLED_BY = 2
_DEEPEST_CHOICE = 8
_HOLD_LOOSE_TEXT = {"alert", "dialog", "document", "form", "group", "listitem", "statusbar", "tooltip"}
_HOLD_TEXT = {"textbox", "spinbutton", "terminal", "combobox", "cell"}
_HOLD_NUMBERS = {"slider", "spinbutton", "progressbar"}
_NAMED_BY_TEXT = {"label", "paragraph", "heading"}
_NAMED_BY_LABEL = (_HOLD_TEXT - {"cell"}) | _HOLD_NUMBERS
_NAMED_BY_LABEL |= {"button", "checkbox", "menuitem", "radio", "switch", "togglebutton"}


class Accessible(NamedTuple):
    """An element's address."""

    app: Application
    path: str
    # For a sheet's cell, which is made on demand and soon dropped: the sheet's path, its row and its column.
    cell: tuple[str, int, int] | None = None

    @property
    def key(self) -> Hashable:
        return self.app.name, self.cell or self.path


@dataclass(slots=True)
class Node:
    """What has been read of an element, in AT-SPI's numbers."""

    path: str
    role: int
    name: str
    states: int
    # -1 when unknown.
    child_count: int = -1


async def read_node(app: Application, path: str, states: int) -> Node:
    role = await app.role(path)
    return Node(path, role, await app.get(path, "Accessible", "Name"), states)


async def name_of(app: Application, node: Node, role: Role) -> str:
    return node.name.replace(EMBEDDED, "").strip() or await _other_name(app, node.path, role)


def may_have_other_name(role: Role) -> bool:
    return role in _NAMED_BY_TEXT or role in _NAMED_BY_LABEL


async def to_element(app: Application, node: Node, whole_value: bool) -> Element:
    role = vocabulary.role_of(node.role, node.states)
    if app.toolkit == GNOME_SHELL and role in ("group", "label", "textbox") and not node.states & vocabulary.EDITABLE:
        # Each of its labels holds a field, and whatever takes no click counts as disabled.
        role = "group" if role == "group" else "label"
        node = replace(node, role=0, states=node.states | vocabulary.ENABLED)
    states = vocabulary.states_of(node.role, node.states)
    element = Element(handle="", role=role, name=await name_of(app, node, role), states=states)
    if role in _HOLD_TEXT and node.role != vocabulary.PASSWORD_TEXT:
        with suppress(RefusedError):
            element.value, element.length = await _value(app, node.path, role, whole_value)
    elif node.role == vocabulary.PAGE or (app.toolkit == "Gecko" and role in _HOLD_LOOSE_TEXT):
        await _add_loose_text(app, node.path, element)
    if role == "combobox" and app.toolkit == "Qt":  # Its name is what it shows.
        element.name, element.value, element.length = await _other_name(app, node.path, role), node.name, len(node.name)
    elif role == "combobox" and not element.value:
        element.value = await _chosen_option(app, node.path)
        element.length = len(element.value or "")
    if role == "cell" and (element.value or "").strip() in ("", element.name):
        element.value, element.length = None, 0
    if role in _HOLD_NUMBERS and not element.value:
        with suppress(RefusedError):
            element.value = f"{await app.get(node.path, 'Value', 'CurrentValue'):.12g}"
            element.length = len(element.value)
    return element


async def identifiers_of(app: Application, path: str) -> Identifiers:
    attributes, own_id = await _attributes_and_id(app, path)
    placeholder = attributes.get("placeholder") or attributes.get("placeholder-text", "")
    return Identifiers(own_id, tuple(attributes.get("class", "").split()[:20]), placeholder[:200])


async def _attributes_and_id(app: Application, path: str) -> tuple[dict[str, str], str]:
    attributes, own_id = {}, ""
    with suppress(RefusedError):
        attributes = await app.call(path, "Accessible", "GetAttributes")
        own_id = attributes.get("id") or await app.get(path, "Accessible", "AccessibleId")
    return attributes, own_id[-200:]


async def _chosen_option(app: Application, path: str) -> str | None:
    """The selection is the drop-down's own in GTK 3, and its list's in browsers. Any other just shows its choice."""
    for owner in (path, *(await app.children(path))[:2]):
        with suppress(RefusedError):
            if (option := (await app.call(owner, "Selection", "GetSelectedChild", "i", 0))[1]) != NULL:
                return str(await app.get(option, "Accessible", "Name"))
    with suppress(RefusedError):
        return await _shown_choice(app, path)
    return None


async def _shown_choice(app: Application, path: str, depth: int = 0, in_face: bool = False) -> str | None:
    """The text of its field, or of the label on its button. libadwaita puts that label in a list, after a title."""
    for child in (await app.children(path))[:4] if depth < _DEEPEST_CHOICE else ():
        number, states = await app.role(child), await app.states(child)
        role = vocabulary.role_of(number, states)
        if number == vocabulary.PASSWORD_TEXT or role == "menu" or not states & vocabulary.VISIBLE:
            continue
        if role == "textbox" or (role == "label" and in_face):
            return await whole_text(app, child)
        is_face = role in ("list", "togglebutton") and app.toolkit not in BROWSERS
        if (found := await _shown_choice(app, child, depth + 1, in_face or is_face)) is not None:
            return found
    return None


async def whole_text(app: Application, path: str) -> str:
    return (await own_text(app, path))[0]


async def _value(app: Application, path: str, role: Role, whole: bool) -> tuple[str, int]:
    """The text that it holds, or at least the preview of that, and the length of all of it."""
    if role == "terminal":
        return (text := await terminals.text_of(app, path)), len(text)
    text, length = await own_text(app, path, None if whole or app.toolkit in BROWSERS else PREVIEW_CHARACTERS)
    if EMBEDDED not in text:
        return text, length
    shown = await expanded(app, path, text, blocks=role != "cell")
    return shown, length - len(text) + len(shown)


async def _line_of(app: Application, path: str) -> str:
    """Its own text with that of its links, unless it has none of its own."""
    text = await whole_text(app, path)
    return (await expanded(app, path, text, blocks=False)).strip() if text.replace(EMBEDDED, "").strip() else ""


async def _add_loose_text(app: Application, path: str, element: Element) -> None:
    """Firefox has no elements for plain text, and a PDF viewer none below a page."""
    with suppress(RefusedError):
        if (text := await _line_of(app, path)) and " ".join(text.split()) not in element.name:
            if element.role == "group" and not element.name and app.toolkit == "Gecko":
                element.role = "paragraph" if await app.get(path, "Accessible", "ChildCount") else "label"
                element.name = text
            else:
                element.value, element.length = text, len(text)


async def _other_name(app: Application, path: str, role: Role) -> str:
    with suppress(RefusedError):
        if role in _NAMED_BY_TEXT:
            return await _line_of(app, path)
        if role in _NAMED_BY_LABEL:
            for relation, targets in await app.call(path, "Accessible", "GetRelationSet"):
                if relation == _LABELLED_BY and targets:
                    name = str(await app.get(targets[0][1], "Accessible", "Name")).strip()
                    # The label of a GTK 4 menu item has its text, but no name.
                    return await _other_name(app, targets[0][1], "label") if role == "menuitem" and not name else name
            return str(await app.get(path, "Accessible", "Description")).strip()
    return ""


async def read_control(app: Application, path: str) -> Control:
    node = await read_node(app, path, await app.states(path))
    role = vocabulary.role_of(node.role, node.states)
    (attributes, own_id), bindings = await _attributes_and_id(app, path), ""
    with suppress(RefusedError):
        if await app.get(path, "Action", "NActions"):
            bindings = await app.call(path, "Action", "GetKeyBinding", "i", 0)
    # Its mnemonic, the mnemonics that lead to it, and its shortcut.
    shortcuts = [each for each in bindings.split(";") if ":" not in each] + attributes.get("keyshortcuts", "").split()
    is_entry = role in ("menuitem", "menu")
    return Control(
        role,
        await name_of(app, node, role),
        tuple(filter(None, shortcuts)),
        own_id,
        is_entry and bool(node.states & (vocabulary.HAS_POPUP | vocabulary.EXPANDABLE) or await _has_menu(app, path)),
        await _menus_above(app, path) if is_entry else (),
    )


async def _has_menu(app: Application, path: str) -> bool:
    return any([vocabulary.role_of(await app.role(child), 0) == "menu" for child in (await app.children(path))[:1]])


async def _menus_above(app: Application, path: str) -> tuple[tuple[Role, str], ...]:
    found: list[tuple[Role, str]] = []
    with suppress(RefusedError):
        for ancestor in (await app.lineage(path))[1:]:
            if (role := vocabulary.role_of(await app.role(ancestor), 0)) in MENU_ROLES:
                found.append((role, await name_of(app, await read_node(app, ancestor, 0), role)))
    return tuple(found)
