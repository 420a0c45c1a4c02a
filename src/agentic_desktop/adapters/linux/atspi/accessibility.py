"""The accessibility part."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from agentic_desktop.adapters.linux.atspi import clicking, editing, vocabulary
from agentic_desktop.adapters.linux.atspi.bus import Application, RefusedError
from agentic_desktop.adapters.linux.atspi.measuring import measure
from agentic_desktop.adapters.linux.atspi.nodes import Node, read_node, to_element, whole_text
from agentic_desktop.adapters.linux.atspi.registry import Registry
from agentic_desktop.adapters.linux.atspi.toplevels import Toplevel, extents, toplevels_of, twin_of
from agentic_desktop.adapters.linux.atspi.walk import Walk
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import Element, Snapshot, TextField
from agentic_desktop.model.errors import Code, DesktopError

# A window that has just opened takes a moment to join the bus, and a browser to expose its page.
FIRST_TREE_PATIENCE = 2.0
# A page is in another process, which tells of a new focus a moment after the click.
FOCUS_LAG_SECONDS = 0.4
_BROWSERS = ("Chromium", "Gecko")
_RETRY_SECONDS = 0.1
_NO_TREE = "Use `screen capture` and `mouse`. Qt and Chromium need the desktop's accessibility setting on."


class AtSpi:
    def __init__(self, registry: Registry):
        self._registry = registry
        self._awaited: set[str] = set()

    async def snapshot(self, window: Window) -> Snapshot:
        end = time.monotonic() + (0 if window.id in self._awaited else FIRST_TREE_PATIENCE)
        while True:
            walked = await self._walk(window)
            snapshot = Snapshot(walked[1], await _thinness(*walked, window)) if walked else None
            if (snapshot and not snapshot.incomplete) or time.monotonic() >= end:
                break
            await asyncio.sleep(_RETRY_SECONDS)
        self._awaited.add(window.id)
        if snapshot is None:
            raise DesktopError(Code.UNSUPPORTED, "This window has no accessibility tree.", _NO_TREE)
        return snapshot

    async def read(self, handle: str, window: Window, offset: int, limit: int) -> Element:
        async with self._element(handle) as (app, path):
            states = await app.states(path)
            if states & vocabulary.DEFUNCT:
                raise RefusedError
            element = await to_element(app, await read_node(app, path, states), whole_value=limit > 0)
            if element.value is not None:
                element.value = element.value[offset : offset + limit]
            with suppress(DesktopError, RefusedError):
                if states & vocabulary.SHOWING and (twin := twin_of(window, await toplevels_of(app))):
                    element.bounds = await measure(path, twin, window)
            return element

    async def focused_field(self, window: Window) -> TextField | None:
        end = time.monotonic() + FOCUS_LAG_SECONDS
        while walked := await self._walk(window):
            walk = walked[0]
            focused = [node for node in walk.nodes.values() if node and _is_focused_field(node)]
            with suppress(RefusedError):
                if focused and (field := await editing.read_field(walk.app, focused[-1])):
                    return field
            if walk.app.toolkit not in _BROWSERS or time.monotonic() > end:
                break
            await asyncio.sleep(_RETRY_SECONDS)
        return None

    async def field_text(self, handle: str) -> str:
        async with self._element(handle) as (app, path):
            return await whole_text(app, path)

    async def click(self, handle: str) -> None:
        async with self._element(handle) as (app, path):
            await clicking.click(app, path)

    async def set_value(self, handle: str, value: str) -> None:
        async with self._element(handle) as (app, path):
            await editing.set_value(app, path, value)

    async def insert(self, field: TextField, text: str) -> None:
        async with self._element(field.handle) as (app, path):
            await editing.insert(app, path, field, text)

    @asynccontextmanager
    async def _element(self, handle: str) -> AsyncIterator[tuple[Application, str]]:
        name, _, path = handle.partition(" ")
        try:
            yield await self._registry.application(name), path
        except RefusedError:
            raise DesktopError(Code.TARGET_STALE, "The element is gone.", "Look again with `inspect`.") from None

    async def _toplevels_of_process(self, window: Window) -> list[Toplevel]:
        if apps := await self._registry.of_process(window.pid):
            return [toplevel for app in apps for toplevel in await toplevels_of(app)]
        found = []
        for app in await self._registry.behind_proxies(window.pid):
            toplevels = await toplevels_of(app)
            # With no process id to go by, it takes both the title and the size.
            if any(toplevel.name == window.title and toplevel.fits(window) for toplevel in toplevels):
                found += toplevels
        return found

    async def _walk(self, window: Window) -> tuple[Walk, Element] | None:
        try:
            toplevels = await self._toplevels_of_process(window)
            twin = twin_of(window, toplevels)
            if twin is None:
                return None
            if twin.app.toolkit == "Chromium":  # This is what makes it expose web content.
                await twin.app.call(twin.path, "Accessible", "GetAttributes")
        except RefusedError:
            return None
        walk = Walk(twin.app)
        await walk.load_cache()
        root = await walk.tree(twin.path)
        if root is None:
            return None
        # A context menu is a toplevel of its own, and belongs to the window that has the focus.
        for popup in toplevels:
            if window.focused and popup.app is twin.app and popup.is_open_popup:
                menu = await walk.tree(popup.path)
                if menu and menu.children:
                    menu.role = "menu"
                    root.children.append(menu)
        return walk, root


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
    if is_cold or (walk.app.toolkit in _BROWSERS and root.role == "window" and not page):
        return "The browser has not exposed its page yet. Inspect it again in a moment."
    return None
