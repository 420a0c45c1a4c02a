"""What can be restored: the system's own trash, where the user finds it too, and what updates replaced."""

import heapq
from collections.abc import Iterator
from pathlib import PurePath

from msgspec.structs import replace

from agentic_desktop.connectors.files import listing, renaming, system, updating
from agentic_desktop.connectors.files.confinement import Confinement, OpenPath, nfc, open_path_at
from agentic_desktop.connectors.files.history import History
from agentic_desktop.connectors.files.primitives import SystemTrash, TrashItem
from agentic_desktop.connectors.files.refusals import printable, refusal
from agentic_desktop.model.errors import Code
from agentic_desktop.model.files import Entries, Entry, Placed


class Trash:
    def __init__(self, of_system: SystemTrash, history: History):
        self._system_trash, self._history = of_system, history

    def put(self, open_path: OpenPath) -> Placed:
        return put(self._system_trash, open_path)

    def restore(self, confinement: Confinement, wanted: OpenPath) -> Placed:
        if item := self._last_from(confinement, wanted):
            return self._bring_back(confinement, item, wanted.beside(item.original.name))
        if wanted.exists() and wanted.status().kind == "link":  # An update follows it.
            with open_path_at(confinement.resolve(str(wanted.path))) as target:
                if (item := self._last_from(confinement, target)) and self._history.holds(item):
                    return self._bring_back(confinement, item, target)
        what = "is not in the trash, and has no update to undo"
        raise refusal(Code.NOT_FOUND, wanted.path, what, "See `files list` with `trashed` or `replaced`.")

    def _last_from(self, confinement: Confinement, open_path: OpenPath) -> TrashItem | None:
        """The newest item from that path: under its exact name, or else a spelling that no other file has."""
        alike = [
            item
            for item in self._newest_first(open_path.path.parent)
            if item.original.parent == open_path.path.parent
            and _folded(item.original) == _folded(open_path.path)
            and _inode_at(open_path) in (None, _inode_at(open_path.beside(item.original.name)))
            and confinement.allows(item.original)
        ]
        return min(alike, key=lambda item: not open_path.exists() and item.original != open_path.path, default=None)

    def _bring_back(self, confinement: Confinement, item: TrashItem, target: OpenPath) -> Placed:
        if self._history.holds(item):
            return updating.undo(confinement, self._history, item, target)
        with open_path_at(item.content) as source:
            renaming.rename_to_new(source, target)
        item.note.unlink(missing_ok=True)
        return Placed(printable(target.path), target.exists())

    def entries_from(self, confinement: Confinement, folder: PurePath, offset: int, limit: int) -> Entries:
        found = _under(confinement, folder, sorted(self._system_trash.items(folder), reverse=True))
        return listing.page((replace(entry, trashed=when) for entry, when in found), offset, limit)

    def replaced_in(self, confinement: Confinement, folder: PurePath, offset: int, limit: int) -> Entries:
        found = _under(confinement, folder, self._history.newest_first())
        return listing.page((replace(entry, modified=None, replaced=when) for entry, when in found), offset, limit)

    def _newest_first(self, folder: PurePath) -> Iterator[TrashItem]:
        trashed = sorted(self._system_trash.items(folder), reverse=True)
        return heapq.merge(trashed, self._history.newest_first(), key=lambda item: item.noted_ns, reverse=True)


def put(trash: SystemTrash, open_path: OpenPath) -> Placed:
    content, note = trash.reserve(open_path.path, open_path.status())
    try:
        with open_path_at(content) as target:
            renaming.rename_to_new(open_path, target)
            return Placed(printable(open_path.path), target.exists() and not open_path.exists())
    except BaseException:
        note.unlink()
        raise


def _under(confinement: Confinement, folder: PurePath, items: list[TrashItem]) -> Iterator[tuple[Entry, str]]:
    for item in items:
        if folder in item.original.parents and confinement.allows(item.original):
            with open_path_at(item.content) as open_path:
                entry = listing.describe(open_path, item.original.relative_to(folder).as_posix())
            yield entry, item.when


def _folded(path: PurePath) -> PurePath:
    return system.disk.comparable(PurePath(nfc(path.name)))


def _inode_at(open_path: OpenPath) -> int | None:
    return open_path.status().inode if open_path.exists() else None
