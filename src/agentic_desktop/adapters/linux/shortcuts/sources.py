"""Choosing where the bindings are read. LXQt may run with KWin or Sway, so there can be several places."""

from collections.abc import Mapping
from typing import Protocol

from agentic_desktop.adapters.linux.shortcuts import gsettings, plasma
from agentic_desktop.adapters.linux.shortcuts.lxqt import LxqtShortcuts
from agentic_desktop.adapters.linux.shortcuts.sway import SwayShortcuts
from agentic_desktop.adapters.linux.shortcuts.xfce import XfceShortcuts
from agentic_desktop.freedesktop.bus import Bus, BusError
from agentic_desktop.freedesktop.desktop_names import desktop_names
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.keys import Chord

_IN_GSETTINGS = {"gnome": gsettings.of_gnome, "x-cinnamon": gsettings.of_cinnamon, "mate": gsettings.of_mate}


class _Source(Protocol):
    async def ending_the_session(self) -> list[Chord]: ...


class Bindings:
    def __init__(self, backend: str, environ: Mapping[str, str]):
        self._environ = environ
        self._names = desktop_names(environ)
        self._sources: list[_Source] = [
            gsettings.StoredShortcuts(read, environ) for name, read in _IN_GSETTINGS.items() if name in self._names
        ]
        if "lxqt" in self._names:
            self._sources.append(LxqtShortcuts(environ))
        if backend == "sway":
            self._sources.append(SwayShortcuts())

    async def add_those_on(self, bus: Bus) -> None:
        if await bus.owner(plasma.NAME):
            self._sources.append(plasma.PlasmaShortcuts(bus, self._environ))
        if "xfce" in self._names:
            self._sources.append(XfceShortcuts(bus))

    async def ending_the_session(self) -> list[Chord]:
        try:
            return [chord for source in self._sources for chord in await source.ending_the_session()]
        except (BusError, OSError, EOFError):
            message = "The desktop does not say which shortcuts lock the screen, so none was sent."
            raise DesktopError(Code.FAILED, message, "Try again, or use the menu.") from None
