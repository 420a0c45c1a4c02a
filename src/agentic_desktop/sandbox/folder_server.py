"""python -m agentic_desktop.sandbox.folder_server RECORDS FOLDER

The FUSE file system through which an own desktop has a granted folder. It runs outside the sandbox, and ends with it.
A bind mount could not be withdrawn, and would let a program create `.git/hooks` or `.mcp.json` for the user's tools.
"""

import errno
import os
import re
import socket
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath

os.environ["FUSE_LIBRARY_NAME"] = "fuse3"  # libfuse 2 cannot serve a mount that it did not make.
import mfusepy

from agentic_desktop.model.protected_names import PROTECTED_NAMES
from agentic_desktop.own_desktop.folders import MountedFolders

# A hidden or protected name that a program creates is stored under this prefix, where the user's tools do not look.
PRIVATE = ".own-desktop"
# A file manager makes a trash at the top of the mount. It is kept with the desktop, and files go to the user's instead.
_TRASH = "/.Trash-"
_TRASHED = re.compile(r"(/\.Trash-\d+)/files/([^/]+)")
_ACL, _RENAME_NOREPLACE, _UTIME_NOW, _UTIME_OMIT = "system.posix_acl_access", 1, (1 << 30) - 1, (1 << 30) - 2
_OPEN_FLAGS = os.O_ACCMODE | os.O_CREAT | os.O_EXCL | os.O_TRUNC | os.O_APPEND | os.O_SYNC
_KINDS = (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK)
_STATFS = ("f_bsize", "f_frsize", "f_blocks", "f_bfree", "f_bavail", "f_files", "f_ffree", "f_favail", "f_namemax")


