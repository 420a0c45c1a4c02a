"""Asking the human. While a prompt is open no agent can act, so none can answer it."""

import asyncio
import itertools
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar

from msgspec.structs import replace

from agentic_desktop.broker.control_link import ControlLink
from agentic_desktop.broker.gate import Gate, paused
from agentic_desktop.broker.lease import Lease
from agentic_desktop.model.control import Answer, Prompt, Withdraw
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.product import COMMAND
from agentic_desktop.model.status import Approval, Pause

# Programs get this many prompts that are not allowed within the period, so that none can nag.
REFUSALS = 5
REFUSAL_SECONDS = 60.0
# Whether what runs now was asked for in the control, rather than by a program.
from_human: ContextVar[bool] = ContextVar("from_human", default=False)
# Told how each of its prompts stands, for the audit log.
answers: ContextVar[Callable[[Approval], None]] = ContextVar("answers", default=lambda _: None)
_ASKED_BY_PROGRAM = "A command asked for this. If that was not you, choose Deny."


class Prompts:
    def __init__(self, gate: Gate, lease: Lease, control: ControlLink):
        self._gate = gate
        self._lease = lease
        self._control = control
        self._numbers = itertools.count(1)
        self._open: tuple[int, asyncio.Future[bool]] | None = None
        self._refusals: deque[float] = deque(maxlen=REFUSALS)

    def require_free(self) -> None:
        if self._open:
            raise DesktopError(Code.BUSY, "Another prompt is waiting for the human.", "Ask again when it is answered.")
        nagging = len(self._refusals) == REFUSALS and time.monotonic() < self._refusals[0] + REFUSAL_SECONDS
        if nagging and not from_human.get():
            raise DesktopError(
                Code.BUSY, f"{REFUSALS} prompts were not allowed in the last minute.", "Wait, or use the tray."
            )

    def count_interruption(self) -> None:
        self._refusals.append(time.monotonic())

    async def ask(self, prompt: Prompt) -> None:
        """Returns only if the human allows it."""
        if not await self._control.ensure():
            raise DesktopError(Code.DISABLED, self._control.absence, f"Run `{COMMAND} start` inside the desktop.")
        self.require_free()
        allowed, by_program = False, not (from_human.get() or prompt.agents_words or prompt.by_agent)
        prompt = replace(prompt, footnote=f"{prompt.footnote} {_ASKED_BY_PROGRAM * by_program}".strip())
        try:
            async with self.agents_paused() as (number, answer):
                try:
                    if not answer.done():
                        self._control.send(replace(prompt, id=number))
                    answers.get()("unanswered")
                    allowed = await answer
                    answers.get()("allowed" if allowed else "refused")
                finally:
                    self._control.send(Withdraw(number))
        finally:
            # Even one that was given up before it showed has interrupted the agents.
            if not allowed and not from_human.get():
                self.count_interruption()
        if not allowed:
            raise DesktopError(
                Code.DENIED, "The human did not allow it.", "Do not ask again unless they say so.", declined=True
            )

    async def ask_to_delete(self, prompt: Prompt, deadline: float, done: str) -> None:
        """After access was cut off, which `done` says in any refusal. Such a call has no time limit of its own."""
        try:
            async with asyncio.timeout_at(deadline):
                return await self.ask(prompt)
        except TimeoutError:
            message = "The human did not answer the prompt in time."
            refusal = DesktopError(Code.APPROVAL_REQUIRED, message, "Ask again when they are there.")
        except DesktopError as error:
            refusal = error
        refusal.message, refusal.delivery = f"{done}, but nothing is deleted. {refusal.message}", "partial"
        raise refusal

    @asynccontextmanager
    async def agents_paused(self) -> AsyncIterator[tuple[int, asyncio.Future[bool]]]:
        """For the length of one question, ours or the desktop's. It gives the question's number and answer."""
        self.require_free()
        question = self._open = next(self._numbers), asyncio.get_running_loop().create_future()
        try:
            self._gate.mark_prompt(True)
            self._lease.take_back(paused(Pause("prompt")))
            await self._lease.vacated()
            yield question
        finally:
            self._open = None
            self._gate.mark_prompt(False)

    def answered(self, answer: Answer) -> None:
        if self._open and self._open[0] == answer.prompt and not self._open[1].done():
            self._open[1].set_result(answer.allowed)

    def refuse(self) -> None:
        if self._open:
            self.answered(Answer(self._open[0], allowed=False))
