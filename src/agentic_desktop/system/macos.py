"""The desktop session on macOS."""

import errno
import fcntl
import os
import struct
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from agentic_desktop.system.facts import Facts, Session
from agentic_desktop.system.posix import access

FACTS = Facts(
    why_no_own_desktop="On macOS an agent has no desktop of its own: a login has only one screen and one pointer.",
    max_socket_path_bytes=103,
    hidden_name="library",
    names_ignore_invisible_characters=True,
    starts_through_app=True,
    primary_modifier="Super",
    emergency_shortcut="Ctrl+Super+Escape",  # The usual one is Force Quit.
    terminal_paste_shortcut="Primary+V",
    has_force_click=True,
)
# The options of a Unix socket. The first gives `struct xucred`, which begins with a version and the user.
_SOL_LOCAL, _LOCAL_PEERCRED, _LOCAL_PEERPID, _XUCRED_BYTES = 0, 1, 2, 76


def current(_environ: Mapping[str, str]) -> Session:
    return Session("aqua", "cocoa")  # A user has only one.


def runtime_folder(_product: str, data: Path) -> Path:
    return data / "run"


def take_lock(product: str, session: str, _only_for: Path | None, held: ExitStack) -> bool:
    """Lock a file. False if it is locked, and `FileExistsError` if another user has planted its folder."""
    (folder := Path(f"/tmp/{product}-{os.getuid()}")).mkdir(mode=0o700, exist_ok=True)
    if not access.is_own(folder):
        raise FileExistsError(errno.EEXIST, "It is another user's", str(folder))
    access.restrict_to_user(folder)
    try:
        fcntl.flock(held.enter_context((folder / f"{session}.lock").open("wb")), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def peer_pid(connection: Any) -> int | None:
    option = connection.get_extra_info("socket").getsockopt
    _, uid = struct.unpack_from("II", option(_SOL_LOCAL, _LOCAL_PEERCRED, _XUCRED_BYTES))
    return int(option(_SOL_LOCAL, _LOCAL_PEERPID)) if uid == os.getuid() else None