class GrantedFolder:
    """The folder without the user's hidden entries, sockets and pipes. No link is followed on this side."""

    use_ns = True

    def __init__(self, mounted: MountedFolders, folder: str):
        self._mounted, self._folder, self._record = mounted, folder, str(mounted.record_of(folder))

    def getattr(self, path: str, file: int | None = None) -> dict[str, int]:
        with self._entry(path) as (folder, name):
            status = os.lstat(name, dir_fd=folder) if file is None else os.fstat(file)
        if stat.S_IFMT(status.st_mode) not in _KINDS:
            raise _error(errno.ENOENT)
        return {
            "st_mode": status.st_mode, "st_ino": status.st_ino, "st_nlink": status.st_nlink,
            "st_size": status.st_size, "st_blocks": status.st_blocks,
            "st_atime": status.st_atime_ns, "st_mtime": status.st_mtime_ns, "st_ctime": status.st_ctime_ns,
        }  # fmt: skip

    def access(self, path: str, mode: int) -> None:
        with self._pinned(path) as pinned:
            if not os.access(pinned, mode):
                raise _error(errno.EACCES)

    def statfs(self, _: str) -> dict[str, int]:
        with self._pinned("/") as pinned:
            status = os.statvfs(pinned)
        return {name: getattr(status, name) for name in _STATFS}

    def readdir(self, path: str, _: int) -> Iterator[str | tuple[str, dict[str, int], int]]:
        yield from (".", "..")
        with self._pinned(path) as pinned, os.scandir(pinned) as entries:
            for entry in entries:
                name = re.sub(f"^{re.escape(PRIVATE)}-?", "", entry.name)
                kind = stat.S_IFLNK if entry.is_symlink() else stat.S_IFDIR if entry.is_dir() else stat.S_IFREG
                if _stored(name) == entry.name and (kind != stat.S_IFREG or entry.is_file()):
                    yield name, {"st_mode": kind, "st_ino": entry.inode()}, 0

    def readlink(self, path: str) -> str:
        with self._entry(path) as (folder, name):
            return os.readlink(name, dir_fd=folder)

    def open(self, path: str, flags: int) -> int:
        return self.create(path, 0, flags)

    def create(self, path: str, mode: int, flags: int) -> int:
        with self._entry(path, bool(flags & (os.O_ACCMODE | os.O_CREAT | os.O_TRUNC))) as (folder, name):
            file = os.open(name, flags & _OPEN_FLAGS | os.O_NOFOLLOW | os.O_NONBLOCK, mode & 0o777, dir_fd=folder)
        if not stat.S_ISREG(os.fstat(file).st_mode):
            os.close(file)
            raise _error(errno.ENOENT)
        return file

    def read(self, _: str, size: int, offset: int, file: int) -> bytes:
        self._require_granted()
        return os.pread(file, size, offset)

    def write(self, _: str, data: bytes, offset: int, file: int) -> int:
        """It goes on after a stop, or a file that was being saved would be cut short."""
        self._require_granted()
        return os.pwrite(file, data, offset)

    def truncate(self, path: str, length: int, file: int | None = None) -> None:
        with self._pinned(path, changing=file is None) as pinned:
            os.truncate(pinned if file is None else file, length)

    def fsync(self, _: str, __: int, file: int) -> None:
        os.fsync(file)

    def release(self, _: str, file: int) -> None:
        os.close(file)

    def mkdir(self, path: str, mode: int) -> None:
        with self._entry(path, changing=True) as (folder, name):
            os.mkdir(name, mode, dir_fd=folder)

    def rmdir(self, path: str) -> None:
        with self._entry(path, changing=True) as (folder, name):
            os.rmdir(name, dir_fd=folder)

    def unlink(self, path: str) -> None:
        with self._entry(path, changing=True) as (folder, name):
            os.unlink(name, dir_fd=folder)

    def symlink(self, path: str, target: str) -> None:
        with self._entry(path, changing=True) as (folder, name):
            os.symlink(target, name, dir_fd=folder)

    def link(self, path: str, existing: str) -> None:
        with self._entry(existing, changing=True) as (source, old), self._entry(path, changing=True) as (target, new):
            os.link(old, new, src_dir_fd=source, dst_dir_fd=target, follow_symlinks=False)

    def rename(self, path: str, to: str) -> None:
        with self._entry(path, changing=True) as (source, old), self._entry(to, changing=True) as (target, new):
            if (trashed := _TRASHED.fullmatch(to)) and not _is_private(path):
                _put_in_users_trash(PurePath(self._folder + path))
                with suppress(OSError):
                    self.unlink(f"{trashed[1]}/info/{trashed[2]}.trashinfo")
                return
            # An editor saves by replacing the file, and cannot see its ACL to carry it over.
            with suppress(OSError), self._pinned(to) as replaced, self._pinned(path) as replacement:
                os.setxattr(replacement, _ACL, os.getxattr(replaced, _ACL))
            os.rename(old, new, src_dir_fd=source, dst_dir_fd=target)

    def chmod(self, path: str, mode: int) -> None:
        with self._pinned(path, changing=True) as pinned:
            Path(pinned).chmod(mode & ~(stat.S_ISUID if Path(pinned).is_dir() else stat.S_ISUID | stat.S_ISGID))

    def chown(self, *_: object) -> None:
        """The sandbox has one user and one group, and every file appears to be theirs."""

    def utimens(self, path: str, times: tuple[int, int]) -> None:
        with self._pinned(path, changing=True) as pinned:
            before = Path(pinned).stat()
            if _UTIME_NOW in times:
                os.utime(pinned)
            now = Path(pinned).stat().st_mtime_ns
            accessed, modified = (
                {_UTIME_NOW: now, _UTIME_OMIT: old}.get(time, time)
                for time, old in zip(times, (before.st_atime_ns, before.st_mtime_ns), strict=True)
            )
            if times != (_UTIME_NOW, _UTIME_NOW):
                os.utime(pinned, ns=(accessed, modified))

    def listxattr(self, path: str) -> list[str]:
        with self._pinned(path) as pinned:
            return [name for name in os.listxattr(pinned) if name.startswith("user.")]

    def getxattr(self, path: str, name: str) -> bytes:
        _require_users_attribute(name)
        with self._pinned(path) as pinned:
            return os.getxattr(pinned, name)

    def setxattr(self, path: str, name: str, value: bytes, flags: int) -> None:
        _require_users_attribute(name)
        with self._pinned(path, changing=True) as pinned:
            os.setxattr(pinned, name, value, flags)

    def removexattr(self, path: str, name: str) -> None:
        _require_users_attribute(name)
        with self._pinned(path, changing=True) as pinned:
            os.removexattr(pinned, name)

    def _require_granted(self) -> None:
        if not os.access(self._record, os.F_OK):
            os._exit(0)  # The kernel then fails every request, this one too.

    @contextmanager
    def _entry(self, path: str, changing: bool = False) -> Iterator[tuple[int, str]]:
        """The folder that holds it, and its name there."""
        self._require_granted()
        if changing and not _is_private(path) and not self._mounted.allows_changes:
            raise _error(errno.EROFS)
        # From the root each time: the grant is of a path, and the user may move the folder or make it anew.
        top = os.path.realpath(self._mounted.records.parent) if path.startswith(_TRASH) else self._folder
        *parents, name = *top.split("/")[1:], *map(_stored, path[1:].split("/"))
        folder = os.open("/", os.O_PATH)
        try:
            for parent in parents:
                inner = os.open(parent, os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
                os.close(folder)
                folder = inner
            yield folder, name or "."
        finally:
            os.close(folder)

    @contextmanager
    def _pinned(self, path: str, changing: bool = False) -> Iterator[str]:
        """A path that leads to the entry itself, even if that is a link or is swapped for one."""
        with self._entry(path, changing) as (folder, name):
            entry = os.open(name, os.O_PATH | os.O_NOFOLLOW, dir_fd=folder)
        try:
            yield f"/proc/self/fd/{entry}"
        finally:
            os.close(entry)


class _Server(mfusepy.FUSE):  # type: ignore[misc]
    def rename_fuse_3(self, old: bytes, new: bytes, flags: int) -> int:
        """mfusepy drops the flags, so an exchange would overwrite."""
        return -errno.EINVAL if flags & ~_RENAME_NOREPLACE else super().rename_fuse_3(old, new, flags)


def _stored(name: str) -> str:
    if name.startswith("."):
        return PRIVATE + name
    return f"{PRIVATE}-{name}" if name.casefold() in PROTECTED_NAMES else name


def _is_private(path: str) -> bool:
    return any(_stored(name) != name for name in path.split("/"))


def _require_users_attribute(name: str) -> None:
    if not name.startswith("user."):
        raise _error(errno.ENOTSUP)


def _put_in_users_trash(path: PurePath) -> None:
    # These would double the memory of a server that seldom needs them.
    from agentic_desktop.connectors.files import confinement, system, trash

    with confinement.open_path_at(path) as open_path:
        trash.put(system.trash_of(os.environ), open_path)


def _error(code: int) -> OSError:
    return OSError(code, os.strerror(code))


def main(records: str, folder: str) -> None:
    owner, (device,), _, _ = socket.recv_fds(socket.socket(fileno=os.dup(0)), 100, 1)
    uid, gid = map(int, owner.split())  # The user's, as the sandbox numbers them.
    os.umask(0)  # The kernel has applied the program's own.
    # Nothing is cached, since the user and the `files` commands change the folder too.
    _Server(
        GrantedFolder(MountedFolders(Path(records)), folder), f"/dev/fd/{device}",
        foreground=True, nothreads=True, use_ino=True, uid=uid, gid=gid, attr_timeout=0, entry_timeout=0,
    )  # fmt: skip


if __name__ == "__main__":
    main(*sys.argv[1:])
