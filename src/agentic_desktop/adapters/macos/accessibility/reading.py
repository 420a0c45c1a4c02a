"""Reading one element. Most take one round trip, and those with a value another."""

from typing import Any

from agentic_desktop.adapters.macos import ax
from agentic_desktop.adapters.macos.accessibility import vocabulary
from agentic_desktop.adapters.macos.accessibility.views import lineage
from agentic_desktop.adapters.macos.ax import Node
from agentic_desktop.model.elements import MENU_ROLES, PREVIEW_CHARACTERS, Control, Element, Identifiers, Role
from agentic_desktop.sdk.refusals import element_gone

# Without the value, which is asked for only once the element is known not to be a password.
_ATTRIBUTES = (
    "AXRole", "AXSubrole", "AXTitle", "AXDescription", "AXTitleUIElement", "AXEnabled", "AXFocused", "AXSelected",
    "AXExpanded", "AXDisclosing", "AXMenuItemMarkChar", "AXNumberOfCharacters", *ax.PLACE,
)  # fmt: skip
_HOLD_TEXT = ("textbox", "combobox", "cell")
_HOLD_NUMBERS = ("slider", "spinbutton", "progressbar")
_WITH_VALUE = (*_HOLD_TEXT, *_HOLD_NUMBERS, *vocabulary.TWO_STATE, "tab", "label")
_WINDOW_BUTTONS = ("AXCloseButton", "AXMinimizeButton", "AXZoomButton", "AXFullScreenButton")
# kAXMenuItemModifierShift, Option and Control. Command is meant unless kAXMenuItemModifierNoCommand is set.
_MODIFIER_BITS, _NO_COMMAND = {"Shift": 1, "Alt": 2, "Ctrl": 4}, 8
# A character takes up to two units.
_PREVIEW_UNITS = 2 * PREVIEW_CHARACTERS


def attributes(node: Node) -> dict[str, Any]:
    read = node.many(*_ATTRIBUTES)
    if read["AXRole"] is None:  # Some applications answer so for what they have dropped.
        raise element_gone()
    return read


def to_element(node: Node, handle: str, read: dict[str, Any], shows: bool, whole_value: bool = False) -> Element:
    role, units = vocabulary.role_of(read), read["AXNumberOfCharacters"] or 0
    is_cut, value = role == "textbox" and units > _PREVIEW_UNITS and not whole_value, None
    if (role in _WITH_VALUE or read["AXRole"] == "AXDisclosureTriangle") and not vocabulary.is_password(read):
        value = (is_cut and node.ask("AXStringForRange", ax.span(0, _PREVIEW_UNITS))) or node.get("AXValue")
    is_changeable = role in ("textbox", "treeitem") and node.is_settable(
        "AXValue" if role == "textbox" else "AXDisclosing"
    )
    element = Element(
        handle=handle,
        role=role,
        name=_name(node, read, role, value),
        states=vocabulary.states_of(read, value, shows, is_changeable),
    )
    if "password" not in element.states and (text := _as_text(role, value)) is not None:
        element.value, element.length = text if whole_value else text[:PREVIEW_CHARACTERS], len(text)
        element.length = units if is_cut else element.length
    if role == "textbox" and not element.name and (placeholder := identifiers_of(node).placeholder):
        element.identifiers = Identifiers(placeholder=placeholder)
    return element


def identifiers_of(node: Node) -> Identifiers:
    read = node.many("AXDOMIdentifier", "AXIdentifier", "AXDOMClassList", "AXPlaceholderValue")
    own_id = words(read["AXDOMIdentifier"]) or words(read["AXIdentifier"])
    classes = read["AXDOMClassList"] if isinstance(read["AXDOMClassList"], list) else []
    return Identifiers(
        # AppKit numbers the views that have none, differently in each build.
        "" if own_id.startswith("_NS:") else own_id[-200:],
        tuple(map(words, classes[:20])),
        words(read["AXPlaceholderValue"])[:200],
    )


def control_of(node: Node) -> Control:
    """A menu item's identifier is usually its action, such as `paste:`."""
    read = attributes(node)
    role, own_id = vocabulary.role_of(read), identifiers_of(node).id
    name = _name(node, read, role, None)
    if role != "menuitem":
        return Control(role, name, id=own_id)
    keys = node.many("AXMenuItemCmdChar", "AXMenuItemCmdModifiers")
    key, bits = words(keys["AXMenuItemCmdChar"]), keys["AXMenuItemCmdModifiers"] or 0
    shortcut = "+".join(["Command", *(held for held, bit in _MODIFIER_BITS.items() if bits & bit), key])
    ancestors = ((link.node, attributes(link.node)) for link in lineage(node)[1:])
    above = tuple(
        (its_role, _name(ancestor, its, its_role, None))
        for ancestor, its in ancestors
        if (its_role := vocabulary.role_of(its)) in MENU_ROLES
    )
    shortcuts = (shortcut,) if key and not bits & _NO_COMMAND else ()
    return Control(role, name, shortcuts, own_id, node.count("AXChildren") > 0, above)


def words(value: object) -> str:
    """An application may answer with any type."""
    return value.replace("\ufffc", "").strip() if isinstance(value, str) else ""


def _as_text(role: Role, value: object) -> str | None:
    if role in _HOLD_NUMBERS and isinstance(value, int | float):
        return f"{value:.12g}"
    if isinstance(value, str) and role in (*_HOLD_TEXT, *_HOLD_NUMBERS) and (value or role != "cell"):
        return value
    return "" if role == "textbox" else None


def _name(node: Node, read: dict[str, Any], role: Role, value: object) -> str:
    if role == "menu":  # Its title is for programmers. What opens it has the name.
        return ""
    if role == "label" and words(value):
        return words(value)[:PREVIEW_CHARACTERS]
    title = words(read["AXTitle"])
    if role == "combobox" and title == value:  # It is what it shows.
        title = ""
    if name := title or words(read["AXDescription"]) or _label(read["AXTitleUIElement"]):
        return name
    if role == "button":
        return words(node.get("AXRoleDescription" if read["AXSubrole"] in _WINDOW_BUTTONS else "AXHelp"))
    return ""


def _label(label: object) -> str:
    if not isinstance(label, Node):
        return ""
    read = label.many("AXRole", "AXTitle")
    return words(label.get("AXValue") if read["AXRole"] == "AXStaticText" else read["AXTitle"])[:PREVIEW_CHARACTERS]
