"""Portable names for keys and mouse buttons.

A logical key is what the application should understand (`a`, `Enter`), whatever the layout.
A physical key is a place on the keyboard, named as in the W3C's `KeyboardEvent.code` (`KeyA`).
"""

import re
import string
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.system import FACTS

Button = Literal["left", "right", "middle", "back", "forward"]
Axis = Literal["vertical", "horizontal"]

MODIFIERS = ("Ctrl", "Shift", "Alt", "AltGr", "Super")
VOLUME_KEYS = ("AudioVolumeMute", "AudioVolumeDown", "AudioVolumeUp")
PLAYER_KEYS = ("MediaPlayPause", "MediaStop", "MediaTrackNext", "MediaTrackPrevious")
_XF86_AUDIO = ("Mute", "LowerVolume", "RaiseVolume", "Play", "Stop", "Next", "Prev")
MEDIA_KEYSYMS = {name: f"XF86Audio{end}" for name, end in zip(VOLUME_KEYS + PLAYER_KEYS, _XF86_AUDIO, strict=True)}
_SHARED_NAMES = (
    "Enter", "Tab", "Space", "Backspace", "Delete", "Insert", "Escape", "Home", "End", "PageUp",
    "PageDown", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "ContextMenu", "CapsLock", "NumLock",
    "ScrollLock", "PrintScreen", "Pause", *(f"F{number}" for number in range(1, 25)), *MEDIA_KEYSYMS,
)  # fmt: skip
LOGICAL_NAMES = (*MODIFIERS, *_SHARED_NAMES)

_PUNCTUATION_PLACES = {
    "`": "Backquote", "-": "Minus", "=": "Equal", "[": "BracketLeft", "]": "BracketRight",
    "\\": "Backslash", ";": "Semicolon", "'": "Quote", ",": "Comma", ".": "Period", "/": "Slash",
}  # fmt: skip
# Where a US keyboard has each character or modifier.
US_PLACES = {
    **{letter: f"Key{letter.upper()}" for letter in string.ascii_lowercase},
    **{digit: f"Digit{digit}" for digit in string.digits},
    **_PUNCTUATION_PLACES,
    "Ctrl": "ControlLeft", "Shift": "ShiftLeft", "Alt": "AltLeft", "AltGr": "AltRight", "Super": "MetaLeft",
}  # fmt: skip
_RIGHT_MODIFIERS = {"ControlRight": "Ctrl", "ShiftRight": "Shift", "MetaRight": "Super"}
_MODIFIER_AT = {US_PLACES[name]: name for name in MODIFIERS} | _RIGHT_MODIFIERS
PHYSICAL_NAMES = (
    *US_PLACES.values(), *_RIGHT_MODIFIERS, *_SHARED_NAMES, "IntlBackslash",
    *(f"Numpad{key}" for key in (*string.digits, "Add", "Subtract", "Multiply", "Divide", "Decimal", "Enter")),
)  # fmt: skip

_ALIASES = {
    "control": "Ctrl", "option": "Alt", "meta": "Super", "win": "Super", "windows": "Super", "cmd": "Super",
    "command": "Super", "primary": FACTS.primary_modifier, "return": "Enter",
    "esc": "Escape", "del": "Delete", "ins": "Insert", "pgup": "PageUp", "pgdn": "PageDown",
    "up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight", "menu": "ContextMenu",
    "print": "PrintScreen", " ": "Space", "plus": "+",
    **{place.lower(): character for character, place in _PUNCTUATION_PLACES.items()},
}  # fmt: skip
# X11's keysym names, which the vendors' computer tools use.
_KEYSYMS = {
    "controll": "Ctrl", "controlr": "Ctrl", "shiftl": "Shift", "shiftr": "Shift", "altl": "Alt", "altr": "Alt",
    "superl": "Super", "superr": "Super", "metal": "Super", "metar": "Super", "isolevel3shift": "AltGr",
    "prior": "PageUp", "next": "PageDown", "exclam": "!", "quotedbl": '"', "numbersign": "#", "dollar": "$",
    "percent": "%", "ampersand": "&", "apostrophe": "'", "parenleft": "(", "parenright": ")", "asterisk": "*",
    "colon": ":", "less": "<", "greater": ">", "question": "?", "at": "@", "asciicircum": "^", "underscore": "_",
    "grave": "`", "braceleft": "{", "bar": "|", "braceright": "}", "asciitilde": "~",
    **{keysym.lower(): name for name, keysym in MEDIA_KEYSYMS.items()},
}  # fmt: skip
_LOGICAL = {name.lower(): name for name in LOGICAL_NAMES} | _KEYSYMS | _ALIASES
_KEYPAD_KEYSYMS = {f"kp{name[6:].lower()}": name for name in PHYSICAL_NAMES if name.startswith("Numpad")}
_PHYSICAL = {name.lower(): name for name in PHYSICAL_NAMES}


class Key(Struct, frozen=True):
    name: str
    physical: bool = False

    def __str__(self) -> str:
        return self.name

    @property
    def modifier(self) -> str | None:
        """Which modifier this is, if it is one."""
        if self.physical:
            return _MODIFIER_AT.get(self.name)
        return self.name if self.name in MODIFIERS else None

    @property
    def is_character(self) -> bool:
        return not self.modifier and self.name not in _SHARED_NAMES


