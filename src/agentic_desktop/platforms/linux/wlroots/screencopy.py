"""Screenshots of a display, through wlr-screencopy."""

import asyncio

from PIL import Image

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.platforms.linux.wayland.outputs import Output
from agentic_desktop.platforms.linux.wayland.wire import Wayland
from agentic_desktop.platforms.linux.wlroots.shared_memory import frame_buffer

MANAGER = "zwlr_screencopy_manager_v1"
# wl_shm's formats, as Pillow names the order of their bytes.
_BYTE_ORDERS = {0: "BGRX", 1: "BGRX", 0x34324241: "RGBX", 0x34324258: "RGBX", 0x34324742: "RGB", 0x34324752: "BGR"}
_UPSIDE_DOWN = 1
_TURNS = {1: Image.Transpose.ROTATE_270, 2: Image.Transpose.ROTATE_180, 3: Image.Transpose.ROTATE_90}
_FLIPPED = 4


class Screencopy:
    def __init__(self, wayland: Wayland):
        self._wayland = wayland
        self._manager = wayland.bind(MANAGER, 1)
        self._shared_memory = wayland.bind("wl_shm", 1)

    async def copy(self, output: Output) -> Image.Image:
        events: asyncio.Queue[tuple[int, ...] | None] = asyncio.Queue()
        frame = self._wayland.new(
            {
                0: ("uuuu", lambda *buffer: events.put_nowait(buffer)),
                1: ("u", lambda *flags: events.put_nowait(flags)),
                2: ("", lambda: events.put_nowait(())),
                3: ("", lambda: events.put_nowait(None)),
            }
        )

        async def next_event() -> tuple[int, ...]:
            if (event := await events.get()) is None:
                raise DesktopError(Code.FAILED, "The compositor could not copy the display.", "Wake it, and try again.")
            return event

        self._manager.request(0, "uiu", frame.id, 0, output.proxy.id)
        try:
            pixel_format, width, height, stride = await next_event()
            if pixel_format not in _BYTE_ORDERS:
                raise DesktopError(Code.UNSUPPORTED, "The display has over 8 bits a colour.", "Ask the user to set 8.")
            with frame_buffer(self._shared_memory, pixel_format, width, height, stride) as (buffer, read):
                frame.request(0, "u", buffer.id)
                (flags,) = await next_event()
                await next_event()
                pixels = read()
        finally:
            frame.destroy(1)
        direction = -1 if flags & _UPSIDE_DOWN else 1
        image = Image.frombytes("RGB", (width, height), pixels, "raw", _BYTE_ORDERS[pixel_format], stride, direction)
        if turn := _TURNS.get(output.transform % 4):
            image = image.transpose(turn)
        return image.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if output.transform & _FLIPPED else image
