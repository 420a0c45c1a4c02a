"""Reading all of a document, a page or a terminal, in view or not."""

import asyncio
import itertools
import time
from contextlib import suppress
from functools import partial

from agentic_desktop.model.elements import Document, Element, Lack
from agentic_desktop.platforms.linux.atspi import hypertext, tables, terminals, vocabulary, writer
from agentic_desktop.platforms.linux.atspi.bus import BROWSERS, Application, RefusedError
from agentic_desktop.platforms.linux.atspi.nodes import read_node, to_element
from agentic_desktop.platforms.linux.atspi.reader import MAX_CHILDREN, AtSpiReader, lack_of_slides
from agentic_desktop.sdk.accessibility.documents import document_of
from agentic_desktop.sdk.accessibility.markdown import Content, is_control, markdown
from agentic_desktop.sdk.accessibility.walk import MAX_DEPTH

_MAX_SECONDS = 20.0
_MAX_CELLS = 20_000
_GECKO_TRIES, _RETRY_SECONDS = 10, 0.1
_NO_CONTENT = ("menu", "scrollbar", "separator")


async def read_document(app: Application, path: str) -> Document:
    reader = _ContentReader(app)
    return document_of(await reader.read(path) or Content("document"), reader.lacks)


class _ContentReader:
    def __init__(self, app: Application):
        self._app, self._each = app, AtSpiReader().each
        self._deadline = time.monotonic() + _MAX_SECONDS
        self.lacks: list[Lack] = []
        self._has_addresses = app.toolkit != "Gecko"

    async def _read_child(self, depth: int, numbered: tuple[int, str]) -> Content | None:
        try:
            return await self.read(numbered[1], depth + 1, numbered[0])
        except RefusedError:
            self.lacks.append("changing")
            return None

    async def read(self, path: str, depth: int = 0, place: int = 0) -> Content | None:
        """`place` is its number among its siblings, if that is known."""
        app = self._app
        if depth > MAX_DEPTH or time.monotonic() > self._deadline:
            self.lacks.append("rest")
            return None
        number, states = await app.role(path), await app.states(path)
        role = "paragraph" if number == vocabulary.PARAGRAPH else vocabulary.role_of(number, states)
        if depth and (role in _NO_CONTENT or not states & (vocabulary.VISIBLE | vocabulary.SHOWING)):
            return None
        if role == "document" and states & vocabulary.BUSY:
            self.lacks.append("changing")
        if role == "image" or is_control(Element(handle="", role=role, states=vocabulary.states_of(number, states))):
            return Content.of(await to_element(app, await read_node(app, path, states), whole_value=True))
        if role == "terminal":
            self.lacks += [lack] if (lack := await terminals.lack_of(app, path)) else []
            return Content(role, [await terminals.text_of(app, path)])
        if role == "table" and app.toolkit not in BROWSERS and await app.offers(path, "Table"):
            return await self._table(path, depth)
        content = Content("label" if number in vocabulary.INLINE_TEXT and role == "group" else role)
        content.parts = await self._parts(path, number, depth)
        with suppress(RefusedError, ValueError):
            await self._add_details(content, path, number, place)
        return content

    async def _parts(self, path: str, number: int, depth: int) -> list[str | Content]:
        app, text = self._app, ""
        with suppress(RefusedError):
            text = (await hypertext.own_text(app, path))[0]
        if app.toolkit in BROWSERS and text:
            children = await hypertext.embedded_in(app, path, text) if hypertext.EMBEDDED in text else []
        elif text and number != vocabulary.PARAGRAPH:
            children = []
        elif app.toolkit not in BROWSERS and await app.get(path, "Accessible", "ChildCount") > 10 * MAX_CHILDREN:
            children = []
            self.lacks.append("rest")
        else:
            children = await app.children(path)
        if writer.is_document(app, number):
            children, lack = await writer.blocks_of(app, path, children, whole=True)
            self.lacks += [lack] if lack else []
        inner = await self._each(partial(self._read_child, depth), list(enumerate(children, 1)))
        pairs = itertools.zip_longest(text.split(hypertext.EMBEDDED), inner)
        return [part for pair in pairs for part in pair if part]

    async def _add_details(self, content: Content, path: str, number: int, place: int) -> None:
        app = self._app
        if content.role == "heading":
            content.level = int((await app.call(path, "Accessible", "GetAttributes")).get("level", 1))
        elif number == vocabulary.PAGE:
            self.lacks += [] if content.parts else ["pages"]
            content.parts.insert(0, Content("paragraph", [f"[Page {place}]" if place else ""]))
        elif number == vocabulary.LANDMARK and app.toolkit == "Gecko" and not markdown(content):
            # Its PDF viewer has an empty region for each page that is not near the view.
            self.lacks += ["pages"] if any(map(str.isdigit, await app.get(path, "Accessible", "Name"))) else []
        elif content.role == "document" and app.toolkit == "GTK":
            # Papers has elements only for the pages near the view, and does not say how many there are.
            self.lacks.append("pages")
        elif number == vocabulary.COMMENT:
            content.parts.insert(0, Content("paragraph", ["[Comment]"]))
        elif lack := await lack_of_slides(app, path, number):
            self.lacks.append(lack)
        elif not content.parts and content.role in ("label", "link", "listitem", "treeitem"):
            content.parts = [await app.get(path, "Accessible", "Name")]
        if content.role == "link":
            content.address = await self._address(path)

    async def _address(self, link: str) -> str:
        """Firefox answers with nothing until it has fetched what it is first asked for."""
        for _ in range(_GECKO_TRIES):
            if (address := await self._app.call(link, "Hyperlink", "GetURI", "i", 0)) or self._has_addresses:
                break
            await asyncio.sleep(_RETRY_SECONDS)
        self._has_addresses = True
        return str(address)

    async def _table(self, path: str, depth: int) -> Content:
        """Of a sheet, the cells in view."""
        area = size = await tables.size_of(self._app, path)
        if is_huge := size.width * size.height > _MAX_CELLS:
            self.lacks.append("cells")
            if not (in_view := await tables.in_view(self._app, path, size)):
                return Content("table")
            area = in_view
        seen: set[str] = set()

        async def cell(row: int, column: int) -> Content | None:
            found = await tables.cell_at(self._app, path, row, column)
            if found is None or found in seen:  # A merged cell is at each of its places.
                return None
            seen.add(found)
            if is_huge:
                return Content("cell", [(await hypertext.own_text(self._app, found))[0]])
            return await self.read(found, depth + 1)

        columns = range(area.x, area.right)
        rows = [await self._each(partial(cell, row), columns) for row in range(area.y, area.bottom)]
        if is_huge:
            filled = [(y, x) for y, row in enumerate(rows) for x, each in enumerate(row) if each and any(each.parts)]
            height, width = (max((place[axis] + 1 for place in filled), default=0) for axis in (0, 1))
            rows = [row[:width] for row in rows[:height]]
        return Content("table", [Content("row", [each or Content("cell") for each in row]) for row in rows])
