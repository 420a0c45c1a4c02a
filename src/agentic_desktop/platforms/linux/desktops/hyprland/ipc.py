"""Hyprland's two sockets: one for requests, which can run our script, and one for events."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import msgspec

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.platforms.linux.hints import RUN_DOCTOR

SIGNATURE = "HYPRLAND_INSTANCE_SIGNATURE"
TIMEOUT = 5.0
_EVENT_BYTES = 1 << 20


def socket_path(name: str = ".socket.sock") -> Path:
    return Path(os.environ.get("XDG_RUNTIME_DIR", ""), "hypr", os.environ.get(SIGNATURE, ""), name)


async def ask(answer: Any, request: str) -> Any:
    """The reply to one of `hyprctl`'s requests, as the type `answer`."""
    return _decoded(answer, await _exchange(f"j/{request}"))


async def run(answer: Any, command: str, *arguments: object) -> Any:
    """The result of one of the script's commands, as the type `answer`."""
    head = f"local COMMAND, ARGUMENTS = {_lua(command)}, {_lua(msgspec.to_builtins(arguments))}"
    return _decoded(answer, await _exchange(f"/repl {head}\n{_script()}"))


async def subscribe() -> AsyncIterator[tuple[str, str]]:
    """From now on, each event's name and data, until Hyprland exits."""
    reader, writer = await asyncio.open_unix_connection(socket_path(".socket2.sock"), limit=_EVENT_BYTES)

    async def events() -> AsyncIterator[tuple[str, str]]:
        try:
            with suppress(OSError):
                async for line in reader:
                    name, _, data = line.decode(errors="replace").removesuffix("\n").partition(">>")
                    yield name, data
        finally:
            writer.close()

    return events()


async def _exchange(request: str) -> str:
    parts, loop = [], asyncio.get_running_loop()
    try:
        with socket.socket(socket.AF_UNIX) as sock:
            # Hyprland stands still from the connection until the request, so nothing may come between them.
            sock.settimeout(TIMEOUT)
            sock.connect(str(socket_path()))
            sock.sendall(request.encode())
            sock.shutdown(socket.SHUT_WR)
            sock.setblocking(False)
            async with asyncio.timeout(TIMEOUT):
                while part := await loop.sock_recv(sock, 1 << 16):
                    parts.append(part)
    except OSError:
        raise DesktopError(Code.FAILED, "Hyprland's socket does not answer.", f"Check {SIGNATURE}.") from None
    return b"".join(parts).decode(errors="replace")


def _decoded(answer: Any, reply: str) -> Any:
    try:
        return msgspec.json.decode(reply, type=answer)
    except msgspec.ValidationError as error:
        problem = str(error)
    except msgspec.DecodeError:  # Lua's error quotes the script's first line, and then gives the place and the cause.
        problem = reply.rpartition("]:")[2][:200] if reply.startswith("error") else "it is not JSON"
    raise DesktopError(Code.FAILED, f"Hyprland's answer is not understood: {problem}.", RUN_DOCTOR)


def _lua(value: object) -> str:
    """A literal. Every byte of a text is escaped, so no text can be code."""
    match value:
        case str():
            return '"' + "".join(f"\\x{byte:02x}" for byte in value.encode()) + '"'
        case bool() | int():
            return str(value).lower()
        case dict():
            return "{" + ",".join(f"[{_lua(key)}]={_lua(each)}" for key, each in value.items()) + "}"
        case list() | tuple():
            return "{" + ",".join(map(_lua, value)) + "}"
    raise TypeError(type(value))


@cache
def _script() -> str:
    return resources.files(__package__).joinpath("script.lua").read_text(encoding="utf-8")
