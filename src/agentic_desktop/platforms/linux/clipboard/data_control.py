"""The selection on Plasma, Sway and Hyprland, through a protocol that needs no window."""

import asyncio
import os
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from agentic_desktop.model.errors import DesktopError
from agentic_desktop.model.services import ClipboardPlace
from agentic_desktop.platforms.linux.clipboard import selection
from agentic_desktop.platforms.linux.clipboard.selection import Contents, TypesByPlace, owner_timeout, too_large
from agentic_desktop.platforms.linux.clipboard.xwayland import XwaylandSelections
from agentic_desktop.platforms.linux.wayland.wire import Events, Proxy, Wayland

# The newer is the older under another name.
MANAGERS = ("ext_data_control_manager_v1", "zwlr_data_control_manager_v1")


class DataControl:
    """It connects at its first use, since from then on it is told of everything that is copied."""

    protocol = "wayland"

    def __init__(self, environ: Mapping[str, str], xwayland: XwaylandSelections | None = None):
        self._environ = environ
        self._connecting = asyncio.Lock()
        self._bound: tuple[Proxy, Proxy] | None = None
        self._offers: dict[int, tuple[Proxy, list[str]]] = {}
        self._current: dict[ClipboardPlace, int] = {"clipboard": 0, "primary": 0}
        self._xwayland = xwayland
        # The offers that may come from Xwayland without their mark.
        self._unchecked: set[int] = set()
        self._source: Proxy | None = None
        self.requests = 0
        self._replaced = asyncio.Event()

    async def types(self) -> list[str]:
        await self._up_to_date()
        return await self._types_of("clipboard")

    async def types_by_place(self) -> TypesByPlace:
        return {"clipboard": await self.types(), "primary": await self._types_of("primary")}

    async def read(self, media_type: str) -> bytes:
        if media_type not in await self.types():
            return b""
        if media_type == selection.SECRET:
            return selection.SECRET_DATA
        return await self._receive(self._current["clipboard"], media_type)

    async def _types_of(self, place: ClipboardPlace) -> list[str]:
        while offer := self._current[place]:
            types = list(self._offers[offer][1])
            if selection.SECRET in types and await self._is_cleared(place):
                if self._current[place] == offer:
                    self._on_selection(place, 0)
                continue
            if not (self._xwayland and selection.SECRET not in types and offer in self._unchecked):
                return types
            has_lost_mark = await self._has_lost_mark(self._xwayland, place, offer)
            if offer in self._unchecked:  # Otherwise something else has been copied meanwhile.
                self._unchecked.remove(offer)
                self._offers[offer][1].extend([selection.SECRET] if has_lost_mark else [])
        return []

    async def _is_cleared(self, place: ClipboardPlace) -> bool:
        """Hyprland does not announce that. A new device is told what there is now."""
        manager, _ = await self._up_to_date()
        offers: list[Proxy] = []
        found: dict[str, int] = {}
        device = self._wayland.new({
            0: ("u", lambda offer: offers.append(self._wayland.adopt(offer, {}))),
            1: ("u", partial(found.__setitem__, "clipboard")),
            3: ("u", partial(found.__setitem__, "primary")),
        })  # fmt: skip
        manager.request(1, "uu", device.id, self._seat.id)
        try:
            await self._wayland.roundtrip()
        finally:
            for each in (*offers, device):
                each.destroy(1)
        return not found.get(place)

    async def _has_lost_mark(self, xwayland: XwaylandSelections, place: ClipboardPlace, offer: int) -> bool:
        """The owner in Xwayland stays one after a copy outside it, so only the text shows that the two are the same."""
        if (marked := await xwayland.marked_text(place)) is None or offer not in self._offers:
            return False
        text_type = next((t for t in self._offers[offer][1] if t.startswith("text/plain")), None)
        if not (marked and text_type):
            return not marked
        try:
            return await self._receive(offer, text_type) in (marked, b"")
        except DesktopError:
            return True

    async def _receive(self, offer: int, media_type: str) -> bytes:
        readable, writable = os.pipe()
        self._offers[offer][0].request(0, "sh", media_type, writable)
        os.close(writable)
        reader, pipe = asyncio.StreamReader(), os.fdopen(readable, "rb")
        loop = asyncio.get_running_loop()
        transport, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), pipe)
        try:
            await asyncio.wait_for(reader.readexactly(selection.MAX_BYTES + 1), selection.TIMEOUT)
        except asyncio.IncompleteReadError as end:
            return end.partial
        except TimeoutError:
            raise owner_timeout() from None
        finally:
            transport.close()
        raise too_large()

    async def offer(self, contents: Contents) -> None:
        manager, device = await self._up_to_date()
        self._source = None
        if contents:

            def send(media_type: str, descriptor: int) -> None:
                self.requests += media_type != selection.SECRET
                threading.Thread(target=_write_and_close, args=(contents.get(media_type, b""), descriptor)).start()

            self._source = source = manager.wayland.new(
                {0: ("sh", send), 1: ("", lambda: self._on_cancelled(source, send))}
            )
            manager.request(0, "u", source.id)
            for media_type in contents:
                source.request(0, "s", media_type)
        device.request(0, "u", self._source.id if self._source else 0)
        await self._up_to_date()

    async def is_ours(self) -> bool:
        await self._up_to_date()
        return self._source is not None

    async def until_replaced(self) -> None:
        await self._replaced.wait()

    async def _up_to_date(self) -> tuple[Proxy, Proxy]:
        async with self._connecting:
            if self._bound is None:
                self._wayland = wayland = Wayland.connect(self._environ)
                wayland.on_lost = self._replaced.set
                await wayland.roundtrip()
                manager = wayland.bind(next(filter(wayland.names_of, MANAGERS)), 2)
                self._seat = wayland.bind("wl_seat", 1)
                events: Events = {
                    0: ("u", self._on_offer),
                    1: ("u", partial(self._on_selection, "clipboard")),
                    3: ("u", partial(self._on_selection, "primary")),
                }
                device = wayland.new(events)
                manager.request(1, "uu", device.id, self._seat.id)
                self._bound = manager, device
        await self._wayland.roundtrip()
        return self._bound

    def _on_offer(self, offer: int) -> None:
        types: list[str] = []
        self._offers[offer] = self._wayland.adopt(offer, {0: ("s", types.append)}), types

    def _on_selection(self, place: ClipboardPlace, offer: int) -> None:
        before, self._current[place] = self._current[place], offer
        self._unchecked = self._unchecked - {before} | {offer}
        if before in self._offers:
            self._offers.pop(before)[0].destroy(1)

    def _on_cancelled(self, source: Proxy, send: Callable[[str, int], None]) -> None:
        # A paste that is on its way must still be answered, or its pipe would stay open for good.
        source.destroy(1)
        source.wayland.adopt(source.id, {0: ("sh", send)})
        if source is self._source:
            self._source = None
            self._replaced.set()


def _write_and_close(data: bytes, descriptor: int) -> None:
    os.set_blocking(descriptor, True)
    with suppress(OSError), os.fdopen(descriptor, "wb") as pipe:
        pipe.write(data)
