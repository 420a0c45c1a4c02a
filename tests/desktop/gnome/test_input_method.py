"""A text field's keys pass through IBus, and come back late on a busy machine."""

from concurrent.futures import wait

import psutil

from agentic_desktop.conformance import scene
from agentic_desktop.conformance.stage import failure, until
from agentic_desktop.model.errors import Code
from support import samples

# Less than the second after which the extension takes the worker for dead.
FREEZE = 0.2
_FOCUS_AT_THE_NEXT_KEY = """void (Main.inputMethod._context.process_key_event_async = function (symbol, ...rest) {
    Object.getPrototypeOf(this).process_key_event_async.call(this, symbol, ...rest);
    if (symbol !== imports.gi.IBus.KEY_VoidSymbol) {
        delete this.process_key_event_async;
        Main.activateWindow(windows.find(each => each.title === '%s'));
    }
})"""


def test_t14_keys_that_it_holds_do_not_reach_a_window_that_takes_the_focus(stage):
    rig = stage.rig
    stage.cover()
    stage.agent.keyboard.type(window=stage.window, text="ready", via="keys", focus=True)
    named = {each.info["name"]: each for each in psutil.process_iter(["name"])}
    engine = named.get("ibus-engine-simple") or named["ibus-daemon"]  # That answers by itself until it has one.
    rig.evaluate(_FOCUS_AT_THE_NEXT_KEY % scene.COVER_TITLE)
    engine.suspend()
    try:
        typing = stage.meanwhile(lambda: stage.agent.keyboard.type(window=stage.window, text="secret", via="keys"))
        until(lambda: rig.titled(scene.COVER_TITLE).focused or typing.done(), "the first key")
        wait([typing], FREEZE)
    finally:
        engine.resume()
    assert failure(typing).code == Code.TARGET_STALE
    stage.agent.keyboard.press(key="F6")
    until(lambda: [event for event in stage.report().cover_events if event.name == "F6"], "a key that is meant for it")
    assert [event.name for event in stage.report().cover_events if event.kind == "key_down"] == ["F6"]


def test_t5_accents_that_would_take_a_dead_key_reach_kwrite(stage, folder):
    path, text = folder / "accents.txt", "aêbîcôd" * 30
    path.touch()
    with samples.running(["kwrite", str(path)], stage.rig.environ):
        window = stage.agent.wait.window("title:accents.txt", focused=True).window.id
        stage.agent.wait.element("textbox focused", window=window)
        assert stage.agent.keyboard.type(window=window, text=text, require_verified=True).via == "input_method"
        stage.agent.keyboard.shortcut(window=window, keys="Ctrl+S")
        until(lambda: path.read_text().rstrip() == text, "the saved text")
