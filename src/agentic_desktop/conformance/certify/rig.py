"""A user's own desktop as a rig. It runs the fixture, and has no more privilege than an agent."""

import os
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NoReturn

import psutil
from msgspec.structs import replace

from agentic_desktop.clients import lifecycle
from agentic_desktop.clients.python import Desktop
from agentic_desktop.conformance import scene
from agentic_desktop.conformance.fixture_process import FixtureProcess
from agentic_desktop.conformance.rig import Lack
from agentic_desktop.conformance.stage import Stage, until
from agentic_desktop.model.desktop import Support
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Rect
from agentic_desktop.model.product import WORKER_MODULE

PREFIX = "certify-"
_PLACEMENTS = {
    "reset": (scene.TITLE, scene.WINDOW),
    "cover": (scene.COVER_TITLE, scene.WINDOW.grown(10, 10, 10, 10)),
    "shift": (scene.TITLE, replace(scene.WINDOW, x=scene.WINDOW.x + 40, y=scene.WINDOW.y + 30)),
}


def _wayland_lacks() -> Mapping[str, Collection[Lack]]:
    """By backend, for each desktop that has a Wayland adapter."""
    if sys.platform != "linux":
        return {}
    from agentic_desktop.platforms.linux.desktops.table import DESKTOPS

    return {desktop.name: desktop.lacks for desktop in DESKTOPS if desktop.title}


def lacks_of(backend: str, capabilities: Mapping[str, Support]) -> Collection[Lack]:
    """What a backend cannot do. Only X11 can check the focus and send a key atomically."""
    if backend == "x11":
        return ()
    lacks: set[Lack] = {"atomic_focus_check", *_wayland_lacks().get(backend, ())}
    # Whether a covered window can be captured depends on the compositor's version.
    return lacks - {"covered_capture"} if capabilities.get("screens") == "available" else lacks


class CertifyStage(Stage):
    def name_of(self, agent: str) -> str:
        """A prefixed name, so that no test agent replaces one of the user's."""
        return PREFIX + agent

    def enable(self) -> NoReturn:
        _undeclared_need()


class CertifyRig:
    def __init__(self, backend: str, capabilities: Mapping[str, Support], environ: Mapping[str, str] = os.environ):
        backend = backend.partition("+")[0]  # Third-party adapters' names follow.
        self.environ = environ
        self.lacks = lacks_of(backend, capabilities)
        self.human = NoUser()
        # The scene is in the desktop's own units, whatever scale Qt would choose.
        unscaled = {name: value for name, value in environ.items() if not name.startswith("QT_")}
        unscaled["QT_ENABLE_HIGHDPI_SCALING"] = "0"
        unscaled["QT_LOGGING_RULES"] = "*.warning=false"  # Hundreds of them would bury the outcomes.
        self.fixture = _PlacedFixture(unscaled) if backend in _wayland_lacks() else FixtureProcess(unscaled)

    def start_layer(self) -> None:
        lifecycle.start(self.environ)

    def pressed(self) -> set[str]:
        return set(self.fixture.command("report").down)

    def workers(self) -> int:
        with Desktop(environ=self.environ) as desktop:
            children = psutil.Process(desktop.status().pid).children()
        count = 0
        for child in children:
            with suppress(psutil.NoSuchProcess):
                count += WORKER_MODULE in child.cmdline()
        return count

    def crash_layer(self) -> NoReturn:
        _undeclared_need()

    other_display_layout = french_layout = crash_layer


class NoUser:
    def sees(self, *_: object, **__: object) -> NoReturn:
        _undeclared_need()

    def answer(self, allow: bool) -> None:
        _undeclared_need()

    choose = find_allow = key = sees


def _undeclared_need() -> NoReturn:
    raise NotImplementedError("The case uses what a user's desktop cannot give, and does not say so with `needs`.")


class _PlacedFixture(FixtureProcess):
    """A Wayland window cannot place or focus itself, so the second agent does."""

    def __init__(self, environ: Mapping[str, str]):
        super().__init__({**environ, "QT_QPA_PLATFORM": "wayland", "QT_WAYLAND_DISABLE_WINDOWDECORATION": "1"})

    def command(self, command: scene.Command) -> scene.Report:
        report = super().command(command)
        if command not in _PLACEMENTS:
            return report
        with Desktop(f"{PREFIX}second") as desktop:
            until(lambda: _step_into_place(desktop, *_PLACEMENTS[command]), "the fixture's window to be in place")
            desktop.tasks.end()
        return super().command(command) if command == "reset" else report


def _step_into_place(desktop: Desktop, title: str, bounds: Rect) -> bool:
    """Resize, move or focus the window, whichever is needed first. Returns True once it is in place."""
    windows = desktop.windows
    window = next((window for window in windows.list().windows if window.title == title), None)
    try:
        if window and (window.bounds.width, window.bounds.height) != (bounds.width, bounds.height):
            windows.resize(window.id, bounds.width, bounds.height)
        elif window and window.bounds != bounds:
            windows.move(window.id, bounds.x, bounds.y)
        elif window and not window.focused:
            windows.focus(window.id)
        else:
            return window is not None
    except DesktopError as error:
        if error.code in (Code.DISABLED, Code.PAUSED, Code.DENIED, Code.UNAVAILABLE):
            raise
    return False
