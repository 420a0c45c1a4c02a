"""Reading one element: its name and its value."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from agentic_desktop.adapters.linux.atspi import vocabulary
from agentic_desktop.adapters.linux.atspi.bus import GNOME_SHELL, NULL, Application, RefusedError
from agentic_desktop.model.elements import PREVIEW_CHARACTERS, Element, Identifiers, Role

_LABELLED_BY = 2
_EMBEDDED_OBJECT = "\ufffc"
# Firefox pads each character that is two UTF-16 units long.
_GECKO_PADDING = re.compile("(?<=[\U00010000-\U0010ffff])\ufeff")
_HOLD_TEXT = {"textbox", "spinbutton", "terminal", "combobox", "cell"}
_HOLD_NUMBERS = {"slider", "spinbutton", "progressbar"}
_NAMED_BY_TEXT = {"label", "paragraph", "heading"}
_NAMED_BY_LABEL = (_HOLD_TEXT - {"cell"}) | _HOLD_NUMBERS
_NAMED_BY_LABEL |= {"button", "checkbox", "menuitem", "radio", "switch", "togglebutton"}


@dataclass(slots=True)
class Node:
    path: str
    role: int
    name: str
    states: int
    # -1 when unknown.
    child_count: int = -1


def handle_of(app: Application, path: str) -> str:
    return f"{app.name} {path}"


def path_of(handle: str) -> str:
    return handle.partition(" ")[2]


async def read_node(app: Application, path: str, states: int) -> Node:
    role = await app.role(path)
    return Node(path, role, await app.get(path, "Accessible", "Name"), states)


async def name_of(app: Application, node: Node, role: Role) -> str:
    return node.name.replace(_EMBEDDED_OBJECT, "").strip() or await _other_name(app, node.path, role)


async def to_element(app: Application, node: Node, whole_value: bool = False) -> Element:
    role = vocabulary.role_of(node.role, node.states)
    if app.toolkit == GNOME_SHELL and role in ("group", "label", "textbox") and not node.states & vocabulary.EDITABLE:
        # Each of its labels holds a field, and whatever takes no click counts as disabled.
        role, node = (
            "group" if role == "group" else "label",
            replace(node, role=0, states=node.states | vocabulary.ENABLED),
        )
    element = Element(
        handle=handle_of(app, node.path),
        role=role,
        name=await name_of(app, node, role),
        states=vocabulary.states_of(node.role, node.states),
    )
    if role in _HOLD_TEXT and node.role != vocabulary.PASSWORD_TEXT:
        with suppress(RefusedError):
            element.value, element.length = await _text(app, node.path, None if whole_value else PREVIEW_CHARACTERS)
    if role == "combobox" and app.toolkit == "Qt":  # Its name is what it shows.
        element.name, element.value, element.length = await _other_name(app, node.path, role), node.name, len(node.name)
    elif role == "combobox" and element.value in (None, "", _EMBEDDED_OBJECT):
        element.value = await _chosen_option(app, node.path)
        element.length = len(element.value or "")
    if role == "cell" and (element.value or "").replace(_EMBEDDED_OBJECT, "").strip() in ("", element.name):
        element.value, element.length = None, 0
    if role == "textbox" and not element.name:
        placeholder = (await identifiers_of(app, node.path)).placeholder
        element.identifiers = Identifiers(placeholder=placeholder) if placeholder else None
    if role in _HOLD_NUMBERS and not element.value:
        with suppress(RefusedError):
            element.value = f"{await app.get(node.path, 'Value', 'CurrentValue'):.12g}"
            element.length = len(element.value)
    return element


async def identifiers_of(app: Application, path: str) -> Identifiers:
    attributes, own_id = {}, ""
    with suppress(RefusedError):
        attributes = await app.call(path, "Accessible", "GetAttributes")
        own_id = attributes.get("id") or await app.get(path, "Accessible", "AccessibleId")
    placeholder = attributes.get("placeholder") or attributes.get("placeholder-text", "")
    return Identifiers(own_id[-200:], tuple(attributes.get("class", "").split()[:20]), placeholder[:200])


async def _chosen_option(app: Application, path: str) -> str | None:
    """The selection is the drop-down's own in GTK, and its list's in browsers."""
    for owner in (path, *(await app.children(path))[:2]):
        with suppress(RefusedError):
            if (option := (await app.call(owner, "Selection", "GetSelectedChild", "i", 0))[1]) != NULL:
                return str(await app.get(option, "Accessible", "Name"))
    return None


async def whole_text(app: Application, path: str) -> str:
    return (await _text(app, path, None))[0]


async def _text(app: Application, path: str, limit: int | None) -> tuple[str, int]:
    # An end of -1 should mean all of it, but gives nothing in some versions of GTK 4.
    count = await app.get(path, "Text", "CharacterCount")
    wanted = count if limit is None else min(count, limit)
    text = await app.call(path, "Text", "GetText", "ii", 0, wanted) if wanted > 0 else ""
    if app.toolkit == "Gecko":
        text = _GECKO_PADDING.sub("", text)
    return text, len(text) if wanted == count else count


async def _other_name(app: Application, path: str, role: Role) -> str:
    with suppress(RefusedError):
        if role in _NAMED_BY_TEXT:
            return (await _text(app, path, PREVIEW_CHARACTERS))[0].replace(_EMBEDDED_OBJECT, "").strip()
        if role in _NAMED_BY_LABEL:
            for relation, targets in await app.call(path, "Accessible", "GetRelationSet"):
                if relation == _LABELLED_BY and targets:
                    name = str(await app.get(targets[0][1], "Accessible", "Name")).strip()
                    # The label of a GTK 4 menu item has its text, but no name.
                    return await _other_name(app, targets[0][1], "label") if role == "menuitem" and not name else name
            return str(await app.get(path, "Accessible", "Description")).strip()
    return ""
