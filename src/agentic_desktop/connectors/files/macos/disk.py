"""What sets macOS's folders apart from Linux's."""

import ctypes
import errno
import re
import unicodedata
from pathlib import PurePath

from agentic_desktop.connectors.files.macos.marks import Quarantine
from agentic_desktop.connectors.files.posix import PosixDisk
from agentic_desktop.model.files import IGNORED_BY_HFS

# With O_DIRECTORY it is O_SEARCH, which Python has only from 3.13.
O_EXEC = 0x4000_0000


def new_disk() -> PosixDisk:
    library = ctypes.CDLL(None, use_errno=True)
    return PosixDisk(
        O_EXEC,
        library.renameatx_np,
        no_replace=4,
        exchange=2,
        lacking=errno.ENOTSUP,
        comparable=_folded,
        marking=Quarantine(library),
    )


def _folded(path: PurePath) -> PurePath:
    """A Mac's disk usually ignores the letter case, and always how an accent is encoded."""
    decomposed = unicodedata.normalize("NFD", re.sub(IGNORED_BY_HFS, "", str(path)))
    return PurePath(unicodedata.normalize("NFD", decomposed.casefold()))
