"""What a compositor gets that has only the common Wayland protocols. labwc is the example."""

import io
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from PIL import Image

from agentic_desktop import Desktop
from agentic_desktop.conformance import scene
from agentic_desktop.conformance.stage import refused, until
from agentic_desktop.model.errors import Code
from agentic_desktop.model.locations import HOME_VARIABLE
from support.rigs.session import SessionRig
from support.rigs.wlroots import VirtualHuman
from support.window import Window


@pytest.fixture(scope="module")
def rig():
    made = SessionRig(os.environ | {HOME_VARIABLE: str(Path.home() / "layer"), "QT_QPA_PLATFORM": "wayland"})
    made.human = VirtualHuman(made)
    made.human.use_layout("us")
    assert made.cli("setup", "--yes")["data"]["ready"]
    made.start_layer()
    allowed(made, "agents", "add", "first", "--policy", "desktop", "--allow", "clipboard_read,clipboard_write")
    yield made
    made.close()


def allowed(rig, *words):
    """Nothing here says where a window is, so the user answers by keys."""
    with ThreadPoolExecutor() as threads:
        asking = threads.submit(rig.cli, *words)
        Window(rig).allow()
        asking.result()


@pytest.fixture
def agent(rig):
    allowed(rig, "enable")
    rig.fixture.command("reset")
    with Desktop("first", environ=rig.environ) as desktop:
        until(lambda: scene.TITLE in titles(desktop), "the fixture to be listed")
        yield desktop
        desktop.disable()


def titles(agent):
    return {window.title for window in agent.windows.list().windows}


def test_it_sees_windows_the_screen_and_the_clipboard(rig, agent):
    def colours():
        picture = Image.open(io.BytesIO(agent.screen.capture(format="png").image)).convert("RGB")
        return {colour for _, colour in picture.getcolors(1 << 24)}

    assert (agent.status().backend, titles(agent)) == ("wlroots", {scene.TITLE})
    until(lambda: scene.PAD_COLOUR in colours(), "the fixture to be drawn")
    agent.clipboard.set(text="Grüße")
    assert agent.clipboard.get().text == "Grüße"
    rig.fixture.command("cover")
    until(lambda: titles(agent) == {scene.TITLE, scene.COVER_TITLE}, "the cover to be listed")
    rig.fixture.command("reset")
    until(lambda: titles(agent) == {scene.TITLE}, "the cover to go")


def test_t14_it_refuses_whatever_it_cannot_aim(rig, agent):
    window, before = f"title:{scene.TITLE}", rig.fixture.command("report")
    for call in (
        lambda: agent.keyboard.type(window=window, text="a"),
        lambda: agent.keyboard.press(key="a"),
        lambda: agent.mouse.click(desktop=True, x=150, y=150),
        lambda: agent.mouse.click(window=window, x=5, y=5),
        lambda: agent.windows.close(window),
        lambda: agent.screen.capture(window=window),
        lambda: agent.inspect(window=window),
        lambda: agent.element.click('button "Press me"', window=window),
    ):
        with refused(Code.UNSUPPORTED):
            call()
    assert rig.fixture.command("report") == before
    report = {line.name: line for line in agent.capabilities().capabilities}
    statuses = [report[part].status for part in ("screens", "windows", "pointer", "keyboard", "clipboard")]
    assert statuses == ["degraded", "degraded", "unsupported", "unsupported", "available"]
    assert "which window a key would reach" in report["keyboard"].reason


def test_t16_a_lock_ends_access(agent):
    with subprocess.Popen(["swaylock"]) as locker:
        try:
            until(lambda: agent.status().cause == "The screen was locked.", "the lock to be noticed")
            with refused(Code.DISABLED):
                agent.screen.capture()
        finally:
            locker.send_signal(signal.SIGUSR1)
