"""A policy's rules as people write them, in a file or as arguments."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args
from urllib.parse import urlsplit

from msgspec.structs import replace

from agentic_desktop.model.browser import origin_of
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.model.files import PATH_START, require_plain
from agentic_desktop.model.policies import Access, DesktopKind, Level, Permission, Policy
from agentic_desktop.model.text import quoted
from agentic_desktop.operations.arguments import toml_files
from agentic_desktop.operations.declaration import invalid

MAX_ITEMS, MAX_LEVELS, MAX_MINUTES, MAX_ACTIONS = 50, 500, 366 * 1440, 1_000_000
_SPAN = r"\s*(\d{1,6}(?:\.\d{1,3})?)\s*(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?)[\s,]*"
_MAX_DOTS = 10
_MINUTES = {"d": 1440, "h": 60, "m": 1}


def _list_of(read: Callable[[str], Any], split: bool = True) -> toml_files.Reader:
    def read_all(given: Any) -> tuple[Any, ...]:
        items = (given.split(",") if split else [given]) if isinstance(given, str) else given
        if not isinstance(items, list | tuple) or len(items) > MAX_ITEMS or not all(isinstance(i, str) for i in items):
            raise invalid(f"The value must be a list of up to {MAX_ITEMS} strings.", 'Write it as ["one", "two"].')
        values = []
        for item in filter(str.strip, items):
            try:
                values.append(read(item.strip()))
            except DesktopError as error:
                error.details["item"] = item[:200]
                raise
        return tuple(dict.fromkeys(values))

    return read_all


def _id(given: Any) -> str:
    if not (isinstance(given, str) and re.fullmatch(r"[A-Za-z0-9][\w.-]{0,39}\+?", given.strip(), re.ASCII)):
        raise invalid(f"{quoted(str(given))} cannot be a policy's id.", "Use up to 40 letters, digits and dashes.")
    return given.strip().lower()


def _permission(name: str) -> Permission:
    if toml_files.as_key(name) not in tuple(Permission):
        raise toml_files.unknown("permission", name, list(Permission))
    return Permission(toml_files.as_key(name))


def _askable(name: str) -> Permission:
    if (permission := _permission(name)) is Permission.NETWORK:
        hint = "Allow it, or name the `origins` that the work needs."
        raise invalid("`network` cannot be approved call by call, since applications use it by themselves.", hint)
    return permission


def _name(name: str) -> str:
    if not name.isprintable() or len(name) > 200:
        raise invalid(f"{quoted(name)} is not a valid name.", "Use up to 200 printable characters.")
    return name.lower()


def _app(name: str) -> str:
    return _name(name).casefold().removesuffix(".desktop")


def _one_of(words: tuple[str, ...], given: Any, what: str = "level") -> Any:
    if (word := str(given).strip().lower()) not in words:
        raise toml_files.unknown(what, str(given), list(words))
    return word


def level_changes(given: Any) -> dict[str, Level | None]:
    """Each application's new level, from a table or `firefox=see,signal=none`. None is `default`, which removes one."""
    hint = 'Write it as firefox=see,signal=none, or in a file as levels = { firefox = "see" }.'
    items = given.split(",") if isinstance(given, str) else given
    if isinstance(items, list | tuple) and all(isinstance(item, str) for item in items):
        pairs = [item.rpartition("=")[::2] for item in items if item.strip()]
    elif isinstance(items, dict):
        pairs = list(_flattened(items))
    else:
        raise invalid("The levels must be a table of applications.", hint)
    if len(pairs) > MAX_LEVELS or not all(name.strip() for name, _ in pairs):
        raise invalid(f"Each level needs an application's name, and the limit is {MAX_LEVELS} levels.", hint)
    changes: dict[str, Level | None] = {}
    for name, word in pairs:
        level = _one_of((*get_args(Level), "default"), word)
        if changes.setdefault(app := _app(name.strip()), level := None if level == "default" else level) != level:
            raise invalid(f"{quoted(app)} has two levels.", "Remove one.")
    return changes


