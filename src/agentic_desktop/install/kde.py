"""Installing the program that KWin trusts with pictures of single windows."""

import shutil
import subprocess
import sys

from agentic_desktop.freedesktop import kde_capture
from agentic_desktop.install import entries
from agentic_desktop.model.locations import make_private
from agentic_desktop.model.product import TITLE


def install_capture_helper() -> None:
    copy = kde_capture.interpreter_copy()
    make_private(copy.parent)
    draft = copy.with_suffix(".draft")  # The old one may be running.
    shutil.copyfile(sys.executable, draft)
    draft.chmod(0o700)
    draft.replace(copy)
    keys = {"Name": f"{TITLE} window capture", "NoDisplay": "true"}
    keys["X-KDE-DBUS-Restricted-Interfaces"] = "org.kde.KWin.ScreenShot2"
    entries.write_entry(kde_capture.desktop_entry(), [str(copy)], **keys)
    if shutil.which("kbuildsycoca6"):  # KWin would notice by itself a few seconds later.
        subprocess.run(["kbuildsycoca6"], check=False, capture_output=True)
