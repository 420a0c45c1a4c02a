"""Reading elements: the application's cache in one call, and pipelined calls for the holes in it.

Of a huge table, only the cells in view are listed.
`Collection.GetTree` crashes Chromium and `GetMatches` freezes a spreadsheet, so the walk uses neither.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import product

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import Control, Element, Identifiers, Lack, Sought
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Rect
from agentic_desktop.platforms.linux.atspi import nodes, scrolling, tables, terminals, unexposed, vocabulary, writer
from agentic_desktop.platforms.linux.atspi.bus import BROWSERS, GTK_3, QT, Application, RefusedError
from agentic_desktop.platforms.linux.atspi.measuring import measure
from agentic_desktop.platforms.linux.atspi.nodes import Accessible, Node, identifiers_of, read_node, to_element
from agentic_desktop.platforms.linux.atspi.pruning import Pruning
from agentic_desktop.platforms.linux.atspi.toplevels import Toplevel, toplevel_in
from agentic_desktop.platforms.linux.atspi.views import Views
from agentic_desktop.platforms.linux.atspi.vocabulary import DEFUNCT, SCROLL_PANE, SHOWING, VISIBLE
from agentic_desktop.sdk.accessibility.reader import Children, Coverage, R, Read, Reader, T, Table, Visibility
from agentic_desktop.sdk.accessibility.walk import Walk

MAX_CHILDREN = 1000
# Lists, tables and trees, which Qt does not mark as managing their descendants.
_TABLE_ROLES = (31, 55, 65, 66)
_OFFICE_DOCUMENTS = {vocabulary.DOCUMENT_TEXT, vocabulary.DOCUMENT_PRESENTATION}
_SCROLLING = {*_TABLE_ROLES, SCROLL_PANE, vocabulary.DOCUMENT_WEB, vocabulary.DOCUMENT_TEXT, vocabulary.LIST_BOX}


class AtSpiReader(Reader[Accessible]):
    """Reads the nodes of one application."""

    def __init__(self) -> None:
        # By path, those that were in the cache or have been read, and the states of the others that were asked.
        self.nodes: dict[str, Node] = {}
        self._states: dict[str, int] = {}
        # By parent and index.
        self._cached_children: defaultdict[str, dict[int, str | None]] = defaultdict(dict)
        self.views = Views()
        self._pruning: Pruning | None = None
        self._toplevel: asyncio.Task[Toplevel | None] | None = None

    async def load_cache(self, app: Application, coverage: Coverage = "showing") -> None:
        # Qt's cache is always empty, and Chromium's holds the whole page, which is slower than walking what shows.
        if app.toolkit == QT or (app.toolkit == "Chromium" and coverage == "showing"):
            return
        with suppress(RefusedError, ValueError):  # Before at-spi2 2.18 the items had another shape.
            for item in await app.call("/org/a11y/atspi/cache", "Cache", "GetItems"):
                (_, path), _, (_, parent), index, child_count, _, name, role, _, (low, high) = item
                self.nodes[path] = Node(path, role, name, low | high << 32, child_count)
                # A GTK stack's pages share an index, and in GTK 4 a hidden widget has the next one's.
                siblings = self._cached_children[parent]
                siblings[index] = None if index in siblings else path

    def limit_to(self, app: Application, sought: Sought) -> None:
        """Skip what the cache proves to be no part of a match. Other toolkits' roles and names need correcting."""
        if app.toolkit == "Chromium":
            self._pruning = Pruning(sought, self.nodes, self._children_in_cache)

    async def describe(self, node: Accessible, whole_value: bool) -> Element:
        app, path, _ = node
        if path not in self.nodes:
            self.nodes[path] = await read_node(app, path, self._states.get(path) or await app.states(path))
        if (known := self.nodes[path]).states & DEFUNCT:
            raise RefusedError
        if path not in self._states and not node.cell:
            await self.views.note_ancestors(app, known)
            known.states = await self.views.corrected(app, path, known.states)
        return await to_element(app, self.nodes[path], whole_value)

    async def identifiers(self, node: Accessible) -> Identifiers:
        return await identifiers_of(node.app, node.path)

    async def control(self, node: Accessible) -> Control:
        return await nodes.read_control(node.app, node.path)

    async def bounds(self, node: Accessible, window: Window) -> Rect | None:
        self._toplevel = self._toplevel or asyncio.create_task(toplevel_in(node.app, window))
        return await measure(node.path, toplevel, window) if (toplevel := await self._toplevel) else None

    async def table(self, node: Accessible, area: Rect, handle_of: Callable[[Accessible], str]) -> Table | None:
        if not await node.app.offers(node.path, "Table"):
            return await _from_rows(node, area, Walk(self, handle_of, "all"))
        size = await tables.size_of(node.app, node.path)
        # LibreOffice names a cell by its address.
        is_named = _OFFICE_DOCUMENTS.isdisjoint(
            [await node.app.role(path) for path in await node.app.lineage(node.path)]
        )

        async def cell(row: int, column: int) -> Element | None:
            found, walk = await tables.find_cell(node, size, row, column), Walk(self, handle_of, "all")
            return found and (await walk.element(found) if found.cell else _with_text(await walk.tree(found), is_named))

        return Table(size.height, size.width, cell, partial(tables.header_of, node.app, node.path))

    async def children(self, node: Accessible, element: Element, coverage: Coverage) -> Children[Accessible]:
        app, parent = node.app, self.nodes[node.path]
        is_closed_list = element.role == "combobox" and "collapsed" in element.states
        if is_closed_list and app.toolkit == "Gecko" and coverage != "all":
            return Children()  # Firefox says that the chosen option is showing.
        paths, unread = await self._child_paths(app, parent)
        await self.views.note_children(app, parent, paths)
        lacks = await lack_of_slides(app, node.path, parent.role)
        if parent.role == vocabulary.TERMINAL and (rows := await terminals.lack_of(app, node.path)):
            lacks = rows
        elif await unexposed.lacks_controls(app, parent, paths):
            lacks = "controls"
        elif writer.is_document(app, parent.role):
            paths, lacks = await writer.blocks_of(app, node.path, paths, whole=coverage != "showing")
        if not paths:
            return await self._cells_in_view(node, unread) if unread else Children(lacks=lacks)
        if element.role in ("list", "table") and (extent := await scrolling.extent_of(app, node.path, paths[0])):
            unread = max(0, extent.items - len(paths))
        children = [Accessible(app, path) for path in (self._pruning.kept(parent, paths) if self._pruning else paths)]
        has_bars = parent.role == SCROLL_PANE  # They come and go.
        return Children(children, unread, scrolls=parent.role in _SCROLLING, counts_offscreen=not has_bars, lacks=lacks)

    async def visibility(self, node: Accessible, in_scroll_view: bool) -> Visibility | None:
        app, path, known = node.app, node.path, self.nodes.get(node.path)
        states = await self.views.corrected(app, path, known.states if known else await app.states(path))
        self._states[path] = states
        if known:
            known.states = states
        if states & SHOWING or node.cell:
            return "showing"
        if not (in_scroll_view and states & VISIBLE):
            return "hidden"
        # GTK 3 takes a viewport for hidden once it has scrolled.
        if app.toolkit == GTK_3 and (known.role if known else await app.role(path)) == vocabulary.VIEWPORT:
            self.nodes[path] = await read_node(app, path, states | SHOWING)
            return "showing"
        return None if states & DEFUNCT else "scrolled"

    def reuses_rows(self, node: Accessible) -> bool:
        return node.app.toolkit not in BROWSERS

    async def each(self, read: Read[T, R], items: Sequence[T]) -> list[R | None]:
        """Reads in turn while the cache answers. Once a read waits for the application, the rest overlap with it."""
        results: list[R | None] = [None] * len(items)
        pending = enumerate(items)
        tasks: list[asyncio.Task[None]] = []

        async def one(index: int, item: T) -> None:
            try:  # Cheaper than `unless_gone`, and this runs for every node.
                results[index] = await read(item)
            except DesktopError as error:
                if error.code != Code.TARGET_STALE:
                    raise

        def start_the_rest() -> None:
            tasks.extend(asyncio.create_task(one(index, item)) for index, item in pending)

        overlap = asyncio.get_running_loop().call_soon(start_the_rest)
        try:
            for index, item in pending:
                await one(index, item)
            if tasks:
                await asyncio.gather(*tasks)
        finally:
            overlap.cancel()
            for task in tasks:  # Or they would go on asking an application that has hung.
                task.cancel()
        return results

    def _children_in_cache(self, node: Node) -> list[str] | None:
        """None unless it has all of them."""
        by_index = self._cached_children.get(node.path, {})
        if not 0 <= node.child_count <= len(by_index):
            return None
        cached = [path for index in range(node.child_count) if (path := by_index.get(index))]
        return cached if len(cached) == node.child_count else None

    async def _child_paths(self, app: Application, node: Node) -> tuple[list[str], int]:
        """The children to read, and how many more there are."""
        if node.child_count <= MAX_CHILDREN and (cached := self._children_in_cache(node)) is not None:
            # A GTK 3 stack has one child, and the cache may have only a page that it showed before.
            may_be_stale = len(cached) == 1 and app.toolkit != "Chromium" and not self.nodes[cached[0]].states & SHOWING
            if not may_be_stale:
                return cached, 0
        if node.states & vocabulary.MANAGES_DESCENDANTS or (app.toolkit == QT and node.role in _TABLE_ROLES):
            # Listing them makes the application create an object for each, and a sheet has billions.
            count = await app.get(node.path, "Accessible", "ChildCount")
            if not 0 <= count <= MAX_CHILDREN:
                return [], max(count, 1)
        children = await app.children(node.path)
        return children[: self.max_nodes], max(0, len(children) - self.max_nodes)

    async def _cells_in_view(self, table: Accessible, unread: int) -> Children[Accessible]:
        """Of a sheet, only those that have text."""

        async def find(position: tuple[int, int]) -> Accessible | None:
            cell = await tables.find_cell(table, size, *position)
            return None if cell and cell.cell and not await table.app.get(cell.path, "Text", "CharacterCount") else cell

        with suppress(RefusedError):
            size = await tables.size_of(table.app, table.path)
            view = await tables.in_view(table.app, table.path, size)
            positions = list(product(range(view.y, view.bottom), range(view.x, view.right))) if view else []
            cells = list(filter(None, await self.each(find, positions)))
            return Children(cells, size.width * size.height - len(cells), counts_offscreen=False)
        return Children(unread=unread)


