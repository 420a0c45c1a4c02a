"""What /proc says about a process. Each answer is empty if it has gone."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_EXITING = 0x4


class Status(NamedTuple):
    session: int
    # The signal that has ended it, 0 if it has exited by itself, and None while it runs.
    ended_by: int | None


def status_of(pid: int | str) -> Status | None:
    """A process closes its windows while it is exiting, before it is a zombie."""
    if not (fields := _read(pid, "stat").rpartition(")")[2].split()):
        return None
    has_ended = fields[0] in "ZX" or int(fields[6]) & _EXITING
    return Status(int(fields[3]), int(fields[49]) & 0x7F if has_ended else None)


def has_members(session: int) -> bool:
    """Whether any process of that session is running."""
    return any(status_of(path.name) == (session, None) for path in Path("/proc").glob("[0-9]*"))


def program_of(pid: int | str | None) -> str:
    """Its name, which the kernel cuts to 15 bytes."""
    return _read(pid, "comm").strip()


def sandbox_of(pid: int | None) -> str:
    """Its Flatpak's description, which an application shares with the proxy that connects it to the buses."""
    return _read(pid, "root/.flatpak-info")


def is_chromium(pid: int | None) -> bool:
    """Whether it is Chromium or built on it, as Electron applications are."""
    return "/resources.pak" in _read(pid, "maps")


def gtk_4_minor(pid: int | None) -> int | None:
    """Such as 20 for GTK 4.20. None if it has not loaded GTK 4."""
    versions = (re.match(r"libgtk-4\.so\.1\.(\d+)", library.name) for library in libraries_of(pid))
    return next((int(found[1]) // 100 for found in versions if found), None)


def libraries_of(pid: int | None) -> set[Path]:
    return set(map(Path, re.findall(r" (/.*\.so\b.*)", _read(pid, "maps"))))


def arguments_of(pid: int | None) -> list[str]:
    return _read(pid, "cmdline").split("\0")[1:-1]


def _read(pid: int | str | None, name: str) -> str:
    with suppress(OSError):
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    return ""
