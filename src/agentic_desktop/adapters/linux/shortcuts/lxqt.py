"""LXQt's global shortcuts."""

import configparser
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from agentic_desktop.adapters.linux.shortcuts.notation import chords_in, leaves_the_session
from agentic_desktop.model.files import config_home
from agentic_desktop.model.keys import Chord

_FILE = "globalkeyshortcuts.conf"


class LxqtShortcuts:
    def __init__(self, environ: Mapping[str, str]):
        shared = map(Path, (environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":"))
        files = [folder / "lxqt" / _FILE for folder in (config_home(environ), *shared)]
        self._files = [*files, *(file / _FILE for file in files)]  # Debian has it in a folder of that name.

    async def ending_the_session(self) -> list[Chord]:
        parser = configparser.ConfigParser(interpolation=None, strict=False, delimiters="=")
        with suppress(configparser.Error, UnicodeDecodeError):
            parser.read(next((file for file in self._files if file.is_file()), ()), encoding="utf-8")
        return chords_in(
            unquote(name.rpartition(".")[0])
            for name, action in parser.items()
            if action.get("Enabled") != "false"
            and leaves_the_session(" ".join(action.get(key, "") for key in ("Exec", "path", "method")))
        )
