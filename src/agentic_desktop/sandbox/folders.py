"""Mounting granted folders in a running sandbox, which bubblewrap cannot do.

Hidden entries are in no grant, so those that exist are masked, as are the sockets and pipes of the user's programs.
"""

import ctypes
import fcntl
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from agentic_desktop.connectors.files.protected import Protected
from agentic_desktop.model.files import is_hidden
from agentic_desktop.model.text import quoted
from agentic_desktop.sandbox.mounts import unconfinable

MAX_ENTRIES, MAX_MASKS = 500_000, 10_000
_libc = ctypes.CDLL(None, use_errno=True)
# From linux/mount.h, linux/sched.h and linux/nsfs.h. These system calls have the same numbers on every processor.
_OPEN_TREE, _MOVE_MOUNT, _MOUNT_SETATTR = 428, 429, 442
_CLONE, _RECURSIVE, _EMPTY_PATH, _FROM_EMPTY_PATH, _AT_FDCWD = 1, 0x8000, 0x1000, 4, -100
_READ_ONLY, _NO_SUID_OR_DEVICES, _REMOUNT, _BIND, _PRIVATE_RECURSIVELY = 1, 6, 0x20, 0x1000, 0x44000
_NEW_MOUNT_NAMESPACE, _NS_GET_USERNS = 0x20000, 0xB701


def require_grantable(folders: Sequence[str], protected: Protected) -> None:
    for folder in folders:
        if protected.covers(Path(folder)) or protected.is_ancestor(Path(folder)):
            reason = f"{quoted(folder, 200)} holds secrets, or settings that run commands."
            raise unconfinable(reason, "The user can grant the folders that the work needs instead.")


def mount(pid: int, folders: Sequence[str]) -> Iterator[str]:
    """Mount each at its own path in that process's sandbox, and yield it. This process is then in there for good."""
    try:
        sandbox = os.open(f"/proc/{pid}/ns/mnt", os.O_RDONLY)
        _check(_libc.setns(fcntl.ioctl(sandbox, _NS_GET_USERNS), 0))
        _check(_libc.unshare(_NEW_MOUNT_NAMESPACE))  # The masks are made in a copy of the user's mounts.
        _mount(None, "/", _PRIVATE_RECURSIVELY)
        # The deepest first, since a hidden one may be granted inside another.
        trees = {folder: _masked_copy(folder) for folder in sorted(folders, reverse=True)}
        _check(_libc.setns(sandbox, 0))
        for folder, tree in sorted(trees.items()):
            _mount(None, "/", _REMOUNT | _BIND | _NO_SUID_OR_DEVICES)
            try:
                Path(folder).mkdir(parents=True, exist_ok=True)
            finally:
                _mount(None, "/", _REMOUNT | _BIND | _NO_SUID_OR_DEVICES | _READ_ONLY)
            _check(_libc.syscall(_MOVE_MOUNT, tree, b"", _AT_FDCWD, os.fsencode(folder), _FROM_EMPTY_PATH))
            yield folder
    except OSError as error:
        raise unconfinable(f"Its folders cannot be mounted: {error}.", "The user can grant other folders.") from None


def _masked_copy(folder: str) -> int:
    """A detached mount of the folder."""
    top = os.open(folder, os.O_PATH | os.O_DIRECTORY)
    if str(Path(f"/proc/self/fd/{top}").readlink()) != folder:
        raise unconfinable(f"{quoted(folder, 200)} has become a link.", "The user can grant it again.")
    entries = masks = 0
    for _, subfolders, files, inside in os.fwalk(".", dir_fd=top):
        entries += len(subfolders) + len(files)
        with os.scandir(inside) as listing:
            for entry in listing:
                if not entry.is_symlink() and (is_hidden(entry.name) or not (entry.is_file() or entry.is_dir())):
                    _mask(inside, entry)
                    masks += 1
        subfolders[:] = (name for name in subfolders if not is_hidden(name))
        if entries > MAX_ENTRIES or masks > MAX_MASKS:
            reason = f"{quoted(folder, 200)} has over {MAX_ENTRIES:,} entries, or over {MAX_MASKS:,} hidden ones."
            raise unconfinable(reason, "The user can grant a smaller folder.")
    tree = _check(_libc.syscall(_OPEN_TREE, top, b"", _CLONE | _RECURSIVE | _EMPTY_PATH))
    # Without devices a masked file cannot be opened, rather than swallowing what is written to it.
    attributes = (ctypes.c_uint64 * 4)(_NO_SUID_OR_DEVICES)
    _check(_libc.syscall(_MOUNT_SETATTR, tree, b"", _RECURSIVE | _EMPTY_PATH, attributes, ctypes.c_size_t(32)))
    return tree


def _mask(folder: int, entry: os.DirEntry[str]) -> None:
    """By descriptor, since a program in another sandbox could swap a path for a link."""
    descriptor = os.open(entry.name, os.O_PATH | os.O_NOFOLLOW, dir_fd=folder)
    try:
        if entry.is_dir():
            _mount("tmpfs", f"/proc/self/fd/{descriptor}", _READ_ONLY, kind=b"tmpfs")
        else:
            _mount(os.devnull, f"/proc/self/fd/{descriptor}", _BIND)
    finally:
        os.close(descriptor)


def _mount(source: str | None, target: str, flags: int, kind: bytes | None = None) -> None:
    _check(_libc.mount(source and os.fsencode(source), os.fsencode(target), kind, ctypes.c_ulong(flags), None))


def _check(result: int) -> int:
    if result < 0:
        raise OSError(code := ctypes.get_errno(), os.strerror(code))
    return result
