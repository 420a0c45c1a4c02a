"""Saying whose notifications a notification server's windows may be showing."""

from typing import Any

from msgspec.structs import replace

from agentic_desktop.adapters.linux.notifications import OverheardNotifications
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.geometry import Rect
from agentic_desktop.sdk.parts import Windows

_NOWHERE = Rect(0, 0, 0, 0)
_UNLISTED = Window(
    id="banners", title="", app="", pid=None, kind="tooltip", bounds=_NOWHERE, frame=_NOWHERE, surface=_NOWHERE
)


class WindowsWithBanners:
    """Where banners are not `listed` among the windows, as on Sway, one with no known place stands for them."""

    def __init__(self, windows: Windows, notifications: OverheardNotifications, listed: bool):
        self._windows = windows
        self._notifications = notifications
        self._listed = listed

    def __getattr__(self, method: str) -> Any:
        return getattr(self._windows, method)

    async def stack(self) -> list[Window]:
        stack = await self._windows.stack()
        if not (senders := self._notifications.senders()):
            return stack
        if not self._listed:
            return [*stack, replace(_UNLISTED, senders=senders)]
        server = await self._notifications.server()
        return [
            replace(window, senders=(*window.senders, *senders))
            if window.pid == server and window.kind in ("popup", "tooltip")
            else window
            for window in stack
        ]
