"""The applications that windows, notifications and tray items belong to."""

from collections.abc import Awaitable, Callable, Iterable

from agentic_desktop.model.applications import Application
from agentic_desktop.model.desktop import App
from agentic_desktop.operations.context import if_supported

# A name as the desktop gives it, and the process that it came from.
Source = tuple[str, int | None]
_MAX_KNOWN = 2000


class Applications:
    """A cache for one generation. Listing the installed applications is slow, so only a new name causes that."""

    def __init__(self, program_of: Callable[[int | None], str]):
        self.program_of = program_of
        self._installed: list[App] | None = None
        self._names: set[str] = set()
        self._known: dict[Source, Application] = {}
        self._by_name: dict[str, Application] = {}

    def forget(self) -> None:
        """Clear the cache. `known_as` keeps working, for the audit entries of the calls that a stop interrupted."""
        self._installed, self._names, self._known = None, set(), {}

    async def identify(
        self, sources: Iterable[Source], list_installed: Callable[[], Awaitable[list[App]]]
    ) -> dict[Source, Application]:
        found = {source: self._known.get(source) for source in sources}
        new = [source for source, app in found.items() if app is None]
        names = {name.casefold() for name, _ in new}
        if (installed := self._installed) is None or not names <= self._names:
            installed = self._installed = await if_supported(list_installed(), [])
            self._names = self._names.union(names, *(app.names for app in installed))
        if len(self._known) > _MAX_KNOWN:
            self._known, self._by_name = {}, {}
        for name, pid in new:
            app = Application.named(name, installed, self.program_of(pid))
            found[name, pid] = self._known[name, pid] = self._by_name[name] = app
        return {source: app for source, app in found.items() if app}

    def known_as(self, name: str) -> Application | None:
        return self._by_name.get(name)
