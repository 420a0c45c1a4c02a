"""A headless X server, with a session bus and a window manager."""

import secrets
import struct
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from agentic_desktop.model.errors import Code, DesktopError

START_TIMEOUT = 60.0
SIZE = "1280x800"
ENVIRON = {
    "XDG_SESSION_TYPE": "x11",
    # Nothing here needs a portal or a FUSE mount, and both are slow to give up.
    "GIO_USE_VFS": "local",
    "GTK_USE_PORTAL": "0",
    # There is no GPU.
    "GSK_RENDERER": "cairo",
    "QT_QUICK_BACKEND": "software",
}
_ANY_ADDRESS = 0xFFFF


class Servers:
    """`environ` must have `HOME` and `XDG_RUNTIME_DIR`. It gains each server's address as that starts."""

    def __init__(self, environ: dict[str, str], log: Path):
        self.environ = environ
        self.started: list[subprocess.Popen[bytes]] = []
        self._log = log

    def spawn(self, command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
        with self._log.open("ab") as log:
            options = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, "env": self.environ, **options}
            process = subprocess.Popen(command, cwd=self.environ["HOME"], start_new_session=True, **options)
        self.started.append(process)
        return process

    def start(self, size: str = SIZE, *x_options: str) -> None:
        """Start the X server and the bus."""
        runtime = Path(self.environ["XDG_RUNTIME_DIR"])
        authority = runtime / "Xauthority"
        fields = (b"", b"", b"MIT-MAGIC-COOKIE-1", secrets.token_bytes(16))
        authority.write_bytes(struct.pack(">H", _ANY_ADDRESS) + b"".join(struct.pack(">H", len(f)) + f for f in fields))
        self.environ["XAUTHORITY"] = str(authority)
        server = ["Xvfb", "-displayfd", "1", "-auth", str(authority), "-nolisten", "tcp", "-noreset", *x_options]
        self.environ["DISPLAY"] = ":" + self._start_server([*server, "-screen", "0", f"{size}x24"])
        address = self.environ["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={runtime}/bus"
        self._start_server(["dbus-daemon", "--session", "--nofork", "--print-address", f"--address={address}"])

    def start_window_manager(self, *options: str) -> subprocess.Popen[bytes]:
        # It has nothing to read, and would wait for the accessibility bus.
        return self.spawn(["xfwm4", "--sm-client-disable", *options], env=self.environ | {"NO_AT_BRIDGE": "1"})

    def connect(self) -> Any:
        import xcffib
        import xcffib.xproto

        cookie = Path(self.environ["XAUTHORITY"]).read_bytes()[-16:]
        return xcffib.connect(self.environ["DISPLAY"], auth=b"MIT-MAGIC-COOKIE-1:" + cookie)

    def has_window_manager(self) -> bool:
        connection, name = self.connect(), "_NET_SUPPORTING_WM_CHECK"
        try:
            root = connection.get_setup().roots[0].root
            atom = connection.core.InternAtom(False, len(name), name).reply().atom
            return bool(connection.core.GetProperty(False, root, atom, 0, 0, 1).reply().value_len)
        finally:
            connection.disconnect()

    def _start_server(self, command: list[str]) -> str:
        """Start a server, and return the line that it prints once it listens."""
        process = self.spawn(command, stdout=subprocess.PIPE)
        assert process.stdout is not None
        if line := process.stdout.readline().decode().strip():
            return line
        log = self._log.read_text(errors="replace")
        raise DesktopError(Code.FAILED, f"{command[0]} did not start: {log[-500:].strip()}", "Check its installation.")


def wait_for(what: str, ready: Callable[[], object]) -> None:
    deadline = time.monotonic() + START_TIMEOUT
    while not ready():
        if time.monotonic() > deadline:
            raise DesktopError(Code.TIMEOUT, f"{what} did not appear in {START_TIMEOUT:g} seconds.", "Try again.")
        time.sleep(0.02)
