"""Keeping the desktop's accessibility setting in effect while the layer runs.

at-spi2-core 2.62 reports it off once the last connection that ever asked for events has left, as a worker's does at
each stop. Browsers and Qt applications that start after that have no tree. So the control asks once, takes it back,
and stays connected. It receives no events.
"""

import asyncio
from contextlib import suppress

from agentic_desktop.model.errors import DesktopError
from agentic_desktop.platforms.linux.freedesktop.bus import PROPERTIES, Bus, BusError
from agentic_desktop.platforms.linux.freedesktop.subprocesses import output_of

_LAUNCHER = "org.a11y.Bus", "/org/a11y/bus"
_REGISTRY = "org.a11y.atspi.Registry", "/org/a11y/atspi/registry"
_EVENT = "window:shade"


async def keep_in_effect(session: Bus) -> None:
    """Run for as long as the control does. A setting that the user has left off stays off."""
    changed = asyncio.Event()
    with suppress(BusError):
        await session.remote(*_LAUNCHER, PROPERTIES).on("PropertiesChanged", lambda *_: changed.set())
        is_on = await session.remote(*_LAUNCHER, "org.a11y.Status").get("IsEnabled")
        while not (is_on or await _is_stored_as_on()):
            await changed.wait()
            changed.clear()
        bus = await Bus.connect(address=await session.remote(*_LAUNCHER).call("GetAddress"))
        registry = bus.remote(*_REGISTRY)
        await registry.call("RegisterEvent", "sass", _EVENT, [], bus.name)
        await registry.call("DeregisterEvent", "s", _EVENT)
        await asyncio.Future()


async def _is_stored_as_on() -> bool:
    with suppress(DesktopError):
        return await output_of("gsettings", "get", "org.gnome.desktop.interface", "toolkit-accessibility") == "true"
    return False
