"""The record of calls: who, what, when and how it ended."""

import asyncio
from datetime import UTC, datetime, timedelta

import msgspec

from agentic_desktop.broker.store import Store
from agentic_desktop.model.envelope import timestamp
from agentic_desktop.model.status import AuditEntry

RETENTION = timedelta(days=7)
_COLUMNS = AuditEntry.__struct_fields__
_WRITE = f"INSERT OR REPLACE INTO audit (id, session, {', '.join(_COLUMNS)}) VALUES (?, ?{', ?' * len(_COLUMNS)})"


class AuditLog:
    def __init__(self, store: Store, session: str):
        self._store = store
        self._session = session

    async def recover(self) -> int:
        """Close the entries that a crash left open, and return a number above every request's so far."""
        await self._store.query(
            "UPDATE audit SET outcome = 'outcome_unknown', delivery = 'unknown'"
            " WHERE session = ? AND outcome = 'started'",
            self._session,
        )
        rows = await self._store.query("SELECT request FROM audit ORDER BY id DESC LIMIT 1000")
        return max((int(row["request"][1:]) for row in rows), default=0) + 1

    def prune(self) -> None:
        horizon = timestamp(datetime.now(UTC) - RETENTION)
        self._store.query("DELETE FROM audit WHERE at < ?", horizon)
        self._store.query("DELETE FROM tasks WHERE ended < ?", horizon)

    def begin(self, entry: AuditEntry) -> asyncio.Future[int]:
        """Record the intent, and give its row. Nothing is seen or done unless this succeeds."""
        return self._write(None, entry)

    def finish(self, intent: asyncio.Future[int] | None, entry: AuditEntry) -> None:
        if intent and not intent.done():
            intent.add_done_callback(lambda _: self.finish(intent, entry))
        else:
            self._write(intent.result() if intent and not intent.exception() else None, entry)

    def _write(self, row: int | None, entry: AuditEntry) -> asyncio.Future[int]:
        return self._store.insert(_WRITE, row, self._session, *msgspec.structs.astuple(entry))

    async def latest(self, limit: int, task: str | None) -> list[AuditEntry]:
        condition, parameters = ("WHERE task = ?", [task]) if task else ("", [])
        rows = await self._store.query(
            f"SELECT {', '.join(_COLUMNS)} FROM audit {condition} ORDER BY id DESC LIMIT ?", *parameters, limit
        )
        return [AuditEntry(**row) for row in rows]
