"""The user's shortcuts on Hyprland, and a place for the control's windows."""

import asyncio
import re
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import suppress
from typing import Self

from agentic_desktop.control.integration import Purpose
from agentic_desktop.control.menu import Choose
from agentic_desktop.control.switch_window import WINDOW_TITLE
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.model.product import APP_ID, DISTRIBUTION, MAIN_TITLE
from agentic_desktop.platforms.linux.desktops.hyprland import ipc
from agentic_desktop.platforms.linux.shortcuts.xkb_chord import XkbChord

_OURS = {"class": re.escape(APP_ID)}
# A Wayland client can neither float on every workspace nor choose its place. Later rules override earlier ones.
_RULES = [
    {"name": DISTRIBUTION, "match": _OURS | {"title": f"negative:{MAIN_TITLE}"}, "float": True, "pin": True},
    {
        "name": f"{DISTRIBUTION}-switch",
        "match": _OURS | {"title": WINDOW_TITLE},
        "move": ["monitor_w-window_w-16", "44"],
        "no_initial_focus": True,
        "no_follow_mouse": True,
    },
]


class HyprlandShortcuts:
    def __init__(self, choose: Choose):
        self._choose = choose
        self._armed: dict[Purpose, str] = {}
        self._stale = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []

    @classmethod
    async def start(cls, choose: Choose) -> Self:
        shortcuts, events = cls(choose), await ipc.subscribe()
        await ipc.run(None, "add_rules", _RULES)
        shortcuts._tasks = [
            asyncio.create_task(shortcuts._listen(events)),
            asyncio.create_task(shortcuts._keep_bound()),
        ]
        return shortcuts

    def can_bind(self, chord: str) -> bool:
        return True

    def bind(self, chords: Mapping[Purpose, str], armed: Collection[Purpose]) -> None:
        before, self._armed = self._armed, {purpose: chords[purpose] for purpose in armed}
        if before != self._armed:
            self._stale.set()

    async def close(self) -> None:
        self._armed = {}
        await self._send_bindings()

    async def _listen(self, events: AsyncIterator[tuple[str, str]]) -> None:
        async for name, data in events:
            if name == "configreloaded":
                self._stale.set()
                with suppress(DesktopError):
                    await ipc.run(None, "add_rules", _RULES)
            elif name == "custom" and (purpose := next((p for p in self._armed if data == _event_of(p)), None)):
                self._choose(purpose)

    async def _keep_bound(self) -> None:
        while await self._stale.wait():
            self._stale.clear()
            await self._send_bindings()

    async def _send_bindings(self) -> None:
        """All keyboards' modifiers count together, so the chord is also bound with those that an agent may hold."""
        wanted = {
            " + ".join([*map(str.upper, chord.modifiers), chord.keysym_name]): _event_of(purpose)
            for purpose, shortcut in self._armed.items()
            for chord in XkbChord.of(shortcut).with_extra_modifiers()
        }
        with suppress(DesktopError):
            await ipc.run(None, "bind", wanted)


def _event_of(purpose: Purpose) -> str:
    return f"{DISTRIBUTION} {purpose}"
