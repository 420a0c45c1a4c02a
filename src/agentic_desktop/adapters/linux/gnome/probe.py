"""Finding out what GNOME offers."""

from agentic_desktop.adapters.drawings import Drawings
from agentic_desktop.adapters.linux.clipboard.part import provide_clipboard
from agentic_desktop.adapters.linux.gnome.input_method import GnomeInputMethod
from agentic_desktop.adapters.linux.gnome.services import GnomeCanvas, GnomeLauncher, GnomeNotifications, GnomeSelection
from agentic_desktop.adapters.linux.gnome.shell import GnomeShell
from agentic_desktop.adapters.linux.wayland.assembly import Groundwork, assemble
from agentic_desktop.adapters.linux.wayland.portal import Dialect
from agentic_desktop.adapters.linux.wayland.portal_probe import portal_access
from agentic_desktop.freedesktop import gnome_extension
from agentic_desktop.freedesktop.bus import Bus
from agentic_desktop.model.desktop import Capability
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.product import COMMAND
from agentic_desktop.sdk.adapter import Revoked


async def provide_gnome(ground: Groundwork, bus: Bus) -> None:
    adapter = ground.adapter
    adapter.backend = "gnome"
    gone = Revoked("The GNOME Shell extension stopped, as it does when the screen is locked.")
    await bus.watch(gnome_extension.SHELL_NAME, lambda: adapter.tell(gone))
    # Without it nothing says which window a key or a click would reach, and there is no emergency shortcut.
    if obstacle := await gnome_extension.obstacle(bus):
        raise DesktopError(Code.UNSUPPORTED, obstacle, f"Run `{COMMAND} doctor`.")
    shell = GnomeShell(bus)
    access, report = await portal_access(ground, bus, Dialect())
    report.append(Capability("windows", "available", "Through the Shell extension, covered and minimized ones too."))
    report.append(Capability("takeover", "available", "Every key, button and movement."))
    hands = await assemble(ground, shell, access, report, switch=shell, takeover=shell)
    adapter.provide("input_method", GnomeInputMethod(shell, hands), "Any text, into Wayland applications' fields.")
    provide_clipboard(adapter, ground.closing, GnomeSelection(shell), "Through the shell and Xwayland.")
    adapter.provide("notifications", GnomeNotifications(shell), "The shell's own list.")
    adapter.provide("overlay", Drawings(GnomeCanvas(shell)), "Drawn by the shell.")
    adapter.provide("launcher", GnomeLauncher(shell), "The overview's applications.")
