"""The skill, and its copy in a host's folder of skills. A copy is ours only while it is as we wrote it."""

import hashlib
import secrets
from contextlib import suppress
from importlib import resources
from pathlib import Path
from typing import Literal

from msgspec import Struct

from agentic_desktop.clients.hosts.known import Host
from agentic_desktop.model.product import COMMAND

_FILE = "agentic-desktop/SKILL.md"
_MARK = f"\n<!-- {COMMAND} replaces and removes this file, unless you edit it. SHA-256: ".encode()
_MAX_BYTES = 1 << 20


class SkillChange(Struct):
    file: str
    # `kept` is a skill of the user's own.
    outcome: Literal["written", "removed", "kept", "failed"]
    # Why it failed.
    problem: str = ""


def text() -> str:
    """Its one source is in the plug-in for Claude Code, which can hold no file from outside its folder."""
    return resources.files("agentic_desktop.clients").joinpath(f"plugin/skills/{_FILE}").read_text(encoding="utf-8")


def install(host: Host, dry_run: bool) -> SkillChange | None:
    """None if the host has no folder of skills, or has this copy already."""
    if not host.skill_folders:
        return None
    file, *others = (folder / _FILE for folder in host.skill_folders)
    content = _marked(text().encode())
    try:
        if _is_ours(file):
            if file.read_bytes() == content:
                return None
        # A second skill of the same name would hide the user's.
        elif theirs := next(filter(_is_taken, (file, *others)), None):
            return SkillChange(str(theirs), "kept")
        if not dry_run:
            _write(file, content)
    except OSError as error:
        return SkillChange(str(file), "failed", error.strerror or str(error))
    return SkillChange(str(file), "written")


def remove(host: Host, dry_run: bool) -> SkillChange | None:
    """None if there is no such skill."""
    if not host.skill_folders:
        return None
    file = host.skill_folders[0] / _FILE
    try:
        if not _is_ours(file):
            return SkillChange(str(file), "kept") if _is_taken(file) else None
        if not dry_run:
            file.unlink()
            with suppress(OSError):  # The user has put more there.
                file.parent.rmdir()
    except OSError as error:
        return SkillChange(str(file), "failed", error.strerror or str(error))
    return SkillChange(str(file), "removed")


def _marked(content: bytes) -> bytes:
    return content + _MARK + hashlib.sha256(content).hexdigest().encode() + b" -->\n"


def _is_link(file: Path) -> bool:
    return file.is_symlink() or file.parent.is_symlink()


def _is_taken(file: Path) -> bool:
    return _is_link(file) or file.exists()


def _is_ours(file: Path) -> bool:
    if _is_link(file) or not file.is_file() or file.stat().st_size > _MAX_BYTES:
        return False
    content = file.read_bytes()
    return content == _marked(content.rpartition(_MARK)[0])


def _write(file: Path, content: bytes) -> None:
    """Atomically, since half a copy would pass for the user's own."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.{secrets.token_hex(8)}")
    try:
        draft.write_bytes(content)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
