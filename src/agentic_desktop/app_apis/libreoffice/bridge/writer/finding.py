"""Finding a place in a text document."""

from contextlib import suppress
from typing import Any

import uno

from .. import places
from ..errors import RequestError, counted
from ..undo import check_stop
from ..values import is_a, items, members
from .tables import grid_of


class Found:
    """The parts that a place names, of which each is None or lies within the one before."""

    def __init__(self, model: Any, place: dict[str, Any]):
        if "slide" in place:
            raise RequestError("invalid", "A text document has no slides.", "Give `match`, `paragraph` or `cell`.")
        self.text, self.note = model.getText(), ""
        self.table: Any = None
        self.cell: Any = None
        self.paragraph: Any = None
        if "table" in place or "cell" in place:
            tables = [each for each in members(self.text) if is_table(each)]
            self.table = places.nth(tables, place.get("table"), "table")
        self.cells = _cells_of(self.table, place.get("cell")) if self.table else []
        if "cell" in place and len(self.cells) == 1:
            self.text = self.cell = self.cells[0]
        self._cell_names = {cell.CellName for cell in self.cells}
        if "paragraph" in place:
            if self.table and not self.cell:
                raise RequestError("invalid", "A table's paragraphs are counted within a cell.", "Give `cell`.")
            self.paragraph = places.nth(paragraphs_of(self.text), place["paragraph"], "paragraph")
        self.matches = self._matches(model, place) if "match" in place else []
        if any(map(_is_protected, self.ranges)):
            raise RequestError("denied", "That part of the document is protected.", "Ask the user.")

    @property
    def ranges(self) -> list[Any]:
        """The text of the narrowest part."""
        if self.matches or self.paragraph:
            return self.matches or [self.text.createTextCursorByRange(self.paragraph)]
        return list(map(places.whole, self.cells))

    def _matches(self, model: Any, place: dict[str, Any]) -> list[Any]:
        search = model.createSearchDescriptor()
        search.SearchString, search.SearchCaseSensitive = place["match"], True
        deleted = _deletions(model)
        found = [each for each in items(model.findAll(search)) if self._has(each, place["match"], deleted)]
        # A table of contents repeats the headings.
        if (free := [each for each in found if not _is_protected(each)]) and len(free) < len(found):
            left = counted(len(found) - len(free), "match", "matches")
            found, self.note = free, f"Left alone: {left} in protected parts, such as a table of contents."
        places.check_matches(len(found), place)
        return found

    def _has(self, match: Any, text: str, deleted: list[Any]) -> bool:
        check_stop()
        if self.table and not (match.TextTable and match.TextTable.getName() == self.table.getName()):
            return False
        if self.table and match.Cell.CellName not in self._cell_names:
            return False
        if self.paragraph and not _overlaps(match, self.paragraph, self.paragraph):
            return False
        return match.getString() == text and not _is_in_any(match, deleted)


def is_deleted(model: Any, span: Any) -> bool:
    """Whether all of its text is gone, or is a tracked deletion."""
    try:
        if not span.getString():
            return True
    except uno.getClass("com.sun.star.uno.RuntimeException"):  # A row that the same author added is removed at once.
        return True
    portions = (portion for block in members(span) if not is_table(block) for portion in members(block))
    deleted = _deletions(model)
    return all(_is_in_any(portion, deleted) for portion in portions if portion.getString())


def _deletions(model: Any) -> list[Any]:
    return [each for each in members(model.getRedlines()) if each.RedlineType == "Delete"]


def _is_in_any(text_range: Any, changes: list[Any]) -> bool:
    return any(_overlaps(text_range, change.RedlineStart, change.RedlineEnd) for change in changes)


def _overlaps(match: Any, first: Any, last: Any) -> bool:
    """Whether it shares text with what lies from the start of one range to the end of another."""
    with suppress(uno.getClass("com.sun.star.uno.Exception")):  # They are in different texts.
        text = match.getText()
        starts_before_end = text.compareRegionStarts(match.getStart(), last.getEnd()) > 0
        return bool(starts_before_end and text.compareRegionStarts(first.getStart(), match.getEnd()) > 0)
    return False


def _is_protected(text_range: Any) -> bool:
    section = getattr(text_range, "TextSection", None)
    while section and not section.IsProtected:
        section = section.getParentSection()
    return bool(section or ((cell := getattr(text_range, "Cell", None)) and cell.IsProtected))


def _cells_of(table: Any, area: "dict[str, int] | None") -> list[Any]:
    grid = grid_of(table)
    found = [cell for position, cells in grid.items() if not area or places.is_in(position, area) for cell in cells]
    if area and not found:
        hint = "See `document read`. A merged cell is named by its first place."
        raise RequestError("not_found", f"The table has no cell {places.cell_name(area)}.", hint)
    return found


def is_table(member: Any) -> bool:
    return is_a(member, "text.TextTable")


def paragraphs_of(text: Any) -> list[Any]:
    return [each for each in members(text) if not is_table(each)]
