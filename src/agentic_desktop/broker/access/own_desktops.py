"""Agents' own desktops. Each has a gate that follows the switch, and a lease and a pause of its own."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import BinaryIO

from agentic_desktop.broker.approval import Prompts, questions
from agentic_desktop.broker.processes.children import Launcher
from agentic_desktop.broker.processes.confined import ConfinedSupervisor
from agentic_desktop.broker.state import Gate, Lease, RunningCalls
from agentic_desktop.broker.storage import Grant
from agentic_desktop.model.desktop import Capability, Support
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.locations import Locations
from agentic_desktop.model.policies import Permission, Policy
from agentic_desktop.model.product import COMMAND
from agentic_desktop.model.status import OwnDesktopStatus, Pause, State
from agentic_desktop.own_desktop.address import existing
from agentic_desktop.system import FACTS


class OwnDesktop:
    def __init__(self, agent: str, supervisor: ConfinedSupervisor, calls: RunningCalls):
        self.agent, self.supervisor, self._calls = agent, supervisor, calls
        self.gate = Gate()
        self.lease = Lease(self.gate, supervisor)
        self.is_running = False
        self.on_change: Callable[[], None] = lambda: None
        self.on_start: Callable[[], None] = lambda: None
        self.on_workers_gone: Callable[[], None] = lambda: None
        # Whether its workers run.
        self.is_in_use = False
        self._policy: Policy | None = None
        self._changes: BinaryIO | None = None
        self._preparing = asyncio.Lock()
        # Its result is whether all input is released.
        self.stopping: asyncio.Task[bool] | None = None
        supervisor.on_desktop_lost = self._lost
        self.gate.on_change.append(self._update_write_access)

    def follow(self, switch: Gate) -> None:
        """Open and close with the switch. A takeover outlasts that: the user may be typing there."""
        if switch.state is State.ENABLED:
            if self.gate.state is not State.ENABLED:
                self.gate.open()
            return
        pause = self.gate.user_pause
        self.gate.close(switch.state, switch.cause or "", switch.remedy)
        self.gate.user_pause = pause if pause and pause.kind == "takeover" else None
        self.stop_workers()

    async def prepare(self, policy: Policy) -> None:
        """Start and mount whatever is missing for a call under this policy."""
        async with self._preparing:
            if not self.is_in_use:
                await self._start_workers(policy)
            elif not self.supervisor.has_folders(policy.folders):
                await self.start_sandbox(policy)
            await self.supervisor.open_network(policy.origins, Permission.NETWORK in policy.unasked)

    async def start_sandbox(self, policy: Policy) -> None:
        """Start it unless it runs, with exactly the policy's folders. That goes on if the call is cancelled."""
        self.keep_only(policy)
        await asyncio.shield(self._finish_start(policy.folders))

    def keep_only(self, policy: Policy | None) -> None:
        """Take from its programs, at once, every folder that this policy lacks."""
        self._policy, mounted = policy, self.supervisor.address.mounted
        for folder in mounted.served:
            if not (policy and policy.has_own_desktop and policy.includes(folder)):
                mounted.withdraw(folder)

    def cut_off(self, error: DesktopError) -> None:
        """End the agent's calls there, its workers and the network. The applications go on."""
        self._calls.interrupt_behind(self.gate, error)
        self.stop_workers()

    def stop_workers(self) -> None:
        if self.is_in_use:
            self.on_workers_gone()
        self.is_in_use = False
        self._update_write_access()
        self.supervisor.disconnect()
        self.stopping = self.stopping or asyncio.create_task(self._finish_stop())

    async def refresh(self) -> None:
        was_running, self.is_running = self.is_running, bool(await asyncio.to_thread(self.supervisor.address.pid))
        if was_running != self.is_running:
            self.on_change()

    async def close(self) -> None:
        self.cut_off(DesktopError(Code.CANCELLED, "The user closed this agent's desktop.", "Ask before going on."))
        await asyncio.to_thread(self.supervisor.address.kill)
        self.gate.set_user_pause(None)
        await self.refresh()

    async def _start_workers(self, policy: Policy) -> None:
        while self.stopping:
            await asyncio.shield(self.stopping)
        try:
            await self.start_sandbox(policy)
            await self.supervisor.start(self.gate.admit())
        except BaseException:
            self.stop_workers()
            raise
        self.is_in_use = True
        self._update_write_access()

    async def _finish_start(self, folders: tuple[str, ...]) -> None:
        await self.refresh()
        was_running = self.is_running
        try:
            await self.supervisor.start_sandbox(folders)
        finally:
            self.keep_only(self._policy)  # The grant may have narrowed meanwhile.
            await self.refresh()
            if self.is_running and not was_running:
                self.on_start()

    def _update_write_access(self) -> None:
        """Its programs may change the granted folders only while the agent has access or the user has taken over."""
        pause = self.gate.user_pause
        if self.is_in_use or (self.is_running and pause and pause.kind == "takeover"):
            self._changes = self._changes or self.supervisor.address.mounted.allow_changes()
        elif self._changes:
            self._changes.close()
            self._changes = None

    async def _finish_stop(self) -> bool:
        try:
            released = await self.supervisor.stop()
        finally:
            self.stopping = None
        await self.refresh()
        return released

    def _lost(self) -> None:
        message = "This agent's desktop ended or hung during the call."
        self.cut_off(DesktopError(Code.FAILED, message, "Look again. A desktop that has ended starts anew."))


