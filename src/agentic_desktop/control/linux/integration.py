"""Finding out what this Linux desktop offers the control."""

import logging
from collections.abc import Callable

from PySide6.QtGui import QGuiApplication

from agentic_desktop.control.integration import Integration
from agentic_desktop.control.linux.tray import Tray
from agentic_desktop.control.menu import Choose
from agentic_desktop.freedesktop.bus import Bus, BusError

log = logging.getLogger(__name__)


async def integrate(choose: Choose, on_change: Callable[[], None]) -> Integration:
    found = Integration()
    if QGuiApplication.platformName() == "xcb":
        from agentic_desktop.control.linux.x11_shortcut import X11Shortcut

        found.shortcuts.append(X11Shortcut(lambda: choose("emergency")))
    try:
        tray = Tray(await Bus.connect(), choose, on_change)
        await tray.start()
        found.faces.append(tray)
    except BusError as error:
        log.warning("There is no tray without a session bus: %s", error)
    return found
