"""The files that an own desktop's sandbox starts with: the system's and Python's."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.locations import Locations
from agentic_desktop.model.text import quoted

_SYSTEM = (
    "/usr", "/etc", "/opt", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/var/cache/fontconfig", "/var/lib/aspell",
    "/var/lib/ghostscript", "/var/lib/libreoffice", "/var/spool/libreoffice", "/sys/devices/system/cpu",
)  # fmt: skip


def unconfinable(reason: str, hint: str) -> DesktopError:
    return DesktopError(
        Code.UNSUPPORTED, f"The agent's desktop cannot be confined, so it is not started. {reason}", hint
    )


def read_only(locations: Locations, home: Path) -> Iterator[str]:
    """bubblewrap's options for the system and for this Python."""
    private, mounted = [path.resolve() for path in (home, locations.data, locations.runtime)], list[Path]()
    for path in map(Path, (*_SYSTEM, *sorted(_of_python()))):
        if not path.exists() or any(map(path.is_relative_to, mounted)):
            continue
        if any(each.is_relative_to(path.resolve()) for each in private):
            reason = f"It needs {quoted(str(path), 200)}, which has the user's own files in it."
            raise unconfinable(reason, "Install the layer in an environment of its own, as pipx and uv do.")
        mounted.append(path)
        yield from ("--ro-bind", str(path), str(path))


def _of_python() -> set[str]:
    places = {sys.prefix, sys.base_prefix, str(Path(__file__).parents[3]), sys.pycache_prefix or "", *sys.path}
    link = Path(sys.executable)
    while link.is_symlink():
        link = Path(os.path.normpath(link.parent / link.readlink()))
        places.add(str(link.parents[1] if link.parent.name == "bin" and not link.is_symlink() else link))
    absolute = {place for place in places if Path(place).is_absolute() and place != os.sep}
    return absolute | set(map(os.path.realpath, absolute))
