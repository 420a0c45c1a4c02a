"""The one path that every request takes. For an agent's call, `agent_path` has the steps up to "act and verify".

authenticate → gate → grant → approval → lease → record intent → act and verify → gate again → audit → reply
"""

import asyncio
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from msgspec.structs import replace

from agentic_desktop.broker.approval.prompts import report_answer, unanswered
from agentic_desktop.broker.calls.agent_path import AgentPath
from agentic_desktop.broker.calls.diagnostics import Diagnostics
from agentic_desktop.broker.state import Call, Gate, Peer, RunningCalls
from agentic_desktop.broker.state.gate import paused
from agentic_desktop.broker.state.running_calls import cancel_if_orphaned
from agentic_desktop.broker.storage import AgentRegistry, Grant
from agentic_desktop.model.envelope import SCHEMA, Reply, Request
from agentic_desktop.model.errors import Code, Delivery, DesktopError
from agentic_desktop.model.product import COMMAND, VERSION
from agentic_desktop.model.text import quoted
from agentic_desktop.operations.catalog import OPERATIONS
from agentic_desktop.operations.declaration import Effect, Operation
from agentic_desktop.operations.execution import window_news
from agentic_desktop.operations.layer import Layer, caller, offered_token
from agentic_desktop.operations.results import Changed
from agentic_desktop.sdk.worker import describe_bug

log = logging.getLogger(__name__)


