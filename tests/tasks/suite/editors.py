import re

from tasks.task import Task


class OpenANamedFile(Task):
    instruction = "Open {folder}/todo.txt in Mousepad, change “Monday” to “Tuesday”, and save."
    prompts = True

    def set_up(self):
        (self.folder / "todo.txt").write_text("Call the bank on Monday.\n")

    def solve(self, agent):
        opened = agent.call("apps", "open", target=str(self.folder / "todo.txt"), app="mousepad")
        (editor := agent.look(opened.window))("text insert", ref="textbox", match="Monday", text="Tuesday")
        editor.menu("File > Save")

    def judge(self):
        assert (self.folder / "todo.txt").read_text() == "Call the bank on Tuesday.\n"


class WriteCodeInKWrite(Task):
    instruction = "Add this to the end of the open program, and save it:\n{code}"
    code = "def main():\n    if ready:\n        go()\n    stop()\n"

    def set_up(self):
        (self.folder / "job.py").write_text("import sys\n")
        self.start("title:job.py", "kwrite", self.folder / "job.py", showing='textbox value~"import"')

    def solve(self, agent):
        (editor := agent.look("title:job.py")).keys("Ctrl+End")
        editor.type(self.code)
        editor.keys("Ctrl+S")

    def judge(self):
        assert (self.folder / "job.py").read_text() == f"import sys\n{self.code}"


class FixALongTextInTextEditor(Task):
    instruction = "Somewhere in the open text a line says TODO. Replace that word with “done”, and save."

    def set_up(self):
        self.text = "".join(f"Line {number}{' TODO' * (number == 1800)}\n" for number in range(2000))
        (self.folder / "long.txt").write_text(self.text)
        command = "gnome-text-editor", "--standalone", self.folder / "long.txt"
        self.start("title:long.txt", *command, showing='textbox value~"Line"', XDG_DATA_HOME=str(self.hidden / ".data"))

    def solve(self, agent):
        found = (editor := agent.look("title:long.txt"))("find", value="TODO")
        editor("text insert", ref=found.ref, match="TODO", text="done")
        editor.keys("Ctrl+S")

    def judge(self):
        assert (self.folder / "long.txt").read_text() == self.text.replace("TODO", "done")


class Calculate(Task):
    instruction = "Work out {number} × 7 in Calculator, and save just the result in the open answer.txt."

    def set_up(self):
        self.open_note()

    def solve(self, agent):
        calculator = agent.look(agent.call("apps", "launch", app="org.gnome.Calculator").window)
        calculator.type(f"{self.number}*7\n")
        calculator("wait element", ref='textbox value~"×" focused', gone=True)
        agent.answer(re.sub(r"\D", "", calculator("element get", ref="textbox focused")["value"]))

    def judge(self):
        assert self.note.read_text().strip() == str(int(self.number) * 7)
