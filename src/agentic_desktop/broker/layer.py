"""The human's side of the broker: what the ungated commands and the control's buttons do."""

import asyncio
import os

import msgspec

from agentic_desktop.broker import questions
from agentic_desktop.broker.adapters import Adapters
from agentic_desktop.broker.core import Core
from agentic_desktop.broker.grants import Grants
from agentic_desktop.broker.records import Records
from agentic_desktop.broker.store import Store
from agentic_desktop.broker.switch import Switch
from agentic_desktop.broker.tasks import cancelled
from agentic_desktop.model.config import Config
from agentic_desktop.model.control import FINAL_REASONS, OpenWindow, Page, StopReason
from agentic_desktop.model.desktop import Capability
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.product import COMMAND, DOCTOR_MODULE, VERSION, module_command
from agentic_desktop.model.status import State, Status, Task

_CAUSES: dict[StopReason, str] = {
    "disable": "It was disabled.",
    "stop_all": "All agent activity was stopped.",
    "emergency": "The human pressed the emergency shortcut.",
    "quit": "The layer was told to quit.",
    "lock": "The screen was locked.",
    "suspend": "The computer went to sleep.",
    "logout": "The session is ending.",
}


class HumanSide:
    def __init__(self, core: Core, switch: Switch, store: Store):
        self._core = core
        self._switch = switch
        self.grants = Grants(core, store)
        self.records = Records(core)
        self.accounts = core.accounts
        self.adapters = Adapters(core, switch, store)
        self.quitting = asyncio.Event()

    @property
    def config(self) -> Config:
        return self._core.settings.config

    async def change_config(self, config: Config) -> None:
        await self._core.settings.change(config)

    def status(self) -> Status:
        gate, present = self._core.gate, self._core.control.present
        return Status(
            state=gate.state,
            cause=gate.cause,
            paused=gate.pause is not None,
            pid=os.getpid(),
            version=VERSION,
            generation=gate.generation,
            backend=self._core.supervisor.backend,
            control=present.face if present else None,
            emergency_shortcut=present.emergency_shortcut if present else None,
            active=self._core.tasks.activity,
            unshared_displays=self._core.supervisor.unshared_displays,
            notice=present.notice if present else None,
            pause=gate.pause,
            resume_shortcut=present.resume_shortcut if present else None,
            remedy=None if (gate.remedy or "") in (gate.cause or "") else gate.remedy,
            last_stop=None if gate.state is State.ENABLED else self._core.stops.report(),
        )

    async def show(self, page: Page) -> None:
        if not await self._core.control.ensure():
            raise DesktopError(Code.FAILED, self._core.control.absence, f"Run `{COMMAND} start` inside the desktop.")
        self._core.control.send(OpenWindow(page))

    async def ask_to_enable(self) -> None:
        if self.quitting.is_set():
            raise self._core.gate.refusal()
        await self._switch.ask_to_enable()

    async def ask_to_resume(self) -> None:
        gate = self._core.gate
        gate.admit()
        if held := gate.held:
            await self._core.prompts.ask(questions.RESUME)
            if gate.held is held:
                self.resume()

    def resume(self) -> None:
        self._core.gate.hold(None)

    async def until_enabled(self) -> None:
        await self._core.gate.until_open()

    async def approval(self, approval: str) -> None:
        await self._core.approvals.answer_to(approval)

    def begin_shut(self, reason: StopReason) -> None:
        self._switch.revoke(_CAUSES[reason])
        if reason != "disable":
            self._core.prompts.refuse()
        if reason in FINAL_REASONS:
            self.quitting.set()

    async def shut(self, reason: StopReason) -> None:
        self.begin_shut(reason)
        await self._switch.stopped()
        await self._core.lease.vacated()  # So that the stop's report has the action that it cut short.

    async def probe(self) -> tuple[str, list[Capability]]:
        return await self._core.supervisor.probe()

    async def check_libraries(self) -> Capability:
        command = module_command(DOCTOR_MODULE, "libraries")
        check = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
        return msgspec.json.decode((await check.communicate())[0], type=Capability)

    async def tasks(self, limit: int) -> list[Task]:
        return await self._core.tasks.latest(limit)

    async def task(self, task: str) -> Task:
        return await self._core.tasks.get(task)

    async def cancel_task(self, task: str) -> Task:
        task, tasks = task.lower(), self._core.tasks
        if agent := tasks.owner(task):
            tasks.finish(agent, "cancelled")
            self._core.health.count("corrections")
            if not self._core.calls.interrupt(agent, cancelled(task)):
                tasks.announce_later(agent, task)
            await self._core.lease.vacated(agent)
        found = await tasks.get(task)
        if found.state == "running":
            raise DesktopError(Code.NOT_FOUND, f"{task} runs in another desktop session.", "Cancel it there.")
        return found
