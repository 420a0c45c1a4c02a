from collections.abc import Callable
from functools import partial
from typing import Annotated

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from agentic_desktop.model.desktop import Window, WindowState, Workspace
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Rect
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import table
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Action, Arguments, Effect, Group, Operation, invalid
from agentic_desktop.operations.observation.waiting import poll_until, wait_timeout
from agentic_desktop.operations.paging import Offset, Paged, page
from agentic_desktop.operations.results import Acted, WindowInfo, verified_if
from agentic_desktop.operations.targeting import targets

ARRANGING_TIMEOUT = 2.0
CLOSING_TIMEOUT = 3.0
Coordinate = Annotated[int, Meta(ge=-32000, le=32000, description="The content's top left corner.")]
Side = Annotated[int, Meta(ge=1, le=32000, description="The content's size.")]


class WindowList(Paged):
    windows: list[WindowInfo]

    def __str__(self) -> str:
        rows = ((w.id, w.app, _state_words(w), w.workspace, w.bounds, w.title) for w in self.windows)
        return table(("id", "app", "state", "workspace", "bounds", "title"), rows, "No windows.") + self.rest


def _state_words(window: WindowInfo) -> str:
    visibility = "focused" if window.focused else "" if window.visible or window.state == "minimized" else "hidden"
    return " ".join(filter(None, [visibility, window.state.removeprefix("normal")]))


class ListWindows(Arguments, kw_only=True):
    """List the windows, topmost first."""

    PHRASE = "List your windows"

    offset: Offset = 0
    limit: Annotated[int, Meta(ge=1, le=1000, description="Page size.")] = 200

    async def run(self, context: Context) -> WindowList:
        listed = targets.listed_in(context, await context.windows.stack())
        context.view.known_windows = {window.id for window in listed}
        windows, extent = page(listed, self.offset, self.limit)
        return WindowList(list(map(WindowInfo.of, windows)), **extent)


class Arranged(Acted, kw_only=True):
    window: WindowInfo

    def __str__(self) -> str:
        window = self.window
        away = f" on workspace {window.workspace}" if window.workspace and not window.visible else ""
        return f"{window.id} is {window.bounds} {_state_words(window)}".strip() + f"{away}."


class OnWindow(Action):
    window: targets.WindowName


class FocusWindow(OnWindow):
    """Raise a window and give it the keyboard focus."""

    PHRASE = "Switch to a window of"

    async def run(self, context: Context) -> Arranged:
        stack = await context.windows.stack()
        window = targets.find_window(context, stack, self.window)
        stack = await targets.give_focus(context, window)
        return Arranged(window=WindowInfo.of(targets.find_window(context, stack, window.id)), verification="verified")


async def _wait_for(context: Context, window: Window, condition: Callable[[Window], bool]) -> Window:
    async def read() -> Window:
        return targets.find_window(context, await context.windows.stack(), window.id)

    return await poll_until(context, read, condition, ARRANGING_TIMEOUT)


async def _place(context: Context, window: Window, bounds: Rect) -> Arranged:
    def is_there(now: Window) -> bool:
        # A display with a fractional scale rounds to its own pixels.
        sides = zip(msgspec.structs.astuple(now.bounds), msgspec.structs.astuple(bounds), strict=True)
        return all(abs(found - wanted) <= 1 for found, wanted in sides)

    if window.state != "normal" or not window.ordinary:
        message = f"{targets.label(window)} can be moved or resized only in its normal state."
        raise DesktopError(Code.FAILED, message, "Use `windows restore`.")
    if not any(display.bounds.overlap(bounds) for display in await context.screens.displays()):
        raise invalid(f"{bounds} is off the screen.", "See `displays list`.")
    if window.bounds != bounds:
        await context.windows.place(window, bounds)
        window = await _wait_for(context, window, is_there)
    note = None if is_there(window) else "The application or the desktop chose other bounds."
    return Arranged(window=WindowInfo.of(window), verification=verified_if(note is None), note=note)


class MoveWindow(OnWindow):
    """Move a window to `x` and `y`, or to a `workspace`."""

    PHRASE = "Move a window of"

    x: Coordinate | None = None
    y: Coordinate | None = None
    workspace: targets.WorkspaceName | None = None

    def check(self, context: Context) -> None:
        if (self.x is None) != (self.y is None) or (self.x is None and self.workspace is None):
            raise invalid("The window's new place is incomplete.", "Give both `x` and `y`, or a `workspace`.")

    async def run(self, context: Context) -> Arranged:
        self.check(context)
        window, note = await targets.operable_window(context, self.window), None
        to = targets.find_workspace(await context.windows.workspaces(), self.workspace) if self.workspace else None
        if self.x is not None and self.y is not None:
            placed = await _place(context, window, replace(window.bounds, x=self.x, y=self.y))
            if to is None:
                return placed
            note = placed.note
        assert to is not None
        window = await _send(context, window, to)
        return Arranged(window=WindowInfo.of(window), verification=verified_if(note is None), note=note)