def _flattened(table: dict[str, Any], above: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    """TOML makes nested tables of an id such as org.kde.kate that is written without quotes."""
    for key, value in table.items():
        if isinstance(value, dict) and len(above) < _MAX_DOTS:
            yield from _flattened(value, (*above, key))
        else:
            yield ".".join((*above, key)), value


def _folder(path: str) -> str:
    full = os.path.expanduser(path) if path.isprintable() else ""  # noqa: PTH111  Neither of these raises.
    if is_absolute := Path(full).is_absolute():
        require_plain(Path(full))
    if not (is_absolute and os.path.isdir(full)):  # noqa: PTH112
        raise invalid(f"{quoted(path, 200)} is not a folder.", "Give the absolute path of one that exists.")
    return os.path.realpath(full)


def _wanted_folder(path: str) -> str:
    """The path, normalized without reading the disk. `~name` is not expanded, which would tell who has an account."""
    is_in_home = path[:2] in ("~", "~/", f"~{os.sep}")
    full = os.path.expanduser(path) if is_in_home else path  # noqa: PTH111
    if not (path.isprintable() and Path(full).is_absolute()):
        raise invalid(f"{quoted(path, 200)} is not an absolute path.", f"Start it with {PATH_START} or ~/.")
    require_plain(Path(full))
    return os.path.normpath(full)


# For an agent's request, whose refusal must tell it nothing about the disk.
wanted_folders = _list_of(_wanted_folder, split=False)


def real_folder(path: str) -> str:
    """The path with its links resolved, whether or not it exists. This never fails."""
    with suppress(OSError, ValueError):
        if (real := os.path.realpath(path)).isprintable():
            return real
    return path


def _origin(given: str) -> str:
    url = given.lower() if "://" in given else f"https://{given.lower()}"
    origin = (url.startswith("http") and origin_of(url)) or ""
    if not re.fullmatch(r"\w+://((\*\.)?[\w.-]+|\[[\da-f:]+\])(:\d+)?", origin) or urlsplit(url).path.strip("/"):
        hint = "Write it as https://example.org or *.example.org, with no path."
        raise invalid(f"{quoted(given)} is not a web origin.", hint)
    return origin


def _minutes(given: Any) -> int | None:
    text = str(given).strip().lower()
    if text in ("", "none"):
        return None
    spans = re.findall(_SPAN, text) if len(text) < 60 and re.fullmatch(f"(?:{_SPAN})+", text) else ()
    if not 1 <= (minutes := round(sum(float(count) * _MINUTES[unit[0]] for count, unit in spans))) <= MAX_MINUTES:
        hint = 'Give its unit: "30m", "2h" or "7d".'
        raise invalid(f"{quoted(text)} is not a duration from a minute to a year.", hint)
    return minutes


def _action_limit(given: Any) -> int | None:
    text = str(given).strip().lower()
    if text in ("", "none"):
        return None
    if not (re.fullmatch(r"[0-9]{1,7}", text) and 1 <= int(text) <= MAX_ACTIONS):
        raise invalid(f"{quoted(text)} is not a valid action limit.", f"Use a whole number from 1 to {MAX_ACTIONS}.")
    return int(text)


READERS: dict[str, toml_files.Reader] = {
    "id": _id,
    "desktop": lambda given: _one_of(get_args(DesktopKind), given, "desktop"),
    "permissions": _list_of(_permission),
    "ask": _list_of(_askable),
    "apps": _list_of(_app),
    "folders": _list_of(_folder, split=False),
    "origins": _list_of(_origin),
    "accounts": _list_of(_name),
    "duration": _minutes,
    "action_limit": _action_limit,
    "levels": lambda given: {app: level for app, level in level_changes(given).items() if level},
    "other_apps": lambda given: _one_of(get_args(Access), given),
}


def policy_in(document: toml_files.Document) -> Policy:
    values = toml_files.read(document, READERS)
    for key, example in (("id", '"my-policy"'), ("permissions", '["screen", "accessibility"]')):
        if key not in values:
            raise invalid(f"The policy has no {key}.", f"Add a line such as: {key} = {example}")
    values["permissions"] = tuple(dict.fromkeys((*values["permissions"], *values.get("ask", ()))))
    return Policy(minutes=values.pop("duration", None), **values)


def as_file(policy: Policy) -> str:
    def as_toml(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, separators=(", ", " = "))

    return "".join(f"{key} = {as_toml(value)}\n" for key, value in policy.rules().items())


def named(policy: Policy, known: Mapping[str, Policy]) -> Policy:
    """The stored policy with that id if it is the same, or else this one with a `+` after its id."""
    plain = replace(policy, id=policy.id.rstrip("+"))
    original = known.get(plain.id)
    if original and original.levels == plain.levels and original.within(plain) and plain.within(original):
        return original
    return replace(plain, id=f"{plain.id}+")


def find(name: str, known: Mapping[str, Policy]) -> Policy:
    if name.lower() not in known:
        raise toml_files.unknown("policy", name, list(known))
    return known[name.lower()]
