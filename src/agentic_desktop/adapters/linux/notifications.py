"""The notifications part. A notification server has no list, so this overhears what it is sent."""

import html
import re
import time
from collections import deque
from contextlib import suppress
from typing import Any

from dbus_fast import Message, MessageType

from agentic_desktop.adapters.linux.atspi.buttons import press_beside
from agentic_desktop.adapters.linux.protected import hosts_switch
from agentic_desktop.freedesktop.bus import Bus, BusError
from agentic_desktop.freedesktop.processes import program_of
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.services import Notification
from agentic_desktop.sdk.pulse import Pulse

NAME, _PATH = "org.freedesktop.Notifications", "/org/freedesktop/Notifications"
MAX_KEPT = 200
FADING_SECONDS = 1.0
_BUS_ITSELF = "org.freedesktop.DBus", "/org/freedesktop/DBus"
_OVERHEARD = [
    f"type='method_call',interface='{NAME}',member='Notify'",
    f"type='method_return',sender='{NAME}'",
    f"type='error',sender='{NAME}'",
    f"type='signal',sender='{NAME}',member='NotificationClosed'",
]
# The specification has no way to press a button. These are Plasma's and mako's.
_INVOKERS = ((_PATH, "org.kde.NotificationManager"), ("/fr/emersion/Mako", "fr.emersion.Mako"))
_MARKUP = re.compile(r"</?(b|i|u|a|img|br)\b[^>]*>")


def replaced() -> DesktopError:
    return DesktopError(Code.TARGET_STALE, "The notification has just changed or gone.", "List them again.")


def plain(body: str) -> str:
    return html.unescape(_MARKUP.sub("", body[:10_000]))


class OverheardNotifications:
    def __init__(self, bus: Bus):
        self._bus = bus
        self._pulse = Pulse()
        self._deaf: str | None = None
        # By sender and serial, the calls whose replies have not yet said what their ids are.
        self._unanswered: dict[tuple[str | None, int], list[Any]] = {}
        # By id, each one and its actions' keys by their labels.
        self._shown: dict[int, tuple[Notification, dict[str, str]]] = {}
        self._closed: deque[tuple[float, str]] = deque(maxlen=MAX_KEPT)

    async def begin(self) -> None:
        try:
            self._monitor = await Bus.connect()
            monitoring = self._monitor.remote(*_BUS_ITSELF, "org.freedesktop.DBus.Monitoring")
            self._monitor.connection.add_message_handler(self._overhear)
            await monitoring.call("BecomeMonitor", "asu", _OVERHEARD, 0)
        except BusError as error:
            self._deaf = f"The session bus does not let notifications be followed: {error.name}."

    async def current(self) -> list[Notification]:
        if self._deaf:
            raise DesktopError(Code.UNSUPPORTED, self._deaf, "Use `screen capture`.")
        return [notification for notification, _ in reversed(self._shown.values())]

    def senders(self) -> tuple[str, ...]:
        """With those that the server has yet to answer, or has only just closed, since their banners may show."""
        fading = (app for at, app in self._closed if at > time.monotonic() - FADING_SECONDS)
        shown = (notification.app for notification, _ in self._shown.values())
        return tuple(dict.fromkeys((*shown, *(sent[0][:200] for sent in self._unanswered.values()), *fading)))

    async def server(self) -> int | None:
        with suppress(BusError):
            return await self._bus.pid(NAME)
        return None

    async def changes(self, seen: int, patience: float) -> int:
        return await self._pulse.after(seen, patience)

    async def dismiss(self, notification: Notification) -> None:
        self._keys_of(notification)
        try:
            await self._bus.remote(NAME, _PATH).call("CloseNotification", "u", int(notification.id))
        except BusError:
            self._shown.pop(int(notification.id), None)
            raise replaced() from None

    async def act(self, notification: Notification, action: str) -> None:
        key = self._keys_of(notification)[action]
        for path, interface in _INVOKERS:
            try:
                await self._bus.remote(NAME, path, interface).call("InvokeAction", "us", int(notification.id), key)
                return
            except BusError as error:
                if "Unknown" not in error.name:
                    raise DesktopError(
                        Code.FAILED, f"The server said {error.name}.", "Look again.", "unknown"
                    ) from None
        server = await self._bus.pid(NAME)
        if hosts_switch(server):
            raise DesktopError(Code.UNSUPPORTED, "The desktop gives no way to press that.", "Ask the human.")
        # MATE's buttons take accessibility's press, and do nothing.
        if program_of(server).startswith("mate-notif") or not await press_beside(server, notification.title, action):
            raise DesktopError(Code.UNSUPPORTED, "The notification server gives no way to press that.", "Use `mouse`.")

    def _keys_of(self, notification: Notification) -> dict[str, str]:
        now, keys = self._shown.get(int(notification.id), (None, {}))
        if now != notification:
            raise replaced()
        return keys

    def _overhear(self, message: Message) -> bool:
        """True keeps the library from answering, which would end a monitor's connection."""
        if message.member == "Notify" and message.signature == "susssasa{sv}i":
            self._unanswered[message.sender, message.serial] = message.body[:6]
        elif message.member == "NotificationClosed":
            if closed := self._shown.pop(message.body[0], None):
                self._closed.append((time.monotonic(), closed[0].app))
        elif message.message_type is MessageType.ERROR:
            self._unanswered.pop((message.destination, message.reply_serial), None)
        elif message.message_type is MessageType.METHOD_RETURN:
            with suppress(KeyError):
                self._add(*message.body, *self._unanswered.pop((message.destination, message.reply_serial)))
        _trim(self._unanswered)
        _trim(self._shown)
        self._pulse.beat()
        return message.sender != _BUS_ITSELF[0]

    def _add(
        self, number: int, app: str, _replaces: int, _icon: str, title: str, body: str, actions: list[str]
    ) -> None:
        keys = {
            key if key == "default" else label: key for key, label in zip(actions[::2], actions[1::2], strict=False)
        }
        self._shown[number] = Notification(str(number), app[:200], title[:1000], plain(body), tuple(keys)), keys


def _trim(kept: dict[Any, Any]) -> None:
    if len(kept) > MAX_KEPT:
        del kept[next(iter(kept))]
