"""Parsing a document only as far as it is wanted, and only once."""

import logging
import re
import threading
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import BinaryIO

from agentic_desktop.connectors.files.confinement import OpenPath
from agentic_desktop.connectors.files.documents import packages
from agentic_desktop.connectors.files.documents.notation import MAX_CHARACTERS, UnreadableError, require_room
from agentic_desktop.connectors.files.refusals import refusal
from agentic_desktop.connectors.files.text import start_of
from agentic_desktop.connectors.files.threads import AbandonedError, checkpoint
from agentic_desktop.model.errors import Code
from agentic_desktop.model.files import MAX_PARSED_BYTES

_PDF, _ZIP, _COMPOUND_FILE = b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


def is_document(start: bytes) -> bool:
    return start.startswith((_PDF, _ZIP, _COMPOUND_FILE))


@dataclass
class _PartialParse:
    rest: Iterator[str]
    lines: list[str] = field(default_factory=list)
    length: int = 0


class Documents:
    """Extracts text. It caches the latest texts by their files' versions, and one partly parsed document."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}
        self._partial: dict[str, _PartialParse] = {}
        self._lock = threading.Lock()
        # Their warnings quote the document.
        logging.getLogger("pypdf").setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", module=r"(openpyxl|docx|pptx|odfdo)\b")

    def text_of(
        self, open_path: OpenPath, file: BinaryIO, version: str, is_enough: Callable[[int], bool]
    ) -> tuple[str, bool]:
        """The text, parsed until `is_enough` accepts its length, and whether that is all of it."""
        if (text := self._texts.get(version)) is not None:
            return text, True
        if is_enough(0):
            return "", False
        try:
            parse = self._partial.pop(version, None) or _PartialParse(_lines_of(file))
            is_whole = self._parse_more(version, parse, is_enough)
        except AbandonedError:
            raise
        except Exception as error:  # noqa: BLE001  A damaged document fails in any way at all.
            what = str(error) if isinstance(error, UnreadableError) else "is damaged, or of a kind that is not read"
            raise refusal(Code.UNSUPPORTED, open_path.path, what, "Open it in an application.") from None
        text = "".join(parse.lines)
        if is_whole:
            self._remember(version, text)
        else:
            self._partial = {version: parse}
        return text, is_whole

    def _parse_more(self, version: str, parse: _PartialParse, is_enough: Callable[[int], bool]) -> bool:
        while not is_enough(parse.length):
            try:
                checkpoint()
            except AbandonedError:
                self._partial = {version: parse}  # A call that ran out of time gets further when it is repeated.
                raise
            if (line := next(parse.rest, None)) is None:
                return True
            parse.lines.append(line := re.sub(r"\r\n?", "\n", line.encode(errors="replace").decode()) + "\n")
            parse.length += len(line)
            require_room(parse.length)
        return False

    def _remember(self, version: str, text: str) -> None:
        with self._lock:
            self._texts[version] = text
            while sum(map(len, self._texts.values())) > MAX_CHARACTERS:
                del self._texts[next(iter(self._texts))]


def _lines_of(file: BinaryIO) -> Iterator[str]:
    """The document's lines, parsed lazily. The file need not stay open for that."""
    start = start_of(file, 8)
    if start.startswith(_PDF):
        from agentic_desktop.connectors.files.documents import pdf

        if len(content := file.read(MAX_PARSED_BYTES + 1)) > MAX_PARSED_BYTES:
            raise UnreadableError(f"is a PDF of more than {MAX_PARSED_BYTES >> 20} MiB")
        return pdf.lines_of(content)
    if start.startswith(_ZIP):
        return packages.lines_of(file)
    raise UnreadableError("needs a password, or is in an old Office format such as .doc or .xls")
