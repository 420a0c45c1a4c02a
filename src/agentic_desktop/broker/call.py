"""One request on its way through the broker."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from agentic_desktop.broker.roster import Grant
from agentic_desktop.model.envelope import timestamp
from agentic_desktop.model.errors import Code, Delivery, DesktopError
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.status import Approval, AuditEntry
from agentic_desktop.operations.declaration import Operation
from agentic_desktop.operations.support import phrases

if TYPE_CHECKING:
    from agentic_desktop.broker.core import Core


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
    # For a call through the gateway: the process at the other end, if that was found.
    remote: bool = False
    remote_pid: int | None = None
    at: str = field(default_factory=timestamp)
    began: float = field(default_factory=time.monotonic)
    deadline: float = 0.0
    # Set as the call passes each step.
    arguments: Any = None
    grant: Grant | None = None
    generation: int | None = None
    task: str | None = None
    audit_row: asyncio.Future[int] | None = None
    app: str | None = None
    control: str | None = None
    # What has gone to the desktop: dispatches that ended, one that has not, and the handler's own count.
    sent: bool = False
    sending: bool = False
    used_devices: bool = False
    progress: tuple[int, int] | None = None
    # The most that the handler's next dispatch adds to its count, and whether one has ended since that count.
    coming: int = 0
    uncounted: bool = False
    real_input_at: float | None = None
    # The permission that the call needed, and whether that was for the human to allow.
    permission: Permission | None = None
    approval: Approval | None = None
    # The human has seen this very call, with its arguments, and allowed it.
    approved: bool = False
    # This action has been counted against the grant's limit.
    counted: bool = False
    concealed: bool = False
    # For a batch: the number of the step that is running, from 1, and how many there are.
    step: tuple[int, int] | None = None
    earlier_steps_sent: bool = False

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
        """The error with how much of the call was delivered."""
        error = self.account_for_action(cause)
        if self.step:
            number, total = self.step
            failed = {"step": number, "delivery": error.delivery}
            error.details.update(done=number - 1, failed=failed, not_started=total - number)
            error.message = f"Step {number} of {total}: {error.message}"
            if error.delivery != "unknown" and (self.earlier_steps_sent or error.delivery != "none"):
                error.delivery = "complete" if error.delivery == "complete" and number == total else "partial"
        elif self.earlier_steps_sent:
            error.delivery = "complete"
        return error

    def entry(
        self, operation: Operation[Any, Any], core: "Core", outcome: str, delivery: Delivery, began: float
    ) -> AuditEntry:
        app = core.applications.known_as(self.app) if self.app else None
        # Even the labels of a password manager's controls may be the names of its entries.
        control = None if app and app.keeps_secrets else self.control
        return AuditEntry(
            at=self.at,
            request=self.id,
            agent=self.agent,
            task=self.task,
            operation=operation.name,
            app=self.app,
            backend=core.supervisor.backend,
            outcome=outcome,
            delivery=delivery,
            milliseconds=None if outcome == "started" else round((time.monotonic() - began) * 1000),
            permission=self.permission,
            approval=self.approval,
            action=phrases.action(operation, control, app.label if app else self.app),
        )

    def account_for_action(self, cause: DesktopError) -> DesktopError:
        error = DesktopError.from_fault(cause.fault())
        if self.sent:
            unfinished = self.progress is not None and self.progress[0] < self.progress[1]
            error.delivery = "partial" if unfinished else "complete"
        elif self.sending:
            error.delivery = "unknown"
        if error.delivery == "unknown" and error.code in (Code.TIMEOUT, Code.FAILED):
            error.code = Code.OUTCOME_UNKNOWN
            error.hint = "It may still take effect. Look before repeating it."
        if self.progress and error.delivery != "none":
            self._add_count(error, *self.progress)
        return error

    def _add_count(self, error: DesktopError, delivered: int, total: int) -> None:
        error.details.update(delivered=delivered, total=total)
        if self.coming and (self.sending or self.uncounted) and "uncertain" not in error.details:
            error.details["uncertain"] = self.coming
            error.message += f" At least {delivered} of {total} went, and up to {self.coming} more may have."
            error.hint += " `delivered` is only a lower bound: look before going on from it."
