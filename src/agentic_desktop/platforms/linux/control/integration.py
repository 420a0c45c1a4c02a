"""Finding out what this Linux desktop offers the control."""

import asyncio
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtGui import QGuiApplication

from agentic_desktop.control.integration import Integration
from agentic_desktop.control.menu import Choose
from agentic_desktop.model.desktop import App
from agentic_desktop.platforms.linux.control import accessibility_setting
from agentic_desktop.platforms.linux.control.appearance import Appearance
from agentic_desktop.platforms.linux.control.idle_inhibitor import IdleInhibitor
from agentic_desktop.platforms.linux.control.notifier import BusNotifier
from agentic_desktop.platforms.linux.control.session_watch import SessionWatch
from agentic_desktop.platforms.linux.control.tray import Tray
from agentic_desktop.platforms.linux.desktops.table import running_desktops
from agentic_desktop.platforms.linux.freedesktop import entries, own_entries
from agentic_desktop.platforms.linux.freedesktop.bus import Bus, BusError

log = logging.getLogger(__name__)

_tasks: set[asyncio.Task[None]] = set()


class _Installation:
    def is_set_up(self) -> bool:
        return own_entries.launcher_entry().exists()

    def autostarts(self) -> bool:
        return own_entries.autostart_entry().exists()

    def set_autostart(self, on: bool) -> None:
        own_entries.set_autostart(on)

    def applications(self) -> list[App]:
        return entries.installed(os.environ)


async def integrate(choose: Choose, on_change: Callable[[], None], on_return: Callable[[], None]) -> Integration:
    integration, watch = Integration(_Installation()), SessionWatch(choose, on_return)
    integration.on_show += [watch.on_show, IdleInhibitor().on_show]
    if on_x11 := QGuiApplication.platformName() == "xcb":
        from agentic_desktop.platforms.linux.control.x11_shortcuts import X11Shortcuts

        integration.shortcuts = X11Shortcuts(choose)
    with _warning("Without logind, going to sleep is not noticed"):
        await watch.follow_logind(await Bus.connect(system=True))
    bus = None
    with _warning("There is no tray or panel without a session bus"):
        await watch.follow_desktop(bus := await Bus.connect())
    desktops = await running_desktops(bus, on_x11)
    for desktop in desktops:
        with _warning(f"{desktop.title} gives the control no panel or shortcuts"):
            await desktop.integrate(integration, choose, on_change)
    if bus:
        _tasks.add(asyncio.create_task(accessibility_setting.keep_in_effect(bus)))
        with _warning("The session bus gives the control no notifications or tray"):
            integration.notifier = notifier = BusNotifier(bus, choose)
            await notifier.start()
            integration.theme = (appearance := Appearance(on_change)).theme
            _tasks.add(asyncio.create_task(appearance.follow(bus)))
            if all(desktop.has_tray_menus for desktop in desktops):
                tray = Tray(bus, choose, on_change, notifier.follow_menu)
                await tray.start()
                integration.indicators.append(tray)
                integration.on_exit.append(tray.close)
    return integration


@contextmanager
def _warning(consequence: str) -> Iterator[None]:
    try:
        yield
    except BusError as error:
        log.warning("%s: %s", consequence, error)
