"""Putting a broker together, and running it until it is told to quit. Only this module knows every service."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing
from functools import partial

from agentic_desktop.broker.access import Accounts, Adapters, Grants, OwnDesktop, OwnDesktops, Settings, Switch
from agentic_desktop.broker.approval import Approvals, Prompts
from agentic_desktop.broker.calls import endpoint
from agentic_desktop.broker.calls.agent_path import AgentPath
from agentic_desktop.broker.calls.asking import Asking
from agentic_desktop.broker.calls.audit import CallAudit
from agentic_desktop.broker.calls.context import CallContext
from agentic_desktop.broker.calls.diagnostics import Diagnostics
from agentic_desktop.broker.calls.dispatch import Dispatcher, Sender
from agentic_desktop.broker.calls.journal import Journal
from agentic_desktop.broker.calls.path import RequestPath
from agentic_desktop.broker.calls.server import Server
from agentic_desktop.broker.calls.steps import Steps
from agentic_desktop.broker.guards.clipboard import ClipboardGuard
from agentic_desktop.broker.guards.paste_watch import PasteWatch
from agentic_desktop.broker.processes import ControlLink, Supervisor
from agentic_desktop.broker.processes.children import Launcher
from agentic_desktop.broker.scope.applications import Applications
from agentic_desktop.broker.scope.call_scope import CallScope
from agentic_desktop.broker.scope.levels import Levels
from agentic_desktop.broker.state import Call, Expiry, Gate, Lease, RunningCalls, StopHistory, Takeover, Tasks
from agentic_desktop.broker.state.gate import paused
from agentic_desktop.broker.storage import AgentRegistry, AuditLog, Grant, HealthCounts, Store, Traces
from agentic_desktop.broker.user.control_server import ControlServer
from agentic_desktop.broker.user.layer import UserSide
from agentic_desktop.broker.user.records import Records
from agentic_desktop.broker.user.status import StatusReporter
from agentic_desktop.broker.user.tasks import TaskCanceller
from agentic_desktop.model.control import Working
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.locations import Locations
from agentic_desktop.model.policies import Policy
from agentic_desktop.model.product import MAIN_TITLE
from agentic_desktop.operations.agent_view import AgentView
from agentic_desktop.sdk.proxy import Parts

log = logging.getLogger(__name__)

# A control that is lost this often in a row, each time soon after its start, is not started again.
CONTROL_RESTARTS = 5
CONTROL_STEADY_SECONDS = 30.0
PRUNING_SECONDS = 3600.0


@asynccontextmanager
async def running_broker(locations: Locations, control: Launcher, worker: Launcher) -> AsyncIterator[Switch]:
    """Run a broker, and yield its switch. It starts Disabled, or Blocked if its control cannot be shown."""
    endpoint.prepare(locations)
    with endpoint.session_lock(locations), closing(Store(locations.store)) as store:
        broker = _Broker(locations, store, control, worker)
        try:
            await broker.start()
            async with broker.server.serving(locations):
                try:
                    yield broker.switch
                finally:
                    await broker.switch.stop("quit")
        finally:
            await broker.close()


class _Broker:
    def __init__(self, locations: Locations, store: Store, launch_control: Launcher, launch_worker: Launcher):
        # Services add their listeners to the gate as they are made, so this is also their order at a stop or a pause.
        gate = self._gate = Gate()
        gate.on_close.append(self._end_generation)
        control = self._control = ControlLink(launch_control)
        supervisor = self._supervisor = Supervisor(launch_worker, locations.ledger)
        audit_log = self._audit_log = AuditLog(store, locations.session)
        health = self._health = HealthCounts(store)
        registry = self._registry = AgentRegistry(store, locations)
        traces, self._journal = Traces(store), Journal(store)
        stops = self._stops = StopHistory()
        applications = self._applications = Applications(supervisor.program_of)
        views = self._views = defaultdict[str, AgentView](AgentView)
        tasks = self._tasks = Tasks(store, locations.session, gate, health)
        lease = Lease(gate, supervisor)
        calls = self._calls = RunningCalls(supervisor)
        prompts = self._prompts = Prompts(gate, lease, control)
        approvals = self._approvals = Approvals(gate, calls, prompts)
        settings = self._settings = Settings(store, control, prompts)
        takeover = self._takeover = Takeover(gate, lease, supervisor, tasks, lambda: settings.config.pause_on_input)
        own = self._own = OwnDesktops(locations, launch_worker, gate, calls, prompts, self._add_own_desktop)

        # The user's side.
        switch = self.switch = Switch(
            gate, lease, supervisor, control, prompts, registry, own, lambda: settings.config.work_while_locked
        )
        accounts = self._accounts = Accounts(store, registry, prompts, supervisor, calls)
        adapters = self._adapters = Adapters(store, prompts, switch, supervisor.pins)
        grants = Grants(store, registry, prompts, tasks, calls, own, supervisor, views)
        records = Records(audit_log, traces, health, prompts)
        self._status = StatusReporter(gate, control, supervisor, tasks, stops, settings, own)
        layer = UserSide(
            grants, accounts, adapters, own, records, self._status.current, switch, settings, approvals,
            tasks, TaskCanceller(tasks, calls, health), control, supervisor, registry, store.path,
        )  # fmt: skip

        # The request path. A call that has passed no gate counts as one on the user's desktop.
        self._paths: dict[Gate | None, AgentPath] = {}
        diagnostics = Diagnostics(traces, health, settings, views)
        path = self._path = RequestPath(
            audit_log.next_request_id, calls, self._paths, self._path_for, layer, registry, diagnostics
        )
        self.server = Server(path, calls)
        self._paths[None] = self._add_desktop(gate, supervisor, lease, applications, takeover.wake)
        self._control_server = ControlServer(control, switch, own, prompts, path, audit_log)

        expiry = Expiry(gate, registry, calls)
        tasks.on_join, calls.on_end = expiry.watch, expiry.call_ended
        gate.on_change.append(self._status_changed)
        supervisor.on_change = tasks.on_activity = self._status_changed
        settings.on_change += self._status_changed, self._prune, switch.follow_settings
        settings.on_app_closed = calls.interrupt_for_closed_app
        audit_log.on_change = self._control_server.announce_change
        switch.on_locked = self._forget_users_desktop
        takeover.on_takeover, switch.on_stopped = self._taken_over, health.record_stop
        control.on_user_message = self._control_server.handle
        control.on_present, control.on_lost = self._control_present, self._control_lost
        self._control_losses = 0
        self._control_lost_at = 0.0
        self._awaits_control = False

    def _add_desktop(
        self,
        gate: Gate,
        supervisor: Supervisor,
        lease: Lease,
        applications: Applications,
        on_input: Callable[[], None] = lambda: None,
        prepare: Callable[[Policy], Awaitable[None]] | None = None,
    ) -> AgentPath:
        """Make the services that each desktop has to itself."""
        registry, calls, tasks, approvals = self._registry, self._calls, self._tasks, self._approvals
        calls.leases[gate] = lease
        gate.on_user_pause.append(lambda pause: calls.interrupt_behind(gate, paused(pause)))
        gate.on_user_pause.append(lambda _: self.server.drop_unsent(gate))
        gate.on_close.append(partial(self.server.drop_unsent, gate))
        paste_watch = PasteWatch(gate, supervisor, registry, calls)
        audit = CallAudit(self._audit_log, self._stops, applications, lambda: supervisor.backend)
        sender, steps = Sender(gate, supervisor, registry, on_input), Steps(gate, lease, audit)
        asking = Asking(gate, tasks, registry, self._prompts, approvals, audit)

        def context_for(call: Call) -> CallContext:
            grant, closed = call.grant, self._settings.config.closed_apps
            levels = Levels(grant.policy, grant.confirmed, closed, self._shows_own_desktop)
            unfiltered, control_pid = Parts(partial(sender.send, call)), None if prepare else self._control.pid
            scope = CallScope(levels, applications, self._views[call.grant.agent], unfiltered, control_pid)
            clipboard = ClipboardGuard(call, unfiltered, paste_watch, approvals)
            dispatcher = Dispatcher(call, scope, lease, sender, clipboard)
            return CallContext(
                call, scope, dispatcher, steps, asking, tasks, lease, self._accounts, self._settings,
                self._path.within, self._path.in_background,
            )  # fmt: skip

        path = AgentPath(gate, tasks, approvals, lease, audit, paste_watch, self._journal, context_for, prepare)
        self._paths[gate] = path
        return path

    def _add_own_desktop(self, own: OwnDesktop) -> None:
        def forget() -> None:
            applications.forget()
            self._views[own.agent].forget()

        applications = Applications(own.supervisor.program_of)
        path = self._add_desktop(own.gate, own.supervisor, own.lease, applications, prepare=own.prepare)
        path.audit.on_action = lambda entry: self._control.send(Working(own.agent, entry.action or entry.operation))
        own.gate.on_change.append(self._status.send_to_control)
        own.on_start = partial(self._control_server.record, "start_desktop", agent=own.agent)
        own.on_change, own.on_workers_gone = self._status.send_to_control, forget

    def _shows_own_desktop(self, window: Window) -> bool:
        return window.pid == self._control.pid and window.title == MAIN_TITLE and self._own.are_running

    def _path_for(self, grant: Grant) -> AgentPath:
        return self._paths[self._own.of(grant.agent).gate if grant.policy.has_own_desktop else self._gate]

    async def start(self) -> None:
        await asyncio.gather(
            self._audit_log.recover(), self._tasks.recover(), self._settings.load(), self._adapters.load()
        )
        await self._own.all()
        self._control_server.run_in_background(self._keep_pruning())
        present, _ = await asyncio.gather(self._control.ensure(), self._supervisor.recover())
        if not present:
            self._awaits_control = True
            self.switch.block(self._control.absence)

    async def close(self) -> None:
        await self._control_server.close()
        await self._control.close()

    def _end_generation(self) -> None:
        """The gate's first listener, so that the tasks that the stop ends are still known."""
        running = self._calls.admitted
        self._stops.mark_stop(self._tasks.running, [call.id for call in running])
        for call in running:
            call.work.interrupt(self._gate.refusal())
        self._forget_users_desktop()

    def _forget_users_desktop(self) -> None:
        self._applications.forget()
        for agent, view in self._views.items():
            if not self._own.is_in_use_by(agent):
                view.forget()

    def _status_changed(self) -> None:
        self._status.send_to_control()
        self._takeover.wake()

    def _taken_over(self) -> None:
        self._health.count("corrections")
        self._control_server.record("takeover")

    def _prune(self) -> None:
        self._audit_log.prune(self._settings.config.retention_days)

    async def _keep_pruning(self) -> None:
        while True:
            self._prune()
            await asyncio.sleep(PRUNING_SECONDS)

    def _control_present(self) -> None:
        present = self._control.present
        self._settings.record_autostart(present is not None and present.autostart)
        if self._awaits_control:
            self._awaits_control = False
            self.switch.revoke("The control was missing, so access was revoked.")
        self._status_changed()

    def _control_lost(self) -> None:
        log.warning("The control ended or stopped answering.")
        self._awaits_control = True
        self.switch.block(self._control.absence)
        self._prompts.refuse()
        steady = time.monotonic() > self._control_lost_at + CONTROL_STEADY_SECONDS
        self._control_losses = 1 if steady else self._control_losses + 1
        self._control_lost_at = time.monotonic()
        self._control_server.run_in_background(self._restore_control())

    async def _restore_control(self) -> None:
        # A control that cannot come back means that the session has ended. The next one needs its own broker.
        if self._control_losses > CONTROL_RESTARTS or not await self._control.ensure():
            self.switch.begin_stop("quit")
