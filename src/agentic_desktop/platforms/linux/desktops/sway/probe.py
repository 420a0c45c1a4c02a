"""The adapter's parts for Sway."""

from agentic_desktop.model.desktop import Capability
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.platforms.linux.desktops.sway.focus_guard import SwayFocusGuard
from agentic_desktop.platforms.linux.desktops.sway.shell import SwayShell
from agentic_desktop.platforms.linux.freedesktop.programs import LOCKED
from agentic_desktop.platforms.linux.wayland.assembly import WaylandContext, assemble
from agentic_desktop.platforms.linux.wlroots import devices, toplevels, window_capture
from agentic_desktop.platforms.linux.wlroots.access import NO_CAPTURE, DirectAccess
from agentic_desktop.sdk.adapter import Revoked

_NO_COVERED_CAPTURE = "Before 1.12, Sway cannot capture a window that is covered or on another workspace."


async def provide_sway(context: WaylandContext) -> None:
    context.adapter.backend = "sway"
    if not all(map(context.wayland.names_of, (devices.POINTERS, devices.KEYBOARDS, toplevels.MANAGER))):
        raise DesktopError(Code.UNSUPPORTED, "Sway offers this process no virtual devices.", "Run it unsandboxed.")
    access = DirectAccess(context)
    report = [
        Capability("screens", "available", "Displays, and windows even when they are covered.")
        if access.can_capture and window_capture.is_offered(context.wayland)
        else Capability("screens", "degraded", _NO_COVERED_CAPTURE if access.can_capture else NO_CAPTURE),
        Capability("windows", "degraded", "Through Sway's IPC, which lists no popups or launchers."),
        Capability("pointer", "degraded", "A virtual pointer. Sway does not tell where the pointer is."),
        Capability("keyboard", "available", "A virtual keyboard, with keymaps of its own for any text."),
        Capability("takeover", "degraded", "The user is noticed during holds and waits, but not while input streams."),
    ]
    shell = SwayShell(context, lambda: context.adapter.tell(Revoked(LOCKED)))
    guard = SwayFocusGuard(context.wayland, context.keymap.seat, shell.focused)
    await assemble(context, shell, access, guard, report, remapper=access)
