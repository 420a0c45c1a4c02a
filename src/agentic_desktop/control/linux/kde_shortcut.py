"""The emergency shortcut on Plasma."""

import itertools
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from PySide6.QtCore import Qt

from agentic_desktop.freedesktop.bus import Bus, BusError
from agentic_desktop.model.product import TITLE

_COMPONENT = "agentic_desktop_layer"
_ACTION = [_COMPONENT, "stop", TITLE, "Stop all agent activity"]
_Modifier = Qt.KeyboardModifier
_CHORD = (_Modifier.AltModifier | _Modifier.MetaModifier).value | Qt.Key.Key_Escape.value
# It does not fire while an agent holds another modifier, unless that combination is bound too.
_KEYS = [
    _CHORD | shift | control
    for shift, control in itertools.product((0, _Modifier.ShiftModifier.value), (0, _Modifier.ControlModifier.value))
]
_TAKE_NOW, _IGNORE_SAVED = 2, 4
_BIND = "setShortcutKeys", "asa(ai)u", _ACTION, [[[key, 0, 0, 0]] for key in _KEYS], _TAKE_NOW | _IGNORE_SAVED


class KdeShortcut:
    def __init__(self, bus: Bus):
        self._accelerators = bus.remote("org.kde.kglobalaccel", "/kglobalaccel", "org.kde.KGlobalAccel")
        self._armed = True
        self.available = False

    @classmethod
    async def start(cls, bus: Bus, pressed: Callable[[], None]) -> Self:
        shortcut = cls(bus)
        component = bus.remote("org.kde.kglobalaccel", f"/component/{_COMPONENT}", "org.kde.kglobalaccel.Component")
        with suppress(BusError):
            await component.on("globalShortcutPressed", lambda *_: pressed())
            await shortcut._accelerators.call("doRegister", "as", _ACTION)
            granted = await shortcut._accelerators.call(*_BIND)
            # A key that something else has comes back as 0.
            shortcut.available = {sequence[0][0] for sequence in granted} == set(_KEYS)
        return shortcut

    def arm(self, armed: bool) -> None:
        if armed != self._armed:
            self._armed = armed
            self._accelerators.post(*(_BIND if armed else ("setInactive", "as", _ACTION)))

    async def close(self) -> None:
        with suppress(BusError):
            await self._accelerators.call("unregister", "ss", *_ACTION[:2])
