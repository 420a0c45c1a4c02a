"""What takes the keyboard on Sway without being in its tree: launchers, and lock screens."""

import asyncio
from contextlib import suppress

from msgspec.structs import replace
from PIL import Image

from agentic_desktop.model.desktop import Display, Window
from agentic_desktop.model.geometry import Point, Rect
from agentic_desktop.platforms.linux.wayland.outputs import Outputs
from agentic_desktop.platforms.linux.wayland.wire import Wayland
from agentic_desktop.platforms.linux.wlroots.layers import LayerCanvas

DRAWN_TIMEOUT = 1.0


def cover_of(displays: list[Rect]) -> list[Window]:
    """Nothing tells where a launcher is, so it counts as being everywhere."""
    return [
        Window(
            id=f"launcher-{number}", title="", app="sway", pid=None, kind="popup", protected=True,
            bounds=area, frame=area, surface=area,
        )
        for number, area in enumerate(displays)
    ]  # fmt: skip


def x11_launchers(unlisted: list[Window], focused: Window | None) -> list[Window]:
    """One such as dmenu takes the keyboard while the tree still says that a window has it."""
    own = focused and focused.pid
    return [
        replace(each, protected=True, focused=False) for each in unlisted if each.kind != "tooltip" and each.pid != own
    ]


class LockProbe:
    """A clear pixel in the overlay layer, which only a lock screen covers.

    It stays there, since a new surface in any layer takes the keyboard from a launcher.
    """

    def __init__(self, wayland: Wayland, outputs: Outputs):
        self._wayland, self._outputs = wayland, outputs
        self._canvas = LayerCanvas(wayland, outputs)
        self._placed_for: list[Display] = []

    async def follow_displays(self) -> None:
        before, self._placed_for = self._placed_for, self._outputs.displays
        for display in set(before) - set(self._placed_for):
            await self._canvas.remove(display.id)
        for display in set(self._placed_for) - set(before):
            await self._canvas.place(display.id, Image.new("RGBA", (1, 1)), Point(display.bounds.x, display.bounds.y))

    async def is_covered(self) -> bool:
        self._canvas.when_drawn((drawn := asyncio.Event()).set)
        with suppress(TimeoutError):
            await asyncio.wait_for(drawn.wait(), DRAWN_TIMEOUT)
        await self._wayland.roundtrip()  # This process may have been the slow one.
        return not drawn.is_set()
