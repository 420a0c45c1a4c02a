from typing import Annotated

from msgspec import Meta, Struct

from agentic_desktop.model.desktop import ImageFormat
from agentic_desktop.model.files import MAX_UPDATED_BYTES, Edit, Entries, Entry, Placed, Skipped
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import quoted, table
from agentic_desktop.operations import paging
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import (
    FROM_FILE,
    NO_MCP_HELP,
    PATHS,
    Arguments,
    Effect,
    Group,
    Operation,
    Write,
    invalid,
)
from agentic_desktop.operations.paging import Offset, more_line
from agentic_desktop.operations.results import Written, verified_if

MAX_ENTRIES = 200
Path = Annotated[str, Meta(min_length=1, max_length=4000, description="An absolute path.", extra_json_schema=PATHS)]
Target = Annotated[Path, Meta(description="The new path, or a folder.", extra=NO_MCP_HELP)]
_TEXT = Meta(description="The new text.", extra_json_schema=FROM_FILE, extra=NO_MCP_HELP)
Text = Annotated[str, Meta(max_length=MAX_UPDATED_BYTES), _TEXT]
Encoding = Annotated[str, Meta(max_length=40, description="Such as cp1252.")]


class Listing(Struct, omit_defaults=True):
    entries: list[Entry]
    next_offset: int | None = None
    # Files and folders that a search could not look into: not text, too large or not readable.
    skipped: int = 0
    # Documents that it had no time left for.
    postponed: int = 0
    # The first of the skipped ones.
    skipped_files: list[Skipped] = []

    @classmethod
    def of(cls, found: Entries, offset: int) -> "Listing":
        fitting = paging.how_many_fit(found.entries)
        has_more = found.more or fitting < len(found.entries)
        next_offset = offset + fitting if has_more else None
        return cls(found.entries[:fitting], next_offset, found.skipped, found.postponed, found.skipped_files)

    def __str__(self) -> str:
        rows = (
            (e.name, e.kind, e.size, e.trashed or e.replaced or e.modified, e.line and f"{e.line}: {e.excerpt}")
            for e in self.entries
        )
        headings = "name", "kind", "bytes", "time", "line" if any(entry.line for entry in self.entries) else ""
        more = more_line(self.next_offset)
        more += f"\n{self.skipped} could not be searched." if self.skipped else ""
        more += "".join(f"\n  {quoted(each.name, 300)} {each.reason}" for each in self.skipped_files)
        more += f"\n{self.postponed} documents were not reached in time: search again." if self.postponed else ""
        return table(headings, rows, "None.") + more


class ListFiles(Arguments):
    """List a folder, or with no `path` the granted folders."""

    PHRASE = "List {path:a folder}"

    path: Path | None = None
    trashed: Annotated[bool, Meta(description="List what was trashed from there.")] = False
    replaced: Annotated[bool, Meta(description="List what updates replaced there.")] = False
    offset: Offset = 0

    async def run(self, context: Context) -> Listing:
        if self.trashed and self.replaced:
            raise invalid("`trashed` and `replaced` are separate lists.", "Give only one of them.")
        if self.path is None:
            if self.trashed or self.replaced:
                raise invalid("`trashed` and `replaced` need a `path`.", "Name the folder that the files were in.")
            return Listing([Entry(folder, "folder") for folder in context.policy.folders])
        files = context.files
        read = files.trashed if self.trashed else files.replaced if self.replaced else files.entries
        return Listing.of(await read(context.policy.folders, self.path, self.offset, MAX_ENTRIES), self.offset)


class SearchFiles(Arguments):
    """Find what is under a folder by `name`, `text` or both, ignoring case."""

    PHRASE = "Search {path:a folder}"

    path: Path
    name: Annotated[str, Meta(max_length=200, description="Part of the name, or a pattern such as *.pdf.")] = ""
    text: Annotated[str, Meta(max_length=1000, description="Part of a line.")] = ""
    offset: Offset = 0
    encoding: Encoding = "utf-8"

    async def run(self, context: Context) -> Listing:
        if not (self.name or self.text):
            raise invalid("There is nothing to search for.", "Give `name`, `text` or both.")
        found = await context.files.search(
            context.policy.folders, self.path, self.name, self.text, self.offset, MAX_ENTRIES, self.encoding
        )
        return Listing.of(found, self.offset)


class FilePage(Struct, omit_defaults=True):
    path: str
    size: int
    version: str
    next_offset: int | None
    text: str
    # For an image, which `text` then describes.
    width: int | None = None
    height: int | None = None
    format: ImageFormat | None = None
    image: bytes = b""

    def __str__(self) -> str:
        more = f"; more: --offset {self.next_offset}" if self.next_offset else ""
        return f"{self.text.removesuffix(chr(10))}\n… version {self.version}{more}"


