"""The screens part."""

import asyncio
import time

from msgspec.structs import replace

from agentic_desktop.imaging.encoding import cut_out, encode_aside
from agentic_desktop.imaging.opacity import opaque_parts_of
from agentic_desktop.model.desktop import Display, Encoding, Picture, Window
from agentic_desktop.model.geometry import Rect
from agentic_desktop.platforms.linux.wayland.compositor import Access, Shell
from agentic_desktop.platforms.linux.wayland.held_input import HeldInput
from agentic_desktop.platforms.linux.wayland.wire import Wayland
from agentic_desktop.sdk.parts import Screens
from agentic_desktop.sdk.refusals import layout_changed

# How long after our input its effect takes to be drawn and streamed.
FRAME_LAG_SECONDS = 0.1


class DisplayScreens(Screens):
    """Whole displays and parts of them, which need no `Shell`."""

    def __init__(self, wayland: Wayland, access: Access):
        self._wayland = wayland
        self._access = access

    async def displays(self) -> list[Display]:
        await self._wayland.roundtrip()
        return await self._access.displays()

    async def capture(self, area: Rect, encoding: Encoding) -> Picture:
        display = next((d for d in await self._access.displays() if d.shared and d.bounds.overlap(area) == area), None)
        if display is None:
            raise layout_changed()
        image, shown = await self._access.frame(display)
        return await encode_aside(cut_out(image, shown, area), area, encoding)


class WaylandScreens(DisplayScreens):
    def __init__(self, wayland: Wayland, shell: Shell, access: Access, held_input: HeldInput):
        super().__init__(wayland, access)
        self._shell = shell
        self._held_input = held_input

    async def displays(self) -> list[Display]:
        _, primary = await asyncio.gather(self._wayland.roundtrip(), self._shell.primary())
        displays = await self._access.displays()
        chosen = [display for display in displays if primary is not None and primary in display.bounds] or displays[:1]
        return [replace(display, primary=display in chosen) for display in displays]

    async def capture(self, area: Rect, encoding: Encoding) -> Picture:
        await asyncio.sleep(self._held_input.last_input + FRAME_LAG_SECONDS - time.monotonic())
        return await super().capture(area, encoding)

    async def capture_window(self, window: Window, encoding: Encoding) -> Picture:
        return await encode_aside(await self._shell.screenshot_of(window), window.bounds, encoding)

    async def opaque_parts(self, window: Window) -> tuple[Rect, ...]:
        return await opaque_parts_of(await self._shell.screenshot_of(window), window.bounds)
