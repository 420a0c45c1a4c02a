"""Pictures of single windows. Run as a program, this asks KWin for one: a line of JSON, then the pixels."""

import asyncio
import json
import os
import sys
import sysconfig
from contextlib import suppress
from typing import TYPE_CHECKING

from dbus_fast import Variant

from agentic_desktop.freedesktop.bus import Bus, BusError
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.product import COMMAND, module_command

if TYPE_CHECKING:
    from PIL import Image

SERVICE = "org.kde.KWin.ScreenShot2"
NOT_SET_UP = f"KWin gives a picture of a covered window only after `{COMMAND} setup`."


async def capture(window: str) -> "Image.Image":
    from agentic_desktop.freedesktop import kde_capture
    from agentic_desktop.imaging.encoding import from_bgrx

    hint = "Bring it forward with `windows focus`."
    if not kde_capture.is_installed():
        raise DesktopError(Code.UNSUPPORTED, NOT_SET_UP, hint)
    # The first argument keeps the copy in our environment. It may look for libpython beside itself.
    environ = {"LD_LIBRARY_PATH": sysconfig.get_config_var("LIBDIR") or "", **os.environ}
    helper = await asyncio.create_subprocess_exec(
        *module_command(__name__, window),
        executable=kde_capture.interpreter_copy(),
        env=environ,
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        header, _, pixels = (await helper.communicate())[0].partition(b"\n")
    finally:
        with suppress(ProcessLookupError):
            helper.kill()
    facts = json.loads(header or '{"error": "the helper did not start"}')
    if "error" in facts or not pixels:
        raise DesktopError(Code.UNSUPPORTED, f"KWin gave no picture of that window: {facts.get('error')}.", hint)
    return from_bgrx(pixels, facts["width"], facts["height"], facts["stride"])


async def _ask_kwin(window: str) -> bytes:
    readable, writable = os.pipe()
    options = {"native-resolution": Variant("b", True)}
    try:
        screenshots = (await Bus.connect()).remote(SERVICE, "/org/kde/KWin/ScreenShot2")
        facts = await screenshots.call("CaptureWindow", "sa{sv}h", window, options, 0, fds=[writable])
    except BusError as error:
        return json.dumps({"error": error.name}).encode()
    finally:
        os.close(writable)
    with os.fdopen(readable, "rb") as pipe:
        return json.dumps({name: facts[name] for name in ("width", "height", "stride")}).encode() + b"\n" + pipe.read()


if __name__ == "__main__":
    sys.stdout.buffer.write(asyncio.run(_ask_kwin(sys.argv[1])))
