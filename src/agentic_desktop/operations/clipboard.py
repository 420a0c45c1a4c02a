from typing import Annotated

from msgspec import Meta, Struct

from agentic_desktop.model.desktop import Encoding, ImageFormat, Picture
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.services import ClipboardKind, Copied
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import (
    FROM_FILE,
    PATHS,
    Acted,
    Action,
    Arguments,
    Effect,
    Group,
    Operation,
    invalid,
    verified_if,
)
from agentic_desktop.operations.inspection import Offset
from agentic_desktop.operations.support.files import granted_path
from agentic_desktop.operations.support.text import MAX_TEXT, plain_text

MAX_FILES = 100
PAGE = 8000


class ClipboardContent(Struct, kw_only=True, omit_defaults=True):
    # What it offers. Only one of them is read.
    kinds: tuple[ClipboardKind, ...]
    text: str | None = None
    length: int | None = None
    next_offset: int | None = None
    files: tuple[str, ...] | None = None
    width: int | None = None
    height: int | None = None
    format: ImageFormat | None = None
    image: bytes = b""

    def __str__(self) -> str:
        if self.width:
            return f"A picture of {self.width}x{self.height} pixels."
        if self.text is not None:
            return self.text + (f"\n… more: clipboard get --offset {self.next_offset}" if self.next_offset else "")
        return "\n".join(self.files or ()) or f"It holds {', '.join(self.kinds) or 'nothing'}."


class GetClipboard(Arguments, kw_only=True):
    """Read the clipboard: its files, else its text, else its picture."""

    PHRASE = "Read what you have copied"

    kind: Annotated[ClipboardKind, Meta(description="Read this instead.")] | None = None
    offset: Offset = 0

    async def run(self, context: Context) -> ClipboardContent:
        copied = await context.clipboard.read(self.kind, Encoding("png", 1920))
        content = ClipboardContent(kinds=copied.kinds, files=copied.files and copied.files[:MAX_FILES])
        if copied.text is not None:
            end = self.offset + PAGE
            content.text, content.length = copied.text[self.offset : end], len(copied.text)
            content.next_offset = end if end < len(copied.text) else None
        if image := copied.image:
            content.width, content.height, content.format, content.image = image.width, image.height, "png", image.data
        return content


class ClipboardSet(Acted, kw_only=True):
    def __str__(self) -> str:
        return "Done."


class SetClipboard(Action):
    """Copy text, a picture, or files from granted folders."""

    PHRASE = "Replace what you have copied"

    text: Annotated[str, Meta(max_length=MAX_TEXT, description="The text.", extra_json_schema=FROM_FILE)] | None = None
    image: Annotated[bytes, Meta(description="A PNG or JPEG picture.")] | None = None
    files: (
        Annotated[
            list[str], Meta(min_length=1, max_length=MAX_FILES, description="Absolute paths.", extra_json_schema=PATHS)
        ]
        | None
    ) = None

    async def run(self, context: Context) -> ClipboardSet:
        if sum(given is not None for given in (self.text, self.image, self.files)) != 1:
            raise invalid("The clipboard takes one thing.", "Give `text`, `image` or `files`.")
        context.memory.note_typed(self.text or "")
        content = Copied(
            text=None if self.text is None else plain_text(self.text),
            image=None if self.image is None else Picture(self.image, 0, 0),
            files=tuple([await granted_path(context, path) for path in self.files]) if self.files else None,
        )
        return ClipboardSet(verification=verified_if(await context.clipboard.write(content)))


class ClearClipboard(Action, kw_only=True):
    """Empty the clipboard."""

    PHRASE = "Empty the clipboard"

    async def run(self, context: Context) -> ClipboardSet:
        return ClipboardSet(verification=verified_if(await context.clipboard.write(Copied())))


class Clipboard(Group):
    """What the human has copied."""

    get = Operation(GetClipboard, Effect.READ, Permission.CLIPBOARD_READ)
    set = Operation(SetClipboard, Effect.CHANGE, Permission.CLIPBOARD_WRITE, positional="text")
    clear = Operation(ClearClipboard, Effect.CHANGE, Permission.CLIPBOARD_WRITE)
