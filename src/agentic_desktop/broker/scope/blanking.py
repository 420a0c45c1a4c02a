"""The parts of the screen that no picture may show."""

from collections.abc import Collection

from agentic_desktop.broker.scope.levels import Rated
from agentic_desktop.model.geometry import Rect

EVERYWHERE = Rect(-(1 << 20), -(1 << 20), 1 << 21, 1 << 21)


def areas_to_blank(stack: Collection[Rated]) -> tuple[Rect, ...]:
    """Closed windows, less what covers them. While there is one, the shell's too, which show titles and previews."""
    any_closed = any(each.is_closed and each.window.ordinary for each in stack)
    areas: list[Rect] = []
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
        if each.is_closed or (any_closed and each.of_shell and window.frame.width):
            parts = [window.frame]
            for cover in covers:
                parts = [rest for part in parts for rest in part.without(cover)]
            areas += parts
        elif window.ordinary:
            covers.append(window.bounds)
    return tuple(areas)
