from typing import Annotated

from msgspec import Meta, Struct

from agentic_desktop.model.files import MAX_UPDATED_BYTES, Edit, Entries, Entry, Placed
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import table
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import (
    FROM_FILE,
    PATHS,
    Arguments,
    Effect,
    Group,
    Operation,
    Write,
    Written,
    invalid,
    verified_if,
)
from agentic_desktop.operations.inspection import Offset
from agentic_desktop.operations.support import outline

MAX_ENTRIES = 200
Path = Annotated[str, Meta(min_length=1, max_length=4000, description="An absolute path.", extra_json_schema=PATHS)]
Target = Annotated[Path, Meta(description="The whole new path.")]
Text = Annotated[str, Meta(max_length=MAX_UPDATED_BYTES, description="The new text.", extra_json_schema=FROM_FILE)]
Encoding = Annotated[str, Meta(max_length=40, description="Such as utf-16 or cp1252.")]


class Listing(Struct, omit_defaults=True):
    entries: list[Entry]
    next_offset: int | None = None
    # Files and folders that a search could not look into: not UTF-8 text, too large or not readable.
    skipped: int = 0

    @classmethod
    def of(cls, found: Entries, offset: int) -> "Listing":
        fitting = outline.how_many_fit(found.entries)
        has_more = found.more or fitting < len(found.entries)
        return cls(found.entries[:fitting], offset + fitting if has_more else None, found.skipped)

    def __str__(self) -> str:
        rows = (
            (e.name, e.kind, e.size, e.trashed or e.modified, e.line and f"{e.line}: {e.excerpt}") for e in self.entries
        )
        headings = "name", "kind", "bytes", "time", "line" * any(entry.line for entry in self.entries)
        more = f"\n… more: --offset {self.next_offset}" if self.next_offset else ""
        return table(headings, rows, "None.") + more + f"\n{self.skipped} could not be searched." * bool(self.skipped)


class ListFiles(Arguments):
    """List a folder, or with no `path` the granted folders."""

    PHRASE = "List {path:a folder}"

    path: Path | None = None
    trashed: Annotated[bool, Meta(description="What the trash holds from there instead.")] = False
    offset: Offset = 0

    async def run(self, context: Context) -> Listing:
        if self.path is None:
            if self.trashed:
                raise invalid("`trashed` needs a `path`.", "Name the folder that it was in.")
            return Listing([Entry(folder, "folder") for folder in context.policy.folders])
        read = context.files.trashed if self.trashed else context.files.entries
        return Listing.of(await read(context.policy.folders, self.path, self.offset, MAX_ENTRIES), self.offset)


class SearchFiles(Arguments):
    """Find what is under a folder by `name`, `text` or both, in any letter case."""

    PHRASE = "Search {path:a folder}"

    path: Path
    name: Annotated[str, Meta(max_length=200, description="Part of the name, or a pattern such as *.pdf.")] = ""
    text: Annotated[str, Meta(max_length=1000, description="Part of a line in a text file.")] = ""
    offset: Offset = 0

    async def run(self, context: Context) -> Listing:
        if not (self.name or self.text):
            raise invalid("There is nothing to search for.", "Give `name`, `text` or both.")
        folders = context.policy.folders
        found = await context.files.search(folders, self.path, self.name, self.text, self.offset, MAX_ENTRIES)
        return Listing.of(found, self.offset)


class FilePage(Struct):
    path: str
    size: int
    version: str
    next_offset: int | None
    text: str

    def __str__(self) -> str:
        more = f"; more: --offset {self.next_offset}" if self.next_offset else ""
        return f"{self.text.removesuffix(chr(10))}\n… version {self.version}{more}"


class ReadFile(Arguments):
    """Read a text file or a PDF, a page at a time."""

    PHRASE = "Read {path:a file}"

    path: Path
    offset: Offset = 0
    encoding: Encoding = "utf-8"

    async def run(self, context: Context) -> FilePage:
        read = await context.files.read(context.policy.folders, self.path, self.encoding, self.offset, outline.BUDGET)
        text = outline.fitting(read.text, outline.BUDGET - outline.wire_size(read.path))
        next_offset = self.offset + len(text) if len(text) < len(read.text) else read.next_offset
        return FilePage(read.path, read.size, read.version, next_offset, text)


