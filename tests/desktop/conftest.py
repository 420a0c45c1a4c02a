from contextlib import suppress

import psutil
import pytest

from agentic_desktop.conformance.stage import stage, until  # noqa: F401
from support.xfce_rig import xfce


@pytest.fixture(scope="session")
def rig():
    with xfce() as made:
        yield made


@pytest.fixture
def launch(stage):  # noqa: F811
    """Launch an application as an agent does, and end it after the test."""
    launched = []

    def start(app):
        window = stage.agent.apps.launch(app, timeout=90, require_verified=True).window
        launched.append(psutil.Process(window.pid))
        return window

    yield start
    for process in launched:
        with suppress(psutil.NoSuchProcess):
            process.kill()
