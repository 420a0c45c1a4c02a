"""The launcher part: KRunner, and the panel's widgets in windows of their own."""

import os
from pathlib import Path

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.services import PanelMenu
from agentic_desktop.platforms.linux.freedesktop import entries, subprocesses
from agentic_desktop.platforms.linux.freedesktop.bus import Bus, BusError
from agentic_desktop.sdk.parts import Launcher

_WIDGETS: dict[PanelMenu, str] = {
    "clock": "org.kde.plasma.calendar",
    "volume": "org.kde.plasma.volume",
    "network": "org.kde.plasma.networkmanagement",
}


class PlasmaLauncher(Launcher):
    def __init__(self, bus: Bus):
        self._krunner = bus.remote("org.kde.krunner", "/App", "org.kde.krunner.App")

    async def open(self) -> None:
        try:
            await self._krunner.call("display", timeout=20)
        except BusError as error:
            raise DesktopError(Code.FAILED, f"KRunner failed: {error.name}.", "Use `apps launch`.", "unknown") from None

    async def open_menu(self, menu: PanelMenu) -> str:
        """The panel draws its own menus, the switch's and Klipper's in one window, so the widget runs elsewhere."""
        widget = _WIDGETS[menu]
        if not _is_installed(widget):
            hint = "Use `settings set`, or `apps launch` on System Settings."
            raise DesktopError(Code.UNSUPPORTED, f"Plasma's widget {widget} is not installed.", hint)
        subprocesses.start(["plasmawindowed", widget], os.environ)
        return "org.kde.plasmawindowed"


def _is_installed(widget: str) -> bool:
    """As a folder of QML, or in newer releases as a plug-in."""
    plugins = [Path(folder) for folder in os.environ.get("QT_PLUGIN_PATH", "").split(":") if folder]
    plugins += [*Path("/usr").glob("lib*/qt6/plugins"), *Path("/usr/lib").glob("*/qt6/plugins")]
    places = [folder / "plasma/plasmoids" / widget for folder in entries.data_folders(os.environ)]
    return any(path.exists() for path in (*places, *(folder / f"plasma/applets/{widget}.so" for folder in plugins)))
