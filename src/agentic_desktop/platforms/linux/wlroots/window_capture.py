"""Screenshots of a window by itself, through ext-image-copy-capture."""

import asyncio
import os
from contextlib import closing
from functools import partial

from PIL import Image

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.platforms.linux.hints import BRING_FORWARD
from agentic_desktop.platforms.linux.wayland.wire import Proxy, Wayland
from agentic_desktop.platforms.linux.wlroots.shared_memory import frame_buffer

_LIST, _COPIER = "ext_foreign_toplevel_list_v1", "ext_image_copy_capture_manager_v1"
_SOURCES = "ext_foreign_toplevel_image_capture_source_manager_v1"
TIMEOUT = 3.0
# wl_shm's formats, the best first, as Pillow names them and the order of their bytes.
_FORMATS = {0: ("RGBA", "BGRA"), 0x34324241: ("RGBA", "RGBA"), 1: ("RGB", "BGRX"), 0x34324258: ("RGB", "RGBX")}
_IDENTIFIER = 4
_SIZE, _FORMAT, _DONE, _STOPPED = 0, 1, 4, 5
_READY, _FAILED = 3, 4
_ATTACH, _DAMAGE, _CAPTURE = 1, 2, 3


def is_offered(wayland: Wayland) -> bool:
    return all(map(wayland.names_of, (_LIST, _SOURCES, _COPIER)))


async def screenshot_of(wayland: Wayland, identifier: str | None) -> Image.Image:
    if not (identifier and is_offered(wayland)):
        raise DesktopError(Code.UNSUPPORTED, "This compositor cannot capture a window that is covered.", BRING_FORWARD)
    # The end of a connection frees all that was made on it, however this call ends.
    with closing(Wayland.connect(os.environ)) as own:
        try:
            async with asyncio.timeout(TIMEOUT):
                await own.roundtrip()
                return await _copy(own, await _handle_of(own, identifier))
        except TimeoutError:
            raise _no_frame() from None


async def _handle_of(wayland: Wayland, identifier: str) -> int:
    handles: dict[str, int] = {}

    def follow(handle: int) -> None:
        wayland.adopt(handle, {_IDENTIFIER: ("s", lambda name: handles.setdefault(name, handle))})

    wayland.bind(_LIST, 1, {0: ("u", follow)})
    await wayland.roundtrip()
    if identifier not in handles:
        raise _no_frame()
    return handles[identifier]


async def _copy(wayland: Wayland, handle: int) -> Image.Image:
    outcomes: asyncio.Queue[bool] = asyncio.Queue()
    succeed, fail = partial(outcomes.put_nowait, True), partial(outcomes.put_nowait, False)
    size, formats = [0, 0], set[int]()

    def note_size(width: int, height: int) -> None:
        size[:] = width, height

    sources, copier, memory = (wayland.bind(name, 1) for name in (_SOURCES, _COPIER, "wl_shm"))
    sources.request(0, "uu", (source := wayland.new({})).id, handle)
    session = wayland.new(
        {_SIZE: ("uu", note_size), _FORMAT: ("u", formats.add), _DONE: ("", succeed), _STOPPED: ("", fail)}
    )
    copier.request(0, "uuu", session.id, source.id, 0)
    if not await outcomes.get() or not all(size) or not formats & _FORMATS.keys():
        raise _no_frame()
    (width, height), pixel_format = size, next(each for each in _FORMATS if each in formats)
    with frame_buffer(memory, pixel_format, width, height, 4 * width) as (buffer, read):
        if not await _filled(session, buffer, width, height):
            raise _no_frame()
        mode, order = _FORMATS[pixel_format]
        return Image.frombytes(mode, (width, height), read(), "raw", order)


async def _filled(session: Proxy, buffer: Proxy, width: int, height: int) -> bool:
    outcomes: asyncio.Queue[bool] = asyncio.Queue()
    events = {_READY: ("", partial(outcomes.put_nowait, True)), _FAILED: ("", partial(outcomes.put_nowait, False))}
    session.request(0, "u", (frame := session.wayland.new(events)).id)
    frame.request(_ATTACH, "u", buffer.id)
    frame.request(_DAMAGE, "iiii", 0, 0, width, height)
    frame.request(_CAPTURE)
    return await outcomes.get()


def _no_frame() -> DesktopError:
    return DesktopError(Code.UNSUPPORTED, "The compositor gave no screenshot of that window.", BRING_FORWARD)
