"""The workers of one generation. They exist only while the layer is enabled."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, get_args

import psutil

from agentic_desktop.broker.processes.children import Launcher
from agentic_desktop.broker.processes.worker_link import WorkerLink
from agentic_desktop.model.desktop import Capability
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.product import COMMAND
from agentic_desktop.sdk.adapter import Notice, Revoked, Role, role_of
from agentic_desktop.sdk.parts import Session, SignIn
from agentic_desktop.sdk.protocol import Open, Opened
from agentic_desktop.sdk.proxy import Method, Parts

log = logging.getLogger(__name__)

CONSENT_SECONDS = 110.0
QUIT_SECONDS = 10.0
# If a stalled desktop got a worker killed, its successor may be killed too.
RECOVERY_TRIES = 2


class Supervisor:
    def __init__(self, launch: Launcher, ledger: Path):
        self._launch = launch
        self._ledger = ledger
        self._generation: int | None = None
        self._workers: dict[Role, asyncio.Task[WorkerLink]] = {}
        self._closings: set[asyncio.Task[None]] = set()
        self._probing = asyncio.Lock()
        self.backend: str | None = None
        self.pins: dict[str, str] = {}
        # While a desktop worker runs: its process, and the displays that the user has not shared with it.
        self.trusted_pids: tuple[int, ...] = ()
        self.unshared_displays: tuple[str, ...] = ()
        self.on_desktop_lost: Callable[[], None] = lambda: None
        self.on_revoked: Callable[[str], None] = lambda _: None
        self.on_change: Callable[[], None] = lambda: None

    async def start(self, generation: int) -> None:
        self._generation = generation
        self._spawn("desktop", generation)
        self._spawn("accessibility", generation)
        desktop = await self._workers["desktop"]
        if not desktop.alive or not desktop.report.parts:
            reasons = dict.fromkeys(capability.reason for capability in desktop.report.capabilities)
            raise DesktopError(Code.UNSUPPORTED, " ".join(reasons), f"Run `{COMMAND} doctor`.")
        desktop.on_lost, desktop.on_notice = self.on_desktop_lost, self._handle_notice
        self.backend = desktop.report.backend
        self.trusted_pids = (desktop.pid,) if desktop.pid else ()
        self.on_change()
        if "session" in desktop.report.parts:
            await self.ask_desktop(lambda session: session.begin(), generation)

    async def ask_desktop(self, ask: Callable[[Session], Awaitable[None]], generation: int) -> None:
        """Wait while the desktop asks the user, in a dialog of its own."""
        deadline = time.monotonic() + CONSENT_SECONDS
        try:
            await ask(self.parts(generation, CONSENT_SECONDS).session)
        except DesktopError as error:
            if error.code != Code.TIMEOUT or time.monotonic() < deadline:
                raise
            raise DesktopError(Code.DENIED, "Nobody answered the desktop's dialog.", "Ask again later.") from None

    def parts(self, generation: int, timeout: float) -> Parts:
        """The parts for the broker's own use, outside any agent's grant. All their calls share the timeout."""
        return Parts(partial(self.dispatch, generation=generation, deadline=time.monotonic() + timeout))

    async def dispatch(self, method: Method, arguments: Sequence[object], generation: int, deadline: float) -> Any:
        if generation != self._generation:
            raise DesktopError(Code.DISABLED, "Agent access is off.", "Only the user can enable it.")
        role = role_of(method.part)
        starting = self._workers.get(role) or self._spawn(role, generation)
        # Losing the desktop worker revokes access. Any other is replaced, since an application can hang it.
        if role != "desktop" and starting.done() and not ((link := _link(starting)) and link.alive):
            starting = self._spawn(role, generation)
        link = starting.result() if starting.done() else await asyncio.shield(starting)
        return await link.dispatch(method, arguments, generation, deadline)

    def close_browser(self, agent: str) -> asyncio.Task[None]:
        """Close an agent's browser, whose pages would otherwise go on under its old grant."""

        async def close() -> None:
            if self._generation is not None and "browser" in self._workers:
                with suppress(DesktopError):
                    await self.parts(self._generation, QUIT_SECONDS).browser.quit(agent)

        self._closings.add(closing := asyncio.create_task(close()))
        closing.add_done_callback(self._closings.discard)
        return closing

    def disconnect(self) -> None:
        """From here on nothing reaches a worker, and nothing comes back."""
        self._generation, self.trusted_pids, self.unshared_displays = None, (), ()
        for starting in self._workers.values():
            if not starting.cancel() and (link := _link(starting)):
                link.disconnect()

    async def stop(self) -> bool:
        """After `disconnect`: wait until the workers are gone, and return whether all their input is released."""
        workers, self._workers = list(self._workers.values()), {}
        await asyncio.gather(*workers, return_exceptions=True)
        await asyncio.gather(*(link.end() for link in map(_link, workers) if link))
        await self.recover()
        return not self._has_ledger()

    async def recover(self) -> None:
        """Undo what a killed worker left in the ledger. A new worker does that when it starts."""
        for _ in range(RECOVERY_TRIES):
            if not self._has_ledger():
                return
            try:
                await _open_once(self._launcher("desktop"), Open("desktop", 0, str(self._ledger), self.pins))
            except DesktopError as error:
                log.error("Held input could not be released: %s", error.message)

    async def probe(self) -> tuple[str, list[Capability]]:
        async with self._probing:
            requests = (Open(role, 0, None, self.pins) for role in get_args(Role) if role != "sign_in")
            reports = await asyncio.gather(*(_open_once(self._launcher(each.role), each) for each in requests))
        return reports[0].backend, [capability for report in reports for capability in report.capabilities]

    @asynccontextmanager
    async def sign_in_worker(self, timeout: float) -> AsyncIterator[SignIn]:
        """A worker of its own for connecting or removing an account. Access need not be enabled."""
        link = await WorkerLink.start(self._launch, Open("sign_in", 0, None))
        try:
            yield Parts(partial(link.dispatch, generation=0, deadline=time.monotonic() + timeout)).sign_in
        finally:
            await link.end()

    def program_of(self, pid: int | None) -> str:
        """The name of a process that a worker has reported."""
        with suppress(psutil.Error):
            return psutil.Process(pid).name().removesuffix(".exe") if pid else ""
        return ""

    def _has_ledger(self) -> bool:
        return self._ledger.exists()

    def _launcher(self, role: Role) -> Launcher:
        return self._launch

    def _handle_notice(self, notice: Notice) -> None:
        if isinstance(notice, Revoked):
            self.on_revoked(notice.cause)
        else:
            self.unshared_displays = notice.displays
            self.on_change()

    def _spawn(self, role: Role, generation: int) -> asyncio.Task[WorkerLink]:
        request = Open(role, generation, str(self._ledger) if role == "desktop" else None, self.pins)
        self._workers[role] = asyncio.create_task(WorkerLink.start(self._launcher(role), request))
        return self._workers[role]


def _link(starting: asyncio.Task[WorkerLink]) -> WorkerLink | None:
    return None if starting.cancelled() or starting.exception() else starting.result()


async def _open_once(launch: Launcher, request: Open) -> Opened:
    link = await WorkerLink.start(launch, request)
    await link.end()
    return link.report
