"""The layer and its locked dependencies, for any platform."""

import re
import shutil
import sys
import tempfile
from pathlib import Path

from builder.project import UV, WHEEL, run

# Not `ocr` or `scripts`: docs/licences.md says why.
EXTRAS = ("browser", "calendar", "certify", "documents", "mail")
# What the control loads of Qt. The rest goes, as some of it is under the GPL alone.
_QT_MODULES = "Core|DBus|Gui|OpenGL|Svg|WaylandClient|Widgets|WlShellIntegration|XcbQpa"
_QT_KEPT = re.compile(
    rf"""
    (__init__|_config|_git_pyside_version)\.py | support/.*
    | (lib)?pyside6\.abi3\..* | Qt(Core|Gui|Widgets)\.(abi3\.so|pyd)
    | (Qt/lib/)?(lib)? ( Qt6?({_QT_MODULES})\.(so\.6|dll|framework/.*) | icu\w+\.(so.*|dll) )
    | (msvcp|vcruntime)140\w*\.dll
    | (Qt/)?plugins/ (
        platforms/(lib)?q(xcb|wayland|windows|cocoa|offscreen)\. | platforminputcontexts/lib(compose|ibus)
        | imageformats/(lib)?q(svg|ico)\. | (iconengines|platformthemes|styles|wayland-decoration-client)/
        | wayland-shell-integration/
    ).*
    """,
    re.VERBOSE,
)


def install(folder: Path, platform: str, *pythons: str) -> None:
    """Several versions of Python can share the folder, since a compiled module's file is named for its own."""
    with tempfile.TemporaryDirectory() as scratch:
        locked, extras = Path(scratch, "requirements.txt"), [f"--extra={extra}" for extra in EXTRAS]
        run(UV, "export", "--quiet", "--frozen", "--no-default-groups", "--no-emit-project", "-o", locked, *extras)
        for python in pythons:
            target = Path(scratch, python)
            pip = (UV, "pip", "install", "--quiet", "--no-config", "--no-deps", "--python", sys.executable)
            where = ("--python-platform", platform, "--python-version", python, "--target", target)
            run(*pip, *where, "--require-hashes", "--requirements", locked)
            run(*pip, *where, WHEEL)
            _prune(target)
            shutil.copytree(target, folder, dirs_exist_ok=True, copy_function=_copy_if_new)


def _copy_if_new(source: str, destination: str) -> None:
    if not Path(destination).exists():
        shutil.copy(source, destination)


def _prune(target: Path) -> None:
    shutil.rmtree(target / "bin")  # Its scripts name the builder's Python,
    for trace in (*target.glob("*.dist-info/direct_url.json"), target / ".lock"):  # and these its folders.
        trace.unlink()
    qt = target / "PySide6"
    for path in sorted(qt.rglob("*"), reverse=True):
        if not path.is_dir():
            if not _QT_KEPT.fullmatch(path.relative_to(qt).as_posix()):
                path.unlink()
        elif not any(path.iterdir()):
            path.rmdir()
    _check_links(qt)


def _check_links(qt: Path) -> None:
    """Most platforms' Qt cannot be loaded where it is built, so a module that was wrongly pruned would go unseen."""
    for path in (path for path in qt.rglob("*") if path.is_file() and path.suffix != ".py"):
        for module in set(re.findall(rb"Qt6?(\w+)\.(?:so\.6|dll|framework/Versions)", path.read_bytes())):
            if not re.fullmatch(_QT_MODULES, module.decode()):
                raise SystemExit(f"{path.name} needs Qt's {module.decode()}, which is pruned.")
