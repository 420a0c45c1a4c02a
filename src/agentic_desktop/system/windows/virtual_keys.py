"""Virtual-key codes by the layer's names, for the keys that no layout moves."""

_MEDIA = {
    "AudioVolumeMute": 0xAD, "AudioVolumeDown": 0xAE, "AudioVolumeUp": 0xAF, "MediaTrackNext": 0xB0,
    "MediaTrackPrevious": 0xB1, "MediaStop": 0xB2, "MediaPlayPause": 0xB3,
}  # fmt: skip
NAMED = {
    "Backspace": 0x08, "Tab": 0x09, "Enter": 0x0D, "Pause": 0x13, "CapsLock": 0x14, "Escape": 0x1B, "Space": 0x20,
    "PageUp": 0x21, "PageDown": 0x22, "End": 0x23, "Home": 0x24, "ArrowLeft": 0x25, "ArrowUp": 0x26,
    "ArrowRight": 0x27, "ArrowDown": 0x28, "PrintScreen": 0x2C, "Insert": 0x2D, "Delete": 0x2E, "MetaLeft": 0x5B,
    "MetaRight": 0x5C, "ContextMenu": 0x5D, "NumpadMultiply": 0x6A, "NumpadAdd": 0x6B, "NumpadSubtract": 0x6D,
    "NumpadDecimal": 0x6E, "NumpadDivide": 0x6F, "NumpadEnter": 0x0D, "NumLock": 0x90, "ScrollLock": 0x91,
    "ShiftLeft": 0xA0, "ShiftRight": 0xA1, "ControlLeft": 0xA2, "ControlRight": 0xA3, "AltLeft": 0xA4,
    "AltRight": 0xA5, **_MEDIA,
    **{f"Numpad{digit}": 0x60 + digit for digit in range(10)},
    **{f"F{number}": 0x6F + number for number in range(1, 25)},
}  # fmt: skip
# Each shares its scan code with another key, and is told from it by a flag.
EXTENDED = {
    "PageUp", "PageDown", "End", "Home", "ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown", "PrintScreen", "Insert",
    "Delete", "MetaLeft", "MetaRight", "ContextMenu", "NumpadDivide", "NumpadEnter", "NumLock", "ControlRight",
    "AltRight", *_MEDIA,
}  # fmt: skip
