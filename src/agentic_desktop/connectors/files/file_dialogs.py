"""Checks that a choice in an application's file dialog cannot be a protected place. The functions here block.

Toolkits read one name in different ways, and some show only a part of their folder. Every possible reading is checked.
"""

import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePath
from urllib.parse import unquote

import psutil

from agentic_desktop.connectors.files import system
from agentic_desktop.connectors.files.confinement import Confinement
from agentic_desktop.connectors.files.refusals import refusal
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.file_dialogs import Choice, Location
from agentic_desktop.model.files import PATH_START, is_within, require_plain

_RULES = system.places.DIALOGS
# Such as `sftp://localhost/` and `admin:/`, which reach this machine's files by another way.
_OTHER_URL = re.compile(r"(?i)[a-z][a-z0-9+.-]+:(/|$|\S.*/)")
_QUOTED = re.compile(r'"((?:\\"|[^"])+)"')
_BOOKMARK = re.compile(r'<bookmark href="file://([^"]+)"')
_USUAL_FOLDERS = "Desktop", "Documents", "Downloads", "Movies", "Music", "Pictures"


class _UnknownPlaceError(Exception):
    pass


class ChoiceCheck:
    """Works out every path that one choice may mean, and refuses it if any is protected."""

    def __init__(self, confinement: Confinement, environ: Mapping[str, str], choice: Choice):
        self._confinement, self._protected = confinement, confinement.protected
        self._environ, self._choice = environ, choice
        self._home = Path(self._protected.home)
        self._is_unknown = False
        found = [self._folders_at(location) for location in choice.locations]
        # A field's text that is no folder was only typed, so the dialog is in one of the others.
        self._folders = list(dict.fromkeys(folder for folders in found for folder in folders))

    def require_allowed(self) -> None:
        choice = self._choice
        for reading in dict.fromkeys(reading for name in choice.names for reading in self._readings(name)):
            self._check(self._named(reading), moves=False)
        self._check(self._of_rows(), choice.moves)
        if choice.moves or choice.pastes or not (choice.names or choice.rows):
            self._check(iter(self._folders), choice.pastes)
        if choice.must_be_known and not choice.is_guess and (self._is_unknown or (choice.pastes and not self._folders)):
            message = "The layer cannot tell which place this file dialog would choose, so it may be a protected one."
            hint = f"Give the whole path, starting with {PATH_START}, or go to the file's folder."
            raise DesktopError(Code.DENIED, message, hint)

    def _check(self, paths: Iterator[Path], moves: bool) -> None:
        try:
            for path in paths:
                for form in _forms(path):
                    self._require_allowed(form, moves or not os.path.lexists(form))
        except _UnknownPlaceError:
            self._is_unknown = True

    def _require_allowed(self, path: PurePath, is_replaced: bool) -> None:
        protected, hint = self._protected, "Choose another place, or ask the user."
        if protected.covers(path) or (is_replaced and protected.is_ancestor(path)):
            raise refusal(Code.DENIED, path, "is protected: it holds secrets, or settings that run commands", hint)
        if protected.is_stem(path):
            raise refusal(Code.DENIED, path, "is protected once the dialog has added an extension", hint)
        shared = Path(os.path.realpath(tempfile.gettempdir())), *(self._home / name for name in _RULES.synced_folders)
        is_shared = any(is_within(path, folder) and not self._home.is_relative_to(folder) for folder in shared)
        if self._confinement.is_hidden_in_home(path) and not is_shared and not self._is_only_a_word(path):
            what = "is among the home's hidden entries, which hold secrets and settings"
            raise refusal(Code.DENIED, path, what, "Choose another place, or use `ask` with that one in `folders`.")

    def _is_only_a_word(self, path: PurePath) -> bool:
        """Whether it is just text such as `.txt`, in a dialog that may not be for files."""
        return self._choice.is_guess and not os.path.lexists(PurePath(*path.parts[: len(self._home.parts) + 1]))

    def _readings(self, name: str) -> Iterator[str]:
        for text in filter(None, (name, name.strip(), *_QUOTED.findall(name))):
            if text.startswith('"') and os.sep in text and _QUOTED.match(text):
                continue  # As a whole it names nothing.
            plain = _RULES.file_url.sub("", text)
            for reading in (plain, unquote(plain, errors="surrogateescape")):
                yield reading
                yield _RULES.variable.sub(lambda found: self._variable(found[1]) or found[0], reading)

    def _variable(self, name: str) -> str | None:
        return self._environ.get(name.upper() if _RULES.variables_ignore_case else name)

    def _named(self, name: str) -> Iterator[Path]:
        variable = _RULES.variable.search(name)
        if variable and self._variable(variable[1]):
            return  # Another reading has its value.
        if "\0" in name or _OTHER_URL.match(name) or (variable and len(PurePath(name).parts) > 1):
            raise _UnknownPlaceError
        if name.startswith("~"):
            first, *rest = PurePath(name).parts
            home = self._home if first == "~" else Path(os.path.expanduser(first))  # noqa: PTH111
            if home.is_absolute():
                yield from _completions(home.joinpath(*rest))
                if first == "~":
                    return
        if not (self._folders or PurePath(name).is_absolute()):
            raise _UnknownPlaceError
        for path in dict.fromkeys(folder / name for folder in self._folders or [Path()]):
            yield from _completions(path)

    def _of_rows(self) -> Iterator[Path]:
        if self._choice.rows is None and not self._folders:
            raise _UnknownPlaceError
        if self._choice.rows is None:
            yield from (folder / name for folder in self._folders for name in _names_in(folder))
        for row in self._choice.rows or ():
            found = [path for folder in self._folders for path in _listed_as(folder, row)]
            if (whole := self._expanded(row)).is_absolute():
                found = [whole]
            elif any(location.is_recent for location in self._choice.locations):
                found += [path for path in self._recent_files() if path.name in _names_in_row(row)]
            self._is_unknown |= not found
            yield from found

    def _recent_files(self) -> list[Path]:
        data = Path(self._environ.get("XDG_DATA_HOME") or self._home / ".local/share")
        with suppress(OSError):
            listed = _BOOKMARK.findall((data / "recently-used.xbel").read_text(errors="replace"))
            return [Path(unquote(each.replace("&apos;", "'").replace("&amp;", "&"))) for each in listed]
        return []

    def _folders_at(self, location: Location) -> list[Path]:
        if location.path:
            path = self._expanded(_RULES.file_url.sub("", location.path))
            self._is_unknown |= bool(_OTHER_URL.match(str(path))) and not all(map(_is_whole, self._choice.names))
            # Other dialogs show paths too, and list something else.
            is_shown = path.is_absolute() and _is_folder(path) and (not self._choice.is_guess or self._is_listed(path))
            return [path] if is_shown else []
        if location.name:
            usual = self._home, *(self._home / name for name in _USUAL_FOLDERS)
            return [folder for folder in usual if folder.name == location.name]
        if not location.trail:
            return []
        first, *rest = location.trail
        disks = (Path(disk.mountpoint) for disk in psutil.disk_partitions(all=True))
        roots = self._home, Path("/"), self._home / first, *(disk for disk in disks if _is_a_drive(disk, first))
        return [folder for root in roots if _is_folder(folder := root.joinpath(*rest)) and self._is_listed(folder)]

    def _is_listed(self, folder: Path) -> bool:
        listed = [name for name in self._choice.listed if not PurePath(name).is_absolute()]
        return not listed or any(os.path.lexists(folder / name) for row in listed for name in _names_in_row(row))

    def _expanded(self, path: str) -> Path:
        return self._home / path[2:] if path.startswith("~/") else Path(path)


