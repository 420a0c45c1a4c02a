"""Putting a broker together, and running it until it is told to quit."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from agentic_desktop.broker import endpoint
from agentic_desktop.broker.accounts import Accounts
from agentic_desktop.broker.approvals import Approvals
from agentic_desktop.broker.audit import AuditLog
from agentic_desktop.broker.children import Launcher
from agentic_desktop.broker.control_link import ControlLink
from agentic_desktop.broker.core import Core
from agentic_desktop.broker.desk import Desk
from agentic_desktop.broker.expiry import Expiry
from agentic_desktop.broker.gate import Gate
from agentic_desktop.broker.health import HealthCounts
from agentic_desktop.broker.journal import Journal
from agentic_desktop.broker.layer import HumanSide
from agentic_desktop.broker.lease import Lease
from agentic_desktop.broker.path import RequestPath
from agentic_desktop.broker.prompts import Prompts
from agentic_desktop.broker.roster import Roster
from agentic_desktop.broker.running import RunningCalls
from agentic_desktop.broker.server import Server
from agentic_desktop.broker.settings import Settings
from agentic_desktop.broker.store import Store
from agentic_desktop.broker.supervisor import Supervisor
from agentic_desktop.broker.switch import Switch
from agentic_desktop.broker.takeover import Takeover
from agentic_desktop.broker.tasks import Tasks
from agentic_desktop.broker.traces import Traces
from agentic_desktop.model.locations import Locations

log = logging.getLogger(__name__)

# A control that is lost this often in a row, each time soon after its start, is not started again.
CONTROL_RESTARTS = 5
CONTROL_STEADY_SECONDS = 30.0
PRUNING_SECONDS = 3600.0


@asynccontextmanager
async def running_broker(locations: Locations, control: Launcher, worker: Launcher) -> AsyncIterator[HumanSide]:
    """A broker that is Disabled, or Blocked if its control cannot show itself."""
    endpoint.prepare(locations)
    with endpoint.session_lock(locations), closing(Store(locations.store)) as store:
        broker = _Broker(locations, store, control, worker)
        try:
            await broker.start()
            async with broker.server.serving(locations):
                try:
                    yield broker.layer
                finally:
                    await broker.layer.shut("quit")
        finally:
            await broker.close()


def _assemble(locations: Locations, store: Store, launch_control: Launcher, launch_worker: Launcher) -> Core:
    gate, control, health = Gate(), ControlLink(launch_control), HealthCounts(store)
    supervisor, tasks = Supervisor(launch_worker, locations.ledger), Tasks(store, locations.session, gate, health)
    lease = Lease(gate, supervisor)
    prompts, calls = Prompts(gate, lease, control), RunningCalls(lease, supervisor)
    settings, roster = Settings(store, control, prompts), Roster(store, locations)
    return Core(
        gate=gate,
        lease=lease,
        supervisor=supervisor,
        calls=calls,
        tasks=tasks,
        control=control,
        prompts=prompts,
        approvals=Approvals(gate, prompts),
        roster=roster,
        accounts=Accounts(store, roster, prompts, supervisor, calls),
        settings=settings,
        takeover=Takeover(gate, lease, supervisor, tasks, settings),
        audit=AuditLog(store, locations.session),
        journal=Journal(store),
        traces=Traces(store),
        health=health,
    )


class _Broker:
    def __init__(self, locations: Locations, store: Store, launch_control: Launcher, launch_worker: Launcher):
        core = self._core = _assemble(locations, store, launch_control, launch_worker)
        self._switch = Switch(core.gate, core.supervisor, core.control, core.prompts, core.roster)
        self.layer = HumanSide(core, self._switch, store)
        self._path = RequestPath(core, self.layer)
        self.server = Server(self._path, core.gate)
        self._desk = Desk(core, self.layer, self._switch, self._path)
        self._control_losses = 0
        self._control_lost_at = 0.0
        self._awaits_control = False
        core.control.on_present = self._control_present
        core.control.on_lost = self._control_lost
        core.settings.on_change.append(self._prune)
        self._switch.on_stopped = core.health.stopped
        expiry = Expiry(core.gate, core.roster, core.calls)
        core.tasks.on_join, core.calls.on_end = expiry.watch, expiry.call_ended

    async def start(self) -> None:
        core = self._core
        await asyncio.gather(
            self._path.recover(), core.tasks.recover(), core.settings.load(), self.layer.adapters.load()
        )
        self._desk.run_errand(self._keep_pruning())
        present, _ = await asyncio.gather(core.control.ensure(), core.supervisor.recover())
        if not present:
            self._awaits_control = True
            self._switch.block(core.control.absence)

    async def close(self) -> None:
        await self._desk.close()
        await self._core.control.close()

    def _prune(self) -> None:
        self._core.audit.prune(self._core.settings.config.retention_days)

    async def _keep_pruning(self) -> None:
        while True:
            self._prune()
            await asyncio.sleep(PRUNING_SECONDS)

    def _control_present(self) -> None:
        present = self._core.control.present
        self._core.settings.note_autostart(present is not None and present.autostart)
        if self._awaits_control:
            self._awaits_control = False
            self._switch.revoke("The control was missing, so access was revoked.")
        self._desk.show_status()

    def _control_lost(self) -> None:
        log.warning("The control ended or stopped answering.")
        self._awaits_control = True
        self._switch.block(self._core.control.absence)
        self._core.prompts.refuse()
        steady = time.monotonic() > self._control_lost_at + CONTROL_STEADY_SECONDS
        self._control_losses = 1 if steady else self._control_losses + 1
        self._control_lost_at = time.monotonic()
        self._desk.run_errand(self._restore_control())

    async def _restore_control(self) -> None:
        # A control that cannot come back means that the session has ended. The next one needs its own broker.
        if self._control_losses > CONTROL_RESTARTS or not await self._core.control.ensure():
            self.layer.begin_shut("quit")
