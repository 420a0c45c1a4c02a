"""Hyprland in the lab."""

import json
import re
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

from agentic_desktop.conformance.stage import until
from agentic_desktop.model.geometry import Rect
from support import samples
from support.rigs.lab import USUAL, LabRig, Witnessed, run
from support.rigs.wlroots import VirtualHuman

BINDINGS = Path.home() / ".config/hypr/bindings.lua"
# As on the other desktops, windows float and stay where they are put.
SETTINGS = """
hl.config({input = {follow_mouse = 2, float_switch_override_focus = 0}, cursor = {no_warps = true}})
hl.config({general = {border_size = 0}})
hl.window_rule({name = "lab", match = {class = ".*"}, float = true})
"""


def hyprctl(request):
    return json.loads(run("hyprctl", "-j", request))


def lua(code):
    assert (printed := run("hyprctl", "eval", code).strip()) == "ok", printed


def dispatch(window, dispatcher, arguments=""):
    lua(f"hl.dispatch(hl.dsp.{dispatcher}({{window = 'stableid:{window.id}', {arguments}}}))")


def _catches(pid, number):
    """Before swaylock has its handler, the signal would kill it, and the screen would stay locked."""
    return int(re.search(r"SigCgt:\s+(\w+)", Path(f"/proc/{pid}/status").read_text())[1], 16) >> number - 1 & 1


class HyprlandRig(LabRig):
    editor = "mousepad"
    lacks = ("atomic_focus_check", "takeover_of_streams")

    def __init__(self):
        super().__init__()
        self.human, self._locker = VirtualHuman(self), None
        self.configure("")

    def configure(self, code):
        BINDINGS.write_text(SETTINGS + code)
        run("hyprctl", "reload", "config-only")
        self.arrange(USUAL)

    @contextmanager
    def tray(self):
        (config := Path.home() / "tray.json").write_text('{"position": "bottom", "modules-left": ["tray"]}')
        with samples.running(["waybar", "--config", config], self.environ):
            until(lambda: self.cli("status")["data"]["control"] == "tray", "the switch to be in the tray")
            yield
        until(lambda: self.cli("status")["data"]["control"] == "window", "it to be a window again")

    def windows(self):
        """Not by address, since a closed window's is soon used again."""
        active = hyprctl("activewindow").get("stableId")
        return [
            Witnessed(
                each["stableId"],
                each["title"],
                each["pid"],
                Rect(*each["at"], *each["size"]),
                each["stableId"] == active,
            )
            for each in hyprctl("clients")
            if each["mapped"]
        ]

    def place(self, window, bounds):
        dispatch(window, "window.move", "workspace = hl.get_monitor('HEADLESS-1').active_workspace, follow = false")
        dispatch(window, "window.move", f"x = {bounds.x}, y = {bounds.y}")
        dispatch(window, "focus")
        dispatch(window, "window.alter_zorder", "mode = 'top'")

    def screenshot(self, path):
        run("grim", path)

    def fade(self, window):
        dispatch(window, "window.set_prop", "prop = 'opacity', value = '0.5'")

    def minimize(self, window):
        dispatch(window, "window.move", "workspace = 'special:minimized', follow = false")

    def send_to_other_workspace(self, window):
        dispatch(window, "window.move", "workspace = 9, follow = false")

    def arrange(self, placings):
        settings = ["disabled = true"] * len(self.sizes)
        for index, (left, placing) in enumerate(zip(self.corners(placings), placings, strict=False)):
            turned = f"transform = {3 * placing.rotated}, scale = {placing.scale}, position = '{left}x0'"
            settings[index] = "disabled = false, mode = '{}x{}@30', {}".format(*self.sizes[index], turned)
        lua("hl.config({debug = {disable_scale_checks = true}})")
        lua("".join(f"hl.monitor({{output = 'HEADLESS-{n}', {each}}})" for n, each in enumerate(settings, 1)))
        wanted = [(round(placing.scale, 1), 3 * placing.rotated) for placing in placings]
        now = lambda: sorted(hyprctl("monitors"), key=lambda each: each["x"])  # noqa: E731
        until(lambda: [(round(each["scale"], 1), each["transform"]) for each in now()] == wanted, "the displays")

    @contextmanager
    def layout(self, name):
        self.human.use_layout(name)
        try:
            yield True
        finally:
            self.human.use_layout("us")

    def log_out(self):
        subprocess.run(["hyprctl", "dispatch", "hl.dsp.exit()"], check=False, capture_output=True)

    def lock(self):
        self._locker = subprocess.Popen(["swaylock"])

    def unlock(self):
        if self._locker:
            until(lambda: self._locker.poll() is not None or _catches(self._locker.pid, signal.SIGUSR1), "the locker")
            self._locker.send_signal(signal.SIGUSR1)
            self._locker.wait()


def running():
    return HyprlandRig().prepared()
