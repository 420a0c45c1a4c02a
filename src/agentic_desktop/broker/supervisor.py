"""The workers of one generation. They exist only while the layer is enabled."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, get_args

from agentic_desktop.broker.children import Launcher
from agentic_desktop.broker.worker_link import WorkerLink
from agentic_desktop.model.desktop import Capability
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.product import COMMAND
from agentic_desktop.sdk.adapter import Role, role_of
from agentic_desktop.sdk.protocol import Open, Opened

log = logging.getLogger(__name__)


class Supervisor:
    def __init__(self, launch: Launcher, ledger: Path):
        self._launch = launch
        self._ledger = ledger
        self._generation: int | None = None
        self._workers: dict[Role, asyncio.Task[WorkerLink]] = {}
        self._probing = asyncio.Lock()
        self.backend: str | None = None
        self.on_desktop_lost: Callable[[], None] = lambda: None

    async def start(self, generation: int) -> None:
        self._generation = generation
        for role in get_args(Role):
            self._spawn(role, generation)
        desktop = await self._workers["desktop"]
        if not desktop.alive or not desktop.report.parts:
            reasons = dict.fromkeys(capability.reason for capability in desktop.report.capabilities)
            raise DesktopError(Code.UNSUPPORTED, " ".join(reasons), f"Run `{COMMAND} doctor`.")
        desktop.on_lost = self.on_desktop_lost
        self.backend = desktop.report.backend

    async def dispatch(
        self, part: str, method: str, arguments: Sequence[object], generation: int, deadline: float
    ) -> Any:
        if generation != self._generation:
            raise DesktopError(Code.DISABLED, "Agent access is off.", "Only the human can enable it.")
        role = role_of(part)
        starting = self._workers[role]
        # Losing the desktop worker revokes access. Any other is replaced, since an application can hang it.
        if role != "desktop" and starting.done() and not ((link := _link(starting)) and link.alive):
            starting = self._spawn(role, generation)
        link = starting.result() if starting.done() else await asyncio.shield(starting)
        return await link.dispatch(part, method, arguments, generation, deadline)

    def cut(self) -> None:
        """From here on nothing reaches a worker, and nothing comes back."""
        self._generation = None
        for starting in self._workers.values():
            if not starting.cancel() and (link := _link(starting)):
                link.cut()

    async def stop(self) -> None:
        """After `cut`: wait until the workers are gone and nothing of theirs is left pressed."""
        workers, self._workers = list(self._workers.values()), {}
        await asyncio.gather(*workers, return_exceptions=True)
        await asyncio.gather(*(link.end() for link in map(_link, workers) if link))
        await self.recover()

    async def recover(self) -> None:
        """Undo what a killed worker left in the ledger. A new one does that as it opens."""
        if self._ledger.exists():
            try:
                await _report(self._launch, Open("desktop", 0, str(self._ledger)))
            except DesktopError as error:
                log.error("Held input could not be released: %s", error.message)

    async def probe(self) -> tuple[str, list[Capability]]:
        async with self._probing:
            reports = await asyncio.gather(*(_report(self._launch, Open(role, 0, None)) for role in get_args(Role)))
        return reports[0].backend, [capability for report in reports for capability in report.capabilities]

    def _spawn(self, role: Role, generation: int) -> asyncio.Task[WorkerLink]:
        order = Open(role, generation, str(self._ledger) if role == "desktop" else None)
        self._workers[role] = asyncio.create_task(WorkerLink.start(self._launch, order))
        return self._workers[role]


def _link(starting: asyncio.Task[WorkerLink]) -> WorkerLink | None:
    return None if starting.cancelled() or starting.exception() else starting.result()


async def _report(launch: Launcher, order: Open) -> Opened:
    link = await WorkerLink.start(launch, order)
    await link.end()
    return link.report
