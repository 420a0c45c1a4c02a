"""`inspect` and `find`: reading a window through accessibility."""

from typing import Annotated, Literal, Self

import msgspec
from msgspec import Meta, Struct

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import Element, ElementState, Identifiers, Role
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import clipped
from agentic_desktop.operations import paging
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Arguments, Effect, Group, Operation, invalid
from agentic_desktop.operations.observation import outline
from agentic_desktop.operations.observation.trees import WindowTree, identify
from agentic_desktop.operations.paging import Offset, more_line
from agentic_desktop.operations.targeting import locator, surfaces, targets
from agentic_desktop.operations.targeting.selectors import Criteria, TextPattern
from agentic_desktop.operations.targeting.surfaces import SurfaceKind

Root = Annotated[targets.Target, Meta(description="Only what is under this ref or selector.")]
WantedState = Annotated[Literal[ElementState, "enabled", "unselected"], Meta(description="A state.")]
_MAX_PAGE = 120


class Inspected(Struct):
    window: str
    tree: str
    truncated: bool
    incomplete: str | None

    def __str__(self) -> str:
        return (self.tree or "Nothing has changed.") + (f"\nIncomplete: {self.incomplete}" if self.incomplete else "")


class Inspect(Arguments, kw_only=True):
    """Read what a window shows as an outline: a line for each element, starting with its ref.

    A line starting with … says what was cut. Any `ref` may be a selector for one element of `window`, written like
    its line: `button "Save"`, `"Save"`, `textbox ~"part of a name"`, `#id`, `dialog > checkbox nth=2`.
    """

    PHRASE = "Read a window"
    MCP_DEFAULTS = (("compact", True),)

    window: targets.WindowName | None = None
    root: Root | None = None
    surface: Annotated[SurfaceKind, Meta(description="Only this part of the window or desktop.")] | None = None
    skeleton: Annotated[bool, Meta(description="Only the landmarks, to expand with `root`.")] = False
    changes: Annotated[bool, Meta(description="Only what is new (+), changed (~) or gone (-) since last time.")] = False
    identifiers: Annotated[bool, Meta(description="Add each #id, .class and placeholder.")] = False
    compact: Annotated[bool, Meta(description="Put dialogs first, and fold the bars into their names.")] = False
    offset: Offset = 0

    async def run(self, context: Context) -> Inspected:
        if self.changes and (self.root or self.surface or self.skeleton or self.identifiers or self.offset):
            raise invalid("`changes` compares a whole window.", "Give only `window` with it.")
        if self.surface is not None:
            tree, root = await surfaces.read(context, self.surface, self.window)
        else:
            window, ref = await window_and_ref(context, self.window, self.root)
            before = context.view.outline(window.id)
            tree = await WindowTree.read(context, window)
            root = tree.element(ref) if ref else tree.root
            if self.changes and before is not None:
                tree.remember()
                changes = tree.changes_since(before)
                return Inspected(window.id, changes, "\n… " in changes, tree.why_incomplete(root))
        if root is tree.root and not self.skeleton:
            tree.remember()
        if self.identifiers:
            await identify(context, root.walk())
        compact = self.compact and root.handle == tree.root.handle and not self.identifiers
        rendered = tree.render(root, self.offset, self.skeleton, compact)
        return Inspected(tree.window.id, *rendered, tree.why_incomplete(root))


async def window_and_ref(context: Context, window_name: str | None, root: str | None) -> tuple[Window, str | None]:
    if root is not None:
        ref, window = await locator.for_reading(context, root, window_name)
        return window, ref
    return targets.find_window(context, await context.windows.stack(), window_name or "focused", to_read=True), None


class Match(Struct, omit_defaults=True):
    ref: str
    role: Role
    name: str
    value: str | None
    # The whole value's length. Where `value` is shorter, `element get` has the rest.
    length: int
    states: tuple[ElementState, ...]
    identifiers: Identifiers = Identifiers()

    @classmethod
    def of(cls, element: Element, ref: str = "") -> Self:
        name, identifiers = clipped(element.name, 500), element.identifiers or Identifiers()
        return cls(ref, element.role, name, element.preview, element.length, element.states, identifiers)

    def __str__(self) -> str:
        fields = msgspec.structs.asdict(self)
        return f"{fields.pop('ref')} {outline.describe(Element(handle='', **fields))}"


