"""The .deb, the RPM and the PKGBUILD: the same files, which run on the system's Python."""

import hashlib
import shutil
import sys
from functools import cache
from pathlib import Path

from agentic_desktop.model.product import COMMAND, DISTRIBUTION, VERSION
from agentic_desktop.platforms.linux.install import packages
from builder import c_library, libraries, notices
from builder.project import DIST, GLIBC, RELEASE, archive, filled, mark, run, write

PLATFORM = f"x86_64-manylinux_{GLIBC.replace('.', '_')}"
_PYTHONS = ("3.11", "3.12", "3.13", "3.14")
_PREFIX = f"opt/{DISTRIBUTION}"
_FACTS = {"PREFIX": f"/{_PREFIX}", "OLDEST": _PYTHONS[0], "TOO_NEW": "3.15", "GLIBC": GLIBC}
_SCRIPTS = ("preinst", "postinst", "prerm")
_LIBRARY_FOLDERS = {"apt": "usr/lib/x86_64-linux-gnu", "dnf": "usr/lib64", "pacman": "usr/lib"}
_COMPLETIONS = {
    "bash": f"usr/share/bash-completion/completions/{COMMAND}",
    "fish": f"usr/share/fish/vendor_completions.d/{COMMAND}.fish",
    "zsh": f"usr/share/zsh/site-functions/_{COMMAND}",
}


def deb(work: Path) -> None:
    root = _root(work, "apt")
    (root / "usr/share/zsh/site-functions").rename(root / "usr/share/zsh/vendor-completions")
    write(root / f"usr/share/doc/{DISTRIBUTION}/copyright", filled("linux/copyright", **_FACTS))
    size = run("du", "-sk", root).split()[0]
    write(root / "DEBIAN/control", filled("linux/control", SIZE=size, **_facts("debian", ", ")))
    write(root / "DEBIAN/triggers", filled("linux/triggers"))
    for script in _SCRIPTS:
        write(root / "DEBIAN" / script, filled(f"linux/{script}", **_FACTS), 0o755)
    run("dpkg-deb", "--root-owner-group", "-Zzstd", "--build", root, DIST / f"{DISTRIBUTION}_{VERSION}_amd64.deb")


def rpm(work: Path) -> None:
    spec = write(work / "layer.spec", filled("linux/rpm.spec", ROOT=str(_root(work, "dnf")), **_facts("fedora", " ")))
    run("rpmbuild", "--quiet", "-bb", "--target=x86_64", f"--define=_topdir {work}/rpmbuild", spec)
    shutil.copy(next(work.glob("rpmbuild/RPMS/*/*.rpm")), DIST)


def pkgbuild(work: Path) -> None:
    with archive(_root(work, "pacman"), f"{RELEASE}-arch-x86_64.tar.gz").open("rb") as source:
        sha256 = hashlib.file_digest(source, "sha256").hexdigest()
    write(DIST / "PKGBUILD", filled("linux/PKGBUILD", SHA256=sha256, **_facts("arch", " ")))
    write(DIST / f"{DISTRIBUTION}.install", filled("linux/pacman.install", **_facts("arch", " ")))


def _facts(system: str, separator: str) -> dict[str, str]:
    def names(wanted: tuple[packages.Package, ...]) -> str:
        return separator.join(dict.fromkeys(getattr(package, system) for package in wanted))

    scripts = {name.upper(): filled(f"linux/{name}", **_FACTS).partition("\n")[2].strip() for name in _SCRIPTS}
    return (
        _FACTS
        | scripts
        | {"NEEDS": names(packages.LAYER + packages.WAYLAND), "WANTS": names(packages.PORTAL + packages.OWN_DESKTOP)}
    )


def _root(work: Path, installer: str) -> Path:
    root = work / installer
    run("cp", "--archive", "--link", _common_root(work), root)
    mark(root / _PREFIX, installer)
    c_library.install(c_library.LINUX, root / _LIBRARY_FOLDERS[installer], root / "usr/include")
    write(root / _LIBRARY_FOLDERS[installer] / f"pkgconfig/{COMMAND}.pc", filled(f"c/{COMMAND}.pc"))
    return root


@cache
def _common_root(work: Path) -> Path:
    """A virtual environment that follows /usr/bin/python3 from one version to the next."""
    root = work / "linux"
    prefix = root / _PREFIX
    libraries.install(prefix / "lib/packages", PLATFORM, *_PYTHONS)
    notices.collect(prefix / "lib/packages", prefix / "licences")
    write(prefix / "pyvenv.cfg", "home = /usr/bin\ninclude-system-site-packages = false\n")
    for python in _PYTHONS:
        (prefix / f"lib/python{python}").mkdir()
        (prefix / f"lib/python{python}/site-packages").symlink_to("../packages")
    write(prefix / "bin" / COMMAND, filled("linux/launcher", **_FACTS), 0o755)
    (prefix / "bin/python3").symlink_to("/usr/bin/python3")
    (root / "usr/bin").mkdir(parents=True)
    (root / "usr/bin" / COMMAND).symlink_to(f"/{_PREFIX}/bin/{COMMAND}")
    for shell, path in _COMPLETIONS.items():
        write(root / path, run(sys.executable, "-m", "agentic_desktop", "completions", shell))
    return root
