"""Where an own desktop keeps its files, and requests to its first process.

The socket is outside the sandbox, so nothing inside can replace it. Whatever comes back is untrusted.
"""

import os
import shutil
import signal
import socket
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Self

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.locations import Locations, agent_name
from agentic_desktop.own_desktop.folders import MountedFolders

PROXY_PORT = 3128
# Set in the sandbox, where the `browser` commands' own proxy must go through that one.
PROXY_VARIABLE = "W3BS_DESKTOP_PROXY_PORT"
_TIMEOUT = 5.0


class Request(Enum):
    # Start one with the socket that is sent along. The answer is its pidfd.
    WORKER = b"w"
    VIEW = b"v"
    # The answer is a socket that listens on the desktop's loopback.
    PROXY = b"p"


@dataclass(frozen=True)
class Address:
    folder: Path

    @classmethod
    def of(cls, locations: Locations, agent: str) -> Self:
        return cls(locations.own_desktops / agent_name(agent))

    @property
    def home(self) -> Path:
        return self.folder / "home"

    @property
    def mounted(self) -> MountedFolders:
        return MountedFolders(self.folder / "mounts")

    def listen(self) -> socket.socket:
        """The socket for a desktop that is about to start."""
        shutil.rmtree(self.mounted.records, ignore_errors=True)
        (self.folder / "socket").unlink(missing_ok=True)
        listener = socket.socket(socket.AF_UNIX)
        with self._socket_path() as path:
            listener.bind(path)
        return listener

    def pid(self) -> int | None:
        """Its first process, or None if it is not running."""
        with suppress(OSError), self._connect() as connection:
            return int(struct.unpack("iII", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0])
        return None

    def ask(self, request: Request, *descriptors: int) -> int:
        """Returns the descriptor that it answers with. This blocks."""
        with suppress(OSError, ValueError), self._connect() as connection:
            socket.send_fds(connection, [request.value], descriptors)
            (answer,) = socket.recv_fds(connection, 1, 1)[1]
            os.set_inheritable(answer, False)
            return answer
        raise DesktopError(Code.FAILED, "The agent's desktop does not answer.", "Try again, or close that desktop.")

    def kill(self) -> None:
        """End it. The kernel ends every process of a sandbox with the first."""
        if pid := self.pid():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        (self.folder / "socket").unlink(missing_ok=True)

    @contextmanager
    def _connect(self) -> Iterator[socket.socket]:
        with self._socket_path() as path, socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(_TIMEOUT)
            connection.connect(path)
            yield connection

    @contextmanager
    def _socket_path(self) -> Iterator[str]:
        """A path that fits in a socket's address, however deep the folder is."""
        folder = os.open(self.folder, os.O_RDONLY)
        try:
            yield f"/proc/self/fd/{folder}/socket"
        finally:
            os.close(folder)


def runtime_folder() -> Path:
    """Inside the sandbox."""
    return Path(f"/run/user/{os.getuid()}")


def existing(locations: Locations) -> list[Address]:
    return [Address(home.parent) for home in sorted(locations.own_desktops.glob("*/home"))]
