"""Which KWin this is."""

import re

from agentic_desktop.freedesktop.bus import Bus

NAME = "org.kde.KWin"
OLDEST = 6


async def too_old(bus: Bus) -> str | None:
    found = re.search(r"KWin version: ((\d+)\S*)", await bus.remote(NAME, "/KWin").call("supportInformation"))
    if found and int(found[2]) < OLDEST:
        return f"This is Plasma {found[1]}, and the layer needs {OLDEST} or later on Wayland."
    return None
