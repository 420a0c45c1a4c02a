"""What a desktop is made of: displays, windows, applications, pictures of them, and capabilities."""

from typing import Literal

from msgspec import Struct

from agentic_desktop.model.geometry import Rect

Support = Literal["available", "permission_required", "degraded", "unsupported"]
WindowKind = Literal["normal", "dialog", "popup", "tooltip", "panel", "desktop"]
ImageFormat = Literal["jpeg", "png"]


class Capability(Struct, frozen=True):
    name: str
    status: Support
    reason: str


class Display(Struct, frozen=True):
    id: str
    bounds: Rect
    scale: float = 1.0
    rotation: int = 0
    primary: bool = False
    # False where the desktop asks which displays to share, and the human has not shared this one.
    shared: bool = True


class Window(Struct, frozen=True, kw_only=True):
    id: str
    title: str
    app: str
    pid: int | None
    kind: WindowKind = "normal"
    focused: bool = False
    # False when minimized or on another workspace.
    visible: bool = True
    # A password prompt, a lock screen or the tray that shows our menu.
    protected: bool = False
    # The content, which is also the origin of window coordinates.
    bounds: Rect
    # With the desktop's decorations.
    frame: Rect
    # Everything that the application draws, its own shadow included.
    surface: Rect
    # The surfaces of its application's open popups. They are filled in only for measuring an element.
    popups: tuple[Rect, ...] = ()

    @property
    def ordinary(self) -> bool:
        return self.kind in ("normal", "dialog")


class App(Struct, frozen=True):
    id: str
    name: str
    # Other names that it goes by: its program, the name on its windows.
    aliases: tuple[str, ...] = ()

    @property
    def names(self) -> set[str]:
        return {name.casefold() for name in (self.id, self.name, *self.aliases)}


class Picture(Struct, frozen=True):
    data: bytes
    width: int
    height: int
