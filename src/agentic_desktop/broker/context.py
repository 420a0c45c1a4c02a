"""What a handler is given: the desktop's parts, behind the gate, the grant and the lease."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil

from agentic_desktop.broker.call import Call
from agentic_desktop.broker.control_link import ControlLink
from agentic_desktop.broker.gate import Gate
from agentic_desktop.broker.lease import Lease
from agentic_desktop.broker.roster import Grant
from agentic_desktop.broker.supervisor import Supervisor
from agentic_desktop.broker.tasks import Tasks
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import BUILT_IN, Permission
from agentic_desktop.model.product import COMMAND
from agentic_desktop.model.status import Task
from agentic_desktop.operations.context import Holds
from agentic_desktop.operations.support.memory import Memory
from agentic_desktop.sdk.protocol import signature


@dataclass(frozen=True)
class Core:
    """The parts of the broker that an agent's call passes through."""

    gate: Gate
    lease: Lease
    supervisor: Supervisor
    tasks: Tasks
    control: ControlLink


def not_granted(grant: Grant, permission: Permission) -> DesktopError:
    sufficient = next(policy.id for policy in BUILT_IN.values() if permission in policy.permissions)
    return DesktopError(
        Code.DENIED,
        f"The policy {grant.policy.id} of {grant.agent} lacks the `{permission}` permission.",
        f"The human can grant it with `{COMMAND} agents update {grant.agent} --policy {sufficient}`.",
        permission=str(permission),
    )


class _Part:
    def __init__(self, name: str, dispatch: Callable[[str, str, tuple[object, ...]], Awaitable[Any]]):
        self._name = name
        self._dispatch = dispatch

    def __getattr__(self, method: str) -> Callable[..., Awaitable[Any]]:
        def call(*positional: object, **named: object) -> Awaitable[Any]:
            bound = signature(self._name, method).parameters.bind(None, *positional, **named)
            return self._dispatch(self._name, method, bound.args[1:])

        return call


class CallContext:
    def __init__(self, core: Core, call: Call, grant: Grant, memory: Memory):
        self._core = core
        self._call = call
        self._grant = grant
        self.memory = memory
        self.screens: Any = _Part("screens", self._dispatch)
        self.windows: Any = _Part("windows", self._dispatch)
        self.pointer: Any = _Part("pointer", self._dispatch)
        self.keyboard: Any = _Part("keyboard", self._dispatch)
        self.input_method: Any = _Part("input_method", self._dispatch)
        self.accessibility: Any = _Part("accessibility", self._dispatch)
        self.apps: Any = _Part("apps", self._dispatch)

    @property
    def holds(self) -> Holds:
        return self._core.lease.holds if self._core.lease.is_with(self._call) else Holds()

    @property
    def control_pid(self) -> int | None:
        return self._core.control.pid

    def addresses(self, app: str) -> None:
        self._call.app = app

    def caller_lineage(self) -> list[int]:
        peer = self._call.peer
        if peer.lineage is None:
            peer.lineage = []
            if peer.pid:
                with suppress(psutil.Error):
                    peer.lineage = [peer.pid, *(parent.pid for parent in psutil.Process(peer.pid).parents())]
        return peer.lineage

    def allows(self, permission: Permission) -> bool:
        return permission in self._grant.policy.permissions

    def require(self, permission: Permission) -> None:
        if not self.allows(permission):
            raise not_granted(self._grant, permission)

    def progress(self, delivered: int, total: int) -> None:
        self._call.progress = delivered, total

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def start_task(self, title: str) -> Task:
        task = await self._core.tasks.start(self._grant, title)
        self._call.task = task.id
        return task

    async def end_task(self) -> Task:
        task = self._core.tasks.finish(self._grant.agent, "ended")
        if task is None:
            raise DesktopError(Code.NOT_FOUND, "This agent has no running task.", "Start one with `tasks start`.")
        self._call.task = task.id
        ended = DesktopError(Code.CANCELLED, f"The agent ended task {task.id}.", "Call again in a new task.")
        self._core.lease.take_back(ended, self._grant.agent)
        await self._core.lease.vacated(self._grant.agent)
        return task

    async def _dispatch(self, part: str, method: str, arguments: tuple[object, ...]) -> Any:
        core, call = self._core, self._call
        requirement = signature(part, method).requirement
        if requirement is None or (requirement.acts and not core.lease.is_with(call)):
            raise TypeError(f"`{call.operation.name}` may not use {part}.{method}.")
        if call.interruption:
            raise call.interruption
        generation = core.gate.admit(call.generation)
        if requirement.permission:
            self.require(requirement.permission)
        if not requirement.acts:
            return await core.supervisor.dispatch(part, method, arguments, generation, call.deadline)
        core.gate.require_unpaused()
        # Giving the focus only prepares an action, so it does not count as delivering one.
        delivers = call.sending = (part, method) != ("windows", "focus")
        used_before = call.used_devices
        call.used_devices |= part in ("pointer", "keyboard")
        try:
            result = await core.supervisor.dispatch(part, method, arguments, generation, call.deadline)
        except DesktopError as error:
            if error.delivery == "none":
                call.sending, call.used_devices = False, used_before
            raise
        call.sending = False
        call.sent |= delivers
        return result
