"""Tabs and origins, as the browser connector describes them."""

from collections.abc import Collection
from typing import Literal
from urllib.parse import urlsplit

from msgspec import Struct

from agentic_desktop.model.elements import Element
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.files import Folders
from agentic_desktop.model.text import quoted

Gesture = Literal["click", "hover", "fill", "select", "check", "uncheck", "press"]
Travel = Literal["back", "forward", "reload"]
# An argument that the browser ignores, by which its process is known as an agent's.
AGENTS_SWITCH = "--started-for-an-agent"
MAX_TABS = 20
MAX_UPLOAD_BYTES = 40 << 20
_USUAL_PORTS = {"http": 80, "https": 443}
_OF_SOCKETS = {"ws": "http", "wss": "https"}


class Reach(Struct, frozen=True):
    """Whose browser a dispatch is for, and what that agent was granted."""

    agent: str
    origins: tuple[str, ...]
    folders: Folders


class Launch(Struct, frozen=True):
    visible: bool = False
    humans_profile: bool = False


class Dialog(Struct):
    kind: str
    message: str


class Tab(Struct, omit_defaults=True):
    id: str
    url: str
    title: str
    # It is the one that a call means when it names none.
    current: bool = False
    dialog: Dialog | None = None


class View(Struct):
    tab: Tab
    # None while a dialog halts the page.
    root: Element | None
    # Origins that the page has tried to reach, and that are not granted.
    blocked: list[str]


def origin_of(url: str) -> str | None:
    """As a grant spells it. A WebSocket has its server's. None unless the address is of the web."""
    try:
        parts = urlsplit(url)
        scheme, host, port = _OF_SOCKETS.get(parts.scheme, parts.scheme), parts.hostname, parts.port
        host = (host or "").encode("idna").decode()
    except ValueError:
        return None
    # A browser takes a backslash for a slash, and would read another host.
    if scheme not in _USUAL_PORTS or not host or "\\" in parts.netloc:
        return None
    is_usual = port in (None, _USUAL_PORTS[scheme])
    return f"{scheme}://{f'[{host}]' if ':' in host else host}{'' if is_usual else f':{port}'}"


def is_granted(url: str, origins: Collection[str]) -> bool:
    """`https://*.example.org` stands for the names under that one."""
    origin = origin_of(url) or ""
    wildcards = (granted.split("*") for granted in origins if "*" in granted)
    return origin in origins or any(origin.startswith(start) and origin.endswith(end) for start, end in wildcards)


def not_granted(url: str) -> DesktopError:
    if (origin := origin_of(url)) is None:
        return DesktopError(Code.INVALID, f"{quoted(url, 200)} is no web address.", "Give an http or https URL.")
    message = f"The origin {quoted(origin, 200)} is not granted."
    return DesktopError(Code.DENIED, message, "`ask` with `origins` asks the human for it.", origin=origin)
