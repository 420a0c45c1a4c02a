"""The vendors' computer tools, each in its SDK's own loop against a scripted model on loopback."""

import pytest

from agentic_desktop.conformance import scene
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.keys import MEDIA_KEYSYMS
from support.vendors import SIZE, picture, run_anthropic, run_openai

NOTES = scene.NOTES.center.x, scene.NOTES.center.y


def seen(x, y):
    """A point of the fixture, in the screenshot."""
    return [(scene.WINDOW.x + x) // 2, (scene.WINDOW.y + y) // 2]


def presses(stage):
    return [(e.name, e.x // 2 * 2, e.y // 2 * 2, *e.modifiers) for e in stage.report().of("press")]


def test_anthropics_mouse_and_pictures(stage):
    pad = {"coordinate": seen(50, 60)}
    shot, zoomed, _, position, *rest = run_anthropic(
        stage,
        ("screenshot", {}),
        ("zoom", {"region": [*seen(0, 0), *seen(100, 60)]}),
        ("mouse_move", pad),
        ("cursor_position", {}),
        ("left_mouse_down", {}),
        ("left_mouse_up", {}),
        ("right_click", pad),
        ("middle_click", {"coordinate": seen(90, 60)}),
        ("left_click", {"coordinate": seen(130, 60), "text": "shift"}),
        ("double_click", {"coordinate": seen(170, 60)}),
        ("scroll", pad | {"scroll_direction": "down", "scroll_amount": 2}),
        ("left_click_drag", {"start_coordinate": seen(460, 40), "coordinate": seen(580, 40)}),
    )
    assert [each for each in rest if each.get("is_error")] == []
    whole, part = (picture(each["content"][0]["source"]["data"]) for each in (shot, zoomed))
    assert (whole.width, whole.getpixel(tuple(seen(50, 60))), part.size) == (SIZE, scene.PAD_COLOUR, (100, 60))
    assert position["content"][0]["text"] == "X={},Y={}".format(*seen(50, 60))
    assert presses(stage)[:6] == [
        ("left", 50, 60),
        ("right", 50, 60),
        ("middle", 90, 60),
        ("left", 130, 60, "Shift"),
        ("left", 170, 60),
        ("left", 170, 60),
    ]
    assert len(stage.report().of("double")) == 1
    assert (sum(each.steps for each in stage.report().of("wheel")), len(stage.report().of("drop"))) == (2, 1)


def test_anthropics_keyboard(stage):
    results = run_anthropic(
        stage,
        ("type", {"text": "wrong"}),
        ("triple_click", {"coordinate": seen(16, scene.NOTES.y + 12)}),
        ("type", {"text": "Grüße!!"}),
        ("key", {"text": "BackSpace", "repeat": 2}),
        ("key", {"text": "KP_Enter exclam Control_L+Home A"}),
        ("wait", {"duration": 1}),
        ("hold_key", {"text": "Shift_L", "duration": 1}),
    )
    assert [each for each in results if each.get("is_error")] == []
    stage.assert_notes("AGrüße\n!")
    assert [(e.kind, e.name) for e in stage.report().events[-2:]] == [("key_down", "Shift"), ("key_up", "Shift")]


def test_openais_actions(stage):
    def at(x, y):
        return dict(zip("xy", seen(x, y), strict=True))

    shot = run_openai(
        stage,
        {"type": "move", **at(20, 20)},
        {"type": "click", "button": "wheel", **at(50, 60)},
        {"type": "double_click", "keys": ["CTRL"], **at(90, 60)},
        {"type": "scroll", "scroll_x": 0, "scroll_y": -290, **at(50, 60)},
        {"type": "drag", "path": [at(130, 60), at(130, 200), at(300, 200)]},
        {"type": "click", "button": "left", **at(*NOTES)},
        {"type": "type", "text": "wrong"},
        {"type": "keypress", "keys": ["CTRL", "A"]},
        {"type": "type", "text": "Привет"},
        {"type": "keypress", "keys": ["ENTER"]},
        {"type": "wait"},
        {"type": "screenshot"},
    )
    assert (shot.width, shot.getpixel(tuple(seen(50, 60)))) == (SIZE, scene.PAD_COLOUR)
    assert presses(stage)[:4] == [
        ("middle", 50, 60),
        ("left", 90, 60, "Ctrl"),
        ("left", 90, 60, "Ctrl"),
        ("left", 130, 60),
    ]
    report = stage.report()
    assert {(e.x // 2 * 2, e.y // 2 * 2) for e in report.of("move")} >= {(130, 200), (300, 200)}
    assert sum(each.steps for each in report.of("wheel")) == -3
    stage.assert_notes("Привет\n")


def test_t14_both_are_behind_the_switch(stage):
    stage.agent.disable()
    (result,) = run_anthropic(stage, ("type", {"text": "a"}))
    assert (result["is_error"], "Agent access is off" in str(result["content"])) == (True, True)
    with pytest.raises(DesktopError) as caught:
        run_openai(stage, {"type": "type", "text": "a"})
    assert caught.value.code == Code.DISABLED
    stage.assert_untouched()


def test_media_keys_arrive(stage):
    stage.allowed(lambda: stage.agent.agents.add("listener", "desktop", allow="settings"))
    stage.rig.fixture.command("reset")
    with stage.client("listener") as listener:
        for keysym in MEDIA_KEYSYMS.values():
            listener.keyboard.press(window=stage.window, key=keysym)
    assert [each.name for each in stage.report().of("key_down")] == [
        "VolumeMute", "VolumeDown", "VolumeUp", "MediaPlay", "MediaStop", "MediaNext", "MediaPrevious",
    ]  # fmt: skip
