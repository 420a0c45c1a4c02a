"""`document insert`, `replace`, `delete`, `format` and `save`, through the application's API."""

from typing import Annotated, Any

from msgspec import Meta

from agentic_desktop.model import office
from agentic_desktop.model.office import DocumentEdit, Look, Place
from agentic_desktop.model.text import quoted
from agentic_desktop.operations.arguments import looks
from agentic_desktop.operations.arguments.cell_values import parse_rows, plain_text
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import FROM_FILE, PATHS, Action, invalid
from agentic_desktop.operations.input import app_api
from agentic_desktop.operations.input.app_api import DocumentChanged
from agentic_desktop.operations.input.files import is_temporary, new_path
from agentic_desktop.operations.results import Acted
from agentic_desktop.operations.targeting import cells, targets

_TEXT = Meta(max_length=200_000, description="The text.", extra_json_schema=FROM_FILE)
_PATH = Meta(max_length=4000, description="A new file's absolute path.", extra_json_schema=PATHS)
_MAX_TABLE_CELLS = 2000
_BY_HAND = "Use `text`, `keyboard type` and `menu choose`."


def _number(description: str) -> Meta:
    return Meta(ge=1, le=1 << 30, description=description)


class _AtPlace(Action, kw_only=True):
    window: targets.WindowName = "focused"
    match: Annotated[str, Meta(min_length=1, max_length=10_000, description="Text that occurs once.")] | None = None
    all: Annotated[bool, Meta(description="Every match.")] = False
    paragraph: Annotated[int, _number("A paragraph's number, as `document read --numbered` shows it.")] | None = None
    table: Annotated[int, _number("A table's number.")] | None = None
    cell: Annotated[str, Meta(max_length=12, description="Such as B2, or to format A1:C1.")] | None = None
    slide: Annotated[int, _number("A slide's number.")] | None = None
    shape: Annotated[str, Meta(max_length=20, description="title, body, notes or a number.")] | None = None

    @property
    def place(self) -> Place:
        cell = None if self.cell is None else cells.parse_area(self.cell)
        if cell and cell.width * cell.height > 1 and not (isinstance(self, FormatDocument) or self.match):
            raise invalid(f"{quoted(self.cell or '')} is not one cell.", "Write it as B2.")
        if self.shape and not self.slide:
            raise invalid("A `shape` needs its `slide`.", "Give the slide's number.")
        if self.match and "\n" in plain_text(self.match):
            raise invalid("A `match` lies within one paragraph.", "Match a part of it, or give the `paragraph`.")
        return Place(
            slide=self.slide,
            shape=self.shape and self.shape.strip().lower(),
            table=self.table,
            cell=cell,
            paragraph=self.paragraph,
            match=self.match,
            all=self.all,
        )

    @property
    def named_place(self) -> Place:
        if (place := self.place) == Place(all=self.all):
            raise invalid("No part of the document is named.", "Give `match`, `paragraph`, `cell` or `slide`.")
        return place

    def edit(self) -> DocumentEdit:
        raise NotImplementedError

    def check(self, context: Context) -> None:
        self.edit()

    async def run(self, context: Context) -> DocumentChanged:
        edit, window = self.edit(), await app_api.editable_window(context, self.window)
        return await app_api.outcome(context.app_api.edit_document(window, edit), _BY_HAND)


class InsertInDocument(_AtPlace, kw_only=True):
    """Insert `text` or a table's `rows` after the place, by default the end.

    At a match it joins the line. After a slide it is a new slide, whose first line is the title.
    """

    PHRASE = "Insert into a document"

    text: Annotated[str, _TEXT] | None = None
    rows: Annotated[list[list[Any]] | str, Meta(description="Rows of strings.")] | None = None
    before: Annotated[bool, Meta(description="Before the place instead.")] = False
    style: looks.Style | None = None

    def edit(self) -> DocumentEdit:
        if (self.text is None) == (self.rows is None):
            raise invalid("`document insert` inserts either text or rows.", "Give `text` or `rows`.")
        if self.rows is None:
            return office.InsertText(self.place, plain_text(self.text or ""), self.before, self.style)
        rows = parse_rows(self.rows)
        if any(isinstance(cell, dict) for row in rows for cell in row) or sum(map(len, rows)) > _MAX_TABLE_CELLS:
            raise invalid(f"A document's table takes up to {_MAX_TABLE_CELLS} cells of text.", "Give strings.")
        texts = [["" if cell is None else str(cell) for cell in row] for row in rows]
        return office.InsertRows(self.place, texts, self.before)


class ReplaceInDocument(_AtPlace, kw_only=True):
    """Put `text` in the place, keeping its format."""

    PHRASE = "Replace text in a document"

    text: Annotated[str, _TEXT]

    def edit(self) -> DocumentEdit:
        return office.ReplaceText(self.named_place, plain_text(self.text))


class DeleteFromDocument(_AtPlace):
    """Delete a match, a paragraph, a cell's row, a table, a shape or a slide."""

    PHRASE = "Delete a part of a document"

    def edit(self) -> DocumentEdit:
        return office.DeletePart(self.named_place)


class FormatDocument(_AtPlace, kw_only=True):
    """Format the place."""

    PHRASE = "Format text in a document"

    bold: looks.Bold | None = None
    italic: looks.Italic | None = None
    underline: looks.Underline | None = None
    font: looks.Font | None = None
    size: looks.Size | None = None
    color: looks.Color | None = None
    background: looks.Background | None = None
    align: looks.Align | None = None
    style: looks.Style | None = None

    def edit(self) -> DocumentEdit:
        if (look := looks.look_of(self)) == Look():
            raise invalid("No format is given.", "Give one, such as `bold` or `style`.")
        return office.FormatText(self.named_place, look)


class DocumentSaved(Acted, kw_only=True):
    path: str
    # The window still shows the document that it did.
    copy: bool

    def __str__(self) -> str:
        return f"Saved {'a copy as ' if self.copy else ''}{quoted(self.path, 4000)}."


class SaveDocument(Action, kw_only=True):
    """Save the document or spreadsheet, or a copy as a new `path`: .pdf, .docx, .xlsx and so on."""

    PHRASE = "Save {path:a document}"

    window: targets.WindowName = "focused"
    path: Annotated[str, _PATH] | None = None

    async def run(self, context: Context) -> DocumentSaved:
        window = await app_api.editable_window(context, self.window)
        await context.require_operating(window)
        path = None if self.path is None else await new_path(context, self.path, window)
        with app_api.or_else("Use `menu choose` with `File > Save`."):
            saved = await context.app_api.save(window, path)
        if is_temporary(context, saved.path):
            note = "That file will be lost when this agent's desktop closes. Save a copy with `path`."
            return DocumentSaved(path=saved.path, copy=saved.is_copy, verification="unverified", note=note)
        return DocumentSaved(path=saved.path, copy=saved.is_copy, verification="verified", note=saved.note)
