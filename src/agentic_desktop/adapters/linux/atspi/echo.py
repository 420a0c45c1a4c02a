"""Finding out that an application's main loop has come round. It reads no content."""

import asyncio

from agentic_desktop.adapters.linux.atspi.bus import ROOT, Application, Link, RefusedError, reach
from agentic_desktop.adapters.linux.atspi.registry import Registry
from agentic_desktop.model.errors import DesktopError


class Echo:
    def __init__(self) -> None:
        self._connection: tuple[Link, Registry] | None = None

    async def begin(self) -> None:
        if reached := await reach():
            self._connection = reached[0], Registry(reached[0])

    async def answers(self, pid: int | None, patience: float) -> bool | None:
        """None if the process cannot be asked."""
        if self._connection is None:
            return None
        bus, registry = self._connection
        try:
            names = await registry.names_of(pid)
        except (RefusedError, DesktopError):
            return None
        try:
            async with asyncio.timeout(patience):
                # The first answer may come in the same turn of its loop as the input, and before it.
                for name in names[:1] * 2:
                    await Application(bus, name).call(ROOT, "Accessible", "GetRole")
        except RefusedError:
            return None
        except (TimeoutError, DesktopError):
            return False
        return True if names else None
