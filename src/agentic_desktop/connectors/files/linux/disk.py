"""What sets Linux's folders apart from macOS's."""

import ctypes
import errno
import os

from agentic_desktop.connectors.files.linux.marks import Origins
from agentic_desktop.connectors.files.posix import PosixDisk


def new_disk() -> PosixDisk:
    rename = ctypes.CDLL(None, use_errno=True).renameat2
    return PosixDisk(
        os.O_PATH,
        rename,
        no_replace=1,
        exchange=2,
        lacking=errno.EINVAL,
        comparable=lambda path: path,
        marking=Origins(),
    )