class Found(Struct):
    window: str
    elements: list[Match]
    total: int
    # The `offset` that gives the matches which did not fit.
    next_offset: int | None
    incomplete: str | None

    def __str__(self) -> str:
        lines = [str(match) for match in self.elements] or ["No element matches."]
        listed = "\n".join(lines) + more_line(self.next_offset, self.total)
        return listed + (f"\nIncomplete: {self.incomplete}" if self.incomplete else "")


class Find(Arguments, kw_only=True):
    """Find a window's elements by role, name, value, state and identifier, in reading order."""

    PHRASE = "Search a window"

    window: targets.WindowName | None = None
    root: Root | None = None
    role: Annotated[Role, Meta(description="Only elements of this role.")] | None = None
    name: Annotated[str, Meta(max_length=500, description="Part of the name, ignoring case.")] | None = None
    value: Annotated[str, Meta(max_length=500, description="Part of the value, ignoring case.")] | None = None
    state: WantedState | None = None
    id: Annotated[str, Meta(max_length=500, description="An id, a class, or part of a placeholder.")] | None = None
    offscreen: Annotated[bool, Meta(description="Also those out of view, marked `hidden`.")] = False
    offset: Offset = 0

    async def run(self, context: Context) -> Found:
        window, ref = await window_and_ref(context, self.window, self.root)
        # The root itself may be off screen, and no part of a match.
        tree = await WindowTree.read(context, window, self.offscreen and (ref is not None or self._wanted.sought))
        scope = tree.element(ref) if ref else tree.whole if self.id else tree.root
        matches = await self._matches(context, tree, scope)
        candidates = matches[self.offset : self.offset + _MAX_PAGE]
        await identify(context, candidates)
        page: list[Match] = []
        size = 0
        for element in candidates:
            match = Match.of(element)
            size += paging.wire_size(match) + len(f"e{context.view.refs_issued + 1},")
            if page and size > paging.BUDGET:
                break
            match.ref = tree.ref(element)
            page.append(match)
        end = self.offset + len(page)
        return Found(
            window.id, page, len(matches), end if end < len(matches) else None, self._why_incomplete(tree, scope)
        )

    @property
    def _wanted(self) -> Criteria:
        name, value = (TextPattern(text, partial=True) if text else None for text in (self.name, self.value))
        return Criteria(self.role, name, value, states=[self.state] if self.state else [])

    async def _matches(self, context: Context, tree: WindowTree, scope: Element) -> list[Element]:
        wanted = self._wanted
        await tree.read_whole_values(filter(wanted.needs_value, scope.walk()))
        matches = [element for element in scope.walk() if wanted.may_match(element)]
        if not self.id:
            return matches
        await identify(context, matches)
        word = self.id.lstrip("#.")
        ways = Criteria(id=word), Criteria(classes=[word]), Criteria(placeholder=TextPattern(self.id, True))
        return [element for element in matches if any(way.matches(element) for way in ways)]

    def _why_incomplete(self, tree: WindowTree, scope: Element) -> str | None:
        if unread := sum(element.unread for element in scope.walk()):
            return tree.why_incomplete(
                scope, f"{unread} elements were too many to read. Use `table` for a table's cells."
            )
        if out_of_view := sum(element.offscreen for element in scope.walk()):
            return tree.why_incomplete(
                scope, f"{out_of_view} elements are out of view. Add `offscreen` to search them too."
            )
        return tree.why_incomplete(scope)


class Inspection(Group):
    inspect = Operation(Inspect, Effect.READ, Permission.ACCESSIBILITY)
    find = Operation(Find, Effect.READ, Permission.ACCESSIBILITY, quick=True)
