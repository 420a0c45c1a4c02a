"""The accessibility part. Each call waits for its application in a thread."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from agentic_desktop.adapters.macos import ax, grants
from agentic_desktop.adapters.macos.accessibility import (
    actions,
    editing,
    file_dialogs,
    reading,
    roots,
    scrolling,
    tables,
    vocabulary,
)
from agentic_desktop.adapters.macos.accessibility.handles import Handles
from agentic_desktop.adapters.macos.accessibility.listening import Listener
from agentic_desktop.adapters.macos.accessibility.views import View, lineage
from agentic_desktop.adapters.macos.accessibility.walk import Reach, Walk, is_named_by_content
from agentic_desktop.adapters.macos.ax import Node
from agentic_desktop.adapters.macos.bridge import aside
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

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")
_NO_TREE = "Use `screen capture` and `mouse`."


class MacAccessibility:
    def __init__(self) -> None:
        self._handles = Handles()
        self._listener = Listener()
        self._awaited: set[str] = set()

    def close(self) -> None:
        self._listener.close()

    async def snapshot(self, window: Window, offscreen: bool) -> Snapshot:
        is_first = window.id not in self._awaited
        if is_first and window.pid:
            await _ask(roots.switch_on, window.pid)
        end = time.monotonic() + FIRST_TREE_PATIENCE * is_first
        while True:
            snapshot = await _ask(self._snapshot, window, "scrolled" if offscreen else "showing")
            if (snapshot and not snapshot.incomplete) or time.monotonic() >= end:
                break
            await asyncio.sleep(RETRY_SECONDS)
        self._awaited.add(window.id)
        if snapshot is None:
            hint = "Use `windows focus` first." if not window.visible else _NO_TREE
            raise DesktopError(Code.UNSUPPORTED, "This window has no accessibility tree.", hint)
        return snapshot

    async def subtree(self, handle: str) -> Element:
        node = self._handles.node(handle)
        return await _ask(lambda: Walk(self._handles, "all").tree(node, View.around(node)))

    async def read(self, handle: str, window: Window, offset: int, limit: int) -> Element:
        element = await _ask(self._read, self._handles.node(handle), limit > 0)
        if element.value is not None:
            element.value = element.value[offset : offset + limit]
        return element

    async def identify(self, handles: list[str]) -> list[Identifiers]:
        return [found or Identifiers() for found in await _ask(self._for_each, handles, reading.identifiers_of)]

    async def controls(self, handles: list[str]) -> list[Control | None]:
        return await _ask(self._for_each, handles, reading.control_of)

    async def measure(self, handles: list[str], window: Window) -> list[Rect | None]:
        return [frame and frame.overlap(frame) for frame in await _ask(self._for_each, handles, Node.frame)]

    async def cells(self, handle: str, area: Rect) -> Cells:
        return await _ask(tables.read_cells, self._handles.node(handle), area, self._handles)

    async def focused_field(self, window: Window) -> TextField | None:
        return await _ask(self._focused_field, window)

    async def field(self, handle: str) -> TextField:
        if field := await _ask(editing.read_field, self._handles.node(handle), handle):
            return field
        raise DesktopError(Code.UNSUPPORTED, "It has no text that can be read.", "Use `inspect` with `root`.")

    async def field_text(self, handle: str) -> str:
        return await _ask(editing.whole_text, self._handles.node(handle))

    async def expect_keys(self, handle: str) -> None:
        """An application does not wait for its observers."""

    async def changes(self, window: Window, seen: int, patience: float) -> int:
        if window.pid is None:
            await asyncio.sleep(patience)
            return 0
        return await (await self._listener.to(window.pid)).pulse.after(seen, patience)

    async def events(self, window: Window, first: int, last: int) -> list[ElementEvent]:
        heard = (await self._listener.to(window.pid)).events if window.pid else ()
        distinct = list(dict.fromkeys((kind, node) for count, kind, node in heard if first < count <= last))
        return await _ask(self._events, window, distinct[-MOST_EVENTS:]) if distinct else []

    async def file_dialogs(self, window: Window) -> list[FileDialog]:
        return await _ask(self._file_dialogs, window)

    async def click(self, handle: str) -> None:
        await _ask(actions.click, self._handles.node(handle))

    async def perform(self, handle: str, action: ElementAction) -> None:
        await _ask(actions.perform, self._handles.node(handle), action)

    async def scroll(self, handle: str, axis: Axis, position: float) -> float:
        return await _ask(scrolling.scroll, self._handles.node(handle), axis, position)

    async def set_value(self, handle: str, value: str) -> None:
        await _ask(editing.set_value, self._handles.node(handle), value)

    async def select_text(self, field: TextField, start: int, end: int) -> None:
        await _ask(editing.select, self._handles.node(field.handle), field, start, end)

    async def insert(self, field: TextField, text: str) -> None:
        await _ask(editing.insert, self._handles.node(field.handle), field, text)

    def _snapshot(self, window: Window, reach: Reach) -> Snapshot | None:
        if (node := roots.root_of(window)) is None:
            return None
        walk = Walk(self._handles, reach)
        root = walk.tree(node, View())
        # The title bar's buttons are there even when the application draws everything else itself.
        content = window.bounds if window.ordinary else None
        is_bare = not root.unread and not any(self._is_content(e, content) for e in list(root.walk())[1:])
        for menu in roots.menus_of(node):
            with ax.unless_gone():
                root.children += [] if menu in walk.visited else [walk.tree(menu, View())]
        return Snapshot(root, f"The window exposes no elements. {_NO_TREE}" if is_bare else None)

    def _file_dialogs(self, window: Window) -> list[FileDialog]:
        if (root := roots.root_of(window)) is None:
            raise DesktopError(Code.UNSUPPORTED, "This window has no accessibility tree.", _NO_TREE)
        return [file_dialogs.read(panel, root, self._handles)] if (panel := file_dialogs.panel_of(root)) else []

    def _is_content(self, element: Element, content: Rect | None) -> bool:
        with ax.unless_gone():
            if element.role != "group":
                frame = self._handles.node(element.handle).frame()
                return not (frame and content) or bool(frame and content and frame.overlap(content))
        return False

    def _read(self, node: Node, whole_value: bool) -> Element:
        read, view = reading.attributes(node), View.around(node)
        element = reading.to_element(node, self._handles.of(node), read, view.shows(read), whole_value)
        if is_named_by_content(element, view):
            element.name = Walk(self._handles, "scrolled").tree(node, view).name
        element.bounds = ax.frame_in(read) if view.shows(read) else None
        return element

    def _for_each(self, handles: list[str], read: Callable[[Node], _Result]) -> list[_Result | None]:
        def one(handle: str) -> _Result | None:
            with ax.unless_gone():
                return read(self._handles.node(handle))
            return None

        return list(map(one, handles))

    def _focused_field(self, window: Window) -> TextField | None:
        if (root := roots.root_of(window)) and (node := Node.application(root.pid).node("AXFocusedUIElement")):
            with ax.unless_gone():
                if editing.is_open_field(node) and any(link.node == root for link in lineage(node)):
                    return editing.read_field(node, self._handles.of(node))
        return None

    def _events(self, window: Window, heard: list[tuple[EventKind, Node]]) -> list[ElementEvent]:
        root, events = roots.root_of(window), []
        for kind, node in heard:
            with ax.unless_gone():
                if any(link.node == root for link in lineage(node)) and (element := self._read(node, False)).bounds:
                    is_state = kind == "value" and element.role in (*vocabulary.TWO_STATE, "tab")
                    events.append(ElementEvent("state" if is_state else kind, element))
        return events


async def _ask(function: Callable[[*_Arguments], _Result], *arguments: *_Arguments) -> _Result:
    grants.require_unlocked()
    return await aside(function, *arguments)
