"""Hyprland as a `Shell`."""

import asyncio
import itertools
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import cast

from msgspec import Struct
from msgspec.structs import replace
from PIL import Image

from agentic_desktop.model.desktop import Window, WindowState, Workspace
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Point, Rect
from agentic_desktop.platforms.linux.desktops.hyprland import ipc
from agentic_desktop.platforms.linux.desktops.hyprland.bindings import users_bindings
from agentic_desktop.platforms.linux.desktops.hyprland.scene import Scene
from agentic_desktop.platforms.linux.freedesktop.programs import LOCKED
from agentic_desktop.platforms.linux.shortcuts.xkb_chord import MASKS
from agentic_desktop.platforms.linux.wayland.assembly import WaylandContext
from agentic_desktop.platforms.linux.wayland.compositor import Outcome, Seat, Shell
from agentic_desktop.platforms.linux.wlroots import window_capture
from agentic_desktop.platforms.linux.wlroots.access import DirectAccess
from agentic_desktop.platforms.linux.wlroots.xwayland import Xwayland
from agentic_desktop.sdk.change_counter import ChangeCounter

LOCK_NOTIFIER = "hyprland_lock_notifier_v1"
_MODIFIERS = {f"{name.replace('Ctrl', 'Control')}_{side}": mask for name, mask in MASKS.items() for side in "LR"}


class _Keyboard(Struct):
    name: str
    active_layout_index: int | str = 0


class _Devices(Struct):
    keyboards: list[_Keyboard]


class HyprlandShell(Shell):
    def __init__(self, context: WaylandContext, access: DirectAccess, on_lock: Callable[[], None]):
        self._context, self._access, self._on_lock = context, access, on_lock
        self._counter = ChangeCounter()
        self._xwayland = Xwayland(context.programs)
        self._is_in_xwayland = False

    async def begin(self) -> None:
        wayland, events = self._context.wayland, await ipc.subscribe()
        wayland.bind(LOCK_NOTIFIER, 1).request(1, "u", wayland.new({0: ("", self._on_lock)}).id)
        await self._adapt_to_configuration()
        self._context.closing.callback(asyncio.create_task(self._follow(events)).cancel)

    async def stack(self) -> list[Window]:
        scene, _ = await asyncio.gather(ipc.run(Scene, "scene"), self._require_unlocked())
        self._is_in_xwayland = any(each.xwayland and each.id == scene.focus for each in scene.windows)
        floats_in_x11 = any(each.xwayland and each.floating and each.id != scene.focus for each in scene.windows)
        return cast(Scene, scene).stack(self._context.programs, (floats_in_x11 and self._xwayland.windows()) or [])

    async def at(self, point: Point) -> Window | None:
        return next((window for window in await self.stack() if window.visible and point in window.frame), None)

    async def focus(self, window: str) -> None:
        await ipc.run(None, "focus", window)

    async def place(self, window: Window, bounds: Rect) -> None:
        await ipc.run(None, "place", window.id, bounds)

    async def set_state(self, window: Window, state: WindowState) -> None:
        """Hyprland cannot minimize, so the window goes to a special workspace."""
        await ipc.run(None, "set_state", window.id, state)

    async def close(self, window: str) -> None:
        await ipc.run(None, "close", window)

    async def workspaces(self) -> list[Workspace]:
        listed = sorted(await ipc.run(list[Workspace], "workspaces"), key=lambda each: (len(each.id), each.id))
        taken = {word for each in listed for word in (each.id, each.name)}
        new = next(str(number) for number in itertools.count(1) if str(number) not in taken)
        return [*listed, Workspace(new, new)]

    async def switch_to(self, workspace: str) -> None:
        await ipc.run(None, "switch_to", workspace)

    async def send_to(self, window: str, workspace: str) -> None:
        await ipc.run(None, "send_to", window, workspace)

    async def changes(self, seen: int, timeout: float) -> int:
        return await self._counter.after(seen, timeout)

    async def seat(self) -> Seat:
        await self._context.wayland.roundtrip()  # Our own input comes by that way.
        seat, devices, _ = await asyncio.gather(
            ipc.run(Seat, "seat", _MODIFIERS), ipc.ask(_Devices, "devices"), self._require_unlocked()
        )
        groups = (each.active_layout_index for each in devices.keyboards if "virtual" not in each.name)
        return replace(cast(Seat, seat), group=max((each for each in groups if isinstance(each, int)), default=0))

    async def drain(self) -> None:
        if self._is_in_xwayland:
            await self._xwayland.catch_up()

    async def screenshot_of(self, window: Window) -> Image.Image:
        return await window_capture.screenshot_of(self._context.wayland, window.id)

    async def _require_unlocked(self) -> None:
        """A locker has the keyboard some frames before the lock is announced."""
        if (await ipc.ask(dict[str, bool], "locked")).get("locked", True):
            self._on_lock()
            raise DesktopError(Code.DISABLED, LOCKED, "Only the user can enable access again.")

    async def _adapt_to_configuration(self) -> None:
        """Hyprland looks a binding up by the user's keymap, so it would take a borrowed key for its usual self."""
        await ipc.run(None, "prepare")
        bindings = await users_bindings()
        self._access.leave_alone({each.key for each in bindings}, {each.keycode for each in bindings})

    async def _follow(self, events: AsyncIterator[tuple[str, str]]) -> None:
        async for name, _ in events:
            if name == "configreloaded":
                with suppress(DesktopError):
                    await self._adapt_to_configuration()
            if name not in ("activelayout", "screencast", "screencastv2"):
                self._counter.beat()


class HyprlandFocusGuard:
    """The script holds the focus for a second at most, in case this worker has died. After that it only watches."""

    async def begin(self, window: str) -> bool:
        return bool(await ipc.run(bool, "guard_focus", window))

    def before_presses(self) -> None:
        """The script is already watching."""

    async def end(self) -> Outcome:
        return cast(Outcome, await ipc.run(Outcome, "end_guard"))
