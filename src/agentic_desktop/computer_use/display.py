"""One display as a model sees it: in the pixels of a scaled screenshot."""

import base64
from collections.abc import Sequence
from typing import Any

from agentic_desktop.clients.python import Desktop
from agentic_desktop.model.geometry import Point
from agentic_desktop.model.keys import parse_chord
from agentic_desktop.operations.batch import MAX_STEPS
from agentic_desktop.operations.results import Captured

# No display's screenshot then exceeds what Anthropic's API takes without shrinking it, down to a ratio of 5 to 4.
MAX_SIZE = 1200
# What a call may take beyond the time that it is asked to last.
_SPARE_SECONDS = 30
Step = dict[str, Any]


class ScaledDisplay:
    def __init__(self, desktop: Desktop, display: str | None, max_size: int):
        self.desktop = desktop
        self._display, self._max_size = display, max_size
        self._last: Captured | None = None

    def screenshot(self) -> str:
        """A PNG in Base64. Points are in its pixels from now on."""
        self._last = self.desktop.screen.capture(display=self._display, max_size=self._max_size, format="png")
        return base64.b64encode(self._last.image).decode()

    def zoom(self, left: int, top: int, right: int, bottom: int) -> str:
        """That part of the screenshot, at the display's own resolution."""
        scale, (x, y) = self._shown().scale, self._on_display((left, top), inset=0)
        region = round(x), round(y), max(1, round((right - left) / scale)), max(1, round((bottom - top) / scale))
        part = self.desktop.screen.capture(display=self._id, region=region, max_size=self._max_size, format="png")
        return base64.b64encode(part.image).decode()

    def at(self, point: Sequence[int] | None) -> dict[str, Any]:
        """The arguments that name a point of the screenshot. None is where the pointer last went."""
        if point is None:
            return {}
        x, y = self._on_display(point)
        return {"display": self._id, "x": x, "y": y}

    def pointer(self) -> Point:
        at, shown = self.desktop.mouse.position(), self._shown()
        return Point(int((at.x - shown.area.x + 0.5) * shown.scale), int((at.y - shown.area.y + 0.5) * shown.scale))

    def drag(self, path: Sequence[Sequence[int]], modifiers: Sequence[str]) -> None:
        if len(path) == 2:
            start, end = map(self._on_display, path)
            self.desktop.mouse.drag(display=self._id, from_=start, to=end, modifiers=modifiers)
            return
        room = MAX_STEPS - 2 * len(modifiers) - 2
        between = path[1:-1][:: -(-len(path) // (room - 1))]
        moves = [{"operation": "mouse move", **self.at(point)} for point in (*between, path[-1])]
        self.holding(modifiers, [{"operation": "mouse down", **self.at(path[0])}, *moves, {"operation": "mouse up"}])

    def hold(self, chord: str, seconds: float) -> None:
        wait = {"operation": "wait time", "seconds": seconds, "timeout": seconds + _SPARE_SECONDS}
        self.holding([key.name for key in parse_chord(chord)], [wait], seconds)

    def holding(self, keys: Sequence[str], steps: list[Step], seconds: float = 0) -> None:
        """Run the steps with the keys down. As one batch, a failure or a stop releases them."""
        down = [{"operation": "keyboard down", "key": key} for key in keys]
        up = [{"operation": "keyboard up", "key": key} for key in reversed(keys)]
        self.desktop.batch(steps=[*down, *steps, *up], timeout=seconds + _SPARE_SECONDS)

    def wait(self, seconds: float) -> None:
        if seconds > 0:
            self.desktop.wait.time(seconds, timeout=seconds + _SPARE_SECONDS)

    @property
    def _id(self) -> str | None:
        return self._shown().display

    def _shown(self) -> Captured:
        if self._last is None:
            self.screenshot()
        assert self._last is not None
        return self._last

    def _on_display(self, point: Sequence[int], inset: float = 0.5) -> tuple[float, float]:
        shown, (x, y) = self._shown(), point
        return (x + inset) * shown.area.width / shown.width, (y + inset) * shown.area.height / shown.height
