"""The one path that every request takes.

authenticate → gate → grant → approval → lease → record intent → act and verify → gate again → audit → reply
"""

import asyncio
import itertools
import logging
from contextlib import nullcontext
from functools import partial
from typing import Any

from msgspec.structs import replace

from agentic_desktop.broker import questions
from agentic_desktop.broker.call import Call, Peer
from agentic_desktop.broker.context import CallContext, asks_first, not_granted
from agentic_desktop.broker.core import Core
from agentic_desktop.broker.gate import paused
from agentic_desktop.broker.prompts import answers
from agentic_desktop.model.control import Prompt
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.envelope import SCHEMA, Reply, Request
from agentic_desktop.model.errors import Code, Delivery, DesktopError, Fault
from agentic_desktop.model.policies import OF_CONNECTORS
from agentic_desktop.model.product import COMMAND, VERSION
from agentic_desktop.model.status import AuditEntry
from agentic_desktop.model.text import quoted
from agentic_desktop.operations.agents import AgentCutOff, AgentGranted
from agentic_desktop.operations.catalog import OPERATIONS
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Changed, Effect
from agentic_desktop.operations.layer import Layer
from agentic_desktop.operations.support import locating, phrases
from agentic_desktop.operations.support.explaining import given, pinned, require_as_shown, spelled_out
from agentic_desktop.operations.support.memory import Memory
from agentic_desktop.operations.support.performing import perform
from agentic_desktop.sdk.worker import describe_bug

log = logging.getLogger(__name__)


