import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import Element, ElementState
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import as_label, clipped, quoted, table
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import (
    Acted,
    Action,
    Arguments,
    Effect,
    Group,
    Operation,
    invalid,
    verified_if,
)
from agentic_desktop.operations.support import labels, locating, phrases, surfaces, targets
from agentic_desktop.operations.support.looking import Look
from agentic_desktop.operations.support.waiting import patience_of, settled, sources_of, woken

Path = Annotated[str | Sequence[str], Meta(description="Labels from the top: `File > Save As`.")]
OPENING_PATIENCE = 3.0
_ENTRIES = {"menuitem", "menu", "checkbox", "radio"}
_OPENERS = {"menuitem", "menu", "button", "togglebutton"}


class MenuEntry(Struct):
    name: str
    states: tuple[ElementState, ...]
    submenu: bool


class MenuEntries(Struct):
    entries: list[MenuEntry]

    def __str__(self) -> str:
        rows = ((entry.name + " >" * entry.submenu, " ".join(entry.states)) for entry in self.entries)
        return table(("entry", "states"), rows, "It is empty until it is opened.")


class ListMenu(Arguments):
    """List a window's menu bar, or one of its menus, without opening it."""

    PHRASE = "Read a menu"

    path: Path | None = None
    window: targets.WindowName = "focused"

    async def run(self, context: Context) -> MenuEntries:
        window = targets.find_window(context, await context.windows.stack(), self.window)
        look = await Look.at(context, window)
        entries = await _menu_bar(context, look)
        if not entries:
            raise DesktopError(Code.NOT_FOUND, f"{targets.label(window)} has no menu bar.", _about_menu_buttons(look))
        for label in [] if self.path is None else labels.parse_path(self.path):
            entries = _entries(_pick(entries, label))
        return MenuEntries(
            [
                MenuEntry(clipped(e.name, 200), tuple(s for s in e.states if s != "hidden"), _is_submenu(e))
                for e in entries[:200]
            ]
        )


def _about_menu_buttons(look: Look) -> str:
    def opens_one(button: Element) -> bool:
        return "collapsed" in button.states or any(child.role == "togglebutton" for child in button.children)

    names = [quoted(e.name, 60) for e in look.whole.walk() if e.role in _OPENERS and e.name and opens_one(e)]
    ways = "`menu choose` takes a path from a menu button, and `element click` shows its entries"
    return f"{ways}: {', '.join(names[:10])}." if names else "See `inspect`."


class Chosen(Acted, kw_only=True):
    path: list[str]

    def __str__(self) -> str:
        return f"Chose {' > '.join(self.path)}."


class ChooseInMenu(Action):
    """Choose an entry of the open menu, the menu bar or a menu button."""

    PHRASE = "Choose {path:a menu entry}"

    path: Path
    window: targets.WindowName = "focused"

    async def run(self, context: Context) -> Chosen:
        path, stack = labels.parse_path(self.path), await context.windows.stack()
        window = targets.find_window(context, stack, self.window)
        targets.require_operable(context, window, stack)
        look = await Look.at(context, window)
        entry = await _first(context, look, path[0])
        chosen, outermost = [entry.name], None
        context.progress(0, 1)
        try:
            for label in path[1:]:
                # A closed menu's entries are used where the application has them, since opening takes the keyboard.
                entries = _entries(await context.accessibility.subtree(entry.handle)) if entry.role in _ENTRIES else []
                if not entries:
                    outermost = outermost or entry
                    entries = await _opened(context, window, entry)
                entry = _pick(entries, label)
                chosen.append(entry.name)
            _require_command(entry)
        except DesktopError as error:
            if outermost and not await _closes(context, window, outermost):
                error.hint += " The menu is still open: Escape closes it."
            raise
        is_typed = any(map(context.memory.may_be_typed, chosen))
        context.uses("a menu entry" if is_typed else phrases.quote(" > ".join(chosen)))
        context.progress(0, 1, coming=1)
        await context.accessibility.click(entry.handle)
        context.progress(1, 1)
        if outermost and outermost.role == "menu":  # The one under the pointer may have opened as well.
            await _closes(context, window, outermost)
        return Chosen(path=chosen, verification=verified_if(await _flips(context, window, entry)))


