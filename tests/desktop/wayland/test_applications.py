"""Each toolkit, native and through Xwayland, on a plain display and on one that is scaled and rotated."""

import io
from contextlib import suppress

import pytest
from PIL import Image

from agentic_desktop.conformance.stage import until
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Rect
from support import samples
from support.lab_rig import Placing

TOOLKITS = ["gtk3", "gtk4", "qt6", "chromium", "firefox"]
KINDS = [
    *((toolkit, way) for toolkit in TOOLKITS for way in ("wayland", "x11")),
    ("gtk3", "proxied"),
    ("gtk4", "proxied"),
]
IN_LAYOUTS = "Hello, <<>> https://a.test/#x?y=@z\nSpaß àéê Привет"
BEYOND_LAYOUTS = {"CJK": " ÀÑ" + "".join(map(chr, range(0x4E00, 0x4E00 + 300))), "emoji": " a😀\nb"}
START_PATIENCE = 90


class Application:
    def __init__(self, stage, state, corner):
        self.stage, self.agent, self.state = stage, stage.agent, state
        title = until(
            lambda: [w.title for w in stage.rig.windows() if samples.TITLE in (w.title or "")], "it", START_PATIENCE
        )[0]
        stage.rig.put(title, Rect(*corner, 0, 0))
        self.window = until(lambda: stage.titled(title), "its window").id

    def ref(self, name, role=None):
        def look():
            with suppress(DesktopError):
                return self.agent.find(window=self.window, name=name, role=role).elements

        return until(look, name)[0].ref

    def hit_the_target(self):
        ref = self.ref("Target")

        def pictured():
            bounds, picture = (
                self.agent.element.get(ref).bounds,
                self.agent.screen.capture(window=self.window, format="png"),
            )
            if not (bounds and bounds.center in picture.area):
                return False
            place = (
                (bounds.center.x - picture.area.x) * picture.scale,
                (bounds.center.y - picture.area.y) * picture.scale,
            )
            return Image.open(io.BytesIO(picture.image)).getpixel(place) == (255, 0, 0)

        until(pictured, "the target to be where accessibility says")
        self.agent.mouse.click(ref=ref)
        until(lambda: self.state.hits == 1, "the hit")

    def type(self, text, via):
        before = self.state.text
        typed = self.agent.keyboard.type(window=self.window, text=text, via=via)
        with suppress(pytest.fail.Exception):
            until(lambda: self.state.text == before + text, patience=5)
        assert (self.state.text, typed.verification) == (before + text, "verified"), typed.note

    def choose_in_the_popup(self):
        self.agent.mouse.click(ref=self.ref("Choices"))

        def clicked():
            try:
                return self.agent.mouse.click(ref=self.ref("Second"))
            except DesktopError as error:  # It is still opening.
                assert (error.code, error.delivery) == (Code.TARGET_STALE, "none")  # noqa: PT017

        until(clicked, "the popup")
        assert until(lambda: self.state.chose, "the choice") == "Second"


@pytest.mark.parametrize(("toolkit", "way"), KINDS)
class TestApplications:
    def test_t5_text_is_exact_or_refused_before_any_key(self, stage, toolkit, way, record_property):
        with samples.sample(stage.rig.environ, toolkit, way) as state:
            application = Application(stage, state, (300, 120))
            application.hit_the_target()
            stage.agent.mouse.click(ref=application.ref("Field", "textbox"))
            application.type(IN_LAYOUTS, via="keys")
            for kind, text in BEYOND_LAYOUTS.items():
                before = state.text
                try:
                    application.type(text, via="auto")
                except DesktopError as error:
                    assert (error.code, error.delivery, state.text) == (Code.UNSUPPORTED, "none", before)  # noqa: PT017
                    assert toolkit in ("chromium", "firefox")
                    record_property("refused", f"{toolkit} on {way}: {kind}")
            application.choose_in_the_popup()

    def test_t7_a_small_target_and_a_popup_on_a_scaled_and_rotated_display(self, stage, toolkit, way):
        with (
            stage.rig.arranged(Placing(), Placing(scale=1.5, rotated=True)),
            samples.sample(stage.rig.environ, toolkit, way) as state,
        ):
            application = Application(stage, state, (1280 + 25, 101))
            application.hit_the_target()
            application.choose_in_the_popup()
