"""Reading the top-level windows: the window manager's clients, and the popups that bypass it."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec.structs import replace
from xcffib import res, xproto

from agentic_desktop.model.desktop import Window, WindowKind, WindowState
from agentic_desktop.model.geometry import Point, Rect
from agentic_desktop.platforms.linux.freedesktop.processes import program_of
from agentic_desktop.platforms.linux.freedesktop.programs import Programs
from agentic_desktop.platforms.linux.x11.opacity import Opacity
from agentic_desktop.platforms.linux.x11.server import XServer, answer
from agentic_desktop.platforms.linux.x11.shell_overlay import modal_window, overlay_of, overlay_panels

_KINDS: dict[str, WindowKind] = {
    "NORMAL": "normal", "DIALOG": "dialog", "UTILITY": "dialog", "DOCK": "panel", "DESKTOP": "desktop",
    "TOOLTIP": "tooltip", "NOTIFICATION": "tooltip", "DND": "tooltip", "SPLASH": "tooltip",
}  # fmt: skip
_POINTER_ROOT, _ALL_WORKSPACES = 1, 0xFFFFFFFF
# How long a frame may be without a listed window, as that opens or closes.
TRANSIENT_FRAME_SECONDS = 1.0


class Toplevel(NamedTuple):
    # The root's child, which is the window manager's frame if there is one.
    outer: int
    client: int
    popup: bool


def window_id(number: int) -> str:
    return f"{number:#x}"


class Toplevels:
    """Nothing here awaits, so all of it can be used while the server is grabbed."""

    def __init__(self, server: XServer, programs: Programs):
        self._server = server
        self._programs = programs
        self._core = server.core
        self._kinds = {server.atom(f"_NET_WM_WINDOW_TYPE_{name}"): kind for name, kind in _KINDS.items()}
        self._knows_pids = server.has("X-Resource")
        self._opacity = Opacity(server)
        # The layer's own, by name. They are left out.
        self.drawings: dict[str, int] = {}
        # When each frame that has no listed window was first seen so.
        self._bare_since: dict[str, float] = {}
        managers = server.ask(server.root, "_NET_SUPPORTING_WM_CHECK").numbers()
        pids = (self._ask_pid(manager)() for manager in managers)
        self._shell_pid = next((pid for pid in pids if program_of(pid) in programs.overlay_shells), None)
        self._overlay = overlay_of(server) if self._shell_pid else None

    @property
    def managed(self) -> bool:
        return bool(self._server.ask(self._server.root, "_NET_SUPPORTING_WM_CHECK").numbers())

    def stack(self) -> list[Window]:
        children = self._core.QueryTree(self._server.root).reply().children
        shown = self._classify([child for child in children if child not in self.drawings.values()])
        clients = {window_id(toplevel.client) for toplevel in shown}
        self._bare_since = {frame: since for frame, since in self._bare_since.items() if frame in clients}
        return self._modal_shell() + self._describe(shown[::-1])

    def is_transient_frame(self, window: Window) -> bool:
        """Whether it is only the frame of a window that is opening or closing, and would be taken for a menu."""
        return (
            window.id in self._bare_since and time.monotonic() < self._bare_since[window.id] + TRANSIENT_FRAME_SECONDS
        )

    def modal_shell_window(self) -> int | None:
        return modal_window(self._server, self._focused_outer()) if self._shell_pid else None

    def shell_panels(self) -> list[Window]:
        """The shell's panels and banners, which are no windows to the server."""
        return overlay_panels(self._server, self._overlay, self._shell_pid) if self._overlay else []

    def at(self, point: Point) -> Window | None:
        if shell := self._modal_shell():
            return shell[0]
        root, chain = self._server.root, [self._server.root]
        while (reply := answer(self._core.TranslateCoordinates(root, chain[-1], point.x, point.y))) and reply.child:
            chain.append(reply.child)
        return next(iter(self._describe(self._classify(chain[1:2]), inner=chain[2:])), None)

    def has_focus(self, window: int) -> bool:
        focused = self._focused_outer()
        return focused is not None and focused == self.outer_of([window]).get(window) and not self.modal_shell_window()

    def outer_of(self, windows: list[int]) -> dict[int, int]:
        found, climbing = {}, {window: window for window in windows}
        while climbing:
            asked = [(window, at, self._core.QueryTree(at)) for window, at in climbing.items()]
            climbing = {}
            for window, at, cookie in asked:
                if (tree := answer(cookie)) and tree.parent == self._server.root:
                    found[window] = at
                elif tree and tree.parent:
                    climbing[window] = tree.parent
        return found

    def _modal_shell(self) -> list[Window]:
        found = self._describe([Toplevel(stage, stage, popup=True)] if (stage := self.modal_shell_window()) else [])
        return [replace(window, pid=self._shell_pid, focused=True, protected=True) for window in found]

    def _focused_outer(self) -> int | None:
        focus = self._core.GetInputFocus().reply().focus
        return self.outer_of([focus]).get(focus) if focus > _POINTER_ROOT else None

    def _classify(self, children: list[int]) -> list[Toplevel]:
        listed = self._server.ask(self._server.root, "_NET_CLIENT_LIST").numbers()
        clients = {outer: client for client, outer in self.outer_of(list(listed)).items()}
        others = {child: self._core.GetWindowAttributes(child) for child in children if child not in clients}
        toplevels = []
        for child in children:
            if child in clients:
                toplevels.append(Toplevel(child, clients[child], popup=False))
            elif (attributes := answer(others[child])) and _is_drawn(attributes):
                # With no window manager nothing is listed, and applications' windows are the root's children.
                toplevels.append(Toplevel(child, child, popup=bool(attributes.override_redirect or listed)))
                if not attributes.override_redirect and self.managed:
                    self._bare_since.setdefault(window_id(child), time.monotonic())
        return toplevels

    def _describe(self, toplevels: list[Toplevel], inner: list[int] | None = None) -> list[Window]:
        """`inner` are windows embedded in the one toplevel, as a tray is in a panel."""
        if not toplevels:
            return []
        tray = self._server.selection_owner("_NET_SYSTEM_TRAY")
        tray_pid = self._ask_pid(tray)() if tray else None
        embedded = [self._ask_pid(window)() for window in inner or ()]
        hosts_switch = self._programs.hosts_switch
        over_tray = any(pid and (pid == tray_pid or (self._shell_pid and hosts_switch(pid))) for pid in embedded)
        focused = self._focused_outer()
        owner = self._server.selection_owner("_NET_WM_CM")
        compositor = program_of(self._ask_pid(owner)()) if owner else None
        readers = [self._ask_about(toplevel, focused, tray_pid, over_tray, compositor) for toplevel in toplevels]
        return [window for read in readers if (window := read())]

    def _ask_about(
        self, toplevel: Toplevel, focused: int | None, tray_pid: int | None, over_tray: bool, compositor: str | None
    ) -> Callable[[], Window | None]:
        server, core, programs, client = self._server, self._core, self._programs, toplevel.client
        geometry = core.GetGeometry(client), core.TranslateCoordinates(client, server.root, 0, 0)
        mapping = core.GetWindowAttributes(client)
        names = [server.ask(client, name) for name in ("_NET_WM_NAME", "WM_NAME", "WM_CLASS")]
        hints = [
            server.ask(client, name)
            for name in ("_NET_WM_WINDOW_TYPE", "_NET_WM_STATE", "_GTK_FRAME_EXTENTS", "_NET_FRAME_EXTENTS")
        ]
        read_pid, desktop = self._ask_pid(client), server.ask(client, "_NET_WM_DESKTOP")
        owner = server.ask(client, "WM_TRANSIENT_FOR")
        read_opaque = self._opacity.ask(client, toplevel.outer, compositor)

        def read() -> Window | None:
            size, origin, attributes = (answer(cookie) for cookie in (*geometry, mapping))
            title, old_title, classes = names[0].text(), names[1].text("latin-1"), names[2].text()
            types, states, shadow, decoration = (hint.numbers() for hint in hints)
            pid, workspaces, parents = read_pid(), desktop.numbers(), owner.numbers()
            if not (size and origin and attributes):
                return None
            surface = Rect(origin.dst_x, origin.dst_y, size.width, size.height)
            opaque = read_opaque(surface, size.depth)
            bounds = surface.grown(*(-side for side in shadow)) if len(shadow) == 4 else surface
            # Hyprland lists menus among the windows that it manages.
            kind = self._kind(types, toplevel.popup or bool(attributes.override_redirect))
            # Toolkits keep tiny popups off the screen for their own purposes.
            if toplevel.popup and (surface.right <= 0 or surface.bottom <= 0 or size.width * size.height <= 1):
                return None
            app = classes.strip("\0").rpartition("\0")[2].lower()
            trays_menu = pid is not None and pid == tray_pid and kind not in ("panel", "desktop", "normal", "dialog")
            of_shell = kind != "desktop" and programs.hosts_switch(pid)
            return Window(
                id=window_id(client),
                title=title or old_title,
                app=app,
                pid=pid,
                kind="launcher" if app in programs.launchers and not toplevel.popup else kind,
                focused=toplevel.outer == focused,
                visible=_is_drawn(attributes) and server.atom("_NET_WM_STATE_HIDDEN") not in states,
                protected=over_tray or trays_menu or of_shell or programs.is_protected(app, pid),
                readable=of_shell and kind == "panel",
                parent=next(map(window_id, parents), None),
                state=self._state(states),
                workspace=next((str(index + 1) for index in workspaces if index != _ALL_WORKSPACES), None),
                bounds=bounds,
                frame=bounds.grown(*decoration) if len(decoration) == 4 and bounds == surface else bounds,
                surface=surface,
                opaque=opaque,
            )

        return read

    def _state(self, states: tuple[int, ...]) -> WindowState:
        def has(name: str) -> bool:
            return self._server.atom(f"_NET_WM_STATE_{name}") in states

        is_maximized = has("FULLSCREEN") or (has("MAXIMIZED_VERT") and has("MAXIMIZED_HORZ"))
        return "minimized" if has("HIDDEN") else "maximized" if is_maximized else "normal"

    def _kind(self, types: tuple[int, ...], popup: bool) -> WindowKind:
        declared: WindowKind = next((self._kinds[atom] for atom in types if atom in self._kinds), "normal")
        return "popup" if popup and declared in ("normal", "dialog") else declared

    def _ask_pid(self, window: int) -> Callable[[], int | None]:
        """The server's own knowledge comes first: what a sandboxed program says is its pid in the sandbox."""
        claimed = self._server.ask(window, "_NET_WM_PID")
        spec = res.ClientIdSpec.synthetic(window, res.ClientIdMask.LocalClientPID)
        known = self._server.resources.QueryClientIds(1, [spec]) if self._knows_pids else None

        def read() -> int | None:
            reply = answer(known) if known else None
            pids = [*(value for found in (reply.ids if reply else ()) for value in found.value), *claimed.numbers()]
            return next((int(pid) for pid in pids if pid), None)

        return read


def _is_drawn(attributes: Any) -> bool:
    return bool(
        attributes.map_state == xproto.MapState.Viewable and attributes._class == xproto.WindowClass.InputOutput
    )
