"""What a handler is given: the desktop's parts, behind the gate, the grant and the lease."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

import psutil

from agentic_desktop.broker import first_actions, questions
from agentic_desktop.broker.accounts import choose_account
from agentic_desktop.broker.call import Call
from agentic_desktop.broker.core import Core
from agentic_desktop.broker.guards import open_documents
from agentic_desktop.broker.guards.clipboard import ClipboardGuard
from agentic_desktop.broker.guards.file_dialogs import FileDialogGuard
from agentic_desktop.broker.roster import Grant
from agentic_desktop.broker.scope.admission import Admission
from agentic_desktop.broker.scope.filters import Filters
from agentic_desktop.broker.scope.levels import Levels
from agentic_desktop.broker.scope.survey import Survey
from agentic_desktop.broker.worker_link import INPUT_PARTS
from agentic_desktop.model.accounts import Account
from agentic_desktop.model.config import Config
from agentic_desktop.model.control import Prompt
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.errors import Code, Delivery, DesktopError
from agentic_desktop.model.policies import Permission, Policy
from agentic_desktop.model.product import COMMAND
from agentic_desktop.model.status import Agent, Pause, Task
from agentic_desktop.operations.catalog import OPERATIONS
from agentic_desktop.operations.context import Attention, FirstActionError, Holds, Sending, StepOutcome
from agentic_desktop.operations.declaration import Effect
from agentic_desktop.operations.support.memory import Memory
from agentic_desktop.sdk.protocol import signature

# These only prepare an action, so they do not count as delivering one.
_PREPARATIONS = {("windows", "focus"), ("clipboard", "lend")}


def not_granted(grant: Grant, permission: Permission) -> DesktopError:
    policy = grant.policy
    if permission in policy.ask:
        message, hint = f"The `{permission}` permission needs an approval.", "Use it in a call of its own."
    else:
        message = f"The policy {policy.id} of {grant.agent} lacks the `{permission}` permission."
        command = f"{COMMAND} agents update {grant.agent} --allow {permission}"
        hint = f"Use `ask` with `allow`, or the human can run `{command}`."
    return DesktopError(Code.DENIED, message, hint, permission=str(permission))


def asks_first(policy: Policy, permission: Permission) -> bool:
    """Whether the human approves the call before it starts. A send asks later, in `approve`, with what will be sent."""
    return permission in policy.ask and permission is not Permission.MAIL_SEND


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
        self.attention = Attention()
        self.screens: Any = _Part("screens", self._dispatch)
        self.windows: Any = _Part("windows", self._dispatch)
        self.pointer: Any = _Part("pointer", self._dispatch)
        self.keyboard: Any = _Part("keyboard", self._dispatch)
        self.input_method: Any = _Part("input_method", self._dispatch)
        self.accessibility: Any = _Part("accessibility", self._dispatch)
        self.apps: Any = _Part("apps", self._dispatch)
        self.launcher: Any = _Part("launcher", self._dispatch)
        self.clipboard: Any = _Part("clipboard", self._dispatch)
        self.notifications: Any = _Part("notifications", self._dispatch)
        self.tray: Any = _Part("tray", self._dispatch)
        self.settings: Any = _Part("settings", self._dispatch)
        self.overlay: Any = _Part("overlay", self._dispatch)
        self.ocr: Any = _Part("ocr", self._dispatch)
        self.files: Any = _Part("files", self._dispatch)
        self.browser: Any = _Part("browser", self._dispatch)
        self.mail: Any = _Part("mail", self._dispatch)
        self.calendar: Any = _Part("calendar", self._dispatch)
        self._may_send = False
        self._step_permission: Permission | None = None
        self._deadline = call.deadline
        self._operation = call.operation
        levels = Levels(grant.policy, grant.confirmed, core.settings.config.closed_apps)
        self.survey = Survey(levels, core.applications, memory, self._send, core.control.pid)
        self._admission, self._filters = Admission(self.survey), Filters(self.survey)
        self._file_dialogs = FileDialogGuard(grant.policy, memory, self._send)
        self._clipboard_guard = ClipboardGuard(core, call, self, self._send)

    @property
    def agent(self) -> str:
        return self._grant.agent

    @property
    def policy(self) -> Policy:
        return self._grant.policy

    @property
    def config(self) -> Config:
        return self._core.settings.config

    @property
    def time_left(self) -> float:
        return self._deadline - time.monotonic()

    @property
    def holds(self) -> Holds:
        return self._core.lease.holds if self._core.lease.is_with(self._call) else Holds()

    @property
    def control_pid(self) -> int | None:
        return self._core.control.pid

    def addresses(self, app: str) -> None:
        self._call.app = app

    def uses(self, control: str) -> None:
        self._call.control = control

    async def require_operating(self, window: Window) -> None:
        await self._admission.require_operating(window.id)

    async def ask_to_operate(self, first: FirstActionError, arguments: Any) -> Any:
        asking = first_actions.Asking(self._core, self._call, self, self._operation, self._deadline)
        arguments = await asking.about(first, arguments)
        self.survey.allow(first.app)
        return arguments

    def caller_lineages(self) -> list[list[int]]:
        def lineage_of(pid: int | None) -> list[int]:
            with suppress(psutil.Error, ValueError, OverflowError):
                return [pid, *(parent.pid for parent in psutil.Process(pid).parents())] if pid else []
            return []

        call, peer = self._call, self._call.peer
        if peer.lineage is None:
            peer.lineage = lineage_of(peer.pid)
        if not call.remote:
            return [peer.lineage]
        if not (remote := lineage_of(call.remote_pid)) and not self.allows(Permission.OWN_WINDOW):
            message = "The program that sent this request was not found, so any application could be its own."
            hint = "Run it as this user, outside a container. Or the human can allow `own_window`."
            raise DesktopError(Code.DENIED, message, hint, permission=str(Permission.OWN_WINDOW))
        return [peer.lineage, remote]

    def allows(self, permission: Permission) -> bool:
        if permission is Permission.MAIL_SEND:
            return self._may_send
        return permission in self._grant.policy.unasked or (
            self._call.approved and permission in (self._call.permission, *self._in_steps)
        )

    @property
    def _in_steps(self) -> tuple[Permission, ...]:
        """The human has seen every step of a batch that they allowed."""
        return self.policy.ask if self._call.operation.name in ("batch", "replay") else ()

    def conceal(self) -> None:
        self._call.concealed = True

    def require(self, permission: Permission) -> None:
        if not self.allows(permission):
            raise not_granted(self._grant, permission)

    def progress(self, delivered: int, total: int, coming: int = 0) -> None:
        self._call.progress, self._call.coming, self._call.uncounted = (delivered, total), coming, False

    async def sleep(self, seconds: float) -> None:
        if self._call.interruption:  # Input that was on its way has outlasted the cancellation.
            raise self._call.interruption
        await asyncio.sleep(seconds)

    async def both(self, one: Awaitable[Any], other: Awaitable[Any]) -> tuple[Any, Any]:
        return await asyncio.gather(one, other)

    async def race(self, *waits: Awaitable[object]) -> None:
        racers = [asyncio.ensure_future(wait) for wait in waits]
        try:
            for finished in (await asyncio.wait(racers, return_when=asyncio.FIRST_COMPLETED))[0]:
                finished.result()
        finally:
            for racer in racers:
                racer.cancel()
                racer.add_done_callback(lambda done: done.cancelled() or done.exception())

    @asynccontextmanager
    async def step(self, number: int, total: int, name: str, seconds: float) -> AsyncIterator[StepOutcome]:
        core, call, began = self._core, self._call, time.monotonic()
        call.step, self._deadline = (number, total), min(call.deadline, began + seconds)
        self._step_permission = next(filter(self.allows, OPERATIONS[name].needs), None)
        self._operation, call.app, call.control = OPERATIONS[name], None, None
        outcome = StepOutcome(str(Code.CANCELLED))
        delivery: Delivery = "unknown"
        intent = core.audit.begin(call.entry(OPERATIONS[name], core, "started", delivery, began))
        try:
            await asyncio.shield(intent)
            yield outcome
            delivery = "complete" if call.sent else "none"
        except (DesktopError, asyncio.CancelledError) as cause:
            if reason := cause if isinstance(cause, DesktopError) else call.interruption:
                error = call.account_for_action(reason)
                outcome.name, delivery = str(error.code), error.delivery
            raise
        finally:
            entry = call.entry(OPERATIONS[name], core, outcome.name, delivery, began)
            core.audit.finish(intent, entry)
            if OPERATIONS[name].effect is Effect.CHANGE:
                core.stops.note(entry)
        if call.used_devices:
            await core.lease.undo_leftovers(core.gate.admit(call.generation))
        call.earlier_steps_sent |= call.sent
        self._operation, call.counted = call.operation, False
        call.step, call.sent, call.progress, self._deadline = None, False, None, call.deadline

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

    async def account(self, name: str | None, permission: Permission | None = None) -> Account:
        permission = permission or self._step_permission or self._call.permission
        assert permission is not None
        return choose_account(await self._core.accounts.all(), self._grant, name, permission)

    async def approve(self, sending: Sending) -> None:
        async def prepare() -> tuple[Prompt, None]:
            return questions.sending(self.agent, sending), None

        if Permission.MAIL_SEND not in self.policy.permissions:
            raise not_granted(self._grant, Permission.MAIL_SEND)
        await self._core.approvals.obtain(self._call, sending, prepare)
        self._may_send = True

    async def hand_over(self, message: str) -> None:
        core = self._core
        self._call.task = (await core.tasks.join(self._grant)).id
        if not (core.gate.held and core.gate.held.agent == self.agent):  # Otherwise it is asking again.
            core.gate.require_unpaused()
            core.prompts.require_free()
            core.prompts.count_interruption()
            core.gate.hold(Pause("handover", self.agent, message))
        await core.gate.until_open()

    async def ask_for(self, policy: Policy, arguments: Any, reason: str) -> Agent:
        async def prepare() -> tuple[Prompt, Policy]:
            return questions.more(self.agent, self.policy, policy, reason), policy

        core = self._core
        core.gate.require_sight()
        self._call.task = (await core.tasks.join(self._grant)).id
        await core.roster.widen(self.agent, await core.approvals.obtain(self._call, arguments, prepare))
        return await core.roster.get(self.agent)

    async def _dispatch(self, part: str, method: str, arguments: tuple[object, ...]) -> Any:
        core, call = self._core, self._call
        declared = signature(part, method)
        requirement = declared.requirement
        may_act = core.lease.is_with(call) if requirement and requirement.leased else call.operation.effect.changes
        if requirement is None or (requirement.acts and not may_act):
            raise TypeError(f"`{call.operation.name}` may not use {part}.{method}.")
        if requirement.permission:
            self.require(requirement.permission)
        target = await self._admission.admit(declared, arguments, self.holds.keys)
        if requirement.acts:
            window = target.window if target else None
            if target and part != "windows":
                await open_documents.admit(target, self.policy, self._send)
            arguments = await self._file_dialogs.admit(part, method, arguments, window, self.holds)
            arguments = await self._clipboard_guard.admit(part, method, arguments, target)
        send = partial(self._act if requirement.acts else self._send, part, method)
        return await self._filters.send(declared, arguments, target, send)

    def _admit(self) -> int:
        if self._call.interruption:
            raise self._call.interruption
        generation = self._core.gate.admit(self._call.generation)
        self._core.gate.require_sight()
        self._grant.require_current()
        return generation

    async def _send(self, part: str, method: str, arguments: tuple[object, ...] = ()) -> Any:
        return await self._core.supervisor.dispatch(part, method, arguments, self._admit(), self._deadline)

    async def _act(self, part: str, method: str, arguments: tuple[object, ...]) -> Any:
        core, call = self._core, self._call
        if self.policy.action_limit and not call.counted and part != "overlay":
            await core.roster.spend(self._grant)
            call.counted = True
        self._admit()
        core.gate.require_unpaused()
        is_real, used_before = part in INPUT_PARTS, call.used_devices
        delivers = call.sending = (part, method) not in _PREPARATIONS
        call.used_devices |= is_real or method == "lend"
        try:
            result = await self._send(part, method, arguments)
        except DesktopError as error:
            if error.delivery == "none":
                call.sending, call.used_devices = False, used_before
            elif call.operation.effect is Effect.WRITE:
                call.sending = False  # The connector's own account stands.
            if call.interruption:
                raise call.interruption from None
            raise
        call.sending = False
        call.sent |= delivers
        call.uncounted |= delivers
        if call.real_input_at is None:
            call.real_input_at = time.monotonic() if is_real else None
            core.takeover.wake()
        return result
