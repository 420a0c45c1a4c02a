from agentic_desktop.conformance.stage import refused, until
from agentic_desktop.model.errors import Code
from agentic_desktop.model.keys import EMERGENCY_SHORTCUT
from agentic_desktop.model.status import State
from support import samples


def test_an_agent_cannot_open_or_use_the_switchs_menu(stage):
    icon = stage.human.icon()
    with refused(Code.DENIED):
        stage.agent.mouse.click(desktop=True, x=icon.x, y=icon.y)
    stage.human.open_menu()
    try:
        with refused(Code.PAUSED):
            stage.agent.keyboard.press(window=stage.window, key="ArrowUp")
    finally:
        stage.human.close_menu()
    assert "ArrowUp" not in [event.name for event in stage.report().events]


class TestT13EmergencyShortcut:
    def test_while_the_menu_is_open(self, stage):
        stage.human.open_menu()
        stage.human.tap(EMERGENCY_SHORTCUT)
        until(lambda: stage.state() is State.DISABLED)
        stage.human.close_menu()

    def test_while_an_agent_drags_a_window(self, stage):
        with samples.sample(stage.rig.environ, "gtk4"):
            window = until(lambda: stage.titled(samples.TITLE), "the window")
            stage.agent.inspect(window=window.id)
            window = stage.titled(samples.TITLE)
            stage.agent.mouse.down(window=window.id, x=60, y=20)
            until(lambda: stage.agent.mouse.move(dx=2, dy=0) and stage.titled(samples.TITLE).bounds != window.bounds)
            stage.human.tap(EMERGENCY_SHORTCUT)
            stage.assert_revoked(cause="emergency")

    def test_while_an_agent_drags_and_drops(self, stage):
        stage.agent.mouse.down(ref=stage.ref("Source"))
        for _ in range(5):
            stage.agent.mouse.move(dx=-20, dy=10)
        stage.human.tap(EMERGENCY_SHORTCUT)
        until(lambda: stage.state() is State.DISABLED)
        stage.human.click(stage.rig.titled("Conformance fixture").bounds.center)
