"""A text document's edits."""

from typing import Any

from .. import looks, places
from ..documents import Document
from ..errors import RequestError
from ..undo import check_stop
from ..values import members
from .finding import Found, is_deleted, is_table, paragraphs_of
from .tables import grid_of

# Word's styles make a list, and Writer's of these names need one of its list styles for that.
_LISTS = {"list bullet": "List 1", "list number": "Numbering 123"}


def edit(document: Document, edit: dict[str, Any]) -> dict[str, Any]:
    model = document.model
    found = Found(model, edit["place"])
    changed = places.described(edit["place"], len(found.matches))
    model.lockControllers()  # Or it would lay the pages out after each step.
    try:
        doubt = _EDITS[edit["type"]](model, found, edit)
    finally:
        model.unlockControllers()
    note = " ".join(filter(None, (found.note, model.RecordChanges and "Changes are being tracked.")))
    return {"changed": changed, "doubt": doubt, "note": note or None}


def _put(model: Any, text_range: Any, text: str) -> bool:
    """Whether it reads back. The range then spans the text."""
    check_stop()
    address = text_range.getString() and text_range.HyperLinkURL
    if model.RecordChanges and text_range.getString():  # In one go, Writer would track it wrongly.
        old, text_range = _cursor_at(text_range.getStart()), _cursor_at(text_range.getEnd())
        text_range.setString(text.replace("\n", "\r"))
        old.gotoRange(text_range.getStart(), True)
        old.setString("")
    else:
        text_range.setString(text.replace("\n", "\r"))  # A line feed would break the line, not the paragraph.
    if text and address and text_range.HyperLinkURL != address:
        text_range.HyperLinkURL = address
    return places.reads_as(text_range, text)


def _cursor_at(position: Any) -> Any:
    return position.getText().createTextCursorByRange(position)


def _replace(model: Any, found: Found, edit: dict[str, Any]) -> "str | None":
    if found.table and not (found.cell or found.matches):
        raise RequestError("invalid", "A table is replaced cell by cell.", "Give `cell`.")
    if found.cell and not found.matches and found.cell.getType().value in ("VALUE", "FORMULA"):
        found.cell.setString(edit["text"].replace("\n", "\r"))  # Its number or formula would bring the old text back.
        return places.doubt_unless(places.reads_as(found.cell, edit["text"]))
    taken = [_put(model, each, edit["text"]) for each in found.ranges]
    return places.doubt_unless(all(taken))


def _insert_text(model: Any, found: Found, edit: dict[str, Any]) -> "str | None":
    text, before, look = edit["text"], edit["before"], {"style": edit["style"]} if edit["style"] else {}
    if found.matches:
        added = [_cursor_at(match.getStart() if before else match.getEnd()) for match in found.matches]
    else:
        added = [_new_paragraph(model, found, before)]
    taken = [_put(model, cursor, text) for cursor in added]
    differing = [name for cursor in added for name in _apply(model, cursor, look)]
    return places.doubt_unless(all(taken)) or looks.doubt_about(differing)


def _new_paragraph(model: Any, found: Found, before: bool) -> Any:
    """A cursor in an empty paragraph beside the place, in the style that Enter would give it."""
    beside = found.paragraph or (not found.cell and found.table)
    if not beside:
        beside = list(members(found.text))[0 if before else -1]
        if not is_table(beside) and not any(each.TextPortionType != "Text" or each.String for each in members(beside)):
            return _cursor_at(beside.getStart())
    if is_table(beside):
        insert = found.text.insertTextContentBefore if before else found.text.insertTextContentAfter
        insert(model.createInstance("com.sun.star.text.Paragraph"), beside)
        body = list(members(found.text))
        return _cursor_at(body[body.index(beside) + (-1 if before else 1)].getStart())
    cursor = _cursor_at(beside.getStart() if before else beside.getEnd())
    style = model.getStyleFamilies().getByName("ParagraphStyles").getByName(beside.ParaStyleName)
    found.text.insertControlCharacter(cursor, 0, False)
    if before:
        cursor.goLeft(1, False)
    if style.FollowStyle and style.FollowStyle != style.getName():
        cursor.ParaStyleName = style.FollowStyle
    return cursor


