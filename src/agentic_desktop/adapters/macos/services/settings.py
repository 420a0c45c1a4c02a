"""The settings part."""

import ctypes
import os
from typing import Any

from agentic_desktop.adapters.macos.bridge import aside
from agentic_desktop.adapters.macos.services import shortcuts, sound
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.keys import Chord
from agentic_desktop.model.services import Setting

SKYLIGHT = "/System/Library/PrivateFrameworks/SkyLight.framework/SkyLight"


class MacSettings:
    async def read(self, name: Setting) -> str:
        match name:
            case "appearance":
                return "dark" if await aside(_skylight("SLSGetAppearanceThemeLegacy", ctypes.c_bool)) else "light"
            case "volume":
                return str(round(await aside(sound.volume) * 100))
            case "muted":
                return "on" if await aside(sound.is_muted) else "off"
            case "do_not_disturb":
                raise _no_focus()

    async def write(self, name: Setting, value: str) -> None:
        match name:
            case "appearance":
                await aside(_skylight("SLSSetAppearanceThemeLegacy", None, ctypes.c_bool), value == "dark")
            case "volume":
                await aside(sound.set_volume, int(value) / 100)
            case "muted":
                await aside(sound.set_muted, value == "on")
            case "do_not_disturb":
                raise _no_focus()

    async def session_shortcuts(self) -> list[Chord]:
        return await aside(shortcuts.ending_the_session, os.environ)


def _skylight(name: str, result: type | None, *arguments: type) -> Any:
    """A private function. The public way is to script System Events, for which macOS would ask for a fourth grant."""
    try:
        function: Any = ctypes.CDLL(SKYLIGHT)[name]
    except (OSError, AttributeError):
        raise DesktopError(Code.UNSUPPORTED, "This macOS keeps its appearance to itself.", "Ask the human.") from None
    function.restype, function.argtypes = result, arguments
    return function


def _no_focus() -> DesktopError:
    return DesktopError(Code.UNSUPPORTED, "macOS lets no application switch a Focus.", "Ask the human.")
