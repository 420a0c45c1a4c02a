"""The fast snapshot: the application's cache in one call, and pipelined calls for the holes in it.

Hidden subtrees and huge tables are never entered. `Collection.GetTree` crashes Chromium and `GetMatches`
freezes a spreadsheet, so neither is used.
"""

import asyncio
from collections import defaultdict
from contextlib import suppress

from agentic_desktop.adapters.linux.atspi.bus import Application, RefusedError
from agentic_desktop.adapters.linux.atspi.nodes import Node, read_node, to_element
from agentic_desktop.adapters.linux.atspi.vocabulary import DEFUNCT, MANAGES_DESCENDANTS, SHOWING
from agentic_desktop.model.elements import Element

MAX_CHILDREN = 1000
MAX_NODES = 30_000
MAX_DEPTH = 100
# Qt's cache is always empty, and Chromium's holds the whole page, which is slower than walking what shows.
_WITHOUT_CACHE = ("Qt", "Chromium")
# Lists, tables and trees, which Qt does not mark as managing their descendants.
_TABLE_ROLES = (31, 55, 65, 66)


class Walk:
    def __init__(self, app: Application):
        self.app = app
        self._cached: dict[str, Node] = {}
        self._families: defaultdict[str, dict[int, str]] = defaultdict(dict)
        self.nodes: dict[str, Node | None] = {}

    async def load_cache(self) -> None:
        if self.app.toolkit in _WITHOUT_CACHE:
            return
        with suppress(RefusedError, ValueError):  # Before at-spi2 2.18 the items had another shape.
            for item in await self.app.call("/org/a11y/atspi/cache", "Cache", "GetItems"):
                (_, path), _, (_, parent), index, child_count, _, name, role, _, (low, high) = item
                self._cached[path] = Node(path, role, name, low | high << 32, child_count)
                self._families[parent][index] = path

    async def tree(self, path: str, depth: int = 0) -> Element | None:
        """None if the element is hidden, gone, or already in the tree."""
        if path in self.nodes:
            return None
        self.nodes[path] = None
        try:
            node = self.nodes[path] = await self._showing(path, is_root=depth == 0)
            if node is None:
                return None
            element = await to_element(self.app, node)
            children, element.unread = await self._children(node)
        except RefusedError:
            return None
        if depth >= MAX_DEPTH or len(self.nodes) > MAX_NODES:
            element.unread += len(children)
        elif len(children) == 1:
            element.children = list(filter(None, [await self.tree(children[0], depth + 1)]))
        elif children:
            element.children = await self._subtrees(children, depth + 1)
        return element

    async def _subtrees(self, paths: list[str], depth: int) -> list[Element]:
        walks = [asyncio.ensure_future(self.tree(path, depth)) for path in paths]
        try:
            return [element for element in await asyncio.gather(*walks) if element]
        except BaseException:
            for walk in walks:  # Or they would go on asking an application that has hung.
                walk.cancel()
            raise

    async def _showing(self, path: str, is_root: bool) -> Node | None:
        node = self._cached.get(path)
        states = node.states if node else await self.app.states(path)
        if states & DEFUNCT or not (states & SHOWING or is_root):
            return None
        return node or await read_node(self.app, path, states)

    async def _children(self, node: Node) -> tuple[list[str], int]:
        """The children to read, and how many more there are."""
        family = self._families.get(node.path, {})
        if 0 <= node.child_count <= MAX_CHILDREN and all(index in family for index in range(node.child_count)):
            return [family[index] for index in range(node.child_count)], 0
        if node.states & MANAGES_DESCENDANTS or (self.app.toolkit == "Qt" and node.role in _TABLE_ROLES):
            # Listing them makes the application create an object for each, and a sheet has billions.
            count = await self.app.get(node.path, "Accessible", "ChildCount")
            if not 0 <= count <= MAX_CHILDREN:
                return [], max(count, 1)
        children = await self.app.children(node.path)
        return children[:MAX_NODES], max(0, len(children) - MAX_NODES)
