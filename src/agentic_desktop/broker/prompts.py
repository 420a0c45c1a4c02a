"""Asking the human. While a prompt is open no agent can act, so none can answer it."""

import asyncio
import itertools
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from msgspec.structs import replace

from agentic_desktop.broker.control_link import ControlLink
from agentic_desktop.broker.gate import Gate, paused
from agentic_desktop.broker.lease import Lease
from agentic_desktop.model.control import Answer, Prompt, Withdraw
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.product import COMMAND

# Programs get this many prompts that are not allowed within the period, so that none can nag.
REFUSALS = 5
REFUSAL_SECONDS = 60.0


class Prompts:
    def __init__(self, gate: Gate, lease: Lease, control: ControlLink):
        self._gate = gate
        self._lease = lease
        self._control = control
        self._numbers = itertools.count(1)
        self._open: tuple[int, asyncio.Future[bool]] | None = None
        self._refusals: deque[float] = deque(maxlen=REFUSALS)

    def require_free(self, from_human: bool = False) -> None:
        if self._open:
            raise DesktopError(Code.BUSY, "Another prompt is waiting for the human.", "Ask again when it is answered.")
        nagging = len(self._refusals) == REFUSALS and time.monotonic() < self._refusals[0] + REFUSAL_SECONDS
        if nagging and not from_human:
            raise DesktopError(
                Code.BUSY, f"{REFUSALS} prompts were not allowed in the last minute.", "Wait, or use the tray."
            )

    async def ask(self, prompt: Prompt, from_human: bool = False) -> None:
        """Returns only if the human allows it."""
        if not await self._control.ensure():
            raise DesktopError(Code.DISABLED, self._control.absence, f"Run `{COMMAND} start` inside the desktop.")
        self.require_free(from_human)
        allowed = False
        try:
            async with self.agents_paused() as (number, answer):
                try:
                    if not answer.done():
                        self._control.send(replace(prompt, id=number))
                    allowed = await answer
                finally:
                    self._control.send(Withdraw(number))
        finally:
            # Even one that was given up before it showed has interrupted the agents.
            if not allowed and not from_human:
                self._refusals.append(time.monotonic())
        if not allowed:
            raise DesktopError(Code.DENIED, "The human did not allow it.", "Do not ask again unless they say so.")

    @asynccontextmanager
    async def agents_paused(self) -> AsyncIterator[tuple[int, asyncio.Future[bool]]]:
        """For the length of one question, ours or the desktop's. It gives the question's number and answer."""
        self.require_free(from_human=True)
        question = self._open = next(self._numbers), asyncio.get_running_loop().create_future()
        try:
            self._gate.pause(True)
            self._lease.take_back(paused())
            await self._lease.vacated()
            yield question
        finally:
            self._open = None
            self._gate.pause(False)

    def answered(self, answer: Answer) -> None:
        if self._open and self._open[0] == answer.prompt and not self._open[1].done():
            self._open[1].set_result(answer.allowed)

    def refuse(self) -> None:
        if self._open:
            self.answered(Answer(self._open[0], allowed=False))
