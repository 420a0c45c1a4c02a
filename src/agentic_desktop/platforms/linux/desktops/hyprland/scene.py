"""Hyprland's windows and layers as a stack. It has no popups of Wayland applications in it."""

import os

from msgspec import Struct

from agentic_desktop.model.desktop import Window, WindowKind
from agentic_desktop.model.geometry import Rect
from agentic_desktop.platforms.linux.freedesktop.programs import Programs

Box = tuple[float, float, float, float]
_MINIMIZED, _SPECIAL = "special:minimized", "special:"
_BACKGROUND, _BOTTOM, _TOP, _OVERLAY = range(4)
_WHOLE_DISPLAY = 2
_UNMANAGED = "popup", "tooltip"
# More than the tabs above a group take with any likely font.
_TABS_HEIGHT = 60


class Client(Struct, kw_only=True):
    id: str
    title: str
    app: str
    pid: int
    box: Box
    workspace: str
    monitor: str | None = None
    hidden: bool
    floating: bool
    pinned: bool
    xwayland: bool
    fullscreen: int
    over_fullscreen: bool
    grouped: bool


class Layer(Struct, kw_only=True):
    id: str
    app: str
    pid: int
    level: int
    box: Box
    takes_keys: bool
    monitor: str | None = None


class Monitor(Struct):
    name: str
    box: Box
    # The one that it shows, and a special one over that.
    workspaces: list[str]


class Scene(Struct, kw_only=True):
    focus: str | None = None
    border: int
    # From the bottom up, among their like.
    windows: list[Client]
    layers: list[Layer]
    monitors: list[Monitor]

    def stack(self, programs: Programs, in_x11: list[Window]) -> list[Window]:
        """`in_x11` are the windows as Xwayland lists them."""
        layers = [each for each in reversed(self.layers) if each.pid != os.getpid()]
        clients = sorted(self.windows, key=_height)[::-1]
        filled = {each.monitor for each in clients if each.fullscreen == _WHOLE_DISPLAY and self._is_shown(each)}

        def at_level(level: int) -> list[Window]:
            return [self._layer(each, each.monitor not in filled) for each in layers if each.level == level]

        windows = [self._window(each, programs, _is_menu(each, in_x11)) for each in clients]
        return [*at_level(_OVERLAY), *at_level(_TOP), *windows, *at_level(_BOTTOM), *at_level(_BACKGROUND)]

    def _is_shown(self, client: Client) -> bool:
        return not client.hidden and any(client.workspace in monitor.workspaces for monitor in self.monitors)

    def _display(self, name: str | None) -> tuple[Rect, ...]:
        return tuple(_rect(monitor.box) for monitor in self.monitors if monitor.name == name)

    def _window(self, client: Client, programs: Programs, is_menu: bool) -> Window:
        bounds, pid, is_focused = _rect(client.box), client.pid if client.pid > 0 else None, client.id == self.focus
        frame = bounds if client.fullscreen == _WHOLE_DISPLAY else bounds.grown(*[self.border] * 4)
        overflow = self._display(client.monitor) if is_focused and not client.xwayland else ()
        if client.grouped and any(client.workspace in monitor.workspaces for monitor in self.monitors):
            overflow += (Rect(frame.x, frame.y - _TABS_HEIGHT, frame.width, _TABS_HEIGHT),)
        is_minimized = client.workspace == _MINIMIZED
        return Window(
            id=client.id,
            title=client.title,
            app=client.app.lower(),
            pid=pid,
            kind="popup" if is_menu else "normal",
            focused=is_focused,
            visible=self._is_shown(client),
            protected=programs.is_protected(client.app, pid),
            state="minimized" if is_minimized else "maximized" if client.fullscreen else "normal",
            workspace=None if is_minimized or client.pinned else client.workspace,
            bounds=bounds,
            frame=frame,
            surface=bounds,
            overflow=overflow,
            opaque=(),  # A rule can make it translucent, and neither a list nor its own pixels tell.
        )

    def _layer(self, layer: Layer, is_uncovered: bool) -> Window:
        """Any of them may hold our tray item, a menu that ends the session, or a prompt for a password."""
        box = _rect(layer.box)
        spans = [
            (box.width >= each.width * 0.9, box.height >= each.height * 0.9) for each in self._display(layer.monitor)
        ]
        kind: WindowKind = "panel" if (True, False) in spans or (False, True) in spans else "tooltip"
        if layer.takes_keys:
            kind = "popup"
        elif layer.level == _BACKGROUND or (layer.level == _BOTTOM and (True, True) in spans):
            kind = "desktop"
        return Window(
            id=layer.id,
            title="",
            app=layer.app.lower(),
            pid=layer.pid if layer.pid > 0 else None,
            kind=kind,
            visible=is_uncovered or layer.level == _OVERLAY or layer.takes_keys,
            protected=kind != "desktop",
            readable=kind == "panel",
            bounds=box,
            frame=box,
            surface=box,
        )


def _is_menu(client: Client, in_x11: list[Window]) -> bool:
    """Hyprland lists an X11 menu like any window, and toolkits give it a title."""
    if not (client.xwayland and client.floating):
        return False
    own = [window for window in in_x11 if window.pid == client.pid]
    titles = {window.title for window in own if window.kind not in _UNMANAGED}
    return not client.title or (client.title not in titles and any(window.kind in _UNMANAGED for window in own))


def _height(client: Client) -> tuple[bool, ...]:
    is_over = client.floating and client.over_fullscreen and not client.fullscreen
    return client.pinned, client.workspace.startswith(_SPECIAL), is_over, bool(client.fullscreen), client.floating


def _rect(box: Box) -> Rect:
    return Rect(*map(round, box))
