"""Whole files on their way into or out of the granted folders, for the other connectors. All of it blocks."""

import itertools
import mimetypes
import re
import sys
from pathlib import PurePath
from typing import BinaryIO, NamedTuple
from urllib.parse import quote, urlsplit

from agentic_desktop.connectors.files import system, writing
from agentic_desktop.connectors.files.confinement import Confinement, spot_at
from agentic_desktop.connectors.files.refusals import shown
from agentic_desktop.model.browser import origin_of
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.files import MISREAD_BY_WINDOWS, Placed
from agentic_desktop.model.text import one_line

_LONGEST_NAME, _LONGEST_URL = 200, 1000
# What browsers record where there is no address to give.
_SOMEWHERE = "about:internet"


class Parcel(NamedTuple):
    name: str
    type: str
    content: bytes


def read_all(confinement: Confinement, paths: list[str], limit: int) -> list[Parcel]:
    parcels, room = [], limit
    for path in paths:
        with spot_at(confinement.content_of(path)) as spot, spot.open_file() as file:
            content = file.read(room + 1)
        if (room := room - len(content)) < 0:
            raise DesktopError(Code.UNSUPPORTED, f"The files may have at most {limit >> 20} MiB.", "Send less.")
        kind, compression = mimetypes.guess_type(spot.name)
        parcels.append(Parcel(shown(spot.name), (not compression and kind) or "application/octet-stream", content))
    return parcels


def is_folder(confinement: Confinement, path: str) -> bool:
    """Refuses a path that is neither a folder nor free for a new file."""
    with spot_at(confinement.content_of(path)) as spot:
        if spot.exists() and spot.status().kind == "folder":
            return True
    with spot_at(confinement.entry_of(path)) as spot:
        writing.require_new(spot)
    return False


def save(confinement: Confinement, file: BinaryIO, to: str, suggested: str, url: str = "") -> Placed:
    """It is marked as coming from the internet.

    In a folder it takes the name that a stranger suggested, made harmless, and numbered if that is taken.
    """
    name = _harmless(suggested) if is_folder(confinement, to) else ""
    with spot_at(confinement.entry_of(str(PurePath(to, name)))) as wanted:
        numbered = (wanted.beside(f"{wanted.path.stem} ({n}){wanted.path.suffix}") for n in itertools.count(2))
        target = next(spot for spot in numbered if not spot.exists()) if name and wanted.exists() else wanted
        return writing.create_from(file, target, system.disk.marks_for(_without_secrets(url)))


def _without_secrets(url: str) -> str:
    """The mark goes wherever the file does, so it has no sign-in, session id, query or fragment."""
    if not (origin := origin_of(url.removeprefix("blob:"))):
        return _SOMEWHERE
    path = "/" if url.startswith("blob:") else re.sub(r";[^/]*", "", urlsplit(url).path)
    return (origin + quote(path, safe="%/:@!$&'()*+,="))[:_LONGEST_URL]


def _harmless(suggested: str) -> str:
    name = "".join(c if one_line(c) == c else "_" for c in suggested.replace("\\", "/").rpartition("/")[2])
    name = name.encode()[-_LONGEST_NAME:].decode(errors="ignore").lstrip(". ") or "download"
    return re.sub(MISREAD_BY_WINDOWS, r"\1_", name) if sys.platform == "win32" else name
