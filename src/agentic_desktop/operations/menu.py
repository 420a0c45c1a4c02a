import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Annotated, Literal

from msgspec import Meta, Struct

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import Element, ElementState
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import as_label, clipped, quoted, table
from agentic_desktop.operations import phrases
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Action, Arguments, Effect, Group, Operation, invalid
from agentic_desktop.operations.input import app_actions
from agentic_desktop.operations.input.real_input import Fallback, RealInput, Via, has_open_menu
from agentic_desktop.operations.observation.trees import WindowTree
from agentic_desktop.operations.observation.waiting import change_sources, poll_until, wait_until
from agentic_desktop.operations.paging import Offset, Paged, page
from agentic_desktop.operations.results import Acted, verified_if
from agentic_desktop.operations.targeting import labels, locator, surfaces, targets

Path = Annotated[str | Sequence[str], Meta(description="Labels from the top: `File > Save As`.")]
OPENING_TIMEOUT = 3.0
MAX_LISTED = 200
_ENTRIES = {"menuitem", "menu", "checkbox", "radio"}
_OPENERS = {"menuitem", "menu", "button", "togglebutton"}


class MenuEntry(Struct):
    name: str
    states: tuple[ElementState, ...]
    submenu: bool

    @classmethod
    def of(cls, entry: Element, is_stale: bool) -> "MenuEntry":
        states = () if is_stale else tuple(state for state in entry.states if state != "hidden")
        return cls(clipped(entry.name, 200), states, submenu=entry.role == "menu" or bool(_entries(entry)))


class MenuEntries(Paged):
    entries: list[MenuEntry]
    note: str | None = None

    def __str__(self) -> str:
        rows = ((f"{entry.name} >" if entry.submenu else entry.name, " ".join(entry.states)) for entry in self.entries)
        empty = "No more." if self.total else "The menu is empty until it is opened."
        return table(("entry", "states"), rows, empty) + self.rest + (f"\n{self.note}" if self.note else "")


class ListMenu(Arguments):
    """List a window's menu bar, or one of its menus, without opening it. With no bar, it lists the actions."""

    PHRASE = "Read a menu"

    path: Path | None = None
    window: targets.WindowName = "focused"
    offset: Offset = 0

    async def run(self, context: Context) -> MenuEntries:
        window = targets.find_window(context, await context.windows.stack(), self.window)
        tree = await WindowTree.read(context, window)
        entries = await _menu_bar(context, tree)
        path = [] if self.path is None else labels.parse_path(self.path)
        is_unread = not entries or (path and _is_out_of_reach(entries, path[0]))
        if is_unread and (published := app_actions.under(await app_actions.offered(context, window), path)):
            listed, extent = page([MenuEntry(*each) for each in published], self.offset, MAX_LISTED)
            others = None if entries else f"These are the application's actions. {_menu_button_hint(tree)}"
            return MenuEntries(listed, others, **extent)
        if not entries:
            raise DesktopError(Code.NOT_FOUND, f"{targets.label(window)} has no menu bar.", _menu_button_hint(tree))
        menu = None
        for label in path:
            menu = _pick(entries, label, window, menu)
            entries = _entries(menu)
        entries, extent = page(entries, self.offset, MAX_LISTED)
        is_stale = bool(menu) and _updates_on_opening(window) and all("hidden" in each.states for each in entries)
        note = "Which entries are disabled or checked is known only while the menu is open." if is_stale else None
        return MenuEntries([MenuEntry.of(entry, is_stale) for entry in entries], note, **extent)


def _is_out_of_reach(bar: list[Element], label: str) -> bool:
    """GTK 4 shows accessibility nothing of a closed menu."""
    return not any(as_label(_label(entry)) == as_label(label) and _entries(entry) for entry in bar)


def _menu_button_hint(tree: WindowTree) -> str:
    def opens_one(button: Element) -> bool:
        return "collapsed" in button.states or any(child.role == "togglebutton" for child in button.children)

    names = [quoted(e.name, 60) for e in tree.whole.walk() if e.role in _OPENERS and e.name and opens_one(e)]
    ways = "`menu choose` takes a path from a menu button, and `element click` shows its entries"
    return f"{ways}: {', '.join(names[:10])}." if names else "See `inspect`."


class Chosen(Acted, kw_only=True):
    path: list[str]
    via: Via | Literal["action"] = "accessibility"

    def __str__(self) -> str:
        return f"Chose {' > '.join(self.path)}."


