"""One request on its way through the broker."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Any

from agentic_desktop.broker.roster import Grant
from agentic_desktop.model.envelope import timestamp
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.operations.declaration import Operation


@dataclass(eq=False)
class Peer:
    """A client's connection."""

    pid: int | None
    # The process and its ancestors, looked up when first needed.
    lineage: list[int] | None = None
    call: "Call | None" = None
    gone: bool = False


@dataclass(eq=False)
class Call:
    id: str
    operation: Operation[Any, Any]
    peer: Peer
    one_shot: bool
    at: str = field(default_factory=timestamp)
    began: float = field(default_factory=time.monotonic)
    deadline: float = 0.0
    # Set as the call passes each step.
    grant: Grant | None = None
    generation: int | None = None
    task: str | None = None
    audit_row: asyncio.Future[int] | None = None
    app: str | None = None
    # What has gone to the desktop: dispatches that ended, one that has not, and the handler's own count.
    sent: bool = False
    sending: bool = False
    used_devices: bool = False
    progress: tuple[int, int] | None = None

    work: asyncio.Task[Any] | None = None
    interruption: DesktopError | None = None

    @property
    def agent(self) -> str | None:
        return self.grant.agent if self.grant else None

    def interrupt(self, error: DesktopError) -> None:
        """End the call with this error. No dispatch of it passes from here on."""
        if self.interruption is None:
            self.interruption = error
            if self.work:
                self.work.cancel()

    def account_for(self, cause: DesktopError) -> DesktopError:
        """The error with how much of the action was delivered."""
        error = DesktopError.from_fault(cause.fault())
        if self.sent:
            unfinished = self.progress is not None and self.progress[0] < self.progress[1]
            error.delivery = "partial" if unfinished else "complete"
        elif self.sending:
            error.delivery = "unknown"
        if self.progress and error.delivery != "none":
            error.details.update(delivered=self.progress[0], total=self.progress[1])
        if error.delivery == "unknown" and error.code in (Code.TIMEOUT, Code.FAILED):
            error.code = Code.OUTCOME_UNKNOWN
            error.hint = "It may still take effect. Look before repeating it."
        return error
