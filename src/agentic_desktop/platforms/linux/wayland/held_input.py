"""Our devices and what they hold, and keeping out of the user's way."""

import asyncio
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.platforms.linux.wayland.compositor import Access, Devices, Seat, Shell
from agentic_desktop.platforms.linux.wayland.stream_pause import PAUSE_SECONDS
from agentic_desktop.sdk.ledger import Ledger
from agentic_desktop.sdk.parts.input import STILL_SECONDS, USER_INPUT_TIMEOUT
from agentic_desktop.sdk.refusals import human_busy

_RECHECK_SECONDS = 0.005
_LONG_TYPING_SECONDS = 0.2
# In the ledger while keys may be down. A busy compositor releases a killed worker's keys late, so a stop then waits
# until a new worker has seen it catch up.
_IN_USE = (1,)
Kind = Literal["key", "button"]


class HeldInput:
    """A compositor releases the keys of a client that has gone. KWin and Sway leave its buttons down."""

    def __init__(self, shell: Shell, access: Access, ledger: Ledger):
        self._ledger = ledger
        self._shell = shell
        self._access = access
        self._devices: Devices | None = None
        self.down: dict[Kind, set[int]] = {"key": set(), "button": set()}
        # The XKB mask of the modifiers among those keys.
        self.modifiers = 0
        self.last_input = self.last_key = self._typing_since = 0.0
        # The user's last input, as far as it can be inferred where the desktop does not tell.
        self.last_user_input: float | None = None
        # Presses, releases and notches since a window last caught up.
        self.unconfirmed = 0
        self.keys_in_flight = False

    async def undo_ledger(self) -> None:
        """Release the buttons in the ledger. Without devices it stays as it is, for the next try."""
        if self._ledger["keyboard"] and not self.down["key"]:
            await self._shell.drain()
            self._ledger.replace("keyboard", ())
        if self._ledger["buttons"] and (devices := await self._access.devices_without_prompt()):
            for code in self._ledger["buttons"]:
                await devices.button(code, False)
            await devices.flush()
            self._ledger.replace("buttons", ())

    async def devices(self) -> Devices:
        devices, self.last_input = await self._access.devices(), time.monotonic()
        replaced, self._devices = devices is not self._devices, devices
        if replaced and any(self.down.values()):
            self.down = {"key": set(), "button": set()}
            await self.undo_ledger()
            raise DesktopError(
                Code.TARGET_STALE, "The displays changed, which released what was held.", "Look again.", "partial"
            )
        return devices

    async def send(self, kind: Kind, transitions: Iterable[tuple[int, bool]]) -> None:
        devices = await self.devices()
        if kind == "key":
            if self.last_input > self.last_key + PAUSE_SECONDS:
                self._typing_since = self.last_input
            elif self.last_input > self._typing_since + _LONG_TYPING_SECONDS:
                self._access.pause_frames()
            self.keys_in_flight, self.last_key = True, self.last_input
            self._ledger.add("keyboard", _IN_USE)
        for code, down in transitions:
            self.unconfirmed += 1
            if down:
                self.down[kind].add(code)
                self._ledger.add("buttons", self.down["button"])
            await (devices.key if kind == "key" else devices.button)(code, down)
            if not down:
                self.down[kind].discard(code)

    async def release(self, kind: Kind, keep: Iterable[int]) -> None:
        if leftover := self.down[kind].difference(keep):
            with suppress(DesktopError):  # Then the device has gone, and its holds with it.
                await self.send(kind, ((code, False) for code in leftover))
                await self.deliver()
        if not (self.down["key"] or self.keys_in_flight):
            self._ledger.replace("keyboard", ())

    async def deliver(self) -> None:
        """Wait until what has been sent is on its way to the applications."""
        released = self._ledger["buttons"] - self.down["button"]
        if self._devices:
            await self._devices.flush()
        await self._shell.drain()
        # Not sooner: if this worker is killed, a busy compositor drops the releases that it has yet to read.
        self._ledger.replace("buttons", self._ledger["buttons"] - released | self.down["button"])
        self.keys_in_flight = False

    @property
    def user_idle(self) -> float | None:
        return None if self.last_user_input is None else time.monotonic() - self.last_user_input

    async def wait_until_idle(self, of_modifiers: bool) -> Seat:
        """Wait until the user's input stops. A modifier that they hold would turn a key into a shortcut."""
        end = time.monotonic() + USER_INPUT_TIMEOUT
        while True:
            seat = await self._shell.seat()
            moving = any(idle is not None and idle < STILL_SECONDS for idle in (seat.human_idle, self.user_idle))
            holding = seat.buttons > len(self.down["button"]) or (of_modifiers and seat.modifiers & ~self.modifiers)
            if not (moving or holding):
                return seat
            if time.monotonic() > end:
                raise human_busy()
            await asyncio.sleep(_RECHECK_SECONDS)
