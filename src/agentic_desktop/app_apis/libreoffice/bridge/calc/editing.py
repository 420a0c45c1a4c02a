"""A spreadsheet's edits: its rows, columns, sheets and formats."""

from typing import Any

import uno

from .. import looks, places
from ..documents import Document
from ..errors import RequestError, listed, quoted
from ..values import items, struct
from . import charts, guards, sorting, writing
from .areas import Area, cells_of, column_name, sheet_named, used_area

_ALIGNMENTS = {"left": "LEFT", "center": "CENTER", "right": "RIGHT", "justify": "BLOCK"}
_ALL_COLUMNS = 1 << 14
_NAME_RULE = r"A name has none of []*?:/\ and no ' at either end."


def edit(document: Document, edit: dict[str, Any]) -> dict[str, Any]:
    if edit["type"] == "AddSheet":
        return _add_sheet(document, edit["sheet"])
    return _EDITS[edit["type"]](document, sheet_named(document, edit["sheet"]), edit)


def _change_lines(document: Document, sheet: Any, edit: dict[str, Any]) -> dict[str, Any]:
    guards.require_unprotected(sheet)
    area, inserts = Area(**edit["area"]), edit["type"] == "InsertLines"
    if not inserts:
        guards.require_no_fetching(document, sheet, area)
    if area.width == _ALL_COLUMNS:
        lines, first, count, name = sheet.getRows(), area.y, area.height, f"{area.y + 1}:{area.bottom}"
        following = Area(0, area.bottom, 1, 1)
    else:
        lines, first, count = sheet.getColumns(), area.x, area.width
        name = f"{column_name(area.x)}:{column_name(area.right - 1)}"
        following = Area(area.right, 0, 1, 1)
    corner = Area(area.x, area.y, 1, 1)
    before, after = (corner, following) if inserts else (following, corner)
    # Calc keeps a cell's object with the cell as that moves. At the sheet's end there is none to follow.
    moving = cells_of(sheet, before) if first + count < lines.getCount() else None
    try:
        (lines.insertByIndex if inserts else lines.removeByIndex)(first, count)
    except uno.getClass("com.sun.star.uno.RuntimeException"):
        hint = "It would split an array formula or a pivot table, or push cells off the sheet."
        raise RequestError("failed", f"Calc refuses to change {name}.", hint) from None
    is_as_asked = Area.of(moving.getRangeAddress()) == after if moving else _is_empty(cells_of(sheet, area))
    changed = f"{sheet.getName()}: {'inserted' if inserts else 'deleted'} {name}"
    return {"changed": changed, "doubt": places.doubt_unless(is_as_asked), "note": f"{used_area(sheet)} is now used."}


def _is_empty(cells: Any) -> bool:
    return not cells.queryContentCells(writing.CONTENTS).getCount()


def _add_sheet(document: Document, name: str) -> dict[str, Any]:
    sheets = _changeable_sheets(document)
    _check_name(sheets, name)
    sheets.insertNewByName(name, sheets.getCount())
    return _sheets_now(sheets, name in sheets.getElementNames())


def _delete_sheet(document: Document, sheet: Any, _: dict[str, Any]) -> dict[str, Any]:
    sheets, name = _changeable_sheets(document), sheet.getName()
    guards.require_unprotected(sheet)
    if not any(each.IsVisible and each.getName() != name for each in items(sheets)):
        raise RequestError("invalid", "A spreadsheet keeps one visible sheet.", "Insert another first.")
    sheets.removeByName(name)
    return _sheets_now(sheets, not sheets.hasByName(name))


def _rename_sheet(document: Document, sheet: Any, edit: dict[str, Any]) -> dict[str, Any]:
    sheets, name = _changeable_sheets(document), edit["name"]
    if name.casefold() != sheet.getName().casefold():
        _check_name(sheets, name)
    sheet.setName(name)
    return _sheets_now(sheets, sheet.getName() == name)


def _changeable_sheets(document: Document) -> Any:
    if document.model.isProtected():
        raise RequestError("denied", "The spreadsheet's structure is protected.", "Ask the user.")
    return document.model.getSheets()


def _check_name(sheets: Any, name: str) -> None:
    if set(name) & set("[]*?:/\\\n") or "'" in (name[0], name[-1]):
        raise RequestError("invalid", f"A sheet cannot be named {quoted(name)}.", _NAME_RULE)
    if sheets.hasByName(name):
        raise RequestError("invalid", f"There is a sheet {quoted(name)} already.", "Give another name.")


def _sheets_now(sheets: Any, is_as_asked: bool) -> dict[str, Any]:
    doubt = None if is_as_asked else "They do not read back as asked."
    return {"changed": f"the sheets, which are now {listed(sheets.getElementNames())}", "doubt": doubt}


def _format(document: Document, sheet: Any, edit: dict[str, Any]) -> dict[str, Any]:
    guards.require_unprotected(sheet)
    area, look = Area(**edit["area"]), edit["look"]
    cells, wanted = cells_of(sheet, area), dict[str, Any]()
    if "style" in look:
        wanted["CellStyle"] = looks.style_named(document.model, "CellStyles", look["style"])
    wanted.update(looks.character_properties(look))
    if "background" in look:
        wanted["CellBackColor"] = look["background"]
    if "align" in look:
        wanted["HoriJustify"] = uno.Enum("com.sun.star.table.CellHoriJustify", _ALIGNMENTS[look["align"]])
    if edit["wrap"] is not None:
        wanted["IsTextWrapped"] = edit["wrap"]
    if edit["number_format"]:
        wanted["NumberFormat"] = _format_key(document.model, edit["number_format"])
    doubt = looks.doubt_about(looks.apply(cells, wanted))
    if edit["fit"] and (filled := area.within(used_area(sheet))):
        cells_of(sheet, filled).getColumns().OptimalWidth = True
    return {"changed": f"{sheet.getName()}!{area}", "doubt": doubt}


def _format_key(model: Any, code: str) -> int:
    english = struct("lang.Locale", Language="en", Country="US")
    try:
        return int(model.getNumberFormats().addNewConverted(code, english, struct("lang.Locale")))
    except uno.getClass("com.sun.star.util.MalformedNumberFormatException"):
        hint = "Write it as #,##0.00, 0% or YYYY-MM-DD."
        raise RequestError("invalid", f"{quoted(code)} is not a number format.", hint) from None


_EDITS = {
    "WriteCells": writing.write,
    "InsertLines": _change_lines,
    "DeleteLines": _change_lines,
    "DeleteSheet": _delete_sheet,
    "RenameSheet": _rename_sheet,
    "SortRows": sorting.sort,
    "FormatCells": _format,
    "AddChart": charts.add,
}
