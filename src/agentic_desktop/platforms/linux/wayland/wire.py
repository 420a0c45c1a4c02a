"""A Wayland client with no windows. It needs a handful of small protocols, and libwayland needs C for each.

A signature has a letter for each argument: `u` (also objects), `i`, `f` (fixed), `s`, `h` for a descriptor,
and in events `a` for an array.
"""

import asyncio
import itertools
import os
import socket
import struct
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from agentic_desktop.model.errors import Code, DesktopError

TIMEOUT = 5.0
# By opcode, each event's signature and handler. The others are skipped.
Events = Mapping[int, tuple[str, Callable[..., object]]]
_HEADER = struct.Struct("=IHH")
_DISPLAY = 1


def socket_path(environ: Mapping[str, str]) -> str:
    return str(Path(environ.get("XDG_RUNTIME_DIR", ""), environ["WAYLAND_DISPLAY"]))


@dataclass(frozen=True)
class Proxy:
    wayland: "Wayland"
    id: int

    def request(self, opcode: int, signature: str = "", *arguments: Any) -> None:
        self.wayland.send(self.id, opcode, signature, arguments)

    def destroy(self, opcode: int) -> None:
        self.request(opcode)
        self.wayland.ignore(self.id)


class Wayland:
    def __init__(self, connected: socket.socket, ids_used: int = 0):
        self._socket = connected
        self._unread = b""
        self._corked: bytes | None = None
        self._descriptors: deque[int] = deque()
        self._new_ids = itertools.count(_DISPLAY + ids_used + 1)
        self._free_ids: list[int] = []
        self._events: dict[int, Events] = {_DISPLAY: {0: ("uus", self._on_error), 1: ("u", self._on_deleted)}}
        self._failure = "closed the connection"
        # By name, each global's interface and version.
        self.globals: dict[int, tuple[str, int]] = {}
        self.on_globals: list[Callable[[], None]] = []
        self.on_lost: Callable[[], None] = lambda: None
        self._registry = self.new({0: ("usu", self._on_global), 1: ("u", self._on_global)})
        self.send(_DISPLAY, 1, "u", (self._registry.id,))
        asyncio.get_running_loop().add_reader(self._socket, self._read)

    @classmethod
    def connect(cls, environ: Mapping[str, str]) -> Self:
        with socket.socket(socket.AF_UNIX) as sock:
            sock.connect(socket_path(environ))
            return cls(sock.dup())

    def close(self) -> None:
        if self._socket.fileno() >= 0:
            asyncio.get_running_loop().remove_reader(self._socket)
            self._socket.close()

    def names_of(self, interface: str) -> list[int]:
        return [name for name, (offered, _) in self.globals.items() if offered == interface]

    def version_of(self, interface: str) -> int:
        """0 if the compositor lacks it."""
        return max((version for offered, version in self.globals.values() if offered == interface), default=0)

    def bind(self, interface: str, version: int, events: Events | None = None, name: int | None = None) -> Proxy:
        """Bind a global at this version, or at the compositor's if that is older."""
        name = self.names_of(interface)[0] if name is None else name
        proxy = self.new(events or {})
        self._registry.request(0, "usuu", name, interface, min(version, self.globals[name][1]), proxy.id)
        return proxy

    def new(self, events: Events) -> Proxy:
        """The compositor must be told of new objects in the order in which they are made."""
        return self.adopt(self._free_ids.pop() if self._free_ids else next(self._new_ids), events)

    def adopt(self, target: int, events: Events) -> Proxy:
        """A proxy for an object that already has its id, such as one that the compositor made."""
        self._events[target] = events
        return Proxy(self, target)

    def ignore(self, target: int) -> None:
        self._events.pop(target, None)

    async def roundtrip(self) -> None:
        """Wait until the compositor has handled every request so far, and its events have been handled."""
        done = asyncio.Event()
        self.send(_DISPLAY, 0, "u", (self.new({0: ("", done.set)}).id,))
        try:
            await asyncio.wait_for(done.wait(), TIMEOUT)
        except TimeoutError:
            raise DesktopError(Code.TIMEOUT, "The compositor does not answer.", "Try again shortly.") from None

    def send(self, target: int, opcode: int, signature: str, arguments: tuple[Any, ...]) -> None:
        typed = list(zip(signature, arguments, strict=True))
        body = b"".join(_pack(kind, value) for kind, value in typed if kind != "h")
        message = _HEADER.pack(target, opcode, _HEADER.size + len(body)) + body
        descriptors = [value for kind, value in typed if kind == "h"]
        if self._corked is None or descriptors:  # Their sender may close them at once.
            self._uncork()
            self._write(message, descriptors)
        else:
            self._corked += message

    def cork(self) -> None:
        """What is sent before the caller next waits goes in one write. Sway then handles it with nothing in between."""
        if self._corked is None:
            self._corked = b""
            asyncio.get_running_loop().call_soon(self._uncork)

    def _uncork(self) -> None:
        corked, self._corked = self._corked, None
        if corked:
            with suppress(DesktopError):  # Reading finds out that the connection is lost.
                self._write(corked, [])

    def _write(self, data: bytes, descriptors: list[int]) -> None:
        try:
            socket.send_fds(self._socket, [data], descriptors)
        except OSError:
            raise DesktopError(Code.FAILED, f"The compositor {self._failure}.", "Enable access again.") from None

    def _read(self) -> None:
        try:
            data, descriptors, *_ = socket.recv_fds(self._socket, 1 << 16, 28)
        except ConnectionError:
            data, descriptors = b"", []
        if not data:
            self.close()
            return self.on_lost()
        for descriptor in descriptors:
            os.set_inheritable(descriptor, False)
        self._descriptors.extend(descriptors)
        self._unread += data
        while len(self._unread) >= _HEADER.size:
            source, opcode, size = _HEADER.unpack_from(self._unread)
            if len(self._unread) < size:
                break
            body, self._unread = self._unread[_HEADER.size : size], self._unread[size:]
            if event := self._events.get(source, {}).get(opcode):
                event[1](*self._unpack(event[0], body))
        return None

    def _unpack(self, signature: str, body: bytes) -> Iterator[Any]:
        at = 0
        for kind in signature:
            if kind == "h":
                yield self._descriptors.popleft()
                continue
            (word,) = struct.unpack_from("=i" if kind == "i" else "=I", body, at)
            at += 4
            if kind in "sa":
                data = body[at : at + word]
                yield data if kind == "a" else data.rstrip(b"\0").decode(errors="replace")
                at += word + -word % 4
            else:
                yield word

    def _on_global(self, name: int, interface: str = "", version: int = 0) -> None:
        if interface:
            self.globals[name] = interface, version
        else:
            self.globals.pop(name, None)
        for listener in self.on_globals:
            listener()

    def _on_deleted(self, target: int) -> None:
        self.ignore(target)
        self._free_ids.append(target)

    def _on_error(self, _target: int, _code: int, message: str) -> None:
        self._failure = f"refused a request: {message}"


def _pack(kind: str, value: Any) -> bytes:
    if kind == "s":
        text = value.encode() + b"\0"
        return struct.pack("=I", len(text)) + bytes(text) + bytes(-len(text) % 4)
    return struct.pack("=I" if kind == "u" else "=i", round(value * 256) if kind == "f" else value)
