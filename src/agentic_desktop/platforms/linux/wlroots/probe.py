"""The adapter for any other compositor: what its Wayland protocols allow, and no more.

It may offer virtual devices. They stay unused, since nothing says where their input would land.
"""

import asyncio

from agentic_desktop.model.desktop import Encoding, Picture, Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.platforms.linux.freedesktop.programs import LOCKED
from agentic_desktop.platforms.linux.session import session_of
from agentic_desktop.platforms.linux.wayland.assembly import WaylandContext
from agentic_desktop.platforms.linux.wayland.screens import DisplayScreens
from agentic_desktop.platforms.linux.wlroots.access import NO_CAPTURE, DirectAccess
from agentic_desktop.platforms.linux.wlroots.toplevels import NO_LIST, ListedWindows
from agentic_desktop.sdk.adapter import Revoked

_NO_WINDOW_CAPTURE = "The compositor does not say where a window is, so only displays can be captured."
_ONLY_TITLES = "Titles only: with no position or process known, a window cannot be inspected, captured or operated."
_UNSUPPORTED = {
    "pointer": "The compositor does not say which window a click would reach.",
    "keyboard": "The compositor does not say which window a key would reach. It could be a password prompt.",
    "takeover": "The layer sends no input here.",
}


def provide_wlroots(context: WaylandContext, why: str | None = None) -> None:
    """`why` says what keeps a compositor from the adapter that it would otherwise have."""
    adapter, access, windows = context.adapter, DirectAccess(context), ListedWindows(context.wayland, context.programs)

    async def begin() -> None:
        windows.begin()
        context.closing.callback(asyncio.create_task(watch_for_locker()).cancel)

    async def watch_for_locker() -> None:
        await context.programs.until_locked()
        adapter.tell(Revoked(LOCKED))

    adapter.backend = "wlroots"
    session_of(adapter).on_begin.append(begin)
    adapter.parts.update(screens=_Displays(context.wayland, access), windows=windows)
    if access.can_capture:
        adapter.provide("screens", adapter.parts["screens"], _NO_WINDOW_CAPTURE, "degraded")
    else:
        adapter.lack("screens", NO_CAPTURE)
    if windows.is_offered:
        adapter.provide("windows", windows, _ONLY_TITLES, "degraded")
    else:
        adapter.lack("windows", NO_LIST)
    for part, reason in _UNSUPPORTED.items():
        adapter.lack(part, why or reason)


class _Displays(DisplayScreens):
    async def capture_window(self, window: Window, encoding: Encoding) -> Picture:
        raise DesktopError(Code.UNSUPPORTED, _NO_WINDOW_CAPTURE, "Capture the display.")
