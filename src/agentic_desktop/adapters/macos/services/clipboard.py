"""The clipboard part."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from agentic_desktop.adapters.macos.bridge import aside
from agentic_desktop.adapters.macos.services import pasteboard
from agentic_desktop.adapters.macos.services.pasteboard import FILE, PNG, TEXT, Items
from agentic_desktop.imaging.decoding import reencoded
from agentic_desktop.model.desktop import Encoding
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.services import ClipboardKind, Copied, Secrets
from agentic_desktop.sdk.refusals import copied_meanwhile, password_copied

_Result = TypeVar("_Result")
RETURN_PATIENCE, TYPES_PATIENCE = 3.0, 1.0
_TYPES: dict[ClipboardKind, tuple[str, ...]] = {
    "files": (FILE,),
    "text": (TEXT,),
    "image": (PNG, "public.tiff", "public.jpeg"),
}
# By convention password managers add the first, and clipboard histories keep neither.
_CONCEALED, _TRANSIENT = "org.nspasteboard.ConcealedType", "org.nspasteboard.TransientType"


class _Loan(NamedTuple):
    humans: Items
    # It moves on when anyone else copies.
    change_count: int


class PasteboardClipboard:
    def __init__(self) -> None:
        self._loan: _Loan | None = None
        self._turn = threading.Lock()

    async def read(self, kind: ClipboardKind | None, encoding: Encoding) -> Copied:
        copied, picture = await self._in_turn(lambda: _richest(kind))
        if picture is not None:
            copied.image = await asyncio.to_thread(reencoded, picture, encoding, ("PNG", "TIFF", "JPEG"))
        return copied

    async def secrets(self) -> Secrets:
        def is_marked() -> bool:
            return _CONCEALED in pasteboard.types() and not self._standing_loan()

        with suppress(TimeoutError):  # A read may be waiting for an application that hangs.
            return {"clipboard": await asyncio.wait_for(self._in_turn(is_marked), TYPES_PATIENCE)}
        return {"clipboard": None}

    async def write(self, content: Copied) -> bool:
        items = await asyncio.to_thread(_items_of, content)

        def put() -> bool:
            count, is_taken = pasteboard.replace(items)
            return is_taken and pasteboard.change_count() == count

        return await self._in_turn(put)

    async def lend(self, text: str) -> None:
        def swap() -> None:
            humans = loan.humans if (loan := self._standing_loan()) else pasteboard.everything()
            count, is_taken = pasteboard.replace(
                [{TEXT: text.encode(), _CONCEALED: b"", _TRANSIENT: b""}], is_private=True
            )
            self._loan = _Loan(humans, count)
            if not is_taken:
                raise DesktopError(Code.FAILED, "The clipboard did not take the text.", "Try again.")

        await self._in_turn(swap)

    async def is_lent(self) -> bool:
        return await self._in_turn(self._standing_loan) is not None

    async def give_back(self) -> None:
        def restore() -> None:
            if loan := self._standing_loan():
                pasteboard.replace(loan.humans, is_private=True)
            self._loan = None

        with suppress(TimeoutError):  # A read may be waiting for an application that hangs.
            await asyncio.wait_for(asyncio.shield(self._in_turn(restore)), RETURN_PATIENCE)

    def _standing_loan(self) -> _Loan | None:
        return self._loan if self._loan and self._loan.change_count == pasteboard.change_count() else None

    async def _in_turn(self, function: Callable[[], _Result]) -> _Result:
        """NSPasteboard is not for two threads at once, and a cancelled call may still be under way."""

        def run() -> _Result:
            with self._turn:
                return function()

        return await aside(run)


def _richest(kind: ClipboardKind | None) -> tuple[Copied, bytes | None]:
    """A picture comes apart, as it was copied."""
    count, types = pasteboard.change_count(), pasteboard.types()
    if _CONCEALED in types:
        raise password_copied()
    offered = {name: found for name in _TYPES if (found := next((t for t in _TYPES[name] if t in types), None))}
    copied, picture = Copied(kinds=tuple(offered)), None
    match next((name for name in offered if kind in (None, name)), None):
        case "files":
            copied.files = pasteboard.paths()
        case "text":
            copied.text = pasteboard.text()
        case "image":
            picture = pasteboard.data(offered["image"])
    if pasteboard.change_count() != count:  # What was read may be a password.
        raise copied_meanwhile()
    return copied, picture


def _items_of(content: Copied) -> Items:
    if content.text is not None:
        return [{TEXT: content.text.encode()}]
    if content.image:
        return [{PNG: reencoded(content.image.data, Encoding("png", 1 << 16)).data}]
    for path in content.files or ():
        if not Path(path).exists():
            raise DesktopError(Code.NOT_FOUND, f"There is no file {path}.", "Check the path.")
    return [{FILE: Path(path).as_uri().encode()} for path in content.files or ()]
