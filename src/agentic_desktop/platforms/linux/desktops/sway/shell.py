"""Sway as a `Shell`."""

import asyncio
import itertools
import re
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any

from msgspec.structs import replace
from PIL import Image

from agentic_desktop.model.desktop import Window, WindowState, Workspace
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Point, Rect
from agentic_desktop.platforms.linux.desktops.sway import ipc, unlisted
from agentic_desktop.platforms.linux.desktops.sway.tree import (
    focused_x11_window,
    has_focus_elsewhere,
    identifier_of,
    stack_of,
    work_areas,
    x11_windows,
)
from agentic_desktop.platforms.linux.freedesktop.programs import LOCK_CHECK_SECONDS, LOCKED
from agentic_desktop.platforms.linux.wayland.assembly import WaylandContext
from agentic_desktop.platforms.linux.wayland.compositor import Seat, Shell
from agentic_desktop.platforms.linux.wlroots import window_capture
from agentic_desktop.platforms.linux.wlroots.xwayland import Xwayland
from agentic_desktop.platforms.linux.x11.toplevels import window_id
from agentic_desktop.sdk.change_counter import ChangeCounter
from agentic_desktop.sdk.refusals import no_workspaces

# Sway waits up to 0.2 s for applications to take a change, and a new window can be behind one other change.
DRAWN_SECONDS = 0.45


