"""The windows and applications that one call has seen, unfiltered, each with the agent's level."""

import time

from agentic_desktop.broker.scope.applications import Applications, Source
from agentic_desktop.broker.scope.blanking import areas_to_blank, may_cover
from agentic_desktop.broker.scope.handles import Handles
from agentic_desktop.broker.scope.levels import Levels, ScopedWindow, sources_in, with_levels
from agentic_desktop.model.applications import Application
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import Access
from agentic_desktop.operations.agent_view import AgentView
from agentic_desktop.sdk.proxy import Parts

# A reading of the windows is trusted for this long, so that a quick call needs only one.
FRESH_SECONDS = 0.05


class CallScope:
    def __init__(
        self, levels: Levels, applications: Applications, view: AgentView, parts: Parts, control_pid: int | None
    ):
        self.levels = levels
        self._applications = applications
        self.program_of = applications.program_of
        self.view = view
        self.parts = parts
        self.control_pid = control_pid
        self.stack: dict[str, ScopedWindow] | None = None
        # Every window that this call has seen, as it last was.
        self.windows: dict[str, ScopedWindow] = {}
        # What this call has listed that has no window: tray items and media players, by their ids.
        self.items: dict[str, tuple[Application, Access]] = {}
        self.handles = Handles(view)
        self._read_at = 0.0

    def allow(self, app: Application) -> None:
        """Let the agent operate this application for the rest of the call."""
        self.levels, self.stack, self.windows, self.items = self.levels.allowing(app), None, {}, {}

    async def window(self, window: str) -> ScopedWindow:
        if window not in self.windows and window not in await self.read_stack():
            raise DesktopError(Code.TARGET_STALE, "The window has closed.", "See `windows list`.")
        return self.windows[window]

    async def has_become_closed(self, window: str) -> bool:
        """Whether it is closed to the agent by now, as when an editor has opened a file of secrets in it."""
        if time.monotonic() > self._read_at + FRESH_SECONDS:
            await self.read_stack()
        return self.windows[window].is_closed

    async def identify_all(self, sources: list[Source]) -> dict[Source, Application]:
        return await self._applications.identify(sources, self.parts.apps.installed)

    async def identify(self, name: str, pid: int | None = None) -> Application:
        return (await self.identify_all([(name, pid)]))[name, pid]

    async def with_levels(self, stack: list[Window]) -> dict[str, ScopedWindow]:
        scoped = with_levels(stack, await self.identify_all(sources_in(stack)), self.levels)
        self.windows |= scoped
        return scoped

    async def read_stack(self) -> dict[str, ScopedWindow]:
        return await self.take_stack(await self.parts.windows.stack())

    async def take_stack(self, stack: list[Window]) -> dict[str, ScopedWindow]:
        self._read_at = time.monotonic()
        scoped = self.stack = await self.with_levels(stack)
        shown = (each.window for each in scoped.values() if each.window.ordinary and not each.is_closed)
        listed = [w for w in shown if not w.protected and (w.pid is None or w.pid != self.control_pid)]
        self.view.note_windows(scoped, listed, self.levels)
        # One that is first seen minimized may still be on its way there.
        closed = {id_ for id_, each in scoped.items() if each.is_closed and each.window.ordinary}
        view, blanked = self.view, areas_to_blank(scoped.values(), {})
        windows = (each.window for each in scoped.values() if blanked)
        covers = {window.bounds for window in windows if may_cover(window, scoped.values(), {})}
        if (blanked, closed, covers) != view.blanking:
            view.blanking, view.blanked_since = (blanked, closed, covers), time.monotonic()
        return scoped
