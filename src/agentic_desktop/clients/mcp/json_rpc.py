"""JSON-RPC 2.0, a message a line."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Any, Self

import msgspec
from msgspec import Struct

from agentic_desktop.model.envelope import MAX_REQUEST_BYTES

Id = int | str
PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS, INTERNAL_ERROR = -32700, -32600, -32601, -32602, -32603
# A request that is only a little too large for the broker gets the tool's own error, with its id.
MAX_LINE_BYTES = 8 * MAX_REQUEST_BYTES


class Message(Struct):
    id: Id | None = None
    # A response has none.
    method: str = ""
    params: dict[str, Any] | None = None

    def get(self, name: str) -> object:
        return (self.params or {}).get(name)

    @property
    def meta(self) -> dict[str, Any]:
        return meta if isinstance(meta := self.get("_meta"), dict) else {}


class _Addressed(Struct):
    id: Id | None = None


class ProtocolError(Exception):
    def __init__(self, code: int, message: str, data: object = None):
        super().__init__(message)
        self.fields = {"code": code, "message": message} | ({"data": data} if data else {})


class Output:
    """Any thread may write, until the `with` block ends."""

    def __init__(self, stream: IO[bytes]):
        self._stream = stream
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.acquire(timeout=1)  # For good: Python aborts if a thread is writing as it exits.

    def notify(self, method: str, **params: object) -> None:
        self._write({"method": method, "params": params})

    def answer(self, id_: Id, work: Callable[[], dict[str, Any] | None]) -> None:
        """Send the work's result, if it has one, or its error."""
        try:
            if (result := work()) is not None:
                self._write({"id": id_, "result": result})
        except ProtocolError as error:
            self.refuse(id_, error)
        except msgspec.ValidationError as error:
            self.refuse(id_, ProtocolError(INVALID_PARAMS, str(error)))
        except Exception as error:  # noqa: BLE001  A bug fails one request. Its message could quote the desktop.
            self.refuse(id_, ProtocolError(INTERNAL_ERROR, f"The server failed with {type(error).__name__}."))

    def refuse(self, id_: Id | None, error: ProtocolError) -> None:
        self._write({"id": id_, "error": error.fields})

    def _write(self, message: dict[str, Any]) -> None:
        line = msgspec.json.encode({"jsonrpc": "2.0"} | message) + b"\n"
        with self._lock, suppress(OSError):  # The client has gone, and the input ends next.
            self._stream.write(line)
            self._stream.flush()


def messages(stream: IO[bytes], output: Output) -> Iterator[Message]:
    """A line that is no message is refused."""
    while line := stream.readline(MAX_LINE_BYTES):
        if len(line) == MAX_LINE_BYTES:
            while line and not line.endswith(b"\n"):
                line = stream.readline(MAX_LINE_BYTES)
            output.refuse(None, ProtocolError(INVALID_REQUEST, f"The message is larger than {MAX_LINE_BYTES} bytes."))
        elif line.strip():
            try:
                yield msgspec.json.decode(line, type=Message)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
                code = INVALID_REQUEST if isinstance(error, msgspec.ValidationError) else PARSE_ERROR
                output.refuse(_id_in(line), ProtocolError(code, f"The message is malformed: {str(error)[:200]}"))


def _id_in(line: bytes) -> Id | None:
    """A client would wait for ever for a request whose error has no id, as after half a surrogate pair."""
    with suppress(ValueError, RecursionError):
        return msgspec.convert(json.loads(line.decode(errors="replace")), _Addressed).id
    return None
