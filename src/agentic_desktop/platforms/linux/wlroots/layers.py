"""Images above all windows, through the layer shell, which KWin has too."""

import os
from collections.abc import Callable

from PIL import Image

from agentic_desktop.model.geometry import Point
from agentic_desktop.platforms.linux.wayland.outputs import Outputs
from agentic_desktop.platforms.linux.wayland.wire import Proxy, Wayland

SHELL = "zwlr_layer_shell_v1"
_OVERLAY, _TOP_LEFT, _IGNORING_PANELS, _ARGB = 3, 1 | 4, -1, 0
_SET_SIZE, _SET_ANCHOR, _SET_EXCLUSIVE_ZONE, _SET_MARGIN, _ACK_CONFIGURE, _DESTROY = 0, 1, 2, 3, 6, 7
_ATTACH, _FRAME, _SET_INPUT_REGION, _COMMIT = 1, 3, 5, 6
# By this name KWin knows a window that must not get the focus.
_NAMESPACE = "on-screen-display"


class LayerCanvas:
    def __init__(self, wayland: Wayland, outputs: Outputs):
        self._wayland = wayland
        self._outputs = outputs
        self._compositor, self._shell = wayland.bind("wl_compositor", 1), wayland.bind(SHELL, 1)
        self._shared_memory = wayland.bind("wl_shm", 1)
        # By name, each object and the request that destroys it.
        self._shown: dict[str, list[tuple[Proxy, int]]] = {}

    async def place(self, name: str, image: Image.Image, at: Point) -> None:
        await self.remove(name)
        middle = Point(at.x + image.width // 2, at.y + image.height // 2)
        display = next((d for point in (at, middle) for d in self._outputs.displays if point in d.bounds), None)
        if not (display and (output := self._outputs.output_of(display))):
            return
        wayland = self._wayland
        self._compositor.request(0, "u", (surface := wayland.new({})).id)
        self._compositor.request(1, "u", (nothing := wayland.new({})).id)
        surface.request(_SET_INPUT_REGION, "u", nothing.id)
        nothing.destroy(0)
        buffer = self._buffer_of(image)

        def configured(serial: int) -> None:
            layer.request(_ACK_CONFIGURE, "u", serial)
            surface.request(_ATTACH, "uii", buffer.id, 0, 0)
            surface.request(_COMMIT)

        layer = wayland.new({0: ("u", configured)})
        self._shown[name] = [(layer, _DESTROY), (surface, 0), (buffer, 0)]
        self._shell.request(0, "uuuus", layer.id, surface.id, output.proxy.id, _OVERLAY, _NAMESPACE)
        layer.request(_SET_SIZE, "uu", *image.size)
        layer.request(_SET_ANCHOR, "u", _TOP_LEFT)
        layer.request(_SET_EXCLUSIVE_ZONE, "i", _IGNORING_PANELS)
        layer.request(_SET_MARGIN, "iiii", at.y - display.bounds.y, 0, 0, at.x - display.bounds.x)
        surface.request(_COMMIT)
        await wayland.roundtrip()

    async def remove(self, name: str) -> None:
        for proxy, destructor in self._shown.pop(name, ()):
            proxy.destroy(destructor)

    def when_drawn(self, callback: Callable[[], None]) -> None:
        """Call it as the compositor next draws each image, which it does not while that is covered."""
        for _, (surface, _), _ in self._shown.values():
            surface.request(_FRAME, "u", self._wayland.new({0: ("", callback)}).id)
            surface.request(_COMMIT)

    def _buffer_of(self, image: Image.Image) -> Proxy:
        with os.fdopen(os.memfd_create("drawing"), "wb", buffering=0) as memory:
            size = memory.write(image.convert("RGBa").tobytes("raw", "BGRa"))
            self._shared_memory.request(0, "uhi", (pool := self._wayland.new({})).id, memory.fileno(), size)
        pool.request(0, "uiiiiu", (buffer := self._wayland.new({})).id, 0, *image.size, 4 * image.width, _ARGB)
        pool.destroy(1)
        return buffer
