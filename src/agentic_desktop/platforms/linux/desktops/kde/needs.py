"""Asking KWin which of the APIs that the script uses it lacks. It reads no window's content."""

import asyncio
import json
import os
from importlib import resources

from agentic_desktop.model.product import APP_ID, DISTRIBUTION
from agentic_desktop.platforms.linux.desktops.kde import kwin
from agentic_desktop.platforms.linux.freedesktop.bus import Bus, BusError

TIMEOUT = 10.0


async def problem(bus: Bus) -> str | None:
    answers: asyncio.Queue[str] = asyncio.Queue()
    bus.serve("/needs", f"{APP_ID}.Needs", {"Missing": ("", answers.put_nowait)})
    script = kwin.LoadedScript(bus, f"{DISTRIBUTION}-needs-{os.getpid()}")
    source = resources.files(__package__).joinpath("needs.js").read_text(encoding="utf-8")
    try:
        async with asyncio.timeout(TIMEOUT):
            await script.load(f"const WORKER = {json.dumps(bus.name)};\n{source}")
            missing = await answers.get()
    except (BusError, TimeoutError):
        return "KWin does not run the layer's scripts."
    finally:
        await script.unload()
    return f"This KWin lacks {missing}. Update the layer." if missing else None
