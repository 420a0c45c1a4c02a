"""What the W3BS package manager takes: a catalog entry, and an archive for each target."""

from functools import cache
from pathlib import Path

from builder import c_library, interpreter, linux
from builder.project import DIST, RELEASE, archive, filled, mark, run, write

# Each target's name for conda-forge, and for uv.
TARGETS = {
    c_library.LINUX: ("linux-64", linux.PLATFORM),
    "aarch64-apple-darwin": ("osx-arm64", "aarch64-apple-darwin"),
    "x86_64-apple-darwin": ("osx-64", "x86_64-apple-darwin"),
}


def archives(work: Path) -> None:
    for target in TARGETS:
        copy_payload(work, target, work / f"w3bs-{target}", "w3bs")
        archive(work / f"w3bs-{target}", f"{RELEASE}-{target}.tar.gz")
    for name in ("catalog-entry.json", "w3bs.toml"):
        write(DIST / name, filled(f"w3bs/{name}"))


def copy_payload(work: Path, target: str, destination: Path, installer: str) -> None:
    run("cp", "--archive", "--link", _payload(work, target), destination)
    mark(destination, installer)


@cache
def _payload(work: Path, target: str) -> Path:
    interpreter.assemble(work / target, *TARGETS[target])
    c_library.install(target, work / target / "lib", work / target / "include")
    return work / target