class ChooseInMenu(Action):
    """Choose an entry of the open menu, the menu bar or a menu button, or one of the application's actions."""

    PHRASE = "Choose {path:a menu entry}"

    path: Path
    window: targets.WindowName = "focused"
    fallback: Fallback = True

    async def run(self, context: Context) -> Chosen:
        path = labels.parse_path(self.path)
        window = await targets.operable_window(context, self.window)
        tree = await WindowTree.read(context, window)
        real = RealInput(context, window, self.fallback)
        try:
            first = await _first_entry(context, tree, path[0])
        except DesktopError as error:
            if error.code == Code.NOT_FOUND and (by_action := await _by_action(context, window, path)):
                return by_action
            raise
        is_unread = path[1:] and first.role in _ENTRIES and not _entries(first)
        if is_unread and (by_action := await _by_action(context, window, path)):
            return by_action
        context.progress(0, 1)
        entries, outermost = await _follow(real, first, path[1:], opening=False)
        entry, chosen = entries[-1], [each.name for each in entries]
        is_typed = any(map(context.view.may_be_typed, chosen))
        context.note_control("a menu entry" if is_typed else phrases.quote(" > ".join(chosen)))
        context.progress(0, 1, coming=1)
        await _press(real, entry)
        context.progress(1, 1)
        if outermost and outermost.role == "menu":  # The one under the pointer may have opened as well.
            await _close(real, outermost, may_escape=False)
        return Chosen(path=chosen, via=real.via, verification=verified_if(await _has_toggled(context, window, entry)))


async def _by_action(context: Context, window: Window, path: list[str]) -> Chosen | None:
    if not (action := app_actions.at(await app_actions.offered(context, window), path)):
        return None
    verification = verified_if(await app_actions.activate(context, window, action))
    return Chosen(path=list(action.path), via="action", verification=verification)


async def _follow(
    real: RealInput, first: Element, path: list[str], opening: bool
) -> tuple[list[Element], Element | None]:
    """The entries along a path, up to a command that is enabled, and the outermost one that had to be opened.

    Unless `opening`, a closed menu's entries are used where the application has them, since opening takes the keyboard.
    """
    chosen, outermost = [first], None
    try:
        for label in path:
            menu = chosen[-1]
            entries = _entries(await real.context.accessibility.subtree(menu.handle)) if menu.role in _ENTRIES else []
            if not entries or (opening and all("hidden" in entry.states for entry in entries)):
                outermost = outermost or menu
                entries = await _open(real, menu)
            chosen.append(_pick(entries, label, real.window, menu))
        # Applications often bring an entry up to date only as its menu opens.
        may_be_stale = path and not opening and (real.is_available or _updates_on_opening(real.window))
        if not (may_be_stale and {"disabled", "hidden"}.issubset(chosen[-1].states)):
            _require_command(chosen[-1])
            return chosen, outermost
    except DesktopError as error:
        if outermost and not await _close(real, outermost):
            error.hint += " The menu is still open: Escape closes it."
        raise
    if real.is_available:
        await real.bring_forward()
    chosen, opened = await _follow(real, first, path, opening=True)
    return chosen, outermost or opened


def _updates_on_opening(window: Window) -> bool:
    """LibreOffice's closed menus keep the states that they had when they were last open."""
    return "office" in window.app.casefold()


async def _first_entry(context: Context, tree: WindowTree, label: str) -> Element:
    def among(entries: list[Element]) -> bool:
        return any(as_label(_label(entry)) == as_label(label) for entry in entries)

    showing = [entry for menu in surfaces.open_menus(tree.root) for entry in _entries(menu)]
    if among(showing):
        return _pick(showing, label, tree.window)
    bar = await _menu_bar(context, tree)
    buttons = [element for element in tree.root.walk() if element.role in _OPENERS and not among(element.children)]
    return _pick(buttons if among(buttons) and not among(bar) else [*showing, *bar] or buttons, label, tree.window)


async def _menu_bar(context: Context, tree: WindowTree) -> list[Element]:
    """The menu bar's entries, also where the application hides the bar behind a menu button."""
    bars = [element for element in tree.root.walk() if element.role == "menubar"]
    if not bars and not any(element.role == "document" for element in tree.root.walk()):
        bars = [e for e in (await context.accessibility.subtree(tree.root.handle)).walk() if e.role == "menubar"]
    return [entry for bar in bars[:3] for entry in _entries(await context.accessibility.subtree(bar.handle))]


