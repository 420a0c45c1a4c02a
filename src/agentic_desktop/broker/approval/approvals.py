"""The one route by which the user approves something in an agent's call."""

import asyncio
import hashlib
import itertools
import time
from dataclasses import dataclass
from typing import TypeVar, cast

import msgspec

from agentic_desktop.broker.approval.prompts import Prompts
from agentic_desktop.broker.approval.requests import ApprovalRequest
from agentic_desktop.broker.state import Call, Gate, RunningCalls
from agentic_desktop.model.control import Prompt
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Arguments

_Request = TypeVar("_Request", bound=ApprovalRequest)
# The longest that a call waits for the answer before it fails with `approval_required`.
WAIT_SECONDS = 45.0
# How long the prompt stays open, and how long after that its answer holds.
PROMPT_SECONDS = 120.0
ANSWER_SECONDS = 120.0


@dataclass
class _Approval:
    id: str
    request: ApprovalRequest
    # Its result is the refusal, or None if the user allows it.
    asking: asyncio.Task[DesktopError | None]
    expires: float


class Approvals:
    """An approval is bound to an agent, its task, an operation and the request's subject, and is used once."""

    def __init__(self, gate: Gate, calls: RunningCalls, prompts: Prompts):
        self._leases = calls.leases
        self._prompts = prompts
        self._numbers = itertools.count(1)
        self._open: dict[bytes, _Approval] = {}
        gate.on_close.append(self._cancel_all)

    async def obtain(self, call: Call, context: Context, request: _Request) -> _Request:
        """Ask the user, wait without the lease, and check that what they saw is still true.

        Returns the request that they allowed. If this call repeats an earlier one, that is the earlier call's.
        """
        key, now = _key(call, request.subject), time.monotonic()
        self._open = {digest: approval for digest, approval in self._open.items() if approval.expires > now}
        if key not in self._open:
            prompt = await request.prepare(context)
            if key not in self._open:  # An equal call may have asked meanwhile.
                asking = asyncio.create_task(self._ask(prompt, request))
                expires = time.monotonic() + PROMPT_SECONDS + ANSWER_SECONDS
                self._open[key] = _Approval(f"a{next(self._numbers)}", request, asking, expires)
        async with self._leases[call.gate].suspended(call):
            allowed = await self._use(call, key, request.deadline(call))
        await allowed.recheck(context)
        return cast(_Request, allowed)

    async def wait_for(self, approval_id: str) -> None:
        """Return once the user has allowed it, without using it up."""
        approval = next((found for found in self._open.values() if found.id == approval_id.lower()), None)
        if approval:
            await asyncio.wait([approval.asking])
        if approval is None or approval.asking.cancelled():
            message = f"The approval {approval_id} was already used, or is no longer valid."
            raise DesktopError(Code.NOT_FOUND, message, "Make the call again.")
        if refusal := approval.asking.result():
            raise refusal

    async def _use(self, call: Call, key: bytes, deadline: float) -> ApprovalRequest:
        approval, call.authorization.answer = self._open[key], "unanswered"
        # The last third of the time is left for the action.
        await asyncio.wait([approval.asking], timeout=min(WAIT_SECONDS, (deadline - time.monotonic()) * 2 / 3))
        if not approval.asking.done():
            hint = f"Use `wait approval {approval.id}`, then make the same call again."
            raise DesktopError(
                Code.APPROVAL_REQUIRED, "The user has been asked to allow this.", hint, approval=approval.id
            )
        if self._open.get(key) is not approval:
            raise DesktopError(Code.DENIED, "Another call has used that approval.", "Call again to ask again.")
        del self._open[key]
        if refusal := approval.asking.result():
            call.authorization.answer = "refused" if refusal.code == Code.DENIED else None
            raise refusal
        call.authorization.answer = "allowed"
        return approval.request

    async def _ask(self, prompt: Prompt, request: ApprovalRequest) -> DesktopError | None:
        refusal = None
        try:
            await asyncio.wait_for(self._prompts.ask(prompt), PROMPT_SECONDS)
        except TimeoutError:
            return DesktopError(Code.DENIED, "The user did not answer the prompt.", "Ask again when they are there.")
        except DesktopError as error:
            refusal = error
        try:
            if refusal is None or refusal.details.get("declined"):
                await request.answered(allowed=refusal is None)
        except DesktopError as failure:
            return failure
        return refusal

    def _cancel_all(self) -> None:
        while self._open:
            self._open.popitem()[1].asking.cancel()


def _key(call: Call, subject: object) -> bytes:
    if isinstance(subject, Arguments):  # A repeated call may have another timeout.
        subject = msgspec.structs.replace(subject, timeout=0)
    return hashlib.sha256(msgspec.json.encode((call.agent, call.task, call.operation.name, subject))).digest()
