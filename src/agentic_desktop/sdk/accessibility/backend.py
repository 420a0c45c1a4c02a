"""What a platform supplies: a `Reader` of nodes, and actions on them. An element that is gone raises `target_stale`.

A platform whose calls block writes the same coroutines, and its `run` executes them in a thread with `run_blocking`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, Generic, Literal, Protocol

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import Document, ElementAction, EventKind, Snapshot, Sought, TextField
from agentic_desktop.model.file_dialogs import FileDialog
from agentic_desktop.model.keys import Axis
from agentic_desktop.sdk.accessibility.documents import document_of_tree
from agentic_desktop.sdk.accessibility.errors import USE_SCREENSHOT
from agentic_desktop.sdk.accessibility.events import EventLog, EventLogs
from agentic_desktop.sdk.accessibility.handles import HandleTable, NodeT
from agentic_desktop.sdk.accessibility.reader import Coverage, R, Reader
from agentic_desktop.sdk.accessibility.walk import Walk

# Larger documents are typed into by keys, and not read back.
MAX_FIELD_LENGTH = 2_000_000
ActionName = ElementAction | Literal["click"]
# A call that changes something, prepared for `Backend.send`.
Action = Callable[[], Any]
Work = Callable[[], Coroutine[Any, Any, R]]


class Editor(Protocol):
    """An element's text, in code points. A password's raises `password_unreadable`."""

    async def text(self) -> str: ...

    async def field(self, handle: str) -> TextField | None:
        """None if it is no field, or is longer than `MAX_FIELD_LENGTH`."""

    async def prepare_selection(self, field: TextField, start: int, end: int) -> Action: ...

    async def prepare_insertion(self, field: TextField, text: str) -> Action: ...


class Backend(ABC, Generic[NodeT]):
    max_handles = 100_000

    def __init__(self) -> None:
        self.handles = HandleTable(self.max_handles, self.is_alive)
        self.event_logs = EventLogs()

    def walk(self, window: Window, coverage: Coverage = "showing", reader: Reader[NodeT] | None = None) -> Walk[NodeT]:
        """A walk whose handles belong to the window."""
        return Walk(reader or self.reader(window), partial(self.handles.add, window), coverage)

    def is_alive(self, node: NodeT) -> bool:
        """Override it where a dead element's key can pass to another."""
        return True

    def no_tree_hint(self, window: Window) -> str:
        return USE_SCREENSHOT

    # These are called on the worker's loop.

    async def run(self, window: Window, work: Work[R]) -> R:
        """Run a coroutine that reads the window's application, unless the system forbids that now."""
        return await work()

    async def send(self, window: Window, action: Action, may_open_dialog: bool) -> Any:
        """Do an action once, and return its result."""
        return await action()

    @abstractmethod
    async def event_log(self, window: Window) -> EventLog | None:
        """From `event_logs`. None while the window cannot be listened to."""

    @abstractmethod
    async def focused_field(self, window: Window) -> TextField | None: ...

    @abstractmethod
    async def file_dialogs(self, window: Window) -> list[FileDialog]: ...

    async def expect_keys(self, node: NodeT) -> None:
        """Override it where listening slows an application's typing."""

    # These are called through `run`.

    @abstractmethod
    def reader(self, window: Window) -> Reader[NodeT]: ...

    @abstractmethod
    async def snapshot(self, window: Window, coverage: Coverage) -> Snapshot | None:
        """Walk from the window's root and its open menus. None if it has no tree yet."""

    async def search(self, window: Window, sought: Sought) -> Snapshot | None:
        return await self.snapshot(window, "scrolled")

    async def document(self, window: Window, node: NodeT) -> Document:
        """Override it where the platform says more of a text's structure than its tree does."""
        return document_of_tree(await Walk(self.reader(window), lambda _: "", "scrolled", whole_values=True).tree(node))

    async def refresh(self, node: NodeT) -> NodeT:
        """A handle's node as it is now. Override it where a node holds what was read."""
        return node

    @abstractmethod
    async def locate(self, window: Window, events: list[tuple[EventKind, Any]]) -> list[tuple[EventKind, NodeT]]:
        """Those of the logged events whose senders show in the window, with their nodes."""

    @abstractmethod
    async def editor(self, node: NodeT) -> Editor: ...

    @abstractmethod
    async def prepare(self, node: NodeT, action: ActionName) -> Action: ...

    @abstractmethod
    async def prepare_value(self, node: NodeT, value: str) -> Action: ...

    @abstractmethod
    async def prepare_scroll(self, node: NodeT, axis: Axis, position: float) -> Action:
        """The action returns the position that the view then has."""


def run_blocking(coroutine: Coroutine[Any, Any, R]) -> R:
    """Execute, on this thread and with no event loop, a coroutine whose calls block instead of suspending."""
    try:
        coroutine.send(None)
    except StopIteration as finished:
        result: R = finished.value
        return result
    coroutine.close()
    raise RuntimeError("A blocking backend awaited something that needs an event loop.")
