"""Pressing an element. Toolkits name the same action differently, and list others beside it."""

from contextlib import suppress

from agentic_desktop.adapters.linux.atspi import vocabulary
from agentic_desktop.adapters.linux.atspi.bus import Application, RefusedError, delivering
from agentic_desktop.model.errors import Code, DesktopError

# In order of preference. Having some other action does not make an element a control.
_CLICKS = (
    "click",
    "press",
    "toggle",
    "check",
    "uncheck",
    "jump",
    "select",
    "showmenu",
    "open",
    "activate",
    "dodefault",
)
_SELECTABLE = ("tab", "listitem", "treeitem")


async def click(app: Application, path: str) -> None:
    role = vocabulary.role_of(await app.call(path, "Accessible", "GetRole"), await app.states(path))
    # Activating a field submits it, which no click does.
    action = None if role in ("textbox", "spinbutton") else await _click_action(app, path)
    if action is not None:
        target, request = path, ("Action", "DoAction", "i", action)
    elif role in _SELECTABLE:
        target = (await app.get(path, "Accessible", "Parent"))[1]
        request = ("Selection", "SelectChild", "i", await app.call(path, "Accessible", "GetIndexInParent"))
    else:
        raise _unclickable(role)
    async with app.on_new_link() as actor:
        with delivering():
            accepted = await actor.call(target, *request)
    if not accepted:
        raise _unclickable(role)


async def _click_action(app: Application, path: str) -> int | None:
    names = []
    with suppress(RefusedError):
        # `GetActions` would be one call, but its names are translated.
        for index in range(min(await app.get(path, "Action", "NActions"), 50)):
            names.append((await app.call(path, "Action", "GetName", "i", index)).lower())
    return next((names.index(name) for name in _CLICKS if name in names), None)


def _unclickable(role: str) -> DesktopError:
    return DesktopError(
        Code.UNSUPPORTED, f"The application does not let accessibility press this {role}.", "Use `mouse click --ref`."
    )
