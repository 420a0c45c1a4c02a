"""The broker's implementation of `Layer`, which the commands that need no token are given."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from agentic_desktop.broker.access import Accounts, Adapters, Grants, OwnDesktops, Settings, Switch
from agentic_desktop.broker.approval import Approvals
from agentic_desktop.broker.processes import ControlLink, Supervisor
from agentic_desktop.broker.state import Tasks
from agentic_desktop.broker.storage import AgentRegistry, Grant
from agentic_desktop.broker.storage.store_check import check_store
from agentic_desktop.broker.user.records import Records
from agentic_desktop.broker.user.tasks import TaskCanceller
from agentic_desktop.model.config import Config
from agentic_desktop.model.control import OpenWindow, Page, StopReason
from agentic_desktop.model.desktop import Capability
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.product import COMMAND, DOCTOR_MODULE, module_command
from agentic_desktop.model.status import Status, Task
from agentic_desktop.operations.layer import offered_token


@dataclass
class UserSide:
    grants: Grants
    accounts: Accounts
    adapters: Adapters
    own_desktops: OwnDesktops
    records: Records
    status: Callable[[], Status]
    _switch: Switch
    _settings: Settings
    _approvals: Approvals
    _tasks: Tasks
    _canceller: TaskCanceller
    _control: ControlLink
    _supervisor: Supervisor
    _registry: AgentRegistry
    _store_path: Path

    @property
    def config(self) -> Config:
        return self._settings.config

    async def change_config(self, config: Config) -> None:
        await self._settings.change(config)

    async def show(self, page: Page) -> None:
        if not await self._control.ensure():
            raise DesktopError(Code.FAILED, self._control.absence, f"Run `{COMMAND} start` inside the desktop.")
        self._control.send(OpenWindow(page))

    async def ask_to_enable(self) -> None:
        await self._switch.ask_to_enable()

    async def ask_to_resume(self) -> None:
        await self._switch.ask_to_resume()

    async def until_enabled(self) -> None:
        grant = await self._own_desktops_grant()
        await (self.own_desktops.of(grant.agent).gate.until_open() if grant else self._switch.until_enabled())

    async def stop(self, reason: StopReason) -> None:
        await self._switch.stop(reason)

    async def wait_for_approval(self, approval: str) -> None:
        await self._approvals.wait_for(approval)

    async def probe(self) -> tuple[str, list[Capability]]:
        return await self._supervisor.probe()

    async def probe_for_caller(self) -> tuple[str, list[Capability]]:
        if grant := await self._own_desktops_grant():
            return await self.own_desktops.probe(grant)
        return await self.probe()

    async def _own_desktops_grant(self) -> Grant | None:
        """The caller's grant, if it is an agent with a desktop of its own."""
        with suppress(DesktopError):
            if (grant := await self._registry.authenticate(offered_token.get())).policy.has_own_desktop:
                return grant
        return None

    async def check_libraries(self) -> Capability:
        command = module_command(DOCTOR_MODULE, "libraries")
        check = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
        return msgspec.json.decode((await check.communicate())[0], type=Capability)

    async def check_store(self) -> Capability:
        return await asyncio.to_thread(check_store, self._store_path)

    async def tasks(self, limit: int) -> list[Task]:
        return await self._tasks.latest(limit)

    async def task(self, task: str) -> Task:
        return await self._tasks.get(task)

    async def cancel_task(self, task: str) -> Task:
        return await self._canceller.cancel(task.lower())
