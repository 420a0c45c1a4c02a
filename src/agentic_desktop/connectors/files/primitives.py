"""What each system provides. The rest of the connector is written once, on these."""

import os
import stat
from contextlib import AbstractContextManager
from pathlib import Path, PurePath
from typing import BinaryIO, NamedTuple, Protocol, Self

from agentic_desktop.model.files import Kind

_KINDS: dict[int, Kind] = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}

# What tells the system that a file came from the internet, by the name of the attribute or stream that holds it.
Marks = dict[str, bytes]


class Status(NamedTuple):
    kind: Kind
    mode: int
    size: int
    modified: float
    inode: int

    @classmethod
    def of(cls, found: os.stat_result) -> Self:
        kind = _KINDS.get(stat.S_IFMT(found.st_mode), "other")
        return cls(kind, found.st_mode & 0o777, found.st_size, found.st_mtime, found.st_ino)


class Folder(Protocol):
    """A folder that is held, so that nothing can take its place. No method follows a link. They raise `OSError`."""

    def entered(self, name: str) -> AbstractContextManager[Self]: ...

    def names(self) -> list[str]: ...

    def status(self, name: str) -> Status: ...

    def open_file(self, name: str) -> BinaryIO:
        """For reading. It does not wait for a pipe or a device."""

    def marks_of(self, name: str, opened: BinaryIO | None) -> Marks:
        """Of the file that is open under that name, or else of a folder."""

    def create_file(self, name: str, mode: int | None, marks: Marks) -> BinaryIO:
        """It has the marks before any content. It fails on a disk without them, if the system relies on them."""

    def create_folder(self, name: str, mode: int, marks: Marks) -> None: ...

    def copy_link(self, name: str, into: Self, new_name: str) -> None: ...

    def remove(self, name: str, is_folder: bool) -> None: ...

    def rename_to_new(self, name: str, into: Self, new_name: str) -> bool:
        """False on a file system that cannot refuse a name that is taken."""

    def replace(self, name: str, into: Self, other_name: str) -> None: ...

    def exchange(self, name: str, other_name: str) -> bool:
        """False on a file system that cannot."""


class Disk(Protocol):
    def marks_for(self, url: str) -> Marks:
        """Those that a browser here gives to a download."""

    def real_path(self, path: PurePath) -> PurePath:
        """With its links followed, as far as it exists."""

    def comparable(self, path: PurePath) -> PurePath:
        """Equal for all the spellings that the system may take for one real path."""

    def folder_of(self, real: PurePath) -> AbstractContextManager[Folder]:
        """Reached one name at a time. It fails if any of them is a link."""


class Trashed(NamedTuple):
    # In local time.
    when: str
    noted_ns: int
    original: PurePath
    content: Path
    note: Path


class Bin(Protocol):
    """Where the system's trash keeps things, and the notes of where they were."""

    def reserve(self, original: PurePath, status: Status) -> tuple[Path, Path]:
        """A free real path on the same disk, and the note that was written about it."""

    def items(self, folder: PurePath) -> list[Trashed]:
        """At least those from that folder's disk."""
