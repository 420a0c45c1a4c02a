"""The Linux desktops. No other file imports a desktop's folder."""

import os
from contextlib import suppress

from agentic_desktop.platforms.linux.desktops.base import Desktop
from agentic_desktop.platforms.linux.desktops.cinnamon.desktop import Cinnamon
from agentic_desktop.platforms.linux.desktops.gnome.desktop import Gnome
from agentic_desktop.platforms.linux.desktops.hyprland.desktop import Hyprland
from agentic_desktop.platforms.linux.desktops.kde.desktop import Plasma
from agentic_desktop.platforms.linux.desktops.lxqt.desktop import Lxqt
from agentic_desktop.platforms.linux.desktops.mate.desktop import Mate
from agentic_desktop.platforms.linux.desktops.sway.desktop import Sway
from agentic_desktop.platforms.linux.desktops.vela.desktop import Vela
from agentic_desktop.platforms.linux.desktops.xfce.desktop import Xfce
from agentic_desktop.platforms.linux.freedesktop.bus import Bus, BusError
from agentic_desktop.platforms.linux.freedesktop.programs import COMMON

# Several can apply at once, as LXQt does on KWin or Sway. On Wayland, the first that is running gives the adapter.
DESKTOPS: tuple[type[Desktop], ...] = (Sway, Hyprland, Vela, Plasma, Gnome, Xfce, Mate, Cinnamon, Lxqt)
PROGRAMS = COMMON.merged(*(desktop.programs for desktop in DESKTOPS))
# It works on any X11 desktop.
FALLBACK_LAUNCHER = Xfce.launcher


def all_desktops(bus: Bus | None = None, on_x11: bool = False) -> list[Desktop]:
    names = os.environ.get("XDG_CURRENT_DESKTOP", "").lower().split(":")
    names = [desktop.name for desktop in DESKTOPS if desktop.overrides_other_names and desktop.name in names] or names
    return [desktop(bus, on_x11, is_named=desktop.name in names) for desktop in DESKTOPS]


async def running_desktops(bus: Bus | None, on_x11: bool) -> list[Desktop]:
    running = []
    for desktop in all_desktops(bus, on_x11):
        with suppress(BusError):
            if await desktop.is_running():
                running.append(desktop)
    return running
