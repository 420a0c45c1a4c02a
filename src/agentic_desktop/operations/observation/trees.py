"""A window's or a page's elements at one moment, and what has changed since they were last read."""

from collections.abc import Iterable
from functools import cached_property

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import MAX_DOCUMENT_CHARACTERS, Element, Snapshot, Sought
from agentic_desktop.model.errors import Code, DesktopError, suppress_codes
from agentic_desktop.model.product import TITLE
from agentic_desktop.operations import paging
from agentic_desktop.operations.agent_view import ref_changed
from agentic_desktop.operations.context import Context, if_supported
from agentic_desktop.operations.observation import compacting, gaps, outline

MAX_IDENTIFIED = 5000
# A model is not told each element of a page that it has left.
_MOST_GONE = 10
_ROWS = ("listitem", "row", "treeitem")


class Tree:
    """The elements of the window or the tab whose id is `source`."""

    def __init__(self, context: Context, source: str, whole: Element):
        self._context = context
        self._source = source
        # `whole` has the wrappers, which can have identifiers. `root` is what the outline shows.
        self.whole = whole
        self.root = outline.fold(whole)

    @cached_property
    def _in_popup(self) -> dict[str, bool]:
        return {element.handle: popup for element, popup in outline.in_reading_order(self.whole)}

    @cached_property
    def _rows(self) -> dict[str, tuple[str, str]]:
        """By handle, the handle and the name of the innermost row that an element is in."""
        rows = (row for row in self.whole.walk() if row.role in _ROWS and row.name)
        return {inner.handle: (row.handle, row.name) for row in rows for inner in row.walk() if inner is not row}

    @cached_property
    def lines(self) -> dict[str, str]:
        return {element.handle: outline.describe(element) for element in self.root.walk()}

    def ref(self, element: Element) -> str:
        in_popup, row = self._in_popup.get(element.handle, False), self._rows.get(element.handle)
        return self._context.view.issue_ref(element, self._source, in_popup, row)

    def line(self, element: Element) -> str:
        return f"{self.ref(element)} {outline.describe(element)}"

    def element(self, ref: str) -> Element:
        seen = self._context.view.seen(ref)
        for element in (*self.root.walk(), *self.whole.walk()):
            if element.handle == seen.handle and seen.is_same_as(element):
                return outline.fold(element)
        raise ref_changed(ref)

    def render(self, root: Element, offset: int = 0, skeleton: bool = False, compact: bool = False) -> tuple[str, bool]:
        """The outline, and whether it was cut."""
        root, counts = outline.skeleton(root) if skeleton else (root, None)
        root, folded = compacting.compact(root) if compact and not skeleton else (root, {})
        widest_ref = f"e{self._context.view.refs_issued + len(self._in_popup)}"
        fitted = outline.Outline(root, offset, widest_ref, counts, folded)
        return fitted.render(self.ref), fitted.cut

    def remember(self) -> None:
        """Make this the state that the next changes are counted from."""
        self._context.view.keep_outline(self._source, self.lines)

    def differs_from(self, before: dict[str, str], ignore_focus: bool = False) -> bool:
        def unfocused(lines: dict[str, str]) -> dict[str, str]:
            return {handle: line.replace(" focused", "") for handle, line in lines.items()}

        return unfocused(self.lines) != unfocused(before) if ignore_focus else self.lines != before

    def changes_since(self, before: dict[str, str]) -> str:
        """A line for each element that is new (+), different (~) or gone (-)."""
        lines = [
            f"{'~' if element.handle in before else '+'} {self.line(element)}"
            for element in self.root.walk()
            if before.get(element.handle) != self.lines[element.handle]
        ]
        gone = [(handle, line) for handle, line in before.items() if handle not in self.lines]
        named = gone if len(gone) <= _MOST_GONE or not self._context.is_for_model else gone[: _MOST_GONE // 2]
        lines += [" ".join(filter(None, ["-", self._context.view.ref_of(handle), line])) for handle, line in named]
        lines += [f"- and {len(gone) - len(named)} more"] if named is not gone else []
        return paging.within_budget(lines, "use `inspect`")


class WindowTree(Tree):
    def __init__(self, context: Context, window: Window, snapshot: Snapshot):
        super().__init__(context, window.id, snapshot.root)
        self.window = window
        self.incomplete = snapshot.incomplete

    @classmethod
    async def read(cls, context: Context, window: Window, offscreen: bool | Sought = False) -> "WindowTree":
        """With a `Sought`, it has of what is off screen at least the matches."""
        try:
            snapshot = await _snapshot(context, window, offscreen)
        except DesktopError as error:
            # A tree is found by its window's title and size, which change as the window opens.
            stack = await context.windows.stack() if error.code == Code.UNSUPPORTED else []
            now = next((other for other in stack if other.id == window.id), window)
            if (now.title, now.bounds) == (window.title, window.bounds):
                raise
            snapshot = await _snapshot(context, window := now, offscreen)
        if not window.ordinary:
            _remove_our_switch(snapshot.root)
        tree = cls(context, window, snapshot)
        if not offscreen and context.view.outline(window.id) is None:
            tree.remember()
        return tree

    @classmethod
    async def if_open(cls, context: Context, window: Window) -> "WindowTree | None":
        """None if the window has no tree, as while it opens or closes."""
        with suppress_codes(Code.UNSUPPORTED, Code.TARGET_STALE):
            return await cls.read(context, window)
        return None

    def why_incomplete(self, scope: Element, *reasons: str | None) -> str | None:
        return gaps.explain((element.lacks for element in scope.walk()), self.incomplete, *reasons)

    async def read_whole_values(self, elements: Iterable[Element]) -> None:
        """Replace each preview with all of the value, for a search."""
        for element in elements:
            if element.value is not None and element.length > len(element.value):
                with suppress_codes(Code.TARGET_STALE):
                    whole = await read_whole(self._context, element.handle, self.window)
                    element.value, element.length = whole.value, whole.length


async def _snapshot(context: Context, window: Window, offscreen: bool | Sought) -> Snapshot:
    if isinstance(offscreen, Sought) and (
        found := await if_supported(context.accessibility.search(window, offscreen), None)
    ):
        return found
    return await context.accessibility.snapshot(window, bool(offscreen))


async def read_whole(context: Context, handle: str, window: Window) -> Element:
    """The element with all of its value, however long that is."""
    element = await context.accessibility.read(handle, window, 0, MAX_DOCUMENT_CHARACTERS)
    for offset in range(MAX_DOCUMENT_CHARACTERS, element.length, MAX_DOCUMENT_CHARACTERS):
        rest = await context.accessibility.read(handle, window, offset, MAX_DOCUMENT_CHARACTERS)
        element.value = (element.value or "") + (rest.value or "")
    return element


async def identify(context: Context, elements: Iterable[Element]) -> None:
    """Fill in their identifiers, which cost the application two more calls each."""
    if wanted := list(elements)[:MAX_IDENTIFIED]:
        found = await context.accessibility.identify([element.handle for element in wanted])
        for element, identifiers in zip(wanted, found, strict=True):
            element.identifiers = identifiers


def _remove_our_switch(root: Element) -> None:
    for element in root.walk():
        element.children = [child for child in element.children if not child.name.startswith(TITLE)]
