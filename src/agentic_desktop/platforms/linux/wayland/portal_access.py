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

from agentic_desktop.model.desktop import Display
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Rect
from agentic_desktop.model.product import COMMAND
from agentic_desktop.platforms.linux.wayland import consent
from agentic_desktop.platforms.linux.wayland.compositor import Devices
from agentic_desktop.platforms.linux.wayland.consent import Consent
from agentic_desktop.platforms.linux.wayland.outputs import Outputs
from agentic_desktop.platforms.linux.wayland.portal import PortalFeatures, PortalSession, RefusedError
from agentic_desktop.platforms.linux.wayland.stream_pause import StreamPause
from agentic_desktop.sdk.adapter import Notice, Revoked, Unshared

log = logging.getLogger(__name__)

# One change of layout arrives as several events, and GNOME loses a consent that is restored in the middle of them.
LAYOUT_SETTLE_SECONDS = 0.3
# A restored session that takes longer than this is asking the user again.
RESTORE_TIMEOUT = 10.0
FIRST_FRAME_TIMEOUT = 5.0


class PortalAccess:
    def __init__(
        self, outputs: Outputs, features: PortalFeatures, consent_file: Path, notify: Callable[[Notice], None]
    ):
        self._outputs = outputs
        self._features = features
        self._consent_file = consent_file
        self._notify = notify
        self._session: PortalSession | None = None
        # A session with a stream that never started. Plasma keeps those open.
        self._stuck: PortalSession | None = None
        self._consent: Consent | None = None
        # The displays, and the count of their changes, as they were when the session started.
        self._layout: list[Display] = []
        self._changes = 0
        self._changing = asyncio.Lock()
        self._following: asyncio.Task[None] | None = None
        self._pause = StreamPause()

    async def begin(self) -> None:
        remembered = consent.load(self._consent_file)
        while self._session is None:
            try:
                await self._start(remembered)
            except RefusedError:
                if remembered:  # The token may be damaged.
                    remembered = None
                elif self._features.screens:  # The compositor may be unable to stream. Input must work all the same.
                    self._features = self._features._replace(screens=False)
                else:
                    raise
        self._outputs.on_change.append(self._recheck)
        self._recheck()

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

    async def devices_without_prompt(self) -> Devices | None:
        if self._session is None and (remembered := consent.load(self._consent_file)):
            with suppress(DesktopError, TimeoutError):
                await asyncio.wait_for(self._start(remembered), RESTORE_TIMEOUT)
        return self._session.devices if self._session else None

    def pause_frames(self) -> None:
        if self._session and self._session.streams:
            self._pause.extend(self._session.streams)

    async def frame(self, display: Display) -> tuple[Image.Image, Rect]:
        session = await self._current()
        if not session.sources:
            hint = f"Run `{COMMAND} doctor`. If it finds nothing, run `{COMMAND} setup --forget-consent`."
            raise DesktopError(Code.UNSUPPORTED, "The desktop's portal gives no screenshots.", hint)
        frame, node = await self._frame_from(session, display), _node_of(session, display)
        # One that has run may have been stopped by the user, so it stays as it is.
        never_started = node is not None and session.streams and not session.streams.has_started(node)
        if not frame and never_started and session.restore_token:
            self._stuck = session
            self._recheck()
            frame = await self._frame_from(await self._current(), display)
        if not frame:
            raise DesktopError(Code.TIMEOUT, f"No frame has come from {display.id}.", "It may be asleep. Try again.")
        return frame

    async def _frame_from(self, session: PortalSession, display: Display) -> tuple[Image.Image, Rect] | None:
        node, end = _node_of(session, display), time.monotonic() + FIRST_FRAME_TIMEOUT
        everything = reduce(Rect.union, (other.bounds for other in self._layout))
        while node is not None and session.streams and time.monotonic() < end:
            self._pause.end()
            if image := session.streams and session.streams.newest(node):
                return image, display.bounds if session.sources[node] else everything
            await asyncio.sleep(0.01)
        return None

    async def _start(self, earlier: Consent | None) -> None:
        """The session that is running goes on until the new one is ready."""
        session, layout = PortalSession(self._recheck), self._outputs.displays
        changes = self._outputs.changes
        await session.start(self._features, earlier.restore_token if earlier else None)
        replaced = self._session
        shown = {d.id for d in layout if any(corner and corner in d.bounds for corner in session.sources.values())}
        agreed = shown or (earlier.displays if earlier else {display.id for display in layout})
        self._session, self._layout, self._changes = session, layout, changes
        self._consent = Consent(session.restore_token, frozenset(agreed))
        consent.save(self._consent_file, self._consent)
        self._notify(Unshared(tuple(display.id for display in layout if display.id not in agreed)))
        if replaced:
            await replaced.close()

    async def _current(self) -> PortalSession:
        while self._following and not self._following.done():
            await asyncio.wait([self._following])
        if self._session is None:
            raise DesktopError(Code.DISABLED, "The desktop has ended the sharing.", "Only the user can enable it.")
        return self._session

    def _recheck(self) -> None:
        """Nothing is sent or seen until it is known what has become of the session."""
        if self._following is None or self._following.done():
            self._following = asyncio.create_task(self._follow())

    async def _follow(self) -> None:
        """A change of layout ends GNOME's streams silently and closes Plasma's session, so it starts again."""
        async with self._changing:
            while (session := self._session) and (
                session.ended or session is self._stuck or self._outputs.changes != self._changes
            ):
                if is_stuck := session is self._stuck and not session.ended:
                    await session.close()  # On Plasma, closing it later can take the new session's stream along.
                if cause := await self._restart(is_stuck):
                    await self._end(cause)

    async def _restart(self, is_stuck: bool) -> str | None:
        """Returns the reason if access must end."""
        changes = None
        while changes != self._outputs.changes:
            changes = self._outputs.changes
            await asyncio.sleep(LAYOUT_SETTLE_SECONDS)
        if changes == self._changes and not is_stuck:
            return "The sharing was stopped from the desktop."
        if not self._can_restore():
            return "A shared display was disconnected, so the desktop must ask for consent again."
        try:
            await asyncio.wait_for(self._start(self._consent), RESTORE_TIMEOUT)
        except (DesktopError, TimeoutError) as error:
            log.warning("The portal session did not start again: %r", error)
            was_overtaken = isinstance(error, RefusedError) and changes != self._outputs.changes
            what = "A screen stream failed" if is_stuck else "The displays changed"
            return None if was_overtaken else f"{what}, and the desktop did not renew its consent."
        return None

    def _can_restore(self) -> bool:
        """A token that names a display is void without it."""
        attached = {display.id for display in self._outputs.displays}
        by_display = self._features.screens and self._features.stream_per_display
        return self._consent is not None and (not by_display or self._consent.displays <= attached)

    async def _end(self, cause: str) -> None:
        session, self._session = self._session, None
        self._notify(Revoked(cause))
        if session:
            await session.close()


def _node_of(session: PortalSession, display: Display) -> int | None:
    return next((node for node, at in session.sources.items() if at is None or at in display.bounds), None)
