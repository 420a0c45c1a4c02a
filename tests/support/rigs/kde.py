"""Plasma in the lab. The user's devices come from KWin's private interface, which the product never uses."""

import itertools
import json
import queue
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from dbus_fast import Variant

from agentic_desktop.conformance.stage import until
from agentic_desktop.model.geometry import Rect
from agentic_desktop.model.product import TITLE
from agentic_desktop.platforms.linux.wayland.eis import EisDevices
from agentic_desktop.platforms.linux.wayland.portal import portal
from support import logind
from support.rigs.lab import LabHuman, LabRig, Witnessed, place_of, wait
from support.tray import row_center, tray_menu

LAYOUTS = ["us", "de", "fr", "ru"]
_SAVER = "org.freedesktop.ScreenSaver", "/ScreenSaver"
_PERMISSIONS = "org.freedesktop.impl.portal.PermissionStore"
_IN_6_7 = {"Share": "Approve", "Cancel": "Deny"}
PORTAL = "xdg-desktop-portal-kde"


class KdeHuman(LabHuman):
    def __init__(self, rig):
        super().__init__(rig)

        async def connect():
            kwin = rig.bus.remote("org.kde.KWin", "/org/kde/KWin/EIS/RemoteDesktop", "org.kde.KWin.EIS.RemoteDesktop")
            return EisDevices((await kwin.call("connectToEIS", "i", 3))[0], lambda: None)

        self._devices = wait(connect())

    def move_to(self, point):
        def is_there():
            wait(self._devices.move(point, None))
            return self.rig.evaluate("[workspace.cursorPos.x, workspace.cursorPos.y]") == [point.x, point.y]

        until(is_there, "the user's pointer")

    def press_button(self, code, down):
        wait(self._devices.button(code, down))

    def press_key(self, code, down):
        wait(self._devices.key(code, down))

    def icon(self, title=TITLE):
        seen = until(lambda: self.eyes.find("plasmashell", title), "the tray item")
        panel = next(window.bounds for window in self.rig.windows() if window.kind == "panel")
        return place_of(seen, panel)

    def popup(self):
        return next((window.bounds for window in self.rig.windows() if window.kind == "menu"), None)

    def open_menu(self):
        until(lambda: tray_menu(self.rig.environ), "the tray item")
        return until(lambda: self.popup() or self.click(self.icon()) or time.sleep(0.5), "the tray's menu")

    def close_menu(self):
        until(lambda: not self.popup() or self.tap("Escape") or time.sleep(0.1), "the menu to close")

    def sees(self):
        self.open_menu()
        self.close_menu()
        return "\n".join(tray_menu(self.rig.environ))

    def choose(self, entry):
        until(lambda: entry in tray_menu(self.rig.environ), entry)
        self.click(row_center(self.open_menu(), tray_menu(self.rig.environ), entry))
        until(lambda: not self.popup(), "the menu to close")


