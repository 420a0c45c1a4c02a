"""Each toolkit, native and through Xwayland, on a plain display and on one that is scaled and rotated."""

import pytest

from support import samples
from support.rigs.lab import Placing
from support.samples.operating import Application

TOOLKITS = ["gtk3", "gtk4", "qt6", "chromium", "firefox"]
KINDS = [
    *((toolkit, way) for toolkit in TOOLKITS for way in ("wayland", "x11")),
    ("gtk3", "proxied"),
    ("gtk4", "proxied"),
]
IN_LAYOUTS = "Hello, <<>> https://a.test/#x?y=@z\nSpaß àéê Привет"
BEYOND_LAYOUTS = (" ÀÑ" + "".join(map(chr, range(0x4E00, 0x4E00 + 300))), " a😀\nb")


@pytest.mark.parametrize(("toolkit", "way"), KINDS)
class TestApplications:
    def test_t5_text_is_exact(self, stage, toolkit, way):
        with samples.sample(stage.rig.environ, toolkit, way) as state:
            application = Application(stage, state, (300, 120))
            application.hit_the_target()
            stage.agent.mouse.click(ref=application.ref("Field", "textbox"))
            # The newer GTK 4 may drop dead keys, so those characters take another route.
            application.type(IN_LAYOUTS, via="auto" if toolkit == "gtk4" and samples.ARE_NEWER else "keys")
            for text in BEYOND_LAYOUTS:
                application.type(text, via="auto")
            application.choose_in_the_popup()

    def test_t7_a_small_target_and_a_popup_on_a_scaled_and_rotated_display(self, stage, toolkit, way):
        with (
            stage.rig.arranged(Placing(), Placing(scale=1.5, rotated=True)),
            samples.sample(stage.rig.environ, toolkit, way) as state,
        ):
            application = Application(stage, state, (1280 + 25, 101))
            application.hit_the_target()
            application.choose_in_the_popup()