class ReadFile(Arguments):
    """Read text, a PDF, an office document or an image, a page at a time."""

    PHRASE = "Read {path:a file}"

    path: Path
    offset: Offset = 0
    encoding: Encoding = "utf-8"
    format: Annotated[ImageFormat, Meta(description="For an image.")] | None = None

    async def run(self, context: Context) -> FilePage:
        folders = context.policy.folders
        read = await context.files.read(folders, self.path, self.encoding, self.offset, paging.BUDGET, self.format)
        if picture := read.picture:
            page = read.path, read.size, read.version, read.next_offset, read.text
            return FilePage(*page, picture.width, picture.height, read.format, picture.data)
        text = paging.truncated(read.text, paging.BUDGET - paging.wire_size(read.path))
        next_offset = self.offset + len(text) if len(text) < len(read.text) else read.next_offset
        context.view.read_progress.note_page(read.version, self.offset, next_offset)
        return FilePage(read.path, read.size, read.version, next_offset, text)


class FileWritten(Written, kw_only=True):
    path: str
    version: str | None = None

    @classmethod
    def of(cls, placed: Placed) -> "FileWritten":
        note = placed.undone and f"Restoring {placed.undone} gives what this replaced."
        return cls(path=placed.path, version=placed.version, verification=verified_if(placed.verified), note=note)

    def __str__(self) -> str:
        return f"Done: {self.path}" + (f", version {self.version}." if self.version else ".")


class CreateFile(Write):
    """Create a file with `text`, or a `folder`."""

    PHRASE = "Create {path:a file or a folder}"

    path: Path
    text: Text | None = None
    folder: Annotated[bool, Meta(description="Create a folder.", extra=NO_MCP_HELP)] = False
    encoding: Encoding = "utf-8"

    def check(self, context: Context) -> None:
        if self.folder == (self.text is not None):
            raise invalid("`files create` makes either a file or a folder.", "Give `text`, even empty, or `folder`.")

    async def run(self, context: Context) -> FileWritten:
        self.check(context)
        placed = await context.files.create(context.policy.folders, self.path, self.text, self.encoding)
        context.view.read_progress.note_written(placed.version)
        return FileWritten.of(placed)


class UpdateFile(Write):
    """Put `text` in place of the whole file or of `match`, unless the file has changed."""

    PHRASE = "Change {path:a file}"

    path: Path
    text: Text
    version: Annotated[str, Meta(max_length=64, description="As the last read or write gave it.", extra=NO_MCP_HELP)]
    match: Annotated[str, Meta(min_length=1, max_length=100_000, description="Text that occurs once.")] | None = None
    encoding: Encoding = "utf-8"
    whole: Annotated[bool, Meta(description="Replace unread pages too.")] = False

    def check(self, context: Context) -> None:
        if self.whole and self.match is not None:
            hint = "Give `match` or `whole`, not both."
            raise invalid("`files update` replaces either a part or the whole file.", hint)

    async def run(self, context: Context) -> FileWritten:
        self.check(context)
        progress, version = context.view.read_progress, self.version.strip().lower()
        edit = Edit(self.text, self.match, self.encoding, None if self.whole else progress.seen(version, paging.BUDGET))
        placed = await context.files.update(context.policy.folders, self.path, version, edit)
        progress.note_written(placed.version, None if self.match is None else version)
        return FileWritten.of(placed)


class CopyFile(Write):
    """Copy a file or a folder."""

    PHRASE = "Copy {path:a file or a folder}"

    path: Path
    to: Target

    async def run(self, context: Context) -> FileWritten:
        return FileWritten.of(await context.files.copy(context.policy.folders, self.path, self.to))


class MoveFile(Write):
    """Move or rename a file or a folder."""

    PHRASE = "Move {path:a file or a folder}"

    path: Path
    to: Target

    async def run(self, context: Context) -> FileWritten:
        return FileWritten.of(await context.files.move(context.policy.folders, self.path, self.to))


class TrashFile(Write):
    """Move a file or a folder to the trash."""

    PHRASE = "Move {path:a file or a folder} to the trash"

    path: Path

    async def run(self, context: Context) -> FileWritten:
        return FileWritten.of(await context.files.trash(context.policy.folders, self.path))


class RestoreFile(Write):
    """Undo the last `trash` or `update` of that path."""

    PHRASE = "Restore {path:a file or a folder}"

    path: Path

    async def run(self, context: Context) -> FileWritten:
        return FileWritten.of(await context.files.restore(context.policy.folders, self.path))


class Files(Group):
    """Files in the granted folders. Only `update`, and `restore` after it, overwrite anything."""

    FIELDS = CLOSED_WORLD = True
    QUICK = True

    list = Operation(ListFiles, Effect.READ, Permission.FILES_READ, positional="path")
    search = Operation(SearchFiles, Effect.READ, Permission.FILES_READ, positional="path")
    read = Operation(ReadFile, Effect.READ, Permission.FILES_READ, positional="path")
    create = Operation(CreateFile, Effect.WRITE, Permission.FILES_WRITE, positional="path text")
    update = Operation(UpdateFile, Effect.WRITE, Permission.FILES_WRITE, positional="path text")
    copy = Operation(CopyFile, Effect.WRITE, Permission.FILES_WRITE, positional="path to")
    move = Operation(MoveFile, Effect.WRITE, Permission.FILES_WRITE, positional="path to")
    trash = Operation(TrashFile, Effect.WRITE, Permission.FILES_WRITE, positional="path")
    restore = Operation(RestoreFile, Effect.WRITE, Permission.FILES_WRITE, positional="path")
