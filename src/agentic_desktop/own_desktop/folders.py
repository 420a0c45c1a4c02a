"""Which granted folders an own desktop has, and whether its programs may change them.

The state is in files and their locks, so that it is right whichever process has crashed.
"""

import hashlib
import os
import struct
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

if sys.platform == "linux":
    import fcntl

_FLOCK = struct.Struct("hhqqi")


@dataclass(frozen=True)
class MountedFolders:
    """Each mount has a record, which holds the folder's path and is locked by its server."""

    records: Path

    @property
    def served(self) -> set[str]:
        return {os.fsdecode(record.read_bytes()) for record in self.records.glob("*.mount") if _is_locked(record)}

    @property
    def dead(self) -> dict[str, Path]:
        """The mounts that are withdrawn or have lost their server, with their records."""
        unserved = [record for record in self.records.glob("*.mount") if not _is_locked(record)]
        return {os.fsdecode(record.read_bytes()): record for record in (*unserved, *self.records.glob("*.withdrawn"))}

    def record_of(self, folder: str) -> Path:
        return self.records / f"{hashlib.sha256(os.fsencode(folder)).hexdigest()}.mount"

    def add(self, folder: str) -> BinaryIO:
        """It counts as served for as long as any process has the returned file open."""
        record = _locked(self.record_of(folder))
        record.write(os.fsencode(folder))
        record.flush()
        return record

    def withdraw(self, folder: str) -> None:
        """Its server answers no further request, even for a file that is open."""
        with suppress(FileNotFoundError):
            (record := self.record_of(folder)).rename(record.with_suffix(".withdrawn"))

    def allow_changes(self) -> BinaryIO:
        """Until the returned file is closed."""
        return _locked(self.records.with_name("changes"))

    @property
    def allows_changes(self) -> bool:
        return _is_locked(self.records.with_name("changes"))


def _locked(path: Path) -> BinaryIO:
    path.parent.mkdir(0o700, exist_ok=True)
    file = path.open("w+b")
    if sys.platform == "linux":
        fcntl.fcntl(file, fcntl.F_OFD_SETLK, _FLOCK.pack(fcntl.F_RDLCK, 0, 0, 0, 0))
    return file


def _is_locked(path: Path) -> bool:
    with suppress(FileNotFoundError), path.open("rb") as file:
        if sys.platform == "linux":
            conflict = fcntl.fcntl(file, fcntl.F_OFD_GETLK, _FLOCK.pack(fcntl.F_WRLCK, 0, 0, 0, 0))
            return bool(_FLOCK.unpack(conflict)[0] != fcntl.F_UNLCK)
    return False
