"""`sheet`: the spreadsheet in a window, through its application's API."""

import itertools
import re
from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from agentic_desktop.model import office
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Rect
from agentic_desktop.model.office import ALL_COLUMNS, ALL_ROWS, Cell, ChartType, Look, SheetCells, SheetEdit
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import one_line, quoted
from agentic_desktop.operations import paging
from agentic_desktop.operations.arguments import looks
from agentic_desktop.operations.arguments.cell_values import Rows, parse_rows, plain_text
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Action, Arguments, Effect, Group, Operation, invalid
from agentic_desktop.operations.input import app_api
from agentic_desktop.operations.input.app_api import DocumentChanged
from agentic_desktop.operations.observation.trees import WindowTree
from agentic_desktop.operations.targeting import cells, targets

_SHEET = Meta(min_length=1, max_length=200, description="Its name. By default, the one that is showing.")
SheetName = Annotated[str, _SHEET]
Range = Annotated[str, Meta(min_length=1, max_length=250, description="Such as B2, A1:D20, rows 3:5 or columns B:C.")]
_BY_HAND = "Use `table`, `element set` and `menu choose`."


class SheetRange(Struct, kw_only=True):
    sheet: str | None
    sheets: list[str]
    range: str
    rows: list[list[Cell]]
    # The part of the range that did not fit.
    rest: str | None
    via: Literal["api", "accessibility"] = "api"

    def __str__(self) -> str:
        others = [quoted(name) for name in self.sheets if name != self.sheet]
        heading = f"{self.range} of {quoted(self.sheet) if self.sheet else 'the sheet that is showing'}."
        first = cells.parse_area(self.range).y + 1
        lines = [heading + (f" Other sheets: {', '.join(others)}." if others else "")]
        lines += [f"{y} {one_line(msgspec.json.encode(row).decode())}" for y, row in enumerate(self.rows, first)]
        return "\n".join(lines + ([f"… more: give --range {self.rest}"] if self.rest else []))


class ReadSheet(Arguments, kw_only=True):
    """Read a spreadsheet's values, by default all that are used. Dates are written as `write` takes them."""

    PHRASE = "Read a spreadsheet"
    MCP_DEFAULTS = (("budget", paging.BUDGET - 1000),)

    window: targets.WindowName = "focused"
    sheet: SheetName | None = None
    range: Range | None = None
    formulas: Annotated[bool, Meta(description="Formulas instead of their results.")] = False
    shown: Annotated[bool, Meta(description="Each cell's text as it is shown.")] = False
    budget: Annotated[int, Meta(ge=100, description="The most characters of rows.")] | None = None

    def check(self, context: Context) -> None:
        if self.formulas and self.shown:
            raise invalid("`formulas` and `shown` are separate readings.", "Give only one of them.")

    async def run(self, context: Context) -> SheetRange:
        self.check(context)
        sheet, area = _locate(self.sheet, self.range)
        window, is_api = targets.find_window(context, await context.windows.stack(), self.window), True
        try:
            with app_api.or_else("Give `shown` and a `range` of the sheet that is showing, or use `table`."):
                form: office.CellForm = "formulas" if self.formulas else "shown" if self.shown else "values"
                read = await context.app_api.read_sheet(window, sheet, area, form)
        except DesktopError as error:
            is_exact = self.shown and area and not sheet and area.width * area.height <= cells.MAX_CELLS
            if not (error.code == Code.UNSUPPORTED and is_exact and area):
                raise
            read, is_api = await _shown_in(context, window, area, error), False
        sizes = itertools.accumulate(paging.wire_size(row) + 1 for row in read.rows)
        fitting = max(1, sum(size <= self.budget for size in sizes)) if self.budget else len(read.rows)
        rows, area = read.rows[:fitting], read.area
        rest = Rect(area.x, area.y + len(rows), area.width, area.height - len(rows))
        return SheetRange(
            sheet=read.sheet or None,
            sheets=read.sheets,
            range=cells.name_of(Rect(area.x, area.y, area.width, len(rows) or 1)),
            rows=rows,
            rest=cells.name_of(rest) if rows and rest.height > 0 else None,
            via="api" if is_api else "accessibility",
        )


