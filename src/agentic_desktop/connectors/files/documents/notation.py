"""How a document's structure is written in its text, the same for every format."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

MAX_CHARACTERS = 32_000_000
TRACKED = "[Tracked changes are shown as if they were accepted.]"
PRINTED_MARGINS = "[Printed headers and footers, not read]"
NO_TEXT = "[No text: perhaps a scan.]"
PAGE_PICTURE = "[Picture that fills the page, not read: perhaps a scan]"
_ROMAN = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"),
    (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip


class UnreadableError(Exception):
    """Its message says what the file is or has."""


class Formatting(NamedTuple):
    """The formatting that changes what a text means."""

    raised: bool = False
    lowered: bool = False
    struck: bool = False
    hidden: bool = False


Run = tuple[Formatting, str]
PLAIN = Formatting()


def has_scans(text: str) -> bool:
    return NO_TEXT in text or PAGE_PICTURE in text


def require_room(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise UnreadableError(f"has more than {MAX_CHARACTERS:,} characters of text")


def bounded(pieces: Iterable[str]) -> list[str]:
    """The pieces, refused if they are too long in all: a few bytes can stand for an endlessly repeated text."""
    kept, length = [], 0
    for piece in pieces:
        require_room(length := length + len(piece) + 1)
        kept.append(piece)
    return kept


def concatenated(pieces: Iterable[str], between: str = "") -> str:
    return between.join(bounded(pieces))


def joined(runs: Iterable[Run]) -> str:
    groups = itertools.groupby((run for run in runs if run[1]), key=lambda run: run[0])
    return concatenated(_marked(formatting, concatenated(text for _, text in group)) for formatting, group in groups)


def _marked(formatting: Formatting, text: str) -> str:
    text = text.replace("\N{SOFT HYPHEN}", "")
    for is_so, form in zip(formatting, ("^({})", "_({})", "~~{}~~", "[Hidden: {}]"), strict=True):
        text = form.format(text) if is_so and text.strip() else text
    return text


def row(cells: Iterable[str], number: int | None = None) -> str:
    """A table's row as one line. A sheet's row starts with its number."""
    text = concatenated(("<br>".join(cell.strip().replace("|", r"\|").splitlines()) for cell in cells), " | ")
    return f"{number} | {text}" if number else f"| {text} |"


def section(kind: str, number: int, count: int, name: str = "", is_hidden: bool = False) -> str:
    return f"[{kind} {number} of {count}{', hidden' if is_hidden else ''}{f': {name}' if name else ''}]"


def labelled(label: str, lines: Iterable[str]) -> str:
    text = concatenated(lines, "\n").strip()
    return f"[{label}: {text}]" if text else ""


def comment(author: str | None, lines: Iterable[str], cell: str = "") -> str:
    return labelled("Comment" + (f" on {cell}" if cell else "") + (f" by {author}" if author else ""), lines)


def left_out(what: str, description: str | None = None) -> str:
    return f"[{what}, not read: {description}]" if description else f"[{what}, not read]"


def link(text: str, address: str | None) -> str:
    return f" <{address}>" if address and not address.startswith("#") and address.rstrip("/") not in text else ""


def numeral(number: int, style: str) -> str:
    """The number in a list's style, which is `a`, `A`, `i` or `I`. Any other style gives digits."""
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    if style in "aA":
        return chr(ord(style) + (number - 1) % 26) * ((number + 25) // 26)
    letters = ""
    for value, sign in _ROMAN:
        times, number = divmod(number, value)
        letters += sign * times
    return letters.upper() if style == "I" else letters