async def _send(context: Context, window: Window, workspace: Workspace) -> Window:
    async def once_there() -> Window | None:
        now = targets.find_window(context, await context.windows.stack(), window.id)
        names = [each.name for each in await context.windows.workspaces() if each.id == workspace.id]
        return now if now.workspace in names else None

    await context.windows.send_to(window.id, workspace.id)
    if moved := await poll_until(context, once_there, bool, ARRANGING_TIMEOUT):
        return moved
    hint = "It may be on every workspace, or be a dialog that stays with its window. See `workspaces list`."
    raise DesktopError(Code.FAILED, f"{targets.label(window)} did not move to that workspace.", hint)


class ResizeWindow(OnWindow):
    """Resize a window."""

    PHRASE = "Resize a window of"

    width: Side
    height: Side

    async def run(self, context: Context) -> Arranged:
        window = await targets.operable_window(context, self.window)
        return await _place(context, window, replace(window.bounds, width=self.width, height=self.height))


async def _set_state(context: Context, window: Window, state: WindowState) -> Arranged:
    # A window that was maximized and then minimized comes back maximized first.
    for _ in range(2 if window.state == "minimized" else 1):
        if (before := window).state != state:
            await context.windows.set_state(window, state)
            window = await _wait_for(context, window, partial(_has_changed_state, before))
    if window.state != state:
        hint = "The application may not allow that. See `windows list`."
        raise DesktopError(Code.FAILED, f"{targets.label(window)} did not become {state}.", hint)
    return Arranged(window=WindowInfo.of(window), verification="verified")


def _has_changed_state(before: Window, now: Window) -> bool:
    """The state changes first, and the size once the application has drawn it."""
    return now.state != before.state and ("minimized" in (now.state, before.state) or now.bounds != before.bounds)


class MinimizeWindow(OnWindow):
    """Minimize a window."""

    PHRASE = "Minimize a window of"

    async def run(self, context: Context) -> Arranged:
        return await _set_state(context, await targets.operable_window(context, self.window), "minimized")


class MaximizeWindow(OnWindow):
    """Maximize a window."""

    PHRASE = "Maximize a window of"

    async def run(self, context: Context) -> Arranged:
        return await _set_state(context, await targets.operable_window(context, self.window), "maximized")


class RestoreWindow(OnWindow):
    """Undo minimizing and maximizing."""

    PHRASE = "Restore a window of"

    async def run(self, context: Context) -> Arranged:
        return await _set_state(context, await targets.operable_window(context, self.window), "normal")


class Closed(Acted, kw_only=True):
    closed: list[str]

    def __str__(self) -> str:
        return f"Closed {', '.join(self.closed) or 'nothing'}."


async def await_closing(context: Context, windows: list[Window], before: list[Window]) -> Closed:
    """Wait until the windows have closed, or their application opens a new one, such as a question."""
    ids, pids, known = {w.id for w in windows}, {w.pid for w in windows}, {w.id for w in before}

    def left_in(stack: list[Window]) -> set[str]:
        return {w.id for w in stack if w.id in ids and (w.ordinary or w.visible)}

    def is_over(stack: list[Window]) -> bool:
        return not left_in(stack) or any(w.ordinary and w.pid in pids and w.id not in known for w in stack)

    left = left_in(await poll_until(context, context.windows.stack, is_over, wait_timeout(context, CLOSING_TIMEOUT)))
    if context.view.known_windows:  # The reply names them once.
        context.view.known_windows -= ids - left
    note = "A window is still open, and may be asking about unsaved work." if left else None
    return Closed(closed=sorted(ids - left), verification=verified_if(not left), note=note)


class CloseWindow(OnWindow):
    """Ask a window to close, as its close button does."""

    PHRASE = "Close a window of"

    async def run(self, context: Context) -> Closed:
        window, before = await targets.operable_window(context, self.window), await context.windows.stack()
        if not window.ordinary and window.kind not in ("launcher", "menu"):
            hint = "Use `element cancel`."
            raise DesktopError(Code.DENIED, f"{targets.label(window)} cannot be closed like a window.", hint)
        await context.windows.close(window.id)
        return await await_closing(context, [window], before)


class Windows(Group):
    """The applications' windows."""

    list = Operation(ListWindows, Effect.READ, *targets.SEES_WINDOWS)
    focus = Operation(FocusWindow, Effect.CHANGE, Permission.WINDOWS, positional="window", default_action=True)
    move = Operation(MoveWindow, Effect.CHANGE, Permission.WINDOWS, positional="window")
    resize = Operation(ResizeWindow, Effect.CHANGE, Permission.WINDOWS, positional="window")
    minimize = Operation(MinimizeWindow, Effect.CHANGE, Permission.WINDOWS, positional="window")
    maximize = Operation(MaximizeWindow, Effect.CHANGE, Permission.WINDOWS, positional="window")
    restore = Operation(RestoreWindow, Effect.CHANGE, Permission.WINDOWS, positional="window")
    close = Operation(CloseWindow, Effect.CHANGE, Permission.WINDOWS, positional="window")
