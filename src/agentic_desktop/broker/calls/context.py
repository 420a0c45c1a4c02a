"""The broker's implementation of `Context`, which documents its methods."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import psutil

from agentic_desktop.broker.access import Accounts, Settings
from agentic_desktop.broker.approval.requests import GrantRequest, OpeningRequest, SavingRequest
from agentic_desktop.broker.calls.asking import Asking
from agentic_desktop.broker.calls.dispatch import Dispatcher
from agentic_desktop.broker.calls.steps import Steps
from agentic_desktop.broker.scope.admission import Admission
from agentic_desktop.broker.scope.call_scope import CallScope
from agentic_desktop.broker.state import Call, Lease, Tasks
from agentic_desktop.model.accounts import Account
from agentic_desktop.model.config import Config
from agentic_desktop.model.desktop import App, Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import Permission, Policy
from agentic_desktop.model.scripts import Calling
from agentic_desktop.model.status import Agent, Task
from agentic_desktop.model.text import quoted
from agentic_desktop.operations.actions_done import ActionsDone
from agentic_desktop.operations.catalog import OPERATIONS
from agentic_desktop.operations.context import ActionTarget, FirstActionError, Holds, Sending, StepOutcome
from agentic_desktop.operations.declaration import Effect, Operation, invalid
from agentic_desktop.sdk.proxy import Parts


@dataclass(eq=False)
class CallContext(Parts):
    _call: Call
    scope: CallScope
    _dispatcher: Dispatcher
    _steps: Steps
    _asking: Asking
    _tasks: Tasks
    _lease: Lease
    _accounts: Accounts
    _settings: Settings
    _call_within: Callable[[Call, Operation[Any, Any], dict[str, Any]], Awaitable[Any]]
    _call_in_background: Callable[
        [Call, Operation[Any, Any], dict[str, Any], Callable[[DesktopError | None], None]], None
    ]

    def __post_init__(self) -> None:
        super().__init__(partial(self._dispatcher.dispatch, self))
        self.agent, self.policy = self._call.grant.agent, self._call.grant.policy
        self.view, self.control_pid = self.scope.view, self.scope.control_pid
        self.action_target, self.is_for_model = ActionTarget(), bool(self._call.request.for_model)

    @property
    def config(self) -> Config:
        return self._settings.config

    @property
    def time_left(self) -> float:
        return self._call.current.deadline - time.monotonic()

    @property
    def holds(self) -> Holds:
        return self._lease.holds if self._lease.is_held_by(self._call) else Holds()

    def note_app(self, app: str) -> None:
        self._call.audit.app = app

    def note_control(self, control: str) -> None:
        self._call.audit.control = control

    def mark_sensitive(self) -> None:
        self._call.audit.is_sensitive = self.action_target.is_sensitive = True

    def progress(self, delivered: int, total: int, coming: int = 0) -> None:
        self._call.delivery.count(delivered, total, coming)

    def allows(self, permission: Permission) -> bool:
        return self._call.authorization.allows(permission)

    def require(self, permission: Permission) -> None:
        self._call.authorization.require(permission)

    async def require_operating(self, window: Window) -> None:
        await Admission(self.scope).require_operating(window.id)

    def caller_lineages(self) -> list[list[int]]:
        if self.policy.has_own_desktop:  # Nothing in there can reach the socket.
            return [[]]
        peer, request = self._call.peer, self._call.request
        if peer.lineage is None:
            peer.lineage = _lineage_of(peer.pid)
        if not request.remote:
            return [peer.lineage]
        if not (remote := _lineage_of(request.remote_pid or None)) and not self.allows(Permission.OWN_WINDOW):
            message = "The program that sent this request was not found, so any application could be its own."
            hint = "Run it as this user, outside a container. Or the user can allow `own_window`."
            raise DesktopError(Code.DENIED, message, hint, permission=str(Permission.OWN_WINDOW))
        return [peer.lineage, remote]

    async def sleep(self, seconds: float) -> None:
        self._call.work.require_uninterrupted()  # Input that was on its way may have absorbed the cancellation.
        await asyncio.sleep(seconds)

    async def gather(self, one: Awaitable[Any], other: Awaitable[Any]) -> tuple[Any, Any]:
        return await asyncio.gather(one, other)

    async def race(self, *waits: Awaitable[object]) -> None:
        futures = [asyncio.ensure_future(wait) for wait in waits]
        try:
            for finished in (await asyncio.wait(futures, return_when=asyncio.FIRST_COMPLETED))[0]:
                finished.result()
        finally:
            for future in futures:
                future.cancel()
                future.add_done_callback(lambda done: done.cancelled() or done.exception())

    def step(self, number: int, total: int, name: str, seconds: float) -> AbstractAsyncContextManager[StepOutcome]:
        return self._steps.run(self._call, number, total, name, seconds)

    async def start_task(self, title: str) -> Task:
        task = await self._tasks.start(self._call.grant, title)
        self._call.task = task.id
        return task

    async def end_task(self) -> Task:
        task = self._tasks.finish(self.agent, "ended")
        if task is None:
            raise DesktopError(Code.NOT_FOUND, "This agent has no running task.", "Start one with `tasks start`.")
        self._call.task = task.id
        ended = DesktopError(Code.CANCELLED, f"The agent ended task {task.id}.", "Call again in a new task.")
        self._lease.revoke(ended, self.agent)
        await self._lease.until_released(self.agent)
        return task

    async def account(self, name: str | None, permission: Permission | None = None) -> Account:
        call = self._call
        permission = permission or (call.step.permission if call.step else None) or call.authorization.permission
        assert permission is not None
        return await self._accounts.choose(call.grant, name, permission)

    async def ask_to_operate(self, first: FirstActionError, arguments: Any) -> Any:
        arguments = await self._asking.to_operate(self._call, self, first, arguments)
        self.scope.allow(first.app)
        return arguments

    async def approve(self, sending: Sending) -> None:
        await self._asking.to_send(self._call, self, sending)

    async def approve_opening(self, given: str, real: str, app: App | None) -> None:
        if not (self._call.authorization.approved and given == real):  # Or they have just seen that very path.
            opener = await self.scope.identify(app.id) if app else None
            await self._asking.about_file(self._call, self, OpeningRequest(real, opener))

    async def approve_saving(self, given: str, real: str, window: Window) -> None:
        if not (self._call.authorization.approved and given == real):
            await self._asking.about_file(self._call, self, SavingRequest(real, window))

    async def ask_for(self, policy: Policy, arguments: Any, reason: str) -> Agent:
        return await self._asking.for_grant(self._call, self, GrantRequest(arguments, policy, reason))

    @property
    def callable_commands(self) -> list[str]:
        return [name for name, each in OPERATIONS.items() if each.needs and each.effect is not Effect.SCRIPT]

    @property
    def actions_done(self) -> ActionsDone:
        return self._call.delivery.actions

    async def call(self, calling: Calling) -> Any:
        if self._call.operation.effect is not Effect.SCRIPT:
            raise TypeError(f"`{self._call.operation.name}` may not make calls.")
        if calling.command not in self.callable_commands:
            raise invalid(f"A script cannot call {quoted(calling.command)}.", "Call it by itself.")
        operation = OPERATIONS[calling.command]
        return await self._call_within(self._call, operation, operation.bind(*calling.positional, **calling.named))

    def call_in_background(
        self, operation: Any, arguments: dict[str, Any], on_end: Callable[[DesktopError | None], None]
    ) -> None:
        if operation.effect is not Effect.READ:
            raise TypeError(f"`{operation.name}` may not run in the background.")
        self._call_in_background(self._call, operation, arguments, on_end)

    async def hand_over(self, message: str) -> None:
        await self._asking.to_take_over(self._call, message)


def _lineage_of(pid: int | None) -> list[int]:
    with suppress(psutil.Error, ValueError, OverflowError):
        return [pid, *(parent.pid for parent in psutil.Process(pid).parents())] if pid else []
    return []
