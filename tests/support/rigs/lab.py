"""What the lab's Wayland desktops share. Each has a witness of its own, so that no test judges by the adapter."""

import asyncio
import os
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from types import SimpleNamespace

from msgspec.structs import replace

from agentic_desktop import Desktop, DesktopError
from agentic_desktop.conformance import scene
from agentic_desktop.conformance.fixture_process import FixtureProcess
from agentic_desktop.conformance.rig import tap
from agentic_desktop.conformance.stage import until
from agentic_desktop.model.geometry import Point, Rect
from agentic_desktop.model.keys import parse_key
from agentic_desktop.model.locations import HOME_VARIABLE
from agentic_desktop.model.product import TITLE
from agentic_desktop.platforms.linux.desktops.table import PROGRAMS
from agentic_desktop.platforms.linux.freedesktop.bus import Bus
from agentic_desktop.platforms.linux.input import evdev
from agentic_desktop.platforms.linux.services.notifications import MonitoredNotifications
from support.eyes import Eyes
from support.rigs.session import SessionRig

_loop = asyncio.new_event_loop()
threading.Thread(target=_loop.run_forever, daemon=True).start()


def wait(work):
    """Run a coroutine on the loop that keeps the user's devices and the witness alive."""
    return asyncio.run_coroutine_threadsafe(work, _loop).result(60)


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@dataclass
class Witnessed:
    id: object
    title: str
    pid: int
    bounds: Rect
    focused: bool
    kind: str = "normal"


@dataclass
class Placing:
    """How a display is arranged. They stand side by side, in order."""

    scale: float = 1
    rotated: bool = False


USUAL = [Placing(), Placing()]


def place_of(seen, window):
    """Where a Qt widget is. Its window may have a title bar and a border of Qt's own."""
    content, border = seen.window_box, (window.width - seen.window_box.width) // 2
    return Point(
        window.x + border + seen.box.center.x - content.x, window.bottom - border + seen.box.center.y - content.bottom
    )


class LabHuman:
    """A subclass has `move_to`, `press_button` and `press_key`, and knows its desktop's face of the switch."""

    def __init__(self, rig):
        self.rig = rig
        self.eyes = Eyes(rig.environ)

    def key(self, name, down):
        self.press_key(evdev.CODES[parse_key(name, physical=True).name], down)

    def tap(self, chord):
        tap(self, chord)

    def click(self, point):
        self.move_to(point)
        for down in (True, False):
            self.press_button(evdev.BUTTONS["left"], down)

    def on_screen(self, seen, title):
        window = self.rig.titled(title)
        return window and seen and place_of(seen, window.bounds)

    def find_allow(self):
        return self._button("Allow")

    def answer(self, allow):
        point, prompt = self._button("Allow" if allow else "Deny"), self.rig.titled(TITLE)
        self.click(point)
        until(lambda: prompt.id not in [window.id for window in self.rig.windows()], "the prompt to close")

    def _button(self, name):
        until(lambda: self.eyes.find(TITLE, "Allow"), "a prompt")
        return until(lambda: self.on_screen(self.eyes.find(TITLE, name), TITLE), "the prompt's window")


class PlacedFixture(FixtureProcess):
    """A Wayland window cannot place or focus itself, so the witness does."""

    def __init__(self, rig):
        super().__init__({**rig.environ, "QT_QPA_PLATFORM": "wayland", "QT_WAYLAND_DISABLE_WINDOWDECORATION": "1"})
        self._rig = rig

    def command(self, command):
        report = super().command(command)
        if command == "reset":
            until(lambda: not self._rig.titled(scene.COVER_TITLE), "the cover to close")
            self._rig.put(scene.TITLE, scene.WINDOW)
            return super().command("reset")
        if command == "cover":
            self._rig.put(scene.COVER_TITLE, scene.WINDOW.grown(10, 10, 10, 10))
        elif command == "shift":
            self._rig.put(scene.TITLE, replace(scene.WINDOW, x=scene.WINDOW.x + 40, y=scene.WINDOW.y + 30))
        return report


class LabRig(SessionRig):
    """A subclass has `windows`, `place`, `arrange`, `layout`, `lock` and a `human`."""

    def __init__(self):
        super().__init__({**os.environ, HOME_VARIABLE: str(Path.home() / "layer")})
        self.bus = wait(Bus.connect())
        self.sizes = [tuple(map(int, size.split("x"))) for size in os.environ["LAB_MONITORS"].split()]

    @cached_property
    def fixture(self):
        return PlacedFixture(self)

    def pressed(self):
        return set(self.fixture.command("report").down)

    def titled(self, title):
        return next((window for window in self.windows() if window.title == title and window.bounds.width), None)

    def put(self, title, bounds):
        """Move a window, raise it and give it the focus."""

        def is_there():
            window = self.titled(title)
            if window and not (window.focused and (window.bounds.x, window.bounds.y) == (bounds.x, bounds.y)):
                self.place(window, bounds)
                return time.sleep(0.02)
            return window

        until(is_there, f"{title} to be in place")

    def offered_scale(self, _display, wanted):
        """The nearest scale that the desktop lets a display have."""
        return wanted

    def corners(self, placings):
        """The left edge of each display, and one beyond."""
        edges = [0]
        for placing, size in zip(placings, self.sizes, strict=False):
            edges.append(edges[-1] + round(size[placing.rotated] / placing.scale))
        return edges

    @contextmanager
    def arranged(self, *placings):
        self.arrange(placings)
        try:
            yield
        finally:
            self.arrange(USUAL)
            # This waits for the new portal session, whose consent GNOME loses if the next change overtakes it.
            with Desktop("watcher", environ=self.environ) as desktop, suppress(DesktopError):
                desktop.displays.list()

    @contextmanager
    def locked(self):
        self.lock()
        try:
            yield
        finally:
            self.unlock()

    def other_display_layout(self):
        return self.arranged(Placing(), Placing(scale=1.5, rotated=True))

    def french_layout(self):
        return self.layout("fr")

    @contextmanager
    def notifications(self):
        monitored = MonitoredNotifications(self.bus, PROGRAMS)
        wait(monitored.begin())
        yield SimpleNamespace(
            shown=lambda: [shown for shown in wait(monitored.current()) if shown.app == TITLE],
            press=partial(self.press_in_notification, monitored),
        )
        wait(monitored._monitor.close())

    def press_in_notification(self, monitored, notification, label):
        wait(monitored.act(notification, label))

    def forget_consent(self):
        self.cli("setup", "--forget-consent")

    def consent(self):
        """Answer the desktop's own dialog, where it has one."""

    def enable_with_consent(self):
        with ThreadPoolExecutor() as threads:
            enabling = threads.submit(self.cli, "enable")
            self.human.answer(allow=True)
            self.consent()
            enabling.result()

    @contextmanager
    def prepared(self):
        """As a new user would: set up, start, enable and consent. From then on the desktop must not ask again."""
        try:
            self.arrange(USUAL)
            assert self.cli("setup", "--yes", "--forget-consent")["data"]["ready"]
            self.start_layer()
            self.enable_with_consent()
            yield self
        finally:
            self.close()
