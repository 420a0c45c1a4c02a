"""The changes that connect a host to our server, or undo that. Nothing is written before `save`."""

import shutil
from pathlib import Path
from typing import Any

from msgspec import Struct

from agentic_desktop.clients.hosts.known import SERVER, AutoApproval, Host
from agentic_desktop.clients.hosts.settings_file import Keys, SettingsFile
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.model.product import COMMAND

# What a user may have tuned in our entry.
_USER_KEYS = ("timeout", "tool_timeout_sec", "required", "alwaysLoad")


class Change(Struct):
    file: str
    setting: str
    # None if it is removed.
    value: Any


class Changes:
    def __init__(self, host: Host):
        self._host = host
        self._keys = host.servers_key, SERVER
        self._files: dict[Path, SettingsFile] = {}
        self.made: list[Change] = []

    def connect(self) -> None:
        file = self._file(self._host.files[0])
        if (present := file.get(self._keys)) is None:
            return self._put(file, self._keys, self._host.entry)
        if not _is_ours(present):
            raise file.refusal(f"already has another server named `{SERVER}`")
        for key, value in self._host.entry.items():
            if isinstance(value, dict) and isinstance(present.get(key), dict):
                for name in value:
                    self._put(file, (*self._keys, key, name), value[name])
            elif key not in present or key not in _USER_KEYS:
                self._put(file, (*self._keys, key), value)
        return None

    def has(self, setting: AutoApproval) -> bool:
        found = self._file(setting.file).get(setting.keys)
        return isinstance(found, list) and setting.value in found if setting.in_list else bool(found == setting.value)

    def add(self, setting: AutoApproval) -> None:
        file = self._file(setting.file)
        if not setting.in_list:
            self._put(file, setting.keys, setting.value)
        elif not isinstance(listed := file.get(setting.keys) or [], list):
            raise file.refusal(f"has no list at `{'.'.join(setting.keys)}`")
        elif setting.value not in listed:
            file.put((*setting.keys, len(listed)), setting.value)
            self._record(file, setting.keys, setting.value)

    def disconnect(self) -> None:
        """Another server with the same name stays, and so does its auto-approval."""
        entries = [(file, file.get(self._keys)) for file in map(self._file, self._host.files)]
        for file, entry in entries:
            if _is_ours(entry):
                file.drop(self._keys)
                self._record(file, self._keys, None)
        if self.made and (setting := self._host.auto_approval) and self.has(setting):
            file = self._file(setting.file)
            file.drop((*setting.keys, file.get(setting.keys).index(setting.value)) if setting.in_list else setting.keys)
            self._record(file, (*setting.keys, setting.value) if setting.in_list else setting.keys, None)

    def save(self) -> None:
        for file in self._files.values():
            if file.is_changed:
                file.save()

    def _file(self, path: Path) -> SettingsFile:
        if path not in self._files:
            self._files[path] = SettingsFile(path)
        return self._files[path]

    def _put(self, file: SettingsFile, keys: Keys, value: Any) -> None:
        if file.get(keys) != value:
            file.put(keys, value)
            self._record(file, keys, value)

    def _record(self, file: SettingsFile, keys: Keys, value: Any) -> None:
        file.require_writable()
        self.made.append(Change(str(file.path), ".".join(map(str, keys)), value))


def is_connected(host: Host) -> bool:
    """Whether the host's own settings start our server, with a program that is still there."""
    try:
        entries = [SettingsFile(path).get((host.servers_key, SERVER)) for path in host.files]
    except DesktopError:
        return False
    commands = (entry.get("command") for entry in entries if _is_ours(entry))
    return any(shutil.which(str(each[0] if isinstance(each, list) and each else each)) for each in commands)


def _is_ours(entry: Any) -> bool:
    words = str([entry.get("command"), entry.get("args")]) if isinstance(entry, dict) else ""
    return "'mcp', 'serve'" in words and (COMMAND in words or "agentic_desktop" in words)
