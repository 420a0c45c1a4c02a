"""Doing something to an element. Toolkits name the same action differently, and list others beside it."""

import asyncio
from contextlib import suppress
from typing import Any

from agentic_desktop.model.elements import ElementAction, Role
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.platforms.linux.atspi import qt_quick, scrolling, tables, vocabulary
from agentic_desktop.platforms.linux.atspi.bus import BROWSERS, QT, ROOT, Application, RefusedError, delivering
from agentic_desktop.platforms.linux.atspi.modal_actions import on_new_connection
from agentic_desktop.platforms.linux.atspi.reader import read_tree
from agentic_desktop.sdk import sending
from agentic_desktop.sdk.accessibility.backend import ActionName
from agentic_desktop.sdk.refusals import BY_POINTER, action_not_offered

# In order of preference. Having some other action does not make an element a control.
_CLICKS = (
    "click", "press", "toggle", "check", "uncheck", "jump", "select", "showmenu", "open", "activate", "dodefault",
)  # fmt: skip
_TOGGLES = ("expand or contract", "listitem.toggle-expand", "showmenu", "open", "close", "press", "click", "toggle")
_NAMES: dict[ElementAction, tuple[str, ...]] = {
    "expand": ("expand", *_TOGGLES, "activate", "dodefault"),
    # Firefox's `expand` goes both ways.
    "collapse": ("collapse", *_TOGGLES, "expand", "activate", "dodefault"),
    "show_menu": ("showcontextmenu", "menu.popup", "menu", "showmenu"),
    "cancel": ("cancel", "dismiss", "close"),
}
_OPENS = ("click", "expand", "collapse")
_QT_BUTTONS = ("button", "checkbox", "radio", "switch", "togglebutton")
_SELECTABLE = ("tab", "listitem", "treeitem")
# Qt answers only once the action is over, which for a modal dialog is when that closes.
_MODAL_SECONDS = 0.25
# GTK 4 shows a button pressed for 250 ms, and only then acts. Whatever is sent or read meanwhile would come first.
_GTK_4_PRESS_SECONDS = 0.27
_OPENING_TRIES, _RELEASE_TRIES, _GECKO_RETRIES, _RETRY_SECONDS = 60, 10, 10, 0.05
# An object, then the interface, the member, the signature and the arguments of a call to it.
Request = tuple[Any, ...]


async def perform(app: Application, path: str, action: ActionName) -> None:
    role = await _role(app, path)
    if action == "reveal":
        return await scrolling.reveal(app, path)
    if action == "click":
        request = await _click(app, path, role)
    elif action == "focus":
        request = path, "Component", "GrabFocus"
    elif action == "select":
        request = await _selection(app, path, role)
    elif action == "cancel" or (action == "collapse" and role == "menu"):
        request = await _named(app, path, _NAMES["cancel"]) or await _closing(app, path)
    elif app.toolkit == QT and role in ("cell", "treeitem"):
        request = None  # Its `Toggle` only selects it.
    elif app.toolkit == "Gecko" and role == "treeitem" and action != "show_menu":
        request = await _named(app, path, ("expand", "collapse"))  # A page's other actions only click the row.
    else:
        request = await _named(app, path, _NAMES[action])
        if request is None and action != "show_menu":
            request = await _inner_button(app, path, role)
    await _send(app, request, action, role)
    if app.toolkit == "GTK" and action == "click" and role == "button":
        sending.all_sent()
        await asyncio.sleep(_GTK_4_PRESS_SECONDS)
    return None


async def select_all(app: Application, path: str) -> None:
    await _send(app, await _named(app, path, ("selection.select-all",)), "select", "textbox")


async def _click(app: Application, path: str, role: Role) -> Request | None:
    if app.toolkit == QT and role == "button":
        await _until_released(app, path)
    if app.toolkit == QT and await app.states(path) & vocabulary.CHECKABLE and await qt_quick.is_item(app, path):
        return None  # Its `Press` emits `clicked` and changes nothing, and its `Toggle` emits no `toggled`.
    if app.toolkit == QT and role in _QT_BUTTONS:  # Its `Toggle` changes the look, and emits no `clicked`.
        return await _named(app, path, tuple(name for name in _CLICKS if name != "toggle"))
    # Activating a field submits it, which no click does.
    request = None if role in ("textbox", "spinbutton") else await _named(app, path, _CLICKS)
    if request is None and role in _SELECTABLE:
        request = await _selection(app, path, role)
    return request or await _inner_button(app, path, role)


async def _until_released(app: Application, path: str) -> None:
    """Qt holds a pressed button down for a moment, and takes another press meanwhile as the same click."""
    for _ in range(_RELEASE_TRIES):
        if not await app.states(path) & vocabulary.PRESSED:
            return
        await asyncio.sleep(_RETRY_SECONDS)


async def _role(app: Application, path: str) -> Role:
    return vocabulary.role_of(await app.role(path), await app.states(path))


async def _named(app: Application, path: str, wanted: tuple[str, ...]) -> Request | None:
    # Firefox fetches a page's actions only once it is asked, and their names follow a change of state late.
    for retries in range(_GECKO_RETRIES if app.toolkit == "Gecko" else 0, -1, -1):
        names = await action_names(app, path)
        if name := next((name for name in wanted if name in names), None):
            return path, "Action", "DoAction", "i", names.index(name)
        await asyncio.sleep(_RETRY_SECONDS if retries else 0)
    return None


async def action_names(app: Application, path: str) -> list[str]:
    """`GetActions` would be one call, but its names are translated."""
    with suppress(RefusedError):
        count = min(await app.get(path, "Action", "NActions"), 50)
        return [(await app.call(path, "Action", "GetName", "i", index)).lower() for index in range(count)]
    return []


