"""KWin as a `Shell`."""

import asyncio
from collections.abc import Callable
from typing import Any

from PIL import Image

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Point
from agentic_desktop.platforms.linux.desktops.kde import trusted
from agentic_desktop.platforms.linux.desktops.kde.kwin import KEY_STATES
from agentic_desktop.platforms.linux.desktops.kde.script import Script
from agentic_desktop.platforms.linux.freedesktop.bus import Bus, BusError
from agentic_desktop.platforms.linux.wayland.assembly import WaylandContext
from agentic_desktop.platforms.linux.wayland.compositor import Seat
from agentic_desktop.platforms.linux.wayland.scripted import ScriptedShell
from agentic_desktop.platforms.linux.wayland.wire import Proxy

# XKB's masks by the protocol's keys: Caps Lock and Num Lock; then Alt, Control, Shift, Meta and AltGr.
_LOCKS = {0: 1 << 1, 1: 1 << 4}
_MODIFIERS = {3: 1 << 3, 4: 1 << 2, 5: 1 << 0, 6: 1 << 6, 7: 1 << 7}
# The service exists only with several layouts.
_NO_SERVICE = ("ServiceUnknown", "NameHasNoOwner", "UnknownObject")


class KwinShell(ScriptedShell):
    def __init__(self, script: Script, bus: Bus, context: WaylandContext):
        super().__init__(context.programs)
        self._script = script
        self._wayland = context.wayland
        self._ledger = context.ledger
        self._layouts = bus.remote("org.kde.keyboard", "/Layouts", "org.kde.KeyboardLayouts")
        self._key_states: Proxy | None = None
        self._states: dict[int, int] = {}
        self.on_modifiers: Callable[[int], None] = lambda _: None

    async def begin(self) -> None:
        await self._script.load()
        is_open_to_all = self._wayland.names_of(KEY_STATES)
        if connection := self._wayland if is_open_to_all else await trusted.connection():
            self._wayland = connection
            self._key_states = connection.bind(KEY_STATES, 5, {0: ("uu", self._on_key_state)})

    async def ask(self, answer: Any, method: str, *arguments: Any) -> Any:
        return await self._script.ask(answer, method, *arguments)

    async def changes(self, seen: int, timeout: float) -> int:
        await self.ask(None, "arm")
        return await self._script.counter.after(seen, timeout)

    async def seat(self) -> Seat:
        if self._key_states:
            self._key_states.request(0)
        seat, active, _ = await asyncio.gather(self.ask(Seat, "seat"), self._active_group(), self.drain())
        locked, modifiers = self._mask(_LOCKS), self._mask(_MODIFIERS)
        group = next(iter(self._ledger["layout"]), active)
        return Seat(
            focus=seat.focus, pointer=seat.pointer, group=group, active_group=active, locked=locked, modifiers=modifiers
        )

    async def drain(self) -> None:
        for _ in range(2):  # The first may be answered in the same turn of KWin's loop as the input, and before it.
            await self._wayland.roundtrip()

    async def use_layout(self, group: int | None) -> None:
        if group is None and not self._ledger["layout"]:
            return None
        (user_group,) = self._ledger["layout"] or [await self._active_group()]
        self._ledger.replace("layout", [user_group])
        try:
            is_done = await self._layouts.call("setLayout", "u", user_group if group is None else group)
        except BusError as error:
            if error.name.endswith(_NO_SERVICE) and group is None:
                return self._ledger.replace("layout", ())
            raise DesktopError(Code.FAILED, f"KWin did not switch the layout: {error}.", "Try again.") from None
        if group is None:  # If it was refused, the user has removed that layout.
            self._ledger.replace("layout", ())
        elif not is_done:
            raise DesktopError(Code.FAILED, "KWin refused to switch the layout.", "Try again.")
        return None

    async def screenshot_of(self, window: Window) -> Image.Image:
        return await trusted.screenshot_of(window.id, await self.ask(Point, "primary"))

    def _on_key_state(self, key: int, state: int) -> None:
        self._states[key] = state
        self.on_modifiers(self._mask(_MODIFIERS))

    def _mask(self, masks: dict[int, int]) -> int:
        return sum(mask for key, mask in masks.items() if self._states.get(key))

    async def _active_group(self) -> int:
        try:
            return int(await self._layouts.call("getLayout"))
        except BusError as error:
            if error.name.endswith(_NO_SERVICE):
                return 0
            raise DesktopError(
                Code.FAILED, f"KWin did not say which layout is active: {error}.", "Try again."
            ) from None
