"""What Sway's tree leaves out: launchers, lock screens and the seat's keyboard."""

import os
import shutil
import signal
import subprocess
from contextlib import closing

import pytest

from agentic_desktop.conformance.stage import refused, until
from agentic_desktop.model.errors import Code
from agentic_desktop.platforms.linux.wayland.seat_keymap import SeatKeymap
from agentic_desktop.platforms.linux.wayland.wire import Wayland
from support.rigs.lab import wait


@pytest.mark.parametrize("command", [["fuzzel", "--dmenu"], ["dmenu"]], ids=["fuzzel", "dmenu"])
def test_t14_a_launcher_gets_no_input_and_is_no_lock(stage, command):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=stage.rig.environ, **pipes) as launcher:
        try:
            launcher.stdin.write(b"other\n")
            launcher.stdin.close()
            until(lambda: not any(each.focused for each in stage.agent.windows.list().windows), "the launcher")
            with refused(Code.PAUSED):
                stage.agent.keyboard.type(window=stage.window, text="secret", via="keys")
            stage.tap("q")
            stage.tap("Enter")
            until(lambda: launcher.poll() is not None, "the user's choice")
            assert launcher.stdout.read() == b"q\n"
        finally:
            launcher.kill()
    stage.rig.fixture.command("reset")
    stage.agent.keyboard.type(window=stage.window, text="a")
    stage.assert_notes("a")


def test_t16_a_locker_of_any_name_revokes_access(stage, tmp_path):
    with subprocess.Popen([shutil.copy(shutil.which("swaylock"), tmp_path / "curtain")]) as locker:
        try:
            stage.assert_revoked(cause="locked")
        finally:
            locker.send_signal(signal.SIGUSR1)


@pytest.mark.parametrize("end", ["disable", "kill"])
def test_a_new_application_gets_a_keymap_after_a_stop(stage, end):
    async def is_given():
        with closing(Wayland.connect(os.environ)) as wayland:
            await wayland.roundtrip()
            default = (keymap := SeatKeymap(wayland)).text
            for _ in range(2):
                await wayland.roundtrip()
            return keymap.text != default

    stage.agent.keyboard.type(window=stage.window, text="a")
    stage.agent.disable() if end == "disable" else stage.rig.kill_workers()
    until(lambda: not stage.rig.workers(), "the stop")
    until(lambda: wait(is_given()), "a keymap")
