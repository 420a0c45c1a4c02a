"""The user's shortcuts on Sway, and a place for the control's windows."""

import asyncio
import os
from collections.abc import AsyncIterator, Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any, Self

from agentic_desktop.control.integration import Purpose
from agentic_desktop.control.menu import Choose
from agentic_desktop.control.switch_window import WINDOW_TITLE
from agentic_desktop.model.product import DISTRIBUTION, MAIN_TITLE
from agentic_desktop.platforms.linux.desktops.sway import ipc, tree
from agentic_desktop.platforms.linux.shortcuts.xkb_chord import XkbChord

_MODIFIERS = {"Ctrl": "Control", "Shift": "Shift", "Alt": "Mod1", "Super": "Mod4"}
_MARGIN = 16
# Once the keyboard that was used last has gone, as ours does at a stop, Sway gives new windows no keymap, and Chromium
# crashes. This setting changes nothing, and makes Sway set its keyboards up again.
_GIVE_KEYMAP = "input type:keyboard scroll_factor 1"


class SwayShortcuts:
    def __init__(self, choose: Choose):
        self._choose = choose
        self._armed: dict[Purpose, str] = {}
        self._commands: asyncio.Queue[str] = asyncio.Queue()
        self._tasks: list[asyncio.Task[None]] = []

    @classmethod
    async def start(cls, choose: Choose) -> Self:
        shortcuts, events = cls(choose), ipc.subscription("binding", "input", "window", "workspace")
        if await anext(events, None) is None:
            raise ConnectionError
        shortcuts._tasks = [
            asyncio.create_task(shortcuts._listen(events)),
            asyncio.create_task(shortcuts._run_commands()),
            asyncio.create_task(shortcuts._keep_on_screen()),
        ]
        return shortcuts

    def can_bind(self, chord: str) -> bool:
        return True

    def bind(self, chords: Mapping[Purpose, str], armed: Collection[Purpose]) -> None:
        before, self._armed = self._armed, {purpose: _binding(chords[purpose]) for purpose in armed}
        for _, binding in before.items() - self._armed.items():
            self._commands.put_nowait(f"unbindsym {binding}")
        self._take(self._armed.items() - before.items())

    async def close(self) -> None:
        self.bind({}, ())
        await self._commands.join()

    def _take(self, bindings: Iterable[tuple[Purpose, str]]) -> None:
        for purpose, binding in bindings:
            self._commands.put_nowait(f"bindsym --no-warn {binding} nop {DISTRIBUTION} {purpose}")

    async def _listen(self, events: AsyncIterator[Any]) -> None:
        async for event in events:
            window, command = event.get("container", {}), event.get("binding", {}).get("command")
            if purpose := next((p for p in self._armed if command == f"nop {DISTRIBUTION} {p}"), None):
                self._choose(purpose)
            elif event["change"] == "reload":
                self._take(self._armed.items())
            elif event["change"] == "removed" and event["input"]["type"] == "keyboard":
                self._commands.put_nowait(_GIVE_KEYMAP)
            elif event["change"] == "title" and window.get("pid") == os.getpid() and window["name"] != MAIN_TITLE:
                self._place(window)

    async def _keep_on_screen(self) -> None:
        """A change of displays can leave a floating window outside all of them. Before 1.9, Sway has no such event."""
        async for _ in ipc.subscription("output"):
            with suppress(*ipc.ERRORS):
                for window in tree.off_screen(await ipc.ask(ipc.GET_TREE)):
                    if window["pid"] == os.getpid() and window["name"] == WINDOW_TITLE:
                        self._place(window)

    def _place(self, window: Any) -> None:
        """Make it float on every workspace, which a Wayland client cannot do for itself."""
        self._commands.put_nowait(f"[con_id={window['id']}] floating enable, sticky enable")
        if window["name"] == WINDOW_TITLE:
            corner = f"move position 100 ppt 0 ppt, move left {window['geometry']['width'] + _MARGIN} px"
            self._commands.put_nowait(f"[con_id={window['id']}] {corner}, move down {_MARGIN} px")

    async def _run_commands(self) -> None:
        while command := await self._commands.get():
            with suppress(*ipc.ERRORS):
                await ipc.ask(ipc.RUN_COMMAND, command)
            self._commands.task_done()


def _binding(shortcut: str) -> str:
    """The shortcut in Sway's notation. Each keyboard has its own modifiers, so an agent's cannot mask it."""
    chord = XkbChord.of(shortcut)
    return "--inhibited " + "+".join([*(_MODIFIERS[modifier] for modifier in chord.modifiers), chord.keysym_name])
