"""What one call has learnt of the desktop, before anything is filtered."""

import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from agentic_desktop.broker.applications import Applications, Source
from agentic_desktop.broker.scope.blanking import areas_to_blank
from agentic_desktop.broker.scope.handles import Handles
from agentic_desktop.broker.scope.levels import Levels, Rated, rate, sources_in
from agentic_desktop.model.applications import Application
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import Access
from agentic_desktop.operations.support.memory import Memory

Fetch = Callable[..., Awaitable[Any]]


class Survey:
    def __init__(
        self, levels: Levels, applications: Applications, memory: Memory, fetch: Fetch, control_pid: int | None
    ):
        self.levels = levels
        self._applications = applications
        self.memory = memory
        self.fetch = fetch
        self.control_pid = control_pid
        self.stack: dict[str, Rated] | None = None
        # Every window that this call has met, as it last was.
        self.windows: dict[str, Rated] = {}
        self.tray: dict[str, tuple[Application, Access]] = {}
        self.handles = Handles(memory)

    def allow(self, app: Application) -> None:
        """For the rest of this call."""
        self.levels, self.stack, self.windows, self.tray = self.levels.allowing(app), None, {}, {}

    async def window(self, window: str) -> Rated:
        if window not in self.windows and window not in await self.read_stack():
            raise DesktopError(Code.TARGET_STALE, "The window has closed.", "See `windows list`.")
        return self.windows[window]

    async def identify_all(self, sources: list[Source]) -> dict[Source, Application]:
        return await self._applications.identify(sources, partial(self.fetch, "apps", "installed"))

    async def identify(self, name: str, pid: int | None = None) -> Application:
        return (await self.identify_all([(name, pid)]))[name, pid]

    async def rate(self, stack: list[Window]) -> dict[str, Rated]:
        rated = rate(stack, await self.identify_all(sources_in(stack)), self.levels)
        self.windows |= rated
        return rated

    async def read_stack(self) -> dict[str, Rated]:
        return await self.take_stack(await self.fetch("windows", "stack"))

    async def take_stack(self, stack: list[Window]) -> dict[str, Rated]:
        rated = self.stack = await self.rate(stack)
        # One that is first seen minimized may still be on its way there.
        closed = {id_ for id_, each in rated.items() if each.is_closed and each.window.ordinary}
        memory, blanked = self.memory, areas_to_blank(rated.values())
        if (blanked, closed) != (memory.blanked, memory.closed_windows):
            memory.blanked, memory.closed_windows, memory.blanked_since = blanked, closed, time.monotonic()
        return rated
