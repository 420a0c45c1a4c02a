"""The clipboard's selection, the notifications and the drawings, which on GNOME only the shell can reach."""

import asyncio
import base64
import io
import time
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PIL import Image

from agentic_desktop.adapters.linux.clipboard.selection import MAX_BYTES, PATIENCE, Contents, TypesByPlace, too_large
from agentic_desktop.adapters.linux.gnome.shell import GnomeShell
from agentic_desktop.adapters.linux.notifications import plain, replaced
from agentic_desktop.model.geometry import Point
from agentic_desktop.model.services import Notification

if TYPE_CHECKING:
    from agentic_desktop.adapters.linux.clipboard.x11 import X11Selection


class GnomeSelection:
    """An extension can offer only one type, which leaves no room for a mark. So it offers through Xwayland."""

    def __init__(self, shell: GnomeShell):
        self._shell = shell

    @property
    def protocol(self) -> str | None:
        return self._xwayland.protocol if self._xwayland else None

    @cached_property
    def _xwayland(self) -> "X11Selection | None":
        """Connecting may start it."""
        try:
            import xcffib

            from agentic_desktop.adapters.linux.clipboard.x11 import X11Selection
        except OSError:  # Its libraries are missing too.
            return None
        try:
            return X11Selection()
        except xcffib.ConnectionException:
            return None

    async def types(self) -> list[str]:
        return (await self.types_by_place())["clipboard"] or []

    async def types_by_place(self) -> TypesByPlace:
        types: TypesByPlace = await self._shell.ask(TypesByPlace, "clipboardTypes")
        return types

    async def read(self, media_type: str) -> bytes:
        if len(data := await self._shell.fetch("readClipboard", media_type, MAX_BYTES + 1)) > MAX_BYTES:
            raise too_large()
        return data

    async def offer(self, contents: Contents) -> None:
        if not (contents and self._xwayland):
            media_type, data = next(iter(contents.items()), (None, b""))
            await self._shell.ask(None, "offerOnClipboard", media_type, data)
            return
        await self._xwayland.offer(contents)
        end = time.monotonic() + PATIENCE
        # The shell has to ask for the types before it passes them on.
        while time.monotonic() < end and await self.is_ours() and not set(contents) <= set(await self.types()):  # noqa: ASYNC110
            await asyncio.sleep(0.005)

    async def is_ours(self) -> bool:
        if self._xwayland:
            return await self._xwayland.is_ours()
        return bool(await self._shell.ask(bool, "ownsClipboard"))


class GnomeNotifications:
    def __init__(self, shell: GnomeShell):
        self._shell = shell

    async def current(self) -> list[Notification]:
        return [replace(n, body=plain(n.body)) for n in await self._shell.ask(list[Notification], "notifications")]

    async def changes(self, seen: int, patience: float) -> int:
        return await self._shell.changes(seen, patience)

    async def dismiss(self, notification: Notification) -> None:
        await self._answer(notification, None)

    async def act(self, notification: Notification, action: str) -> None:
        await self._answer(notification, action)

    async def _answer(self, notification: Notification, action: str | None) -> None:
        if not await self._shell.ask(bool, "answerNotification", notification, action):
            raise replaced()


class GnomeCanvas:
    def __init__(self, shell: GnomeShell):
        self._shell = shell

    async def place(self, name: str, image: Image.Image, at: Point) -> None:
        image.save(png := io.BytesIO(), "PNG", compress_level=1)
        await self._shell.ask(None, "draw", name, base64.b64encode(png.getvalue()).decode(), at.x, at.y)

    async def remove(self, name: str) -> None:
        await self._shell.ask(None, "erase", name)


class GnomeLauncher:
    def __init__(self, shell: GnomeShell):
        self._shell = shell

    async def open(self) -> None:
        await self._shell.ask(None, "openLauncher")
