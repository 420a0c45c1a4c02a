import subprocess

from tasks.task import Task


class GnomeSettingsTask(Task):
    panel, key, wanted = "", (), ""

    def set_up(self):
        self.closing.callback(self._gsettings, "set", *self.key, self._gsettings("get", *self.key))
        self.start(
            "app:settings", "gnome-control-center", self.panel, showing="list nth=1", XDG_CURRENT_DESKTOP="GNOME"
        )

    def judge(self):
        assert self._gsettings("get", *self.key) == self.wanted

    def _gsettings(self, *words):
        return subprocess.check_output(self.on_desktop("gsettings", *words), env=self.environ, text=True).strip()


class TurnOffEdgeTiling(GnomeSettingsTask):
    instruction = "In the open Settings, turn off resizing windows by dragging them to an edge."
    panel, key, wanted = "multitasking", ("org.gnome.mutter", "edge-tiling"), "false"

    def set_up(self):
        self._gsettings("set", *self.key, "true")
        super().set_up()

    def solve(self, agent):
        settings = agent.look("app:settings")
        name = "Window Resize" if "Window Resize" in settings.tree else "Active Screen Edges"
        settings("element uncheck", ref=f'"{name}" checked')


class HideNotificationsWhenLocked(GnomeSettingsTask):
    instruction = "Use the open Settings to keep notifications off my lock screen."
    panel, key, wanted = "multitasking", ("org.gnome.desktop.notifications", "show-in-lock-screen"), "false"

    def solve(self, agent):
        (settings := agent.look("app:settings")).click('button "Notifications"')
        settings("element uncheck", ref='"Lock Screen Notifications" checked')


class OpenFilesWithOneClick(Task):
    instruction = "In the open System Settings, make a single click open files and folders, and apply that."

    def set_up(self):
        self.settings = self.hidden / ".config"
        self.start(
            "title:System Settings",
            "systemsettings",
            "kcm_workspace",
            showing='~"Opens them"',
            XDG_CONFIG_HOME=str(self.settings),
        )

    def solve(self, agent):
        (settings := agent.look("title:System Settings")).click('radio ~"Opens them"')
        settings.click('button "Apply"')

    def judge(self):
        assert "SingleClick=true" in (self.settings / "kdeglobals").read_text()
