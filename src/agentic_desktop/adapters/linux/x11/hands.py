"""What the human is holding. Its state is shared with our input, and would turn a key into a shortcut."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from xcffib import xproto

from agentic_desktop.adapters.linux.x11.human import X11Human
from agentic_desktop.adapters.linux.x11.server import CORE_KEYBOARD, XServer
from agentic_desktop.sdk.ledger import Ledger
from agentic_desktop.sdk.parts.input import HANDS_PATIENCE, STILL_SECONDS
from agentic_desktop.sdk.refusals import human_busy
from agentic_desktop.sdk.sending import before_sending

_RECHECK_SECONDS = 0.01


class Hands:
    def __init__(self, server: XServer, ledger: Ledger, human: X11Human):
        self._human = human
        self._server = server
        self._ledger = ledger

    def keys(self) -> set[int]:
        bits = int.from_bytes(bytes(self._server.core.QueryKeymap().reply().keys), "little")
        return {code for code in range(bits.bit_length()) if bits >> code & 1} - self._ledger["keys"]

    def on_keyboard(self) -> bool:
        return bool(self.keys() or self._server.xkb.GetState(CORE_KEYBOARD).reply().latchedMods)

    def on_modifier(self) -> bool:
        state = self._server.xkb.GetState(CORE_KEYBOARD).reply()
        return bool(state.latchedMods or (state.baseMods and self.keys()))

    def buttons_down(self) -> int:
        """How many of the three main buttons and the wheel's two are down, whoever holds them."""
        mask = self._server.core.QueryPointer(self._server.root).reply().mask
        return int(mask // xproto.KeyButMask.Button1 & 0b11111).bit_count()

    @asynccontextmanager
    async def clear(self, in_the_way: Callable[[], object]) -> AsyncIterator[None]:
        """Wait until the human's hands are still, then have the server exclusively. No input may come before it."""
        end = time.monotonic() + HANDS_PATIENCE
        while time.monotonic() < end:
            if (idle := self._human.idle) is None or idle >= STILL_SECONDS:
                with self._server.exclusively():
                    if not in_the_way():
                        yield
                        return
            with before_sending():
                await asyncio.sleep(_RECHECK_SECONDS)
        raise human_busy()
