from typing import Annotated

from msgspec import Meta, Struct

from agentic_desktop.model.status import AuditEntry
from agentic_desktop.model.text import table
from agentic_desktop.operations.context import Layer
from agentic_desktop.operations.declaration import Arguments, Effect, Group, Operation

Limit = Annotated[int, Meta(ge=1, le=10_000, description="How many of the newest to show.")]


class AuditList(Struct):
    entries: list[AuditEntry]

    def __str__(self) -> str:
        rows = ((e.at, e.agent, e.task, e.operation, e.app, e.outcome, e.delivery) for e in self.entries)
        return table(("at", "agent", "task", "operation", "app", "outcome", "delivery"), rows, "No calls.")


class ListAudit(Arguments, kw_only=True):
    """List the latest calls and how each ended, newest first."""

    limit: Limit = 50

    async def run(self, layer: Layer) -> AuditList:
        return AuditList(await layer.audit(self.limit))


class Audit(Group):
    """The local record of who did what. It never holds text or pictures."""

    list = Operation(ListAudit, Effect.REPORT)
