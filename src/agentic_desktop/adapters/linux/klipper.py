"""Saying which of Plasma's windows may be showing what was copied."""

from typing import Any

from msgspec.structs import replace

from agentic_desktop.model.desktop import Window
from agentic_desktop.sdk.parts import Windows


class WindowsWithKlipper:
    """Klipper is part of the shell, and nothing tells its popups from the shell's others."""

    def __init__(self, windows: Windows):
        self._windows = windows

    def __getattr__(self, method: str) -> Any:
        return getattr(self._windows, method)

    async def stack(self) -> list[Window]:
        return [
            replace(window, senders=(*window.senders, "klipper")) if _may_be_klippers(window) else window
            for window in await self._windows.stack()
        ]


def _may_be_klippers(window: Window) -> bool:
    return window.app.endswith("plasmashell") and window.kind in ("popup", "normal", "dialog")
