"""Serving the control: keeping it up to date, and doing what the human chooses there."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from agentic_desktop.broker.call import Peer
from agentic_desktop.broker.core import Core
from agentic_desktop.broker.layer import HumanSide
from agentic_desktop.broker.path import RequestPath
from agentic_desktop.broker.prompts import answers, from_human
from agentic_desktop.broker.switch import Switch
from agentic_desktop.model import control
from agentic_desktop.model.envelope import Request, timestamp
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.model.status import Approval, AuditEntry

# An open window hears of changes at most this often.
CHANGE_SECONDS = 0.3
_ACTIONS = {
    "enable": "Enable agent access",
    "share": "Share more displays",
    "takeover": "Take over from the agents",
    "resume": "Let agents go on",
    "disable": "Disable agent access",
    "stop_all": "Stop all agent activity",
    "emergency": "Stop with the emergency shortcut",
    "quit": "Quit and disable",
    "lock": "Stop, since the screen was locked",
    "suspend": "Stop, since the computer went to sleep",
    "logout": "Stop, since the session ended",
}


class Desk:
    def __init__(self, core: Core, layer: HumanSide, switch: Switch, path: RequestPath):
        self._core = core
        self._layer = layer
        self._switch = switch
        self._path = path
        self._errands: set[asyncio.Task[None]] = set()
        self._announcing: asyncio.TimerHandle | None = None
        core.gate.on_change.append(self.show_status)
        core.settings.on_change.append(self.show_status)
        core.supervisor.on_change = core.tasks.on_activity = self.show_status
        core.audit.on_change = self._announce_change
        core.takeover.on_takeover = self._taken_over
        core.control.on_human = self._human_said

    def show_status(self) -> None:
        core = self._core
        core.control.send(control.Show(self._layer.status(), core.supervisor.trusted_pids, core.settings.config))
        core.takeover.wake()

    def run_errand(self, work: Coroutine[Any, Any, None]) -> None:
        errand = asyncio.create_task(work)
        self._errands.add(errand)
        errand.add_done_callback(self._errands.discard)

    async def close(self) -> None:
        for errand in self._errands:
            errand.cancel()
        await asyncio.gather(*self._errands, return_exceptions=True)

    def _announce_change(self) -> None:
        def announce() -> None:
            self._announcing = None
            self._core.control.send(control.Changed())

        if self._announcing is None:
            self._announcing = asyncio.get_running_loop().call_later(CHANGE_SECONDS, announce)

    def _taken_over(self) -> None:
        self._core.health.count("corrections")
        self._record("control takeover")

    def _human_said(self, message: control.FromHuman) -> None:
        match message:
            case control.AskToEnable():
                self.run_errand(self._recorded("control enable", self._layer.ask_to_enable))
            case control.AskToShare():
                self.run_errand(self._recorded("control share", self._switch.share_displays))
            case control.Resume(from_menu=True):
                self.run_errand(self._recorded("control resume", self._layer.ask_to_resume))
            case control.Resume() if self._core.gate.held:
                self._layer.resume()
                self._record("control resume")
            case control.Command():
                self.run_errand(self._obey(message))
            case control.Answer():
                self._core.prompts.answered(message)
            case control.Stop(reason):
                self._layer.begin_shut(reason)
                self._record(f"control {reason}")

    async def _obey(self, command: control.Command) -> None:
        from_human.set(True)
        reply = await self._path.answer(Request(operation=command.operation, arguments=command.arguments), Peer(None))
        self._core.control.send(control.Outcome(command.id, reply))

    async def _recorded(self, operation: str, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        heard: list[Approval] = []
        from_human.set(True)
        answers.set(heard.append)
        outcome = "verified"
        try:
            await work()
        except DesktopError as error:
            outcome = str(error.code)
        self._record(operation, outcome, heard[-1] if heard else None)

    def _record(self, operation: str, outcome: str = "verified", approval: Approval | None = None) -> None:
        entry = partial(AuditEntry, at=timestamp(), request=self._path.next_id(), agent=None, task=None)
        action = _ACTIONS[operation.removeprefix("control ")]
        self._core.audit.finish(None, entry(operation=operation, outcome=outcome, approval=approval, action=action))
