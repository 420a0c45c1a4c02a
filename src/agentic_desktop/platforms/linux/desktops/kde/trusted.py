"""What KWin gives only to the helper that `setup` installs."""

import asyncio
import json
import os
import socket
import sysconfig
from contextlib import suppress

from PIL import Image

from agentic_desktop.imaging.encoding import from_bgra
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Point
from agentic_desktop.model.product import COMMAND, module_command
from agentic_desktop.platforms.linux.desktops.kde import kwin, kwin_helper
from agentic_desktop.platforms.linux.hints import BRING_FORWARD
from agentic_desktop.platforms.linux.wayland.wire import Wayland

NOT_SET_UP = f"Until `{COMMAND} setup` is run, KWin captures no covered window, and before 6.7 hides Caps Lock."


async def screenshot_of(window: str, on_a_display: Point) -> Image.Image:
    if not kwin_helper.is_installed():
        raise DesktopError(Code.UNSUPPORTED, NOT_SET_UP, BRING_FORWARD)
    printed = await _run_helper("picture", window, str(on_a_display.x), str(on_a_display.y))
    header, _, pixels = printed.partition(b"\n")
    properties = json.loads(header or '{"error": "the helper did not start"}')
    if not pixels:
        raise DesktopError(Code.UNSUPPORTED, f"KWin gave no screenshot: {properties.get('error')}.", BRING_FORWARD)
    return from_bgra(pixels, properties["width"], properties["height"], properties["stride"])


async def connection() -> Wayland | None:
    """A connection that offers the key states. KWin decides that by the program that made the connection."""
    if kwin_helper.is_installed():
        sock = socket.socket(socket.AF_UNIX)
        await _run_helper("connect", stdin=sock.fileno())
        with suppress(DesktopError):
            wayland = Wayland(sock, ids_used=2)  # The helper's registry and its roundtrip.
            await wayland.roundtrip()
            if wayland.names_of(kwin.KEY_STATES):
                return wayland
            wayland.close()
    return None


async def _run_helper(*arguments: str, stdin: int = asyncio.subprocess.DEVNULL) -> bytes:
    # The command's first word keeps the copy in our environment. It may look for libpython beside itself.
    helper = await asyncio.create_subprocess_exec(
        *module_command(f"{__package__}.helper", *arguments),
        executable=kwin_helper.interpreter_copy(),
        env={"LD_LIBRARY_PATH": sysconfig.get_config_var("LIBDIR") or "", **os.environ},
        stdin=stdin,
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        return (await helper.communicate())[0]
    finally:
        with suppress(ProcessLookupError):
            helper.kill()
