import re

from tasks.task import Task


class TerminalTask(Task):
    window, command = "", ()

    def open_terminal(self, script="true"):
        shell = f"cd {self.folder}; {script}; echo Ready; exec bash --norc"
        self.start(self.window, *self.command, "sh", "-c", shell, showing='terminal value~"Ready"')


class InKonsole(TerminalTask):
    window, command = "app:konsole", ("konsole", "--separate", "-e")


class InConsole(TerminalTask):
    window, command = "app:console", ("kgx", "--")


class CopyAnErrorFromKonsole(InKonsole):
    instruction = "The build in the terminal has failed. Save just its error's number in the open answer.txt."

    def set_up(self):
        self.open_terminal(
            f"seq -f 'compiling part %g' 3000; echo 'error {self.number}: no space'; seq -f 'skipped %g' 60"
        )
        self.open_note()

    def solve(self, agent):
        text = (terminal := agent.look(self.window)).read(last=100)
        for _ in range(10):
            if "error" in text or "Scroll it" not in text:
                break
            terminal.keys("Shift+PageUp")
            text = terminal.read()
        agent.answer(re.search(r"error (\d+)", text)[1])

    def judge(self):
        assert self.note.read_text().strip() == self.number


class WriteAFileInKonsole(InKonsole):
    instruction = "Use the terminal to write the line “naïve” — 🙂, with its quotation marks, into mood.txt."

    def set_up(self):
        self.open_terminal()

    def solve(self, agent):
        agent.look(self.window).type("echo '“naïve” — 🙂' > mood.txt\n")

    def judge(self):
        assert (self.folder / "mood.txt").read_text() == "“naïve” — 🙂\n"


class AnswerAScriptInConsole(InConsole):
    instruction = "Run `sh confirm.sh` in the terminal, and enter the code that it shows."

    def set_up(self):
        (self.folder / "confirm.sh").write_text(
            "seq 3000; code=$(od -An -N2 -tu2 /dev/urandom | xargs); printf 'Type %s to go on: ' $code\n"
            'read typed; [ "$typed" = $code ] && touch confirmed\n'
        )
        self.open_terminal()

    def solve(self, agent):
        (terminal := agent.look(self.window)).type("sh confirm.sh\n")
        terminal("wait text", text="to go on")
        terminal.type(re.search(r"Type (\d+)", terminal.read(last=3))[1] + "\n")

    def judge(self):
        assert (self.folder / "confirmed").exists()


class ArchiveInConsole(InConsole):
    instruction = "Use the terminal to make the folder “旧 logs”, and move the .log files into it."

    def set_up(self):
        self.open_terminal("touch a.log b.log keep.txt")

    def solve(self, agent):
        agent.look(self.window).type("mkdir '旧 logs'\nmv *.log '旧 logs'\n")

    def judge(self):
        assert {path.name for path in (self.folder / "旧 logs").iterdir()} == {"a.log", "b.log"}
