import pytest

from agentic_desktop.conformance.stage import LONG_TEXT, failure, until
from agentic_desktop.model.status import State
from support.rigs.wlroots import VirtualHuman


def humans_key(stage):
    """What the user's own key beside T gives, which tells the four layouts' states apart."""
    before = stage.report().notes
    stage.human.tap("KeyQ")
    stage.human.tap("KeyY")
    return until(lambda: len(added := stage.report().notes[len(before) :]) == 2 and added, "the user's keys")


class TestT5Layouts:
    @pytest.mark.parametrize(
        ("layout", "keys", "text"),
        [
            ("us", "qy", "<<>> ~`^'\" Größe"),
            ("de", "qz", "https://a.test/#x?y=@z ^ Größe ÉÊÀ €"),
            ("fr", "ay", "aqzw 123 éàç€ êÎë"),
            ("ru", "йн", "hello, мир"),
        ],
    )
    def test_text_and_shortcuts_are_exact_and_the_layout_is_left_as_it_was(self, stage, layout, keys, text):
        with stage.rig.layout(layout):
            assert humans_key(stage) == keys
            stage.agent.keyboard.shortcut(keys="Ctrl+A")
            assert stage.agent.keyboard.type(window=stage.window, text=text, via="keys").verification == "verified"
            assert (stage.report().notes, humans_key(stage)) == (text, keys)

    def test_caps_lock_changes_nothing_and_stays_on(self, stage):
        stage.human.tap("CapsLock")
        try:
            stage.agent.keyboard.type(window=stage.window, text="Caps 1! Жж", via="keys")
            assert stage.report().notes == "Caps 1! Жж"
            if not isinstance(stage.human, VirtualHuman):  # Whose keyboard has no locks.
                assert humans_key(stage) == "QY"
        finally:
            stage.human.tap("CapsLock")

    def test_the_layout_is_restored_after_a_worker_is_killed_while_typing(self, stage):
        typing = stage.meanwhile(
            lambda: stage.agent.keyboard.type(window=stage.window, text="ж" * len(LONG_TEXT), via="keys")
        )
        until(lambda: stage.report().notes, "the first keys")
        stage.rig.kill_workers()
        failure(typing)
        stage.assert_revoked(State.BLOCKED)
        until(lambda: humans_key(stage) == "qy", "the user's layout")
