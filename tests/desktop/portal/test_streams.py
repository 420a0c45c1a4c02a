"""The screen's streams are paused during a long text."""

import io

from PIL import Image

from agentic_desktop.conformance.stage import LONG_TEXT, failure, until


def test_a_screenshot_during_or_after_a_long_text_is_of_the_present(stage):
    def screenshot():
        return Image.open(io.BytesIO(stage.client("watcher").screen.capture(window=stage.window, format="png").image))

    def ink(image):
        return sum(image.convert("L").histogram()[:100])

    stage.agent.keyboard.type(window=stage.window, text=" " * 1500, via="keys")
    blank = ink(screenshot())
    for _ in range(2):
        stage.agent.keyboard.shortcut(keys="Ctrl+A")
        stage.agent.keyboard.type(window=stage.window, text=" " * 3000 + "M" * 60, via="keys")
        assert ink(screenshot()) > blank + 500
        stage.agent.keyboard.shortcut(keys="Ctrl+A")
        stage.agent.keyboard.type(window=stage.window, text=" " * 3000, via="keys")
        assert ink(screenshot()) < blank + 100

    typing = stage.meanwhile(lambda: stage.agent.keyboard.type(window=stage.window, text=LONG_TEXT, via="keys"))
    until(lambda: len(stage.report().notes) > 3600, "the streams to be paused")
    assert ink(screenshot()) > blank + 500
    stage.agent.stop(all=True)
    failure(typing)
