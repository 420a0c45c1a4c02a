"""Finding the elements that make up a desktop window."""

from dataclasses import dataclass

from agentic_desktop.adapters.linux.atspi.bus import GNOME_SHELL, Application, RefusedError
from agentic_desktop.adapters.linux.atspi.registry import Registry
from agentic_desktop.adapters.linux.atspi.toplevels import Toplevel, extents, toplevels_of, twin_of
from agentic_desktop.adapters.linux.atspi.vocabulary import SHOWING
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.geometry import Rect

_SHELL_DEPTH = 4


@dataclass
class Twin:
    toplevel: Toplevel
    # A context menu is a toplevel of its own, and belongs to the window that has the focus.
    popups: list[str]

    @property
    def root(self) -> str:
        return self.toplevel.path


async def find_twin(registry: Registry, window: Window) -> Twin | None:
    try:
        toplevels = await toplevels_of_process(registry, window)
        if (twin := await _among(toplevels, window)) is None:
            return None
        if twin.app.toolkit == "Chromium":  # This is what makes it expose web content.
            await twin.app.call(twin.path, "Accessible", "GetAttributes")
    except RefusedError:
        return None
    popups = [other.path for other in toplevels if window.focused and other.app is twin.app and other.is_open_popup]
    return Twin(twin, popups)


async def twin_in(app: Application, window: Window) -> Toplevel | None:
    return await _among(await toplevels_of(app), window)


async def _among(toplevels: list[Toplevel], window: Window) -> Toplevel | None:
    for toplevel in toplevels:
        if toplevel.app.toolkit == GNOME_SHELL:
            return None if window.ordinary else await _part_of_shell(toplevel, window)
    return twin_of(window, toplevels)


async def toplevels_of_process(registry: Registry, window: Window) -> list[Toplevel]:
    if apps := await registry.of_process(window.pid):
        return [toplevel for app in apps for toplevel in await toplevels_of(app)]
    found = []
    for app in await registry.behind_proxies(window.pid):
        toplevels = await toplevels_of(app)
        # With no process id to go by, it takes both the title and the size.
        if any(toplevel.name == window.title and toplevel.fits(window) for toplevel in toplevels):
            found += toplevels
    return found


async def _part_of_shell(stage: Toplevel, window: Window) -> Toplevel | None:
    """GNOME Shell is one toplevel. A part of it is known by its name, or else by its box."""
    app, level = stage.app, [stage.path]
    for _ in range(_SHELL_DEPTH):
        children = [child for path in level for child in await app.children(path)]
        level = [child for child in children if await app.states(child) & SHOWING]
        for path in level:
            name = await app.get(path, "Accessible", "Name")
            box: Rect | None = await extents(app, path)
            if name == window.title if window.title else box == window.bounds:
                return Toplevel(app, path, stage.role, name, stage.states, window.bounds)
    return None
