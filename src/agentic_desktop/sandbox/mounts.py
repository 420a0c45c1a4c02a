"""The files that an own desktop's sandbox has: the system's, Python's, and the granted folders."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from agentic_desktop.connectors.files.protected import Protected
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.files import is_hidden
from agentic_desktop.model.locations import Locations
from agentic_desktop.model.text import quoted

# In all granted folders together. Each mask is a mount, and mounting gets slower with their number.
MAX_ENTRIES, MAX_MASKS = 200_000, 500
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


def granted(folders: Sequence[str], protected: Protected, descriptors: list[int]) -> Iterator[str]:
    """bubblewrap's options for the granted folders. It adds to `descriptors` those that bubblewrap must inherit."""
    masks = _Masks()
    for folder in sorted(map(Path, folders)):
        if protected.covers(folder) or protected.is_ancestor(folder):
            reason = f"{quoted(str(folder), 200)} holds secrets, or settings that run commands."
            raise unconfinable(reason, "The user can grant the folders that the work needs instead.")
        try:
            descriptor = os.open(folder, os.O_PATH | os.O_DIRECTORY)
        except OSError:
            continue  # As for the `files` commands, it is not there.
        if Path(f"/proc/self/fd/{descriptor}").readlink() != folder:
            raise unconfinable(f"{quoted(str(folder), 200)} has become a link.", "The user can grant it again.")
        descriptors.append(descriptor)
        yield from ("--bind-fd", str(descriptor), str(folder))
        yield from masks.within(folder, skipping=folders)


class _Masks:
    """Covers what no grant reaches: hidden entries, and the sockets and pipes of the user's programs."""

    def __init__(self) -> None:
        self._entries = self._masks = 0

    def within(self, top: Path, skipping: Sequence[str]) -> Iterator[str]:
        folders = [str(top)]
        while folders:
            for entry in self._listed(folders.pop()):
                is_folder = entry.is_dir(follow_symlinks=False)
                if entry.is_symlink() or entry.path in skipping:  # A link leads only to what the sandbox has.
                    continue
                if is_hidden(entry.name) or not (is_folder or entry.is_file()):
                    self._masks += 1
                    yield from ("--tmpfs", entry.path, "--remount-ro") if is_folder else ("--ro-bind", os.devnull)
                    yield entry.path
                elif is_folder:
                    folders.append(entry.path)
            if self._entries > MAX_ENTRIES or self._masks > MAX_MASKS:
                reason = f"Its folders have over {MAX_ENTRIES} entries, or over {MAX_MASKS} hidden ones."
                raise unconfinable(reason, "The user can grant smaller folders.")

    def _listed(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as listing:
                entries = list(listing)
        except FileNotFoundError:
            return []
        except OSError as error:
            if os.stat(folder).st_uid != os.getuid():  # noqa: PTH116  As for `lost+found`, nothing inside can open it.
                return []
            raise unconfinable(f"{quoted(folder, 200)} cannot be listed: {error.strerror}.", "Ask the user.") from None
        self._entries += len(entries)
        return entries
