"""Writing calls and their steps to the audit log."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from agentic_desktop.broker.scope.applications import Applications
from agentic_desktop.broker.state import Call, StopHistory
from agentic_desktop.broker.storage import AuditLog
from agentic_desktop.model.applications import Application
from agentic_desktop.model.errors import Delivery
from agentic_desktop.model.status import AuditEntry
from agentic_desktop.operations import phrases
from agentic_desktop.operations.agents import AgentCutOff, AgentGranted
from agentic_desktop.operations.declaration import Effect, Operation


@dataclass
class CallAudit:
    _log: AuditLog
    _stops: StopHistory
    _applications: Applications
    backend: Callable[[], str | None]
    on_action: Callable[[AuditEntry], None] = lambda _: None

    async def begin(self, call: Call) -> None:
        """Record the intent. Nothing is seen or done unless this succeeds."""
        delivery: Delivery = "unknown" if call.operation.effect.changes else "none"
        call.audit.row = self._log.begin(entry := self._entry(call, call.operation, "started", delivery, call.began))
        self.on_action(entry)
        await asyncio.shield(call.audit.row)

    def finish(self, call: Call, outcome: str, delivery: Delivery, reply: object) -> AuditEntry:
        entry = self._entry(call, call.operation, outcome, delivery, call.began)
        if isinstance(reply, AgentGranted | AgentCutOff):
            entry = replace(entry, agent=reply.agent.name)
        self._log.finish(call.audit.row, entry)
        self.on_action(entry)
        # Those were added one by one.
        had_steps = call.step or call.delivery.earlier_steps_sent or call.operation.effect is Effect.SCRIPT
        if call.agent and call.operation.effect.changes and not had_steps:
            self._stops.add_action(entry)
        return entry

    def begin_step(self, call: Call, began: float) -> asyncio.Future[int]:
        call.audit.app = call.audit.control = None
        return self._log.begin(self._entry(call, call.current.operation, "started", "unknown", began))

    def finish_step(self, call: Call, row: asyncio.Future[int], outcome: str, delivery: Delivery, began: float) -> None:
        entry = self._entry(call, call.current.operation, outcome, delivery, began)
        self._log.finish(row, entry)
        self.on_action(entry)
        if call.current.operation.effect is Effect.CHANGE:
            self._stops.add_action(entry)

    def record_first_action_answer(self, call: Call, app: Application, allowed: bool) -> None:
        if call.work.task and call.work.task.done():  # The call's own entry says that nobody had answered.
            entry = self._entry(call, call.operation, "verified", "none", time.monotonic())
            answer = replace(entry, operation="control answer", action=f"Ask to operate {app.label}", app=app.id)
            self._log.finish(None, replace(answer, approval="allowed" if allowed else "refused"))
        self._log.on_change()

    def _entry(
        self, call: Call, operation: Operation[Any, Any], outcome: str, delivery: Delivery, began: float
    ) -> AuditEntry:
        details = call.audit
        app = self._applications.known_as(details.app) if details.app else None
        # Even the labels of a password manager's controls may be the names of its entries.
        control = None if app and app.keeps_secrets else details.control
        return AuditEntry(
            at=details.at,
            request=call.id,
            agent=call.agent,
            task=call.task,
            operation=operation.name,
            app=details.app,
            backend=self.backend(),
            outcome=outcome,
            delivery=delivery,
            milliseconds=None if outcome == "started" else round((time.monotonic() - began) * 1000),
            permission=call.authorization.permission,
            approval=call.authorization.answer,
            action=phrases.action(operation, control, app.label if app else details.app),
        )
