"""Finding out that an application's main loop has come round. It reads no content."""

import asyncio
import time

from agentic_desktop.adapters.linux.atspi.bus import ROOT, Application, Link, RefusedError, reach
from agentic_desktop.adapters.linux.atspi.registry import Registry
from agentic_desktop.model.errors import DesktopError

# So many answers in a row, each this quick, show that nothing is queued. Some events, such as releases, cost nothing.
IDLE_ANSWERS, IDLE_SECONDS = 5, 0.0007


class Echo:
    def __init__(self) -> None:
        self._connection: tuple[Link, Registry] | None = None

    async def begin(self) -> None:
        if reached := await reach():
            self._connection = reached[0], Registry(reached[0])

    async def answers(self, pid: int | None, events: int, patience: float) -> bool | None:
        """After it was sent this many events. None if the process cannot be asked."""
        if self._connection is None:
            return None
        bus, registry = self._connection
        try:
            names = await registry.names_of(pid)
        except (RefusedError, DesktopError):
            return None
        try:
            async with asyncio.timeout(patience):
                if names:
                    await _until_idle(Application(bus, names[0]), events)
        except RefusedError:
            return None
        except (TimeoutError, DesktopError):
            return False
        return True if names else None


async def _until_idle(app: Application, events: int) -> None:
    """GTK takes one event in each turn of its loop and answers in between, so one answer proves little."""
    quick = 0
    for _ in range(events + 2):
        asked = time.monotonic()
        await app.call(ROOT, "Accessible", "GetRole")
        quick = quick + 1 if time.monotonic() - asked < IDLE_SECONDS else 0
        if quick == IDLE_ANSWERS:
            return
