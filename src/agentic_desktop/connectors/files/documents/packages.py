"""An office document is a ZIP archive. The libraries get a copy with only its XML, which was unpacked within limits."""

import importlib
import io
import zipfile
from collections.abc import Iterator
from typing import BinaryIO

from agentic_desktop.connectors.files.documents.notation import UnreadableError
from agentic_desktop.connectors.files.threads import checkpoint
from agentic_desktop.model import extras

MAX_UNPACKED_BYTES = 64 << 20
MAX_PARTS = 10_000
# The module that reads a document which has a part whose name starts so.
_READERS = {"word/": "word", "xl/workbook.xml": "workbooks", "ppt/": "slides", "META-INF/manifest.xml": "opendocument"}


def lines_of(file: BinaryIO) -> Iterator[str]:
    with zipfile.ZipFile(file) as archive:
        names = archive.namelist()
        is_package = "[Content_Types].xml" in names or "mimetype" in names
        reader = next((_READERS[start] for start in _READERS if any(name.startswith(start) for name in names)), None)
        if not (is_package and reader):
            raise UnreadableError("is an archive, or a document of a kind that is not read")
        if len(names) > MAX_PARTS:
            raise UnreadableError(f"has more than {MAX_PARTS:,} parts")
        if reason := extras.why_missing("documents", "Reading it"):
            raise UnreadableError(f"is an office document. {reason.removesuffix('.')}")
        lines: Iterator[str] = importlib.import_module(f"{__package__}.{reader}").lines_of(_unpacked(archive))
        return lines


def _unpacked(archive: zipfile.ZipFile) -> io.BytesIO:
    texts = [part for part in archive.infolist() if part.filename.lower().endswith((".xml", ".rels", "mimetype"))]
    if sum(part.file_size for part in texts) > MAX_UNPACKED_BYTES:
        raise UnreadableError(f"has more than {MAX_UNPACKED_BYTES >> 20} MiB of XML when it is unpacked")
    if "encrypted-package" in archive.namelist() or any(part.flag_bits & 1 for part in texts):
        raise UnreadableError("needs a password")
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as unpacked:
        for part in texts:
            checkpoint()
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # Others unpack without bounds.
                raise zipfile.BadZipFile
            with archive.open(part) as content:  # It gives no more than the stated size, true or not.
                unpacked.writestr(part.filename, content.read(part.file_size))
        for name in set(archive.namelist()) - set(unpacked.namelist()):
            unpacked.writestr(name, b"")
    return copy
