"""Writing a block of cells."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import uno

from ..documents import Document
from ..errors import RequestError, counted
from ..undo import check_stop
from ..values import items
from . import formulas, guards, validity
from .areas import Area, areas_in, cell_name, cells_of
from .numbers import DATE, LOGICAL, TIME, Numbers
from .reading import formulas_in, function_names

Position = tuple[int, int]
# Of com.sun.star.sheet.CellFlags: numbers, dates, texts and formulas, and comments.
CONTENTS, _COMMENTS = 23, 8


class _Block:
    """The rows as Calc stores them, by position: `values` for all but `formulas`, and the `kinds` of some numbers."""

    def __init__(self, document: Document, area: Area, rows: list[list[Any]], numbers: Numbers):
        self.values: dict[Position, Any] = {}
        self.formulas: dict[Position, str] = {}
        self.kinds: dict[Position, int] = {}
        functions: set[str] = set()
        for y, row in enumerate(rows, area.y):
            for x, cell in enumerate(row, area.x):
                if isinstance(cell, dict) and "formula" in cell:
                    functions = functions or set(function_names(document).values())
                    self.formulas[x, y] = formulas.checked(cell["formula"], functions)
                elif isinstance(cell, dict):
                    self.values[x, y], self.kinds[x, y] = numbers.to_number(cell["date"])
                elif isinstance(cell, bool):
                    self.values[x, y], self.kinds[x, y] = float(cell), LOGICAL
                else:
                    self.values[x, y] = float(cell) if isinstance(cell, (int, float)) else cell or ""

    def entry(self, position: Position) -> str:
        """As it would be typed into an English Calc."""
        if position in self.formulas:
            return self.formulas[position]
        value = self.values[position]
        return repr(value) if isinstance(value, float) else value and "'" + value


def write(document: Document, sheet: Any, edit: dict[str, Any]) -> dict[str, Any]:
    area, rows, numbers = Area(**edit["area"]), edit["rows"], Numbers(document.model)
    cells, block = cells_of(sheet, area), _Block(document, area, rows, numbers)
    guards.require_no_fetching(document, sheet, area)
    _require_visible(sheet, cells, block)
    commented = {each for found in areas_in(cells.queryContentCells(_COMMENTS)) for each in found.positions()}
    for part in _rectangles(area, rows, commented):
        check_stop()
        guards.require_unprotected(sheet, part)
        entries = [[block.entry((x, y)) for x in range(part.x, part.right)] for y in range(part.y, part.bottom)]
        try:
            _put(cells_of(sheet, part), entries)
        except uno.getClass("com.sun.star.uno.RuntimeException"):
            raise _refused(str(part)) from None
    _format_kinds(sheet, cells, block, numbers)
    data = cells.getDataArray()
    stored = {(x, y): data[y - area.y][x - area.x] for x, y in (*block.values, *block.formulas)}
    doubt = validity.check(document.model, cells, {each: value for each, value in stored.items() if value is not None})
    written = formulas_in(cells)
    wrong = [each for each, value in block.values.items() if each in written or not _is_same(stored[each], value)]
    if wrong := wrong + [each for each in block.formulas if each not in written]:
        raise _refused(cell_name(*wrong[0]))
    note = _results(sheet, [each for each in block.formulas if stored[each] is None], list(block.formulas))
    return {"changed": f"{sheet.getName()}!{area}", "doubt": doubt, "note": note}


def _rectangles(area: Area, rows: list[list[Any]], alone: set[Position]) -> Iterator[Area]:
    """They cover the rows' cells. Each of `alone` is one by itself, since writing a block deletes its comments."""

    def edges(y: int) -> tuple[int, ...]:
        end = area.x + len(rows[y - area.y])
        inner = [edge for x, row in alone if row == y and x < end for edge in (x, x + 1)]
        return (y if inner else -1, *sorted({area.x, *inner, end}))

    for (_, *columns), alike in itertools.groupby(range(area.y, area.bottom), edges):
        numbers = list(alike)
        yield from (Area(x, numbers[0], end - x, len(numbers)) for x, end in zip(columns, columns[1:]))


def _put(cells: Any, entries: list[list[str]]) -> None:
    if len(entries) == len(entries[0]) == 1:
        cells.getCellByPosition(0, 0).setFormula(entries[0][0])
        return
    # Undoing `setFormulaArray` does not empty the cells that were empty. Undoing an array formula does.
    if cells.queryEmptyCells().getCount():
        cells.setArrayFormula("=0")
    cells.clearContents(CONTENTS)
    cells.setFormulaArray(tuple(map(tuple, entries)))


def _refused(cells: str) -> RequestError:
    hint = "It may be a part of an array formula or of a pivot table."
    return RequestError("failed", f"Calc did not take {cells}, so nothing was written.", hint)


def _is_same(stored: Any, value: Any) -> bool:
    is_near = isinstance(stored, float) and isinstance(value, float) and math.isclose(stored, value, rel_tol=1e-15)
    return is_near or stored == value


def _require_visible(sheet: Any, cells: Any, block: _Block) -> None:
    """A value under a merged cell would count in sums, and nobody would see it."""
    cursor = sheet.createCursorByRange(cells)
    cursor.collapseToMergedArea()
    for alike in items(cursor.getUniqueCellFormatRanges()):
        first = areas_in(alike)[0]
        if not sheet.getCellByPosition(first.x, first.y).getIsMerged():
            continue
        for corner in (position for area in areas_in(alike) for position in area.positions()):
            merged = sheet.createCursorByRange(sheet.getCellByPosition(*corner))
            merged.collapseToMergedArea()
            area = Area.of(merged.getRangeAddress())
            if covered := [p for p in area.positions()[1:] if p in block.formulas or block.values.get(p, "") != ""]:
                message = f"{cell_name(*covered[0])} is covered by the merged cell {area}."
                raise RequestError("invalid", message, f"Write to {cell_name(*corner)}, and null to the others.")


def _format_kinds(sheet: Any, cells: Any, block: _Block, numbers: Numbers) -> None:
    """A date keeps a cell's own format for dates."""
    present = numbers.kinds_in(cells) if block.kinds else {}
    lacking = sorted((x, y, kind) for (x, y), kind in block.kinds.items() if kind & ~present.get((x, y), 0))
    for (x, _, kind), run in itertools.groupby(
        enumerate(lacking), lambda each: (each[1][0], each[1][1] - each[0], each[1][2])
    ):
        check_stop()
        rows = [y for _, (_, y, _) in run]
        part = cells_of(sheet, Area(x, rows[0], 1, len(rows)))
        part.NumberFormat = numbers.standard_format(kind)
        if kind == DATE | TIME:  # It would show as ###.
            column = part.getColumns().getByIndex(0)
            width, column.OptimalWidth = column.Width, True
            column.Width = max(width, column.Width)


def _results(sheet: Any, failing: list[Position], every: list[Position]) -> "str | None":
    if not every:
        return None
    shown = [
        f"{cell_name(*each)} = {sheet.getCellByPosition(*each).getString()[:40]}" for each in (failing or every)[:5]
    ]
    start = f"{counted(len(failing), 'formula gives', 'formulas give')} an error: " if failing else ""
    return start + ", ".join(shown) + (", …" if len(failing or every) > 5 else ".")
