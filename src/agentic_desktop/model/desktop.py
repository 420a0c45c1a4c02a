"""What a desktop is made of: displays, windows, applications, screenshots and capabilities."""

from typing import Literal

from msgspec import Struct

from agentic_desktop.model.geometry import Rect

Support = Literal["available", "permission_required", "degraded", "unsupported"]
# A `menu` is one of the panel's that an agent has opened. Any other is a `popup`.
WindowKind = Literal["normal", "dialog", "popup", "tooltip", "panel", "desktop", "launcher", "menu"]
WindowState = Literal["normal", "minimized", "maximized"]
ProcessState = Literal["running", "exited", "crashed"]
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
    # False where the desktop asks which displays to share, and the user has not shared this one.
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
    # A protected panel, which may be read but not operated.
    readable: bool = False
    # Closed to the agent. It is then protected too, and only its position and size are kept.
    foreign: bool = False
    # For a dialog, the window that owns it.
    parent: str | None = None
    state: WindowState = "normal"
    # The workspace's name or number, as the desktop shows it. None for a window that is on all workspaces.
    workspace: str | None = None
    # The content, which is also the origin of window coordinates.
    bounds: Rect
    # The content with the desktop's decorations.
    frame: Rect
    # Everything that the application draws, its own shadow included.
    surface: Rect
    # The surfaces of its application's open popups. They are filled in only for measuring an element.
    popups: tuple[Rect, ...] = ()
    # The applications whose notifications or popups it may be showing.
    senders: tuple[str, ...] = ()
    # Where more of it may be on the screen, even while it is not visible: a tab with its title, or unlisted menus.
    overflow: tuple[Rect, ...] = ()
    # The parts that hide what is beneath it: none, if it is translucent. None if only its pixels can tell.
    opaque: tuple[Rect, ...] | None = None
    # Its application's id and name as `apps list` gives them, in lower case. Only the broker fills them in.
    app_names: tuple[str, ...] = ()

    @property
    def ordinary(self) -> bool:
        return self.kind in ("normal", "dialog")

    def frame_around(self, bounds: Rect) -> Rect:
        """The frame that the window would have with other bounds."""
        inner, outer = self.bounds, self.frame
        return bounds.grown(
            inner.x - outer.x, outer.right - inner.right, inner.y - outer.y, outer.bottom - inner.bottom
        )


class Workspace(Struct, frozen=True):
    # The adapter's name for it, which lasts when GNOME numbers its workspaces anew.
    id: str
    # As in `Window.workspace`.
    name: str
    current: bool = False
    # What the user calls one whose `name` is a number.
    label: str = ""
    # Its display's id, where each workspace is on one display only.
    display: str | None = None


class App(Struct, frozen=True):
    id: str
    name: str
    # Other names that it goes by: its program, the name on its windows.
    aliases: tuple[str, ...] = ()
    # These two come from the system's description of it. The layer also knows many applications by name.
    keeps_secrets: bool = False
    runs_commands: bool = False
    # The id of the application whose windows it opens, as for an entry that opens that one's settings.
    part_of: str | None = None

    @property
    def names(self) -> set[str]:
        return {name.casefold() for name in (self.id, self.name, *self.aliases)}


class Mark(Struct, frozen=True):
    """A label for an area of the desktop."""

    label: str
    area: Rect


class Encoding(Struct, frozen=True):
    # `grey` is a byte for each pixel, which can be compared without an image library.
    format: Literal["jpeg", "png", "grey"]
    # The longest side, in pixels.
    max_size: int
    # The only part of the desktop to keep, and how much to enlarge it.
    region: Rect | None = None
    zoom: float = 1.0
    marks: tuple[Mark, ...] = ()
    # Areas of the desktop to paint black.
    blanked: tuple[Rect, ...] = ()


class Picture(Struct, frozen=True):
    data: bytes
    width: int
    height: int
    # The areas that were painted black, by which the broker checks that the encoding was followed.
    blanked: tuple[Rect, ...] = ()


class TextBox(Struct, frozen=True):
    """Text that was recognized in a screenshot. `box` is in its pixels."""

    text: str
    box: Rect
    confidence: float
