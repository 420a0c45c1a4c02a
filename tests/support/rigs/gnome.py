"""GNOME in the lab. The user's devices come from Mutter's private interface, which the product never uses."""

import time
from contextlib import contextmanager, suppress

from agentic_desktop.conformance.stage import until
from agentic_desktop.model.geometry import Rect
from agentic_desktop.platforms.linux.freedesktop.bus import BusError
from support.gnome_shell import ShellWitness, TopBarUser
from support.rigs.lab import LabHuman, LabRig, Witnessed, run, wait

LAYOUTS = ["us", "de", "ru", "fr"]
PORTAL = "xdg-desktop-portal-gnome"
_REMOTE = "org.gnome.Mutter.RemoteDesktop"
_DISPLAYS = "org.gnome.Mutter.DisplayConfig", "/org/gnome/Mutter/DisplayConfig"
_SAVER = "org.gnome.ScreenSaver", "/org/gnome/ScreenSaver"
_STATE_BITS = {"Shift": 0, "Ctrl": 2, "Alt": 3, "Super": 6, "left": 8, "middle": 9, "right": 10}


class GnomeHuman(TopBarUser, LabHuman):
    def __init__(self, rig):
        super().__init__(rig)
        self.plug_in()

    def plug_in(self):
        path = wait(self.rig.bus.remote(_REMOTE, "/org/gnome/Mutter/RemoteDesktop").call("CreateSession"))
        self._session = self.rig.bus.remote(_REMOTE, path, f"{_REMOTE}.Session")
        wait(self._session.call("Start"))
        self.tap("Shift")  # Each device appears on its first use.
        self.nudge()

    def nudge(self):
        wait(self._session.call("NotifyPointerMotionRelative", "dd", 1.0, 0.0))

    def move_to(self, point):
        def is_there():
            x, y, _ = self.rig.evaluate("global.get_pointer()")
            if (x, y) != (point.x, point.y):
                wait(self._session.call("NotifyPointerMotionRelative", "dd", point.x - x, point.y - y))
                return time.sleep(0.03)
            return True

        until(is_there, "the user's pointer")

    def press_button(self, code, down):
        wait(self._session.call("NotifyPointerButton", "ib", code, down))

    def press_key(self, code, down):
        wait(self._session.call("NotifyKeyboardKeycode", "ub", code, down))


class GnomeRig(ShellWitness, LabRig):
    editor = "gnome-text-editor"
    lacks = ("any_text_by_keys", "atomic_focus_check")

    def __init__(self):
        super().__init__()
        run("gsettings", "set", "org.gnome.desktop.input-sources", "sources", repr([("xkb", name) for name in LAYOUTS]))
        self.human = GnomeHuman(self)

    def windows(self):
        listed = self.evaluate(
            """windows.map(w => [w.get_id(), w.title, w.get_pid(),
                (r => [r.x, r.y, r.width, r.height])(w.get_frame_rect()), w.has_focus()])"""
        )
        return [Witnessed(number, title, pid, Rect(*box), focused) for number, title, pid, box, focused in listed]

    def _with(self, window, action):
        self.evaluate(f"windows.filter(w => w.get_id() === {window.id}).forEach(w => {{ {action} }})")

    def place(self, window, bounds):
        self._with(window, f"w.move_frame(true, {bounds.x}, {bounds.y}); Main.activateWindow(w)")

    def screenshot(self, path):
        self.evaluate(
            f"""void new imports.gi.Shell.Screenshot().screenshot(
                false, globalThis.shot = imports.gi.Gio.File.new_for_path('{path}').replace(null, false, 0, null)
            ).then(() => {{ shot.close(null); shot = null; }})"""
        )
        until(lambda: self.evaluate("!shot"), "the screenshot")

    def fade(self, window):
        self._with(window, "w.get_compositor_private().opacity = 128")

    def minimize(self, window):
        self._with(window, "w.minimize()")

    def send_to_other_workspace(self, window):
        self._with(window, "w.change_workspace_by_index(1, true)")

    def pressed(self):
        state = self.evaluate("global.get_pointer()[2]")
        return {name for name, bit in _STATE_BITS.items() if state >> bit & 1} | (super().pressed() & {"key"})

    def offered_scale(self, display, wanted):
        _, monitors, *_ = wait(self.bus.remote(*_DISPLAYS).call("GetCurrentState"))
        return min(monitors[display][1][0][5], key=lambda scale: abs(scale - wanted))

    def arrange(self, placings):
        config = self.bus.remote(*_DISPLAYS)
        serial, monitors, *_ = wait(config.call("GetCurrentState"))
        logical = [
            [
                left,
                0,
                self.offered_scale(number, placing.scale),
                int(placing.rotated),
                left == 0,
                [[spec[0], modes[0][0], {}]],
            ]
            for number, (left, placing, (spec, modes, _)) in enumerate(
                zip(self.corners(placings), placings, monitors, strict=False)
            )
        ]
        wait(config.call("ApplyMonitorsConfig", "uua(iiduba(ssa{sv}))a{sv}", serial, 1, logical, {}))

    @contextmanager
    def layout(self, name):
        self._activate(LAYOUTS.index(name))
        try:
            yield True
        finally:
            self._activate(0)

    def _activate(self, index):
        self.evaluate(f"sources.inputSources[{index}].activate()")
        self.fixture.command("report")

    def log_out(self):
        self.evaluate("void setTimeout(() => global.context.terminate())")

    def press_in_notification(self, _monitored, notification, label):
        shown = (
            f"Main.messageTray.getSources().flatMap(s => s.notifications).find(n => n.title === '{notification.title}')"
        )
        until(lambda: self.evaluate(f"Boolean({shown})"), "the shell to have it")
        self.evaluate(f"{shown}.actions.find(action => action.label === '{label}').activate() ?? null")

    def is_asking(self):
        return self.human.eyes.find(PORTAL, "Cancel", "button")

    def consent(self, interaction=True, button="Share"):
        eyes = self.human.eyes
        until(self.is_asking, "the desktop's dialog")

        def unchosen():
            showing = [seen for seen in eyes.look(PORTAL) if seen.role != "label" and "checked" not in seen.states]
            # The row around the switch has the same name, and no action.
            switch = [seen for seen in showing if seen.name == "Allow Remote Interaction"][-1:] if interaction else []
            return switch + [seen for seen in showing if seen.role == "togglebutton"]

        while remaining := unchosen():
            eyes.press(remaining[0])
            until(lambda: len(unchosen()) < len(remaining), "the choice to show")
        eyes.press(until(lambda: eyes.find(PORTAL, button, "button"), button))
        until(lambda: not self.is_asking(), "the dialog to close")

    def stop_sharing(self):
        """The indicator ends every remote session, the user's too."""
        with suppress(BusError):
            self.human.click(self.human.center_of("Main.panel.statusArea.screenSharing"))
        until(lambda: not self.evaluate("Main.panel.statusArea.screenSharing.visible"), "the sharing to end")
        self.human.plug_in()

    def lock(self):
        wait(self.bus.remote(*_SAVER).call("Lock", timeout=30))

    def unlock(self):
        until(lambda: wait(self.bus.remote(*_SAVER).call("GetActive")), "the lock")
        wait(self.bus.remote(*_SAVER).call("SetActive", "b", False))
        until(lambda: not self.evaluate("Main.sessionMode.isLocked || Main.modalCount"), "the unlock")

    come_back_from_sleep = unlock


def running():
    return GnomeRig().prepared()
