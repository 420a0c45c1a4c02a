"""The settings part, through each desktop's own tools."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import NamedTuple

from agentic_desktop.adapters.linux.programs import output_of
from agentic_desktop.adapters.linux.shortcuts.sources import Bindings
from agentic_desktop.freedesktop.desktop_names import desktop_names
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.keys import Chord
from agentic_desktop.model.services import Setting


class Knob(NamedTuple):
    """Commands are split at their spaces. Only the values that `settings set` allows ever reach one."""

    query: str
    meaning: Callable[[str], str]
    change: Callable[[str], str]


def _either(query: str, sign: str, values: tuple[str, str], change: str, words: tuple[str, str]) -> Knob:
    """It has the first value if the query's answer has the sign. Each value has a word that ends the change."""
    return Knob(
        query,
        lambda answer: values[sign not in answer.lower()],
        lambda value: f"{change} {words[values.index(value)]}",
    )


def _quiet_while(key: str, on: str, off: str) -> dict[Setting, Knob]:
    return {"do_not_disturb": _either(f"gsettings get {key}", on, _SWITCH, f"gsettings set {key}", (on, off))}


def _is_ahead(answer: str) -> str:
    numbers = [int(number) for number in re.findall(r"\d+", answer)[:5]]
    return "on" if numbers > list(datetime.now().timetuple()[:5]) else "off"


_SHADES, _SWITCH = ("dark", "light"), ("on", "off")
_SCHEME = "org.gnome.desktop.interface color-scheme"
_QUIET_UNTIL = "--file plasmanotifyrc --group DoNotDisturb --key Until"
_XFCE_QUIET = "xfconf-query --channel xfce4-notifyd"
_SINK = "@DEFAULT_AUDIO_SINK@"
_EVERYWHERE: dict[Setting, Knob] = {
    "appearance": _either(
        f"gsettings get {_SCHEME}", "dark", _SHADES, f"gsettings set {_SCHEME}", ("prefer-dark", "default")
    ),
    "volume": Knob(
        f"wpctl get-volume {_SINK}",
        lambda answer: str(round(float(answer.split()[1].replace(",", ".")) * 100)),
        lambda value: f"wpctl set-volume {_SINK} {value}%",
    ),
    "muted": _either(f"wpctl get-volume {_SINK}", "muted", _SWITCH, f"wpctl set-mute {_SINK}", ("1", "0")),
}
_BY_DESKTOP: dict[str, dict[Setting, Knob]] = {
    "gnome": _quiet_while("org.gnome.desktop.notifications show-banners", "false", "true"),
    "x-cinnamon": _quiet_while("org.cinnamon.desktop.notifications display-notifications", "false", "true"),
    "mate": _quiet_while("org.mate.NotificationDaemon do-not-disturb", "true", "false"),
    "kde": {
        "appearance": _either(
            "kreadconfig6 --group General --key ColorScheme",
            "dark",
            _SHADES,
            "plasma-apply-colorscheme",
            ("BreezeDark", "BreezeLight"),
        ),
        "do_not_disturb": Knob(
            f"kreadconfig6 {_QUIET_UNTIL}",
            _is_ahead,
            lambda value: f"kwriteconfig6 --notify {_QUIET_UNTIL} {2999 if value == 'on' else 2000},1,1,0,0,0",
        ),
    },
    "xfce": {
        "do_not_disturb": Knob(
            f"{_XFCE_QUIET} --list --verbose",
            lambda answer: "on" if re.search(r"^/do-not-disturb\s+true", answer, re.MULTILINE) else "off",
            lambda value: f"{_XFCE_QUIET} --property /do-not-disturb -n -t bool --set {str(value == 'on').lower()}",
        ),
    },
}


class DesktopSettings:
    def __init__(self, environ: Mapping[str, str], bindings: Bindings):
        self._bindings = bindings
        self._knobs = dict(_EVERYWHERE)
        for name in desktop_names(environ):
            self._knobs |= _BY_DESKTOP.get(name, {})

    async def read(self, name: Setting) -> str:
        knob = self._knob(name)
        if not (answer := await output_of(*knob.query.split())) and name in ("volume", "muted"):
            raise DesktopError(Code.UNSUPPORTED, "There is no sound output.", "Ask the human.")
        return knob.meaning(answer)

    async def write(self, name: Setting, value: str) -> None:
        await output_of(*self._knob(name).change(value).split())

    async def session_shortcuts(self) -> list[Chord]:
        return await self._bindings.ending_the_session()

    def _knob(self, name: Setting) -> Knob:
        if name not in self._knobs:
            raise DesktopError(Code.UNSUPPORTED, f"This desktop has no {name} setting.", "Ask the human.")
        return self._knobs[name]
