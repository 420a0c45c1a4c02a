"""A GNOME that we have not met is played by this one, with an API taken away."""

from contextlib import contextmanager

import pytest

from agentic_desktop.conformance.stage import refused, until
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.status import State
from support.rigs.session import run_cli

LAYOUT_SWITCHES = "lock_layout_group", "set_keymap_layout_group_async", "set_keymap_async"


@contextmanager
def replaced(stage, owner, names, value):
    listed = list(names)
    stage.rig.evaluate(f"{listed}.filter(name => name in {owner}).forEach(name => ({owner}[name] = {value}))")
    try:
        yield
    finally:
        stage.rig.evaluate(f"{listed}.forEach(name => delete {owner}[name])")


def test_without_a_layout_switch_only_the_active_layout_is_typed(stage):
    stage.agent.disable()
    with replaced(stage, "global.backend", LAYOUT_SWITCHES, "undefined"):
        assert "set_keymap_async" in run_cli(stage.rig.environ, "doctor").stdout
        stage.allowed(stage.agent.enable)
        stage.rig.fixture.command("reset")
        for _ in range(2):
            with refused(Code.UNSUPPORTED):
                stage.agent.keyboard.type(window=stage.window, text="мир", via="keys")
        stage.agent.keyboard.type(window=stage.window, text="peace", via="keys")
        stage.assert_notes("peace")
        stage.agent.disable()


def test_t5_a_switch_that_fails_never_types_other_letters(stage):
    with replaced(stage, "global.backend", LAYOUT_SWITCHES, "() => { throw new Error('removed'); }"):
        for _ in range(2):
            with pytest.raises(DesktopError) as caught:
                stage.agent.keyboard.type(window=stage.window, text="мир", via="keys")
            assert caught.value.delivery == "none"
        assert stage.report().notes == ""
        stage.agent.disable()
    until(lambda: stage.agent.status().state is not State.ENABLED, "the stop")
    stage.allowed(stage.agent.enable)
    stage.rig.fixture.command("reset")
    stage.agent.keyboard.type(window=stage.window, text="мир, peace", via="keys")
    stage.assert_notes("мир, peace")


def test_doctor_names_an_essential_api_that_is_missing(stage):
    stage.agent.disable()
    stage.rig.evaluate("void (global.keptBin = Main.messageTray._bannerBin, delete Main.messageTray._bannerBin)")
    try:
        report = run_cli(stage.rig.environ, "doctor")
    finally:
        stage.rig.evaluate("void (Main.messageTray._bannerBin = global.keptBin)")
    assert report.returncode
    assert "Main.messageTray._bannerBin" in report.stdout