def _insert_rows(model: Any, found: Found, edit: dict[str, Any]) -> "str | None":
    rows, before, table, first = edit["rows"], edit["before"], found.table, 0
    if table:
        cell, count = edit["place"].get("cell"), table.getRows().getCount()
        first = cell["y"] + (not before) if cell else 0 if before else count
        table.getRows().insertByIndex(first, len(rows))
    elif found.matches:
        raise RequestError("invalid", "A table goes between paragraphs.", "Give `paragraph`, or an existing `table`.")
    else:
        table = model.createInstance("com.sun.star.text.TextTable")
        table.initialize(len(rows), max(map(len, rows)))
        found.text.insertTextContent(_start_of_next(model, found, before), table, False)
    grid = grid_of(table)
    places.check_width(rows, max(x for x, _ in grid) + 1)
    texts = {(x, y): text for y, row in enumerate(rows, first) for x, text in enumerate(row) if text}
    if not texts.keys() <= grid.keys():
        raise RequestError(
            "invalid", "The new rows have merged cells, as the row beside them has.", "Leave those empty."
        )
    taken = [_put(model, places.whole(grid[position][0]), text) for position, text in texts.items()]
    return places.doubt_unless(all(taken))


def _start_of_next(model: Any, found: Found, before: bool) -> Any:
    """A table goes before a paragraph, so one is added if none follows."""
    if found.paragraph:
        cursor = _cursor_at(found.paragraph.getStart())
        if before or (cursor.gotoNextParagraph(False) and not cursor.TextTable):
            return cursor
    cursor = _new_paragraph(model, found, before)
    if cursor.NumberingStyleName:  # It would be an empty item of the list above.
        cursor.ParaStyleName, cursor.NumberingStyleName = "Standard", ""
    return cursor


def _delete(model: Any, found: Found, edit: dict[str, Any]) -> "str | None":
    if found.matches or (found.paragraph and len(paragraphs_of(found.text)) == 1):
        return _replace(model, found, {"text": ""})
    rows, row = found.table and found.table.getRows(), edit["place"].get("cell", {}).get("y")
    if model.RecordChanges:
        spans = _mark_deleted(found, row)
        return places.doubt_unless(all(is_deleted(model, span) for span in spans))
    if found.cell and not found.paragraph and (count := rows.getCount()) > 1:
        rows.removeByIndex(row, 1)
        return places.doubt_unless(rows.getCount() == count - 1)
    parent, part = (found.text, found.paragraph) if found.paragraph else (model.getText(), found.table)
    count = len(list(members(parent)))
    part.dispose()
    return places.doubt_unless(len(list(members(parent))) < count)


def _mark_deleted(found: Found, row: "int | None") -> list[Any]:
    """The spans of text that it should have marked. Writer tracks only the deletion of text."""
    if found.paragraph:
        span = _cursor_at(found.paragraph.getStart())
        span.gotoRange(found.paragraph.getEnd(), True)
        following = _cursor_at(found.paragraph.getEnd())
        if following.gotoNextParagraph(False) and not (found.cell or following.TextTable):
            span.goRight(1, True)
        spans = [span]
    else:
        for y in range(found.table.getRows().getCount()) if row is None else [row]:
            found.table.getRows().getByIndex(y).HasTextChangesOnly = False
        grid = grid_of(found.table)
        spans = [places.whole(cell) for (_, y), cells in grid.items() if row in (None, y) for cell in cells]
    for span in spans:
        _cursor_at(span).setString("")  # This would collapse the span itself.
    return spans


def _format(model: Any, found: Found, edit: dict[str, Any]) -> "str | None":
    look, differing = dict(edit["look"]), []
    if found.table and not (found.matches or found.paragraph) and "background" in look:
        wanted = {"BackColor": look.pop("background")}
        differing = [name for cell in found.cells for name in looks.apply(cell, wanted)]
    return looks.doubt_about(differing + [name for each in found.ranges for name in _apply(model, each, look)])


def _apply(model: Any, text_range: Any, look: dict[str, Any]) -> list[str]:
    check_stop()
    wanted = _style(model, look["style"]) if "style" in look else {}
    differing = looks.apply(text_range, wanted)
    if (numbering := _LISTS.get(look.get("style", "").casefold())) and not text_range.NumberingStyleName:
        wanted = {"NumberingStyleName": numbering, **looks.text_properties(look)}
    else:
        wanted = looks.text_properties(look)
    return differing + looks.apply(text_range, wanted)


def _style(model: Any, name: str) -> dict[str, Any]:
    try:
        return {"ParaStyleName": looks.style_named(model, "ParagraphStyles", name)}
    except RequestError as error:
        if name.casefold() in _LISTS:
            return {}
        try:
            return {"CharStyleName": looks.style_named(model, "CharacterStyles", name)}
        except RequestError:
            raise error from None


_EDITS = {
    "InsertText": _insert_text,
    "InsertRows": _insert_rows,
    "ReplaceText": _replace,
    "DeletePart": _delete,
    "FormatText": _format,
}
