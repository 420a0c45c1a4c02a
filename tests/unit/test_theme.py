import pytest

from agentic_desktop.control.theme import COLOURS


def luminance(colour):
    channels = (int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5))
    linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return sum(c * weight for c, weight in zip(linear, (0.2126, 0.7152, 0.0722), strict=True))


@pytest.mark.parametrize("theme", COLOURS)
def test_every_text_has_the_contrast_that_wcag_asks_for(theme):
    colours = COLOURS[theme]
    pairs = [(ink, paper) for ink in (colours.text, colours.faint, colours.accent) for paper in colours[:3]]
    for pair in (*pairs, (colours.on_accent, colours.accent), (colours.on_stop, colours.stop)):
        dark, light = sorted(map(luminance, pair))
        assert (light + 0.05) / (dark + 0.05) >= (7 if theme == "high_contrast" else 4.5), pair
