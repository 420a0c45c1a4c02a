"""The files connector. Each dispatch carries the agent's folders, and anything outside them is `denied`."""

from typing import Protocol

from agentic_desktop.model.file_dialogs import Choice
from agentic_desktop.model.files import Edit, Entries, FileText, Folders, Placed
from agentic_desktop.model.policies import Permission
from agentic_desktop.sdk.parts.requirements import connector, reads, writes


@connector
class Files(Protocol):
    @reads()
    async def require_within(self, folders: Folders, path: str) -> None:
        """For a file that is handed to an application, whether or not it exists."""

    @reads(optional=True)
    async def require_choosable(self, folders: Folders, choice: Choice) -> None:
        """For a file dialog, which may lead outside the folders. They only open those of the home's hidden entries."""

    @reads()
    async def is_protected(self, path: str) -> bool:
        """Whether it is a place that no grant reaches. A relative path is in the home."""

    @reads(Permission.FILES_READ)
    async def entries(self, folders: Folders, path: str, offset: int, limit: int) -> Entries: ...

    @reads(Permission.FILES_READ)
    async def trashed(self, folders: Folders, path: str, offset: int, limit: int) -> Entries:
        """What the trash holds from under that folder, newest first."""

    @reads(Permission.FILES_READ)
    async def search(self, folders: Folders, path: str, name: str, text: str, offset: int, limit: int) -> Entries: ...

    @reads(Permission.FILES_READ)
    async def read(self, folders: Folders, path: str, encoding: str, offset: int, limit: int) -> FileText: ...

    @writes(Permission.FILES_WRITE)
    async def create(self, folders: Folders, path: str, text: str | None, encoding: str) -> Placed:
        """A file, or without `text` a folder. Like every other write, it replaces nothing."""

    @writes(Permission.FILES_WRITE)
    async def update(self, folders: Folders, path: str, version: str, edit: Edit) -> Placed:
        """`target_stale` if the file no longer has that version."""

    @writes(Permission.FILES_WRITE)
    async def copy(self, folders: Folders, path: str, to: str) -> Placed: ...

    @writes(Permission.FILES_WRITE)
    async def move(self, folders: Folders, path: str, to: str) -> Placed: ...

    @writes(Permission.FILES_WRITE)
    async def trash(self, folders: Folders, path: str) -> Placed: ...

    @writes(Permission.FILES_WRITE)
    async def restore(self, folders: Folders, path: str) -> Placed:
        """What was last trashed from that path."""
