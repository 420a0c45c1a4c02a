import subprocess

import psutil
from msgspec.structs import replace

from agentic_desktop.conformance import scene
from agentic_desktop.conformance.fixture_process import FixtureProcess
from agentic_desktop.conformance.stage import refused, until
from agentic_desktop.control.switch_window import WINDOW_TITLE
from agentic_desktop.model.errors import Code
from support.rigs.lab import Placing, run


def test_the_switch_is_a_window_that_agents_cannot_reach(stage):
    middle = stage.rig.titled(WINDOW_TITLE).bounds.center
    assert (stage.agent.status().control, stage.titled(WINDOW_TITLE)) == ("window", None)
    with refused(Code.DENIED):
        stage.agent.mouse.click(desktop=True, x=middle.x, y=middle.y)


def test_a_tiled_window_is_hit(stage):
    run("swaymsg", f"[con_id={stage.window}] floating disable, border normal")
    try:
        stage.agent.mouse.click(ref=stage.ref("Press me"))
        assert [event.name for event in stage.report().of("activated")] == ["Press me"]
    finally:
        run("swaymsg", f"[con_id={stage.window}] floating enable, border none, resize set 640 420")


def test_a_window_that_is_raised_while_another_opens_gets_the_click(stage, launch):
    """Sway lists the other at once, and draws it only when it has given up waiting for the frozen editor."""
    editor = launch("mousepad")
    psutil.Process(editor.pid).suspend()
    run("swaymsg", f"[con_id={editor.id}] resize set 300 200")
    FixtureProcess.command(stage.rig.fixture, "cover")
    until(lambda: stage.titled(scene.COVER_TITLE), "the cover to be listed")
    stage.agent.windows.focus(stage.window)
    cover = stage.rig.titled(scene.COVER_TITLE).bounds
    until(lambda: _colour_at(cover.right - 5, cover.bottom - 5) == scene.COVER_COLOUR, "Sway to draw the cover")
    stage.agent.mouse.click(window=stage.window, x=390, y=250)
    assert [(event.x, event.y) for event in stage.report().of("press")] == [(390, 250)]


def _colour_at(x, y):
    picture = subprocess.run(["grim", "-t", "ppm", "-g", f"{x},{y} 1x1", "-"], check=True, capture_output=True).stdout
    return tuple(picture[-3:])


class TestT7Displays:
    def test_a_new_display_and_a_negative_origin(self, stage):
        with stage.rig.arranged(Placing(), Placing(), Placing()):
            run("swaymsg", "output HEADLESS-3 position -800 -100")
            new = stage.agent.displays.list().displays[0]
            stage.rig.put(scene.TITLE, replace(scene.WINDOW, x=-750, y=-50))
            stage.agent.mouse.click(display=new.id, x=55, y=57)
            assert [(event.x, event.y) for event in stage.report().of("press")] == [(5, 7)]
        until(
            lambda: any(stage.human.icon() in each.bounds for each in stage.agent.displays.list().displays),
            "the switch",
        )
