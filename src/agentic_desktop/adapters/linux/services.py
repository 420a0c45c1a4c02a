"""The parts that are the same whatever the display server, since they go through the session bus or other programs."""

import os
import shutil
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from typing import cast

from agentic_desktop.adapters.linux import programs
from agentic_desktop.adapters.linux.apps import DesktopEntries
from agentic_desktop.adapters.linux.banners import WindowsWithBanners
from agentic_desktop.adapters.linux.choosers import WindowsWithChoosers
from agentic_desktop.adapters.linux.klipper import WindowsWithKlipper
from agentic_desktop.adapters.linux.notifications import OverheardNotifications
from agentic_desktop.adapters.linux.settings import DesktopSettings
from agentic_desktop.adapters.linux.shortcuts.sources import Bindings
from agentic_desktop.adapters.linux.tray import WATCHER, StatusNotifiers
from agentic_desktop.freedesktop import gnome_extension, kwin
from agentic_desktop.freedesktop.bus import Bus, BusError
from agentic_desktop.freedesktop.desktop_names import desktop_names
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.sdk.adapter import Adapter
from agentic_desktop.sdk.parts import Session, Windows

_LACKING = {
    "launcher": "This desktop has no launcher that the layer can see. `apps launch` needs none.",
    "clipboard": "The compositor has no data control protocol.",
    "notifications": "There is no session bus.",
    "tray": "There is no session bus.",
    "overlay": "This desktop gives no way to draw above its windows.",
}


@dataclass(frozen=True)
class _SessionWith:
    """The display's own session, if it has one, and then something more to begin."""

    inner: Session | None
    more: Callable[[], Awaitable[None]]

    async def begin(self) -> None:
        if self.inner:
            await self.inner.begin()
        await self.more()

    async def share_displays(self) -> None:
        if self.inner:
            await self.inner.share_displays()


@dataclass(frozen=True)
class _Krunner:
    bus: Bus

    async def open(self) -> None:
        try:
            await self.bus.remote("org.kde.krunner", "/App", "org.kde.krunner.App").call("display", patience=20)
        except BusError as error:
            raise DesktopError(Code.FAILED, f"KRunner said {error.name}.", "Use `apps launch`.", "unknown") from None


@dataclass(frozen=True)
class _LauncherProgram:
    name: str

    async def open(self) -> None:
        programs.start([self.name], os.environ)


async def _provide_gnomes_notifications(adapter: Adapter, bus: Bus) -> None:
    """Its server lets only a notification's sender close it."""
    if obstacle := await gnome_extension.obstacle(bus):
        adapter.lack("notifications", obstacle)
        return
    from agentic_desktop.adapters.linux.gnome.services import GnomeNotifications
    from agentic_desktop.adapters.linux.gnome.shell import GnomeShell

    shell = GnomeShell(bus)
    adapter.provide("notifications", GnomeNotifications(shell), "The shell's own list.")
    adapter.parts["session"] = _SessionWith(cast(Session | None, adapter.parts.get("session")), shell.begin)


async def provide_services(adapter: Adapter, closing: AsyncExitStack) -> None:
    adapter.parts["windows"] = WindowsWithChoosers(cast(Windows, adapter.parts["windows"]))
    adapter.provide("apps", DesktopEntries(os.environ), "Desktop entries, started without a shell.")
    bindings = Bindings(adapter.backend, os.environ)
    adapter.provide("settings", DesktopSettings(os.environ, bindings), "Through the desktop's own tools.")
    with suppress(BusError):
        bus = await Bus.connect()
        closing.push_async_callback(bus.close)
        await bindings.add_those_on(bus)
        if await bus.owner(WATCHER):
            adapter.provide("tray", StatusNotifiers(bus), "StatusNotifierItems and their menus.")
        else:
            adapter.provide("tray", StatusNotifiers(bus), "No tray is running.", "degraded")
        if adapter.backend == "x11" and await gnome_extension.is_shell_running(bus):
            await _provide_gnomes_notifications(adapter, bus)
        elif "notifications" not in adapter.parts:
            notifications = OverheardNotifications(bus)
            adapter.provide("notifications", notifications, "Only those sent since Enable.", "degraded")
            windows, listed = cast(Windows, adapter.parts["windows"]), adapter.backend in ("x11", "kde")
            adapter.parts["windows"] = WindowsWithBanners(windows, notifications, listed)
            session = cast(Session | None, adapter.parts.get("session"))
            adapter.parts["session"] = _SessionWith(session, notifications.begin)
        if await bus.owner(kwin.NAME):
            adapter.parts["windows"] = WindowsWithKlipper(cast(Windows, adapter.parts["windows"]))
            adapter.provide("launcher", _Krunner(bus), "KRunner.")
    launcher = "lxqt-runner" if "lxqt" in desktop_names(os.environ) else "xfce4-appfinder"
    if "launcher" not in adapter.parts and adapter.backend == "x11" and shutil.which(launcher):
        adapter.provide("launcher", _LauncherProgram(launcher), f"The program {launcher}.")
    reported = {capability.name for capability in adapter.capabilities}
    for part in (part for part in _LACKING if part not in reported):
        adapter.lack(part, _LACKING[part])
