"""A buffer into which the compositor copies a frame."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from agentic_desktop.platforms.linux.wayland.wire import Proxy


@contextmanager
def frame_buffer(
    shared_memory: Proxy, pixel_format: int, width: int, height: int, stride: int
) -> Iterator[tuple[Proxy, Callable[[], bytes]]]:
    """The buffer, and a function that reads it."""
    wayland, size = shared_memory.wayland, height * stride
    with os.fdopen(os.memfd_create("frame"), "rb", buffering=0) as memory:
        os.ftruncate(memory.fileno(), size)
        shared_memory.request(0, "uhi", (pool := wayland.new({})).id, memory.fileno(), size)
        pool.request(0, "uiiiiu", (buffer := wayland.new({})).id, 0, width, height, stride, pixel_format)
        pool.destroy(1)
        try:
            yield buffer, lambda: os.pread(memory.fileno(), size, 0)
        finally:
            buffer.destroy(0)
