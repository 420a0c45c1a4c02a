"""The accessibility part."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from agentic_desktop.adapters.linux.atspi import actions, editing, scrolling, tables, vocabulary
from agentic_desktop.adapters.linux.atspi.bus import BROWSERS, GTK_3, QT, Application, RefusedError
from agentic_desktop.adapters.linux.atspi.cells import read_cells
from agentic_desktop.adapters.linux.atspi.controls import read_control
from agentic_desktop.adapters.linux.atspi.file_dialogs import read_file_dialogs
from agentic_desktop.adapters.linux.atspi.listening import Listener
from agentic_desktop.adapters.linux.atspi.measuring import measure
from agentic_desktop.adapters.linux.atspi.nodes import Node, identifiers_of, read_node, to_element, whole_text
from agentic_desktop.adapters.linux.atspi.registry import Registry
from agentic_desktop.adapters.linux.atspi.toplevels import extents
from agentic_desktop.adapters.linux.atspi.twins import find_twin, toplevels_of_process, twin_in
from agentic_desktop.adapters.linux.atspi.walk import Reach, Walk, is_named_by_content
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import (
    Cells,
    Control,
    Element,
    ElementAction,
    ElementEvent,
    EventKind,
    Identifiers,
    Snapshot,
    TextField,
)
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.file_dialogs import FileDialog
from agentic_desktop.model.geometry import Rect
from agentic_desktop.model.keys import Axis
from agentic_desktop.sdk.parts.accessibility import FIRST_TREE_PATIENCE, MOST_EVENTS, RETRY_SECONDS
from agentic_desktop.sdk.refusals import element_gone

# A page is in another process, which tells of a new focus a moment after the click.
FOCUS_LAG_SECONDS = 0.4
_NO_TREE = "Use `screen capture` and `mouse`. Qt and Chromium need the desktop's accessibility setting on."


class AtSpi:
    def __init__(self, registry: Registry):
        self._registry = registry
        self._listener = Listener(registry.bus)
        self._awaited: set[str] = set()
        # By window, its application.
        self._senders: dict[str, Application] = {}
        self._treeless: set[str] = set()

    async def close(self) -> None:
        await self._listener.close()

    async def snapshot(self, window: Window, offscreen: bool) -> Snapshot:
        end = time.monotonic() + (0 if window.id in self._awaited else FIRST_TREE_PATIENCE)
        while True:
            walked = await self._walk(window, "scrolled" if offscreen else "showing")
            snapshot = Snapshot(walked[1], await _thinness(*walked, window)) if walked else None
            if (snapshot and not snapshot.incomplete) or time.monotonic() >= end:
                break
            await asyncio.sleep(RETRY_SECONDS)
        self._awaited.add(window.id)
        if snapshot is None:
            raise DesktopError(Code.UNSUPPORTED, "This window has no accessibility tree.", _NO_TREE)
        return snapshot

    async def subtree(self, handle: str) -> Element:
        async with self._element(handle) as (app, path):
            if (tree := await Walk(app, "all").tree(path)) is None:
                raise RefusedError
            return tree

    async def read(self, handle: str, window: Window, offset: int, limit: int) -> Element:
        async with self._element(handle) as (app, path):
            states = await app.states(path)
            if states & vocabulary.DEFUNCT:
                raise RefusedError
            element = await to_element(app, await read_node(app, path, states), whole_value=limit > 0)
            element.handle = handle
            if is_named_by_content(app, element):
                whole = await Walk(app, "showing" if states & vocabulary.SHOWING else "scrolled").tree(path, 0, True)
                element.name = whole.name if whole else ""
            if element.value is not None:
                element.value = element.value[offset : offset + limit]
            with suppress(DesktopError, RefusedError):
                if states & vocabulary.SHOWING and (twin := await twin_in(app, window)):
                    element.bounds = await measure(path, twin, window)
            return element

    async def identify(self, handles: list[str]) -> list[Identifiers]:
        async def one(handle: str) -> Identifiers:
            with suppress(RefusedError):
                return await identifiers_of(*await self._resolve(handle))
            return Identifiers()

        return await asyncio.gather(*map(one, handles))

    async def controls(self, handles: list[str]) -> list[Control | None]:
        async def one(handle: str) -> Control | None:
            with suppress(RefusedError):
                return await read_control(*await self._resolve(handle))
            return None

        return await asyncio.gather(*map(one, handles))

    async def measure(self, handles: list[str], window: Window) -> list[Rect | None]:
        twin = await find_twin(self._registry, window)

        async def one(handle: str) -> Rect | None:
            with suppress(RefusedError):
                return await measure((await self._resolve(handle))[1], twin.toplevel, window) if twin else None
            return None

        return await asyncio.gather(*map(one, handles))

    async def cells(self, handle: str, area: Rect) -> Cells:
        async with self._element(handle) as (app, path):
            return await read_cells(app, path, area)

    async def focused_field(self, window: Window) -> TextField | None:
        end = time.monotonic() + FOCUS_LAG_SECONDS
        while walked := await self._walk(window):
            walk = walked[0]
            focused = [node for node in walk.nodes.values() if node and _is_focused_field(node)]
            with suppress(RefusedError):
                if focused and (field := await editing.read_field(walk.app, focused[-1])):
                    return field
            if walk.app.toolkit not in BROWSERS or time.monotonic() > end:
                break
            await asyncio.sleep(RETRY_SECONDS)
        return None

    async def field(self, handle: str) -> TextField:
        async with self._element(handle) as (app, path):
            node = await read_node(app, path, await app.states(path))
            if node.role == vocabulary.PASSWORD_TEXT:
                raise DesktopError(Code.DENIED, "A password is never read.", "Use `element set` or `keyboard`.")
            if await app.offers(path, "Text") and (field := await editing.read_field(app, node)):
                return field
        raise DesktopError(Code.UNSUPPORTED, "It has no text that can be read.", "Use `inspect` with `root`.")

    async def field_text(self, handle: str) -> str:
        async with self._element(handle) as (app, path):
            return await whole_text(app, path)

    async def expect_keys(self, handle: str) -> None:
        """GTK 3 takes keys three times as fast with nobody listening."""
        async with self._element(handle) as (app, _):
            if app.toolkit == GTK_3:
                await self._listener.hush()

    async def changes(self, window: Window, seen: int, patience: float) -> int:
        with suppress(RefusedError):
            if window.id not in self._senders and (twin := await find_twin(self._registry, window)):
                self._senders[window.id] = twin.toplevel.app
            if sender := self._senders.get(window.id):
                return await (await self._listener.to(sender)).pulse.after(seen, patience)
        await asyncio.sleep(min(patience, RETRY_SECONDS))  # It has not joined the bus yet.
        return 0

    async def events(self, window: Window, first: int, last: int) -> list[ElementEvent]:
        if not (twin := await find_twin(self._registry, window)):
            return []
        app, roots = twin.toplevel.app, {twin.root, *twin.popups}

        async def read(kind: EventKind, path: str) -> ElementEvent | None:
            with suppress(RefusedError):
                states = await app.states(path)
                if states & vocabulary.SHOWING and roots.intersection(await app.lineage(path)):
                    return ElementEvent(kind, await to_element(app, await read_node(app, path, states)))
            return None

        heard = await self._listener.to(app)
        heard.is_watched = True
        distinct = list(dict.fromkeys((kind, path) for count, kind, path in heard.events if first < count <= last))
        return [event for event in await asyncio.gather(*(read(*each) for each in distinct[-MOST_EVENTS:])) if event]

    async def file_dialogs(self, window: Window) -> list[FileDialog]:
        end = time.monotonic() + (0 if window.id in self._treeless else FIRST_TREE_PATIENCE)
        while True:
            try:
                toplevels = await toplevels_of_process(self._registry, window)
                if (dialogs := await read_file_dialogs(window, toplevels)) is not None:
                    return dialogs
            except RefusedError:  # Its widgets changed meanwhile.
                if time.monotonic() >= end:
                    raise DesktopError(Code.TARGET_STALE, "The window is changing.", "Look again first.") from None
            else:
                if time.monotonic() >= end or not toplevels:
                    self._treeless.update([window.id] * bool(toplevels))
                    raise DesktopError(Code.UNSUPPORTED, "This window has no accessibility tree.", _NO_TREE)
            await asyncio.sleep(RETRY_SECONDS)

    async def click(self, handle: str) -> None:
        async with self._element(handle) as (app, path):
            await actions.click(app, path)

    async def perform(self, handle: str, action: ElementAction) -> None:
        async with self._element(handle) as (app, path):
            await actions.perform(app, path, action)

    async def scroll(self, handle: str, axis: Axis, position: float) -> float:
        async with self._element(handle) as (app, path):
            return await scrolling.scroll(app, path, axis, position)

    async def set_value(self, handle: str, value: str) -> None:
        async with self._element(handle) as (app, path):
            await editing.set_value(app, path, value)

    async def select_text(self, field: TextField, start: int, end: int) -> None:
        async with self._element(field.handle) as (app, path):
            await editing.select(app, path, field, start, end)

    async def insert(self, field: TextField, text: str) -> None:
        async with self._element(field.handle) as (app, path):
            await editing.insert(app, path, field, text)

    async def _resolve(self, handle: str) -> tuple[Application, str]:
        name, _, path = handle.partition(" ")
        app = await self._registry.application(name)
        return app, await tables.resolve(app, path)

    @asynccontextmanager
    async def _element(self, handle: str) -> AsyncIterator[tuple[Application, str]]:
        try:
            yield await self._resolve(handle)
        except RefusedError:
            raise element_gone() from None

    async def _walk(self, window: Window, reach: Reach = "showing") -> tuple[Walk, Element] | None:
        if not (twin := await find_twin(self._registry, window)):
            return None
        walk = Walk(twin.toplevel.app, reach)
        await walk.load_cache()
        root = await walk.tree(twin.root)
        for popup in (*twin.popups, *await self._unlisted_menus(walk.app, window)):
            if root and (menu := await walk.tree(popup)) and menu.children:
                for element in menu.walk():
                    element.role = "menu" if element is menu else "group" if element.role == "menubar" else element.role
                root.children.append(menu)
        return (walk, root) if root else None

    async def _unlisted_menus(self, app: Application, window: Window) -> list[str]:
        """Qt lists no context menu anywhere. Only an event names it, so from the first look on it is listened to."""
        menus = []
        with suppress(RefusedError):
            shown = (await self._listener.to(app)).shown if app.toolkit == QT else ()
            for path in list(dict.fromkeys(shown)) if window.focused else ():
                with suppress(RefusedError):
                    if await app.role(path) == vocabulary.POPUP_MENU and await app.states(path) & vocabulary.SHOWING:
                        menus.append(path)
        return menus


def _is_focused_field(node: Node) -> bool:
    is_field = vocabulary.role_of(node.role, node.states) in ("textbox", "combobox", "spinbutton")
    is_open = node.role != vocabulary.PASSWORD_TEXT and vocabulary.is_editable(node.states)
    return is_field and is_open and bool(node.states & vocabulary.FOCUSED)


async def _thinness(walk: Walk, root: Element, window: Window) -> str | None:
    if not window.visible:
        return "The window is minimized or on another workspace, so its elements may not count as showing."
    if not root.children and not root.unread:
        return f"The window exposes no elements. {_NO_TREE}"
    page = next((node for node in walk.nodes.values() if node and node.role == vocabulary.DOCUMENT_WEB), None)
    # Firefox answers with nothing until it has fetched what it is first asked for.
    is_cold = walk.app.toolkit == "Gecko" and page and not await extents(walk.app, page.path)
    if is_cold or (walk.app.toolkit in BROWSERS and root.role == "window" and not page):
        return "The browser has not exposed its page yet. Inspect it again in a moment."
    return None
