"""Frames from the portal's PipeWire streams."""

import ctypes
import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_int,
    c_int32,
    c_int64,
    c_size_t,
    c_uint32,
    c_void_p,
)
from typing import Any

from PIL import Image

from agentic_desktop.imaging.encoding import from_bgrx
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.platforms.linux.native import load


class _Chunk(Structure):
    _fields_ = (("offset", c_uint32), ("size", c_uint32), ("stride", c_int32), ("flags", c_int32))


class _Data(Structure):
    _fields_ = (
        ("type_and_flags", c_uint32 * 2),
        ("fd", c_int64),
        ("map_offset", c_uint32),
        ("max_size", c_uint32),
        ("data", c_void_p),
        ("chunk", POINTER(_Chunk)),
    )


class _Header(Structure):
    _fields_ = (("flags_and_offset", c_uint32 * 2), ("nanoseconds", c_int64))


class _Meta(Structure):
    _fields_ = (("type", c_uint32), ("size", c_uint32), ("data", POINTER(_Header)))


class _Buffer(Structure):
    _fields_ = (("counts", c_uint32 * 2), ("metas", POINTER(_Meta)), ("datas", POINTER(_Data)))


_OnParam = CFUNCTYPE(None, c_void_p, c_uint32, c_void_p)
_OnBuffer = CFUNCTYPE(None, c_void_p, c_void_p)
_OnProcess = CFUNCTYPE(None, c_void_p)


class _StreamEvents(Structure):
    _fields_ = (
        ("version", c_uint32),
        ("unused", c_void_p * 4),
        ("param_changed", _OnParam),
        ("add_buffer", c_void_p),
        ("remove_buffer", _OnBuffer),
        ("process", _OnProcess),
        ("drained", c_void_p),
    )


_pw = load(
    "libpipewire-0.3.so.0",
    pw_init=(None, c_void_p, c_void_p),
    pw_thread_loop_new=(c_void_p, c_char_p, c_void_p),
    pw_thread_loop_get_loop=(c_void_p, c_void_p),
    pw_thread_loop_start=(c_int, c_void_p),
    pw_thread_loop_stop=(None, c_void_p),
    pw_thread_loop_destroy=(None, c_void_p),
    pw_thread_loop_lock=(None, c_void_p),
    pw_thread_loop_unlock=(None, c_void_p),
    pw_context_new=(c_void_p, c_void_p, c_void_p, c_size_t),
    pw_context_connect_fd=(c_void_p, c_void_p, c_int, c_void_p, c_size_t),
    pw_context_destroy=(None, c_void_p),
    pw_properties_new_string=(c_void_p, c_char_p),
    pw_stream_new=(c_void_p, c_void_p, c_char_p, c_void_p),
    pw_stream_add_listener=(None, c_void_p, c_void_p, c_void_p, c_void_p),
    pw_stream_connect=(c_int, c_void_p, c_int, c_uint32, c_int, c_void_p, c_uint32),
    pw_stream_set_active=(c_int, c_void_p, c_bool),
    pw_stream_dequeue_buffer=(c_void_p, c_void_p),
    pw_stream_queue_buffer=(c_int, c_void_p, c_void_p),
)

# Numbers from spa/utils/type.h, spa/param/param.h and spa/param/format.h.
_ID, _INT, _FRACTION, _OBJECT, _CHOICE = 3, 4, 11, 15, 19
_RANGE, _ENUM = 1, 3
_FORMAT_OBJECT, _BUFFERS_OBJECT, _META_OBJECT = 0x40003, 0x40004, 0x40005
_ENUM_FORMAT, _FORMAT, _BUFFERS, _META = 3, 4, 5, 6
_MEDIA_TYPE, _MEDIA_SUBTYPE, _PIXEL_FORMAT, _SIZE, _MAX_FRAMERATE = 1, 2, 0x20001, 0x20003, 0x20005
_VIDEO, _RAW, _BGRX, _BGRA = 2, 1, 8, 12
_BUFFER_COUNT, _META_TYPE, _META_SIZE, _HEADER, _HEADER_BYTES = 1, 1, 2, 1, 32
_INPUT, _AUTOCONNECT, _MAP_BUFFERS, _CORRUPTED = 0, 1, 4, 1
# Each frame costs the compositor a copy from the GPU, whether or not anyone looks at it.
FRAMES_A_SECOND = 30
# A frame with an old time that nothing has replaced for this long is of a screen that has not changed since.
_REPLACED_SECONDS = 1.5


def _pod(kind: int, *words: int) -> bytes:
    return struct.pack(f"={2 + len(words)}I", 4 * len(words), kind, *words) + bytes(4 * (len(words) % 2))


def _object(kind: int, parameter: int, properties: dict[int, bytes]) -> bytes:
    body = b"".join(struct.pack("=II", key, 0) + value for key, value in properties.items())
    return struct.pack("=4I", 8 + len(body), _OBJECT, kind, parameter) + body


# Offering no modifier gets memory that can be mapped, rather than the GPU's.
_WANTED_FORMAT = {
    _MEDIA_TYPE: _pod(_ID, _VIDEO),
    _MEDIA_SUBTYPE: _pod(_ID, _RAW),
    _PIXEL_FORMAT: _pod(_CHOICE, _ENUM, 0, 4, _ID, _BGRX, _BGRX, _BGRA),
    _MAX_FRAMERATE: _pod(_CHOICE, _RANGE, 0, 8, _FRACTION, FRAMES_A_SECOND, 1, 1, 1, FRAMES_A_SECOND, 1),
}
_PARAMETERS = (c_char_p * 3)(
    _object(_FORMAT_OBJECT, _ENUM_FORMAT, _WANTED_FORMAT),
    # With fewer, holding on to one stalls the stream.
    _object(_BUFFERS_OBJECT, _BUFFERS, {_BUFFER_COUNT: _pod(_INT, 4)}),
    _object(_META_OBJECT, _META, {_META_TYPE: _pod(_ID, _HEADER), _META_SIZE: _pod(_INT, _HEADER_BYTES)}),
)


