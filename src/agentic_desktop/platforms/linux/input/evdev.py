"""Linux's codes for the physical keys (`linux/input-event-codes.h`), by their W3C names."""

from agentic_desktop.model.keys import US_PLACES, Button

# XKB's keycodes are these plus eight.
XKB_OFFSET = 8


def _row(first: int, characters: str) -> dict[str, int]:
    return {US_PLACES[character]: first + index for index, character in enumerate(characters)}


_CHARACTER_KEYS = {
    **_row(2, "1234567890-="), **_row(16, "qwertyuiop[]"), **_row(30, "asdfghjkl;'`"), **_row(43, "\\zxcvbnm,./"),
    "Space": 57, "IntlBackslash": 86,
}  # fmt: skip
# Layouts also put characters on keys that few keyboards have, which some applications ignore.
CHARACTER_CODES = sorted(_CHARACTER_KEYS.values())

BUTTONS: dict[Button, int] = {"left": 0x110, "right": 0x111, "middle": 0x112, "back": 0x113, "forward": 0x114}

CODES = {
    **_CHARACTER_KEYS,
    "Escape": 1, "Backspace": 14, "Tab": 15, "Enter": 28, "CapsLock": 58, "NumLock": 69, "ScrollLock": 70,
    "ControlLeft": 29, "ShiftLeft": 42, "AltLeft": 56, "MetaLeft": 125,
    "ControlRight": 97, "ShiftRight": 54, "AltRight": 100, "MetaRight": 126,
    "Home": 102, "ArrowUp": 103, "PageUp": 104, "ArrowLeft": 105, "ArrowRight": 106, "End": 107,
    "ArrowDown": 108, "PageDown": 109, "Insert": 110, "Delete": 111,
    "PrintScreen": 99, "Pause": 119, "ContextMenu": 127,
    "AudioVolumeMute": 113, "AudioVolumeDown": 114, "AudioVolumeUp": 115,
    "MediaTrackNext": 163, "MediaPlayPause": 164, "MediaTrackPrevious": 165, "MediaStop": 166,
    **{f"F{number}": 58 + number for number in range(1, 11)}, "F11": 87, "F12": 88,
    **{f"F{number}": 170 + number for number in range(13, 25)},
    "Numpad7": 71, "Numpad8": 72, "Numpad9": 73, "Numpad4": 75, "Numpad5": 76, "Numpad6": 77,
    "Numpad1": 79, "Numpad2": 80, "Numpad3": 81, "Numpad0": 82, "NumpadDecimal": 83,
    "NumpadMultiply": 55, "NumpadSubtract": 74, "NumpadAdd": 78, "NumpadEnter": 96, "NumpadDivide": 98,
}  # fmt: skip
