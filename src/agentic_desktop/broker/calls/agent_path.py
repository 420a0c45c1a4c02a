"""The part of the path that only an agent's call takes, from the gate to its handler. Each desktop has one."""

from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

from agentic_desktop.broker.approval import Approvals
from agentic_desktop.broker.approval.requests import ConnectorCallRequest, DesktopCallRequest
from agentic_desktop.broker.calls.audit import CallAudit
from agentic_desktop.broker.calls.context import CallContext
from agentic_desktop.broker.calls.explaining import errors_explained
from agentic_desktop.broker.calls.journal import Journal
from agentic_desktop.broker.guards.paste_watch import PasteWatch
from agentic_desktop.broker.state import Call, Gate, Lease, Tasks
from agentic_desktop.model.policies import CONNECTOR_PERMISSIONS, Permission, Policy
from agentic_desktop.operations.declaration import Composite, Effect
from agentic_desktop.operations.execution.runner import perform


@dataclass
class AgentPath:
    _gate: Gate
    _tasks: Tasks
    _approvals: Approvals
    _lease: Lease
    audit: CallAudit
    paste_watch: PasteWatch
    _journal: Journal
    _context_for: Callable[[Call], CallContext]
    # Starts a desktop that is the agent's own.
    _prepare: Callable[[Policy], Awaitable[None]] | None

    async def run(self, call: Call) -> Any:
        operation, arguments, authorization = call.operation, call.arguments, call.authorization
        call.generation = self._gate.admit()
        call.gate = call.peer.gate = self._gate
        context = self._context_for(call)
        if operation.needs:
            permission = authorization.choose_permission(operation.needs)
            call.grant.require_current()
            self._gate.require_no_user_pause()
            call.task = (await self._tasks.join(call.grant)).id
            if self._prepare:
                await self._prepare(call.grant.policy)
            if authorization.needs_approval:
                arguments = await self._approve(call, context, permission)
        if operation.effect.changes:
            self._gate.require_unpaused()
        is_on_desktop = bool(operation.needs) and set(operation.needs).isdisjoint(CONNECTOR_PERMISSIONS)
        async with (
            errors_explained(call, context) if is_on_desktop else nullcontext(),
            self._lease.held_by(call) if operation.effect is Effect.CHANGE else nullcontext(),
        ):
            await self.audit.begin(call)
            handle = partial(perform, context, operation, arguments)
            if operation.effect is Effect.WRITE and arguments.key:
                return await self._journal.once(call, handle, partial(arguments.reconcile, context))
            return await handle()

    async def _approve(self, call: Call, context: CallContext, permission: Permission) -> Any:
        """Returns the arguments, bound to the target that the user was shown."""
        request = (
            ConnectorCallRequest(call.arguments, call.operation)
            if permission in CONNECTOR_PERMISSIONS
            else DesktopCallRequest(call.arguments, call.operation, context.scope)
        )
        allowed = await self._approvals.obtain(call, context, request)
        # The user has seen every step of a batch that they allowed.
        for_steps = call.grant.policy.ask if isinstance(call.arguments, Composite) else ()
        call.authorization.approved = permission, *for_steps
        return allowed.arguments