async def _inner_button(app: Application, path: str, role: Role) -> Request | None:
    """GTK 4's menu buttons and drop-downs leave their action to a button inside them."""
    for child in (await app.children(path))[:1] if role in ("button", "combobox") else ():
        if await _role(app, child) == "togglebutton":
            return await _named(app, child, _CLICKS)
    return None


async def _selection(app: Application, path: str, role: Role) -> Request | None:
    lineage, index = await app.lineage(path), await app.call(path, "Accessible", "GetIndexInParent")
    if len(lineage) < 2:
        return None
    parent, in_drop_down = lineage[1], len(lineage) > 2 and await _role(app, lineage[2]) == "combobox"
    if in_drop_down and app.toolkit == "Gecko":
        return await _in_opened_list(app, path, lineage[2], lineage[-1])
    if app.toolkit in BROWSERS and (request := await _named(app, path, ("select", "switch"))):
        return request
    if in_drop_down:
        if app.toolkit == QT:  # It would mark the option in the list, and not choose it.
            hint = "Use `element expand`, then `mouse click` on the option's `ref`."
            raise DesktopError(Code.UNSUPPORTED, "Qt does not let accessibility choose in a drop-down.", hint)
        parent = lineage[2]  # GTK 3's drop-down selects among its menu's items.
    if role == "cell" and app.toolkit == "gtk" and await app.offers(parent, "Table"):
        if (await tables.size_of(app, parent)).width >= scrolling.SHEET_COLUMNS:
            hint = "Use `element focus` to put the cursor in the cell."
            raise DesktopError(Code.UNSUPPORTED, "Selecting a spreadsheet's cell would select its whole row.", hint)
        return parent, "Table", "AddRowSelection", "i", (await tables.position_of(app, parent, path))[0]
    if (extent := await scrolling.extent_of(app, parent, path)) and not extent.at_top:
        return None  # It counts rows that it does not list, and would select another.
    if await app.offers(parent, "Selection"):
        return parent, "Selection", "SelectChild", "i", index
    return await _named(app, path, ("select", "switch", "press", "toggle", "click", "dodefault"))


async def _in_opened_list(app: Application, option: str, drop_down: str, frame: str) -> Request | None:
    """Firefox tells the page of a choice only when it is made in the open list, which belongs to the frame."""
    if not await app.states(frame) & vocabulary.ACTIVE:
        message = "Firefox opens a drop-down only while its window has the focus."
        raise DesktopError(Code.UNSUPPORTED, message, "Use `windows focus` first.")
    name = await app.get(option, "Accessible", "Name")
    await _send(app, await _named(app, drop_down, _NAMES["expand"]), "open", "combobox")
    for _ in range(_OPENING_TRIES):
        await asyncio.sleep(_RETRY_SECONDS)
        if await app.states(drop_down) & vocabulary.EXPANDED and await _is_own_menu(app, option):
            return option, "Action", "DoAction", "i", 0
        for child in await app.children(frame):
            opened = await _role(app, child) == "combobox" and await read_tree(app, child, "all")
            items = [item for item in opened.walk() if item.role == "menuitem"] if opened else []
            if opened and "expanded" in opened.states and (named := [item for item in items if item.name == name]):
                return named[0].handle, "Action", "DoAction", "i", 0
    raise DesktopError(Code.FAILED, "Firefox did not open the drop-down.", BY_POINTER, "partial")


async def _is_own_menu(app: Application, option: str) -> bool:
    """Whether it is in one of Firefox's own drop-downs, which keep their list."""
    return bool((await app.call(option, "Accessible", "GetAttributes")).get("tag") == "menuitem")


async def _closing(app: Application, path: str) -> Request | None:
    """A menu closes when its bar selects nothing, or else when what opened it is pressed again."""
    for ancestor in reversed(await app.lineage(path)):
        role, states = await _role(app, ancestor), await app.states(ancestor)
        if role in ("menubar", "menu") and app.toolkit == "gtk":
            return ancestor, "Selection", "ClearSelection"
        is_down = states & (vocabulary.PRESSED | vocabulary.CHECKED) and role in ("button", "togglebutton")
        is_open = is_down or states & vocabulary.EXPANDED or await _shows_a_list(app, ancestor, role)
        if is_open and role in ("menuitem", "combobox", "button", "togglebutton"):
            return await _named(app, ancestor, _TOGGLES) or await _inner_button(app, ancestor, role)
    return None


async def _shows_a_list(app: Application, path: str, role: Role) -> bool:
    for child in (await app.children(path))[:2] if role in ("menuitem", "combobox") else ():
        if await _role(app, child) in ("menu", "list") and await app.states(child) & vocabulary.SHOWING:
            return True
    return False


async def _send(app: Application, request: Request | None, action: str, role: Role) -> None:
    if request:
        async with on_new_connection(app) as actor:
            with delivering():
                if await _accepted(actor, request):
                    return
    may_open = role == "cell" and action in _OPENS
    raise action_not_offered(action, role, f"{BY_POINTER} With `count` 2, that opens it." if may_open else BY_POINTER)


async def _accepted(app: Application, request: Request) -> bool:
    answer = asyncio.ensure_future(app.call(*request))
    try:
        await asyncio.wait([answer], timeout=_MODAL_SECONDS if app.toolkit == QT else None)
        if not answer.done():
            await app.role(ROOT)  # Answered out of turn, this shows that the action has begun.
        return not answer.done() or bool(answer.result())
    except RefusedError:
        if request[2] == "GrabFocus":  # GTK 4 has none.
            return False
        raise
    finally:
        answer.cancel()
