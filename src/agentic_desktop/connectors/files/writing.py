"""New content is finished under a hidden name, and then renamed, so that no reader sees a part of it."""

import codecs
import errno
import os
import re
import secrets
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import BinaryIO

from agentic_desktop.connectors.files import renaming, system
from agentic_desktop.connectors.files.confinement import Confinement, Spot
from agentic_desktop.connectors.files.listing import MAX_DEPTH
from agentic_desktop.connectors.files.primitives import Marks
from agentic_desktop.connectors.files.reading import BOM, coding, require_text, version_of, version_of_content
from agentic_desktop.connectors.files.refusals import explained, refusal, shown
from agentic_desktop.connectors.files.threads import checkpoint
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.files import MAX_UPDATED_BYTES, Edit, Placed

_CHUNK = 1 << 20
_LINE_END = r"(?:\r\n|\r(?!\n)|(?<!\r)\n)"


@contextmanager
def _draft_beside(target: Spot) -> Iterator[Spot]:
    draft = target.beside(f".{secrets.token_hex(8)}.part")
    try:
        yield draft
    finally:
        with suppress(FileNotFoundError):
            _remove(draft)


def _remove(spot: Spot) -> None:
    if is_folder := spot.status().kind == "folder":
        with spot.inside() as spots:
            for inner in spots:
                _remove(inner)
    spot.folder.remove(spot.name, is_folder)


def _write(spot: Spot, chunks: Iterable[bytes], marks: Marks, mode: int | None = None) -> None:
    with spot.folder.create_file(spot.name, mode, marks) as file:
        for chunk in chunks:
            checkpoint()
            file.write(chunk)
        file.flush()
        os.fsync(file.fileno())


def _version_at(spot: Spot) -> str | None:
    with suppress(OSError, DesktopError), spot.open_file() as file:
        return version_of(file)
    return None


def _read_back(spot: Spot, content: bytes) -> Placed:
    version = version_of_content(content)
    return Placed(shown(spot.path), _version_at(spot) == version, version)


def require_new(target: Spot) -> None:
    if target.exists():
        with explained(target.path):
            raise FileExistsError(errno.EEXIST, "")


def _encoded(spot: Spot, text: str, encoding: str) -> bytes:
    with coding(spot, encoding):
        content = text.encode(encoding)
    if len(content) > MAX_UPDATED_BYTES:
        raise _too_large(spot)
    return content


def _too_large(spot: Spot) -> DesktopError:
    return refusal(Code.UNSUPPORTED, spot.path, f"is over {MAX_UPDATED_BYTES >> 20} MiB", "Edit it in an application.")


def create_folder(target: Spot) -> Placed:
    checkpoint()
    target.folder.create_folder(target.name, 0o777, {})
    return Placed(shown(target.path), target.exists())


def create_file(target: Spot, text: str, encoding: str) -> Placed:
    content = _encoded(target, text, encoding)
    with _draft_beside(target) as draft:
        _write(draft, [content], {})
        renaming.rename_to_new(draft, target)
    return _read_back(target, content)


def create_from(file: BinaryIO, target: Spot, marks: Marks) -> Placed:
    with _draft_beside(target) as draft:
        _write(draft, iter(partial(file.read, _CHUNK), b""), marks)
        renaming.rename_to_new(draft, target)
    return Placed(shown(target.path), target.status().size == file.tell(), _version_at(target))


def update(target: Spot, version: str, edit: Edit) -> Placed:
    stale = refusal(Code.TARGET_STALE, target.path, "has changed since it was read", "Read it again first.")
    with target.open_file() as file:
        old, mode = file.read(MAX_UPDATED_BYTES + 1), os.fstat(file.fileno()).st_mode
        marks = target.folder.marks_of(target.name, file)
    if len(old) > MAX_UPDATED_BYTES:
        raise _too_large(target)
    if version_of_content(old) != version:
        raise stale
    if not mode & stat.S_IWUSR or old.startswith(b"%PDF-"):
        what = "is a PDF" if mode & stat.S_IWUSR else "is read-only"
        raise refusal(Code.UNSUPPORTED, target.path, what, "Create another file.")
    with coding(target, edit.encoding):
        encoding = _as_saved(old, edit.encoding)
        content = _encoded(target, _edited(target, require_text(old.decode(encoding)), edit), encoding)
    with _draft_beside(target) as draft:
        _write(draft, [content], marks, mode & 0o777)
        checkpoint()
        if _version_at(target) != version:
            raise stale
        if not renaming.exchange(draft, target):
            renaming.replace(draft, target)
        elif _version_at(draft) != version:  # It was saved in that last moment.
            renaming.exchange(draft, target)
            raise stale
    return _read_back(target, content)