def _is_whole(name: str) -> bool:
    return PurePath(name).is_absolute()


def _is_a_drive(mount: Path, label: str) -> bool:
    return mount.name == label or mount.parts[1:2] in (("media",), ("mnt",)) or mount.is_relative_to("/run/media")


def _is_folder(path: Path) -> bool:
    with suppress(OSError, DesktopError):
        require_plain(path)
        return path.is_dir()
    return False


def _names_in(folder: Path) -> list[str]:
    with suppress(OSError):
        return [entry.name for entry in folder.iterdir()]
    return []


def _names_in_row(row: str) -> list[str]:
    """The files that a row's label may name. Nautilus 50 adds their kind, in any language: `notes.txt. File`."""
    starts = (row[: stop.start()] for stop in re.finditer(r"\. ", row))
    return [row, *(start for start in starts if start not in ("", os.curdir, os.pardir))]


def _listed_as(folder: Path, row: str) -> list[Path]:
    if not _RULES.hides_extensions:
        return [folder / name for name in _names_in_row(row) if os.path.lexists(folder / name)]
    return [folder / each for each in _names_in(folder) if row in (each, PurePath(each).stem)]


def _completions(path: Path) -> Iterator[Path]:
    """The path, and the files that a dialog may make of it by adding an extension or completing the name."""
    yield path  # First, since Windows would sign in to a share just to list it.
    start = path.name.casefold()
    alike = [name for name in _names_in(path.parent) if name.casefold().startswith(start)] if start else []
    yield from (path.parent / name for name in alike if PurePath(name).stem.casefold() == start)
    if alike and not os.path.lexists(path):
        yield path.parent / os.path.commonprefix(alike)  # noqa: RUF071


def _forms(path: Path) -> Iterator[PurePath]:
    """What the path may resolve to. Some toolkits remove `..` before following links, and others do not."""
    try:
        require_plain(path)
    except DesktopError:
        if not re.search(r"[*?]", path.name):  # A wildcard only filters the list.
            raise _UnknownPlaceError from None
        return
    plain = Path(re.sub("^//", "/", os.path.normpath(path)))
    for given in dict.fromkeys((path, plain)):
        with suppress(DesktopError):  # A drive that the user has mapped to a share.
            yield system.disk.real_path(given)
    yield plain
    if plain.suffix.casefold() in _RULES.shortcuts:
        raise _UnknownPlaceError
