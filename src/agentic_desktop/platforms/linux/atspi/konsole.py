"""Konsole's own D-Bus interface, for the rows in view where accessibility does not give them."""

import re
from contextlib import AsyncExitStack, suppress

from agentic_desktop.platforms.linux.freedesktop.bus import Bus, BusError

_NAME = "org.kde.konsole"


async def rows_in_view(pid: int) -> str | None:
    """Those of the current tab. None with a second window or a split, since nothing ties a session to an element."""
    async with AsyncExitStack() as closing:
        with suppress(BusError):
            if bus := await Bus.connect_or_none(closing):
                for name in (f"{_NAME}-{pid}", _NAME):
                    if await bus.pid(name) == pid:
                        return await _rows(bus, name)
    return None


async def _rows(bus: Bus, name: str) -> str | None:
    listing = await bus.remote(name, "/Windows", "org.freedesktop.DBus.Introspectable").call("Introspect")
    if len(numbers := re.findall(r'<node name="(\d+)"', listing)) != 1:
        return None
    window = bus.remote(name, f"/Windows/{numbers[0]}", f"{_NAME}.Window")
    if any("|" in tab for tab in await window.call("viewHierarchy")):
        return None
    session = bus.remote(name, f"/Sessions/{await window.call('currentSession')}", f"{_NAME}.Session")
    return str(await session.call("getAllDisplayedText"))
