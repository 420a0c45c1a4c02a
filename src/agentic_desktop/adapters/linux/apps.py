"""Installed applications, from freedesktop.org desktop entries."""

import configparser
import re
import shlex
import shutil
import subprocess
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path

from agentic_desktop.model.desktop import App
from agentic_desktop.model.errors import Code, DesktopError

_ESCAPES = {"s": " ", "n": "\n", "t": "\t", "r": "\r", "\\": "\\"}
# Programs that many entries start with, and that therefore name none of them.
_LAUNCHERS = {"env", "sh", "bash", "flatpak", "snap", "exo-open", "python3", "java", "wine"}
# Qt and browsers expose a tree only if asked. This asks for one process, and changes no setting.
_EXPOSE_TREE = {"QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1", "ACCESSIBILITY_ENABLED": "1", "GNOME_ACCESSIBILITY": "1"}


class DesktopEntries:
    def __init__(self, environ: Mapping[str, str]):
        self._environ = environ

    async def installed(self) -> list[App]:
        return [_app(app_id, entry) for app_id, entry in self._entries().items()]

    async def launch(self, app: str) -> int | None:
        entry = self._entries().get(app)
        if entry is None:
            raise DesktopError(Code.NOT_FOUND, f"{app} is no longer installed.", "Choose another application.")
        if entry.get("Terminal") == "true":
            raise DesktopError(Code.UNSUPPORTED, f"{app} runs in a terminal.", "Launch a terminal instead.")
        try:
            process = subprocess.Popen(  # noqa: ASYNC220  asyncio would end it together with the worker.
                command_of(entry),
                cwd=entry.get("Path") or self._environ.get("HOME"),
                env={**self._environ, **_EXPOSE_TREE},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        except OSError as error:
            raise DesktopError(Code.FAILED, f"{app} cannot start: {error}.", "Check that it is installed.") from None
        threading.Thread(target=process.wait, daemon=True).start()
        return process.pid

    def _entries(self) -> dict[str, Mapping[str, str]]:
        found: dict[str, Mapping[str, str]] = {}
        for app_id, path in self._files():
            if app_id not in found:  # The first one wins, even if it only hides the others.
                found[app_id] = _read(path)
        return {app_id: entry for app_id, entry in found.items() if self._is_launchable(entry)}

    def _files(self) -> Iterator[tuple[str, Path]]:
        own = self._environ.get("XDG_DATA_HOME") or f"{self._environ.get('HOME', '')}/.local/share"
        shared = self._environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
        for root in (Path(folder, "applications") for folder in (own, *shared.split(":")) if folder):
            for path in sorted(root.rglob("*.desktop")):
                yield "-".join(path.relative_to(root).with_suffix("").parts), path

    def _is_launchable(self, entry: Mapping[str, str]) -> bool:
        if entry.get("Type") != "Application" or "true" in (entry.get("Hidden"), entry.get("NoDisplay")):
            return False
        required = entry.get("TryExec")
        return bool(command_of(entry)) and (
            not required or bool(shutil.which(required, path=self._environ.get("PATH")))
        )


def command_of(entry: Mapping[str, str]) -> list[str]:
    """The entry's `Exec` as arguments, with no file to open. Empty if it cannot be read."""
    line = re.sub(r"\\([sntr\\])", lambda escape: _ESCAPES[escape[1]], entry.get("Exec", ""))
    try:
        words = shlex.split(re.sub(r"(\\\\)|\\([$`])", r"\1\2", line))
    except ValueError:
        return []
    fields = {"%": "%", "c": entry.get("Name", "")}
    filled = ((word, re.sub(r"%(.)", lambda code: fields.get(code[1], ""), word)) for word in words)
    return [result for word, result in filled if result or not word]


def _read(path: Path) -> Mapping[str, str]:
    parser = configparser.ConfigParser(interpolation=None, strict=False, delimiters="=", comment_prefixes="#")
    try:
        parser.read_string(path.read_text(encoding="utf-8-sig"))
        return parser["Desktop Entry"]
    except (OSError, UnicodeDecodeError, configparser.Error, KeyError):
        return {}  # The desktop's own launcher skips it too.


def _app(app_id: str, entry: Mapping[str, str]) -> App:
    program = Path(command_of(entry)[0]).name
    aliases = (app_id.rpartition(".")[2], entry.get("StartupWMClass"), None if program in _LAUNCHERS else program)
    return App(app_id, entry.get("Name", app_id), tuple(dict.fromkeys(filter(None, aliases))))
