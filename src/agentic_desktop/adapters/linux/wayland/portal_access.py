"""Access through the portal, kept up while displays come, go and move."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from pathlib import Path

from msgspec.structs import replace
from PIL import Image

from agentic_desktop.adapters.linux.wayland import consent
from agentic_desktop.adapters.linux.wayland.compositor import Devices
from agentic_desktop.adapters.linux.wayland.consent import Consent
from agentic_desktop.adapters.linux.wayland.outputs import Outputs
from agentic_desktop.adapters.linux.wayland.portal import Means, PortalSession, RefusedError
from agentic_desktop.model.desktop import Display
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Rect
from agentic_desktop.model.product import COMMAND
from agentic_desktop.sdk.adapter import Notice, Revoked, Unshared

log = logging.getLogger(__name__)

# One change of layout arrives as several events, and GNOME loses a consent that is restored in the middle of them.
LAYOUT_SETTLE_SECONDS = 0.3
# A restored session that takes longer than this is asking the human again.
RESTORE_PATIENCE = 10.0
FIRST_FRAME_PATIENCE = 5.0


class PortalAccess:
    def __init__(self, outputs: Outputs, means: Means, consent_file: Path, tell: Callable[[Notice], None]):
        self._outputs = outputs
        self._means = means
        self._consent_file = consent_file
        self._tell = tell
        self._session: PortalSession | None = None
        self._consent: Consent | None = None
        # The displays, and the count of their changes, as they were when the session started.
        self._layout: list[Display] = []
        self._changes = 0
        self._changing = asyncio.Lock()
        self._following: asyncio.Task[None] | None = None

    async def begin(self) -> None:
        remembered = consent.recall(self._consent_file)
        while self._session is None:
            try:
                await self._start(remembered)
            except RefusedError:
                if remembered:  # The token may be damaged.
                    remembered = None
                elif self._means.screens:  # The compositor may be unable to stream. Input must work all the same.
                    self._means = Means(self._means.eis, screens=False, dialect=self._means.dialect)
                else:
                    raise
        self._outputs.on_change.append(self._doubt)
        self._doubt()

    async def share_displays(self) -> None:
        async with self._changing:
            await self._start(None)

    async def close(self) -> None:
        if self._following:
            self._following.cancel()
        if self._session:
            await self._session.close()

    async def displays(self) -> list[Display]:
        await self._current()
        agreed = self._consent.displays if self._consent else ()
        return [replace(display, shared=display.id in agreed) for display in self._layout]

    async def devices(self) -> Devices:
        devices = (await self._current()).devices
        assert devices is not None
        return devices

    async def devices_unasked(self) -> Devices | None:
        if self._session is None and (remembered := consent.recall(self._consent_file)):
            with suppress(DesktopError, TimeoutError):
                await asyncio.wait_for(self._start(remembered), RESTORE_PATIENCE)
        return self._session.devices if self._session else None

    async def frame(self, display: Display) -> tuple[Image.Image, Rect]:
        session, end = await self._current(), time.monotonic() + FIRST_FRAME_PATIENCE
        if not session.sources:
            hint = f"Run `{COMMAND} doctor`. If it finds nothing, run `{COMMAND} setup --forget-consent`."
            raise DesktopError(Code.UNSUPPORTED, "The desktop gives no pictures of the screen.", hint)
        everything = reduce(Rect.union, (other.bounds for other in self._layout))
        for node, corner in session.sources.items():
            while (corner is None or corner in display.bounds) and session.streams and time.monotonic() < end:
                if image := session.streams.newest(node):
                    return image, display.bounds if corner else everything
                await asyncio.sleep(0.01)
        raise DesktopError(Code.TIMEOUT, f"No picture has come from {display.id}.", "It may be asleep. Try again.")

    async def _start(self, earlier: Consent | None) -> None:
        """The session that is running goes on until the new one is ready."""
        session, layout = PortalSession(self._doubt), self._outputs.displays
        changes = self._outputs.changes
        await session.start(self._means, earlier.restore_token if earlier else None)
        replaced = self._session
        shown = {d.id for d in layout if any(corner and corner in d.bounds for corner in session.sources.values())}
        agreed = shown or (earlier.displays if earlier else {display.id for display in layout})
        self._session, self._layout, self._changes = session, layout, changes
        self._consent = Consent(session.restore_token, frozenset(agreed))
        consent.keep(self._consent_file, self._consent)
        self._tell(Unshared(tuple(display.id for display in layout if display.id not in agreed)))
        if replaced:
            await replaced.close()

    async def _current(self) -> PortalSession:
        while self._following and not self._following.done():
            await asyncio.wait([self._following])
        if self._session is None:
            raise DesktopError(Code.DISABLED, "The desktop has ended the sharing.", "Only the human can enable it.")
        return self._session

    def _doubt(self) -> None:
        """Nothing is sent or seen until it is known what has become of the session."""
        if self._following is None or self._following.done():
            self._following = asyncio.create_task(self._follow())

    async def _follow(self) -> None:
        """A change of layout ends GNOME's streams without a word and closes Plasma's session, so it starts again."""
        async with self._changing:
            while self._session and (self._session.ended or self._outputs.changes != self._changes):
                if cause := await self._restart():
                    await self._end(cause)

    async def _restart(self) -> str | None:
        """Returns the reason if access must end."""
        changes = None
        while changes != self._outputs.changes:
            changes = self._outputs.changes
            await asyncio.sleep(LAYOUT_SETTLE_SECONDS)
        if changes == self._changes:
            return "The sharing was stopped from the desktop."
        if not self._can_restore():
            return "A shared display was disconnected, so the desktop must ask for consent again."
        try:
            await asyncio.wait_for(self._start(self._consent), RESTORE_PATIENCE)
        except (DesktopError, TimeoutError) as error:
            log.warning("The portal session did not start again: %r", error)
            was_overtaken = isinstance(error, RefusedError) and changes != self._outputs.changes
            return None if was_overtaken else "The displays changed, and the desktop did not renew its consent."
        return None

    def _can_restore(self) -> bool:
        """A token that names a display is void without it."""
        attached = {display.id for display in self._outputs.displays}
        by_display = self._means.screens and self._means.dialect.stream_per_display
        return self._consent is not None and (not by_display or self._consent.displays <= attached)

    async def _end(self, cause: str) -> None:
        session, self._session = self._session, None
        self._tell(Revoked(cause))
        if session:
            await session.close()
