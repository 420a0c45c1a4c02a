"""The adapter's parts for GNOME on Wayland."""

from agentic_desktop.model.desktop import Capability
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.platforms.drawings import Drawings
from agentic_desktop.platforms.linux.clipboard.part import provide_clipboard
from agentic_desktop.platforms.linux.desktops.gnome import gnome_extension, services
from agentic_desktop.platforms.linux.desktops.gnome.input_method import GnomeInputMethod
from agentic_desktop.platforms.linux.desktops.gnome.shell import GnomeShell
from agentic_desktop.platforms.linux.freedesktop.bus import Bus
from agentic_desktop.platforms.linux.hints import RUN_DOCTOR
from agentic_desktop.platforms.linux.wayland.assembly import WaylandContext, assemble
from agentic_desktop.platforms.linux.wayland.portal import PortalFeatures
from agentic_desktop.platforms.linux.wayland.portal_probe import portal_access
from agentic_desktop.platforms.linux.wayland.scripted import ScriptedFocusGuard
from agentic_desktop.sdk.adapter import Revoked


async def provide_gnome(context: WaylandContext, bus: Bus) -> None:
    adapter = context.adapter
    adapter.backend = "gnome"
    gone = Revoked("The GNOME Shell extension stopped, as it does when the screen is locked.")
    await bus.watch(gnome_extension.SHELL_NAME, lambda: adapter.tell(gone))
    # Without it nothing says which window a key or a click would reach, and there is no emergency shortcut.
    if problem := await gnome_extension.problem(bus):
        raise DesktopError(Code.UNSUPPORTED, problem, RUN_DOCTOR)
    missing = await gnome_extension.missing(bus)
    if missing.essential:
        raise DesktopError(Code.UNSUPPORTED, f"{_lacks(missing.essential)} Update the layer.", RUN_DOCTOR)
    shell = GnomeShell(bus, context.programs)
    access, report = await portal_access(context, bus, PortalFeatures())
    if missing.screenshots:
        report.append(
            Capability("windows", "degraded", f"No screenshots of covered ones. {_lacks(missing.screenshots)}")
        )
    else:
        report.append(
            Capability("windows", "available", "Through the Shell extension, covered and minimized ones too.")
        )
    if missing.layouts:
        only_active = Capability("keyboard", "degraded", f"Only the active layout's keys. {_lacks(missing.layouts)}")
        report = [only_active if line.name == "keyboard" and line.status != "unsupported" else line for line in report]
    report.append(Capability("takeover", "available", "Every key, button and movement."))
    switch = None if missing.layouts else shell
    held_input = await assemble(context, shell, access, ScriptedFocusGuard(shell), report, switch, takeover=shell)
    adapter.provide("input_method", GnomeInputMethod(shell, held_input), "Any text, into Wayland applications' fields.")
    provide_clipboard(adapter, context.closing, services.GnomeSelection(shell), "Through the shell and Xwayland.")
    adapter.provide("notifications", services.GnomeNotifications(shell), "The shell's own list.")
    adapter.provide("overlay", Drawings(services.GnomeCanvas(shell)), "Drawn by the shell.")
    adapter.provide("launcher", services.GnomeLauncher(shell), "The overview's applications.")


def _lacks(apis: list[str]) -> str:
    return f"This GNOME lacks {', '.join(apis)}."
