"""The browser connector. Each agent has a browser of its own, which reaches only its origins.

A `tab` of None is the current one. A `handle` is an element's, from that tab's last view.
"""

from typing import Protocol

from agentic_desktop.model.browser import Gesture, Launch, Reach, Tab, Travel, View
from agentic_desktop.model.desktop import Encoding, Picture
from agentic_desktop.model.files import Placed
from agentic_desktop.model.policies import Permission
from agentic_desktop.sdk.parts.requirements import connector, reads, writes


@connector
class Browser(Protocol):
    @reads()
    async def tabs(self, reach: Reach) -> list[Tab]: ...

    @reads(Permission.BROWSER)
    async def view(self, reach: Reach, tab: str | None) -> View: ...

    @reads(Permission.BROWSER)
    async def text(self, reach: Reach, tab: str | None, handle: str | None) -> str:
        """What the page or an element shows, or a field's value. A password is `denied`."""

    @reads(Permission.BROWSER)
    async def picture(self, reach: Reach, tab: str | None, encoding: Encoding) -> Picture: ...

    @writes(Permission.BROWSER)
    async def open(self, reach: Reach, url: str, tab: str | None, launch: Launch) -> int | None:
        """Here None means a new tab, which becomes the current one. Returns the HTTP status."""

    @writes(Permission.BROWSER)
    async def travel(self, reach: Reach, tab: str | None, where: Travel) -> bool: ...

    @writes(Permission.BROWSER)
    async def close(self, reach: Reach, tab: str | None) -> str: ...

    @writes(Permission.BROWSER)
    async def act(self, reach: Reach, tab: str, handle: str | None, gesture: Gesture, text: str) -> bool:
        """Whether its effect was read back."""

    @writes(Permission.BROWSER)
    async def answer(self, reach: Reach, tab: str | None, accept: bool, text: str | None) -> None: ...

    @writes(Permission.FILES_READ)
    async def upload(self, reach: Reach, tab: str, handle: str, paths: list[str]) -> bool: ...

    @writes(Permission.FILES_WRITE)
    async def download(self, reach: Reach, tab: str, handle: str, to: str) -> Placed: ...

    async def quit(self, agent: str) -> None:
        """For the broker, when that agent's grant narrows or its task is cancelled."""