@dataclass
class OwnDesktops:
    _locations: Locations
    _launch: Launcher
    _switch: Gate
    _calls: RunningCalls
    _prompts: Prompts
    on_new: Callable[[OwnDesktop], None] = lambda _: None
    _desktops: dict[str, OwnDesktop] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._switch.on_change.append(self._follow)
        self._calls.on_cut_off = self._cut_off

    def of(self, agent: str) -> OwnDesktop:
        if FACTS.why_no_own_desktop:
            raise DesktopError(Code.UNSUPPORTED, FACTS.why_no_own_desktop, "The user can give it the policy `desktop`.")
        if agent not in self._desktops:
            supervisor = ConfinedSupervisor(self._launch, self._locations, agent)
            desktop = self._desktops[agent] = OwnDesktop(agent, supervisor, self._calls)
            self.on_new(desktop)
            desktop.follow(self._switch)
        return self._desktops[agent]

    @property
    def are_in_use(self) -> bool:
        return any(desktop.is_in_use for desktop in self._desktops.values())

    @property
    def are_running(self) -> bool:
        return any(desktop.is_running for desktop in self._desktops.values())

    def is_in_use_by(self, agent: str) -> bool:
        return agent in self._desktops and self._desktops[agent].is_in_use

    def statuses(self) -> tuple[OwnDesktopStatus, ...]:
        return tuple(
            OwnDesktopStatus(agent, each.is_running, str(each.supervisor.address.home), each.gate.user_pause)
            for agent, each in sorted(self._desktops.items())
            if each.is_running or each.gate.user_pause or each.supervisor.address.home.exists()
        )

    async def all(self) -> tuple[OwnDesktopStatus, ...]:
        """With those that an earlier broker started."""
        for address in existing(self._locations):
            with suppress(DesktopError):  # A folder that is named after no agent.
                await self.of(address.folder.name).refresh()
        return self.statuses()

    async def probe(self, grant: Grant) -> tuple[str, list[Capability]]:
        """What the agent's desktop can do, or else why it does not run."""
        try:
            (desktop := self.of(grant.agent)).gate.admit()
            grant.require_current()
            desktop.gate.require_no_user_pause()
            await desktop.start_sandbox(grant.policy)
            return await desktop.supervisor.probe()
        except DesktopError as error:
            needs_user = error.code in (Code.DISABLED, Code.DENIED, Code.PAUSED)
            status: Support = "permission_required" if needs_user else "unsupported"
            return "none", [Capability("own_desktop", status, f"{error.message} {error.hint}")]

    async def ask_to_close(self, agent: str) -> None:
        if not any(each.agent == agent and each.running for each in await self.all()):
            raise DesktopError(Code.NOT_FOUND, f"{agent} has no running desktop.", f"See `{COMMAND} desktops list`.")
        await self._prompts.ask(questions.close_desktop(agent))
        await self.close(agent)

    async def close(self, agent: str) -> None:
        if any(each.agent == agent for each in await self.all()):
            await self._desktops[agent].close()

    def take_over(self, agent: str) -> None:
        if desktop := self._desktops.get(agent):
            asked = desktop.gate.user_pause
            desktop.gate.set_user_pause(Pause("takeover", agent, asked.message if asked else None))

    def hand_back(self, agent: str) -> None:
        if desktop := self._desktops.get(agent):
            desktop.gate.set_user_pause(None)

    def keep_only(self, agent: str, policy: Policy | None) -> None:
        if desktop := self._desktops.get(agent):
            desktop.keep_only(policy)

    def stopped(self) -> Awaitable[list[bool]]:
        """The stops that have begun: for each desktop, whether its input is released once its workers are gone."""
        return asyncio.gather(*(asyncio.shield(each.stopping) for each in self._desktops.values() if each.stopping))

    def _follow(self) -> None:
        for desktop in self._desktops.values():
            if (desktop.gate.state, desktop.gate.cause) != (self._switch.state, self._switch.cause):
                desktop.follow(self._switch)

    def _cut_off(self, agent: str, error: DesktopError) -> None:
        if desktop := self._desktops.get(agent):
            desktop.cut_off(error)
