"""Finding the broker, and calling it as an agent."""

import copy
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, Self

import msgspec

from agentic_desktop.clients.transport import Transport, connect
from agentic_desktop.model.envelope import MAX_REQUEST_BYTES, Reply, Request
from agentic_desktop.model.errors import Code, Delivery, DesktopError
from agentic_desktop.model.locations import AGENT_VARIABLE, TOKEN_VARIABLE, Locations, agent_name
from agentic_desktop.model.product import COMMAND
from agentic_desktop.operations.declaration import Effect, Operation

DEFAULT_AGENT = "cli"
# How long after a call's own deadline the broker counts as hung.
GRACE_SECONDS = 5.0


class Cancellation:
    """Lets another thread cancel a call. The broker stops it as soon as the connection closes."""

    def __init__(self) -> None:
        self._transport: Transport | None = None
        self.requested = False

    def cancel(self) -> None:
        self.requested = True
        if transport := self._transport:
            transport.interrupt()

    def watch(self, transport: Transport | None) -> None:
        self._transport = transport
        if self.requested:
            self.cancel()


class Connection:
    """Safe to share between threads: each call in flight has a transport to itself, and idle ones are kept.

    The broker releases what the agent holds when they close, unless the connection is `one_shot`.
    """

    def __init__(
        self, environ: Mapping[str, str], agent: str | None = None, one_shot: bool = False, remote: bool = False
    ):
        self.locations = Locations.of(environ)
        self.agent = agent_name(agent or environ.get(AGENT_VARIABLE) or DEFAULT_AGENT)
        # A token in the environment is the default agent's, so naming another one sets it aside.
        self._token = None if agent else environ.get(TOKEN_VARIABLE)
        self._one_shot = one_shot
        self._remote = remote
        self._find_caller: Callable[[], int | None] = lambda: None
        self._for_model = False
        self._idle: list[Transport] = []

    def for_caller(self, find: Callable[[], int | None]) -> Self:
        """A connection that shares these transports, for the calls of the remote process whose pid `find` returns."""
        connection = copy.copy(self)
        connection._find_caller = find
        return connection

    def for_model(self) -> Self:
        """A connection that shares these transports, for calls whose replies go straight to a model."""
        connection = copy.copy(self)
        connection._for_model = True
        return connection

    def call(
        self, operation: Operation[Any, Any], arguments: Mapping[str, Any], cancellation: Cancellation | None = None
    ) -> Reply:
        """The broker's reply, or an error in the same form if the call did not reach it."""
        try:
            return self._call(operation, arguments, cancellation or Cancellation())
        except DesktopError as error:
            return Reply(ok=False, error=error.fault())

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _call(self, operation: Operation[Any, Any], arguments: Mapping[str, Any], cancellation: Cancellation) -> Reply:
        parsed = operation.parse(arguments)
        token = self._read_token() if operation.needs_token or parsed.TAKES_TOKEN or self._remote else None
        caller = self._find_caller() if operation.needs else None
        request = _encode(
            Request(
                operation=operation.name,
                arguments=parsed,
                token=token,
                one_shot=self._one_shot,
                remote=self._remote,
                remote_pid=caller or msgspec.UNSET,
                for_model=self._for_model or msgspec.UNSET,
            )
        )
        attempt = partial(self._send, request, parsed.timeout + GRACE_SECONDS, operation.effect, cancellation)
        try:
            return attempt()
        except DesktopError as error:
            if (error.code, operation.effect) != (Code.UNAVAILABLE, Effect.READ) or cancellation.requested:
                raise
        return attempt()  # A stop cuts off a result that is on its way. Reading again gives the reason.

    def _send(self, request: bytes, timeout: float, effect: Effect, cancellation: Cancellation) -> Reply:
        transport = self._take_transport()
        cancellation.watch(transport)
        try:
            reply = _exchange(transport, request, timeout, effect)
        except BaseException:
            transport.close()
            raise
        finally:
            cancellation.watch(None)
        self._idle.append(transport)
        return reply

    def _read_token(self) -> str | None:
        """The agent's token. It is read at each call, so that an agent added later works without a restart."""
        if self._token:
            return self._token.strip()
        path = self.locations.token(self.agent)
        try:
            return path.read_text(encoding="utf-8-sig").strip()
        except FileNotFoundError:
            return None
        except (OSError, UnicodeDecodeError) as error:
            hint = f"Get a new one with `{COMMAND} agents add {self.agent}`."
            raise DesktopError(Code.DENIED, f"The token in {path} cannot be read: {error}.", hint) from None

    def _take_transport(self) -> Transport:
        with suppress(IndexError):
            while not (idle := self._idle.pop()).is_open():
                idle.close()
            return idle
        if transport := connect(self.locations, GRACE_SECONDS):
            return transport
        hint = f"Start it with `{COMMAND} start`."
        raise DesktopError(Code.UNAVAILABLE, "The layer is not running in this desktop session.", hint)


def result_of(operation: Operation[Any, Any], reply: Reply) -> Any:
    """A reply's data as the operation's result type, or its error as an exception."""
    if reply.error:
        raise DesktopError.from_fault(reply.error)
    return msgspec.convert(reply.data, operation.result)


def _encode(unsent: Request) -> bytes:
    try:
        request = msgspec.json.encode(unsent)
    except UnicodeEncodeError:
        raise DesktopError(Code.INVALID, "An argument is not valid Unicode.", "Pass text as UTF-8.") from None
    if len(request) >= MAX_REQUEST_BYTES:
        raise DesktopError(
            Code.INVALID, f"The request is larger than {MAX_REQUEST_BYTES} bytes.", "Send it in smaller parts."
        )
    return request + b"\n"


def _exchange(transport: Transport, request: bytes, timeout: float, effect: Effect) -> Reply:
    code, problem = Code.UNAVAILABLE, "The broker closed the connection without a whole reply."
    try:
        if (answer := transport.exchange(request, timeout)).endswith(b"\n"):
            return msgspec.json.decode(answer, type=Reply)
    except TimeoutError:
        code, problem = Code.TIMEOUT, "The broker did not answer in time."
    except ConnectionError:
        pass
    delivery: Delivery = "none"
    if effect.changes:
        code, delivery = Code.OUTCOME_UNKNOWN, "unknown"
    raise DesktopError(
        code, problem, f"Check `{COMMAND} status`, and check an action's effect before repeating it.", delivery
    )