def _as_saved(old: bytes, encoding: str) -> str:
    """Python would write the file back in this machine's byte order, or with a mark that it did not have."""
    name = codecs.lookup(encoding).name
    if name.startswith(("utf-16", "utf-32")) and old.startswith(BOM.encode(big_endian := f"{name[:6]}-be")):
        return big_endian
    return "utf-8" if name == "utf-8-sig" else encoding


def _edited(spot: Spot, old: str, edit: Edit) -> str:
    """The file keeps its byte-order mark and its kind of line end."""
    line_end = found[0] if (found := re.search(_LINE_END, old)) else "\n"
    new = re.sub(_LINE_END, line_end, edit.text)
    if edit.match is None:
        return BOM * old.startswith(BOM) + new.removeprefix(BOM)
    wanted = re.compile(_LINE_END.join(map(re.escape, re.split(_LINE_END, edit.match))))
    if not (first := wanted.search(old)):
        raise refusal(Code.NOT_FOUND, spot.path, "does not have the `match`", "Give it exactly as the file has it.")
    if wanted.search(old, first.start() + 1):
        raise refusal(Code.AMBIGUOUS, spot.path, "has the `match` more than once", "Give more of what surrounds it.")
    return old[: first.start()] + new + old[first.end() :]


def move(source: Spot, target: Spot) -> Placed:
    with explained(source.path):
        source.status()
    _require_outside(source, target)
    renaming.rename_to_new(source, target)
    # Where only the letter case has changed, the old name still finds it.
    is_respelled = system.disk.comparable(source.path) == system.disk.comparable(target.path)
    has_left = target.name in target.folder.names() if is_respelled else not source.exists()
    return Placed(shown(target.path), target.exists() and has_left)


def _require_outside(source: Spot, target: Spot) -> None:
    if system.disk.comparable(source.path) in system.disk.comparable(target.path).parents:
        raise refusal(Code.INVALID, source.path, "cannot go inside itself", "Choose another place.")


def copy(confinement: Confinement, source: Spot, target: Spot) -> Placed:
    with explained(source.path):
        source.status()
    _require_outside(source, target)
    require_new(target)
    with _draft_beside(target) as draft:
        is_whole = _copy(confinement, source, draft, 0)
        renaming.rename_to_new(draft, target)
    return Placed(shown(target.path), is_whole and target.exists(), _version_at(target))


def _copy(confinement: Confinement, source: Spot, target: Spot, depth: int) -> bool:
    """Whether each file has its original's size. A link is copied as a link."""
    checkpoint()
    if not confinement.reaches(source.path) or depth > MAX_DEPTH:
        what = "is out of agents' reach" if depth <= MAX_DEPTH else f"is more than {MAX_DEPTH} folders deep"
        raise refusal(Code.DENIED, source.path, f"{what}, so nothing was copied", "Copy the other entries one by one.")
    with explained(source.path):
        status = source.status()
    if status.kind == "link":
        source.folder.copy_link(source.name, target.folder, target.name)
        return True
    if status.kind == "folder":
        target.folder.create_folder(target.name, status.mode | 0o700, source.folder.marks_of(source.name, None))
        with source.inside() as spots, target.folder.entered(target.name) as made:
            sizes_agree = [_copy(confinement, spot, Spot(made, target.path / spot.name), depth + 1) for spot in spots]
        return all(sizes_agree)
    with explained(source.path):
        file = source.open_file()
    with file:
        _write(target, iter(partial(file.read, _CHUNK), b""), source.folder.marks_of(source.name, file), status.mode)
        return target.status().size == os.fstat(file.fileno()).st_size
