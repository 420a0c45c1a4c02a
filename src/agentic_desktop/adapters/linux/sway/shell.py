"""Sway as a `Shell`."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

import xcffib
from PIL import Image

from agentic_desktop.adapters.linux.sway.tree import focused_x11_window, stack_of
from agentic_desktop.adapters.linux.wayland.compositor import Seat
from agentic_desktop.adapters.linux.x11.server import XServer
from agentic_desktop.adapters.linux.x11.toplevels import Toplevels
from agentic_desktop.adapters.linux.x11.windows import X11Windows
from agentic_desktop.freedesktop import sway
from agentic_desktop.freedesktop.lockers import LOCKED, locker_is_running, until_locked
from agentic_desktop.model.desktop import Window, WindowState
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Point, Rect
from agentic_desktop.sdk.pulse import Pulse

NO_COVERED_CAPTURE = "Sway gives no picture of a window that is covered or on another workspace."
XWAYLAND_PATIENCE = 0.5
# Sway waits up to 0.2 s for applications to take a change, and a new window can be behind one other change.
DRAWN_SECONDS = 0.45


class SwayShell:
    def __init__(self, on_lock: Callable[[], None]):
        self._on_lock = on_lock
        self._pulse = Pulse()
        self._first_seen: dict[str, float] = {}
        self._following: asyncio.Task[None] | None = None

    async def begin(self) -> None:
        self._watching = asyncio.create_task(self._watch_for_locker())

    async def stack(self) -> list[Window]:
        if locker_is_running():
            self._on_lock()
            raise DesktopError(Code.DISABLED, LOCKED, "Only the human can enable access again.")
        stack, now = stack_of(await _ask(sway.GET_TREE)), time.monotonic()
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
        rivals = [o for o in stack if o.id != window and o.visible and any(map(o.frame.overlap, frames))]
        left = max((self._first_seen[rival.id] for rival in rivals), default=0) + DRAWN_SECONDS - time.monotonic()
        if left > 0:
            await asyncio.sleep(left)
            if any(other.id == window and other.focused for other in await self.stack()):
                await _command(window, "focus")

    async def place(self, window: Window, bounds: Rect) -> None:
        """A tiled window has no place of its own, so it floats from then on. That may give it a border."""
        await _command(window.id, "floating enable")
        frame = next((other for other in await self.stack() if other.id == window.id), window).frame_around(bounds)
        size, position = f"{frame.width} px {frame.height} px", f"{frame.x} px {frame.y} px"
        await _command(window.id, f"resize set {size}, move absolute position {position}")

    async def set_state(self, window: Window, state: WindowState) -> None:
        """Sway's nearest things are the scratchpad and full screen."""
        commands = {"minimized": "move scratchpad", "maximized": "fullscreen enable", "normal": "fullscreen disable"}
        await _command(window.id, "scratchpad show" if window.state == "minimized" else commands[state])

    async def close(self, window: str) -> None:
        await _command(window, "kill")

    async def changes(self, seen: int, patience: float) -> int:
        async def follow(events: AsyncIterator[Any]) -> None:
            async for _ in events:
                self._pulse.beat()

        if self._following is None:
            await anext(events := sway.subscription("window", "workspace"), None)
            self._following = self._following or asyncio.create_task(follow(events))
        return await self._pulse.after(seen, patience)

    async def seat(self) -> Seat:
        stack, inputs = await asyncio.gather(self.stack(), _ask(sway.GET_INPUTS))
        keyboards = (device for device in inputs if device["type"] == "keyboard" and "virtual" not in device["name"])
        return Seat(
            focus=next((window.id for window in stack if window.focused), None),
            group=max((keyboard.get("xkb_active_layout_index") or 0 for keyboard in keyboards), default=0),
        )

    async def primary(self) -> Point | None:
        return None

    async def drain(self) -> None:
        """Sway passes input on as it reads it. Xwayland lags, most of all when it has a keymap to compile."""
        if x11_window := focused_x11_window(await _ask(sway.GET_TREE)):
            with suppress(OSError, xcffib.ConnectionException):
                for _ in range(2):  # The first ping may be read before the input.
                    await self._x11_windows.catch_up(hex(x11_window), XWAYLAND_PATIENCE)

    @cached_property
    def _x11_windows(self) -> X11Windows:
        server = XServer()
        return X11Windows(server, Toplevels(server))

    async def picture_of(self, window: Window) -> Image.Image:
        raise DesktopError(Code.UNSUPPORTED, NO_COVERED_CAPTURE, "Use `windows focus`, or capture the display.")

    async def _watch_for_locker(self) -> None:
        await until_locked()
        self._on_lock()


async def _command(window: str, command: str) -> None:
    if window.isdecimal():
        await _ask(sway.RUN_COMMAND, f"[con_id={window}] {command}")


async def _ask(kind: int, payload: str = "") -> Any:
    try:
        return await sway.ask(kind, payload)
    except sway.ERRORS:
        raise DesktopError(Code.FAILED, "Sway's IPC socket does not answer.", "Check SWAYSOCK.") from None
