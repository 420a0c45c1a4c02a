"""The proxy that limits an agent's browser, or its own desktop, to its granted origins.

Playwright's routing misses redirects and workers' WebSockets, but every connection has to come here.
"""

import asyncio
import ipaddress
import itertools
import socket
from contextlib import suppress
from urllib.parse import urlsplit

import psutil

from agentic_desktop.model.browser import is_granted

_HEAD_END, _TLS_RECORD = b"\r\n\r\n", b"\x16"
_CHUNK = 1 << 16
_HOP_BY_HOP = (b"connection", b"keep-alive", b"proxy-connection")


class OriginProxy:
    def __init__(self, origins: tuple[str, ...], public: bool = False, upstream: int = 0):
        """With `public` it also reaches any address on the internet. `upstream` is the local port of another proxy."""
        self.origins, self._public, self._upstream = origins, public, upstream
        self._open: set[asyncio.StreamWriter] = set()
        self._server: asyncio.Server | None = None

    async def start(self, listener: socket.socket | None = None) -> str:
        listener = listener or socket.create_server(("127.0.0.1", 0))
        self._server = await asyncio.start_server(self._serve, sock=listener, limit=4 * _CHUNK)
        return f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def cut_off(self) -> None:
        self.origins, self._public = (), False
        if self._server:
            self._server.close()
        for writer in self._open:
            writer.transport.abort()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Serves one connection. It refuses by closing it, since any answer would pass for a page of that origin."""
        self._open.add(writer)
        with suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
            head = await reader.readuntil(_HEAD_END)
            method, target, version = head.partition(b"\r\n")[0].decode().split(" ")
            if method == "CONNECT":
                await self._tunnel(target, reader, writer)
            elif target.startswith("http://"):
                # The server gets the path alone, as it would from the browser.
                path = target.removeprefix(f"http://{urlsplit(target).netloc}").removeprefix("/")
                line = f"{method} /{path} {version}".encode()
                await self._relay(target, _for_one_request(head, line), reader, writer, is_tunnel=False)
        self._open.discard(writer)
        writer.close()

    async def _tunnel(self, place: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Serves a CONNECT. Plain WebSockets use it too, so only the first byte tells the scheme."""
        if any(self._may_try(f"{scheme}://{place}") for scheme in ("http", "https")):
            writer.write(b"HTTP/1.1 200 OK" + _HEAD_END)
            first = await reader.readexactly(1)
            await self._relay(f"{'https' if first == _TLS_RECORD else 'http'}://{place}", first, reader, writer, True)

    async def _relay(
        self, url: str, first: bytes, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, is_tunnel: bool
    ) -> None:
        if not self._may_try(url):
            return
        answers, server = await self._connect(url)
        self._open.add(server)
        if self._may_try(url):  # The grant may have narrowed while connecting.
            server.write(first)
            pumps = _pump(reader, server), _pump(answers, writer) if is_tunnel else _pump_answer(answers, writer)
            tasks = [asyncio.create_task(pump) for pump in pumps]
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in tasks:
                task.cancel()
        self._open.discard(server)
        server.close()

    def _may_try(self, url: str) -> bool:
        return self._public or is_granted(url, self.origins)

    async def _connect(self, url: str) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        parts = urlsplit(url)
        if self._upstream:
            answers, server = await asyncio.open_connection("127.0.0.1", self._upstream, limit=4 * _CHUNK)
            server.write(f"CONNECT {parts.netloc} HTTP/1.1".encode() + _HEAD_END)
            await answers.readuntil(_HEAD_END)
            return answers, server
        port = parts.port or 80
        if is_granted(url, self.origins):
            return await asyncio.open_connection(parts.hostname, port, limit=4 * _CHUNK, happy_eyeballs_delay=0.25)
        # It connects to the address that it has checked, since a second lookup could give another.
        for *_, address in await asyncio.get_running_loop().getaddrinfo(parts.hostname, port, type=socket.SOCK_STREAM):
            if is_public(host := str(address[0])):
                with suppress(OSError):
                    return await asyncio.open_connection(host, port, limit=4 * _CHUNK)
        raise ConnectionRefusedError


def is_public(host: str) -> bool:
    """Whether the address is on the internet, and is neither this machine's nor a neighbour's."""
    address = ipaddress.ip_address(host)
    address = getattr(address, "ipv4_mapped", None) or address
    if not address.is_global or address.is_multicast or address.is_reserved:
        return False
    for each in itertools.chain.from_iterable(psutil.net_if_addrs().values()):
        if each.family in (socket.AF_INET, socket.AF_INET6):
            prefix = int(ipaddress.ip_address(each.netmask)).bit_count() if each.netmask else address.max_prefixlen
            if address in ipaddress.ip_network((each.address.partition("%")[0], prefix), strict=False):
                return False
    return True


def _for_one_request(head: bytes, line: bytes | None = None) -> bytes:
    """The head with `Connection: close`, so that the browser cannot reuse the connection for another origin."""
    first, *fields = head.removesuffix(_HEAD_END).split(b"\r\n")
    kept = [field for field in fields if field.partition(b":")[0].strip().lower() not in _HOP_BY_HOP]
    return b"\r\n".join([line or first, b"Connection: close", *kept]) + _HEAD_END


async def _pump(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while chunk := await reader.read(_CHUNK):
            writer.write(chunk)
            await writer.drain()


async def _pump_answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError, EOFError, asyncio.LimitOverrunError):
        while (head := await reader.readuntil(_HEAD_END)).partition(b" ")[2].startswith(b"1"):
            pass  # An interim answer.
        writer.write(_for_one_request(head))
        await _pump(reader, writer)
