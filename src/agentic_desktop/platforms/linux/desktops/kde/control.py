"""The user's shortcuts on Plasma, and keeping the control's windows in front."""

import asyncio
import json
import os
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any, Self

from PySide6.QtCore import Qt

from agentic_desktop.control.integration import Integration, Purpose
from agentic_desktop.control.menu import Choose
from agentic_desktop.control.switch_window import WINDOW_TITLE
from agentic_desktop.model.product import DISTRIBUTION, MAIN_TITLE, TITLE
from agentic_desktop.platforms.linux.desktops.kde import kwin
from agentic_desktop.platforms.linux.freedesktop.bus import Bus, BusError
from agentic_desktop.platforms.linux.shortcuts.xkb_chord import XkbChord

_COMPONENT = "agentic_desktop_layer"
_ACTIONS: dict[Purpose, list[str]] = {
    "emergency": [_COMPONENT, "stop", TITLE, "Stop all agent activity"],
    "resume_now": [_COMPONENT, "resume", TITLE, "Resume"],
}
_MODIFIERS = {"Shift": 0x02000000, "Ctrl": 0x04000000, "Alt": 0x08000000, "Super": 0x10000000}
_TAKE_NOW, _IGNORE_SAVED = 2, 4
# A Wayland client cannot put its own window in front, and the prompts must be seen and take keys.
_KEEP_IN_FRONT = """workspace.windowAdded.connect(window => {
    if (window.pid !== %d || window.popupWindow) return;
    window.keepAbove = window.caption !== %s;
    if (window.caption !== %s) workspace.activeWindow = window;
});"""


async def integrate(integration: Integration, bus: Bus, choose: Choose, on_change: Callable[[], None]) -> None:
    integration.shortcuts = shortcuts = await PlasmaShortcuts.start(bus, choose, on_change)
    script = kwin.LoadedScript(bus, f"{DISTRIBUTION}-control")
    integration.on_exit += [shortcuts.close, script.unload]
    await script.load(_KEEP_IN_FRONT % (os.getpid(), json.dumps(MAIN_TITLE), json.dumps(WINDOW_TITLE)))


class PlasmaShortcuts:
    def __init__(self, bus: Bus, on_change: Callable[[], None]):
        self._accelerators = bus.remote("org.kde.kglobalaccel", "/kglobalaccel", "org.kde.KGlobalAccel")
        self._on_change = on_change
        self._bound: dict[Purpose, tuple[str, bool]] = {}
        self._changes: asyncio.Queue[tuple[Purpose, str, bool]] = asyncio.Queue()
        self._taken: set[str] = set()
        self._binding = asyncio.create_task(self._bind_in_order())

    @classmethod
    async def start(cls, bus: Bus, choose: Choose, on_change: Callable[[], None]) -> Self:
        def pressed(_component: str, name: str, *_: Any) -> None:
            choose(next(purpose for purpose, action in _ACTIONS.items() if action[1] == name))

        shortcuts = cls(bus, on_change)
        component = bus.remote("org.kde.kglobalaccel", f"/component/{_COMPONENT}", "org.kde.kglobalaccel.Component")
        await component.on("globalShortcutPressed", pressed)
        for action in _ACTIONS.values():
            shortcuts._accelerators.post("doRegister", "as", action)
        return shortcuts

    def can_bind(self, chord: str) -> bool:
        return chord not in self._taken

    def bind(self, chords: Mapping[Purpose, str], armed: Collection[Purpose]) -> None:
        for purpose, chord in chords.items():
            if self._bound.get(purpose) != (wanted := (chord, purpose in armed)):
                self._bound[purpose] = wanted
                self._changes.put_nowait((purpose, *wanted))

    async def close(self) -> None:
        for action in _ACTIONS.values():
            with suppress(BusError):
                await self._accelerators.call("unregister", "ss", *action[:2])

    async def _bind_in_order(self) -> None:
        """Even a shortcut that is not armed is bound for a moment, to learn whether it is free."""
        while True:
            purpose, shortcut, is_armed = await self._changes.get()
            keys, granted = [[[_code(chord), 0, 0, 0]] for chord in XkbChord.of(shortcut).with_extra_modifiers()], []
            with suppress(BusError):
                flags = _TAKE_NOW | _IGNORE_SAVED
                granted = await self._accelerators.call("setShortcutKeys", "asa(ai)u", _ACTIONS[purpose], keys, flags)
            if not is_armed:
                self._accelerators.post("setInactive", "as", _ACTIONS[purpose])
            # A key that something else has comes back as 0.
            if keys[0][0][0] not in [sequence[0][0] for sequence in granted]:
                self._taken.add(shortcut)
                self._on_change()


def _code(chord: XkbChord) -> int:
    key = getattr(Qt.Key, f"Key_{'Return' if chord.key == 'Enter' else chord.key}")
    return int(key.value) + sum(_MODIFIERS[modifier] for modifier in chord.modifiers)
