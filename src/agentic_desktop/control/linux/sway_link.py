"""The emergency shortcut on Sway, and a place for the control's windows."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any, Self

from agentic_desktop.control.window import WINDOW_TITLE
from agentic_desktop.freedesktop import sway
from agentic_desktop.model.product import DISTRIBUTION

# Each keyboard has its own modifiers, so an agent's cannot mask it.
_BINDING = "--inhibited Mod1+Mod4+Escape"
_ACTION = f"nop {DISTRIBUTION}"
_MARGIN = 16


class SwayLink:
    available = True

    def __init__(self, pressed: Callable[[], None]):
        self._pressed = pressed
        self._armed = False
        self._commands: asyncio.Queue[str] = asyncio.Queue()
        self._duties: list[asyncio.Task[None]] = []

    @classmethod
    async def start(cls, pressed: Callable[[], None]) -> Self:
        link, events = cls(pressed), sway.subscription("binding", "window", "workspace")
        if await anext(events, None) is None:
            raise ConnectionError
        link._duties = [asyncio.create_task(link._listen(events)), asyncio.create_task(link._run_commands())]
        return link

    def arm(self, armed: bool) -> None:
        if armed != self._armed:
            self._armed = armed
            self._bind()

    async def close(self) -> None:
        self.arm(False)
        await self._commands.join()

    def _bind(self) -> None:
        self._commands.put_nowait(f"bindsym --no-warn {_BINDING} {_ACTION}" if self._armed else f"unbindsym {_BINDING}")

    async def _listen(self, events: AsyncIterator[Any]) -> None:
        async for event in events:
            window = event.get("container", {})
            if event.get("binding", {}).get("command") == _ACTION:
                self._pressed()
            elif event["change"] == "reload" and self._armed:
                self._bind()
            elif event["change"] == "title" and window.get("pid") == os.getpid():
                self._place(window)

    def _place(self, window: Any) -> None:
        """A Wayland client cannot keep itself in sight."""
        self._commands.put_nowait(f"[con_id={window['id']}] floating enable, sticky enable")
        if window["name"] == WINDOW_TITLE:
            corner = f"move position 100 ppt 0 ppt, move left {window['geometry']['width'] + _MARGIN} px"
            self._commands.put_nowait(f"[con_id={window['id']}] {corner}, move down {_MARGIN} px")

    async def _run_commands(self) -> None:
        while command := await self._commands.get():
            with suppress(*sway.ERRORS):
                await sway.ask(sway.RUN_COMMAND, command)
            self._commands.task_done()
