"""The adapter's parts for Hyprland."""

from agentic_desktop.model.desktop import Capability
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.platforms.linux.desktops.hyprland import needs
from agentic_desktop.platforms.linux.desktops.hyprland.shell import LOCK_NOTIFIER, HyprlandFocusGuard, HyprlandShell
from agentic_desktop.platforms.linux.freedesktop.programs import LOCKED
from agentic_desktop.platforms.linux.wayland.assembly import WaylandContext, assemble
from agentic_desktop.platforms.linux.wlroots import devices
from agentic_desktop.platforms.linux.wlroots.access import NO_CAPTURE, DirectAccess
from agentic_desktop.platforms.linux.wlroots.probe import provide_wlroots
from agentic_desktop.sdk.adapter import Revoked


async def provide_hyprland(context: WaylandContext) -> None:
    if problem := await needs.problem():
        return provide_wlroots(context, problem)
    context.adapter.backend = "hyprland"
    if not all(map(context.wayland.names_of, (devices.POINTERS, devices.KEYBOARDS, LOCK_NOTIFIER))):
        raise DesktopError(Code.UNSUPPORTED, "Hyprland offers this process no virtual devices.", "Run it unsandboxed.")
    access = DirectAccess(context)
    report = [
        Capability("screens", "available", "Displays, and windows even when they are covered.")
        if access.can_capture
        else Capability("screens", "degraded", NO_CAPTURE),
        Capability("windows", "degraded", "Through Hyprland's Lua API, which lists no menus of Wayland applications."),
        Capability("pointer", "available", "A virtual pointer."),
        Capability("keyboard", "available", "A virtual keyboard, with keymaps of its own for any text."),
        Capability(
            "takeover", "degraded", "While an agent's input is streaming, only a modifier key or a drag's mouse."
        ),
    ]
    shell = HyprlandShell(context, access, lambda: context.adapter.tell(Revoked(LOCKED)))
    await assemble(context, shell, access, HyprlandFocusGuard(), report, remapper=access)
    return None
