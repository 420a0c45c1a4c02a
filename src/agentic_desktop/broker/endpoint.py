"""The operating system's side of the agent socket: who may listen, and who is calling."""

import errno
import os
import socket
import struct
from collections.abc import Iterator
from contextlib import contextmanager

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.locations import HOME_VARIABLE, NO_SESSION, Locations, make_private
from agentic_desktop.model.product import COMMAND, DISTRIBUTION

_MAX_PATH_BYTES = 107


@contextmanager
def session_lock(locations: Locations) -> Iterator[None]:
    """Be the one broker of this desktop session, whatever folder another one keeps its files in.

    The lock is a name in Linux's abstract namespace, which the kernel frees however its owner ends.
    """
    owner = locations.runtime.stat().st_ino if locations.session == NO_SESSION else os.getuid()
    with socket.socket(socket.AF_UNIX) as lock:
        try:
            lock.bind(f"\0{DISTRIBUTION}/{owner}/{locations.session}")
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            raise DesktopError(
                Code.BUSY,
                f"Another broker already serves the session {locations.session}.",
                f"If it was started with another {HOME_VARIABLE}, use that, or end it there with `{COMMAND} quit`.",
            ) from None
        yield


def prepare(locations: Locations) -> None:
    if len(os.fsencode(locations.socket)) > _MAX_PATH_BYTES:
        raise DesktopError(
            Code.INVALID,
            f"The socket's path {locations.socket} is longer than the system's {_MAX_PATH_BYTES} bytes.",
            f"Set {HOME_VARIABLE} to a shorter folder.",
        )
    try:
        make_private(locations.runtime)
        make_private(locations.data)
    except OSError as error:
        raise DesktopError(
            Code.FAILED, f"{error.filename} cannot be used: {error.strerror}.", f"Check it, or set {HOME_VARIABLE}."
        ) from None


@contextmanager
def listening(locations: Locations) -> Iterator[socket.socket]:
    """Only the holder of the session's lock may call this, since it replaces a dead broker's socket."""
    path = locations.socket
    path.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        try:
            path.chmod(0o600)
            yield listener
        finally:
            path.unlink(missing_ok=True)


def peer_pid(connection: socket.socket) -> int:
    """The calling process, provided that it runs as this user."""
    layout = struct.Struct("iII")
    pid, uid, _ = layout.unpack(connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, layout.size))
    if uid != os.getuid():
        raise DesktopError(Code.DENIED, "This broker serves another user.", f"Run `{COMMAND} start` as yourself.")
    return int(pid)
