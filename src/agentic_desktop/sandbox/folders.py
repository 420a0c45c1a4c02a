"""Mounting granted folders in a running sandbox, which bubblewrap cannot do."""

import ctypes
import fcntl
import os
import socket
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from agentic_desktop.connectors.files.protected import Protected
from agentic_desktop.model.product import FOLDER_MODULE, module_command
from agentic_desktop.model.text import quoted
from agentic_desktop.own_desktop.folders import MountedFolders
from agentic_desktop.sandbox.mounts import unconfinable

_libc = ctypes.CDLL(None, use_errno=True)
# From linux/mount.h and linux/nsfs.h.
_READ_ONLY, _NO_SUID_OR_DEVICES, _REMOUNT_BIND, _DETACH_NO_FOLLOW, _NS_GET_USERNS = 1, 6, 0x1020, 10, 0xB701


def require_grantable(folders: Sequence[str], protected: Protected) -> None:
    for folder in folders:
        if protected.covers(Path(folder)) or protected.is_ancestor(Path(folder)):
            reason = f"{quoted(folder, 200)} holds secrets, or settings that run commands."
            raise unconfinable(reason, "The user can grant the folders that the work needs instead.")


def update(pid: int, mounted: MountedFolders, granted: Sequence[str]) -> None:
    """Give that process's sandbox each folder that exists, at its own path. This process is then in there for good."""
    wanted = {folder for folder in granted if Path(folder).is_dir()}
    changing = (wanted - mounted.served) | mounted.dead.keys()
    for folder in mounted.served:
        if any(map(Path(folder).is_relative_to, changing)):  # It would be covered, or unmounted with its parent.
            mounted.withdraw(folder)
    dead = mounted.dead
    for record in dead.values():
        record.unlink()
    try:
        servers = {folder: _start_server(mounted, folder) for folder in sorted(wanted - mounted.served)}
        sandbox = os.open(f"/proc/{pid}/ns/mnt", os.O_RDONLY)
        _check(_libc.setns(fcntl.ioctl(sandbox, _NS_GET_USERNS), 0))
        # A device belongs to the user namespace that opens it, and the sandbox's /dev has none.
        devices = {folder: os.open("/dev/fuse", os.O_RDWR) for folder in servers}
        _check(_libc.setns(sandbox, 0))
        for folder in sorted(dead, reverse=True):
            _libc.umount2(os.fsencode(folder), _DETACH_NO_FOLLOW)
        _mount(None, "/", _REMOUNT_BIND | _NO_SUID_OR_DEVICES)
        try:
            for folder in sorted(dead, reverse=True):
                with suppress(OSError):
                    Path(folder).rmdir()
            for folder, server in servers.items():
                _mount_folder(folder, devices[folder], server)
        finally:
            _mount(None, "/", _REMOUNT_BIND | _NO_SUID_OR_DEVICES | _READ_ONLY)
    except OSError as error:
        raise unconfinable(f"Its folders cannot be mounted: {error}.", "They need FUSE, and /dev/fuse.") from None


def _start_server(mounted: MountedFolders, folder: str) -> socket.socket:
    """It starts outside the sandbox, and waits for its device on the returned socket."""
    if os.path.realpath(folder) != folder:
        raise unconfinable(f"{quoted(folder, 200)} has become a link.", "The user can grant it again.")
    ours, theirs = socket.socketpair()
    with theirs, mounted.add(folder) as record:
        subprocess.Popen(
            module_command(FOLDER_MODULE, str(mounted.records), folder),
            pass_fds=[record.fileno()],
            start_new_session=True,
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
    return ours


def _mount_folder(folder: str, device: int, server: socket.socket) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    options = f"fd={device},rootmode=40000,user_id={os.getuid()},group_id={os.getgid()}"
    _mount("granted", folder, _NO_SUID_OR_DEVICES, b"fuse", options.encode())
    socket.send_fds(server, [f"{os.getuid()} {os.getgid()}".encode()], [device])
    os.close(device)
    Path(folder).stat()  # This waits for the server, and fails if that has ended.


def _mount(source: str | None, target: str, flags: int, kind: bytes | None = None, options: bytes = b"") -> None:
    _check(_libc.mount(source and source.encode(), os.fsencode(target), kind, ctypes.c_ulong(flags), options))


def _check(result: int) -> None:
    if result < 0:
        raise OSError(code := ctypes.get_errno(), os.strerror(code))
