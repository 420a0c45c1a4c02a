"""The accessibility part. The caret is always at the end of a field."""

from msgspec.structs import replace

from agentic_desktop.adapters.reference.world import MemoryWindow, World
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import PREVIEW_CHARACTERS, Element, Snapshot, TextField
from agentic_desktop.model.errors import Code, DesktopError


class MemoryAccessibility:
    def __init__(self, world: World):
        self._world = world

    async def snapshot(self, window: Window) -> Snapshot:
        def copy(element: Element) -> Element:
            return replace(_part(element, 0, PREVIEW_CHARACTERS), children=list(map(copy, element.children)))

        found = self._world.window(window.id)
        if found is None:
            raise DesktopError(Code.TARGET_STALE, "The window has closed.", "See `windows list`.")
        return Snapshot(copy(found.root))

    async def read(self, handle: str, window: Window, offset: int, limit: int) -> Element:
        owner, element = self._find(handle)
        box = element.bounds
        bounds = box and replace(box, x=box.x + owner.bounds.x, y=box.y + owner.bounds.y)
        return replace(_part(element, offset, limit), bounds=bounds)

    async def focused_field(self, window: Window) -> TextField | None:
        found = self._world.window(window.id)
        if not (found and (field := found.focused_field)) or "password" in field.states:
            return None
        text, multiline = field.value or "", "multiline" in field.states
        return TextField(
            handle=field.handle, text=text, start=len(text), end=len(text), multiline=multiline, insertable=True
        )

    async def field_text(self, handle: str) -> str:
        return self._find(handle)[1].value or ""

    async def click(self, handle: str) -> None:
        owner, element = self._find(handle)
        if element.role == "checkbox":
            element.states = () if "checked" in element.states else ("checked",)
        elif element.role != "button":
            raise DesktopError(Code.UNSUPPORTED, f"A {element.role} cannot be pressed.", "Use `mouse click --ref`.")
        self._world.deliver(owner, "activated", element.name)

    async def set_value(self, handle: str, value: str) -> None:
        element = self._find(handle)[1]
        if element.role != "textbox":
            raise DesktopError(Code.UNSUPPORTED, f"A {element.role} has no value.", "Choose a field.")
        element.value = value

    async def insert(self, field: TextField, text: str) -> None:
        await self.set_value(field.handle, field.after_typing(text))

    def _find(self, handle: str) -> tuple[MemoryWindow, Element]:
        for window in self._world.windows:
            for element in window.elements():
                if element.handle == handle:
                    return window, element
        raise DesktopError(Code.TARGET_STALE, "The element is gone.", "Look again with `inspect`.")


def _part(element: Element, offset: int, limit: int) -> Element:
    if element.value is None or "password" in element.states:
        return replace(element, value=None, bounds=None, children=[])
    value = element.value[offset : offset + limit]
    return replace(element, value=value, length=len(element.value), bounds=None, children=[])
