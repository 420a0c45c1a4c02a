"""What Xwayland knows of its windows and the compositor does not tell."""

from contextlib import suppress
from functools import cached_property

import psutil
import xcffib

from agentic_desktop.model.desktop import Window
from agentic_desktop.platforms.linux.freedesktop.processes import program_of
from agentic_desktop.platforms.linux.freedesktop.programs import Programs
from agentic_desktop.platforms.linux.x11.server import XServer
from agentic_desktop.platforms.linux.x11.toplevels import Toplevels
from agentic_desktop.platforms.linux.x11.windows import X11Windows

TIMEOUT = 0.5


class Xwayland:
    def __init__(self, programs: Programs):
        self._programs = programs

    def windows(self) -> list[Window] | None:
        """None if it is not running. Connecting would start it."""
        if "_server" in vars(self) or any(program_of(pid) == "Xwayland" for pid in psutil.pids()):
            with suppress(OSError, xcffib.ConnectionException):
                return self._toplevels.stack()
        return None

    async def catch_up(self, window: int | None = None) -> None:
        """By default for the one that has the focus. Xwayland lags, most of all when it has a keymap to compile."""
        name = hex(window) if window else next((each.id for each in self.windows() or () if each.focused), None)
        with suppress(OSError, xcffib.ConnectionException):
            for _ in range(2) if name else ():  # The first ping may be read before the input.
                await self._windows.catch_up(str(name), TIMEOUT)

    @cached_property
    def _server(self) -> XServer:
        return XServer()

    @cached_property
    def _toplevels(self) -> Toplevels:
        return Toplevels(self._server, self._programs)

    @cached_property
    def _windows(self) -> X11Windows:
        return X11Windows(self._server, self._toplevels)