class KdeRig(LabRig):
    editor = "kwrite"
    lacks = ("any_text_by_keys", "atomic_focus_check")

    def __init__(self):
        super().__init__()
        self._results, self._numbers = queue.Queue(), itertools.count()
        self.bus.serve("/", "lab.Witness", {"Result": ("", self._results.put)})
        self._scripting = self.bus.remote("org.kde.KWin", "/Scripting", "org.kde.kwin.Scripting")
        self.human = KdeHuman(self)

    def evaluate(self, expression):
        name = f"witness{next(self._numbers)}"
        with tempfile.NamedTemporaryFile("w", suffix=".js") as file:
            call = f"callDBus('{self.bus.name}', '/', 'lab.Witness', 'Result', JSON.stringify([{expression}]))"
            print(call, file=file, flush=True)
            wait(self._scripting.call("loadScript", "ss", file.name, name))
            wait(self._scripting.call("start"))
            try:
                return json.loads(self._results.get(timeout=30))[0]
            finally:
                wait(self._scripting.call("unloadScript", "s", name))

    def runs_script(self, name):
        return wait(self._scripting.call("isScriptLoaded", "s", name))

    def windows(self):
        listed = self.evaluate(
            """workspace.stackingOrder.filter(w => !w.deleted && !w.hidden).map(w => [
                String(w.internalId), w.caption, w.pid,
                (r => [r.x, r.y, r.width, r.height].map(Math.round))(w.clientGeometry), w.active,
                w.dock ? 'panel' : w.popupWindow && !w.tooltip ? 'menu' : 'normal'])"""
        )
        return [Witnessed(name, title, pid, Rect(*box), active, kind) for name, title, pid, box, active, kind in listed]

    def _with(self, window, action):
        self.evaluate(
            f"workspace.stackingOrder.filter(w => String(w.internalId) === '{window.id}').forEach(w => {{ {action} }})"
        )

    def place(self, window, bounds):
        self._with(
            window,
            f"""const frame = w.frameGeometry, client = w.clientGeometry;
            w.frameGeometry = {{x: {bounds.x} + frame.x - client.x, y: {bounds.y} + frame.y - client.y,
                width: frame.width, height: frame.height}};
            w.desktops = [workspace.currentDesktop];
            workspace.activeWindow = w""",
        )

    def screenshot(self, path):
        pictures = Path.home() / "Pictures"
        pictures.mkdir(exist_ok=True)
        # Or Plasma 6.7 asks, and its portal answers nobody meanwhile.
        store = self.bus.remote(_PERMISSIONS, f"/{_PERMISSIONS.replace('.', '/')}")
        wait(store.call("SetPermission", "sbssas", "screenshot", True, "screenshot", "", ["yes"]))
        wait(portal(self.bus, "Screenshot").call("Screenshot", "sa{sv}", "", {"interactive": Variant("b", False)}))
        taken = until(lambda: next((f for f in pictures.iterdir() if f.read_bytes()[-8:-4] == b"IEND"), None), "it")
        shutil.move(taken, path)

    def fade(self, window):
        self.evaluate(f"void workspace.stackingOrder.filter(w => w.pid === {window.pid}).map(w => w.opacity = 0.5)")

    def minimize(self, window):
        self._with(window, "w.minimized = true")

    def send_to_other_workspace(self, window):
        self._with(window, "workspace.createDesktop(1, 'Other'); w.desktops = [workspace.desktops[1]]")

    def arrange(self, placings):
        settings = [f"output.Virtual-{index}.disable" for index in range(len(placings), len(self.sizes))]
        for index, (left, placing) in enumerate(zip(self.corners(placings), placings, strict=False)):
            rotation = "left" if placing.rotated else "none"
            changes = "enable", f"scale.{placing.scale}", f"rotation.{rotation}", f"position.{left},0"
            settings += [f"output.Virtual-{index}.{change}" for change in changes]
        # It now and then misses KWin's answer, and waits for ever.
        until(lambda: subprocess.run(["timeout", "10", "kscreen-doctor", *settings]).returncode == 0, "the layout")

    @contextmanager
    def layout(self, name):
        layouts = self.bus.remote("org.kde.keyboard", "/Layouts", "org.kde.KeyboardLayouts")
        wait(layouts.call("setLayout", "u", LAYOUTS.index(name)))
        try:
            yield True
        finally:
            wait(layouts.call("setLayout", "u", 0))

    def is_asking(self):
        return self._in_dialog("Cancel")

    def _in_dialog(self, button):
        return self.human.eyes.find(PORTAL, button, "button") or self.human.eyes.find(PORTAL, _IN_6_7[button], "button")

    def consent(self, button="Share"):
        self.human.eyes.press(until(lambda: self._in_dialog(button), "the dialog"))
        until(lambda: not self.is_asking(), "the dialog to close")

    def stop_sharing(self):
        """Choose End in the portal's own tray item."""

        async def end():
            watcher = self.bus.remote("org.kde.StatusNotifierWatcher", "/StatusNotifierWatcher")
            for name, _, path in (item.partition("/") for item in await watcher.get("RegisteredStatusNotifierItems")):
                item = self.bus.remote(name, f"/{path}", "org.kde.StatusNotifierItem")
                if await item.get("Title") != TITLE:
                    menu = self.bus.remote(name, await item.get("Menu"), "com.canonical.dbusmenu")
                    _, (_, _, rows) = await menu.call("GetLayout", "iias", 0, -1, [])
                    for number in (number for number, row, _ in rows if row.get("label") == "End"):
                        menu.post("Event", "isvu", number, "clicked", Variant("i", 0), 0)

        wait(end())

    def lock(self):
        wait(self.bus.remote(*_SAVER).call("Lock", timeout=30))

    def unlock(self):
        def is_unlocked():
            logind.unlock()
            return not wait(self.bus.remote(*_SAVER).call("GetActive"))

        until(is_unlocked, "the unlock")

    come_back_from_sleep = unlock

    def log_out(self):
        psutil.Process(wait(self.bus.pid("org.kde.KWin"))).terminate()


def running():
    return KdeRig().prepared()
