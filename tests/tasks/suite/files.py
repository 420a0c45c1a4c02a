from tasks.task import Task

NAMES = [f"scan {number:02}.txt" for number in range(1, 41)]


class FilesTask(Task):
    command = ()

    def set_up(self):
        (self.folder / "Archive").mkdir()
        for name in NAMES:
            (self.folder / name).write_text(name)
        # Without its own theme Dolphin has no icons to drag.
        self.start("title:Documents", *self.command, self.folder, showing='~"Archive"', QT_QPA_PLATFORMTHEME="kde")

    @property
    def listed(self):
        return {str(path.relative_to(self.folder)) for path in self.folder.rglob("*")} - {"Archive"}


class NautilusTask(FilesTask):
    command = "nautilus", "--new-window"


class DolphinTask(FilesTask):
    command = ("dolphin",)


class RenameInNautilus(NautilusTask):
    instruction = "In the open folder, rename “scan 02.txt” to “Mietvertrag – März.txt”."

    def solve(self, agent):
        (files := agent.look("title:Documents")).point('cell ~"scan 02.txt"')
        files.keys("F2")
        files.set('textbox value="scan 02.txt"', "Mietvertrag – März.txt")
        files.click('button "Rename"')

    def judge(self):
        assert self.listed == {*NAMES, "Mietvertrag – März.txt"} - {"scan 02.txt"}


class NewFolderInNautilus(NautilusTask):
    instruction = "Make a folder named “Taxes 2027” in the open folder."

    def solve(self, agent):
        (files := agent.look("title:Documents")).keys("Ctrl+Shift+N")
        files.set('textbox "Folder Name"', "Taxes 2027")
        files.click('button "Create"')

    def judge(self):
        assert (self.folder / "Taxes 2027").is_dir()


class TrashTheLastInNautilus(NautilusTask):
    instruction = "Move “scan 39.txt” from the open folder to the trash."

    def solve(self, agent):
        (files := agent.look("title:Documents"))("element select", ref='cell ~"scan 39.txt"')
        files.keys("Delete")

    def judge(self):
        assert self.listed == set(NAMES) - {"scan 39.txt"}


class RenameTheLastInDolphin(DolphinTask):
    instruction = "In the open folder, rename “scan 40.txt” to “receipt ✓.txt”."

    def solve(self, agent):
        (files := agent.look("title:Documents")).type("scan 40")
        files("wait element", ref='listitem "scan 40.txt" selected')
        files.keys("F2")
        files.type("receipt ✓\n")

    def judge(self):
        assert self.listed == {*NAMES[:-1], "receipt ✓.txt"}


class DragInDolphin(DolphinTask):
    instruction = "In the open folder, move “scan 01.txt” into Archive."

    def solve(self, agent):
        ends = {"from": 'listitem "scan 01.txt"', "to": 'listitem "Archive"'}
        agent.look("title:Documents")("mouse drag", **ends, modifiers="Shift", duration=0.6, focus=True)

    def judge(self):
        assert self.listed == {"Archive/scan 01.txt", *NAMES[1:]}


class NewFolderInDolphin(DolphinTask):
    instruction = "Make a folder named “Fotos – Köln” in the open folder."

    def solve(self, agent):
        agent.look("title:Documents").keys("Ctrl+Shift+N")
        (dialog := agent.dialog("title:New Folder")).set("textbox", "Fotos – Köln")
        dialog.click('button "OK"')

    def judge(self):
        assert (self.folder / "Fotos – Köln").is_dir()
