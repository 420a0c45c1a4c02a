"""What the replies of several groups have in common."""

from typing import Self

from msgspec import Struct

from agentic_desktop.model.desktop import ImageFormat, Window, WindowKind, WindowState
from agentic_desktop.model.geometry import Rect
from agentic_desktop.model.text import clipped, quoted


class WindowInfo(Struct):
    id: str
    title: str
    app: str
    pid: int | None
    kind: WindowKind
    focused: bool
    visible: bool
    bounds: Rect
    state: WindowState = "normal"
    workspace: str | None = None

    @classmethod
    def of(cls, w: Window) -> Self:
        title = clipped(w.title, 300)
        return cls(w.id, title, w.app, w.pid, w.kind, w.focused, w.visible, w.bounds, w.state, w.workspace)

    def __str__(self) -> str:
        return f"{quoted(self.title)} ({self.id})"


class Captured(Struct, kw_only=True, omit_defaults=True):
    capture: str
    width: int
    height: int
    # What the picture shows, in desktop coordinates, and its pixels for each unit of that.
    area: Rect
    scale: float
    display: str | None
    window: str | None
    format: ImageFormat
    # A line for each ref that is drawn on it.
    marks: str | None = None
    # The areas of the desktop that are black, since they could show an application that is closed to this agent.
    blanked: tuple[Rect, ...] = ()
    # A client that has saved or forwarded the picture leaves it out.
    image: bytes = b""

    def __str__(self) -> str:
        heading = f"Capture {self.capture}: {self.width}x{self.height} pixels of {self.area}."
        heading += " What is closed to this agent is black." * bool(self.blanked)
        return f"{heading}\n{self.marks}" if self.marks else heading


class Observed(Struct, kw_only=True, omit_defaults=True):
    """What an action was asked to `observe` afterwards."""

    window: str | None = None
    changes: str | None = None
    screenshot: Captured | None = None
    # Why there is neither.
    problem: str | None = None

    def __str__(self) -> str:
        return str(self.screenshot or self.problem or self.changes or "Nothing in the window has changed.")
