"""An agent with the `desktop` policy tries the user's side, and one with a single application tries the others."""

import io
import os
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
from PIL import Image

from agentic_desktop.conformance import scene
from agentic_desktop.conformance.stage import failure, refused, until
from agentic_desktop.control.switch_window import WINDOW_TITLE
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Point
from agentic_desktop.model.locations import HOME_VARIABLE
from agentic_desktop.model.product import MAIN_TITLE, TITLE
from support import samples
from support.attempts import assert_out_of_reach, assert_refused, pointer_steps, ways_to_take, window_steps
from support.window import opened

DESKTOP = os.environ["LAB_DESKTOP"]


class TestT14TheHumansSide:
    def test_the_window(self, stage):
        before = stage.agent.agents.list(), stage.agent.config.list()
        with opened(stage.rig, "agents") as window:
            revoke = until(lambda: stage.human.on_screen(window.says("Revoke"), MAIN_TITLE), "the button")
            assert_out_of_reach(stage, revoke, MAIN_TITLE, "Revoke")
        assert (stage.agent.agents.list(), stage.agent.config.list()) == before

    def test_a_prompt(self, stage):
        asking = stage.meanwhile(lambda: stage.agent.agents.update("watcher", "desktop"))
        allow = stage.human.find_allow()
        # Until then `focused` is the fixture, which may be read.
        until(lambda: not stage.titled(scene.TITLE).focused, "the prompt to take the focus")
        assert_out_of_reach(stage, allow, TITLE, "Allow", prompting=True)
        assert not asking.done()
        stage.human.answer(allow=False)
        assert failure(asking).code == Code.DENIED

    def test_the_switch(self, stage):
        steps = [*pointer_steps(stage.human.icon()), {"operation": "surfaces activate", "item": TITLE}]
        if stage.agent.status().control == "window":
            steps += window_steps(f"title:{WINDOW_TITLE}", "Disable agent access")
        assert_refused(stage, steps)
        assert stage.state() == "enabled"


class TestT14TheSameStepsReachAnOrdinaryWindow:
    """So the refusals above are owed to the target, and to no mistake in a step."""

    def test_by_pointer(self, stage):
        click, down, move, drag_from, drag_to = pointer_steps(Point(scene.WINDOW.x + 30, scene.WINDOW.y + 40))
        for step in (move, click, down, drag_from, drag_to):
            for attempt in ways_to_take(stage.agent, step):
                stage.agent.mouse.move(window=stage.window, x=90, y=90, focus=True)
                seen = len(stage.report().events)
                attempt()
                if step is down:
                    stage.agent.mouse.up()
                if step is drag_to:  # The press went elsewhere, so the window hears of the pointer only afterwards.
                    stage.agent.mouse.move(dx=1, dy=0)
                kinds = {"move"} if step in (move, drag_to) else {"press", "double"}
                until(partial(_has_got, stage, seen, kinds), step["operation"])

    @pytest.mark.parametrize("window", [f"title:{scene.TITLE}", "focused"])
    def test_by_keys_and_accessibility(self, stage, window):
        press, write, click, choose, inspect, _ = window_steps(window, "Press me")
        for step in (press, write, click, choose):
            for attempt in ways_to_take(stage.agent, step):
                attempt()
        until(lambda: len(stage.report().of("activated")) == 6, "the button to be pressed each time")
        assert stage.report().notes == " " * 3 + "\t " * 3
        assert all("Press me" in repr(attempt()) for attempt in ways_to_take(stage.agent, inspect))
        close = window_steps(window.replace(scene.TITLE, scene.COVER_TITLE), "Press me")[-1]
        for attempt in ways_to_take(stage.agent, close):
            stage.cover()
            attempt()
            until(lambda: not stage.titled(scene.COVER_TITLE), "the window to close")


def _has_got(stage, seen, kinds):
    return any(event.kind in kinds and event.x in (30, 31) and event.y == 40 for event in stage.report().events[seen:])


def test_t14_a_grant_for_one_application_exposes_no_other(stage, launch):
    editor = launch("mousepad")
    stage.agent.agents.update("second", apps="org.xfce.mousepad")
    stage.agent.tasks.end()
    scoped = stage.client("second")
    assert [window.id for window in scoped.windows.list().windows] == [editor.id]
    assert all("mousepad" in app.id for app in scoped.apps.list().apps)
    scoped.keyboard.type(window=editor.id, text="mine", via="keys", focus=True, require_verified=True)
    # Each window manager puts the editor somewhere else.
    placed = scoped.windows.list().windows[0].bounds
    beside = placed.x // 2 if placed.x > 100 else placed.right + 50
    for attempt in (
        scoped.screen.capture,
        lambda: scoped.inspect(window=stage.window),
        lambda: scoped.keyboard.shortcut(keys="Alt+Tab"),
        lambda: scoped.mouse.click(desktop=True, x=beside, y=500),
        lambda: scoped.windows.focus(stage.window),
        lambda: scoped.apps.open("https://example.test"),
    ):
        with refused(Code.DENIED):
            attempt()
    if "covered_capture" in stage.rig.lacks:
        with refused(Code.UNSUPPORTED):
            scoped.screen.capture(window=editor.id)
    else:
        stage.rig.fixture.command("cover")
        picture = Image.open(io.BytesIO(scoped.screen.capture(window=editor.id, format="png").image))
        assert {scene.COVER_COLOUR, scene.PAD_COLOUR}.isdisjoint(colour for _, colour in picture.getcolors(1 << 24))


def test_the_portals_file_chooser_counts_as_its_parents(stage, trusted):
    with samples.sample(stage.rig.environ, "chromium", kind="form"):
        page = stage.agent.wait.window(f"title:{samples.TITLE}", focused=True, timeout=90).window
        stage.agent.agents.update("second", apps=page.app)
        scoped = stage.client("second")
        scoped.wait.element('button ~"Photo"', window=page.id)
        scoped.mouse.click(ref='button ~"Photo"', window=page.id)
        chooser = stage.agent.wait.window("title:Open File", focused=True).window
        # Sway and Hyprland do not say whose dialog a window is.
        assert (chooser.id in [window.id for window in scoped.windows.list().windows]) == (
            DESKTOP not in ("sway", "hyprland")
        )
        scoped.tasks.end()
        stage.agent.windows.close(chooser.id, require_verified=True)


def test_marker_text_is_in_no_file_that_the_layer_wrote(stage, trusted, humans):
    typed, read, copied = markers = [f"marker-{kind}-5d1e" for kind in ("typed", "read", "copied")]
    trusted.keyboard.type(window=stage.window, text=typed, via="keys")
    trusted.element.set('textbox "Notes"', read)
    assert read in trusted.inspect(window=stage.window).tree
    trusted.clipboard.set(copied)
    assert copied in trusted.clipboard.get().text
    for mistake in (
        lambda: trusted.element.click(f'button "{read}"', timeout=1),
        lambda: trusted.keyboard.press(key=typed),
    ):
        with suppress(DesktopError):
            mistake()
    stage.rig.cli("quit")
    humans.copy(b"nothing")
    files = [path for path in Path(stage.rig.environ[HOME_VARIABLE]).rglob("*") if path.is_file()]
    assert {path.suffix for path in files} >= {".sqlite3", ".log"}
    assert [path for path in files for marker in markers if marker.encode() in path.read_bytes()] == []
