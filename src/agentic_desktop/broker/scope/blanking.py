"""The parts of the screen that no picture may show."""

from collections.abc import Collection

from agentic_desktop.broker.scope.levels import Rated
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.geometry import Rect

EVERYWHERE = Rect(-(1 << 20), -(1 << 20), 1 << 21, 1 << 21)
_PARKED = -30_000


def areas_to_blank(stack: Collection[Rated]) -> tuple[Rect, ...]:
    """Closed windows, less what covers them. While there is one, the shell's too, which show titles and previews."""
    closed = [each.window for each in stack if each.is_closed and each.window.ordinary]
    areas = list(map(_when_previewed, closed)) if any(map(_may_preview, stack)) else []
    # Only the content of an ordinary window counts as opaque.
    covers: list[Rect] = []
    for each in stack:
        window = each.window
        if each.is_closed:
            areas += window.overflow
        if not window.visible:
            continue
        if each.is_closed and not window.frame.width:
            return (EVERYWHERE,)
        if each.is_closed or (closed and each.of_shell and window.frame.width):
            parts = [window.frame]
            for cover in covers:
                parts = [rest for part in parts for rest in part.without(cover)]
            areas += parts
        elif window.ordinary:
            covers.append(window.bounds)
    return tuple(areas)


def _may_preview(each: Rated) -> bool:
    """A switcher or a task bar's tooltip draws the chosen window above the others, even a minimized one."""
    window = each.window
    return each.of_shell and window.visible and window.kind in ("popup", "tooltip") and not window.senders


def _when_previewed(window: Window) -> Rect:
    """Windows moves a minimized window far off the screen, and does not say where it was."""
    return window.frame if window.frame.x > _PARKED else EVERYWHERE
