"""An agent's own desktop: its start, its cost when idle, its pace beside the user's X11 desktop, and its live view."""

import statistics
import sys
import time
from contextlib import ExitStack
from itertools import pairwise

import psutil

from agentic_desktop.conformance.stage import until
from agentic_desktop.model.product import FOLDER_MODULE, MAIN_TITLE
from bench.timing import timed
from support import samples
from support.own_desktop import OwnRig, OwnStage

RUNS, STARTS, IDLE_SECONDS, VIEW_SECONDS = 15, 5, 30, 5
TEXT = ("The quick brown fox. " * 48)[:1000]
# It fills the display with another grey 60 times a second.
_FLICKER = """
from PySide6 import QtCore, QtGui, QtWidgets
application, greys = QtWidgets.QApplication([]), iter(range(0, 1 << 30, 7))
window = QtWidgets.QWidget(windowTitle="Flicker", autoFillBackground=True)
timer = QtCore.QTimer(interval=16, timeout=lambda: window.setPalette(QtGui.QColor(*[next(greys) % 256] * 3)))
timer.start()
window.showFullScreen()
application.exec()
"""


def _median(work, before=lambda: None, runs=RUNS):
    return statistics.median((before(), timed(work)[0])[1] for _ in range(runs))


def _paces(stage):
    stage.arrange()
    agent, window = stage.agent, stage.window

    def type_text():
        agent.keyboard.type(window=window, text=TEXT, via="keys", require_verified=True)

    def step():
        assert "Agree" in agent.element.toggle('checkbox "Agree"', window=window, observe="changes").observed.changes

    return {
        "Snapshot, ms": _median(lambda: agent.inspect(window=window)),
        "Step, ms": _median(step),
        "Screenshot, ms": _median(agent.screen.capture),
        "1,000 keys, ms": _median(type_text, lambda: stage.rig.fixture.command("reset"), runs=5),
    }


def _idle(rig):
    def cpu_seconds():
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    def megabytes(some):
        return sum(process.memory_full_info().pss for process in some) / 1e6

    time.sleep(5)
    servers = [each for each in psutil.process_iter(["cmdline"]) if FOLDER_MODULE in (each.info["cmdline"] or ())]
    processes, workers = rig.processes() + servers, rig.worker_processes()
    before = cpu_seconds()
    time.sleep(IDLE_SECONDS)
    return {
        "Idle, % of a core": (cpu_seconds() - before) / IDLE_SECONDS * 100,
        "Idle, MB": megabytes(processes),
        "Of that, its two workers, MB": megabytes(each for each in processes if each in workers),
    }


def _frames_a_second(own, users):
    """How often a pixel of the view changes on the user's screen."""
    rig = users.rig
    with samples.running(own.rig.inside([sys.executable, "-c", _FLICKER]), rig.environ):
        own.agent.wait.window("title:Flicker")
        rig.cli("show", "desktops")
        at = until(lambda: rig.titled(MAIN_TITLE), "the view").box.center
        time.sleep(2)
        root, seen, end = rig.connection.get_setup().roots[0].root, [], time.monotonic() + VIEW_SECONDS
        while time.monotonic() < end:
            seen.append(bytes(rig.connection.core.GetImage(2, root, at.x, at.y, 1, 1, 0xFFFFFF).reply().data.buf()))
            time.sleep(0.005)
    return sum(one != other for one, other in pairwise(seen)) / VIEW_SECONDS


def own_desktop(users, _):
    def close():
        own.rig.address.kill()
        until(lambda: not any(each.running for each in users.agent.status().own_desktops), "it to end")

    with ExitStack() as closing:
        (own := OwnStage(OwnRig(users.rig), closing)).start_desktop()
        figures = {"First call, ms": _median(own.agent.windows.list, close, STARTS), **_idle(own.rig)}
        users_paces = _paces(users)
        figures |= _paces(own)
        figures["Live view, frames a second"] = _frames_a_second(own, users)
        close()
    for title, figure in figures.items():
        yield title, {"own": figure, "users": users_paces.get(title)}