async def _shown_in(context: Context, window: Window, area: Rect, otherwise: DesktopError) -> SheetCells:
    """Accessibility has a cell's text as it is shown, and neither its type nor its formula."""
    tables = [element for element in (await WindowTree.read(context, window)).root.walk() if element.role == "table"]
    if len(tables) != 1:
        raise otherwise
    found = (await context.accessibility.cells(tables[0].handle, area)).cells
    rows: list[list[Cell]] = [[(cell and cell.value) or "" for cell in row] for row in found]
    return SheetCells("", [], Rect(area.x, area.y, max(map(len, rows), default=1), len(rows)), rows)


def _locate(sheet: str | None, text: str | None) -> tuple[str | None, Rect | None]:
    """A range may name its sheet, as in `Costs!A1`."""
    if text is None:
        return sheet, None
    named, _, address = text.rpartition("!")
    if re.fullmatch("'.+'", named):
        named = named[1:-1].replace("''", "'")
    if named and sheet and named.casefold() != sheet.casefold():
        raise invalid("`range` and `sheet` name different sheets.", "Name it only once.")
    return named or sheet, cells.parse_area(address)


class _Editing(Action, kw_only=True):
    window: targets.WindowName = "focused"
    sheet: SheetName | None = None

    def edit(self) -> SheetEdit:
        raise NotImplementedError

    def located(self, text: str) -> tuple[str | None, Rect]:
        sheet, area = _locate(self.sheet, text)
        assert area is not None
        return sheet, area

    def check(self, context: Context) -> None:
        self.edit()

    async def run(self, context: Context) -> DocumentChanged:
        edit, window = self.edit(), await app_api.editable_window(context, self.window)
        return await app_api.outcome(context.app_api.edit_sheet(window, edit), _BY_HAND)


class WriteSheet(_Editing, kw_only=True):
    """Write `rows` from the first cell of `range`. A string stays text, and null empties a cell."""

    PHRASE = "Write cells"

    range: Range
    rows: Rows

    def edit(self) -> SheetEdit:
        (sheet, area), rows = self.located(self.range), parse_rows(self.rows)
        block = Rect(area.x, area.y, max(map(len, rows)), len(rows))
        if area.width * area.height > 1 and (block.width > area.width or block.height > area.height):
            hint = f"They need {cells.name_of(block)}. Its first cell is enough."
            raise invalid(f"The rows do not fit into {quoted(self.range)}.", hint)
        return office.WriteCells(sheet, block, rows)


class _OfLines(_Editing, kw_only=True):
    range: Range | None = None

    def lines(self) -> tuple[str | None, Rect] | None:
        """Whole rows or columns, or None for the sheet itself."""
        if self.range is None:
            if self.sheet is None:
                raise invalid("Nothing is named.", "Give a `range` of rows or columns, or only a `sheet`.")
            return None
        sheet, area = self.located(self.range)
        if area.width != ALL_COLUMNS and area.height != ALL_ROWS:
            raise invalid(f"{quoted(self.range)} is not whole rows or columns.", "Write it as 3, 3:5, B or B:C.")
        return sheet, area


class InsertInSheet(_OfLines):
    """Insert empty rows or columns at `range`, or with none a new `sheet`."""

    PHRASE = "Insert rows, columns or a sheet"

    def edit(self) -> SheetEdit:
        return office.InsertLines(*lines) if (lines := self.lines()) else office.AddSheet(self.sheet)


class DeleteFromSheet(_OfLines):
    """Delete the rows or columns of `range`, or with none the whole `sheet`."""

    PHRASE = "Delete rows, columns or a sheet"

    def edit(self) -> SheetEdit:
        return office.DeleteLines(*lines) if (lines := self.lines()) else office.DeleteSheet(self.sheet)


