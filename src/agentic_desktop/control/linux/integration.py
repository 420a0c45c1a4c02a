"""Finding out what this Linux desktop offers the control."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress

from PySide6.QtGui import QGuiApplication

from agentic_desktop.control.integration import Integration
from agentic_desktop.control.linux.gnome_panel import GnomePanel
from agentic_desktop.control.linux.kde_shortcut import KdeShortcut
from agentic_desktop.control.linux.session_watch import SessionWatch
from agentic_desktop.control.linux.sway_link import SwayLink
from agentic_desktop.control.linux.tray import Tray
from agentic_desktop.control.menu import Choose
from agentic_desktop.freedesktop import gnome_extension, kwin, sway
from agentic_desktop.freedesktop.bus import Bus, BusError
from agentic_desktop.model.product import DISTRIBUTION

log = logging.getLogger(__name__)

# A Wayland client cannot put its own window in front, and the prompts must be seen.
_KEEP_IN_FRONT = "workspace.windowAdded.connect(window => { if (window.pid === %d) window.keepAbove = true; });"


async def integrate(choose: Choose, on_change: Callable[[], None]) -> Integration:
    found, watch, on_sway = Integration(), SessionWatch(choose), False
    on_x11 = QGuiApplication.platformName() == "xcb"
    found.on_show.append(watch.on_show)
    if on_x11:
        from agentic_desktop.control.linux.x11_shortcut import X11Shortcut

        found.shortcuts.append(X11Shortcut(lambda: choose("emergency")))
    elif os.environ.get("SWAYSOCK"):
        with suppress(*sway.ERRORS):
            link = await SwayLink.start(lambda: choose("emergency"))
            found.shortcuts.append(link)
            found.on_exit.append(link.close)
            on_sway = True
    try:
        await watch.follow_logind(await Bus.connect(system=True))
    except BusError as error:
        log.warning("Without logind, going to sleep is not noticed: %s", error)
    try:
        bus = await Bus.connect()
        await watch.follow_desktop(bus)
        if not on_x11:
            await _integrate_compositor(found, bus, choose, on_change)
        if not on_sway:  # Its bar shows a tray item but never the item's menu.
            tray = Tray(bus, choose, on_change)
            await tray.start()
            found.faces.append(tray)
    except BusError as error:
        log.warning("There is no tray or panel without a session bus: %s", error)
    return found


async def _integrate_compositor(found: Integration, bus: Bus, choose: Choose, on_change: Callable[[], None]) -> None:
    if await bus.owner(kwin.NAME):
        shortcut = await KdeShortcut.start(bus, lambda: choose("emergency"))
        found.shortcuts.append(shortcut)
        raiser = kwin.LoadedScript(bus, f"{DISTRIBUTION}-control")
        found.on_exit += [shortcut.close, raiser.unload]
        with suppress(BusError):
            await raiser.load(_KEEP_IN_FRONT % os.getpid())
    elif await bus.owner(gnome_extension.GNOME_SHELL):
        panel = await GnomePanel.start(bus, choose, on_change)
        found.faces.append(panel)
        found.shortcuts.append(panel)
        found.on_show.append(panel.name_workers)
        found.notice = lambda: panel.obstacle
