import importlib
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from agentic_desktop.conformance.stage import stage, until  # noqa: F401
from support import password_manager, samples
from support.clipboard import HumansClipboard
from support.failures import pytest_runtest_makereport  # noqa: F401
from support.password_manager import PASSWORD
from support.protected_home import home  # noqa: F401

DESKTOP = os.environ["LAB_DESKTOP"]
_SUITES = {
    "xfce": {"x11", "xfce"},
    **{name: {"x11", "panels"} for name in ("cinnamon", "mate", "lxqt", "kde_x11", "gnome_x11")},
    "sway": {"wayland", "sway"},
    "hyprland": {"wayland", "hyprland"},
    "gnome": {"wayland", "portal", "gnome"},
    "kde": {"wayland", "portal", "kde"},
}
collect_ignore = list(set.union(*_SUITES.values()) - _SUITES[DESKTOP])


@pytest.fixture(scope="session")
def rig():
    with importlib.import_module(f"support.rigs.{DESKTOP}").running() as made:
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


@pytest.fixture
def folder(stage, request):  # noqa: F811
    """An empty one among those granted to `trusted`."""
    path = Path(stage.rig.environ["HOME"], "Granted", re.sub(r"\W+", "-", request.node.name)[-40:].strip("-"))
    shutil.rmtree(path, ignore_errors=True)  # Of an earlier try.
    path.mkdir(parents=True)
    return path


@pytest.fixture
def trusted(stage, folder):  # noqa: F811
    """An agent with every permission but `session`. Whatever windows the test opens are ended after it."""
    if "trusted" not in [agent.name for agent in stage.agent.agents.list().agents]:
        more = "clipboard_read,clipboard_write,notifications,settings"
        stage.allowed(lambda: stage.agent.agents.add("trusted", "desktop", allow=more, folders=[str(folder.parent)]))
        stage.rig.fixture.command("reset")
    with samples.ending_new_applications(stage.agent):
        yield stage.client("trusted")


@pytest.fixture
def humans(rig):
    yield (clipboard := HumansClipboard(rig.environ))
    clipboard.copy(b" ")  # A secret that was left there would keep later tests from pasting.


@pytest.fixture
def password_copied(stage, humans):  # noqa: F811
    """By KeePassXC itself, which stays open to hand it over."""
    stage.allowed(lambda: stage.agent.agents.add("keeper", "desktop", levels="keepassxc=operate"))
    keeper = stage.client("keeper")
    with password_manager.keepassxc(stage.rig.environ):
        window = password_manager.unlock(keeper).id
        keeper.keyboard.shortcut(window=window, keys="Ctrl+C", focus=True)
        until(lambda: humans.paste() == PASSWORD.encode(), "the password on the clipboard")
        keeper.windows.minimize(window)
        keeper.tasks.end()
        yield
        assert (humans.paste(), humans.mark()) == (PASSWORD.encode(), b"secret")
    humans.copy(b"harmless")
    humans.clear_selection()