class FileWritten(Written, kw_only=True):
    path: str
    version: str | None = None

    @classmethod
    def of(cls, placed: Placed) -> "FileWritten":
        return cls(path=placed.path, version=placed.version, verification=verified_if(placed.verified))

    def __str__(self) -> str:
        return f"Done: {self.path}" + (f", version {self.version}." if self.version else ".")


class CreateFile(Write):
    """Create a file with `text`, or a `folder`."""

    PHRASE = "Create {path:a file or a folder}"

    path: Path
    text: Text | None = None
    folder: Annotated[bool, Meta(description="Create a folder.")] = False
    encoding: Encoding = "utf-8"

    def check(self, context: Context) -> None:
        if self.folder == (self.text is not None):
            raise invalid("This makes a file or a folder.", "Give either `text`, which may be empty, or `folder`.")

    async def run(self, context: Context) -> FileWritten:
        self.check(context)
        return FileWritten.of(await context.files.create(context.policy.folders, self.path, self.text, self.encoding))


class UpdateFile(Write):
    """Put `text` in place of the whole file or of `match`, unless the file has changed."""

    PHRASE = "Change {path:a file}"

    path: Path
    text: Text
    version: Annotated[str, Meta(max_length=64, description="As the last read or write gave it.")]
    match: Annotated[str, Meta(min_length=1, max_length=100_000, description="Text that occurs once.")] | None = None
    encoding: Encoding = "utf-8"

    async def run(self, context: Context) -> FileWritten:
        edit, version = Edit(self.text, self.match, self.encoding), self.version.strip().lower()
        return FileWritten.of(await context.files.update(context.policy.folders, self.path, version, edit))


class CopyFile(Write):
    """Copy a file or a folder."""

    PHRASE = "Copy {path:a file or a folder}"

    path: Path
    to: Target

    async def run(self, context: Context) -> FileWritten:
        return FileWritten.of(await context.files.copy(context.policy.folders, self.path, self.to))


class MoveFile(Write):
    """Move or rename one."""

    PHRASE = "Move {path:a file or a folder}"

    path: Path
    to: Target

    async def run(self, context: Context) -> FileWritten:
        return FileWritten.of(await context.files.move(context.policy.folders, self.path, self.to))


class TrashFile(Write):
    """Put one in the desktop's trash."""

    PHRASE = "Move {path:a file or a folder} to the trash"

    path: Path

    async def run(self, context: Context) -> FileWritten:
        return FileWritten.of(await context.files.trash(context.policy.folders, self.path))


class RestoreFile(Write):
    """Bring back what was last trashed from that path."""

    PHRASE = "Restore {path:a file or a folder} from the trash"

    path: Path

    async def run(self, context: Context) -> FileWritten:
        return FileWritten.of(await context.files.restore(context.policy.folders, self.path))


class Files(Group):
    """Files in the granted folders. Only `update` replaces anything."""

    list = Operation(ListFiles, Effect.READ, Permission.FILES_READ, positional="path")
    search = Operation(SearchFiles, Effect.READ, Permission.FILES_READ, positional="path")
    read = Operation(ReadFile, Effect.READ, Permission.FILES_READ, positional="path")
    create = Operation(CreateFile, Effect.WRITE, Permission.FILES_WRITE, positional="path text")
    update = Operation(UpdateFile, Effect.WRITE, Permission.FILES_WRITE, positional="path text")
    copy = Operation(CopyFile, Effect.WRITE, Permission.FILES_WRITE, positional="path to")
    move = Operation(MoveFile, Effect.WRITE, Permission.FILES_WRITE, positional="path to")
    trash = Operation(TrashFile, Effect.WRITE, Permission.FILES_WRITE, positional="path")
    restore = Operation(RestoreFile, Effect.WRITE, Permission.FILES_WRITE, positional="path")