# Modifiers, and then one other key.
Chord = list[Key]

EMERGENCY_SHORTCUT = FACTS.emergency_shortcut
RESUME_SHORTCUT = "Alt+Super+Enter"
# What the user's own shortcuts are made of. Every layout and every desktop has these.
SHORTCUT_MODIFIERS = ("Ctrl", "Shift", "Alt", "Super")
_FUNCTION_KEYS = tuple(f"F{number}" for number in range(1, 13))
SHORTCUT_KEYS = ("Escape", "Enter", "Space", "Home", "End", "Insert", *_FUNCTION_KEYS)
# Desktops take these, and whatever has Super in it, before any application sees them.
_DESKTOP_WIDE = (
    "Super", "Ctrl+Alt", "PrintScreen", "Ctrl+Escape", *(f"Ctrl+{key}" for key in _FUNCTION_KEYS),
    *(f"Alt+{key}" for key in ("Tab", "Escape", "Space", "`", "Insert", "Delete", *_FUNCTION_KEYS)),
    *(f"F{number}" for number in range(13, 25)), *MEDIA_KEYSYMS,
)  # fmt: skip
# The usual bindings of GNOME, Plasma, Xfce, Sway, the kernel, Windows and macOS.
_SESSION_SHORTCUTS = (
    "Super+l", "Ctrl+Alt+l", "Ctrl+Alt+Delete", "Ctrl+Alt+NumpadDecimal", "Ctrl+Alt+Backspace", "Super+Shift+e",
    "Ctrl+Alt+Shift+Delete", "Ctrl+Alt+Shift+PageUp", "Ctrl+Alt+Shift+PageDown", "Ctrl+Super+q", "Super+Shift+q",
    *(f"Ctrl+Alt+F{number}" for number in range(1, 13)),
)  # fmt: skip
_EDITING = (
    "Enter", "Tab", "Space", "Backspace", "Delete", "Escape", "Home", "End", "PageUp", "PageDown", "ArrowUp",
    "ArrowDown", "ArrowLeft", "ArrowRight",
)  # fmt: skip
_ON_KEYPAD = {
    "0": ("0", "Insert"), "1": ("1", "End"), "2": ("2", "ArrowDown"), "3": ("3", "PageDown"), "4": ("4", "ArrowLeft"),
    "5": ("5",), "6": ("6", "ArrowRight"), "7": ("7", "Home"), "8": ("8", "ArrowUp"), "9": ("9", "PageUp"),
    "Decimal": (".", ",", "Delete"), "Add": ("+",), "Subtract": ("-",), "Multiply": ("*",), "Divide": ("/",),
    "Enter": ("Enter",),
}  # fmt: skip
_AT_US_PLACE = {place: name for name, place in US_PLACES.items()}


def parse_key(name: str, physical: bool = False) -> Key:
    """A key by its name, in any letter case, or by its character."""
    folded = name.lower() if len(name) == 1 else re.sub(r"[ _-]", "", name.lower())
    logical = _LOGICAL.get(folded, name if len(name) == 1 and name.isprintable() else None)
    if not physical and logical:
        return Key(logical)
    if folded in _KEYPAD_KEYSYMS:
        return Key(_KEYPAD_KEYSYMS[folded], physical=True)
    if physical and (place := _PHYSICAL.get(folded) or _place_of(logical or "")):
        return Key(place, physical=True)
    raise _unknown(name, physical)


def parse_chord(chord: str, physical: bool = False) -> list[Key]:
    """`Ctrl+Shift+S` as its modifiers followed by its one other key. A letter's case adds no Shift."""
    names = [name.strip() for name in re.split(r"\+(?=.)", chord.strip())]
    if names[-2:] == ["", "+"]:
        del names[-2]
    keys = [parse_key(name.lower() if len(name) == 1 else name, physical) for name in names]
    if not all(key.modifier for key in keys[:-1]) or len(set(keys)) < len(keys):
        hint = f"Name each modifier once ({', '.join(MODIFIERS)}) and then one key, as in Ctrl+Shift+S."
        raise DesktopError(Code.INVALID, f"{chord[:60]!r} is not a shortcut.", hint)
    return keys


def parse_modifiers(names: str | Iterable[str]) -> list[Key]:
    """`Ctrl+Shift`, `ctrl,shift` or a list of names."""
    listed = re.findall(r"[^+,\s]+", names) if isinstance(names, str) else names
    keys = list(dict.fromkeys(map(parse_key, listed)))
    if others := [key.name for key in keys if not key.modifier]:
        raise DesktopError(Code.INVALID, f"{others[0]!r} is not a modifier.", f"Use {', '.join(MODIFIERS)}.")
    return keys


