"""Running a command in one of the lab's desktops, as a user who has been through `setup`."""

import os
import subprocess
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
RESULTS = CHECKOUT / "build/bench"


def in_lab(desktop, command, **variables):
    """`desktop` can end in Debian's release, as in `gnome@forky`, and start with `own:` for an agent's own."""
    if desktop != (desktop := desktop.removeprefix("own:")):
        variables |= {"LAB_NESTED": "1", "LAB_OWN_DESKTOP": "1"}
    desktop, _, release = desktop.partition("@")
    variables["LAB_SUITE"] = release or "trixie"
    with tempfile.TemporaryDirectory() as home:
        environ = os.environ | variables | {"LAB_SHARE": str(RESULTS), "LAB_USER_HOME": home}
        run = [CHECKOUT / "lab/lab", "run", desktop]
        if desktop == "gnome":  # It loads the extension at the login after this one.
            subprocess.run([*run, "w3bs-desktop", "setup", "--yes"], env=environ, stdout=subprocess.DEVNULL)
        return subprocess.run([*run, *command], env=environ).returncode == 0
