"""Access with no portal in between."""

from collections.abc import Collection
from functools import cached_property

from PIL import Image

from agentic_desktop.model.desktop import Display
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Rect
from agentic_desktop.platforms.linux.wayland.assembly import WaylandContext
from agentic_desktop.platforms.linux.wayland.compositor import Devices
from agentic_desktop.platforms.linux.wlroots import screencopy
from agentic_desktop.platforms.linux.wlroots.devices import VirtualDevices
from agentic_desktop.sdk.refusals import layout_changed
from agentic_desktop.sdk.strokes import Stroke

NO_CAPTURE = "The compositor has no screencopy protocol."


class DirectAccess:
    def __init__(self, context: WaylandContext):
        self._context = context
        self.can_capture = bool(context.wayland.names_of(screencopy.MANAGER))
        self._screencopy = screencopy.Screencopy(context.wayland) if self.can_capture else None

    @cached_property
    def _devices(self) -> VirtualDevices:
        return VirtualDevices(self._context.wayland, self._context.outputs, self._context.keymap)

    async def devices_without_prompt(self) -> Devices | None:
        return self._devices

    async def begin(self) -> None:
        await self._devices.flush()

    async def displays(self) -> list[Display]:
        return self._context.outputs.displays

    async def devices(self) -> Devices:
        return self._devices

    def pause_frames(self) -> None:
        """Frames are copied only on request."""

    async def frame(self, display: Display) -> tuple[Image.Image, Rect]:
        if self._screencopy is None:
            raise DesktopError(Code.UNSUPPORTED, NO_CAPTURE, "Use `inspect`.")
        output = self._context.outputs.output_of(display)
        if output is None:
            raise layout_changed()
        return await self._screencopy.copy(output), display.bounds

    @property
    def max_per_burst(self) -> int:
        return self._devices.spare_keys.max_per_burst

    def leave_alone(self, keysym_names: Collection[str], keycodes: Collection[int]) -> None:
        self._devices.spare_keys.leave_alone(keysym_names, keycodes)

    def sync_keymap(self, group: int) -> None:
        self._devices.sync_keymap(group)

    def assign(self, symbol: int) -> Stroke:
        return self._devices.spare_keys.assign(symbol)
