"""The windows part."""

import asyncio
import itertools
import time
from contextlib import suppress
from typing import Any

from xcffib import xproto

from agentic_desktop.adapters.linux.x11.server import XServer, answer
from agentic_desktop.adapters.linux.x11.toplevels import Toplevels
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.geometry import Point

# A window that takes no pings cannot say when it has caught up.
BLIND_WAIT_SECONDS = 0.05
_RECHECK_SECONDS = 0.05
# The window manager obeys a pager, where it may refuse an application for stealing the focus.
_FROM_PAGER = 2
_TO_MANAGER = xproto.EventMask.SubstructureRedirect | xproto.EventMask.SubstructureNotify


class X11Windows:
    def __init__(self, server: XServer, toplevels: Toplevels):
        self._server = server
        self._toplevels = toplevels
        self._serials = itertools.count(1)
        self._pings: dict[tuple[int, int], asyncio.Event] = {}
        server.listeners.append(self._on_event)
        # Answers to pings go to the root: Qt's with the first mask, the others' with the second.
        listened = xproto.EventMask.StructureNotify | xproto.EventMask.SubstructureNotify
        server.core.ChangeWindowAttributes(server.root, xproto.CW.EventMask, [listened])

    async def stack(self) -> list[Window]:
        return self._toplevels.stack()

    async def at(self, point: Point) -> Window | None:
        return self._toplevels.at(point)

    async def catch_up(self, window: str, patience: float) -> bool:
        """An application answers `_NET_WM_PING` in order, so only after the events before it."""
        server, number = self._server, int(window, 16)
        ping = server.atom("_NET_WM_PING")
        if ping not in server.ask(number, "WM_PROTOCOLS").numbers():
            await asyncio.sleep(min(patience, BLIND_WAIT_SECONDS))
            return True
        key, end = (next(self._serials), number), time.monotonic() + patience
        answered = self._pings[key] = asyncio.Event()
        try:
            server.send_message(number, 0, number, "WM_PROTOCOLS", ping, *key)
            while time.monotonic() < end:
                server.take_events()
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(_RECHECK_SECONDS, patience)):
                        return await answered.wait()
                attributes = answer(server.core.GetWindowAttributes(number))
                if not attributes or attributes.map_state != xproto.MapState.Viewable:
                    return True
            return False
        finally:
            del self._pings[key]

    async def focus(self, window: str) -> None:
        server, number = self._server, int(window, 16)
        if self._toplevels.managed:
            server.send_message(server.root, _TO_MANAGER, number, "_NET_ACTIVE_WINDOW", _FROM_PAGER)
        else:
            server.core.ConfigureWindow(number, xproto.ConfigWindow.StackMode, [xproto.StackMode.Above])
            server.core.SetInputFocus(xproto.InputFocus.Parent, number, xproto.Time.CurrentTime)
        server.sync()

    def _on_event(self, event: Any) -> None:
        if isinstance(event, xproto.ClientMessageEvent) and event.type == self._server.atom("WM_PROTOCOLS"):
            _, serial, window, *_ = event.data.data32
            if answered := self._pings.get((serial, window)):
                answered.set()
