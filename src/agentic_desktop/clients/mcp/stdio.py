"""MCP on standard input and output. It holds no authority, and starting it has no side effect.

The SDK takes several times as long to import as all the rest, and a client's first turn waits for that. So the few
messages that a server of tools needs are answered here, in the versions with a handshake and in the stateless one.
"""

import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import msgspec
from msgspec import Struct

from agentic_desktop.clients.connection import Cancellation, Connection
from agentic_desktop.clients.mcp import calls, json_rpc
from agentic_desktop.clients.mcp.briefs import INSTRUCTIONS
from agentic_desktop.clients.mcp.json_rpc import Id, Message, ProtocolError
from agentic_desktop.clients.mcp.listing import ToolList
from agentic_desktop.model.product import DISTRIBUTION, VERSION

HANDSHAKE_VERSIONS, STATELESS_VERSION = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"), "2026-07-28"
MAX_RUNNING = 256
GRANT_POLL_SECONDS = 5.0
_UNSUPPORTED_VERSION = -32022
_PREFIX = "io.modelcontextprotocol/"
_SERVER = {"name": DISTRIBUTION, "version": VERSION}
_ABOUT = {"capabilities": {"tools": {"listChanged": True}}, "instructions": INSTRUCTIONS}
_COMPLETE = {"resultType": "complete", "_meta": {f"{_PREFIX}serverInfo": _SERVER}}
_UNCACHED = {"cacheScope": "private", "ttlMs": 0}


class _ToolCall(Struct):
    name: str
    arguments: dict[str, Any] | None = None


@dataclass
class _Running:
    progress_token: object
    cancellation: Cancellation = field(default_factory=Cancellation)
    began: float = field(default_factory=time.monotonic)


class _Server:
    """Each request that reaches the broker has a thread, so that no call holds back a cancellation."""

    def __init__(self, connection: Connection, output: json_rpc.Output, has_tools: bool):
        self._connection, self._output = connection.for_model(), output
        self._has_tools, self._about = has_tools, _ABOUT if has_tools else {"capabilities": {}}
        self._tools = ToolList(connection)
        self._running: dict[Id, _Running] = {}
        self._subscriptions: set[Id] = set()
        self._has_shaken_hands = False

    def receive(self, message: Message) -> None:
        if message.id is not None and message.method:
            self._output.answer(message.id, partial(self._start, message.id, message))
        elif message.method == "notifications/cancelled" and isinstance(id_ := message.get("requestId"), Id):
            self._subscriptions.discard(id_)
            if running := self._running.pop(id_, None):
                running.cancellation.cancel()

    def report_progress(self) -> None:
        for running in list(self._running.values()):
            if running.progress_token is not None and (seconds := round(time.monotonic() - running.began)):
                self._output.notify("notifications/progress", progressToken=running.progress_token, progress=seconds)

    def announce_changes(self) -> None:
        if (self._has_shaken_hands or self._subscriptions) and self._tools.has_changed():
            if self._has_shaken_hands:
                self._output.notify("notifications/tools/list_changed")
            for id_ in list(self._subscriptions):
                self._output.notify("notifications/tools/list_changed", _meta={f"{_PREFIX}subscriptionId": id_})

    def _start(self, id_: Id, request: Message) -> dict[str, Any] | None:
        """The result, or None if it comes later."""
        version = request.meta.get(f"{_PREFIX}protocolVersion")
        if version not in (None, STATELESS_VERSION, *HANDSHAKE_VERSIONS):
            versions = {"supported": [STATELESS_VERSION], "requested": version}
            raise ProtocolError(_UNSUPPORTED_VERSION, "Unsupported protocol version", versions)
        complete, uncached = (_COMPLETE, _COMPLETE | _UNCACHED) if version == STATELESS_VERSION else ({}, {})
        match request.method:
            case "initialize":
                self._has_shaken_hands, wanted = True, request.get("protocolVersion")
                agreed = wanted if wanted in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[-1]
                return self._about | {"protocolVersion": agreed, "serverInfo": _SERVER}
            case "server/discover":
                return self._about | _COMPLETE | _UNCACHED | {"supportedVersions": [STATELESS_VERSION]}
            case "ping":
                return complete
            case "subscriptions/listen":
                self._subscribe(id_, request.get("notifications"))
            case "tools/list" if self._has_tools:
                self._in_thread(id_, request, lambda _: {"tools": self._tools.tools()} | uncached)
            case "tools/call" if self._has_tools:
                call = msgspec.convert(request.params, _ToolCall)
                self._in_thread(id_, request, lambda cancellation: self._call(call, cancellation) | complete)
            case _:
                raise ProtocolError(json_rpc.METHOD_NOT_FOUND, "Method not found")
        return None

    def _subscribe(self, id_: Id, wanted: object) -> None:
        honored = {"toolsListChanged": True} if isinstance(wanted, dict) and wanted.get("toolsListChanged") else {}
        meta = {f"{_PREFIX}subscriptionId": id_}
        self._output.notify("notifications/subscriptions/acknowledged", notifications=honored, _meta=meta)
        if honored:
            self._subscriptions.add(id_)

    def _call(self, call: _ToolCall, cancellation: Cancellation) -> dict[str, Any]:
        result = calls.call_tool(
            self._connection, call.name, call.arguments or {}, cancellation, self._connection.agent
        )
        if call.name == "ask":
            self.announce_changes()
        return result

    def _in_thread(self, id_: Id, request: Message, work: Callable[[Cancellation], dict[str, Any]]) -> None:
        if id_ in self._running or len(self._running) >= MAX_RUNNING:
            problem = "That id is in use." if id_ in self._running else f"{MAX_RUNNING} requests are running."
            raise ProtocolError(json_rpc.INVALID_REQUEST, problem)
        running = self._running[id_] = _Running(request.meta.get("progressToken"))

        def result() -> dict[str, Any] | None:
            try:
                done = work(running.cancellation)
            finally:
                if not running.cancellation.requested:
                    self._running.pop(id_, None)
            return None if running.cancellation.requested else done

        threading.Thread(target=self._output.answer, args=(id_, result), daemon=True).start()


def serve(connection: Connection, has_tools: bool) -> None:
    """Until the input ends. The exit then closes the broker's connections, which cancels what is running."""
    with json_rpc.Output(sys.stdout.buffer) as output:
        server = _Server(connection, output, has_tools)
        _repeat(server.report_progress, calls.PROGRESS_SECONDS)
        _repeat(server.announce_changes, GRANT_POLL_SECONDS)
        for message in json_rpc.messages(sys.stdin.buffer, output):
            server.receive(message)


def _repeat(work: Callable[[], None], seconds: float) -> None:
    def loop() -> None:
        while True:
            time.sleep(seconds)
            work()

    threading.Thread(target=loop, daemon=True).start()
