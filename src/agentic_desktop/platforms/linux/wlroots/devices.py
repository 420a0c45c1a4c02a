"""The virtual pointer and keyboard."""

import itertools
import os
import time
from functools import reduce

from agentic_desktop.model.geometry import Point, Rect
from agentic_desktop.model.keys import Axis
from agentic_desktop.platforms.linux.input import evdev
from agentic_desktop.platforms.linux.wayland.compositor import INTO_PIXEL, Motion
from agentic_desktop.platforms.linux.wayland.outputs import Outputs
from agentic_desktop.platforms.linux.wayland.seat_keymap import SeatKeymap
from agentic_desktop.platforms.linux.wayland.wire import Wayland
from agentic_desktop.platforms.linux.wlroots.spare_keys import SpareKeys

POINTERS, KEYBOARDS = "zwlr_virtual_pointer_manager_v1", "zwp_virtual_keyboard_manager_v1"
_MOTION_ABSOLUTE, _BUTTON, _FRAME, _AXIS_SOURCE, _AXIS_DISCRETE = 1, 2, 4, 5, 7
_KEYMAP, _KEY, _MODIFIERS = 0, 1, 2
_XKB_FORMAT, _WHEEL, _NOTCH_DISTANCE = 1, 0, 15
_SUBPIXELS = 10


class VirtualDevices:
    """The keyboard has a keymap and modifiers of its own, so it never mixes with the user's."""

    def __init__(self, wayland: Wayland, outputs: Outputs, keymap: SeatKeymap):
        self._wayland = wayland
        self._outputs = outputs
        self._keymap = keymap
        pointers, keyboards = wayland.bind(POINTERS, 1), wayland.bind(KEYBOARDS, 1)
        self._pointer, self._keyboard = wayland.new({}), wayland.new({})
        pointers.request(0, "uu", keymap.seat.id, self._pointer.id)
        keyboards.request(0, "uu", keymap.seat.id, self._keyboard.id)
        self.spare_keys = SpareKeys(keymap)
        self._uploaded = b""
        self._keys: set[int] = set()
        self._group = 0
        self._announced: tuple[int, int] | None = None
        self.sync_keymap(0)

    async def move(self, to: Point, origin: Point | None) -> Motion:
        whole = reduce(Rect.union, (display.bounds for display in self._outputs.displays))
        # Hyprland ignores a move within a pixel, so a window that has opened there would not get the pointer.
        beside = [Point(to.x + (1 if to.x == whole.x else -1), to.y)] if to == origin else []
        for point, inset in itertools.product([*beside, to], INTO_PIXEL):
            place = point.x - whole.x + inset, point.y - whole.y + inset, whole.width, whole.height
            self._pointer.request(_MOTION_ABSOLUTE, "uuuuu", _now(), *(round(value * _SUBPIXELS) for value in place))
            self._pointer.request(_FRAME)
        return "absolute"

    async def button(self, code: int, down: bool) -> None:
        self._pointer.request(_BUTTON, "uuu", _now(), code, down)
        self._pointer.request(_FRAME)

    async def scroll(self, axis: Axis, steps: int) -> None:
        self._pointer.request(_AXIS_DISCRETE, "uufi", _now(), axis == "horizontal", steps * _NOTCH_DISTANCE, steps)
        self._pointer.request(_AXIS_SOURCE, "u", _WHEEL)
        self._pointer.request(_FRAME)

    async def key(self, code: int, down: bool) -> None:
        (self._keys.add if down else self._keys.discard)(code + evdev.XKB_OFFSET)
        self._keyboard.request(_KEY, "uuu", _now(), code, down)
        self._announce_modifiers()

    async def flush(self) -> None:
        await self._wayland.roundtrip()

    def sync_keymap(self, group: int) -> None:
        text = self.spare_keys.keymap_text()
        if text != self._uploaded:
            with os.fdopen(os.memfd_create("keymap"), "wb", buffering=0) as file:
                self._keyboard.request(_KEYMAP, "uhu", _XKB_FORMAT, file.fileno(), file.write(text + b"\0"))
            self._uploaded, self._announced = text, (0, 0)
        self._group = group
        self._announce_modifiers()

    def _announce_modifiers(self) -> None:
        """The compositor does not work them out from a virtual keyboard's keys."""
        state = self._keymap.live.modifier_mask(self._group, self._keys), self._group
        if state != self._announced:
            self._announced = state
            self._keyboard.request(_MODIFIERS, "uuuu", state[0], 0, 0, state[1])


def _now() -> int:
    return time.monotonic_ns() // 1_000_000 & 0xFFFFFFFF
