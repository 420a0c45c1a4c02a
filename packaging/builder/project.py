"""What every package is built from and says of itself."""

import os
import re
import subprocess
import tomllib
from pathlib import Path

from agentic_desktop.model.product import APP_ID, COMMAND, DISTRIBUTION, TITLE, VERSION

ROOT = Path(__file__).resolve().parents[2]
RECIPES = ROOT / "packaging"
DIST = ROOT / "build/dist"
DOWNLOADS = ROOT / "build/downloads"
UV = os.environ.get("UV", "uv")
RELEASE = f"{DISTRIBUTION}-{VERSION}"
WHEEL = DIST / f"{DISTRIBUTION.replace('-', '_')}-{VERSION}-py3-none-any.whl"
HOMEPAGE = "https://w3bs.org/desktop"
# The oldest that the packages for Linux run on.
GLIBC = "2.36"

_FACTS = {
    "NAME": DISTRIBUTION,
    "TITLE": TITLE,
    "COMMAND": COMMAND,
    "APP_ID": APP_ID,
    "VERSION": VERSION,
    "HOMEPAGE": HOMEPAGE,
    "SUMMARY": tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["description"].removesuffix("."),
}


def run(*command: str | Path, cwd: Path = ROOT) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def write(path: Path, text: str, mode: int = 0o644) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)
    return path


def filled(recipe: str, **more: str) -> str:
    """A recipe's text, with each @FACT@ replaced."""
    facts = _FACTS | more
    return re.sub(r"@([A-Z_0-9]+)@", lambda found: facts[found[1]], (RECIPES / recipe).read_text())


def mark(prefix: Path, installer: str) -> None:
    """Tells `update` and `uninstall` whose files these are."""
    write(prefix / "installed-by", f"{installer}\n")


def archive(folder: Path, name: str) -> Path:
    """As W3BS accepts one: with no hard links, and no folder around the files."""
    options = ("--hard-dereference", "--sort=name", "--owner=0", "--group=0", "--numeric-owner")
    run("tar", *options, "--use-compress-program=pigz -n3", "-cf", DIST / name, "-C", folder, ".")
    return DIST / name
