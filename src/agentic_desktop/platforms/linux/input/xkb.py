"""Which keys give which symbol in a live keymap, asked of libxkbcommon as applications ask it."""

import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from ctypes import c_char_p, c_int, c_uint32, c_void_p
from functools import cache
from typing import Self

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.keys import MEDIA_KEYSYMS
from agentic_desktop.platforms.linux.input import evdev
from agentic_desktop.platforms.linux.native import load
from agentic_desktop.sdk.strokes import Stroke

_library = load(
    "libxkbcommon.so.0",
    xkb_context_new=(c_void_p, c_int),
    xkb_keymap_new_from_string=(c_void_p, c_void_p, c_char_p, c_int, c_int),
    xkb_keymap_unref=(None, c_void_p),
    xkb_keymap_key_get_name=(c_char_p, c_void_p, c_uint32),
    xkb_keymap_num_layouts=(c_uint32, c_void_p),
    xkb_keymap_num_layouts_for_key=(c_uint32, c_void_p, c_uint32),
    xkb_state_new=(c_void_p, c_void_p),
    xkb_state_unref=(None, c_void_p),
    xkb_state_update_mask=(c_int, c_void_p, *[c_uint32] * 6),
    xkb_state_update_key=(c_int, c_void_p, c_uint32, c_int),
    xkb_state_serialize_mods=(c_uint32, c_void_p, c_int),
    xkb_state_key_get_one_sym=(c_uint32, c_void_p, c_uint32),
    xkb_keysym_to_utf32=(c_uint32, c_uint32),
    xkb_keysym_from_name=(c_uint32, c_char_p, c_int),
)

KEYCODES = range(9, 256)
CAPS_LOCK = 1 << 1
_KEY_DOWN = _TEXT_FORMAT = _DEPRESSED = _ANY_CASE = 1
_DEAD_KEYSYMS = range(0xFE50, 0xFE90)
_UNICODE_KEYSYMS = 0x01000000
_KEYSYM_NAMES = {
    "Ctrl": "Control_L", "Shift": "Shift_L", "Alt": "Alt_L", "AltGr": "ISO_Level3_Shift", "Super": "Super_L",
    "Enter": "Return", "\n": "Return", "\t": "Tab", "Space": "space", "Backspace": "BackSpace",
    "PageUp": "Prior", "PageDown": "Next", "ArrowUp": "Up", "ArrowDown": "Down", "ArrowLeft": "Left",
    "ArrowRight": "Right", "ContextMenu": "Menu", "CapsLock": "Caps_Lock", "NumLock": "Num_Lock",
    "ScrollLock": "Scroll_Lock", "PrintScreen": "Print", **MEDIA_KEYSYMS,
}  # fmt: skip


def physical_stroke(name: str) -> Stroke:
    return Stroke(evdev.CODES[name] + evdev.XKB_OFFSET)


@cache
def context() -> int:
    return int(_library.xkb_context_new(0))


def keysym(name: str) -> int:
    """The symbol for a logical key's name or for a character."""
    if len(name) == 1 and name not in _KEYSYM_NAMES:
        return _character_keysym(ord(name))
    return int(_library.xkb_keysym_from_name(_KEYSYM_NAMES.get(name, name).encode(), 0))


def keysym_named(name: str) -> int:
    """The symbol that X gives this name, in any letter case, or 0."""
    return int(_library.xkb_keysym_from_name(name.encode(errors="replace"), _ANY_CASE))


def character_of(symbol: int) -> str:
    return chr(_library.xkb_keysym_to_utf32(symbol))


def _character_keysym(code_point: int) -> int:
    # Never the legacy symbols beyond Latin-1, on some of which toolkits disagree.
    return code_point if code_point < 0x100 else _UNICODE_KEYSYMS + code_point


class Keymap:
    """A keymap. It takes over one reference to an `xkb_keymap`."""

    def __init__(self, pointer: int):
        self._pointer = pointer
        self._strokes: dict[tuple[int, int], dict[int, Stroke]] = {}
        weakref.finalize(self, _library.xkb_keymap_unref, pointer)

    @classmethod
    def parse(cls, text: bytes) -> Self:
        if pointer := _library.xkb_keymap_new_from_string(context(), text, _TEXT_FORMAT, 0):
            return cls(pointer)
        raise DesktopError(Code.FAILED, "The desktop's keymap cannot be read.", "Set a keyboard layout again.")

    @property
    def groups(self) -> range:
        return range(_library.xkb_keymap_num_layouts(self._pointer))

    def name_of(self, keycode: int) -> str:
        return str((_library.xkb_keymap_key_get_name(self._pointer, keycode) or b"").decode())

    def unused_keycodes(self) -> list[int]:
        return [code for code in KEYCODES if not _library.xkb_keymap_num_layouts_for_key(self._pointer, code)]

    def symbols(self, keycodes: list[int], group: int = 0, locked: int = 0, held: Iterable[int] = ()) -> list[int]:
        with self._state(group, locked, held) as state:
            return [_library.xkb_state_key_get_one_sym(state, keycode) for keycode in keycodes]

    def modifier_mask(self, group: int, held: Iterable[int]) -> int:
        with self._state(group, 0, held) as state:
            return int(_library.xkb_state_serialize_mods(state, _DEPRESSED))

    def in_any_group(self, symbol: int) -> Stroke | None:
        """Its stroke in the first layout that has it. With Russian active, Ctrl+A is the Latin layout's A."""
        return next(filter(None, (self.strokes(group, 0).get(symbol) for group in self.groups)), None)

    @contextmanager
    def _state(self, group: int, locked: int, held: Iterable[int]) -> Iterator[int]:
        state = _library.xkb_state_new(self._pointer)
        try:
            _library.xkb_state_update_mask(state, 0, 0, locked, 0, 0, group)
            for keycode in held:
                _library.xkb_state_update_key(state, keycode, _KEY_DOWN)
            yield state
        finally:
            _library.xkb_state_unref(state)

    def strokes(self, group: int, locked: int) -> dict[int, Stroke]:
        """By `keysym`, the simplest way to each symbol in one layout, with these modifiers locked."""
        if (group, locked) not in self._strokes:
            self._strokes[group, locked] = self._find_strokes(group, locked)
        return self._strokes[group, locked]

    def _find_strokes(self, group: int, locked: int) -> dict[int, Stroke]:
        strokes: dict[int, Stroke] = {}
        # AltGr has a keycode that no keyboard sends too, so the real one comes first.
        keycodes = [evdev.CODES["AltRight"] + evdev.XKB_OFFSET, *KEYCODES]
        for keycode, symbol in zip(keycodes, self.symbols(keycodes, group, locked), strict=True):
            if 0xFE00 <= symbol <= 0xFFFF:
                strokes.setdefault(symbol, Stroke(keycode))
        levels: list[tuple[int, ...]] = [()]
        for name in ("Shift", "AltGr"):
            if modifier := strokes.get(keysym(name)):
                levels += [(*level, modifier.keycode) for level in levels]
        keycodes = [code + evdev.XKB_OFFSET for code in evdev.CHARACTER_CODES]
        for held in levels:
            for keycode, symbol in zip(keycodes, self.symbols(keycodes, group, locked, held), strict=True):
                if (code_point := _library.xkb_keysym_to_utf32(symbol)) >= 0x20:
                    strokes.setdefault(_character_keysym(code_point), Stroke(keycode, held))
                elif symbol in _DEAD_KEYSYMS:
                    strokes.setdefault(symbol, Stroke(keycode, held))
        return strokes
