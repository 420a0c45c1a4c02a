"""Sway in the lab."""

import json
import signal
import subprocess
from contextlib import contextmanager

from agentic_desktop.model.geometry import Rect
from support.rigs.lab import LabRig, Witnessed, run
from support.rigs.wlroots import VirtualHuman


class SwayRig(LabRig):
    editor = "mousepad"
    lacks = ("pointer_position", "shared_modifiers", "atomic_focus_check", "takeover_of_streams")

    def __init__(self):
        super().__init__()
        self.human, self._locker = VirtualHuman(self), None
        if json.loads(run("swaymsg", "-t", "get_version"))["minor"] < 12:
            self.lacks += ("covered_capture",)
        run("swaymsg", 'focus_follows_mouse no; for_window [title=".*"] floating enable')

    def windows(self):
        def below(node):
            if "pid" in node:
                outer, inner = node["rect"], node["window_rect"]
                bounds = Rect(outer["x"] + inner["x"], outer["y"] + inner["y"], inner["width"], inner["height"])
                yield Witnessed(node["id"], node["name"], node["pid"], bounds, node["focused"])
            for child in node["nodes"] + node["floating_nodes"]:
                yield from below(child)

        return list(below(json.loads(run("swaymsg", "-t", "get_tree"))))

    def place(self, window, bounds):
        run("swaymsg", f"[con_id={window.id}] border none, move absolute position {bounds.x} {bounds.y}, focus")

    def screenshot(self, path):
        run("grim", path)

    def minimize(self, window):
        run("swaymsg", f"[con_id={window.id}] move scratchpad")

    def send_to_other_workspace(self, window):
        run("swaymsg", f"[con_id={window.id}] move workspace 9")

    def arrange(self, placings):
        settings = [f"output HEADLESS-{index + 1} disable" for index in range(len(placings), len(self.sizes))]
        for number, (left, placing) in enumerate(zip(self.corners(placings), placings, strict=False), 1):
            turn = 90 if placing.rotated else "normal"
            settings.append(f"output HEADLESS-{number} enable scale {placing.scale} transform {turn} position {left} 0")
        run("swaymsg", "; ".join(settings))

    @contextmanager
    def layout(self, name):
        self.human.use_layout(name)
        try:
            yield True
        finally:
            self.human.use_layout("us")

    def log_out(self):
        subprocess.run(["swaymsg", "exit"], check=False, capture_output=True)

    def lock(self):
        self._locker = subprocess.Popen(["swaylock"])

    def unlock(self):
        if self._locker:
            self._locker.send_signal(signal.SIGUSR1)
            self._locker.wait()


def running():
    return SwayRig().prepared()
