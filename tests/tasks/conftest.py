"""An attempt at each task, on one of the lab's desktops, under the plain `desktop` policy.

With LAB_OWN_DESKTOP=1 it is on an agent's own desktop, while the user types on theirs.
"""

import importlib
import os
import shutil
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest

from agentic_desktop.conformance.stage import stage as users  # noqa: F401
from support import samples
from support.failures import pytest_runtest_makereport  # noqa: F401
from support.own_desktop import OwnRig, OwnStage, user_typing
from tasks import meter
from tasks.suite import TASKS


@pytest.fixture(scope="session")
def rig():
    with importlib.import_module(f"support.rigs.{os.environ['LAB_DESKTOP']}").running() as made:
        yield made


@pytest.fixture
def stage(rig, users):  # noqa: F811
    if not os.environ.get("LAB_OWN_DESKTOP"):
        yield users
        return
    with ExitStack() as closing:
        (prepared := OwnStage(OwnRig(rig), closing)).start_desktop()
        closing.callback(prepared.rig.address.kill)
        closing.enter_context(user_typing(rig))
        yield prepared


@pytest.fixture
def folder(rig):
    path = Path(rig.environ["HOME"], "Documents")
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir()
    return path


@pytest.fixture(params=TASKS, ids=TASKS)
def task(request, folder, stage):
    with ExitStack() as closing:
        if not isinstance(stage, OwnStage):  # There they end with the desktop.
            closing.enter_context(samples.ending_new_applications(stage.agent))
        (made := TASKS[request.param](stage, folder, closing)).set_up()
        stage.agent.tasks.end()
        yield made


@pytest.fixture
def attempt(stage, task, tmp_path, record_property):
    """A block in which the task is solved. It gives the command to put before the MCP server's, and then judges."""
    log, is_over = tmp_path / "replies", threading.Event()

    def allow_prompts():
        while not is_over.is_set():
            with suppress(pytest.fail.Exception):
                stage.human.answer(allow=True)
                return

    @contextmanager
    def attempting():
        if task.prompts and not isinstance(stage, OwnStage):
            stage.meanwhile(allow_prompts)
        began = time.monotonic()
        try:
            yield [sys.executable, meter.__file__, str(log)]
        finally:
            is_over.set()
            for name, figure in (meter.figures(log) | {"seconds": time.monotonic() - began}).items():
                record_property(name, figure)
        task.wait_for_judge()

    return attempting()
