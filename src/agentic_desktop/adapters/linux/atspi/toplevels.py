"""Matching a desktop window to its accessible twin, and mapping that one's coordinates to the desktop."""

import asyncio
from dataclasses import dataclass

from agentic_desktop.adapters.linux.atspi.bus import ROOT, Application, RefusedError
from agentic_desktop.adapters.linux.atspi.vocabulary import ACTIVE, POPUP_ROLES, SHOWING
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Rect

_SCREEN, _WINDOW = 0, 1
# Sizes are rounded at fractional scales.
_SLACK = 2


@dataclass
class Toplevel:
    app: Application
    path: str
    role: int
    name: str
    states: int
    box: Rect | None

    @property
    def is_open_popup(self) -> bool:
        return self.role in POPUP_ROLES and bool(self.states & SHOWING)

    def to_desktop(self, box: Rect, window: Window) -> Rect | None:
        """Toolkits differ in their origin and their unit. The toplevel's own box gives both away."""
        base = self.base(window)
        if base is None or self.box is None:
            return None
        unit = base.width / self.box.width
        x, y = base.x + (box.x - self.box.x) * unit, base.y + (box.y - self.box.y) * unit
        return Rect(round(x), round(y), round(box.width * unit), round(box.height * unit))

    def base(self, window: Window) -> Rect | None:
        """Which of the window's rectangles the toplevel's box describes."""
        if (box := self.box) is None:
            return None
        rectangles = window.bounds, window.frame, window.surface
        for rectangle in rectangles:
            if (rectangle.width, rectangle.height) == (box.width, box.height):
                return rectangle
        for rectangle in rectangles:
            unit = round(rectangle.width / box.width * 20) / 20
            if max(abs(rectangle.width - box.width * unit), abs(rectangle.height - box.height * unit)) <= _SLACK * unit:
                return rectangle
        return None


async def extents(app: Application, path: str) -> Rect | None:
    # GTK 4 has no screen coordinates. The others need them, as their popups' window coordinates are their own.
    space = _WINDOW if app.toolkit == "GTK" else _SCREEN
    try:
        box = Rect(*await app.call(path, "Component", "GetExtents", "u", space))
    except RefusedError:
        return None
    return box if box.width > 0 and box.height > 0 and box.x > -(1 << 30) else None


async def toplevels_of(app: Application) -> list[Toplevel]:
    async def read(path: str) -> Toplevel | None:
        try:
            role, name, states, box = await asyncio.gather(
                app.call(path, "Accessible", "GetRole"),
                app.get(path, "Accessible", "Name"),
                app.states(path),
                extents(app, path),
            )
        except RefusedError:
            return None
        return Toplevel(app, path, role, name, states, box)

    return [toplevel for toplevel in await asyncio.gather(*map(read, await app.children(ROOT))) if toplevel]


def twin_of(window: Window, toplevels: list[Toplevel]) -> Toplevel | None:
    def likeness(toplevel: Toplevel) -> tuple[bool, ...]:
        base, box = toplevel.base(window), toplevel.box
        return (
            toplevel.name == window.title,
            base is not None,
            bool(base and box and (base.x, base.y) == (box.x, box.y)),
            bool(toplevel.states & SHOWING) == window.visible,
            bool(toplevel.states & ACTIVE) == window.focused,
        )

    ranked = sorted((toplevel for toplevel in toplevels if any(likeness(toplevel)[:2])), key=likeness, reverse=True)
    if len(ranked) > 1 and likeness(ranked[0]) == likeness(ranked[1]):
        raise DesktopError(
            Code.AMBIGUOUS, "The application has several windows that look the same.", "Give this one the focus."
        )
    return ranked[0] if ranked else None
