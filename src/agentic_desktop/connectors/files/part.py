"""The files part."""

import os
from collections.abc import Callable, Mapping
from pathlib import PurePath
from typing import TypeVar

from agentic_desktop.connectors.files import listing, system, writing
from agentic_desktop.connectors.files.choices import Judge
from agentic_desktop.connectors.files.confinement import Confinement, Spot, spot_at
from agentic_desktop.connectors.files.protected import Protected
from agentic_desktop.connectors.files.reading import Reader
from agentic_desktop.connectors.files.threads import in_thread
from agentic_desktop.connectors.files.trash import Trash
from agentic_desktop.model.file_dialogs import Choice
from agentic_desktop.model.files import Edit, Entries, FileText, Folders, Placed

_Result = TypeVar("_Result")
_Resolve = Callable[[Confinement, str], PurePath]
_CONTENT: _Resolve = Confinement.content_of
_ENTRY: _Resolve = Confinement.entry_of


class GrantedFiles:
    def __init__(self, environ: Mapping[str, str]):
        self._environ = environ
        self._reader = Reader()
        self._trash = Trash(system.bin_of(environ))

    async def require_within(self, folders: Folders, path: str) -> None:
        await in_thread(lambda: Confinement.of(folders, self._environ).content_of(path))

    async def require_choosable(self, folders: Folders, choice: Choice) -> None:
        await in_thread(lambda: Judge(Confinement.of(folders, self._environ), self._environ, choice).require_allowed())

    async def is_protected(self, path: str) -> bool:
        def judge() -> bool:
            protected = Protected(self._environ)
            return protected.covers(PurePath(os.path.normpath(protected.home / path.removeprefix("~/"))))

        return await in_thread(judge)

    async def entries(self, folders: Folders, path: str, offset: int, limit: int) -> Entries:
        return await self._at(folders, _CONTENT, path, lambda c, spot: listing.entries_of(c, spot, offset, limit))

    async def trashed(self, folders: Folders, path: str, offset: int, limit: int) -> Entries:
        return await self._at(folders, _CONTENT, path, lambda c, s: self._trash.entries_from(c, s.path, offset, limit))

    async def search(self, folders: Folders, path: str, name: str, text: str, offset: int, limit: int) -> Entries:
        def search(confinement: Confinement, spot: Spot) -> Entries:
            return listing.Search(confinement, name, text).page_under(spot, offset, limit)

        return await self._at(folders, _CONTENT, path, search)

    async def read(self, folders: Folders, path: str, encoding: str, offset: int, limit: int) -> FileText:
        return await self._at(folders, _CONTENT, path, lambda _, s: self._reader.page_of(s, encoding, offset, limit))

    async def create(self, folders: Folders, path: str, text: str | None, encoding: str) -> Placed:
        def create(_: Confinement, spot: Spot) -> Placed:
            return writing.create_folder(spot) if text is None else writing.create_file(spot, text, encoding)

        return await self._at(folders, _ENTRY, path, create)

    async def update(self, folders: Folders, path: str, version: str, edit: Edit) -> Placed:
        return await self._at(folders, _CONTENT, path, lambda _, spot: writing.update(spot, version, edit))

    async def copy(self, folders: Folders, path: str, to: str) -> Placed:
        def copy(confinement: Confinement, source: Spot) -> Placed:
            with spot_at(confinement.entry_of(to)) as target:
                return writing.copy(confinement, source, target)

        return await self._at(folders, _CONTENT, path, copy)

    async def move(self, folders: Folders, path: str, to: str) -> Placed:
        def move(confinement: Confinement, source: Spot) -> Placed:
            with spot_at(confinement.entry_of(to)) as target:
                return writing.move(source, target)

        return await self._at(folders, _ENTRY, path, move)

    async def trash(self, folders: Folders, path: str) -> Placed:
        return await self._at(folders, _ENTRY, path, lambda _, spot: self._trash.put(spot))

    async def restore(self, folders: Folders, path: str) -> Placed:
        return await self._at(folders, _ENTRY, path, lambda _, spot: self._trash.restore(spot))

    async def _at(
        self, folders: Folders, resolve: _Resolve, path: str, work: Callable[[Confinement, Spot], _Result]
    ) -> _Result:
        def confined() -> _Result:
            confinement = Confinement.of(folders, self._environ)
            with spot_at(resolve(confinement, path)) as spot:
                return work(confinement, spot)

        return await in_thread(confined)
