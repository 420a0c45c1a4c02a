"""Keys that few keyboards have, remapped to symbols that the keyboard layout lacks."""

from collections.abc import Collection

from agentic_desktop.platforms.linux.input import evdev, xkb
from agentic_desktop.platforms.linux.wayland.seat_keymap import OUR_MARK, SeatKeymap
from agentic_desktop.sdk.strokes import Stroke

# F13 to F24, and keys of Japanese and Korean keyboards and large keypads. Chromium ignores keys without a name.
_KEYCODES = [
    code + evdev.XKB_OFFSET for code in (*range(183, 195), 89, 90, 91, 92, 93, 94, 117, 121, 122, 123, 124, 179, 180)
]


class SpareKeys:
    def __init__(self, keymap: SeatKeymap):
        self._keymap = keymap
        # By symbol, the least recently used first.
        self._keycodes: dict[int, int] = {}
        self._usable = _KEYCODES

    @property
    def max_per_burst(self) -> int:
        """An application may read a key after the next keymap has come, so half of the keycodes stay as they are."""
        return max(1, len(self._usable) // 2)

    def leave_alone(self, keysym_names: Collection[str], keycodes: Collection[int]) -> None:
        """Borrow none of these keys, as the user's keymap names them."""
        bound = set(map(xkb.keysym_named, keysym_names)) - {0}
        usual = zip(_KEYCODES, self._keymap.live.symbols(_KEYCODES), strict=True)
        self._usable = [code for code, symbol in usual if code not in keycodes and symbol not in bound] or _KEYCODES[
            -1:
        ]
        self._keycodes = {symbol: keycode for symbol, keycode in self._keycodes.items() if keycode in self._usable}

    def assign(self, symbol: int) -> Stroke:
        keycode = self._keycodes.pop(symbol, None) or next(
            (p for p in self._usable if p not in self._keycodes.values()), None
        )
        self._keycodes[symbol] = keycode or self._keycodes.pop(next(iter(self._keycodes)))
        return Stroke(self._keycodes[symbol])

    def keymap_text(self) -> bytes:
        """The user's keymap with the assigned keys added to its last section, the symbols."""
        if not self._keycodes:
            return self._keymap.text
        keys = "".join(
            f'replace key <{self._keymap.live.name_of(keycode)}> {{ type = "ONE_LEVEL", [ {symbol:#x} ] }};'
            for symbol, keycode in sorted(self._keycodes.items())
        )
        start = self._keymap.text.rsplit(b"}", 2)[0]
        return start + f'name[Group1] = "{OUR_MARK}"; {keys} }}; }};'.encode()