async def _first(context: Context, look: Look, label: str) -> Element:
    def among(entries: list[Element]) -> bool:
        return any(as_label(_label(entry)) == as_label(label) for entry in entries)

    showing = [entry for menu in surfaces.open_menus(look.root) for entry in _entries(menu)]
    if among(showing):
        return _pick(showing, label)
    bar = await _menu_bar(context, look)
    buttons = [element for element in look.root.walk() if element.role in _OPENERS and not among(element.children)]
    return _pick(buttons if among(buttons) and not among(bar) else [*showing, *bar] or buttons, label)


async def _menu_bar(context: Context, look: Look) -> list[Element]:
    """An application may keep its menu bar hidden behind a menu button."""
    bars = [element for element in look.root.walk() if element.role == "menubar"]
    if not bars and not any(element.role == "document" for element in look.root.walk()):
        bars = [e for e in (await context.accessibility.subtree(look.root.handle)).walk() if e.role == "menubar"]
    return [entry for bar in bars[:3] for entry in _entries(await context.accessibility.subtree(bar.handle))]


def _entries(menu: Element) -> list[Element]:
    """Through the wrappers, of which Qt's has the name of its menu."""
    found = []
    for child in menu.children:
        if child.role in _ENTRIES and child.name and not (child.role == "menu" and child.name == menu.name):
            found.append(child)
        else:
            found += _entries(child)
    return found


def _label(entry: Element) -> str:
    """Chromium adds the shortcut to the name."""
    return re.sub(r"\s+((Ctrl|Shift|Alt)\+\S+|F\d\d?)$", "", entry.name)


def _pick(entries: list[Element], label: str) -> Element:
    return labels.pick(entries, _label, label, "The menu")


def _is_submenu(entry: Element) -> bool:
    return entry.role == "menu" or bool(_entries(entry))


def _require_command(entry: Element) -> None:
    if "disabled" in entry.states:
        raise DesktopError(Code.FAILED, f"{quoted(entry.name)} is disabled.", "Do first what the entry applies to.")
    if inside := _entries(entry):
        names = ", ".join(quoted(other.name, 60) for other in inside[:40])
        raise invalid(f"{quoted(entry.name)} is a menu.", f"Add one of its entries to the path: {names}.")


async def _opened(context: Context, window: Window, opener: Element) -> list[Element]:
    async def items() -> list[Element]:
        everything = (await Look.at(context, window)).root.walk()
        return [element for element in everything if element.role in _ENTRIES and element.name not in ("", opener.name)]

    before = {element.handle for element in await items()}

    async def arrived() -> list[Element]:
        if opener.role == "menu":  # If the pointer rests on the bar, the menu under it opens too.
            return _entries(await context.accessibility.subtree(opener.handle))
        return [element for element in await items() if element.handle not in before]

    await context.accessibility.click(opener.handle)
    return await woken(context, arrived, bool, patience_of(context, OPENING_PATIENCE), sources_of(context, window))


async def _closes(context: Context, window: Window, opener: Element) -> bool:
    async def is_closed() -> bool:
        return not targets.with_popups(window, await context.windows.stack()).popups

    with suppress(DesktopError):
        await context.accessibility.perform(opener.handle, "cancel")
        return await settled(context, is_closed, bool, 0.5)
    return False


async def _flips(context: Context, window: Window, entry: Element) -> bool:
    def is_flipped(now: Element | None) -> bool:
        return now is not None and ("checked" in now.states) != ("checked" in entry.states)

    if not {"checked", "unchecked"}.intersection(entry.states):
        return False
    read = partial(locating.reread, context, entry, window)
    return is_flipped(await settled(context, read, lambda now: now is None or is_flipped(now), 0.5))


class Menu(Group):
    """A window's menus, by path."""

    list = Operation(ListMenu, Effect.READ, Permission.ACCESSIBILITY, positional="path")
    choose = Operation(ChooseInMenu, Effect.CHANGE, Permission.ELEMENTS, positional="path")
