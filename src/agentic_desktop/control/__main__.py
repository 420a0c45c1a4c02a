"""The control's process. The broker starts it, with their channel as its standard input."""

import os
import socket
import sys

import msgspec

from agentic_desktop.model.control import Absent
from agentic_desktop.model.product import COMMAND, start_logging


def main() -> int:
    start_logging("control")
    end = socket.socket(fileno=os.dup(0))

    def give_up(reason: str) -> int:
        end.sendall(msgspec.json.encode(Absent(f"{reason} Run `{COMMAND} doctor`.")) + b"\n")
        return 1

    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        return give_up("there is no display.")
    try:
        from agentic_desktop.control.application import run
    except (ImportError, OSError) as error:
        return give_up(f"{error}.")
    return run(end, after_crash="--after-crash" in sys.argv)


if __name__ == "__main__":
    sys.exit(main())
