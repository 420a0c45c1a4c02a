"""What tells which command a button or a menu's entry gives."""

from contextlib import suppress

from agentic_desktop.adapters.linux.atspi import vocabulary
from agentic_desktop.adapters.linux.atspi.bus import Application, RefusedError
from agentic_desktop.adapters.linux.atspi.nodes import name_of, read_node
from agentic_desktop.model.elements import MENU_ROLES, Control, Role


async def read_control(app: Application, path: str) -> Control:
    node = await read_node(app, path, await app.states(path))
    role = vocabulary.role_of(node.role, node.states)
    attributes, own_id, bindings = {}, "", ""
    with suppress(RefusedError):
        attributes = await app.call(path, "Accessible", "GetAttributes")
        own_id = attributes.get("id") or await app.get(path, "Accessible", "AccessibleId")
    with suppress(RefusedError):
        if await app.get(path, "Action", "NActions"):
            bindings = await app.call(path, "Action", "GetKeyBinding", "i", 0)
    # Its mnemonic, the mnemonics that lead to it, and its shortcut.
    shortcuts = (
        *(each for each in bindings.split(";") if ":" not in each),
        *attributes.get("keyshortcuts", "").split(),
    )
    is_entry = role in ("menuitem", "menu")
    return Control(
        role,
        await name_of(app, node, role),
        tuple(filter(None, shortcuts)),
        own_id[-200:],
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
