"""The accessibility backend for Linux. Its calls overlap, on the worker's loop."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec.structs import replace

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import Document, Element, EventKind, Snapshot, Sought, TextField
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.file_dialogs import FileDialog
from agentic_desktop.model.keys import Axis
from agentic_desktop.platforms.linux.atspi import actions, editing, scrolling, tables, vocabulary
from agentic_desktop.platforms.linux.atspi.bus import BROWSERS, GTK_3, QT, Application, RefusedError
from agentic_desktop.platforms.linux.atspi.documents import read_document
from agentic_desktop.platforms.linux.atspi.events import Listener
from agentic_desktop.platforms.linux.atspi.file_dialogs import read_file_dialogs
from agentic_desktop.platforms.linux.atspi.hypertext import EMBEDDED
from agentic_desktop.platforms.linux.atspi.nodes import Accessible, Node, whole_text
from agentic_desktop.platforms.linux.atspi.reader import AtSpiReader
from agentic_desktop.platforms.linux.atspi.registry import Registry
from agentic_desktop.platforms.linux.atspi.rich_text import RichTextEditor
from agentic_desktop.platforms.linux.atspi.terminals import KonsoleText
from agentic_desktop.platforms.linux.atspi.toplevels import bubbles_of, extents, find_toplevel, toplevels_of_process
from agentic_desktop.platforms.linux.freedesktop import java
from agentic_desktop.sdk.accessibility.backend import Action, ActionName, Backend, Editor
from agentic_desktop.sdk.accessibility.errors import USE_SCREENSHOT, no_tree, password_unreadable
from agentic_desktop.sdk.accessibility.events import EventLog
from agentic_desktop.sdk.accessibility.part import FIRST_TREE_TIMEOUT, RETRY_SECONDS
from agentic_desktop.sdk.accessibility.reader import Coverage
from agentic_desktop.sdk.accessibility.walk import why_incomplete

# A page is in another process, which reports a new focus a moment after the click.
FOCUS_LAG_SECONDS = 0.4
_NO_TREE = f"{USE_SCREENSHOT} Qt and Chromium need the desktop's accessibility setting on."


class AtSpiBackend(Backend[Accessible]):
    def __init__(self, registry: Registry, listener: Listener):
        super().__init__()
        self._registry, self._listener = registry, listener
        # By window, its application.
        self._applications: dict[str, Application] = {}
        self._treeless: set[str] = set()

    def no_tree_hint(self, window: Window) -> str:
        return f"{USE_SCREENSHOT} {advice}" if (advice := java.advice(window.pid)) else _NO_TREE

    async def event_log(self, window: Window) -> EventLog | None:
        if window.id not in self._applications and (found := await find_toplevel(self._registry, window)):
            self._applications[window.id] = found[0].app
        return await self._log_of(app) if (app := self._applications.get(window.id)) else None

    async def focused_field(self, window: Window) -> TextField | None:
        deadline = time.monotonic() + FOCUS_LAG_SECONDS
        while found := await self._read_window(window, "showing"):
            app, _, nodes = found
            for path in [node.path for node in nodes if _is_focused_field(node)][-1:]:
                with suppress(RefusedError):
                    handle = self.handles.add(window, Accessible(app, path))
                    if field := await (await self.editor(Accessible(app, path))).field(handle):
                        return field
            if app.toolkit not in BROWSERS or time.monotonic() > deadline:
                break
            await asyncio.sleep(RETRY_SECONDS)
        return None

    async def file_dialogs(self, window: Window) -> list[FileDialog]:
        deadline = time.monotonic() + (0 if window.id in self._treeless else FIRST_TREE_TIMEOUT)
        while True:
            try:
                toplevels = await toplevels_of_process(self._registry, window)
                if (dialogs := await read_file_dialogs(window, toplevels, self.handles)) is not None:
                    if dialogs and await self._unlisted_menus(toplevels[0].app, window):
                        return [replace(dialog, has_menu=True) for dialog in dialogs]
                    return dialogs
            except RefusedError:  # Its widgets changed meanwhile.
                if time.monotonic() >= deadline:
                    raise DesktopError(Code.TARGET_STALE, "The window keeps changing.", "Look again first.") from None
            else:
                if not toplevels:
                    raise no_tree(_NO_TREE)
                if time.monotonic() >= deadline:
                    self._treeless.add(window.id)
                    raise no_tree(_NO_TREE)
            await asyncio.sleep(RETRY_SECONDS)

    async def expect_keys(self, node: Accessible) -> None:
        """GTK 3 takes keys three times as fast with nobody listening."""
        if node.app.toolkit == GTK_3:
            await self._listener.pause()

    def reader(self, window: Window) -> AtSpiReader:
        return AtSpiReader()

    async def search(self, window: Window, sought: Sought) -> Snapshot | None:
        return await self.snapshot(window, "scrolled", sought)

    async def snapshot(self, window: Window, coverage: Coverage, sought: Sought | None = None) -> Snapshot | None:
        if not (found := await self._read_window(window, coverage, sought)):
            return None
        app, root, nodes = found
        if app.toolkit == QT:
            _drop_false_focus(root)
        incomplete = why_incomplete(root, window, _NO_TREE) or await _why_no_page(app, window, root, nodes)
        return Snapshot(root, incomplete, is_modal=bool(nodes[0].states & vocabulary.MODAL))

    async def document(self, window: Window, node: Accessible) -> Document:
        return await read_document(node.app, node.path)

    async def refresh(self, node: Accessible) -> Accessible:
        app = await self._registry.application(node.app.name)
        if not (path := await tables.cell_at(app, *node.cell) if node.cell else node.path):
            raise RefusedError
        return Accessible(app, path, node.cell)

    async def locate(self, window: Window, events: list[tuple[EventKind, Any]]) -> list[tuple[EventKind, Accessible]]:
        if not (found := await find_toplevel(self._registry, window)):
            return []
        toplevel, popups = found
        app, roots = toplevel.app, {toplevel.path, *popups}

        async def one(event: tuple[EventKind, str]) -> tuple[EventKind, Accessible] | None:
            kind, path = event
            is_inside = await app.states(path) & vocabulary.SHOWING and roots.intersection(await app.lineage(path))
            return (kind, Accessible(app, path)) if is_inside else None

        return list(filter(None, await AtSpiReader().each(one, events)))

    async def editor(self, node: Accessible) -> Editor:
        if (role := await node.app.role(node.path)) == vocabulary.PASSWORD_TEXT:
            raise password_unreadable()
        if role == vocabulary.TERMINAL and node.app.toolkit == QT:
            return KonsoleText(node.app, node.path)
        with suppress(RefusedError):
            if node.app.toolkit in BROWSERS and EMBEDDED in await whole_text(node.app, node.path):
                return RichTextEditor(node.app, node.path)
        return editing.AtSpiEditor(node.app, node.path)

    async def prepare(self, node: Accessible, action: ActionName) -> Action:
        return partial(actions.perform, node.app, node.path, action)

    async def prepare_value(self, node: Accessible, value: str) -> Action:
        return partial(editing.set_value, node.app, node.path, value)

    async def prepare_scroll(self, node: Accessible, axis: Axis, position: float) -> Action:
        return partial(scrolling.scroll, node.app, node.path, axis, position)

    async def _log_of(self, app: Application) -> EventLog:
        return await self.event_logs.renew(app.name, partial(self._listener.subscribe, app))

    async def _read_window(
        self, window: Window, coverage: Coverage, sought: Sought | None = None
    ) -> tuple[Application, Element, list[Node]] | None:
        """Its application, its tree with its open menus, and the nodes of that tree."""
        if not (found := await find_toplevel(self._registry, window)):
            return None
        (toplevel, popups), reader = found, AtSpiReader()
        await reader.load_cache(app := toplevel.app, coverage)
        if sought:
            reader.limit_to(app, sought)
        await reader.views.note_wrappers(toplevel)
        walk = self.walk(window, coverage, reader)
        try:
            root = await walk.tree(Accessible(app, toplevel.path))
        except RefusedError:
            return None
        for popup in (Accessible(app, path) for path in (*popups, *await self._unlisted_menus(app, window))):
            with suppress(RefusedError):
                if not walk.has_read(popup) and (menu := await walk.tree(popup)).children:
                    for each in menu.walk():
                        each.role = "menu" if each is menu else "group" if each.role == "menubar" else each.role
                    root.children.append(menu)
        with suppress(RefusedError):
            for bubble in (Accessible(app, path) for path in await bubbles_of(toplevel, window)):
                root.children += [] if walk.has_read(bubble) else [await walk.tree(bubble)]
        return app, root, [reader.nodes[each.path] for each in walk.nodes.values()]

    async def _unlisted_menus(self, app: Application, window: Window) -> list[str]:
        """Qt lists no context menu anywhere. Only an event names it, so from the first look on it is listened to."""
        menus = []
        is_listening = app.toolkit == QT and (await self._log_of(app)).is_subscribed
        for path in list(dict.fromkeys(self._listener.shown[app.name])) if is_listening and window.focused else ():
            with suppress(RefusedError):
                if await app.role(path) == vocabulary.POPUP_MENU and await app.states(path) & vocabulary.SHOWING:
                    menus.append(path)
        return menus


async def _why_no_page(app: Application, window: Window, root: Element, nodes: list[Node]) -> str | None:
    if app.toolkit not in BROWSERS:
        return None
    if not (page := next((node for node in nodes if node.role == vocabulary.DOCUMENT_WEB), None)):
        if app.toolkit == "Chromium" and [child.role for child in root.children] == ["window"]:
            return "The browser hides its page while this bar or dialog has the focus. Escape closes it."
        is_missing = root.role == "window" and "thunderbird" not in window.app.lower()
    elif app.toolkit == "Gecko":  # It answers with nothing until it has fetched what it is first asked for.
        is_missing = not await extents(app, page.path)
    else:  # Chromium's stand-in has no name and nothing in it.
        is_missing = not page.name and not any(each.children for each in root.walk() if each.role == "document")
    return "The browser has not exposed its page yet. Inspect it again in a moment." if is_missing else None


def _is_focused_field(node: Node) -> bool:
    is_field = vocabulary.role_of(node.role, node.states) in ("textbox", "combobox", "spinbutton")
    is_editable = node.role != vocabulary.PASSWORD_TEXT and vocabulary.is_editable(node.states)
    return is_field and is_editable and bool(node.states & vocabulary.FOCUSED)


def _drop_false_focus(element: Element) -> None:
    """Qt says that a view's current item has the focus, even while the view does not."""
    if "focused" in element.states and element.role in ("cell", "listitem", "tab", "treeitem"):
        element.states = tuple(state for state in element.states if state != "focused")
    for child in () if "focused" in element.states else element.children:
        _drop_false_focus(child)
