"""The accessibility part, over any backend."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import (
    Cells,
    Control,
    Document,
    Element,
    ElementAction,
    ElementEvent,
    Identifiers,
    Snapshot,
    Sought,
    TextField,
)
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.file_dialogs import FileDialog
from agentic_desktop.model.geometry import Rect
from agentic_desktop.model.keys import Axis
from agentic_desktop.sdk.accessibility.backend import Action, Backend, Editor
from agentic_desktop.sdk.accessibility.errors import no_tree, unless_gone, unreadable
from agentic_desktop.sdk.accessibility.reader import Coverage, R, Reader
from agentic_desktop.sdk.accessibility.walk import Walk
from agentic_desktop.sdk.parts import Accessibility

# A window that has just opened takes a moment to be exposed, and a browser to build its page's tree.
FIRST_TREE_TIMEOUT = 2.0
RETRY_SECONDS = 0.1


class AccessibilityPart(Accessibility):
    def __init__(self, backend: Backend[Any]):
        self._backend, self._handles = backend, backend.handles
        # The windows whose first tree has been waited for.
        self._awaited: set[str] = set()

    def close(self) -> None:
        self._backend.event_logs.close()

    async def snapshot(self, window: Window, offscreen: bool) -> Snapshot:
        coverage: Coverage = "scrolled" if offscreen else "showing"
        return await self._once_exposed(window, partial(self._backend.snapshot, window, coverage))

    async def search(self, window: Window, sought: Sought) -> Snapshot:
        return await self._once_exposed(window, partial(self._backend.search, window, sought))

    async def _once_exposed(self, window: Window, read: Callable[[], Coroutine[Any, Any, Snapshot | None]]) -> Snapshot:
        deadline = time.monotonic() + (0 if window.id in self._awaited else FIRST_TREE_TIMEOUT)
        while True:
            snapshot = await self._backend.run(window, read)
            if (snapshot and not (snapshot.incomplete and window.visible)) or time.monotonic() >= deadline:
                break
            await asyncio.sleep(RETRY_SECONDS)
        self._awaited.add(window.id)
        if snapshot is None:
            raise no_tree(self._backend.no_tree_hint(window))
        return snapshot

    async def subtree(self, handle: str) -> Element:
        return await self._read(handle, self._backend.walk(self._handles[handle][1], "all").tree)

    async def read(self, handle: str, window: Window, offset: int, limit: int) -> Element:
        async def read(node: Any) -> Element:
            reader = self._backend.reader(window)
            element = await Walk(reader, lambda _: handle).element(node, whole_value=limit > 0)
            element.value = element.value and element.value[offset : offset + limit]
            if "hidden" not in element.states:
                with suppress(DesktopError):  # The element is still worth having.
                    element.bounds = await reader.bounds(node, window)
            return element

        return await self._read(handle, read)

    async def document(self, handle: str) -> Document:
        return await self._read(handle, partial(self._backend.document, self._handles[handle][1]))

    async def identify(self, handles: list[str]) -> list[Identifiers]:
        found = await self._read_each(handles, lambda reader, node: reader.identifiers(node), refresh=False)
        return [identifiers or Identifiers() for identifiers in found]

    async def controls(self, handles: list[str]) -> list[Control | None]:
        return await self._read_each(handles, lambda reader, node: reader.control(node))

    async def measure(self, handles: list[str], window: Window) -> list[Rect | None]:
        return await self._read_each(handles, lambda reader, node: reader.bounds(node, window))

    async def cells(self, handle: str, area: Rect) -> Cells:
        async def read(node: Any) -> Cells:
            reader = self._backend.reader(window := self._handles[handle][1])
            if not (table := await reader.table(node, area, partial(self._handles.add, window))):
                raise unreadable("The element is not a table that can be read.")
            columns = range(area.x, min(area.right, table.columns))
            rows = range(area.y, min(area.bottom, table.rows)) if columns else ()
            cells = [await reader.each(partial(table.cell, row), columns) for row in rows]
            headers = [text or "" for text in await reader.each(table.header, columns)]
            return Cells(table.rows, table.columns, headers, cells)

        return await self._read(handle, read)

    async def focused_field(self, window: Window) -> TextField | None:
        return await self._backend.focused_field(window)

    async def field(self, handle: str) -> TextField:
        if field := await self._edit(handle, lambda editor: editor.field(handle)):
            return field
        raise unreadable()

    async def field_text(self, handle: str) -> str:
        return await self._edit(handle, lambda editor: editor.text())

    async def expect_keys(self, handle: str) -> None:
        await self._backend.expect_keys(self._handles[handle][0])

    async def changes(self, window: Window, seen: int, timeout: float) -> int:
        try:
            if log := await self._backend.event_log(window):
                return await log.counter.after(seen, timeout)
        except DesktopError as error:
            if error.code not in (Code.TARGET_STALE, Code.DENIED):  # Whoever reads the window is told of these.
                raise
        await asyncio.sleep(min(timeout, RETRY_SECONDS))
        return 0

    async def events(self, window: Window, first: int, last: int) -> list[ElementEvent]:
        if (log := await self._backend.event_log(window)) is None:
            return []
        log.is_watched, events = True, log.between(first, last)

        async def read() -> list[ElementEvent]:
            walk, located = self._backend.walk(window), await self._backend.locate(window, events)
            elements = await self._backend.reader(window).each(walk.element, [node for _, node in located])
            return [ElementEvent(kind, found) for (kind, _), found in zip(located, elements, strict=True) if found]

        return await self._backend.run(window, read) if events else []

    async def file_dialogs(self, window: Window) -> list[FileDialog]:
        return await self._backend.file_dialogs(window)

    async def click(self, handle: str) -> None:
        await self._act(handle, lambda node: self._backend.prepare(node, "click"), may_open_dialog=True)

    async def perform(self, handle: str, action: ElementAction) -> None:
        await self._act(handle, lambda node: self._backend.prepare(node, action), may_open_dialog=True)

    async def scroll(self, handle: str, axis: Axis, position: float) -> float:
        return float(await self._act(handle, lambda node: self._backend.prepare_scroll(node, axis, position)))

    async def set_value(self, handle: str, value: str) -> None:
        await self._act(handle, lambda node: self._backend.prepare_value(node, value))

    async def select_text(self, field: TextField, start: int, end: int) -> None:
        await self._act_on_text(field, lambda editor: editor.prepare_selection(field, start, end))

    async def insert(self, field: TextField, text: str) -> None:
        await self._act_on_text(field, lambda editor: editor.prepare_insertion(field, text))

    async def _read(self, handle: str, read: Callable[[Any], Awaitable[R]]) -> R:
        node, window = self._handles[handle]

        async def work() -> R:
            return await read(await self._backend.refresh(node))

        return await self._backend.run(window, work)

    async def _read_each(
        self, handles: list[str], read: Callable[[Reader[Any], Any], Awaitable[R]], refresh: bool = True
    ) -> list[R | None]:
        """None for each element that is gone."""

        async def one(handle: str) -> R:
            node, _ = self._handles[handle]
            return await read(reader, await self._backend.refresh(node) if refresh else node)

        if known := next(filter(None, map(self._handles.get, handles)), None):
            reader = self._backend.reader(window := known[1])
            with unless_gone():
                return await self._backend.run(window, partial(reader.each, one, handles))
        return [None for _ in handles]

    async def _edit(self, handle: str, use: Callable[[Editor], Awaitable[R]]) -> R:
        async def read(node: Any) -> R:
            return await use(await self._backend.editor(node))

        return await self._read(handle, read)

    async def _act(
        self, handle: str, prepare: Callable[[Any], Awaitable[Action]], may_open_dialog: bool = False
    ) -> Any:
        """In two steps, so that a call that is cancelled while the application is slow does not act afterwards."""
        action = await self._read(handle, prepare)
        return await self._backend.send(self._handles[handle][1], action, may_open_dialog)

    async def _act_on_text(self, field: TextField, prepare: Callable[[Editor], Awaitable[Action]]) -> None:
        async def if_unchanged(node: Any) -> Action:
            if await (editor := await self._backend.editor(node)).text() != field.text:
                raise DesktopError(Code.TARGET_STALE, "The field's text has just changed.", "Read it again first.")
            return await prepare(editor)

        await self._act(field.handle, if_unchanged)
