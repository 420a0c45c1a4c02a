"""Knowing a file dialog by its widgets. Titles and labels are the application's, in any language."""

import asyncio
from typing import Literal

from agentic_desktop.adapters.linux.atspi.actions import action_names
from agentic_desktop.adapters.linux.atspi.bus import Application
from agentic_desktop.adapters.linux.atspi.nodes import identifiers_of
from agentic_desktop.adapters.linux.atspi.toplevels import Toplevel
from agentic_desktop.adapters.linux.atspi.vocabulary import DIALOG, FILE_CHOOSER

Kind = Literal["gtk3", "gtk4", "nautilus", "qt", "kde", "libreoffice"]

_BY_ID: dict[str, Kind] = {
    "fileNameEdit": "qt",
    "KFileWidget": "kde",
    "ExplorerFileDialog": "libreoffice",
    "RemoteFilesDialog": "libreoffice",
}
# How far down, and among how many, a dialog's chooser is looked for.
_DEPTH, _WIDTH = 4, 40


async def kind_of(toplevel: Toplevel) -> Kind | None:
    app, level = toplevel.app, [toplevel.path]
    if toplevel.role not in (DIALOG, FILE_CHOOSER):
        # Nautilus's chooser has the actions of a view of files, without those of its main window.
        groups = await _action_groups(app, toplevel.path) if app.toolkit == "GTK" else set()
        return "nautilus" if "slot" in groups and "win" not in groups else None
    for _ in range(_DEPTH):
        if kind := next(filter(None, await asyncio.gather(*(_kind_of_widget(app, path) for path in level))), None):
            return kind
        level = [child for children in await asyncio.gather(*map(app.children, level)) for child in children][:_WIDTH]
    return None


async def _kind_of_widget(app: Application, path: str) -> Kind | None:
    if app.toolkit == "GTK":
        return "gtk4" if "item.toggle-show-hidden" in await action_names(app, path) else None
    if app.toolkit != "Qt" and await app.role(path) == FILE_CHOOSER:
        return "gtk3"
    return _BY_ID.get((await identifiers_of(app, path)).id.rpartition(".")[2])


async def _action_groups(app: Application, path: str) -> set[str]:
    return {name.partition(".")[0] for name in await action_names(app, path)}
