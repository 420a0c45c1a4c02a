"""What a task is, and what its set-up and its reference solution work with."""

import random
import socket
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from agentic_desktop.conformance.stage import until
from agentic_desktop.model.locations import OWN_HOME
from support import samples
from support.own_desktop import OwnRig

START_TIMEOUT = 90
JUDGE_TIMEOUT = 10


class Task:
    """Something that a person asks of an agent. One instance is one attempt."""

    # Its fields are the instance's attributes.
    instruction = ""
    # Whether the user is asked something on the way, and allows it.
    prompts = False

    def __init__(self, stage, folder, closing):
        self.folder, self.closing, self.environ = folder, closing, stage.rig.environ
        self._stage, self._own = stage, stage.rig if isinstance(stage.rig, OwnRig) else None
        self.home = self._own.home if self._own else Path(self.environ["HOME"])
        # For profiles and settings. An own desktop does not have a granted folder's hidden entries.
        self.hidden = Path(tempfile.mkdtemp(dir=self.home)) if self._own else folder
        # Something to be looked up, which no solution can know beforehand.
        self.number = str(random.randrange(10_000, 100_000))

    @property
    def wording(self):
        return self.instruction.format_map(vars(type(self)) | vars(self))

    def set_up(self):
        """Make the files and open the applications, as the user has."""
        raise NotImplementedError

    def solve(self, agent):
        """The reference solution. It knows the instruction and the applications, and reads everything else."""
        raise NotImplementedError

    def judge(self):
        """Assert on what the applications have saved."""
        raise NotImplementedError

    def wait_for_judge(self):
        def passes():
            with suppress(Exception):  # A file may be half written.
                return self.judge() is None

        with suppress(pytest.fail.Exception):
            until(passes, timeout=JUDGE_TIMEOUT)
        self.judge()

    def on_desktop(self, *command, **variables):
        """The command that runs this one on the desktop where the agent works."""
        if self._own:
            command = self._own.inside(list(map(str, command)), **variables)
            return [word.replace(str(self.home), OWN_HOME) for word in command]
        return ["env", *map("=".join, variables.items()), *command]

    def listener(self):
        """A socket that listens on that desktop's loopback."""
        return self._own.listener() if self._own else socket.create_server(("127.0.0.1", 0))

    @property
    def platform(self):
        return "wayland" if "WAYLAND_DISPLAY" in self.environ and not self._own else "x11"

    def start(self, window, *command, showing=None, **variables):
        """Open an application, and wait for its window and for an element in it."""
        self.closing.enter_context(samples.running(self.on_desktop(*command, **variables), self.environ))
        found = self._stage.agent.wait.window(window, timeout=START_TIMEOUT).window.id
        if showing:
            self._stage.agent.wait.element(showing, window=found, timeout=START_TIMEOUT)

    def open_note(self):
        """An empty file in an editor, for an answer."""
        self.note = self.folder / "answer.txt"
        self.note.touch()
        self.start("title:answer.txt", "mousepad", "--disable-server", self.note, showing="textbox")


class Agent:
    """The MCP tools, as a function of a tool, an action and arguments."""

    def __init__(self, call):
        self.call = call

    def look(self, window):
        """Inspect a window first, as an agent that is new to it does."""
        seen = self.call("inspect", window=window)
        return Window(self.call, seen.window, seen)

    def office(self, window):
        """A window whose document has commands of its own, and so needs no outline."""
        return Window(self.call, window, "")

    def dialog(self, window):
        return self.look(self.call("wait", "window", window=window).window)

    def answer(self, text):
        """Save it in the editor of `Task.open_note`."""
        note = self.look("title:answer.txt")
        note("text insert", ref="textbox", text=text)
        note.menu("File > Save")


class Window:
    """Calls that go to one window, each of which is one call of a tool."""

    def __init__(self, call, id_, tree):
        self._call, self.id, self.tree = call, id_, tree

    def __call__(self, command, **arguments):
        return self._call(*command.split(), window=self.id, **arguments)

    def click(self, ref):
        return self("element click", ref=ref)

    def set(self, ref, value):
        return self("element set", ref=ref, value=value)

    def menu(self, path):
        return self("menu choose", path=path)

    def point(self, ref, **arguments):
        return self("mouse click", ref=ref, focus=True, **arguments)

    def type(self, text):
        return self("keyboard type", text=text, focus=True)

    def keys(self, keys):
        return self("keyboard shortcut", keys=keys, focus=True)

    def read(self, **arguments):
        return self("read document", **arguments)
