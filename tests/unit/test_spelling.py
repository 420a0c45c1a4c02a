from hypothesis import given
from hypothesis import strategies as st

from agentic_desktop.platforms.linux.input import xkb
from agentic_desktop.platforms.linux.wayland.dead_keys import strokes_for
from agentic_desktop.platforms.linux.wlroots.spare_keys import SpareKeys


class German:
    text = b"""xkb_keymap {
        xkb_keycodes { include "evdev" }; xkb_types { include "complete" };
        xkb_compat { include "complete" }; xkb_symbols { include "pc+de+inet(evdev)" };
    };"""
    live = xkb.Keymap.parse(text)


def test_a_character_takes_one_key_a_dead_key_or_none():
    strokes = German.live.strokes(0, 0)
    assert [len(strokes_for(character, strokes) or ()) for character in "z@ßéÊ^ćж"] == [1, 1, 1, 2, 2, 2, 0, 0]


@given(
    st.lists(
        st.text(
            st.characters(min_codepoint=0x4E00, max_codepoint=0x4E30),
            min_size=1,
            max_size=SpareKeys(None).max_per_burst,
        ),
        max_size=5,
    )
)
def test_a_lent_keymap_still_spells_the_burst_before(bursts):
    keys, before = SpareKeys(German), {}
    for burst in bursts:
        lent = {symbol: keys.assign(symbol).keycode for symbol in map(xkb.keysym, burst)}
        keymap = xkb.Keymap.parse(keys.keymap_text())
        for places in (before, lent):
            assert keymap.symbols(list(places.values())) == list(places)
        assert keymap.strokes(0, 0)[xkb.keysym("z")] == German.live.strokes(0, 0)[xkb.keysym("z")]
        before = lent
