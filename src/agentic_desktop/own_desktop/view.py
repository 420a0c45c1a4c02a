"""What the control and the view process in an own desktop say to each other: MessagePack, each after its length."""

import asyncio
import struct
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

MAX_MESSAGE_BYTES = 64 << 20
_LENGTH = struct.Struct("!I")
_Side = Annotated[int, Meta(ge=1, le=4096)]
_Coordinate = Annotated[int, Meta(ge=0, le=4096)]


class Frame(Struct, tag=True):
    width: _Side
    height: _Side
    # Blue, green, red and a spare byte. Empty if only the pointer has moved.
    pixels: bytes
    pointer: tuple[_Coordinate, _Coordinate]


class NextFrame(Struct, tag=True):
    """Answered with a frame as soon as one differs from the last."""


class Pointer(Struct, tag=True):
    """A move, then a press or release if there is a button. The numbers are X11's, as are the modifiers' keysyms."""

    x: int
    y: int
    modifiers: tuple[str, ...]
    button: int = 0
    down: bool = False


class Shortcut(Struct, tag=True):
    """A key that types nothing. Its position counts where the desktop's layout lacks the keysym."""

    keysym: int
    keycode: int
    modifiers: tuple[str, ...]


class Text(Struct, tag=True):
    text: str


class Clipboard(Struct, tag=True):
    """To the desktop: put this text on the clipboard, or with None, answer with the text that is there."""

    text: str | None = None


class Release(Struct, tag=True):
    """Release every key and button. It is sent back when that is done."""


ToDesktop = NextFrame | Pointer | Shortcut | Text | Clipboard | Release
FromDesktop = Frame | Clipboard | Release


def send(writer: asyncio.StreamWriter, message: ToDesktop | FromDesktop) -> None:
    if not writer.is_closing():
        encoded = msgspec.msgpack.encode(message)
        writer.write(_LENGTH.pack(len(encoded)) + encoded)


async def messages(reader: asyncio.StreamReader, kind: Any) -> AsyncIterator[Any]:
    """The messages, until the connection ends or one is malformed."""
    decoder = msgspec.msgpack.Decoder(kind)
    with suppress(asyncio.IncompleteReadError, ConnectionError, msgspec.DecodeError, UnicodeDecodeError):
        while (length := _LENGTH.unpack(await reader.readexactly(_LENGTH.size))[0]) <= MAX_MESSAGE_BYTES:
            yield decoder.decode(await reader.readexactly(length))
