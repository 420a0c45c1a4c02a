"""A closed window beneath another application's."""

import os

import pytest

from agentic_desktop.conformance import scene
from agentic_desktop.conformance.stage import until
from agentic_desktop.model.geometry import Rect
from support import samples
from support.pictures import is_black, part_of

DESKTOP = os.environ["LAB_DESKTOP"]
pytestmark = pytest.mark.skipif(DESKTOP in ("kde_x11", "lxqt"), reason="With no compositor, nothing is translucent.")


@pytest.fixture
def kept_out(stage):
    """An agent to which the fixture is closed."""
    stage.agent.agents.update("second", levels={stage.titled(scene.TITLE).app: "none"})
    return stage.client("second")


def put_over_the_pad(stage, window):
    """Returns a place that is on both, where the window has nothing but its background."""
    beneath = stage.bounds()
    stage.agent.windows.move(window.id, x=beneath.x + 50, y=beneath.y + 50)
    stage.agent.windows.focus(window.id)
    return Rect(beneath.x + 250, beneath.y + 220, 20, 20)


def until_the_pad_shows_through(stage, place):
    def is_bluish():
        red, _, blue = part_of(stage.agent.screen.capture(format="png"), place).getpixel((0, 0))
        return 40 < blue - red < 255

    until(is_bluish, "the pad to show through")


def test_t14_it_does_not_show_through_a_terminal(stage, kept_out, launch):
    setting = "xfconf-query", "--channel=xfce4-terminal", "--property=/background-mode"
    stage.rig.run(*setting, "--create", "--type=string", "--set=TERMINAL_BACKGROUND_TRANSPARENT")
    try:
        place = put_over_the_pad(stage, launch("xfce4-terminal"))
        until_the_pad_shows_through(stage, place)
        assert is_black(kept_out.screen.capture(format="png"), place)
    finally:
        stage.rig.run(*setting, "--reset")


def test_t14_it_does_not_show_through_a_windows_own_translucent_pixels(stage, kept_out):
    with samples.sample(stage.rig.environ, "qt6", kind="pane"):
        place = put_over_the_pad(stage, stage.agent.wait.window(f"title:{samples.TITLE}", focused=True).window)
        until_the_pad_shows_through(stage, place)
        captured, pane = kept_out.screen.capture(format="png"), stage.titled(samples.TITLE).bounds
        white = Rect(pane.x + 10, pane.y + 50, 120, 150)
        assert is_black(captured, white.moved(160, 0))
        # X11 goes by what a window promises, which Qt does not, and two desktops do not say what is faded.
        is_measured = "WAYLAND_DISPLAY" in stage.rig.environ and DESKTOP not in ("sway", "hyprland")
        assert part_of(captured, white).getcolors() == [(120 * 150, (255, 255, 255) if is_measured else (0, 0, 0))]


@pytest.mark.skipif(DESKTOP in ("sway", "hyprland"), reason="There no window covers a closed one.")
def test_t14_an_editor_covers_it_until_the_human_fades_that(stage, kept_out, launch):
    place = put_over_the_pad(stage, editor := launch("mousepad"))
    until(lambda: part_of(kept_out.screen.capture(format="png"), place).getcolors() == [(400, (255, 255, 255))])
    inside = stage.titled(editor.title).bounds.grown(0, 0, -16, -16)  # Less its round corners.
    assert not any(map(inside.overlap, kept_out.screen.capture().blanked))
    stage.rig.fade(editor)
    until_the_pad_shows_through(stage, place)
    assert is_black(kept_out.screen.capture(format="png"), place)
