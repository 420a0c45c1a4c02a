"""Keeps an agent from editing a protected file that an editor has open, as after a choice among its recent files."""

import re
from collections.abc import Awaitable, Callable
from typing import Any

from agentic_desktop.broker.scope.levels import Rated
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import Policy
from agentic_desktop.model.text import quoted

# `*~/.bashrc - Mousepad`, `.bashrc * — KWrite` and `config (~/.ssh) - Text Editor`
_TITLE = re.compile(r"[*•●\s]*(?P<name>.+?)(?: \((?P<folder>[~/].*?)\))?(?: \[.*?\])?[*\s]*(?: [-–—] .*)?")
_PLACE = re.compile(r"[./]|~/|[A-Za-z]:\\")


def file_in(title: str) -> str | None:
    """The path in an editor's title. A bare name counts only if it is hidden, and is then taken to be in the home."""
    if not (found := _TITLE.fullmatch(title[:1000])):
        return None
    path = f"{found['folder'].rstrip('/')}/{found['name']}" if found["folder"] else found["name"]
    return path if _PLACE.match(path) else None


async def admit(target: Rated, policy: Policy, send: Callable[..., Awaitable[Any]]) -> None:
    """An agent that can run commands anyway is kept from nothing by this."""
    if policy.operates_everywhere or target.app.runs_commands or not (path := file_in(target.window.title)):
        return
    if await send("files", "is_protected", (path,)):
        message = f"That window shows {quoted(path, 200)}, which holds secrets, or settings that run commands."
        raise DesktopError(Code.DENIED, message, "Ask the human to change or close that document.")
