"""GNOME, Cinnamon and MATE."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from ctypes import POINTER, c_char_p, c_void_p
from pathlib import Path

from agentic_desktop.adapters.linux.native import load
from agentic_desktop.adapters.linux.programs import output_of
from agentic_desktop.adapters.linux.shortcuts.notation import chords_in, leaves_the_session
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.model.files import config_home
from agentic_desktop.model.keys import Chord

# By key, the texts in its value.
_Values = dict[str, list[str]]
_LEAVING = r"(screensaver|logout|reboot|shutdown|power|suspend|hibernate)(-static)?|switch-to-session-\d+"


class StoredShortcuts:
    """Each reading starts several programs, so it is kept until the settings' files change."""

    def __init__(self, read: Callable[[], Awaitable[list[str]]], environ: Mapping[str, str]):
        self._read = read
        self._folders = (
            config_home(environ) / "dconf",
            config_home(environ) / "glib-2.0/settings",
            Path("/etc/dconf/db"),
        )
        self._kept: tuple[object, list[Chord]] = None, []

    async def ending_the_session(self) -> list[Chord]:
        if (version := self._version()) != self._kept[0]:
            self._kept = version, chords_in(await self._read())
        return self._kept[1]

    def _version(self) -> object:
        found = {}
        for path in (path for folder in self._folders for path in folder.glob("*")):
            with suppress(OSError):
                status = path.stat()
                found[path] = status.st_ino, status.st_mtime_ns, status.st_size
        return found


async def of_gnome() -> list[str]:
    schema = "org.gnome.settings-daemon.plugins.media-keys"
    keys, consoles = await asyncio.gather(_values(schema), _values("org.gnome.mutter.wayland.keybindings"))
    own = await _own(f"{schema}.custom-keybinding", keys.get("custom-keybindings", []), "command")
    return _built_in(keys | consoles) + own


async def of_cinnamon() -> list[str]:
    schema, folder = "org.cinnamon.desktop.keybindings", "/org/cinnamon/desktop/keybindings/custom-keybindings/"
    keys, listed = await asyncio.gather(_values(f"{schema}.media-keys"), _values(schema))
    paths = [f"{folder}{name}/" for name in listed.get("custom-list", [])]
    return _built_in(keys) + await _own(f"{schema}.custom-keybinding", paths, "command")


async def of_mate() -> list[str]:
    schemas = "SettingsDaemon.plugins.media-keys", "Marco.global-keybindings", "Marco.keybinding-commands"
    keys, bindings, commands = await asyncio.gather(*(_values(f"org.mate.{schema}") for schema in schemas))
    leaving = (name for name, command in commands.items() if leaves_the_session(" ".join(command)))
    paths = await asyncio.to_thread(_folders_in, "/org/mate/desktop/keybindings/")
    own = await _own("org.mate.control-center.keybinding", paths, "action")
    return _built_in(keys) + own + [binding for name in leaving for binding in bindings.get(f"run-{name}", [])]


def _built_in(values: _Values) -> list[str]:
    return [binding for key, bindings in values.items() if re.fullmatch(_LEAVING, key) for binding in bindings]


async def _own(schema: str, paths: list[str], command: str) -> list[str]:
    made = await asyncio.gather(*(_values(f"{schema}:{path}") for path in paths))
    leaving = (values for values in made if leaves_the_session(" ".join(values.get(command, []))))
    return [binding for values in leaving for binding in values.get("binding", [])]


async def _values(schema: str) -> _Values:
    """A schema that is not installed binds nothing."""
    with suppress(DesktopError):
        lines = re.findall(r"^\S+ (\S+) (.*)", await output_of("gsettings", "list-recursively", schema), re.MULTILINE)
        return {key: [text for _, text in re.findall(r"""(['"])((?:\\.|[^\\])*?)\1""", value)] for key, value in lines}
    return {}


def _folders_in(folder: str) -> list[str]:
    """MATE keeps no list of the human's own bindings, and only dconf can say what a folder holds."""
    try:
        dconf = load(
            "libdconf.so.1",
            dconf_client_new=(c_void_p,),
            dconf_client_list=(POINTER(c_char_p), c_void_p, c_char_p, c_void_p),
            g_strfreev=(None, c_void_p),
            g_object_unref=(None, c_void_p),
        )
    except OSError:
        return []
    client, found = dconf.dconf_client_new(), list[str]()
    names = dconf.dconf_client_list(client, folder.encode(), None)
    while name := names[len(found)]:
        found.append(folder + name.decode())
    dconf.g_strfreev(names)
    dconf.g_object_unref(client)
    return [path for path in found if path.endswith("/")]
