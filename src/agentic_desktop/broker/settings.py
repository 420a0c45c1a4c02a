"""The human's settings. Autostart is the desktop's own, so the control reads and writes that one."""

import asyncio
import sqlite3
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from agentic_desktop.broker import questions
from agentic_desktop.broker.control_link import ControlLink
from agentic_desktop.broker.prompts import Prompts
from agentic_desktop.broker.store import Store
from agentic_desktop.model.config import Config
from agentic_desktop.model.control import SetAutostart
from agentic_desktop.model.errors import Code, DesktopError

AUTOSTART_SECONDS = 5.0


class Settings:
    def __init__(self, store: Store, control: ControlLink, prompts: Prompts):
        self._store = store
        self._control = control
        self._prompts = prompts
        self.config = Config()
        self.on_change: list[Callable[[], None]] = []
        self.on_closing: Callable[[], None] = lambda: None

    async def load(self) -> None:
        rows = await self._store.query("SELECT * FROM config")
        self.config = msgspec.convert({row["name"]: msgspec.json.decode(row["value"]) for row in rows}, Config)

    def note_autostart(self, on: bool) -> None:
        self.config = replace(self.config, autostart=on)

    async def change(self, wanted: Config) -> None:
        changes = {name: getattr(wanted, name) for name in wanted.changes_from(self.config)}
        autostart = changes.pop("autostart", None)
        if narrows := wanted.only_narrows(self.config):
            self._apply(changes)
        else:
            await self._prompts.ask(questions.change_config(self.config, wanted))

        def keep(database: sqlite3.Connection) -> None:
            rows = [(name, msgspec.json.encode(value).decode()) for name, value in changes.items()]
            database.executemany("INSERT OR REPLACE INTO config VALUES (?, ?)", rows)

        await self._store.run(keep)
        if not narrows:
            self._apply(changes)
        if autostart is not None:
            await self._set_autostart(autostart)

    def _apply(self, changes: dict[str, object]) -> None:
        before, self.config = self.config, replace(self.config, **changes)
        if not set(self.config.closed_apps) <= set(before.closed_apps):
            self.on_closing()
        for listener in self.on_change:
            listener()

    async def _set_autostart(self, on: bool) -> None:
        self._control.send(SetAutostart(on))
        try:
            async with asyncio.timeout(AUTOSTART_SECONDS):
                while self.config.autostart != on:  # noqa: ASYNC110
                    await asyncio.sleep(0.01)
        except TimeoutError:
            raise DesktopError(
                Code.FAILED, "The autostart entry was not changed.", "The layer's log says why."
            ) from None
