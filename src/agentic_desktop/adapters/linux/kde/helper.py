"""What runs in the interpreter that KWin trusts. Each run does one thing and exits.

`picture WINDOW` prints a line of JSON, then the pixels. `connect` connects its standard input to the compositor.
"""

import asyncio
import json
import os
import socket
import sys

from agentic_desktop.adapters.linux.wayland.wire import Wayland, socket_path


async def connect() -> None:
    line = socket.socket(fileno=sys.stdin.fileno())
    line.connect(socket_path(os.environ))
    await Wayland(line).roundtrip()  # KWin looks this process up as it lists its globals.


async def picture(window: str) -> bytes:
    from dbus_fast import Variant

    from agentic_desktop.freedesktop.bus import Bus, BusError
    from agentic_desktop.freedesktop.kwin_helper import SCREENSHOTS

    readable, writable = os.pipe()
    options = {"native-resolution": Variant("b", True)}
    try:
        screenshots = (await Bus.connect()).remote(SCREENSHOTS, "/org/kde/KWin/ScreenShot2")
        facts = await screenshots.call("CaptureWindow", "sa{sv}h", window, options, 0, fds=[writable])
    except BusError as error:
        return json.dumps({"error": error.name}).encode()
    finally:
        os.close(writable)
    with os.fdopen(readable, "rb") as pipe:
        return json.dumps({name: facts[name] for name in ("width", "height", "stride")}).encode() + b"\n" + pipe.read()


if __name__ == "__main__":
    if sys.argv[1] == "connect":
        asyncio.run(connect())
    else:
        sys.stdout.buffer.write(asyncio.run(picture(sys.argv[2])))
