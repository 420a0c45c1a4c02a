"""The adapter's parts for Plasma on Wayland."""

from contextlib import suppress

from agentic_desktop.model.desktop import Capability
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.platforms.linux.desktops.kde import kwin, kwin_helper, needs, trusted
from agentic_desktop.platforms.linux.desktops.kde.script import Script
from agentic_desktop.platforms.linux.desktops.kde.shell import KwinShell
from agentic_desktop.platforms.linux.freedesktop.bus import Bus
from agentic_desktop.platforms.linux.wayland.assembly import WaylandContext, assemble
from agentic_desktop.platforms.linux.wayland.portal import PortalFeatures
from agentic_desktop.platforms.linux.wayland.portal_probe import portal_access
from agentic_desktop.platforms.linux.wayland.scripted import ScriptedFocusGuard
from agentic_desktop.sdk.adapter import Revoked

_ALT_AND_SUPER = 1 << 3 | 1 << 6


async def provide_kde(context: WaylandContext, bus: Bus) -> None:
    context.adapter.backend = "kde"
    if reason := await kwin.too_old(bus) or await needs.problem(bus):
        raise DesktopError(Code.UNSUPPORTED, reason, "Use an X11 session.")
    script = Script(bus, lambda: context.adapter.tell(Revoked("KWin stopped running the layer's script.")))
    context.closing.push_async_callback(script.unload)
    shell = KwinShell(script, bus, context)
    with suppress(DesktopError):
        await shell.use_layout(None)
    no_capture = None if await bus.owner(kwin.SCREENSHOTS) else "KWin is drawing without OpenGL."
    features = PortalFeatures(stream_per_display=False, scroll_step=10)
    access, report = await portal_access(context, bus, features, no_capture)
    if kwin_helper.is_installed():
        report.append(Capability("windows", "available", "Through a KWin script, covered and minimized ones too."))
    else:
        report.append(Capability("windows", "degraded", f"Through a KWin script. {trusted.NOT_SET_UP}"))
    partly = "While an agent's input is streaming, only a modifier key or, during a drag, the mouse is noticed."
    report.append(Capability("takeover", "degraded", partly))
    held_input = await assemble(context, shell, access, ScriptedFocusGuard(shell), report, switch=shell)

    def stop_during_drag(modifiers: int) -> None:
        """A drag and drop takes Escape before any shortcut sees it, so then the chord's modifiers are enough."""
        is_users = modifiers & ~held_input.modifiers
        if held_input.down["button"] and is_users and modifiers & _ALT_AND_SUPER == _ALT_AND_SUPER:
            context.adapter.tell(Revoked("The user pressed the emergency shortcut."))

    shell.on_modifiers = stop_during_drag