class RequestPath:
    def __init__(self, core: Core, layer: Layer):
        self._core = core
        self._layer = layer
        self._roster = core.roster
        self._audit = core.audit
        self._calls = core.calls
        self._numbers = itertools.count(1)
        self._memories = core.memories
        # First, while the tasks that the stop ends are still known.
        core.gate.on_close.insert(0, self._end_generation)
        core.gate.on_hold.append(self._interrupt_all)
        core.settings.on_closing = self._interrupt_for_closing

    async def recover(self) -> None:
        self._numbers = itertools.count(await self._audit.recover())

    def next_id(self) -> str:
        return f"r{next(self._numbers)}"

    def refuse(self, error: DesktopError) -> Reply:
        """The reply to something that is not even a request."""
        return Reply(ok=False, request=self.next_id(), error=error.fault())

    async def answer(self, request: Request, peer: Peer) -> Reply:
        """The caller must send the reply without waiting on anything, or the last check is void."""
        operation = OPERATIONS.get(request.operation)
        if operation is None or request.schema != SCHEMA:
            unknown = f"schema {request.schema}" if operation else f"operation {quoted(request.operation)}"
            hint = f"See `{COMMAND} --help`. After an upgrade, quit and start the layer."
            return self.refuse(DesktopError(Code.INVALID, f"This broker ({VERSION}) has no {unknown}.", hint))
        call = peer.call = Call(
            self.next_id(), operation, peer, request.one_shot, request.remote, request.remote_pid or None
        )
        try:
            with self._calls.including(call):
                result = await self._carry_out(call, request)
        except DesktopError as cause:
            error = call.account_for(cause)
            self._record(call, str(error.code), error.delivery, error.fault())
            return Reply(ok=False, request=call.id, task=call.task, error=error.fault())
        finally:
            peer.call = None
        verification = result.verification if isinstance(result, Changed) else "verified"
        self._record(call, verification, "complete" if operation.effect.changes else "none", result)
        backend = self._core.supervisor.backend
        return Reply(ok=True, request=call.id, task=call.task, backend=backend, verification=verification, data=result)

    def disconnected(self, peer: Peer) -> None:
        peer.gone = True
        if peer.call:
            _cancel_if_orphaned(peer.call)
        self._core.lease.disconnected(peer)

    async def _carry_out(self, call: Call, request: Request) -> Any:
        arguments = call.arguments = call.operation.parse(request.arguments)
        call.deadline = call.began + arguments.timeout
        effect = call.operation.effect
        work = self._as_agent(call, arguments, request.token) if effect.gated else self._as_human(call, request)
        call.work = asyncio.create_task(work)
        _cancel_if_orphaned(call)
        alarm = asyncio.get_running_loop().call_at(call.deadline, lambda: call.interrupt(self._too_late(effect)))
        if effect is Effect.NARROW:
            alarm.cancel()
        await asyncio.wait([call.work])
        alarm.cancel()
        failure = None if call.work.cancelled() else call.work.exception()
        # Even an error can quote the screen, so nothing of a call outlives its generation.
        if call.generation is not None:
            self._core.gate.admit(call.generation)
        if call.interruption:
            raise call.interruption
        if isinstance(failure, DesktopError):
            raise failure
        if failure:
            log.error("%s: %s", call.operation.name, describe_bug(failure))
            raise DesktopError(Code.FAILED, f"The broker failed with {type(failure).__name__}.", "Its log says where.")
        return call.work.result()

    def _too_late(self, effect: Effect) -> DesktopError:
        if effect is Effect.ASK:
            message = "The human did not answer the prompt in time."
            return DesktopError(Code.APPROVAL_REQUIRED, message, "Ask again when they are there.")
        if effect.gated and self._core.gate.held:
            return paused(self._core.gate.held)
        return DesktopError(Code.TIMEOUT, "The call ran out of time.", "Allow it a longer `timeout`.")

    async def _as_human(self, call: Call, request: Request) -> Any:
        if request.remote:
            await self._roster.authenticate(request.token)
        answers.set(partial(setattr, call, "approval"))
        return await call.arguments.run(self._layer)

    async def _as_agent(self, call: Call, arguments: Any, token: str | None) -> Any:
        core, operation = self._core, call.operation
        grant = call.grant = await self._roster.authenticate(token)
        call.generation = core.gate.admit()
        context = CallContext(core, call, grant, self._memories[grant.agent])
        changes = operation.effect.changes
        if operation.needs:
            granted = [permission for permission in operation.needs if permission in grant.policy.permissions]
            unasked = [permission for permission in granted if permission not in grant.policy.ask]
            call.permission = (unasked or granted or operation.needs)[0]
            if not granted:
                raise not_granted(grant, call.permission)
            grant.require_current()
            core.gate.require_sight()
            call.task = (await core.tasks.join(grant)).id
            if asks_first(grant.policy, call.permission):
                approved = self._approved_subject if call.permission in OF_CONNECTORS else self._approved
                arguments, call.approved = await approved(call, context), True
        if changes:
            core.gate.require_unpaused()
        async with core.lease.held_by(call) if operation.effect is Effect.CHANGE else nullcontext():
            call.audit_row = self._audit.begin(self._entry(call, "started", "unknown" if changes else "none"))
            await asyncio.shield(call.audit_row)
            if operation.effect is Effect.WRITE and arguments.key:
                write, look = partial(perform, context, operation, arguments), partial(arguments.reconcile, context)
                return await core.journal.once(call, write, look)
            return await perform(context, operation, arguments)

    async def _approved(self, call: Call, context: CallContext) -> Any:
        """The arguments, bound to the window that the human was shown."""

        async def prepare() -> tuple[Prompt, tuple[Any, Window | None, list[str]]]:
            arguments = call.arguments
            arguments.check(context)
            if call.operation.effect.changes and (target := getattr(arguments, "ref", None)):
                arguments = replace(arguments, ref=await locating.to_ref(context, target, arguments.window))
            arguments, window = await pinned(context, arguments)
            words = spelled_out(arguments, context.memory)
            app = (await context.survey.window(window.id)).app if window else None
            subject = phrases.subject_of(call.operation, arguments, context.memory)
            action = phrases.action(call.operation, subject, app.label if app else None)
            facts, operated = questions.about_window(window), app if call.operation.effect.changes else None
            return questions.approval(context.agent, action, facts, words, operated), (arguments, window, words)

        arguments, shown, words = await self._core.approvals.obtain(call, call.arguments, prepare)
        await require_as_shown(context, arguments, shown)
        if spelled_out(arguments, context.memory) != words:  # A ref keeps its number when its label changes.
            raise _not_as_approved()
        return arguments

    async def _approved_subject(self, call: Call, context: Context) -> Any:
        """The arguments of a connector's call, bound to the facts that the human was shown."""

        async def prepare() -> tuple[Prompt, tuple[Any, tuple[str, ...], list[str]]]:
            call.arguments.check(context)
            arguments, facts = await call.arguments.settled_target(context)
            words = spelled_out(arguments, context.memory)
            action = phrases.action(call.operation, phrases.subject_of(call.operation, arguments, context.memory))
            return questions.approval(context.agent, action, facts, words), (arguments, facts, words)

        arguments, facts, words = await self._core.approvals.obtain(call, call.arguments, prepare)
        if (await arguments.settled_target(context))[1] != facts or spelled_out(arguments, context.memory) != words:
            raise _not_as_approved()
        return arguments

    def _record(self, call: Call, outcome: str, delivery: Delivery, reply: Any) -> None:
        core, effect = self._core, call.operation.effect
        if effect is Effect.REPORT:
            return
        entry = self._entry(call, outcome, delivery)
        if isinstance(reply, AgentGranted | AgentCutOff):
            entry = replace(entry, agent=reply.agent.name)
        self._audit.finish(call.audit_row, entry)
        if call.approval == "refused" and call.agent:
            core.health.count("corrections")
        if call.agent and (mode := core.settings.config.traces) != "off":
            in_full, failed_action = mode == "full" and not call.concealed, effect.changes and isinstance(reply, Fault)
            core.traces.keep(entry, call.arguments, reply, in_full, failed_action)
        if call.agent and effect.changes:
            self._account(call, entry, self._memories[call.agent])

    def _account(self, call: Call, entry: AuditEntry, memory: Memory) -> None:
        core = self._core
        if not (call.step or call.earlier_steps_sent):  # Steps are noted one by one.
            core.stops.note(entry)
        if entry.outcome == "verified":
            core.health.verified()
        if entry.delivery == "unknown" or (entry.delivery != "none" and memory.doubtful is not None):
            digest = hash(repr(given(call.arguments)) + call.operation.name)
            if digest == memory.doubtful:
                core.health.count("duplicate_writes")
            memory.doubtful = digest if entry.delivery == "unknown" else None

    def _entry(self, call: Call, outcome: str, delivery: Delivery) -> AuditEntry:
        return call.entry(call.operation, self._core, outcome, delivery, call.began)

    def _interrupt_all(self) -> None:
        if held := self._core.gate.held:
            for call in self._calls:
                if call.generation is not None and call.operation.needs:
                    call.interrupt(paused(held))

    def _interrupt_for_closing(self) -> None:
        error = DesktopError(Code.DENIED, "The human has just closed an application to all agents.", "Look again.")
        for call in self._calls:
            if call.generation is not None and call.operation.needs and call.permission not in OF_CONNECTORS:
                call.interrupt(error)
        self._core.lease.take_back(error)

    def _end_generation(self) -> None:
        running = [call for call in self._calls if call.generation is not None]
        self._core.stops.mark(self._core.tasks.running, [call.id for call in running])
        for call in running:
            call.interrupt(self._core.gate.refusal())
        self._core.applications.forget()
        for memory in self._memories.values():
            memory.forget()


def _not_as_approved() -> DesktopError:
    return DesktopError(Code.TARGET_STALE, "What the human approved has changed.", "Look, then ask again.")


def _cancel_if_orphaned(call: Call) -> None:
    if call.peer.gone and call.operation.effect not in (Effect.NARROW, Effect.REPORT):
        call.interrupt(DesktopError(Code.CANCELLED, "The client went away.", "Keep the connection open."))
