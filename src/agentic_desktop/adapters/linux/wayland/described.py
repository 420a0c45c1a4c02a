"""A window as a compositor's script describes it."""

from msgspec import Struct

from agentic_desktop.adapters.linux.protected import is_protected
from agentic_desktop.model.desktop import Window, WindowKind
from agentic_desktop.model.geometry import Rect

# Left, top, width and height, which are fractional at fractional scales.
Box = tuple[float, float, float, float]


class Described(Struct, kw_only=True):
    id: str
    title: str = ""
    app: str
    pid: int = 0
    kind: WindowKind
    focused: bool = False
    visible: bool = True
    # It is part of the desktop's own panel, menus or dialogs, where our switch is too.
    of_shell: bool = False
    bounds: Box
    frame: Box | None = None
    surface: Box | None = None

    def window(self) -> Window:
        pid = self.pid if self.pid > 0 else None
        return Window(
            id=self.id,
            title=self.title,
            app=self.app.lower(),
            pid=pid,
            kind=self.kind,
            focused=self.focused,
            visible=self.visible,
            protected=self.of_shell or is_protected(self.app, pid),
            bounds=_rect(self.bounds),
            frame=_rect(self.frame or self.bounds),
            surface=_rect(self.surface or self.bounds),
        )


def windows_of(described: list[Described]) -> list[Window]:
    """One that has no size yet is left out."""
    return [window for window in map(Described.window, described) if window.bounds.width and window.bounds.height]


def _rect(box: Box) -> Rect:
    return Rect(*map(round, box))
