"""`inspect` and `find`: reading a window through accessibility."""

from typing import Annotated, Literal, Self

import msgspec
from msgspec import Meta, Struct

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import Element, ElementState, Identifiers, Role
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import clipped
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Arguments, Effect, Group, Operation, invalid
from agentic_desktop.operations.support import locating, outline, surfaces, targets
from agentic_desktop.operations.support.looking import Look, identify
from agentic_desktop.operations.support.selectors import Description, Phrase
from agentic_desktop.operations.support.surfaces import SurfaceKind

Offset = Annotated[int, Meta(ge=0, le=1 << 30, description="Where to go on from, as the last reply said.")]
Root = Annotated[targets.Target, Meta(description="Only what is under this ref or selector.")]
WantedState = Annotated[Literal[ElementState, "enabled", "unselected"], Meta(description="A state that it has.")]
_MOST_ON_A_PAGE = 120


class Inspected(Struct):
    window: str
    tree: str
    truncated: bool
    incomplete: str | None

    def __str__(self) -> str:
        return (self.tree or "Nothing has changed.") + (f"\nIncomplete: {self.incomplete}" if self.incomplete else "")


class Inspect(Arguments, kw_only=True):
    """Read what a window shows as an outline: a line for each element, starting with its ref.

    A line starting with … says what was cut and how to go on.
    """

    PHRASE = "Read a window"

    window: targets.WindowName | None = None
    root: Root | None = None
    surface: Annotated[SurfaceKind, Meta(description="Only the window's, or the desktop's, surface.")] | None = None
    skeleton: Annotated[bool, Meta(description="Only the landmarks, to go into with `root`.")] = False
    changes: Annotated[bool, Meta(description="Only what is new (+), changed (~) or gone (-) since last time.")] = False
    identifiers: Annotated[bool, Meta(description="Add each #id, .class and placeholder.")] = False
    offset: Offset = 0

    async def run(self, context: Context) -> Inspected:
        if self.changes and (self.root or self.surface or self.skeleton or self.identifiers or self.offset):
            raise invalid("`changes` is about a whole window.", "Give it only `window`.")
        if self.surface is not None:
            look, root = await surfaces.look_at(context, self.surface, self.window)
        else:
            window, ref = await _scope(context, self.window, self.root)
            before = context.memory.outline(window.id)
            look = await Look.at(context, window)
            root = look.element(ref) if ref else look.root
            if self.changes and before is not None:
                look.remember()
                changes = look.changes_since(before)
                return Inspected(window.id, changes, "\n… " in changes, look.incomplete)
        if root is look.root and not self.skeleton:
            look.remember()
        if self.identifiers:
            await identify(context, root.walk())
        return Inspected(look.window.id, *look.draw(root, self.offset, self.skeleton), look.incomplete)


async def _scope(context: Context, window_name: str | None, root: str | None) -> tuple[Window, str | None]:
    if root is not None:
        ref, window = await locating.readable(context, root, window_name)
        return window, ref
    if window_name is None:
        raise invalid("This needs a `window` or a `root`.", targets.WINDOW_HELP)
    return targets.find_window(context, await context.windows.stack(), window_name, to_read=True), None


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
        return cls(ref, element.role, name, element.value, element.length, element.states, identifiers)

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
        if self.next_offset is not None:
            lines.append(f"… {self.total - self.next_offset} more: find --offset {self.next_offset}")
        return "\n".join(lines) + (f"\nIncomplete: {self.incomplete}" if self.incomplete else "")


class Find(Arguments, kw_only=True):
    """Find a window's elements by role, name, value, state and identifier, in reading order."""

    PHRASE = "Search a window"

    window: targets.WindowName | None = None
    root: Root | None = None
    role: Annotated[Role, Meta(description="Only elements of this role.")] | None = None
    name: Annotated[str, Meta(max_length=500, description="Part of the name, in any letter case.")] | None = None
    value: Annotated[str, Meta(max_length=500, description="Part of the value, likewise.")] | None = None
    state: WantedState | None = None
    id: Annotated[str, Meta(max_length=500, description="An id, a class, or part of a placeholder.")] | None = None
    offscreen: Annotated[bool, Meta(description="Also those out of view, marked `hidden`.")] = False
    offset: Offset = 0

    async def run(self, context: Context) -> Found:
        window, ref = await _scope(context, self.window, self.root)
        look = await Look.at(context, window, self.offscreen)
        scope = look.element(ref) if ref else look.whole if self.id else look.root
        matches = await self._matches(context, scope)
        candidates = matches[self.offset : self.offset + _MOST_ON_A_PAGE]
        await identify(context, candidates)
        page: list[Match] = []
        size = 0
        for element in candidates:
            match = Match.of(element)
            size += outline.wire_size(match) + len(f"e{context.memory.refs_issued + 1},")
            if page and size > outline.BUDGET:
                break
            match.ref = look.ref(element)
            page.append(match)
        end = self.offset + len(page)
        return Found(window.id, page, len(matches), end if end < len(matches) else None, self._gaps(look, scope))

    async def _matches(self, context: Context, scope: Element) -> list[Element]:
        name, value = (Phrase(text, partial=True) if text else None for text in (self.name, self.value))
        wanted = Description(self.role, name, value, states=[self.state] if self.state else [])
        matches = [element for element in scope.walk() if wanted.may_fit(element)]
        if not self.id:
            return matches
        await identify(context, matches)
        word = self.id.lstrip("#.")
        ways = Description(id=word), Description(classes=[word]), Description(placeholder=Phrase(self.id, True))
        return [element for element in matches if any(way.fits(element) for way in ways)]

    def _gaps(self, look: Look, scope: Element) -> str | None:
        if unread := sum(element.unread for element in scope.walk()):
            return look.incomplete or f"{unread} elements were too many to read. Use `table` for a table's cells."
        if out_of_view := sum(element.offscreen for element in scope.walk()):
            return look.incomplete or f"{out_of_view} elements are out of view. Add `offscreen` to search them too."
        return look.incomplete


class Inspection(Group):
    inspect = Operation(Inspect, Effect.READ, Permission.ACCESSIBILITY)
    find = Operation(Find, Effect.READ, Permission.ACCESSIBILITY)