def own_shortcut(chord: str) -> str:
    """The usual spelling of a shortcut for the layer. It must be one that any desktop can bind and no typing hits."""
    *modifiers, key = (each.name for each in parse_chord(chord))
    if len(modifiers) < 2 or not set(modifiers) <= set(SHORTCUT_MODIFIERS) or key not in SHORTCUT_KEYS:
        named = ", ".join(SHORTCUT_KEYS[: -len(_FUNCTION_KEYS)])
        hint = f"Use two or more of {', '.join(SHORTCUT_MODIFIERS)}, then {named} or F1 to F12."
        raise DesktopError(Code.INVALID, f"{chord[:60]!r} cannot be one of the layer's shortcuts.", hint)
    if ends_the_session(parse_chord(chord)):
        hint = "Choose another shortcut."
        raise DesktopError(Code.INVALID, f"{chord[:60]!r} is the system's, to lock or log out.", hint)
    return "+".join([*sorted(modifiers, key=SHORTCUT_MODIFIERS.index), key])


def includes(down: Iterable[Key], shortcut: str) -> bool:
    """Whether these keys, held together, press the shortcut."""
    return meanings(down).issuperset(shortcut.split("+"))


def is_desktop_wide(down: Iterable[Key]) -> bool:
    keys = list(down)
    return any(includes(keys, shortcut) for shortcut in _DESKTOP_WIDE)


def ends_the_session(down: Iterable[Key]) -> bool:
    """Whether these keys, held together, usually lock the screen, log out or switch the console."""
    names = meanings(down)
    usual = (set(shortcut.split("+")) for shortcut in _SESSION_SHORTCUTS)
    # A desktop ignores whatever else is down, unless that is a modifier.
    return any(shortcut <= names and (names - shortcut).isdisjoint(MODIFIERS) for shortcut in usual)


def is_plain(down: Iterable[Key]) -> bool:
    """Whether these keys only type or edit, so that nobody would make a desktop's shortcut of them."""
    return all(
        key.modifier == "Shift" or key.name in _EDITING or (key.is_character and not _is_on_keypad(key)) for key in down
    )


def may_press(down: list[Key], chord: Chord) -> bool:
    """Whether these keys, held together, could be that shortcut under some layout."""
    *modifiers, bound = chord
    held = meanings(key for key in down if key.modifier)
    wanted = meanings([*modifiers, bound] if bound.modifier else modifiers)
    if bound.modifier:
        return held == wanted and all(key.modifier for key in down)
    for key in (key for key in down if not key.modifier and held - {"Shift"} == wanted - {"Shift"}):
        has_shift = "Shift" in held or (len(key.name) == 1 and key.name.isupper())
        shift_agrees = has_shift == ("Shift" in wanted)
        if _is_on_keypad(key) or _is_on_keypad(bound):
            matches = not _keypad_meanings(key).isdisjoint(_keypad_meanings(bound))
        elif not (key.is_character and bound.is_character) or (key.physical and bound.physical):
            matches = shift_agrees and key.name == bound.name
        elif key.physical or bound.physical or not (key.name + bound.name).isascii():
            matches = shift_agrees or not (_is_letter(key) or _is_letter(bound))  # It depends on the layout.
        elif _is_letter(key) or _is_letter(bound):
            matches = shift_agrees and key.name.lower() == bound.name
        else:  # `!` is Shift+1 here, and something else there.
            matches = (shift_agrees and key.name == bound.name) or not {key.name, bound.name} <= US_PLACES.keys()
        if matches:
            return True
    return False


def _is_letter(key: Key) -> bool:
    return len(key.name) == 1 and key.name.isalpha()


def _is_on_keypad(key: Key) -> bool:
    return key.name.startswith("Numpad")


def _keypad_meanings(key: Key) -> set[str]:
    """The names that a key can stand for, with Num Lock and without."""
    return {key.name, *_ON_KEYPAD.get(key.name.removeprefix("Numpad"), ())} if _is_on_keypad(key) else {key.name}


def meanings(down: Iterable[Key]) -> set[str]:
    """The logical names of these keys, taking physical ones for a US keyboard's."""
    names = (key.modifier or _AT_US_PLACE.get(key.name, key.name) for key in down)
    # Many layouts have a plain Alt in the place of AltGr.
    return {"Alt" if name == "AltGr" else name.lower() if len(name) == 1 else name for name in names}


def _place_of(logical: str) -> str | None:
    if logical in _SHARED_NAMES:
        return logical
    return US_PLACES.get(logical.lower() if len(logical) == 1 else logical)


def _unknown(name: str, physical: bool) -> DesktopError:
    from difflib import get_close_matches  # Slow to import, and only mistakes need it.

    names = _PHYSICAL if physical else _LOGICAL
    close = get_close_matches(name[:40].lower(), names, n=1, cutoff=0.7)
    if "+" in name:
        hint = "Send a combination with `keyboard shortcut`."
    elif close:
        hint = f"Did you mean {names[close[0]]}?"
    elif physical:
        hint = "Use a W3C key code such as KeyA, Digit1, ShiftLeft or Numpad5."
    else:
        hint = "Use one character, or a name such as Enter, Tab, Escape, ArrowUp, PageDown, F5 or Ctrl."
    return DesktopError(Code.INVALID, f"There is no key named {name[:40]!r}.", hint)
