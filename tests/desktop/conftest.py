import importlib
import os
from contextlib import suppress

import psutil
import pytest

from agentic_desktop.conformance.stage import stage, until  # noqa: F401

# The lab names its desktop. Outside it the tests start Xfce for themselves.
DESKTOP = os.environ.get("LAB_DESKTOP", "xfce")
_SUITES = {
    "xfce": {"xfce"},
    "sway": {"wayland", "sway"},
    "gnome": {"wayland", "portal", "gnome"},
    "kde": {"wayland", "portal", "kde"},
}
collect_ignore = list(set.union(*_SUITES.values()) - _SUITES[DESKTOP])


@pytest.fixture(scope="session")
def rig():
    with importlib.import_module(f"support.{DESKTOP}_rig").running() as made:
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
