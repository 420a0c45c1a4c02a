from agentic_desktop.conformance.stage import refused
from agentic_desktop.model.errors import Code


def test_input_works_where_kwin_cannot_capture(stage):
    with refused(Code.UNSUPPORTED):
        stage.agent.screen.capture()
    stage.agent.mouse.click(ref=stage.ref("Notes"))
    stage.agent.keyboard.type(window=stage.window, text="Still typing", via="keys")
    assert stage.report().notes == "Still typing"
