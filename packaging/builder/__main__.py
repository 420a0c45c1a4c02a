"""`python -m builder [KIND...]` builds those kinds of package, or all, into build/dist."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from agentic_desktop.platforms.linux.install import packages
from agentic_desktop.platforms.macos.install.bundle import OLDEST_MACOS
from builder import linux, macos, mcp, w3bs, windows
from builder.project import DIST, UV, run

KINDS = {
    "deb": linux.deb,
    "rpm": linux.rpm,
    "pkgbuild": linux.pkgbuild,
    "windows": windows.installer,
    "w3bs": w3bs.archives,
    "macos": macos.kits,
    "mcp": mcp.bundle_and_entry,
}


def main(kinds: list[str]) -> None:
    if unknown := [kind for kind in kinds if kind not in KINDS]:
        sys.exit(f"There is no package of the kind {', '.join(unknown)}. Choose from {', '.join(KINDS)}.")
    if kinds != ["mcp"] and packages.main("dist"):  # The bundle needs no tool, so a Mac can build it.
        sys.exit("The tools that build the packages could not be installed.")
    os.umask(0o022)
    os.environ["MACOSX_DEPLOYMENT_TARGET"] = f"{OLDEST_MACOS}.0"  # uv picks wheels by it.
    if not kinds and DIST.exists():
        shutil.rmtree(DIST)
    run(UV, "build", "--quiet", "--wheel", "--no-create-gitignore", "--out-dir", DIST)
    with tempfile.TemporaryDirectory() as work:
        for kind in kinds or KINDS:
            print(f"Building {kind}.", flush=True)
            KINDS[kind](Path(work))


main(sys.argv[1:])
