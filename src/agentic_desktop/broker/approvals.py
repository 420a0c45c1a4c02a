"""The human's leave for one call, where a policy says to ask each time, and for each mail, or for an application."""

import asyncio
import hashlib
import itertools
import secrets
import time
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import msgspec

from agentic_desktop.broker.call import Call
from agentic_desktop.broker.gate import Gate
from agentic_desktop.broker.prompts import Prompts
from agentic_desktop.model.control import Prompt
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.operations.declaration import Arguments

_Subject = TypeVar("_Subject")
WAIT_SECONDS = 45.0
# How long the prompt stays open, and how long after that its answer holds.
PROMPT_SECONDS = 120.0
ANSWER_SECONDS = 120.0


@dataclass
class _Approval:
    id: str
    # It ends with None if the human allows it.
    asking: asyncio.Task[DesktopError | None]
    expires: float
    subject: object


class Approvals:
    """Each is bound to an agent, its task, an operation, the arguments and their target, and is used once."""

    def __init__(self, gate: Gate, prompts: Prompts):
        self._prompts = prompts
        self._numbers = itertools.count(1)
        self._open: dict[bytes, _Approval] = {}
        gate.on_close.append(self._void)

    async def obtain(
        self, call: Call, arguments: Any, prepare: Callable[[], Awaitable[tuple[Prompt, _Subject]]]
    ) -> _Subject:
        """`prepare` words the question, the first time, and settles what it is about. That is returned."""
        bound = msgspec.structs.replace(arguments, timeout=0) if isinstance(arguments, Arguments) else arguments
        asked = call.agent, call.task, call.operation.name, bound
        key, now = hashlib.sha256(msgspec.json.encode(asked)).digest(), time.monotonic()
        self._open = {digest: approval for digest, approval in self._open.items() if approval.expires > now}
        if key not in self._open:
            prompt, subject = await prepare()
            if key not in self._open:
                self._open[key] = self._begin(self._ask(prompt), subject)
        return cast(_Subject, await self._answer(call, key, call.deadline))

    async def obtain_for_good(
        self, call: Call, prompt: Prompt, remember: Callable[[bool], Awaitable[None]], deadline: float
    ) -> None:
        """For a question whose answer is kept elsewhere, even if it comes after the call has ended."""

        async def ask() -> DesktopError | None:
            refusal = await self._ask(prompt)
            try:
                if refusal is None or refusal.details.get("declined"):
                    await remember(refusal is None)
            except DesktopError as failure:
                return failure
            return refusal

        key = secrets.token_bytes()
        self._open[key] = self._begin(ask(), None)
        await self._answer(call, key, deadline)

    def _begin(self, asking: Coroutine[Any, Any, DesktopError | None], subject: object) -> _Approval:
        expires = time.monotonic() + PROMPT_SECONDS + ANSWER_SECONDS
        return _Approval(f"a{next(self._numbers)}", asyncio.create_task(asking), expires, subject)

    async def _answer(self, call: Call, key: bytes, deadline: float) -> object:
        approval, call.approval = self._open[key], "unanswered"
        # The rest of the call's time is for the action.
        await asyncio.wait([approval.asking], timeout=min(WAIT_SECONDS, (deadline - time.monotonic()) * 2 / 3))
        if not approval.asking.done():
            hint = f"Use `wait approval {approval.id}`, then make the same call again."
            raise DesktopError(Code.APPROVAL_REQUIRED, "The human has been asked.", hint, approval=approval.id)
        if self._open.get(key) is not approval:
            raise DesktopError(Code.DENIED, "Another call has used that approval.", "Call again to ask again.")
        del self._open[key]
        if refusal := approval.asking.result():
            call.approval = "refused" if refusal.code == Code.DENIED else None
            raise refusal
        call.approval = "allowed"
        return approval.subject

    async def answer_to(self, approval_id: str) -> None:
        """Returns once the human has allowed it."""
        approval = next((found for found in self._open.values() if found.id == approval_id.lower()), None)
        if approval:
            await asyncio.wait([approval.asking])
        if approval is None or approval.asking.cancelled():
            raise DesktopError(Code.NOT_FOUND, f"The approval {approval_id} is used or void.", "Make the call again.")
        if refusal := approval.asking.result():
            raise refusal

    async def _ask(self, prompt: Prompt) -> DesktopError | None:
        try:
            await asyncio.wait_for(self._prompts.ask(prompt), PROMPT_SECONDS)
        except TimeoutError:
            return DesktopError(Code.DENIED, "The human did not answer.", "Ask again when they are there.")
        except DesktopError as refusal:
            return refusal
        return None

    def _void(self) -> None:
        while self._open:
            self._open.popitem()[1].asking.cancel()