@dataclass
class RequestPath:
    _next_id: Callable[[], str]
    _calls: RunningCalls
    # Each desktop's path by its gate, and the path that a grant leads to.
    _paths: Mapping[Gate | None, AgentPath]
    _path_for: Callable[[Grant], AgentPath]
    _layer: Layer
    _registry: AgentRegistry
    _diagnostics: Diagnostics
    _background: set[asyncio.Task[None]] = field(default_factory=set)

    def refuse(self, error: DesktopError) -> Reply:
        """The reply to something that is not a valid request."""
        return Reply(ok=False, request=self._next_id(), error=error.fault())

    async def answer(self, request: Request, peer: Peer) -> Reply:
        """The caller must send the reply without awaiting anything first, or the gate could close unnoticed."""
        operation = OPERATIONS.get(request.operation)
        if operation is None or request.schema != SCHEMA:
            unknown = f"schema {request.schema}" if operation else f"operation {quoted(request.operation)}"
            hint = f"See `{COMMAND} --help`. After an upgrade, quit and start the layer."
            return self.refuse(DesktopError(Code.INVALID, f"This broker ({VERSION}) has no {unknown}.", hint))
        return await self._answer(Call(self._next_id(), operation, request, peer))

    async def within(self, script: Call, operation: Operation[Any, Any], arguments: dict[str, Any]) -> Any:
        """The result of a request that a script makes, with its own token and connection."""
        script.work.require_uninterrupted()
        request = replace(script.request, operation=operation.name, arguments=arguments)
        call = Call(self._next_id(), operation, request, script.peer)
        answering = asyncio.create_task(self._answer(call))
        try:
            await asyncio.wait([answering])
        except asyncio.CancelledError:
            call.work.interrupt(script.work.interruption or DesktopError(Code.CANCELLED, "Its script has ended.", ""))
            await asyncio.wait([answering])
        reply = answering.result()
        if operation.effect.changes:
            outcome: tuple[str, Delivery]
            outcome = (reply.error.code, reply.error.delivery) if reply.error else (str(reply.verification), "complete")
            script.delivery.actions.add(operation.name, *outcome)
        script.work.require_uninterrupted()
        if reply.error:
            raise DesktopError.from_fault(reply.error)
        return reply.data

    def in_background(
        self,
        starter: Call,
        operation: Operation[Any, Any],
        arguments: dict[str, Any],
        on_end: Callable[[DesktopError | None], None],
    ) -> None:
        """Start a request with that call's token. It has no connection, so only its own end or a stop ends it."""

        async def answer() -> None:
            request = replace(starter.request, operation=operation.name, arguments=arguments)
            fault = (await self._answer(Call(self._next_id(), operation, request, Peer(None)))).error
            on_end(DesktopError.from_fault(fault) if fault else None)

        self._background.add(task := asyncio.create_task(answer()))
        task.add_done_callback(self._background.discard)

    async def _answer(self, call: Call) -> Reply:
        operation = call.operation
        try:
            with self._calls.including(call):
                await self._run(call)
                result = await self._checked_result(call)
        except DesktopError as cause:
            if call.step:
                error = call.delivery.error_for_batch(cause, call.step.number, call.step.total)
            else:
                error = call.delivery.error_for_call(cause)
            if call.window_news and error.code in window_news.EXPLAINED:
                error = call.window_news.explain(error)
            self._record(call, str(error.code), error.delivery, error.fault())
            return Reply(ok=False, request=call.id, task=call.task, error=error.fault())
        verification = result.verification if isinstance(result, Changed) else "verified"
        self._record(call, verification, "complete" if operation.effect.changes else "none", result)
        backend = self._paths[call.gate].audit.backend()
        return Reply(ok=True, request=call.id, task=call.task, backend=backend, verification=verification, data=result)

    async def _run(self, call: Call) -> None:
        """Run the call until it ends, is interrupted or times out. One that narrows access never times out."""
        call.arguments, effect = call.operation.parse(call.request.arguments), call.operation.effect
        call.deadline = call.began + call.arguments.timeout
        call.work.task = asyncio.create_task(self._run_gated(call) if effect.gated else self._run_ungated(call))
        cancel_if_orphaned(call)
        timer = asyncio.get_running_loop().call_at(call.deadline, lambda: call.work.interrupt(self._timeout(call)))
        if effect is Effect.NARROW:
            timer.cancel()
        await asyncio.wait([call.work.task])
        timer.cancel()

    async def _run_gated(self, call: Call) -> Any:
        call.authorization.grant = await self._registry.authenticate(call.request.token)
        return await self._path_for(call.grant).run(call)

    async def _run_ungated(self, call: Call) -> Any:
        offered_token.set(call.request.token)
        if call.request.remote or call.operation.needs_token:
            caller.set((await self._registry.authenticate(call.request.token)).agent)
        report_answer.set(partial(setattr, call.authorization, "answer"))
        return await call.arguments.run(self._layer)

    async def _checked_result(self, call: Call) -> Any:
        task = call.work.task
        assert task is not None
        if call.agent and call.generation is not None and not call.work.interruption:
            await self._paths[call.gate].paste_watch.check(call.agent)
        failure = None if task.cancelled() else task.exception()
        # Even an error can quote the screen, so nothing of a call outlives its generation.
        if call.gate:
            call.gate.admit(call.generation)
        call.work.require_uninterrupted()
        if isinstance(failure, DesktopError):
            raise failure
        if failure:
            log.error("%s: %s", call.operation.name, describe_bug(failure))
            message = f"The broker failed with {type(failure).__name__}."
            raise DesktopError(Code.FAILED, message, "This is a bug. Report it with the layer's log.")
        return task.result()

    def _timeout(self, call: Call) -> DesktopError:
        effect = call.operation.effect
        if effect is Effect.ASK:
            return unanswered()
        if call.gate and call.gate.user_pause:
            return paused(call.gate.user_pause)
        message = f"`{call.operation.name}` timed out after {call.arguments.timeout:g} seconds."
        return DesktopError(Code.TIMEOUT, message, "Allow it a longer `timeout`.")

    def _record(self, call: Call, outcome: str, delivery: Delivery, reply: object) -> None:
        if call.operation.effect is not Effect.REPORT:
            entry = self._paths[call.gate].audit.finish(call, outcome, delivery, reply)
            if call.agent:
                self._diagnostics.record(call, entry, reply)
