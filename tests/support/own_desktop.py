"""An agent's own desktop, started from one of the lab's. The lab must run with LAB_NESTED=1."""

import json
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import cycle, groupby
from pathlib import Path
from string import ascii_lowercase

import psutil

from agentic_desktop.conformance.fixture_process import FixtureProcess
from agentic_desktop.conformance.stage import Stage, until
from agentic_desktop.model.locations import OWN_HOME, Locations
from agentic_desktop.model.product import WORKER_MODULE, module_command
from agentic_desktop.own_desktop.address import Address, Request

AGENT = "own"
_ENTER = sys.executable, "-IS", str(Path(__file__).with_name("enter.py"))
_PRESSED = """
import json, xcffib, xcffib.xproto
x = xcffib.connect()
keys = int.from_bytes(bytes(x.core.QueryKeymap().reply().keys), "little")
mask = x.core.QueryPointer(x.get_setup().roots[0].root).reply().mask
names = {37: "Ctrl", 50: "Shift", 64: "Alt", 133: "Super"}
down = [names.get(code, "key") for code in range(256) if keys >> code & 1]
print(json.dumps(down + [name for bit, name in enumerate(["left", "middle", "right"], 8) if mask >> bit & 1]))
"""


class OwnRig:
    """The user and the switch are on the lab's desktop. The fixture and the applications are in the sandbox."""

    lacks = ()

    def __init__(self, users, agent=AGENT):
        self.users, self.environ, self.human = users, users.environ, users.human
        self.address = Address.of(Locations.of(users.environ), agent)
        self.home, self.folder = self.address.home, Path(users.environ["HOME"], "Documents")
        self.start_layer, self.crash_layer, self.screenshot = users.start_layer, users.crash_layer, users.screenshot
        self.broker, self.control, self.cli = users.broker, users.control, users.cli

    def processes(self):
        first = psutil.Process(self.address.pid())
        return [first, *first.children(recursive=True)]

    def inside(self, command, **variables):
        """The command that runs this one as an application of that desktop would."""
        manager = until(lambda: next((each for each in self.processes() if each.name() == "xfwm4"), None))
        environ = {name: value for name, value in manager.environ().items() if name != "NO_AT_BRIDGE"} | variables
        return [
            *_ENTER,
            str(manager.pid),
            "env",
            "-i",
            f"--chdir={OWN_HOME}",
            *map("=".join, environ.items()),
            *command,
        ]

    def run(self, *command):
        return subprocess.run(self.inside(command), capture_output=True, text=True)

    def listener(self):
        """A socket that listens on that desktop's loopback. It has the port of the proxy, which must be off."""
        return socket.socket(fileno=self.address.ask(Request.PROXY))

    @cached_property
    def fixture(self):
        return _Fixture(self)

    def pressed(self):
        return set(json.loads(self.run(sys.executable, "-c", _PRESSED).stdout))

    def worker_processes(self):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                found += [process] * (WORKER_MODULE in process.cmdline())
        return found

    def workers(self):
        return len(self.worker_processes())

    @contextmanager
    def french_layout(self):
        self.run("setxkbmap", "fr")
        try:
            yield True
        finally:
            self.run("setxkbmap", "us")

    @contextmanager
    def other_display_layout(self):
        self.run("xrandr", "--setmonitor", "side", "200/50x200/50+1080+600", "none")
        try:
            yield
        finally:
            self.run("xrandr", "--delmonitor", "side")


class _Fixture(FixtureProcess):
    def __init__(self, rig):
        command = rig.inside(module_command("agentic_desktop.conformance.fixture_app"))
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


class OwnStage(Stage):
    """Each agent would have a desktop to itself, so here all of the suite's agents are the same one."""

    def name_of(self, agent):
        return AGENT

    def set_up(self):
        self.start_desktop()
        self.arrange()

    def start_desktop(self):
        self.rig.start_layer()
        self.rig.folder.mkdir(exist_ok=True)
        if not any(each.name == AGENT and each.policy == "own-desktop+" for each in self.agent.agents.list().agents):
            self.allowed(lambda: self.agent.agents.add(AGENT, "own-desktop", folders=[str(self.rig.folder)]))
        self.enable()
        self.agent.windows.list()


def output(agent, *argv):
    """What it prints, or None if it fails."""
    pid = agent.apps.run(list(argv)).pid
    ended = until(lambda: not (read := agent.apps.output(pid=pid, offset=0)).running and read, "the program to end")
    return ended.output.strip() if ended.exit_status == 0 else None


@contextmanager
def user_typing(users):
    """The user types in an editor on their own desktop throughout, and must lose no key."""
    typed, is_over = [], threading.Event()

    def keep_typing():
        for letter in cycle(ascii_lowercase):
            users.human.tap(letter)
            typed.append(letter)
            if is_over.wait(0.1):
                return

    def arrived():
        """On a busy machine this thread releases a key late, and it repeats."""
        return [letter for letter, _ in groupby(users.fixture.command("report").notes)]

    users.fixture.command("reset")
    (typist := threading.Thread(target=keep_typing)).start()
    try:
        yield
    finally:
        is_over.set()
        typist.join()
    until(lambda: len(arrived()) >= len(typed), "the user's last key")
    assert arrived() == typed
