"""Ending an agent's work when its grant runs out, whether or not it calls again."""

import asyncio
from contextlib import suppress

from agentic_desktop.broker.call import Call
from agentic_desktop.broker.gate import Gate
from agentic_desktop.broker.roster import Grant, Roster
from agentic_desktop.broker.running import RunningCalls
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.product import COMMAND

# A grant ends by the wall clock, which can be set, so no single timer would do.
LOOK_SECONDS = 0.5


class Expiry:
    def __init__(self, gate: Gate, roster: Roster, calls: RunningCalls):
        self._roster = roster
        self._calls = calls
        self._watches: dict[str, tuple[str, asyncio.Task[None]]] = {}
        self._checks: set[asyncio.Task[None]] = set()
        gate.on_close.append(self._forget)

    def watch(self, grant: Grant) -> None:
        """From an agent's first call until its time is up, or the layer is disabled."""
        expires, watching = self._watches.get(grant.agent, (None, None))
        if watching and expires == grant.expires and not watching.done():
            return
        if watching:
            self._watches.pop(grant.agent)[1].cancel()
        if grant.expires:
            self._watches[grant.agent] = grant.expires, asyncio.create_task(self._end_at_expiry(grant))

    def call_ended(self, call: Call) -> None:
        """The last action of a grant is still carried out in full."""
        if call.grant and call.grant.policy.action_limit and (call.counted or call.step or call.earlier_steps_sent):
            self._checks.add(check := asyncio.create_task(self._end_if_used_up(call.grant, self._work_of(call.grant))))
            check.add_done_callback(self._checks.discard)

    async def _end_at_expiry(self, grant: Grant) -> None:
        while True:
            try:
                grant.require_current()
            except DesktopError as expired:
                if (expires := await self._renewed_until(grant)) == grant.expires:
                    return self._calls.end(grant.agent, self._work_of(grant), expired)
                if expires is None:
                    return None
                grant = Grant(grant.agent, grant.policy, expires)
            await asyncio.sleep(LOOK_SECONDS)

    async def _renewed_until(self, grant: Grant) -> str | None:
        with suppress(DesktopError):  # A store that cannot be read renews nothing.
            return (await self._roster.get(grant.agent)).expires
        return grant.expires

    async def _end_if_used_up(self, grant: Grant, others: list[Call]) -> None:
        with suppress(DesktopError):  # It was removed, which has ended its work.
            is_used_up = (await self._roster.get(grant.agent)).actions_left == 0
            if is_used_up and not any(call.counted for call in self._work_of(grant)):
                hint = f"Use `ask` with `renew`, or the human can run `{COMMAND} agents update {grant.agent} --renew`."
                used_up = DesktopError(Code.DENIED, f"The grant of {grant.agent} is used up.", hint)
                self._calls.end(grant.agent, others, used_up)

    def _work_of(self, grant: Grant) -> list[Call]:
        """Not `ask`, with which it may be waiting for a renewal."""
        return [call for call in self._calls if call.agent == grant.agent and call.operation.needs]

    def _forget(self) -> None:
        while self._watches:
            self._watches.popitem()[1][1].cancel()
