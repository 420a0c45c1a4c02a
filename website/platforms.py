"""Each platform's results, from docs/compatibility.md."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt

_RESULTS = "Cases passed"
_CONFORMANCE = "Conformance cases passed"
_NOT_RUN = "not run"
_COUNT = re.compile(r"(\d+) of (\d+)")
# Whatever passes on one of these says nothing of a real system.
_STAND_IN = re.compile(r"\b(wine|fakes?|mocks?)\b", re.IGNORECASE)
# A desktop counts only if the mouse, the keyboard and the stop were all tested on it.
_ESSENTIAL = {"T3", "T4", "T9"}


class Count(NamedTuple):
    passed: int
    ran: int

    def __str__(self) -> str:
        return f"{self.passed} of {self.ran}"


@dataclass
class Desktop:
    title: str
    # By test, as the page has it.
    cells: dict[str, str] = field(default_factory=dict)
    # By test, for those that ran.
    counts: dict[str, Count] = field(default_factory=dict)
    # The desktop's own package and its version.
    version: str = ""
    # These cases are among those of `counts`.
    conformance: Count | None = None
    # By version, for those on which only the conformance suite ran.
    newer: dict[str, Count] = field(default_factory=dict)

    @property
    def total(self) -> Count:
        counts = self.counts.values()
        return Count(sum(count.passed for count in counts), sum(count.ran for count in counts))

    @property
    def status(self) -> Literal["Passes", "Conformance suite only", "Failing", "Incomplete"]:
        if any(count and count.passed < count.ran for count in (self.total, self.conformance, *self.newer.values())):
            return "Failing"
        if self.newer and not self.counts:
            return "Conformance suite only"
        return "Passes" if {test.partition(":")[0] for test in self.counts} >= _ESSENTIAL else "Incomplete"


class Platforms(NamedTuple):
    desktops: list[Desktop]
    stand_ins: list[Desktop]
    tests: list[str]
    # The page's own words on the platforms that have no results.
    on_windows_and_macos: str
    on_other_compositors: str

    @property
    def working(self) -> list[str]:
        """The names of the desktops that pass, each once for Wayland and X11."""
        passing = (each for each in self.desktops if each.status in ("Passes", "Conformance suite only"))
        return list(dict.fromkeys(each.title.removesuffix(" on X11") for each in passing))


def read(page: str) -> Platforms:
    found: dict[str, Desktop] = {}
    for headings, *rows in _tables(page):
        if headings[0] == _RESULTS:
            for place, title in enumerate(headings[1:], 1):
                desktop = found.setdefault(title, Desktop(title))
                desktop.cells |= {row[0]: row[place] for row in rows}
                desktop.counts |= {row[0]: count for row in rows if (count := _count(row[place], row[0], title))}
        else:
            for title, *cells in rows:
                _add(found.setdefault(title, Desktop(title)), dict(zip(headings[1:], cells, strict=True)))
    found.pop("All", None)  # The packages that every desktop has.
    tests = list(dict.fromkeys(test for desktop in found.values() for test in desktop.cells))
    if not tests:
        raise ValueError(f"The compatibility page has no table that starts with {_RESULTS!r}.")
    return Platforms(
        desktops=[desktop for title, desktop in found.items() if not _STAND_IN.search(title)],
        stand_ins=[desktop for title, desktop in found.items() if _STAND_IN.search(title)],
        tests=tests,
        on_windows_and_macos=_paragraph(page, "macOS"),
        on_other_compositors=_paragraph(page, "labwc"),
    )


def _add(desktop: Desktop, row: dict[str, str]) -> None:
    if unknown := row.keys() - {_CONFORMANCE, "Packages"}:
        raise ValueError(f"The compatibility page has columns that no card shows: {', '.join(sorted(unknown))}.")
    count = _count(row.get(_CONFORMANCE, _NOT_RUN), _CONFORMANCE, desktop.title)
    version = row.get("Packages", "").partition(",")[0]
    if _CONFORMANCE not in row:
        desktop.version = version
    elif not version:
        desktop.conformance = count
    elif count:
        desktop.newer[version] = count


def _count(cell: str, test: str, title: str) -> Count | None:
    if found := _COUNT.match(cell):
        return Count(int(found[1]), int(found[2]))
    if cell != _NOT_RUN:
        raise ValueError(f"The result of {test!r} on {title} is {cell!r}, not 'N of M' or {_NOT_RUN!r}.")
    return None


def _tables(page: str) -> Iterator[list[list[str]]]:
    for table in re.findall(r"(?:^\|.*\n?)+", page, re.MULTILINE):
        headings, _rule, *rows = table.splitlines()
        yield [[cell.strip(" *") for cell in line.strip("|").split("|")] for line in (headings, *rows)]


def _paragraph(page: str, word: str) -> str:
    """The first paragraph with that word, as plain text."""
    for block in page.split("\n\n"):
        if word in block and not block.startswith(("#", "|")):
            [inline] = MarkdownIt().parseInline(" ".join(block.split()))
            return "".join(part.content for part in inline.children or ())
    raise ValueError(f"The compatibility page has no paragraph on {word}.")
