"""The switch and the human's shortcuts on GNOME, through the Shell extension."""

import asyncio
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any, Self

from agentic_desktop.control import menu
from agentic_desktop.control.icons import look_of, state_png
from agentic_desktop.control.integration import Purpose
from agentic_desktop.control.linux.chords import Chord
from agentic_desktop.freedesktop import gnome_extension
from agentic_desktop.freedesktop.bus import Bus
from agentic_desktop.model.control import Show
from agentic_desktop.model.product import TITLE
from agentic_desktop.model.status import FaceKind, State, Status

RECHECK_SECONDS = 3.0
_COMMANDS = (*menu.LABELS, "emergency", "resume_now")


class GnomePanel:
    kind: FaceKind = "panel"

    def __init__(self, bus: Bus, on_change: Callable[[], None]):
        self._bus = bus
        self._on_change = on_change
        self._extension = gnome_extension.extension(bus)
        self._doubt = asyncio.Event()
        self.obstacle: str | None = None
        self.available = False
        self._following: asyncio.Task[None] | None = None

    @classmethod
    async def start(cls, bus: Bus, choose: menu.Choose, on_change: Callable[[], None]) -> Self:
        panel = cls(bus, on_change)
        await bus.connection.request_name(gnome_extension.CONTROL_NAME)
        await panel._extension.on("Chosen", lambda command: choose(command) if command in _COMMANDS else None)
        await bus.watch(gnome_extension.SHELL_NAME, panel._doubt.set)
        await gnome_extension.manager(bus).on("ExtensionStateChanged", lambda *_: panel._doubt.set())
        await panel._examine()
        panel._following = asyncio.create_task(panel._follow())
        return panel

    def present(self, status: Status) -> None:
        view = {
            "summary": menu.summary(status),
            "icon": state_png(look_of(status)),
            "word": "" if status.state is State.DISABLED else f"Agents: {look_of(status)}",
            "notes": [TITLE, menu.headline(status), *menu.details(status)],
            "stop": {"icon": state_png("stop"), "hint": menu.stop_hint(status)},
            "sections": menu.SECTIONS,
            "offered": menu.offered(status),
        }
        self._tell("show", view)

    def withdraw(self) -> None:
        self._tell("show", None)

    def gives(self, chord: str) -> bool:
        return self.available

    def bind(self, chords: Mapping[Purpose, str], armed: Collection[Purpose]) -> None:
        self._tell("arm", {purpose: _described(Chord.of(chords[purpose])) for purpose in armed})

    def name_workers(self, shown: Show) -> None:
        self._tell("trust", shown.workers)

    def _tell(self, method: str, argument: Any) -> None:
        if self.available:
            self._extension.post(*gnome_extension.request(method, argument))

    async def _follow(self) -> None:
        """The shell stops its extensions while the screen is locked, and the human can switch them off."""
        while True:
            # Nothing announces that `setup` has installed it.
            with suppress(TimeoutError):
                await asyncio.wait_for(self._doubt.wait(), RECHECK_SECONDS if self.obstacle else None)
            self._doubt.clear()
            await self._examine()
            self._on_change()

    async def _examine(self) -> None:
        self.obstacle = await gnome_extension.obstacle(self._bus)
        self.available = self.obstacle is None and await self._bus.owner(gnome_extension.SHELL_NAME) is not None


def _described(chord: Chord) -> dict[str, Any]:
    accelerators = [
        "".join(f"<{modifier}>" for modifier in (*level, *each.modifiers)) + chord.keysym_name
        for each in chord.with_any_others()
        for level in ((), ("Mod5",))
    ]
    return {"accelerators": accelerators, "keysym": chord.keysym, "mask": chord.mask}
