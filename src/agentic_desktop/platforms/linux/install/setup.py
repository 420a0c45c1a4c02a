"""The steps of `setup`."""

import asyncio
import os
import sys

from dbus_fast import Variant

from agentic_desktop.model.desktop import Capability
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.platforms.linux.desktops.base import Desktop
from agentic_desktop.platforms.linux.desktops.table import DESKTOPS, running_desktops
from agentic_desktop.platforms.linux.freedesktop import own_entries
from agentic_desktop.platforms.linux.freedesktop.bus import Bus, BusError
from agentic_desktop.platforms.linux.install import doctor, packages
from agentic_desktop.platforms.steps import AUTOSTART, AUTOSTARTS, DECLINED, Offer, Outcome, attempt

_ACCESSIBILITY = (
    "Turn on the desktop's accessibility setting? Agents need it to read browsers and Qt applications. "
    "It stays on, and lets any of your programs read them."
)
_COMMON_PROTOCOLS = "On this compositor agents get at most screenshots of displays, windows' titles and the clipboard."


async def set_up(offer: Offer) -> list[Capability]:
    try:
        bus = await Bus.connect()
    except BusError:
        raise DesktopError(Code.UNSUPPORTED, "There is no session bus.", "Run it inside your desktop.") from None
    on_x11 = not os.environ.get("WAYLAND_DISPLAY")
    running = await running_desktops(bus, on_x11)
    steps = [
        doctor.libraries(),
        await attempt("launcher", _launcher()),
        await attempt("desktop", _desktop(running, on_x11), BusError),
        await attempt("autostart", _autostart(running, offer)),
        await attempt("accessibility", _accessibility(bus, offer), BusError),
        await attempt("own_desktops", _own_desktops(offer)),
    ]
    await bus.close()
    return steps


async def _launcher() -> Outcome:
    own_entries.install_launcher()
    return "available", "It is in your applications."


async def _desktop(running: list[Desktop], on_x11: bool) -> Outcome:
    if on_x11 and not os.environ.get("DISPLAY"):
        return "unsupported", "There is no display."
    for desktop in running:
        if outcome := await desktop.set_up():
            return outcome
    if on_x11:
        return "available", "X11 needs nothing."
    *others, last = sorted(desktop.title for desktop in DESKTOPS if desktop.title)
    return "degraded", f"{_COMMON_PROTOCOLS} Input and `inspect` need {', '.join(others)} or {last}."


async def _autostart(running: list[Desktop], offer: Offer) -> Outcome:
    if not (own_entries.autostart_entry().exists() or offer(AUTOSTART, "--autostart")):
        return "degraded", DECLINED
    own_entries.set_autostart(True)
    advice = next((desktop.autostart_advice for desktop in running if desktop.autostart_advice), None)
    return ("degraded", advice) if advice else ("available", AUTOSTARTS)


async def _own_desktops(offer: Offer) -> Outcome:
    command = packages.install_command(needed) if (needed := packages.missing(packages.OWN_DESKTOP)) else None
    if command and offer(f"Run `{' '.join(command)}`, so that agents can have desktops of their own?", None):
        await (await asyncio.create_subprocess_exec(*command, stdout=sys.stderr)).wait()
    if needed := packages.missing(packages.OWN_DESKTOP):
        return "degraded", f"The policy own-desktop needs more packages. {packages.how_to_install(needed)}"
    return "available", "Agents can have desktops of their own."


async def _accessibility(bus: Bus, offer: Offer) -> Outcome:
    status = bus.remote("org.a11y.Bus", "/org/a11y/bus", "org.a11y.Status")
    if not await status.get("IsEnabled"):
        if not offer(_ACCESSIBILITY, "--accessibility"):
            return "degraded", DECLINED
        await status.put("IsEnabled", Variant("b", True))
    return "available", "It is on. Browsers that are open need a restart."
