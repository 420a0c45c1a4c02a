import importlib
import os
import re
from contextlib import suppress
from pathlib import Path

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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """A failure in the lab leaves a screenshot in LAB_SHARE."""
    report = yield
    if report.failed and Path("/run/share").is_dir() and (rig := item.funcargs.get("rig")):
        with suppress(Exception, pytest.fail.Exception):
            rig.screenshot(f"/run/share/{DESKTOP}-{re.sub(r'[^a-z0-9]+', '-', item.name)}.png")
    return report