class SwayShell(Shell):
    def __init__(self, context: WaylandContext, on_lock: Callable[[], None]):
        self._wayland, self._programs = context.wayland, context.programs
        self._xwayland = Xwayland(context.programs)
        self._lock_probe = unlisted.LockProbe(context.wayland, context.outputs)
        self._on_lock = on_lock
        self._counter = ChangeCounter()
        self._first_seen: dict[str, float] = {}
        self._following: asyncio.Task[None] | None = None

    async def begin(self) -> None:
        await self._lock_probe.follow_displays()
        self._watching = asyncio.create_task(self._watch_for_locker())

    async def stack(self) -> list[Window]:
        stack, now = self._stack_of(await self._tree()), time.monotonic()
        self._first_seen = {window.id: self._first_seen.get(window.id, now) for window in stack}
        return stack

    async def at(self, point: Point) -> Window | None:
        return next((window for window in await self.stack() if window.visible and point in window.frame), None)

    async def focus(self, window: str) -> None:
        """Sway lists a window before it draws it, and then puts it over one that was raised in between.

        Its tree would go on saying otherwise, and a click would reach the wrong window.
        """
        await _command(window, "focus")
        stack = await self.stack()
        frames = [other.frame for other in stack if other.id == window]
        overlapping = [o for o in stack if o.id != window and o.visible and any(map(o.frame.overlap, frames))]
        left = max((self._first_seen[other.id] for other in overlapping), default=0) + DRAWN_SECONDS - time.monotonic()
        if left > 0:
            await asyncio.sleep(left)
            if any(other.id == window and other.focused for other in await self.stack()):
                await _command(window, "focus")

    async def place(self, window: Window, bounds: Rect) -> None:
        """A tiled window has no position of its own, so it floats from then on. That may give it a border."""
        await _command(window.id, "floating enable")
        frame = next((other for other in await self.stack() if other.id == window.id), window).frame_around(bounds)
        size, position = f"{frame.width} px {frame.height} px", f"{frame.x} px {frame.y} px"
        await _command(window.id, f"resize set {size}, move absolute position {position}")

    async def set_state(self, window: Window, state: WindowState) -> None:
        """Sway's nearest equivalents are the scratchpad and full screen."""
        commands = {"minimized": "move scratchpad", "maximized": "fullscreen enable", "normal": "fullscreen disable"}
        await _command(window.id, "scratchpad show" if window.state == "minimized" else commands[state])

    async def close(self, window: str) -> None:
        await _command(window, "kill")

    async def workspaces(self) -> list[Workspace]:
        listed = await _ask(ipc.GET_WORKSPACES)
        new = next(str(number) for number in itertools.count(1) if all(each["num"] != number for each in listed))
        existing = (Workspace(each["name"], each["name"], each["focused"], display=each["output"]) for each in listed)
        return [*existing, Workspace(new, new)]

    async def switch_to(self, workspace: str) -> None:
        await _ask(ipc.RUN_COMMAND, f"workspace --no-auto-back-and-forth {_quoted(workspace)}")

    async def send_to(self, window: str, workspace: str) -> None:
        await _command(window, f"move --no-auto-back-and-forth container to workspace {_quoted(workspace)}")

    async def changes(self, seen: int, timeout: float) -> int:
        async def follow(events: AsyncIterator[Any]) -> None:
            async for _ in events:
                self._counter.beat()

        if self._following is None:
            await anext(events := ipc.subscription("window", "workspace"), None)
            self._following = self._following or asyncio.create_task(follow(events))
        return await self._counter.after(seen, timeout)

    async def focused(self) -> str | None:
        return next((window.id for window in self._stack_of(await self._tree()) if window.focused), None)

    async def seat(self) -> Seat:
        focus, inputs = await asyncio.gather(self.focused(), _ask(ipc.GET_INPUTS))
        keyboards = (device for device in inputs if device["type"] == "keyboard" and "virtual" not in device["name"])
        return Seat(
            focus=focus,
            group=max((keyboard.get("xkb_active_layout_index") or 0 for keyboard in keyboards), default=0),
        )

    async def drain(self) -> None:
        """Sway passes input on as it reads it."""
        if x11_window := focused_x11_window(await _ask(ipc.GET_TREE)):
            await self._xwayland.catch_up(x11_window)

    async def screenshot_of(self, window: Window) -> Image.Image:
        return await window_capture.screenshot_of(self._wayland, identifier_of(await self._tree(), window.id))

    async def _tree(self) -> Any:
        """Sway announces no lock, and would pass our keys to the locker."""
        tree = await _ask(ipc.GET_TREE)
        if self._programs.locker_is_running() or (has_focus_elsewhere(tree) and await self._lock_probe.is_covered()):
            self._on_lock()
            raise DesktopError(Code.DISABLED, LOCKED, "Only the user can enable access again.")
        return tree

    def _stack_of(self, tree: Any) -> list[Window]:
        """Xwayland knows the popups that Sway does not list."""
        listed, known = set(map(window_id, x11_windows(tree))), self._xwayland.windows()
        popups = [window for window in known or () if window.visible and window.id not in listed]
        menus = tuple(each.surface for each in popups) if known is not None and focused_x11_window(tree) else None
        stack = stack_of(tree, self._programs, menus)
        if has_focus_elsewhere(tree):
            return [*unlisted.cover_of([whole for whole, _ in work_areas(tree)]), *stack]
        launchers = unlisted.x11_launchers(popups, next((window for window in stack if window.focused), None))
        return [*launchers, *(replace(window, focused=False) for window in stack)] if launchers else stack

    async def _watch_for_locker(self) -> None:
        while True:
            with suppress(DesktopError):
                await self._lock_probe.follow_displays()
                await self._tree()
            await asyncio.sleep(LOCK_CHECK_SECONDS)


async def _command(window: str, command: str) -> None:
    if window.isdecimal():
        await _ask(ipc.RUN_COMMAND, f"[con_id={window}] {command}")


def _quoted(workspace: str) -> str:
    if re.search(r"""["'\\$\n]""", workspace):
        raise no_workspaces("Sway's commands cannot name that workspace safely.")
    return f'"{workspace}"'


async def _ask(kind: int, payload: str = "") -> Any:
    try:
        return await ipc.ask(kind, payload)
    except ipc.ERRORS:
        raise DesktopError(Code.FAILED, "Sway's IPC socket does not answer.", "Check SWAYSOCK.") from None
