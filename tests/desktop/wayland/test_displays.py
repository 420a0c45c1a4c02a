import io

import pytest
from msgspec.structs import replace
from PIL import Image, ImageChops

from agentic_desktop.conformance import scene
from agentic_desktop.conformance.stage import failure, refused, until
from agentic_desktop.model.errors import Code
from support.rigs.lab import Placing


def colour_box(picture, colour):
    """Left, top, right and bottom of all the pixels of that colour."""
    image = Image.open(io.BytesIO(picture.image))
    return (
        ImageChops.difference(image, Image.new("RGB", image.size, colour)).convert("L").point([1] + [0] * 255).getbbox()
    )


class TestT7Displays:
    @pytest.mark.parametrize("placing", [Placing(), Placing(1.45), Placing(2), Placing(1.5, rotated=True)], ids=str)
    def test_a_pixel_seen_on_the_second_display_is_the_pixel_hit(self, stage, placing):
        with stage.rig.arranged(Placing(), placing):
            second = stage.agent.displays.list().displays[1]
            assert (second.scale, second.rotation % 180) == (
                pytest.approx(stage.rig.offered_scale(1, placing.scale), abs=0.06),
                90 * placing.rotated,
            )
            stage.rig.put(scene.TITLE, replace(scene.WINDOW, x=second.bounds.x + 33, y=101))
            stage.agent.mouse.move(desktop=True, x=600, y=600)

            def pad():
                picture = stage.agent.screen.capture(display=second.id, format="png")
                box = colour_box(picture, scene.PAD_COLOUR)
                return box and abs(box[0] / picture.scale - 33) < 2 and (picture, box)

            picture, (left, top, right, bottom) = until(pad, "the window to be drawn there")
            stage.agent.mouse.click(capture=picture.capture, x=left + 3, y=top + 3)
            stage.agent.mouse.click(capture=picture.capture, x=right - 4, y=bottom - 4)
            stage.agent.mouse.click(window=stage.window, x=7, y=209)
            first, last, exact = [(event.x, event.y) for event in stage.report().of("press")]
            inset = 3.5 / picture.scale
            assert first == pytest.approx((inset, inset), abs=1.5)
            assert last == pytest.approx((scene.PAD.width - inset, scene.PAD.height - inset), abs=2)
            assert exact == (7, 209)

    def test_the_pointer_crosses_to_the_very_edge_of_another_display(self, stage):
        stage.rig.put(scene.TITLE, replace(scene.WINDOW, x=1280))
        for _ in range(2):
            stage.agent.mouse.move(desktop=True, x=1279, y=700)
            stage.agent.mouse.click(window=stage.window, x=1, y=5)
        assert [(event.x, event.y) for event in stage.report().of("press")] == [(1, 5)] * 2

    def test_a_switch_that_is_a_window_stays_on_a_display(self, stage):
        def is_on_a_display():
            middle = stage.human.icon()
            return any(middle in display.bounds for display in stage.agent.displays.list().displays)

        if stage.agent.status().control != "window":
            pytest.skip("The switch is in a panel.")
        for placings in ([Placing()] * 3, [Placing()], [Placing(2), Placing(1.5, rotated=True)]):
            with stage.rig.arranged(*placings):
                until(is_on_a_display, "the switch")
            until(is_on_a_display, "the switch")

    def test_a_change_in_the_middle_of_a_drag_leaves_nothing_held(self, stage):
        dragging = stage.start_dragging(modifiers="Ctrl")
        with stage.rig.other_display_layout():
            if stage.agent.status().backend in ("sway", "hyprland"):  # Their devices outlast the change.
                stage.agent.tasks.cancel(stage.agent.status().active.task)
            assert failure(dragging).delivery == "partial"
            stage.assert_pressed()


@pytest.mark.parametrize("hide", ["minimize", "send_to_other_workspace"])
def test_a_window_out_of_sight_is_captured_or_clearly_refused(stage, hide):
    until(lambda: colour_box(stage.agent.screen.capture(window=stage.window, format="png"), scene.PAD_COLOUR))
    getattr(stage.rig, hide)(stage.rig.titled(scene.TITLE))
    until(lambda: not stage.titled(scene.TITLE).visible, "the window to go")
    with refused(Code.TARGET_STALE):
        stage.agent.mouse.click(window=stage.window, x=5, y=5)
    if "covered_capture" in stage.rig.lacks:
        with refused(Code.UNSUPPORTED):
            stage.agent.screen.capture(window=stage.window)
    else:
        picture = stage.agent.screen.capture(window=stage.window, format="png")
        assert colour_box(picture, scene.PAD_COLOUR) == (0, 0, scene.PAD.width, scene.PAD.height)
    stage.agent.mouse.click(window=stage.window, x=5, y=5, focus=True)
    assert len(stage.report().of("press")) == 1
