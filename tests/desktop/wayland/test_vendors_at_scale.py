"""The vendors' computer tools on a display with a fractional scale, where a screenshot has a third kind of pixel."""

from itertools import product

from agentic_desktop.conformance import scene
from agentic_desktop.conformance.stage import until
from support.rigs.lab import Placing
from support.vendors import picture, run_anthropic, run_openai


def test_both_click_what_they_see(stage):
    with stage.rig.arranged(Placing(scale=1.25), Placing()):
        until(lambda: stage.agent.displays.list().displays[0].scale == 1.25, "the scale")
        stage.arrange()
        (shot,) = run_anthropic(stage, ("screenshot", {}))
        seen = picture(shot["content"][0]["source"]["data"])
        pad = [at for at in product(*map(range, seen.size)) if seen.getpixel(at) == scene.PAD_COLOUR]
        x, y = ((min(axis) + max(axis)) // 2 for axis in zip(*pad, strict=True))
        run_anthropic(stage, ("left_click", {"coordinate": [x, y]}))
        assert run_openai(stage, {"type": "click", "button": "right", "x": x, "y": y}).size == seen.size
        left, right = stage.report().of("press")
    assert (left.name, right.name) == ("left", "right")
    assert all(max(abs(at.x - scene.PAD.center.x), abs(at.y - scene.PAD.center.y)) <= 2 for at in (left, right))
