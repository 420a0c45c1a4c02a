"""The HTTP server, a thin client of the broker. Any user or web page can reach a port, so each request is checked."""

import socket
from collections.abc import Mapping
from functools import partial
from typing import Any

import anyio
import msgspec
import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from agentic_desktop.clients.connection import Connection
from agentic_desktop.clients.http import routes, threaded
from agentic_desktop.clients.http.callers import Callers
from agentic_desktop.clients.http.mcp_server import make_server
from agentic_desktop.model.envelope import MAX_REQUEST_BYTES, Reply
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.locations import TOKEN_VARIABLE
from agentic_desktop.model.text import clipped
from agentic_desktop.operations.catalog import OPERATIONS

MAX_CONNECTIONS = 128
_LOOPBACK = "127.0.0.1"


class RefusalError(DesktopError):
    def __init__(self, status: int, code: Code, message: str, hint: str):
        super().__init__(code, message, hint)
        self.status = status


class Gateway:
    def __init__(self, environ: Mapping[str, str], port: int):
        self._environ = environ
        self._hosts = {f"{name}:{port}" for name in (_LOOPBACK, "localhost")}
        self._callers = Callers((_LOOPBACK, port))
        # By token. They stay open, so that a key which one request holds is still down at the next.
        self._connections: dict[str, Connection] = {}
        self.mcp = StreamableHTTPSessionManager(
            make_server(),
            stateless=True,
            max_request_body_size=MAX_REQUEST_BYTES,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            self._require_local(request)
            connection = await self._authenticate(request)
            request.state.connection = connection.for_caller(partial(self._callers.process_at, tuple(scope["client"])))
            if scope["path"].rstrip("/") == "/mcp":
                return await self.mcp.handle_request(scope, receive, send)
            response = await _answer(request, request.state.connection)
        except DesktopError as error:
            status = error.status if isinstance(error, RefusalError) else None
            response = _respond(Reply(ok=False, error=error.fault()), status)
        except ClientDisconnect:
            return None
        return await response(scope, receive, send)

    def _require_local(self, request: Request) -> None:
        """Refuse web pages. After DNS rebinding a page sends another Host, and every page sends an Origin."""
        if request.headers.get("host", "").lower() not in self._hosts:
            raise RefusalError(421, Code.DENIED, "The Host header names another server.", f"Use {min(self._hosts)}.")
        if "origin" in request.headers:
            raise RefusalError(403, Code.DENIED, "Web pages may not use the gateway.", "Send no Origin header.")

    async def _authenticate(self, request: Request) -> Connection:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not (token := token.strip()):
            raise RefusalError(401, Code.DENIED, "The request has no token.", "Send `Authorization: Bearer TOKEN`.")
        fresh = Connection({**self._environ, TOKEN_VARIABLE: token}, remote=True)
        connection = self._connections.setdefault(token, fresh)
        if fault := (await threaded.run(partial(connection.call, OPERATIONS["status"], {}))).error:
            self._connections.pop(token, connection).close()
            if fault.code == Code.DENIED:
                raise RefusalError(401, Code.DENIED, fault.message, "Send the token that `agents add` saved.")
            raise DesktopError.from_fault(fault)
        return connection


async def _answer(request: Request, connection: Connection) -> Response:
    path = request.scope["path"]
    if (request.method, path) == ("GET", "/openapi.json"):
        return Response(msgspec.json.encode(routes.openapi()), media_type="application/json")
    if path not in routes.ROUTES:
        raise RefusalError(404, Code.INVALID, "There is no such route.", "See /openapi.json.")
    if request.method != "POST":
        raise RefusalError(405, Code.INVALID, "That route takes only POST.", "Send the arguments as a JSON object.")
    arguments, reply = await _arguments(request), None
    async with anyio.create_task_group() as both:

        async def cancel_on_disconnect() -> None:
            await request.receive()
            both.cancel_scope.cancel()

        both.start_soon(cancel_on_disconnect)
        reply = await threaded.run(partial(connection.call, routes.ROUTES[path], arguments))
        both.cancel_scope.cancel()
    if reply is None:
        raise ClientDisconnect
    return _respond(reply)


async def _arguments(request: Request) -> dict[str, Any]:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_REQUEST_BYTES:
            raise RefusalError(
                413, Code.INVALID, f"The request is larger than {MAX_REQUEST_BYTES} bytes.", "Send it in smaller parts."
            )
    try:
        return msgspec.json.decode(body.decode("utf-8-sig").strip() or "{}", type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        message = f"The body is malformed: {clipped(str(error), 200)}."
        raise DesktopError(Code.INVALID, message, "Send the arguments as a JSON object.") from None


def _respond(reply: Reply, status: int | None = None) -> Response:
    status = status or (routes.STATUSES.get(reply.error.code, routes.OTHER_FAILURE) if reply.error else 200)
    headers = {"Cache-Control": "no-store", **({"WWW-Authenticate": "Bearer"} if status == 401 else {})}
    return Response(msgspec.json.encode(reply), status, headers, "application/json")


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise DesktopError(Code.FAILED, f"Port {port} cannot be used: {error}.", "Choose another --port.") from None


def serve(environ: Mapping[str, str], listener: socket.socket) -> None:
    async def run() -> None:
        gateway = Gateway(environ, listener.getsockname()[1])
        config = uvicorn.Config(
            gateway,
            lifespan="off",
            ws="none",
            log_level="warning",
            proxy_headers=False,
            limit_concurrency=MAX_CONNECTIONS,
            timeout_graceful_shutdown=0,
        )
        async with gateway.mcp.run():
            await uvicorn.Server(config).serve([listener])

    anyio.run(run)
