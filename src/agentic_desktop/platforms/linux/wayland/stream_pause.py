"""Pausing the screen's streams while nobody looks, so that the compositor has its time for keys."""

import asyncio
import time
from typing import Protocol

# The streams resume this long after the last call of `extend`.
PAUSE_SECONDS = 0.3
# After a screenshot, more are likely.
WANTED_SECONDS = 1.0


class Pausable(Protocol):
    def set_paused(self, paused: bool) -> None: ...


class StreamPause:
    def __init__(self) -> None:
        self._paused: tuple[Pausable, asyncio.TimerHandle] | None = None
        self._wanted_at = -float("inf")

    def extend(self, streams: Pausable) -> None:
        if self._paused and self._paused[0] is streams:
            self._paused[1].cancel()
        elif time.monotonic() < self._wanted_at + WANTED_SECONDS:
            return
        else:
            self._resume()
            streams.set_paused(True)
        self._paused = streams, asyncio.get_running_loop().call_later(PAUSE_SECONDS, self._resume)

    def end(self) -> None:
        """Call it before taking a frame."""
        self._wanted_at = time.monotonic()
        self._resume()

    def _resume(self) -> None:
        if self._paused:
            (streams, timer), self._paused = self._paused, None
            timer.cancel()
            streams.set_paused(False)
