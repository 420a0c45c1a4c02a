"""The shell command that adds an extra to this copy of the layer, by way of whatever installed it."""

import json
import re
import shlex
import shutil
import sys
import tomllib
from collections.abc import Collection, Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from agentic_desktop.model.installation import (
    PIPX_RECEIPT,
    PREFIX,
    UV_RECEIPT,
    installed_by,
    is_tool_of,
    origin,
    recorded,
)
from agentic_desktop.model.product import COMMAND, DISTRIBUTION, VERSION

# What `uv tool install` reads from files, and would drop if it ran without them.
_FROM_FILES = {"constraints", "overrides", "excludes", "build-constraint-dependencies"}


def command_for(extra: str, present: Collection[str]) -> str | None:
    """None for a package that has its own libraries, and takes no others."""
    extras = {extra, *present}
    if installer := installed_by():
        return _by_script(extras) if installer == "script" else None
    if is_tool_of(UV_RECEIPT):
        words = _by_uv_tool(extras) or [*_pip(), *_libraries_of(extra)]
    elif is_tool_of(PIPX_RECEIPT):
        words = _by_pipx(extra, extras)
    else:  # pip removes nothing, and naming the others could upgrade a library that the user has for another reason.
        words = [*_pip(), *(_from_origin(DISTRIBUTION, [extra], same_commit=True) or _libraries_of(extra))]
        if words[0] == sys.executable:  # An older pip refuses such a URL without a host.
            words = [word.replace(" @ git+file:///", " @ git+file://localhost/") for word in words]
    # An agent reads this line too, and an index's address may have a password or a token in it.
    words = [re.sub(r"(https?://)[^/@\s]+@", r"\1", word) for word in words]
    return " ".join(map(_quoted, words))


def _by_script(extras: set[str]) -> str:
    line = shlex.join(["sh", str(PREFIX / "install.sh"), "--version", VERSION, "--extras", ",".join(sorted(extras))])
    return f"{COMMAND} update --unpin && {line} && {COMMAND} update --pin" if (PREFIX / "pinned").exists() else line


def _by_uv_tool(extras: set[str]) -> list[str] | None:
    """uv forgets whatever the command does not repeat. None if not all of that can be repeated."""
    tool = tomllib.loads(UV_RECEIPT.read_text(encoding="utf-8"))["tool"]
    ours, *others = tool["requirements"]
    layer, *beside = _as_asked_for(ours, extras), *(_as_asked_for(each, set()) for each in others)
    if not (layer and all(beside)) or _FROM_FILES.intersection(tool):
        return None
    words = ["uv", "tool", "install", *layer, *(["--python", tool["python"]] if "python" in tool else [])]
    for *editable, requirement in beside:
        words += ["--with-editable" if editable else "--with", requirement]
    return words + _uv_indexes(tool.get("options", {}))


def _as_asked_for(requirement: dict[str, Any], more: set[str]) -> list[str]:
    name, extras = requirement["name"], more.union(requirement.get("extras", ()))
    if origin(name):
        return _from_origin(name, extras)
    return [name + _bracketed(extras) + requirement.get("specifier", "")]


def _uv_indexes(options: dict[str, Any]) -> list[str]:
    words = ["--no-index"] if options.get("no-index") else []
    for index in options.get("index", ()):
        address = f"{index['name']}={index['url']}" if "name" in index else index["url"]
        words += ["--default-index" if index.get("default") else "--index", address]
    words += ["--index-url", options["index-url"]] if "index-url" in options else []
    for option in ("extra-index-url", "find-links"):
        words += [word for address in options.get(option, ()) for word in (f"--{option}", address)]
    return words


def _by_pipx(extra: str, extras: set[str]) -> list[str]:
    package = json.loads(PIPX_RECEIPT.read_bytes())["main_package"]
    pip_arguments = [word for word in package["pip_args"] if word not in ("-e", "--editable")]
    options = [f"--pip-args={shlex.join(pip_arguments)}"] if pip_arguments else []
    layer = _from_origin(DISTRIBUTION, extras) if origin() else [f"{DISTRIBUTION}{_bracketed(extras)}=={VERSION}"]
    if layer:
        return ["pipx", "install", "--force", *options, *layer]
    return ["pipx", "inject", *options, DISTRIBUTION, *_libraries_of(extra)]


def _pip() -> list[str]:
    """An environment that uv made has no pip."""
    if find_spec("pip") and recorded("INSTALLER").strip() != "uv":
        return [sys.executable, "-m", "pip", "install"]
    of_checkout = PREFIX.parent / ".tools/bin/uv"  # Where `make` puts it.
    uv = str(of_checkout) if of_checkout.exists() and not shutil.which("uv") else "uv"
    return [uv, "pip", "install", "--python", sys.executable]


def _from_origin(name: str, extras: Iterable[str], same_commit: bool = False) -> list[str]:
    """The arguments that install a distribution from its path or URL again. Empty if it has none, or that is gone.

    uv and pipx update from what they were last given, so a commit would pin them.
    """
    source = origin(name)
    address = urlsplit(url := source.get("url", ""))
    path = url2pathname(address.path) if address.scheme == "file" else None
    if not url or (path and not Path(path).exists()):
        return []
    if vcs := source.get("vcs_info"):
        revision = vcs["commit_id"] if same_commit else vcs.get("requested_revision")
        url = f"{vcs['vcs']}+{url}{f'@{revision}' if revision else ''}"
    elif path and "subdirectory" not in source:
        editable = ["--editable"] if source.get("dir_info", {}).get("editable") else []
        return [*editable, f"{path}{_bracketed(extras)}"]
    inside = f"#subdirectory={source['subdirectory']}" if "subdirectory" in source else ""
    return [f"{name}{_bracketed(extras)} @ {url}{inside}"]


def _libraries_of(extra: str) -> list[str]:
    """The extra's own requirements, which install without the layer's source."""
    found = re.findall(rf"^Requires-Dist: (.+); (?:(.+) and )?extra == '{extra}'$", recorded("METADATA"), re.MULTILINE)
    libraries = [f"{requirement}; {marker}" if marker else requirement for requirement, marker in found]
    return libraries or [f"{DISTRIBUTION}[{extra}]"]


def _bracketed(extras: Iterable[str]) -> str:
    return f"[{names}]" if (names := ",".join(sorted(extras))) else ""


def _quoted(word: str) -> str:
    if sys.platform == "win32":  # cmd and PowerShell share only the double quotes.
        return word if re.fullmatch(r"[\w.:\\/-]+", word) else f'"{word}"'
    return shlex.quote(word)