async def lack_of_slides(app: Application, path: str, role: int) -> Lack | None:
    if role != vocabulary.DOCUMENT_PRESENTATION:
        return None
    return None if (await app.call(path, "Accessible", "GetAttributes")).get("total-pages") == "1" else "slides"


async def _from_rows(table: Accessible, area: Rect, walk: Walk[Accessible]) -> Table | None:
    """GTK 4's tables are only rows of cells."""
    tree = await walk.tree(table)
    if not (rows := [element.children for element in tree.walk() if element.role == "row"]):
        return None
    # Its column headers have no role of their own, but their row stands apart from the list of the others.
    has_headers = [child.role for child in tree.children] == ["row", "list"]
    headers = rows.pop(0) if has_headers or all(cell.role == "columnheader" for cell in rows[0]) else []
    total = len(rows)
    for body in (element for element in tree.walk() if element.unread and element.children):
        view, item = walk.nodes[body.handle], walk.nodes[body.children[0].handle]
        extent = await scrolling.extent_of(table.app, view.path, item.path)
        if not (extent and extent.at_top) or area.bottom > len(rows):
            message = f"GTK 4 gives only the {len(rows)} rows in view, and their numbers only at the top."
            raise DesktopError(Code.UNSUPPORTED, message, "Use `element scroll` with `to`, and `inspect`.")
        total = extent.items

    async def cell(row: int, column: int) -> Element | None:
        return _with_text(rows[row][column]) if column < len(rows[row]) else None

    async def header(column: int) -> str:
        return _text_of(headers[column]) if column < len(headers) else ""

    return Table(total, max(map(len, rows), default=0), cell, header)


def _with_text(cell: Element, is_named: bool = True) -> Element:
    paragraphs = (inner.name if inner.role == "heading" else inner.value for inner in cell.walk())
    cell.value = _text_of(cell) if is_named else "\n".join(filter(None, paragraphs))
    cell.children = []
    return cell


def _text_of(cell: Element) -> str:
    return cell.value or cell.name or " ".join(filter(None, map(_text_of, cell.children)))


async def read_tree(app: Application, path: str, coverage: Coverage = "showing") -> Element | None:
    """A tree for the adapter's own use, with paths for handles. None if its root is gone."""
    with suppress(RefusedError):
        return await Walk(AtSpiReader(), lambda node: node.path, coverage).tree(Accessible(app, path))
    return None
