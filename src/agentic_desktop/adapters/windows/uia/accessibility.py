"""The accessibility part."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from agentic_desktop.adapters.windows import toplevels
from agentic_desktop.adapters.windows.reach import require_window_within_reach
from agentic_desktop.adapters.windows.uia import editing, file_dialogs, hwnds, scrolling, snapshots
from agentic_desktop.adapters.windows.uia.apartment import Calls, Lane
from agentic_desktop.adapters.windows.uia.client import Client
from agentic_desktop.adapters.windows.uia.delivery import deliver
from agentic_desktop.adapters.windows.uia.editing import Editor
from agentic_desktop.adapters.windows.uia.failures import attempt, delivering
from agentic_desktop.adapters.windows.uia.handles import Handles, Home
from agentic_desktop.adapters.windows.uia.listening import Listener
from agentic_desktop.adapters.windows.uia.nodes import Action, Deed, Node
from agentic_desktop.adapters.windows.uia.tables import read_cells
from agentic_desktop.adapters.windows.uia.walk import Reach, Walk, to_element
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import (
    Cells,
    Control,
    Element,
    ElementAction,
    ElementEvent,
    Identifiers,
    Snapshot,
    TextField,
)
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.model.file_dialogs import FileDialog
from agentic_desktop.model.geometry import Rect
from agentic_desktop.model.keys import Axis
from agentic_desktop.sdk.parts.accessibility import FIRST_TREE_PATIENCE, MOST_EVENTS, RETRY_SECONDS
from agentic_desktop.sdk.refusals import action_not_offered, element_gone

_Result = TypeVar("_Result")


class Automation:
    def __init__(self, client: Client, lane: Lane):
        self._client = client
        self._calls, self._handles = Calls(), Handles()
        self._listener = Listener(client, self._calls, lane)
        self._awaited: set[str] = set()

    def close(self) -> None:
        self._listener.close()

    async def snapshot(self, window: Window, offscreen: bool) -> Snapshot:
        home = _home_of(window)
        reach: Reach = "scrolled" if offscreen else "showing"
        end = time.monotonic() + (FIRST_TREE_PATIENCE if window.visible and window.id not in self._awaited else 0)
        while True:
            snapshot, _ = await self._calls.make(home.pid, partial(self._walk, home, window, reach))
            if not snapshot.incomplete or time.monotonic() >= end:
                self._awaited.add(window.id)
                return snapshot
            await asyncio.sleep(RETRY_SECONDS)

    async def subtree(self, handle: str) -> Element:
        home = self._handles.held(handle).home
        return await self._with(handle, lambda node: Walk(self._handles, home, "all").tree(node))

    async def read(self, handle: str, window: Window, offset: int, limit: int) -> Element:
        def read(node: Node) -> Element:
            element = to_element(node, handle, offset, limit)
            element.bounds = _showing_bounds(node)
            return element

        return await self._with(handle, read)

    async def identify(self, handles: list[str]) -> list[Identifiers]:
        """They came with the elements."""

        def one(handle: str) -> Identifiers:
            return self._handles.held(handle).node.identifiers

        return [attempt(partial(one, handle)) or Identifiers() for handle in handles]

    async def controls(self, handles: list[str]) -> list[Control | None]:
        def one(handle: str) -> Control:
            return self._handles.held(handle).node.fresh().control()

        if not handles:
            return []
        pid = self._handles.held(handles[0]).home.pid
        return await self._calls.make(pid, lambda: [attempt(partial(one, handle)) for handle in handles])

    async def measure(self, handles: list[str], window: Window) -> list[Rect | None]:
        def one(handle: str) -> Rect | None:
            return _showing_bounds(self._handles.held(handle).node.fresh())

        return await self._calls.make(_home_of(window).pid, lambda: [attempt(partial(one, h)) for h in handles])

    async def cells(self, handle: str, area: Rect) -> Cells:
        home = self._handles.held(handle).home
        return await self._with(handle, lambda table: read_cells(table, area, self._handles, home))

    async def focused_field(self, window: Window) -> TextField | None:
        def read(home: Home) -> TextField | None:
            node = self._focus_in(home, window)
            if node and editing.is_open_field(node) and (selection := (editor := Editor(node)).selection()):
                return editor.field(self._handles.of(node, home), selection)
            return None

        with suppress(DesktopError):
            home = _home_of(window)
            return await self._calls.make(home.pid, partial(read, home))
        return None

    async def field(self, handle: str) -> TextField:
        def read(node: Node) -> TextField:
            editor = Editor(node)
            return editor.field(handle, attempt(editor.selection))

        return await self._with(handle, read)

    async def field_text(self, handle: str) -> str:
        return await self._with(handle, lambda node: Editor(node).text)

    async def expect_keys(self, handle: str) -> None:
        """Listening need not rest: applications raise events without waiting for whoever listens."""

    async def changes(self, window: Window, seen: int, patience: float) -> int:
        with suppress(DesktopError):
            return await (await self._listener.to(_home_of(window))).pulse.after(seen, patience)
        await asyncio.sleep(patience)  # It has closed or is out of reach, which whoever reads it is told.
        return 0

    async def events(self, window: Window, first: int, last: int) -> list[ElementEvent]:
        def read_all() -> list[ElementEvent]:
            tops, distinct = {home.hwnd, *snapshots.popups_of(window)}, {}
            for kind, read in happened:
                if (node := attempt(read)) and "hidden" not in node.states:
                    distinct[kind, node.key or node] = node
            inside = ((kind, node) for (kind, _), node in distinct.items() if attempt(node.top_level) in tops)
            return [ElementEvent(kind, to_element(node, self._handles.of(node, home))) for kind, node in inside]

        if not hwnds.exists(toplevels.hwnd_of(window.id)):
            return []
        heard = await self._listener.to(home := _home_of(window))
        happened = [(kind, read) for count, kind, read in heard.events if first < count <= last][-MOST_EVENTS:]
        return await self._calls.make(home.pid, read_all) if happened else []

    async def file_dialogs(self, window: Window) -> list[FileDialog]:
        def tree_of(hwnd: int) -> Element:
            described = toplevels.describe(hwnd)
            if described is None:
                raise element_gone()
            return self._walk(Home(hwnd, home.pid), described, "showing")[0].root

        if not (dialog := file_dialogs.dialog_of(toplevels.hwnd_of(window.id))):
            return []
        home = _home_of(window)
        return [await self._calls.make(home.pid, partial(file_dialogs.read, dialog, home.hwnd, tree_of, self._handles))]

    async def click(self, handle: str) -> None:
        await self._act(handle, partial(_deed, "click"), may_open=True)

    async def perform(self, handle: str, action: ElementAction) -> None:
        await self._act(handle, scrolling.revealing if action == "reveal" else partial(_deed, action), may_open=True)

    async def scroll(self, handle: str, axis: Axis, position: float) -> float:
        move = partial((await self._with(handle, partial(scrolling.scroller, axis=axis))).move, position)
        return await self._calls.make(self._handles.held(handle).home.pid, delivering()(move))

    async def set_value(self, handle: str, value: str) -> None:
        await self._act(handle, lambda node: editing.setter(node, value))

    async def select_text(self, field: TextField, start: int, end: int) -> None:
        await self._act(field.handle, lambda node: Editor(node).selecting(field, start, end))

    async def insert(self, field: TextField, text: str) -> None:
        await self._act(field.handle, lambda node: Editor(node).inserting(field, text))

    async def _with(self, handle: str, use: Callable[[Node], _Result]) -> _Result:
        held = self._handles.held(handle)
        require_window_within_reach(toplevels.id_of(held.home.hwnd))
        return await self._calls.make(held.home.pid, lambda: use(held.node.fresh()))

    async def _act(self, handle: str, prepare: Callable[[Node], Deed], may_open: bool = False) -> None:
        """In two steps, so that a call that is cancelled while the application is slow does not act afterwards."""
        deed = await self._with(handle, prepare)
        await deliver(self._calls, self._handles.held(handle).home, deed, may_open)

    def _walk(self, home: Home, window: Window, reach: Reach) -> tuple[Snapshot, Walk]:
        return snapshots.read_window(self._client, self._handles, home, window, reach)

    def _focus_in(self, home: Home, window: Window) -> Node | None:
        """The desktop's focus is one call away, but may be in another window, or one that only MSAA can see into."""
        focus = attempt(self._client.focused)
        if focus and "focused" in focus.states and focus.hwnd != home.hwnd and attempt(focus.top_level) == home.hwnd:
            return focus
        nodes = self._walk(home, window, "showing")[1].nodes
        return next((node for node in reversed(nodes) if "focused" in node.states), None)


def _home_of(window: Window) -> Home:
    require_window_within_reach(window.id)
    hwnd = toplevels.hwnd_of(window.id)
    return Home(hwnd, window.pid or toplevels.pid_of(hwnd))


def _showing_bounds(node: Node) -> Rect | None:
    return None if "hidden" in node.states else node.bounds


def _deed(action: Action, node: Node) -> Deed:
    # A field's default action submits it, which no click does.
    deed = None if action == "click" and node.role in ("textbox", "spinbutton") else node.deed(action)
    if not deed:
        raise action_not_offered(action, node.role)
    return deed
