"""Starting real applications, opening files in them, and hearing of their dialogs and their end."""

import os
import signal
import sys
from pathlib import Path

import pytest

from agentic_desktop import Code, DesktopError
from agentic_desktop.conformance.stage import until
from support import samples

SAMPLES = Path(samples.__file__).parent


@pytest.fixture
def install(stage):
    """Install an application under the name Trial."""
    entry = Path(stage.rig.environ["HOME"], ".local/share/applications/trial.desktop")
    entry.parent.mkdir(parents=True, exist_ok=True)
    yield lambda command: entry.write_text(f"[Desktop Entry]\nType=Application\nName=Trial\nExec={command}\n")
    entry.unlink(missing_ok=True)


def test_a_named_file_opens_after_one_prompt_and_its_dialog_and_crash_are_told(stage, trusted, tmp_path):
    agent, file = stage.agent, tmp_path / "named.txt"
    file.write_text("What the user wrote")
    window = stage.allowed(lambda: agent.apps.open(str(file), app="mousepad", require_verified=True)).window
    assert "named.txt" in window.title
    agent.wait.text("What the user wrote", window=window.id)

    agent.keyboard.type(window=window.id, text="x", via="keys", focus=True)
    opened = agent.keyboard.shortcut(window=window.id, keys="Ctrl+W").opened
    dialog = until(
        lambda: next((w for w in trusted.windows.list().windows if w.pid == window.pid and w.id != window.id), None)
    )
    with pytest.raises(DesktopError) as waited:
        agent.wait.window(window.id, gone=True, timeout=1.5)
    assert waited.value.code == Code.TIMEOUT
    # Sway and Hyprland do not say which windows are dialogs, so there only a new one is named.
    assert f"({dialog.id})" in waited.value.message or (opened and os.environ["LAB_DESKTOP"] in ("sway", "hyprland"))

    os.kill(window.pid, signal.SIGSEGV)
    trusted.wait.window(window.id, gone=True)
    with pytest.raises(DesktopError, match=r"named.txt.* its application has crashed"):
        agent.inspect(window=window.id)
    assert (window.id, "crashed") in [(w.id, w.cause) for w in agent.windows.focus(stage.window).gone]


def test_an_application_that_is_running_gives_the_window_that_it_has(stage, launch, install):
    window = launch("mousepad")
    install("true\nStartupWMClass=" + window.app)
    stage.agent.windows.focus(stage.window)
    again = stage.agent.apps.launch("Trial", require_verified=True)
    assert (again.already_running, again.window.id, again.window.focused) == (True, window.id, True)


def test_libreoffice_gives_its_document_and_not_its_splash_screen(stage, launch):
    samples.set_up_libreoffice(Path(stage.rig.environ["HOME"]))
    assert "Writer" in launch("libreoffice-writer").title


def test_a_splash_screen_is_known_without_its_title(launch, install):
    install(f"{sys.executable} {SAMPLES / 'splash.py'}")
    assert launch("Trial").title == "Untitled"


@pytest.mark.parametrize("starter", ["java", "script"])
def test_java_is_started_with_its_bridge(stage, launch, install, tmp_path, starter):
    command = f"java {SAMPLES / 'Sample.java'} {tmp_path / 'saved'}"
    (script := tmp_path / "start").write_text(f"#!/bin/sh\nexec {command}\n")
    script.chmod(0o755)
    install(command if starter == "java" else script)
    stage.agent.element.click('button "Save"', window=launch("Trial").id)
    until((tmp_path / "saved").exists, "the button's file")


def test_java_without_its_bridge_says_how_to_get_a_tree(stage, tmp_path):
    with samples.running(["java", SAMPLES / "Sample.java", tmp_path / "saved"], stage.rig.environ):
        window = stage.agent.wait.window("title:Java sample").window
        with pytest.raises(DesktopError, match=r"Java needs its bridge.*`apps launch`"):
            stage.agent.inspect(window=window.id)
