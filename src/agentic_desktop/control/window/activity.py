"""Activity and approvals."""

from typing import Any

import msgspec
from PySide6.QtWidgets import QLineEdit, QWidget

from agentic_desktop.control.labels import plain_label
from agentic_desktop.control.window import widgets
from agentic_desktop.control.window.page import Page, Services, pick_path, save
from agentic_desktop.model.control import Show
from agentic_desktop.model.errors import Code
from agentic_desktop.model.status import AuditEntry

_HEADINGS = ("Time", "Agent", "Action", "Outcome", "Your answer")
_KINDS: dict[object, str] = {
    None: "Everything",
    "approvals": "Approvals",
    "failures": "Failures",
    "unverified": "Not confirmed",
}
_OUTCOMES: dict[str, str] = {
    "started": "… Under way",
    "verified": "✓ Done",
    "unverified": "? Done, not confirmed",
    Code.OUTCOME_UNKNOWN: "? May have happened",
    Code.APPROVAL_REQUIRED: "… You were asked",
    Code.INVALID: "✗ Asked for wrongly",
    Code.DISABLED: "✗ Access was off",
    Code.PAUSED: "✗ Agents were paused",
    Code.DENIED: "✗ Not allowed",
    Code.BUSY: "✗ The desktop was in use",
    Code.UNSUPPORTED: "✗ Not possible here",
    Code.TARGET_STALE: "✗ It had changed or gone",
    Code.AMBIGUOUS: "✗ Several things matched",
    Code.NOT_FOUND: "✗ Not found",
    Code.TIMEOUT: "✗ Took too long",
    Code.CANCELLED: "✗ Cancelled",
}
_HOW_FAR = {"partial": ", partly done", "unknown": ", may have happened", "complete": ", but was sent"}
_ANSWERS = {None: "", "allowed": "Allowed", "refused": "Denied", "unanswered": "None"}
SHOWN = 200


class ActivityPage(Page):
    def __init__(self, services: Services):
        super().__init__(services)
        self._agent, self._kind = widgets.choice("Only this agent", {}), widgets.choice("Only this kind", _KINDS)
        self._text = widgets.named(QLineEdit(placeholderText="Action or application", maxLength=200), "Search")
        for changed in (self._agent.currentIndexChanged, self._kind.currentIndexChanged, self._text.textChanged):
            changed.connect(lambda _: services.attempt(self._list()))
        self._table, self._note = widgets.Table("Activity", _HEADINGS, wide=2), plain_label("")
        log = widgets.row(
            widgets.button("&Export…", lambda: services.attempt(self._export())),
            None,
            widgets.button("&Delete all…", lambda: services.attempt(self._delete("audit"))),
        )
        self._kept = plain_label("")
        traces = widgets.row(
            widgets.button("Export &timeline…", lambda: services.attempt(self._export_traces())),
            widgets.button("&Redact traces…", lambda: services.attempt(self._redact())),
            None,
            widgets.button("Delete trace&s…", lambda: services.attempt(self._delete("traces"))),
        )
        self._traces = widgets.column(QWidget(), self._kept, traces)
        widgets.column(
            self, widgets.row(self._agent, self._kind, self._text), self._table, self._note, log, self._traces
        )

    async def refresh(self, shown: Show) -> None:
        names = [agent.name for agent in await self.services.agents()]
        widgets.fill(self._agent, {None: "All agents"} | {name: name for name in names})
        waiting = "A prompt is waiting for you. " * bool(shown.status.pause and shown.status.pause.kind == "prompt")
        kept = f"kept for {shown.config.retention_days} days. It names controls, and never holds what was typed"
        self._note.setText(f"{waiting}The newest {SHOWN} are shown. Activity is {kept}.")
        calls = (await self.command("traces status"))["calls"]
        self._kept.setText(f"Diagnostic traces hold {calls} calls.")
        self._traces.setVisible(calls > 0)
        await self._list()

    def _filter(self) -> dict[str, Any]:
        return {"of": self._agent.currentData(), "only": self._kind.currentData(), "match": self._text.text() or None}

    async def _list(self) -> None:
        listed = await self.command("audit list", limit=SHOWN, **self._filter())
        self._table.show_rows(
            (
                e.request + e.operation,
                (widgets.local_time(e.at), e.agent, _action(e), _outcome(e), _ANSWERS[e.approval]),
            )
            for e in msgspec.convert(listed["entries"], list[AuditEntry])
        )

    async def _export(self) -> str | None:
        if not (path := await pick_path(self, "Export activity", "activity.jsonl")):
            return None
        pages, after = [], 0
        while after is not None:
            page = await self.command("audit export", after=after, **self._filter())
            pages.append(page["content"])
            after = page["next"]
        return save(path, "".join(pages))

    async def _export_traces(self) -> str | None:
        path = await pick_path(self, "Export the timeline", "trace.html")
        return path and save(path, (await self.command("traces export"))["content"])

    async def _redact(self) -> str:
        return f"{(await self.command('traces redact'))['redacted']} calls are redacted."

    async def _delete(self, what: str) -> str:
        return f"{(await self.command(f'{what} clear'))['deleted']} entries are deleted."


def _action(entry: AuditEntry) -> str:
    return entry.action or entry.operation + (f" in {entry.app}" if entry.app else "")


def _outcome(entry: AuditEntry) -> str:
    words = _OUTCOMES.get(entry.outcome, "✗ Failed")
    return words + _HOW_FAR.get(entry.delivery, "") if words.startswith("✗") else words
