"""A user with a virtual keyboard and pointer of their own, for whom the switch is a window."""

import os

from agentic_desktop.conformance.stage import until
from agentic_desktop.control.switch_window import WINDOW_TITLE
from agentic_desktop.model.product import TITLE
from agentic_desktop.platforms.linux.wayland.outputs import Outputs
from agentic_desktop.platforms.linux.wayland.seat_keymap import SeatKeymap
from agentic_desktop.platforms.linux.wayland.wire import Wayland
from agentic_desktop.platforms.linux.wlroots.devices import VirtualDevices
from support.rigs.lab import LabHuman, wait

_KEYMAP = """xkb_keymap {{
    xkb_keycodes {{ include "evdev" }}; xkb_types {{ include "complete" }};
    xkb_compat {{ include "complete" }}; xkb_symbols {{ include "pc+{}+inet(evdev)" }};
}};"""


class VirtualHuman(LabHuman):
    def __init__(self, rig):
        super().__init__(rig)

        async def connect():
            wayland = Wayland.connect(os.environ)
            await wayland.roundtrip()
            self._keymap = SeatKeymap(wayland)
            self._devices = VirtualDevices(wayland, Outputs(wayland), self._keymap)
            await wayland.roundtrip()

        wait(connect())

    def use_layout(self, name):
        async def upload():
            self._keymap.text = _KEYMAP.format(name).encode()
            self._devices.sync_keymap(0)

        wait(upload())
        self.tap("Shift")  # The seat takes its keymap from the keyboard that was used last.

    def _send(self, event):
        wait(self._devices.flush())
        wait(event)
        wait(self._devices.flush())

    def move_to(self, point):
        self._send(self._devices.move(point, origin=point))

    def press_button(self, code, down):
        self._send(self._devices.button(code, down))

    def press_key(self, code, down):
        self._send(self._devices.key(code, down))

    def sees(self):
        until(lambda: self.rig.titled(WINDOW_TITLE), "the switch")
        return "\n".join(seen.name for seen in self.eyes.look(TITLE))

    def icon(self):
        return until(lambda: self.rig.titled(WINDOW_TITLE), "the switch").bounds.center

    def choose(self, entry):
        seen = until(lambda: self.eyes.find(TITLE, entry), entry)
        self.click(until(lambda: self.on_screen(seen, WINDOW_TITLE), "the switch"))
