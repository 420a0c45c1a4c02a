from typing import Self

from msgspec import Struct

from agentic_desktop.model.desktop import Window, WindowKind
from agentic_desktop.model.geometry import Rect
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import clipped, table
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Acted, Action, Arguments, Effect, Group, Operation
from agentic_desktop.operations.support import targets


class WindowInfo(Struct):
    id: str
    title: str
    app: str
    pid: int | None
    kind: WindowKind
    focused: bool
    visible: bool
    bounds: Rect

    @classmethod
    def of(cls, w: Window) -> Self:
        return cls(w.id, clipped(w.title, 300), w.app, w.pid, w.kind, w.focused, w.visible, w.bounds)


class WindowList(Struct):
    windows: list[WindowInfo]

    def __str__(self) -> str:
        rows = (
            (w.id, w.app, "focused" if w.focused else "" if w.visible else "hidden", w.bounds, w.title)
            for w in self.windows
        )
        return table(("id", "app", "state", "bounds", "title"), rows, "No windows.")


class ListWindows(Arguments, kw_only=True):
    """List the applications' windows, topmost first."""

    async def run(self, context: Context) -> WindowList:
        stack = await context.windows.stack()
        return WindowList([WindowInfo.of(window) for window in stack if targets.is_listed(context, window)])


class Focused(Acted, kw_only=True):
    window: WindowInfo

    def __str__(self) -> str:
        return f"Focused {self.window.id}."


class FocusWindow(Action):
    """Raise a window and give it the keyboard focus."""

    window: targets.WindowName

    async def run(self, context: Context) -> Focused:
        stack = await context.windows.stack()
        window = targets.find_window(context, stack, self.window)
        stack = await targets.give_focus(context, window)
        return Focused(window=WindowInfo.of(targets.find_window(context, stack, window.id)), verification="verified")


class Windows(Group):
    """The applications' windows."""

    list = Operation(ListWindows, Effect.READ, Permission.SCREEN, Permission.ACCESSIBILITY, Permission.WINDOWS)
    focus = Operation(FocusWindow, Effect.CHANGE, Permission.WINDOWS, positional="window")
