"""The one program that KWin lets take pictures of single windows and read the state of the modifier keys.

KWin trusts an executable that a desktop entry names. Naming Python would trust every Python program, so `setup`
makes a private copy of the interpreter, which the layer runs for nothing else.
"""

import filecmp
import os
import sys
from pathlib import Path

import platformdirs

from agentic_desktop.model.locations import Locations
from agentic_desktop.model.product import APP_ID

SCREENSHOTS, KEY_STATES = "org.kde.KWin.ScreenShot2", "org_kde_kwin_keystate"


def interpreter_copy() -> Path:
    return Locations.of(os.environ).data / "kwin-helper"


def desktop_entry() -> Path:
    return platformdirs.user_data_path("applications") / f"{APP_ID}.Helper.desktop"


def is_installed() -> bool:
    """An upgrade of Python outdates the copy."""
    copy = interpreter_copy()
    return desktop_entry().exists() and copy.exists() and filecmp.cmp(copy, sys.executable)
