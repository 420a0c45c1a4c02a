"""One request on its way through the broker."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Any

from agentic_desktop.broker.state.authorization import Authorization
from agentic_desktop.broker.state.delivery import DeliveryTracker
from agentic_desktop.broker.state.gate import Gate
from agentic_desktop.broker.storage import Grant
from agentic_desktop.model.envelope import Request, timestamp
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.model.policies import Permission
from agentic_desktop.operations.declaration import Operation
from agentic_desktop.operations.execution.window_news import WindowNews


@dataclass(eq=False)
class Peer:
    """A client's connection."""

    pid: int | None
    # The process and its ancestors, looked up when first needed.
    lineage: list[int] | None = None
    gone: bool = False
    # The gate that its last call passed.
    gate: Gate | None = None


@dataclass
class Work:
    """The asyncio task that carries out a call, and the error that has interrupted it, if any."""

    task: asyncio.Task[Any] | None = None
    interruption: DesktopError | None = None

    def interrupt(self, error: DesktopError) -> None:
        """End the call with this error. No dispatch of it passes from here on."""
        if self.interruption is None:
            self.interruption = error
            if self.task:
                self.task.cancel()

    def require_uninterrupted(self) -> None:
        if self.interruption:
            raise self.interruption


@dataclass(frozen=True)
class Step:
    """A step of a batch, numbered from 1."""

    number: int
    total: int
    operation: Operation[Any, Any]
    deadline: float
    permission: Permission | None


@dataclass
class AuditDetails:
    at: str = field(default_factory=timestamp)
    row: asyncio.Future[int] | None = None
    # What the handler says that the call is about.
    app: str | None = None
    control: str | None = None
    # The call may hold a password, so no trace keeps its text.
    is_sensitive: bool = False


@dataclass(eq=False)
class Call:
    id: str
    operation: Operation[Any, Any]
    request: Request
    peer: Peer
    began: float = field(default_factory=time.monotonic)
    work: Work = field(default_factory=Work)
    authorization: Authorization = field(default_factory=Authorization)
    delivery: DeliveryTracker = field(default_factory=DeliveryTracker)
    audit: AuditDetails = field(default_factory=AuditDetails)
    # These are set as the call moves along the path.
    arguments: Any = None
    deadline: float = 0.0
    # The gate of the desktop that it works on.
    gate: Gate | None = None
    generation: int | None = None
    task: str | None = None
    # The step that is running, or that has failed.
    step: Step | None = None
    # Read when the call fails, or is about to time out.
    window_news: WindowNews | None = None

    @property
    def grant(self) -> Grant:
        return self.authorization.grant

    @property
    def agent(self) -> str | None:
        """None for a command of the user's side, and until the token has been checked."""
        return self.grant.agent or None

    @property
    def current(self) -> "Step | Call":
        """The step of a batch, or else the call itself: whichever's operation and deadline apply now."""
        return self.step or self
