"""Applications' events. One is listened to only while an agent keeps asking about it."""

import asyncio
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field

from dbus_fast import Message, MessageType

from agentic_desktop.adapters.linux.atspi.bus import PREFIX, QT, ROOT, Application, Link, RefusedError
from agentic_desktop.model.elements import EventKind
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.sdk.pulse import Pulse

LAPSE_SECONDS = 60.0
_KEPT, _KEPT_SHOWN = 2000, 12
# Changes of bounds and of the caret come by the hundred, and say nothing new.
_KINDS: dict[str, EventKind] = {
    "StateChanged": "state", "TextChanged": "value", "PropertyChange": "name", "ChildrenChanged": "children",
    "SelectionChanged": "value", "ActiveDescendantChanged": "focus",
}  # fmt: skip
_REGISTRY = PREFIX + "Registry", "/org/a11y/atspi/registry", PREFIX + "Registry"
_REGISTERED = (
    "object:state-changed", "object:text-changed", "object:property-change", "object:children-changed",
    "object:selection-changed", "object:active-descendant-changed",
)  # fmt: skip


@dataclass
class Heard:
    pulse: Pulse = field(default_factory=Pulse)
    # The count after each, its kind, and its element.
    events: deque[tuple[int, EventKind, str]] = field(default_factory=lambda: deque(maxlen=_KEPT))
    # The last few elements that began to show.
    shown: deque[str] = field(default_factory=lambda: deque(maxlen=_KEPT_SHOWN))
    lapse: asyncio.TimerHandle | None = None
    # Someone reads the events themselves, and may miss none.
    is_watched: bool = False


class Listener:
    def __init__(self, bus: Link):
        self._bus = bus
        self._heard: dict[str, Heard] = {}
        # The connection in whose name applications are asked for events, and those applications.
        self._registered: Link | None = None
        self._asked: set[str] = set()
        # Qt applications, which are asked only once.
        self._started: set[str] = set()
        self._starting: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._changing = asyncio.Lock()
        self._leaving: set[asyncio.Task[None]] = set()
        bus.listen(self._hear)

    async def to(self, app: Application) -> Heard:
        name = app.name
        if app.toolkit == QT:
            await self._start_qt(app)
        async with self._changing:
            if app.toolkit != QT:
                await self._register(name)
            if name not in self._heard:
                await self._match("AddMatch", name)
                self._heard[name] = Heard()
            heard = self._heard[name]
        if heard.lapse:
            heard.lapse.cancel()
        heard.lapse = asyncio.get_running_loop().call_later(LAPSE_SECONDS, self._lapse, name)
        return heard

    async def hush(self) -> None:
        """Ask for no events until the next `to`, unless they are being watched."""
        async with self._changing:
            if not any(heard.is_watched for heard in self._heard.values()):
                await self.close()

    async def close(self) -> None:
        registered, self._registered = self._registered, None
        self._asked.clear()
        if registered:
            await registered.close()

    def _lapse(self, name: str) -> None:
        async def leave() -> None:
            async with self._changing:
                with suppress(RefusedError, DesktopError):
                    if self._heard.pop(name, None):
                        await self._match("RemoveMatch", name)

        self._leaving.add(task := asyncio.create_task(leave()))
        task.add_done_callback(self._leaving.discard)

    async def _match(self, verb: str, name: str) -> None:
        rule = f"type='signal',sender='{name}',interface='{PREFIX}Event.Object'"
        await asyncio.gather(*(self._bus.ask_bus(verb, f"{rule},member='{member}'") for member in _KINDS))

    async def _register(self, name: str) -> None:
        if name not in self._asked:
            self._registered = self._registered or await self._bus.another()
            await _ask_for_events(self._registered, name)
            self._asked.add(name)
            if heard := self._heard.get(name):  # Whoever waits may have missed something.
                heard.pulse.beat()

    async def _start_qt(self, app: Application) -> None:
        """Qt goes on sending whatever events it has once been asked for, so it is left with no listener at once.

        While it has one it holds each key back for the registry. When the last one leaves, as at a stop or
        when this worker is killed, later keys overtake those that it still holds.
        """
        async with self._starting[app.name]:
            if app.name in self._started:
                return
            link = await self._bus.another()
            try:
                await _ask_for_events(link, app.name)
                await app.role(ROOT)  # It answers after it has heard from the registry.
                await link.call(*_REGISTRY, "DeregisterEvent", "s", "object")
                await app.role(ROOT)
            finally:
                await link.close()
            self._started.add(app.name)

    def _hear(self, message: Message) -> None:
        heard, kind = self._heard.get(message.sender or ""), _KINDS.get(message.member or "")
        if heard and kind and message.message_type is MessageType.SIGNAL and len(message.body) > 3:
            path, (detail, is_on, _, subject, *_) = str(message.path), message.body
            if message.member == "ActiveDescendantChanged" and subject.signature == "(so)":
                path = subject.value[1]
            elif detail == "focused" and is_on:
                kind = "focus"
            elif detail == "accessible-value":
                kind = "value"
            elif detail == "showing" and is_on:
                heard.shown.append(path)
            heard.pulse.beat()
            heard.events.append((heard.pulse.count, kind, path))


async def _ask_for_events(link: Link, name: str) -> None:
    """Of that application alone, so that no Qt application beside it has a listener."""
    await asyncio.gather(*(link.call(*_REGISTRY, "RegisterEvent", "sass", event, [], name) for event in _REGISTERED))
