"""The C library and its header. Zig compiles it, since it can for a Mac, and for an older glibc than the builder's."""

import re
import shutil
import sys
from functools import cache
from pathlib import Path

from agentic_desktop.platforms.macos.install.bundle import OLDEST_MACOS
from builder.project import DOWNLOADS, GLIBC, RECIPES, ROOT, UV, run

LINUX = "x86_64-unknown-linux-gnu"
_ZIG_TARGETS = {
    LINUX: f"x86_64-linux-gnu.{GLIBC}",
    "aarch64-apple-darwin": f"aarch64-macos.{OLDEST_MACOS}.0",
    "x86_64-apple-darwin": f"x86_64-macos.{OLDEST_MACOS}.0",
}
_SOURCE, _HEADER = ROOT / "bindings/c/w3bs_desktop.c", ROOT / "bindings/c/w3bs_desktop.h"
_LIBRARY = "libw3bs_desktop"


def install(target: str, libraries: Path, headers: Path) -> None:
    """The library's name ends in the header's version, so that no program loads one that it was not written for."""
    (version,) = re.findall(r"#define W3BS_DESKTOP_VERSION (\d+)", _HEADER.read_text())
    if target == LINUX:
        name, link = f"{_LIBRARY}.so.{version}", f"{_LIBRARY}.so"
        naming = f"-Wl,-soname,{name}"
    else:
        name, link = f"{_LIBRARY}.{version}.dylib", f"{_LIBRARY}.dylib"
        naming = f"-Wl,-install_name,@rpath/{name},-headerpad_max_install_names"  # With room for a signature.
    for folder in (libraries, headers):
        folder.mkdir(parents=True, exist_ok=True)
    options = "-O2", "-s", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-pthread", naming
    run(_zig(), "cc", "-target", _ZIG_TARGETS[target], *options, "-o", libraries / name, _SOURCE)
    (libraries / name).chmod(0o755)
    (libraries / link).symlink_to(name)
    shutil.copyfile(_HEADER, headers / _HEADER.name)


@cache
def _zig() -> Path:
    folder = DOWNLOADS / "compiler"
    pip = UV, "pip", "install", "--quiet", "--no-config", "--python", sys.executable, "--target", folder
    run(*pip, "--require-hashes", "--requirements", RECIPES / "c/compiler.lock")
    return folder / "ziglang/zig"
