"""Recognizing containers that show controls which their toolkit leaves out of the tree."""

import asyncio
from contextlib import suppress

from agentic_desktop.platforms.linux.atspi.bus import QT, Application, RefusedError
from agentic_desktop.platforms.linux.atspi.nodes import Node
from agentic_desktop.platforms.linux.atspi.toplevels import extents
from agentic_desktop.platforms.linux.atspi.vocabulary import FILLER, LIST, POPUP_MENU, SHOWING

_GROUPING = 99
_LOWEST_ROW, _MOST_ROWS = 30, 30


async def lacks_controls(app: Application, node: Node, children: list[str]) -> bool:
    with suppress(RefusedError):
        if app.toolkit == QT and node.role == FILLER and len(children) == 1 and node.states & SHOWING:
            # KDE's tabbed dialogs, such as a file's properties, keep their pages beside an empty view.
            return str(await app.get(node.path, "Accessible", "AccessibleId")).endswith("KPageTabbedView")
        if app.toolkit == QT and node.role == POPUP_MENU and node.states & SHOWING:
            # An action in several menus has one object, with its state and place in the first that was read.
            return any(parent != node.path for parent in await asyncio.gather(*map(app.parent, children)))
        if app.toolkit == "GTK" and node.role == LIST and len(children) <= _MOST_ROWS and node.states & SHOWING:
            return await _lacks_a_row(app, node.path, children)
    return False


async def _lacks_a_row(app: Application, path: str, rows: list[str]) -> bool:
    """libadwaita leaves a row with a spin button out of a group of settings, whose list is as high as its rows."""
    if await app.role(await app.parent(await app.parent(await app.parent(path)))) != _GROUPING:
        return False
    whole, *boxes = await asyncio.gather(*(extents(app, each) for each in (path, *rows)))
    return whole is not None and whole.height - sum(box.height for box in boxes if box) >= _LOWEST_ROW + len(rows)
