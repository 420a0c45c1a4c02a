"""What GNOME's extension and KWin's script have in common: their commands, and how they describe a window."""

from abc import ABC, abstractmethod
from typing import Any

import msgspec
from msgspec import Struct

from agentic_desktop.adapters.linux.protected import is_protected
from agentic_desktop.model.desktop import Window, WindowKind, WindowState
from agentic_desktop.model.geometry import Point, Rect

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
    state: WindowState = "normal"
    workspace: str | None = None
    parent: str | None = None
    # It is part of the desktop's own panel, menus or dialogs, where our switch is too.
    of_shell: bool = False
    senders: tuple[str, ...] = ()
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
            readable=self.of_shell and self.kind == "panel",
            parent=self.parent,
            state=self.state,
            workspace=self.workspace,
            bounds=_rect(self.bounds),
            frame=_rect(self.frame or self.bounds),
            surface=_rect(self.surface or self.bounds),
            senders=self.senders,
        )


class ScriptedShell(ABC):
    @abstractmethod
    async def ask(self, answer: Any, method: str, *arguments: Any) -> Any:
        """The result of one of the script's commands, as the type `answer`."""

    async def stack(self) -> list[Window]:
        return _windows_of(await self.ask(list[Described], "stack"))

    async def at(self, point: Point) -> Window | None:
        return next(iter(_windows_of(await self.ask(list[Described], "at", point.x, point.y))), None)

    async def focus(self, window: str) -> None:
        await self.ask(None, "focus", window)

    async def place(self, window: Window, bounds: Rect) -> None:
        await self.ask(None, "place", window.id, msgspec.to_builtins(window.frame_around(bounds)))

    async def set_state(self, window: Window, state: WindowState) -> None:
        await self.ask(None, "setState", window.id, state)

    async def close(self, window: str) -> None:
        await self.ask(None, "close", window)

    async def primary(self) -> Point | None:
        point: Point | None = await self.ask(Point | None, "primary")
        return point


def _windows_of(described: list[Described]) -> list[Window]:
    """One that has no size yet is left out."""
    return [window for window in map(Described.window, described) if window.bounds.width and window.bounds.height]


def _rect(box: Box) -> Rect:
    return Rect(*map(round, box))
