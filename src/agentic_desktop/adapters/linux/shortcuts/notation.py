"""Reading a binding's keys, and telling whether its command locks or ends the session."""

import re
from collections.abc import Iterable

from agentic_desktop.adapters.linux import evdev, xkb
from agentic_desktop.model.keys import LOGICAL_NAMES, Chord, Key

_MODIFIERS = {
    **dict.fromkeys(("control", "ctrl", "ctl", "primary"), "Ctrl"),
    **dict.fromkeys(("alt", "mod1", "mod5"), "Alt"),
    **dict.fromkeys(("super", "mod4", "meta", "hyper", "logo"), "Super"),
    "shift": "Shift",
}
_KEYPAD = {
    **{f"KP_{digit}": f"Numpad{digit}" for digit in range(10)},
    **{f"KP_{name}": f"Numpad{name}" for name in ("Add", "Subtract", "Multiply", "Divide", "Decimal", "Enter")},
    **{
        f"KP_{name}": f"Numpad{digit}"
        for digit, name in enumerate(("Insert", "End", "Down", "Next", "Left", "Begin", "Right", "Home", "Up", "Prior"))
    },
    "KP_Delete": "NumpadDecimal",
}
_NAMED = {xkb.keysym(name): Key(name) for name in LOGICAL_NAMES}
_NAMED |= {xkb.keysym(name): Key(place, physical=True) for name, place in _KEYPAD.items()}
_NAMED |= {xkb.keysym("Break"): Key("Pause"), xkb.keysym("ISO_Left_Tab"): Key("Tab")}
_PLACES = {code + evdev.XKB_OFFSET: place for place, code in evdev.CODES.items()}
# Whole words, so that they are found in `loginctl lock-session` and in a script's name, but not in `xclock`.
_LEAVING = re.compile(
    r"(?<![a-z])(?:(?:sway|gtk|way|hypr|i3|xf|xsecure|xauto|phys|xtr|screen|s|x|v)?lock(?:er|screen|session)?"
    r"|betterlockscreen|[xk]?screen(?:saver|locker)|swayidle|w?log(?:out|off)|suspend|hibernate|poweroff|shutdown"
    r"|reboot|halt|session-(?:quit|save)|lxqt-leave|switch-to-greeter|(?:terminate|kill)-(?:session|user|seat)"
    r"|(?:swaymsg|i3-msg)\W+exit)(?![a-z])",
    re.IGNORECASE,
)


def leaves_the_session(command: str) -> bool:
    return bool(_LEAVING.search(command))


def chords_in(bindings: Iterable[str]) -> list[Chord]:
    """From GTK's `<Super>l`, or `Mod4+l`. Those with a key that no agent can press are left out."""
    parted = (re.findall(r"[^<>+\s]+", binding) for binding in bindings)
    return [[*_modifiers(names[:-1]), key] for names in parted if names and (key := _key_named(names[-1]))]


def chords_by_code(binding: str) -> list[Chord]:
    """From `Mod4+46`."""
    *modifiers, code = binding.split("+")
    return [[*_modifiers(modifiers), key]] if code.isdecimal() and (key := _key_at(int(code))) else []


def _modifiers(names: list[str]) -> list[Key]:
    return [Key(_MODIFIERS[name.lower()]) for name in names if name.lower() in _MODIFIERS]


def _key_at(code: int) -> Key | None:
    return Key(_PLACES[code], physical=True) if code in _PLACES else None


def _key_named(name: str) -> Key | None:
    if re.fullmatch("0x[0-9a-fA-F]{2}", name):  # GNOME's way to name a place.
        return _key_at(int(name, 16))
    symbol = xkb.keysym_named(name)
    if symbol in _NAMED:
        return _NAMED[symbol]
    character = xkb.character_of(symbol)
    return Key(character.lower()) if character.isprintable() else None
