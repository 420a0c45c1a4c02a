"""What Hyprland and Vela get. Sway stands in for them: the layer starts with their name, and without its IPC."""

import io
from contextlib import contextmanager

from PIL import Image

from agentic_desktop import Desktop
from agentic_desktop.conformance import scene
from agentic_desktop.conformance.stage import refused, until
from agentic_desktop.control.menu import MAIN_TITLE
from agentic_desktop.model.errors import Code
from support.rigs.session import run_cli


@contextmanager
def layer_on(name, stage):
    rig = stage.rig
    more = "clipboard_read,clipboard_write"
    stage.allowed(lambda: stage.agent.agents.add("elsewhere", "desktop", allow=more))
    rig.cli("quit")
    until(lambda: not rig.processes(), "the layer to end")
    environ = {variable: value for variable, value in rig.environ.items() if variable != "SWAYSOCK"}
    assert run_cli(environ | {"XDG_CURRENT_DESKTOP": name}, "start").returncode == 0
    try:
        with Desktop("elsewhere", environ=rig.environ) as agent:
            stage.allowed(agent.enable)
            rig.fixture.command("reset")
            yield agent
    finally:
        rig.cli("agents", "remove", "elsewhere")
        rig.cli("quit")
        until(lambda: not rig.processes(), "the layer to end")


def test_it_sees_what_the_protocols_show_until_the_screen_locks(stage):
    def titles():
        return {window.title: window.focused for window in agent.windows.list().windows}

    def colour_of_pad():
        picture = Image.open(io.BytesIO(agent.screen.capture(format="png").image))
        return picture.getpixel((scene.WINDOW.x + 390, scene.WINDOW.y + 250))

    with layer_on("Hyprland", stage) as agent:
        agent.show()
        until(lambda: stage.rig.titled(MAIN_TITLE), "the layer's own window, which must not be listed")
        # Sway lists a window before it draws it, and then draws it over whatever was raised in between.
        until(lambda: colour_of_pad() != scene.PAD_COLOUR, "Sway to draw that window")
        stage.rig.fixture.command("reset")
        assert (agent.status().backend, titles()) == ("wlroots", {scene.TITLE: True})
        until(lambda: colour_of_pad() == scene.PAD_COLOUR, "Sway to draw the fixture in front")
        agent.clipboard.set(text="Grüße")
        assert agent.clipboard.get().text == "Grüße"
        stage.rig.fixture.command("cover")
        until(lambda: titles() == {scene.TITLE: False, scene.COVER_TITLE: True}, "the cover to be listed")
        stage.rig.fixture.command("reset")
        until(lambda: titles() == {scene.TITLE: True}, "the cover to go")
        stage.rig.lock()
        try:
            until(lambda: agent.status().cause == "The screen was locked.", "the lock to be noticed")
            with refused(Code.DISABLED):
                agent.screen.capture()
        finally:
            stage.rig.unlock()


def test_it_refuses_whatever_it_cannot_aim(stage):
    window = f"title:{scene.TITLE}"
    with layer_on("Vela:KDE", stage) as agent:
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
        stage.assert_untouched()
        report = {line.name: line for line in agent.capabilities().capabilities}
    statuses = [report[part].status for part in ("screens", "windows", "pointer", "keyboard", "clipboard")]
    assert statuses == ["degraded", "degraded", "unsupported", "unsupported", "available"]
    assert "which window a key would reach" in report["keyboard"].reason