def _entries(menu: Element) -> list[Element]:
    """A menu's entries, looking through wrappers. Qt's wrapper has the name of its menu."""
    found = []
    for child in menu.children:
        if child.role in _ENTRIES and child.name and not (child.role == "menu" and child.name == menu.name):
            found.append(child)
        else:
            found += _entries(child)
    return found


def _label(entry: Element) -> str:
    """An entry's name without the shortcut that Chromium adds to it."""
    return re.sub(r"\s+((Ctrl|Shift|Alt)\+\S+|F\d\d?)$", "", entry.name)


def _pick(entries: list[Element], label: str, window: Window, menu: Element | None = None) -> Element:
    where = f"The menu {quoted(menu.name)}" if menu else "The menu"
    # LibreOffice adds the last change to a name, as in `Undo: Typing`.
    is_whole = any(as_label(_label(entry)) == as_label(label) for entry in entries)
    longer = [entry for entry in entries if as_label(entry.name.partition(": ")[0]) == as_label(label)]
    if len(longer) == 1 and not is_whole:
        return longer[0]
    try:
        return labels.pick(entries, _label, label, f"{where} of {targets.label(window)}")
    except DesktopError as error:
        if error.code == Code.NOT_FOUND and re.search(r"[/|→\\]", label):
            error.hint += " Separate labels with `>`, as in `File > Save As`."
        raise


def _require_command(entry: Element) -> None:
    if "disabled" in entry.states:
        hint = "Select what the entry applies to, then try again."
        raise DesktopError(Code.FAILED, f"{quoted(entry.name)} is disabled.", hint)
    if inside := _entries(entry):
        names = ", ".join(quoted(other.name, 60) for other in inside[:40])
        raise invalid(f"{quoted(entry.name)} is a menu.", f"Add one of its entries to the path: {names}.")


async def _press(real: RealInput, entry: Element) -> None:
    by_mouse = partial(real.click, entry, in_popup=entry.role in _ENTRIES)
    await real.unless_offered(partial(real.context.accessibility.click, entry.handle), by_mouse)


async def _open(real: RealInput, opener: Element) -> list[Element]:
    context, window = real.context, real.window

    async def items() -> list[Element]:
        everything = (await WindowTree.read(context, window)).root.walk()
        return [element for element in everything if element.role in _ENTRIES and element.name not in ("", opener.name)]

    before = {element.handle for element in await items()}
    was_filled = opener.role == "menu" and bool(_entries(opener))

    async def arrived() -> list[Element]:
        if opener.role == "menu":  # If the pointer rests on the bar, the menu under it opens too.
            entries = _entries(await context.accessibility.subtree(opener.handle))
            return [] if was_filled and all("hidden" in entry.states for entry in entries) else entries
        return [element for element in await items() if element.handle not in before]

    await _press(real, opener)
    return await wait_until(context, arrived, bool, OPENING_TIMEOUT, change_sources(context, window))


async def _close(real: RealInput, opener: Element, may_escape: bool = True) -> bool:
    context, window = real.context, real.window

    async def is_closed() -> bool:
        return not targets.with_popups(window, await context.windows.stack()).popups

    with suppress(DesktopError):
        if not (may_escape and await real.leave_menu_bar()):
            await context.accessibility.perform(opener.handle, "cancel")
        return await poll_until(context, is_closed, bool, 0.5)
    with suppress(DesktopError):  # It may never have opened.
        return await is_closed() and not await has_open_menu(context, window)
    return False


async def _has_toggled(context: Context, window: Window, entry: Element) -> bool:
    def is_flipped(now: Element | None) -> bool:
        return now is not None and ("checked" in now.states) != ("checked" in entry.states)

    if not {"checked", "unchecked"}.intersection(entry.states):
        return False
    read = partial(locator.reread, context, entry, window)
    return is_flipped(await poll_until(context, read, lambda now: now is None or is_flipped(now), 0.5))


class Menu(Group):
    """A window's menus, by path."""

    list = Operation(ListMenu, Effect.READ, Permission.ACCESSIBILITY, positional="path")
    choose = Operation(ChooseInMenu, Effect.CHANGE, Permission.ELEMENTS, positional="path", default_action=True)