class RenameSheet(_Editing, kw_only=True):
    """Rename a sheet."""

    PHRASE = "Rename a sheet"

    name: Annotated[SheetName, Meta(description="The new name.")]

    def edit(self) -> SheetEdit:
        return office.RenameSheet(self.sheet, plain_text(self.name))


class SortSheet(_Editing, kw_only=True):
    """Sort the rows of `range`, by default all that are used."""

    PHRASE = "Sort rows"

    by: Annotated[str | Sequence[str], Meta(description="Headings or column letters: `Price desc, A`.")]
    range: Range | None = None
    header: Annotated[bool, Meta(description="Whether the first row stays.")] | None = None

    def edit(self) -> SheetEdit:
        words = [word.strip() for word in (self.by.split(",") if isinstance(self.by, str) else self.by)]
        found = [re.fullmatch(r"(.+?)(?: (asc|desc)(?:ending)?)?", word[:300], re.IGNORECASE) for word in words]
        if not 0 < len(found) <= 3 or not all(found):
            raise invalid("A sort has one to three keys.", "Write them as `Price desc, A`.")
        keys = [office.SortKey(each[1], (each[2] or "").lower() == "desc") for each in found if each]
        return office.SortRows(*_locate(self.sheet, self.range), keys, self.header)


class FormatSheet(_Editing, kw_only=True):
    """Format cells."""

    PHRASE = "Format cells"

    range: Range
    number_format: Annotated[str, Meta(min_length=1, max_length=250, description="Such as #,##0.00.")] | None = None
    bold: looks.Bold | None = None
    italic: looks.Italic | None = None
    underline: looks.Underline | None = None
    font: looks.Font | None = None
    size: looks.Size | None = None
    color: looks.Color | None = None
    background: looks.Background | None = None
    align: looks.Align | None = None
    style: looks.Style | None = None
    wrap: Annotated[bool, Meta(description="Wrap long text.")] | None = None
    fit: Annotated[bool, Meta(description="Fit the columns' widths.")] = False

    def edit(self) -> SheetEdit:
        if (look := looks.look_of(self)) == Look() and (self.number_format, self.wrap, self.fit) == (None, None, False):
            raise invalid("No format is given.", "Give one, such as `bold` or `number_format`.")
        return office.FormatCells(*self.located(self.range), look, self.number_format, self.wrap, self.fit)


class ChartInSheet(_Editing, kw_only=True):
    """Add a chart of `range`, with its labels."""

    PHRASE = "Add a chart"

    range: Range | None = None
    type: Annotated[ChartType, Meta(description="The kind of chart.")] = "column"
    title: Annotated[str, Meta(max_length=500, description="Its title.")] = ""
    at: Annotated[Range, Meta(description="The cell of its corner.")] | None = None

    def edit(self) -> SheetEdit:
        at = cells.parse_area(self.at) if self.at else None
        return office.AddChart(*_locate(self.sheet, self.range), self.type, plain_text(self.title), at)


class Sheets(Group):
    """Change the spreadsheet in a window of LibreOffice, without the focus. Each call is one step of Undo."""

    QUICK = True

    read = Operation(ReadSheet, Effect.READ, Permission.ACCESSIBILITY, positional="range", tool="read")
    write = Operation(WriteSheet, Effect.CHANGE, Permission.ELEMENTS, positional="range rows")
    insert = Operation(InsertInSheet, Effect.CHANGE, Permission.ELEMENTS, positional="range")
    delete = Operation(DeleteFromSheet, Effect.CHANGE, Permission.ELEMENTS, positional="range")
    rename = Operation(RenameSheet, Effect.CHANGE, Permission.ELEMENTS, positional="name")
    sort = Operation(SortSheet, Effect.CHANGE, Permission.ELEMENTS, positional="range")
    format = Operation(FormatSheet, Effect.CHANGE, Permission.ELEMENTS, positional="range")
    chart = Operation(ChartInSheet, Effect.CHANGE, Permission.ELEMENTS, positional="range")
