"""`inspect` and `find`: reading a window through accessibility."""

from typing import Annotated

from msgspec import Meta, Struct

from agentic_desktop.model.elements import Element, ElementState, Role
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.text import clipped
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Arguments
from agentic_desktop.operations.support import outline, targets

Offset = Annotated[int, Meta(ge=0, le=1 << 30, description="Where to go on from, as the last reply said.")]


class Inspected(Struct):
    window: str
    tree: str
    truncated: bool
    incomplete: str | None

    def __str__(self) -> str:
        return self.tree + (f"\nIncomplete: {self.incomplete}" if self.incomplete else "")


class Inspect(Arguments, kw_only=True):
    """Read what a window shows as an outline: a line for each element, starting with its ref.

    Refs work in `element` and `mouse`. A line starting with … says what was cut and how to go on.
    """

    window: targets.WindowName | None = None
    root: Annotated[targets.Ref, Meta(description="Read only what is under this ref.")] | None = None
    offset: Offset = 0

    async def run(self, context: Context) -> Inspected:
        stack, memory = await context.windows.stack(), context.memory
        if self.root is not None:
            window = targets.window_of(context, stack, self.root)
        elif self.window is not None:
            window = targets.find_window(context, stack, self.window)
        else:
            raise DesktopError(Code.INVALID, "`inspect` needs a `window` or a `root`.", targets.WINDOW_HELP)
        snapshot = await context.accessibility.snapshot(window)
        root = outline.fold(snapshot.root)
        elements = list(outline.in_reading_order(root))
        if self.root is not None:
            seen = memory.seen(self.root)
            found = next((e for e, _ in elements if e.handle == seen.handle and seen.may_be(e)), None)
            if found is None:
                raise targets.changed(self.root)
            root = found
        in_popup = {element.handle: popup for element, popup in elements}
        drawn = outline.Outline(root, self.offset, f"e{memory.refs_issued + len(elements)}")
        tree = drawn.render(lambda element: memory.show(element, window.id, in_popup[element.handle]))
        return Inspected(window.id, tree, drawn.cut, snapshot.incomplete)


class Match(Struct):
    ref: str
    role: Role
    name: str
    value: str | None
    # The whole value's length. Where `value` is shorter, `element get` has the rest.
    length: int
    states: tuple[ElementState, ...]

    def __str__(self) -> str:
        shown = Element(
            handle="", role=self.role, name=self.name, value=self.value, length=self.length, states=self.states
        )
        return f"{self.ref} {outline.describe(shown)}"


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
    """Find the elements that a window shows, by role and name, in reading order."""

    window: targets.WindowName
    role: Annotated[Role, Meta(description="Only elements of this role.")] | None = None
    name: Annotated[str, Meta(max_length=500, description="Part of the name, in any letter case.")] | None = None
    offset: Offset = 0

    async def run(self, context: Context) -> Found:
        window = targets.find_window(context, await context.windows.stack(), self.window)
        snapshot = await context.accessibility.snapshot(window)
        wanted = (self.name or "").casefold()
        everything = list(outline.in_reading_order(outline.fold(snapshot.root)))
        matches = [
            (element, in_popup)
            for element, in_popup in everything
            if self.role in (None, element.role) and wanted in element.name.casefold()
        ]
        page: list[Match] = []
        size = 0
        for element, in_popup in matches[self.offset :]:
            name = clipped(element.name, 500)
            match = Match("", element.role, name, element.value, element.length, element.states)
            size += outline.wire_size(match) + len(f"e{context.memory.refs_issued + 1},")
            if page and size > outline.BUDGET:
                break
            match.ref = context.memory.show(element, window.id, in_popup)
            page.append(match)
        end = self.offset + len(page)
        unread = sum(element.unread for element, _ in everything)
        incomplete = snapshot.incomplete or (f"{unread} elements were too many to read." if unread else None)
        return Found(window.id, page, len(matches), end if end < len(matches) else None, incomplete)
