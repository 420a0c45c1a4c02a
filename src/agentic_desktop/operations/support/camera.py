"""Taking pictures of a display or a window."""

import time
from dataclasses import dataclass

from agentic_desktop.model.desktop import Display, Encoding, Picture, Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Rect
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import invalid
from agentic_desktop.operations.support import targets
from agentic_desktop.operations.support.memory import Capture
from agentic_desktop.operations.views import Captured

USUAL = Encoding("jpeg", 1920)
_THUMBNAIL = Encoding("grey", 160)
# A blinking caret changes no more of a thumbnail's pixels than this.
_CARET_PIXELS, _NOISE = 6, 4
_GLANCE_SECONDS = 0.05


@dataclass
class Camera:
    """Aimed with one reading of the displays and windows."""

    context: Context
    displays: list[Display]
    # The windows in the picture, topmost first.
    pictured: list[Window]
    display: Display | None
    window: Window | None
    area: Rect
    # The window must be pictured by itself, since the screen does not show all of it.
    apart: bool
    uncovered: bool = True

    @classmethod
    async def aimed(cls, context: Context, display_name: str | None, window_name: str | None) -> "Camera":
        if display_name is not None and window_name is not None:
            raise invalid("A capture is of a display or of a window.", "Give only one.")
        displays, stack = await context.both(context.screens.displays(), context.windows.stack())
        visible = [other for other in stack if other.visible]
        if window_name is None:
            display = targets.find_display(displays, display_name or "primary")
            targets.require_shared(displays, display.bounds)
            return cls(context, displays, visible, display, None, display.bounds, apart=False)
        window = targets.find_window(context, stack, window_name, to_read=True)
        targets.require_shared(displays, window.bounds)
        # A window's own menus are other windows, and only the screen has them too.
        # Whatever came over it meanwhile would be in a picture of the screen.
        uncovered = _is_uncovered(window, visible) and not context.policy.is_confined
        apart = not uncovered or all(window.bounds.overlap(d.bounds) != window.bounds for d in displays)
        window = targets.with_popups(window, stack)
        # A closed window could show through it.
        apart |= not window.popups and any(other.foreign and other.frame.overlap(window.bounds) for other in visible)
        return cls(context, displays, [window] if apart else visible, None, window, window.bounds, apart, uncovered)

    async def shoot(self, encoding: Encoding) -> Picture:
        if self.window and self.apart:
            try:
                return await self.context.screens.capture_window(self.window, encoding)
            except DesktopError as error:
                part = self._part_on_screen(self.window, encoding.region) if error.code == Code.UNSUPPORTED else None
                if part is None:
                    raise
                self.area, self.apart = part, False
        return await self.context.screens.capture(self.area, encoding)

    def _part_on_screen(self, window: Window, region: Rect | None) -> Rect | None:
        """Of a window that only hangs over a display's edge."""
        parts = [part for display in self.displays if (part := window.bounds.overlap(display.bounds))]
        part = max(parts, key=lambda each: each.width * each.height, default=None)
        return part if part and self.uncovered and (region is None or region.overlap(part) == region) else None

    def keep(self, picture: Picture, encoding: Encoding) -> Captured:
        """So that the agent can point into it."""
        area = encoding.region or self.area
        display, window = (subject.id if subject else None for subject in (self.display, self.window))
        size = picture.width, picture.height
        kept = Capture(area, *size, self.displays, self.pictured, display=display, window=window)
        return Captured(
            capture=self.context.memory.keep_capture(kept),
            width=picture.width,
            height=picture.height,
            area=area,
            scale=round(picture.width / area.width, 4),
            display=display,
            window=window,
            format="png" if encoding.format == "png" else "jpeg",
            blanked=tuple(filter(None, map(area.overlap, picture.blanked))),
            image=picture.data,
        )

    async def until_still(self, seconds: float, patience: float) -> bool:
        """Whether the picture stayed the same for that long before patience ran out."""
        end, since, reference = time.monotonic() + patience, time.monotonic(), await self.shoot(_THUMBNAIL)
        while time.monotonic() < since + seconds:
            if time.monotonic() >= end:
                return False
            await self.context.sleep(_GLANCE_SECONDS)
            if _differ(reference, now := await self.shoot(_THUMBNAIL)):
                since, reference = time.monotonic(), now
        return True


def _differ(one: Picture, other: Picture) -> bool:
    if len(one.data) != len(other.data):
        return True
    pairs = zip(one.data, other.data, strict=True)
    return one.data != other.data and sum(abs(a - b) > _NOISE for a, b in pairs) > _CARET_PIXELS


def _is_uncovered(window: Window, visible: list[Window]) -> bool:
    if not window.visible:
        return False
    above = visible[: visible.index(window)]
    strangers = (other for other in above if other.kind not in ("popup", "tooltip") or other.pid != window.pid)
    return not any(other.frame.overlap(window.bounds) for other in strangers)
