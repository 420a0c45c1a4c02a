"""The agent socket. A connection carries one call at a time, and closing it cancels that call."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import msgspec

from agentic_desktop.broker.calls.endpoint import listening, peer_pid
from agentic_desktop.broker.calls.path import RequestPath
from agentic_desktop.broker.state import Gate, Peer, RunningCalls
from agentic_desktop.model.envelope import MAX_REQUEST_BYTES, Reply, Request
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.locations import Locations
from agentic_desktop.model.text import clipped

MAX_CONNECTIONS = 256
MAX_QUEUED = 16
LAST_REPLY_SECONDS = 1.0
_DECODER = msgspec.json.Decoder(Request)
_FORMAT = 'Send one JSON object a line: {"operation": "status", "arguments": {}, "token": "…"}.'


class Server:
    def __init__(self, path: RequestPath, calls: RunningCalls):
        self._path = path
        self._calls = calls
        self._connections: dict[asyncio.Task[object], asyncio.StreamReader] = {}
        # Connections with part of a result still in our buffer.
        self._sending_results: dict[asyncio.StreamWriter, Gate | None] = {}

    @asynccontextmanager
    async def serving(self, locations: Locations) -> AsyncIterator[None]:
        try:
            async with listening(locations, self._serve_connection):
                yield
        finally:
            # An end of input lets each connection send the reply that it owes, `quit`'s among them.
            for reader in self._connections.values():
                reader.set_exception(ConnectionAbortedError())
            if self._connections:
                await asyncio.wait(self._connections, timeout=LAST_REPLY_SECONDS)

    async def _serve_connection(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.current_task()
        assert task is not None
        self._connections[task] = reader
        writer.transport.set_write_buffer_limits(0)
        try:
            with suppress(ConnectionError):
                try:
                    await self._answer_all(reader, writer, Peer(peer_pid(writer)))
                except DesktopError as error:
                    await self._send(writer, self._path.refuse(error))
        finally:
            del self._connections[task]
            writer.close()

    async def _answer_all(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, peer: Peer) -> None:
        lines: asyncio.Queue[bytes | DesktopError | None] = asyncio.Queue()
        reading = asyncio.create_task(self._read(reader, peer, lines))
        try:
            while (line := await lines.get()) is not None:
                try:
                    request = decode(line)
                except DesktopError as error:
                    await self._send(writer, self._path.refuse(error))
                    continue
                self._require_room(request)
                await self._send(writer, await self._path.answer(request, peer), peer.gate)
        finally:
            reading.cancel()
            self._calls.disconnected(peer)

    async def _read(
        self, reader: asyncio.StreamReader, peer: Peer, lines: asyncio.Queue[bytes | DesktopError | None]
    ) -> None:
        """Keep reading during a call, since that is how a disconnect is noticed."""
        oversized = False
        try:
            while lines.qsize() < MAX_QUEUED:
                try:
                    line = await reader.readuntil()
                except asyncio.LimitOverrunError as overrun:
                    if not oversized:
                        message = f"The request is larger than {MAX_REQUEST_BYTES} bytes."
                        lines.put_nowait(DesktopError(Code.INVALID, message, "Send long text in several calls."))
                    oversized = True
                    await reader.readexactly(overrun.consumed)
                    continue
                if not oversized:
                    lines.put_nowait(line)
                oversized = False
            message = f"More than {MAX_QUEUED} requests are waiting on this connection."
            lines.put_nowait(DesktopError(Code.BUSY, message, "Read each reply before sending the next request."))
        except asyncio.IncompleteReadError as end:
            if end.partial and not oversized:
                lines.put_nowait(end.partial)
        except ConnectionError:
            pass
        lines.put_nowait(None)
        self._calls.disconnected(peer)

    def _require_room(self, request: Request) -> None:
        # However many clients there are, the user can still stop the layer.
        if len(self._connections) > MAX_CONNECTIONS and request.operation not in ("status", "disable", "stop", "quit"):
            raise DesktopError(Code.BUSY, f"The broker has {MAX_CONNECTIONS} connections.", "Close some and try again.")

    async def _send(self, writer: asyncio.StreamWriter, reply: Reply, gate: Gate | None = None) -> None:
        writer.write(msgspec.json.encode(reply) + b"\n")
        if reply.task is not None:
            self._sending_results[writer] = gate
        try:
            await writer.drain()
        finally:
            self._sending_results.pop(writer, None)

    def drop_unsent(self, gate: Gate) -> None:
        for writer, passed in self._sending_results.items():
            if passed is gate and writer.transport.get_write_buffer_size():
                writer.transport.abort()


def decode(line: bytes | DesktopError) -> Request:
    if isinstance(line, DesktopError):
        raise line
    try:
        return _DECODER.decode(line)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DesktopError(Code.INVALID, f"The request is malformed: {clipped(str(error), 200)}.", _FORMAT) from None
    except RecursionError:
        raise DesktopError(Code.INVALID, "The request is nested too deeply.", _FORMAT) from None