class Streams:
    """A frame comes when the screen changes and when a stream resumes, so a running stream's newest one is current."""

    def __init__(self, descriptor: int, nodes: list[int]):
        _pw.pw_init(None, None)
        self._loop = _pw.pw_thread_loop_new(b"frames", None)
        self._context = _pw.pw_context_new(_pw.pw_thread_loop_get_loop(self._loop), None, 0)
        core = self._context and _pw.pw_context_connect_fd(self._context, descriptor, None, 0)
        if not core:
            raise DesktopError(Code.FAILED, "PipeWire refused the connection.", "Check that it is running.")
        self._streams = {node: _Stream(core, node) for node in nodes}
        _pw.pw_thread_loop_start(self._loop)

    def newest(self, node: int) -> Image.Image | None:
        if not self._streams:
            return None
        with self._locked():
            return self._streams[node].copy()

    def set_paused(self, paused: bool) -> None:
        if self._streams:
            with self._locked():
                for stream in self._streams.values():
                    stream.set_paused(paused)

    def has_started(self, node: int) -> bool:
        return node in self._streams and self._streams[node].has_started

    def close(self) -> None:
        _pw.pw_thread_loop_stop(self._loop)
        _pw.pw_context_destroy(self._context)
        _pw.pw_thread_loop_destroy(self._loop)
        self._streams = {}

    @contextmanager
    def _locked(self) -> Iterator[None]:
        _pw.pw_thread_loop_lock(self._loop)
        try:
            yield
        finally:
            _pw.pw_thread_loop_unlock(self._loop)


class _Stream:
    """Keeps the newest buffer from the compositor, and copies pixels only when asked."""

    def __init__(self, core: int, node: int):
        self._size = (0, 0)
        self._held: int | None = None
        self._paused_at = self._resumed_at = 0.0
        self.has_started = False
        role = _pw.pw_properties_new_string(b"media.type=Video media.category=Capture media.role=Screen")
        self._stream = _pw.pw_stream_new(core, b"agentic-desktop-layer", role)
        self._events = _StreamEvents(
            param_changed=_OnParam(self._on_param),
            remove_buffer=_OnBuffer(self._on_removed),
            process=_OnProcess(self._on_process),
        )
        self._hook = (c_void_p * 8)()
        _pw.pw_stream_add_listener(self._stream, self._hook, ctypes.byref(self._events), None)
        _pw.pw_stream_connect(self._stream, _INPUT, node, _AUTOCONNECT | _MAP_BUFFERS, _PARAMETERS, len(_PARAMETERS))

    def copy(self) -> Image.Image | None:
        if self._held is None or self._predates_pause(self._held):
            return None
        plane = _first_plane(self._held)
        chunk = plane.chunk.contents
        pixels: Any = (ctypes.c_char * (plane.max_size - chunk.offset)).from_address(plane.data + chunk.offset)
        return from_bgrx(pixels, *self._size, chunk.stride)

    def set_paused(self, paused: bool) -> None:
        """No frame from before a pause is kept."""
        if self.has_started:
            self._on_process(0)
            if self._held:
                _pw.pw_stream_queue_buffer(self._stream, self._held)
            self._held = None
            _pw.pw_stream_set_active(self._stream, not paused)
            now = time.monotonic()
            self._paused_at, self._resumed_at = now if paused else self._paused_at, now

    def _predates_pause(self, buffer: int) -> bool:
        """The last frame from before a pause may come again after it, ahead of a new one."""
        taken = _time_of(buffer)
        is_old = taken is not None and taken < (self._paused_at + self._resumed_at) / 2
        return is_old and time.monotonic() < self._resumed_at + _REPLACED_SECONDS

    def _on_param(self, _: int, parameter: int, pod: int | None) -> None:
        if parameter == _FORMAT and pod:
            self._size = _size_in(ctypes.string_at(pod + 8, c_uint32.from_address(pod).value))

    def _on_removed(self, _: int, buffer: int) -> None:
        if buffer == self._held:
            self._held = None

    def _on_process(self, _: int) -> None:
        while buffer := _pw.pw_stream_dequeue_buffer(self._stream):
            plane = _first_plane(buffer)
            if plane.data and plane.chunk.contents.size and not plane.chunk.contents.flags & _CORRUPTED:
                buffer, self._held, self.has_started = self._held, buffer, True
            if buffer:
                _pw.pw_stream_queue_buffer(self._stream, buffer)


def _first_plane(buffer: int) -> Any:
    return POINTER(_Buffer).from_address(buffer).contents.datas.contents


def _time_of(buffer: int) -> float | None:
    """By the monotonic clock, if the compositor says."""
    contents = POINTER(_Buffer).from_address(buffer).contents
    headers = (meta.data.contents for meta in contents.metas[: contents.counts[0]] if meta.type == _HEADER)
    return next((header.nanoseconds / 1e9 for header in headers), None)


def _size_in(video_format: bytes) -> tuple[int, int]:
    at = 8
    while at < len(video_format):
        key, _, size, kind = struct.unpack_from("=4I", video_format, at)
        if key == _SIZE:
            return struct.unpack_from("=2I", video_format, at + (32 if kind == _CHOICE else 16))
        at += 16 + size + -size % 8
    return 0, 0
