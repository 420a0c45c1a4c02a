"""Carrying out what the user chooses in the control."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

from agentic_desktop.broker.access import OwnDesktops, Switch
from agentic_desktop.broker.approval import Prompts
from agentic_desktop.broker.approval.prompts import from_user, report_answer
from agentic_desktop.broker.calls.path import RequestPath
from agentic_desktop.broker.processes import ControlLink
from agentic_desktop.broker.state import Peer
from agentic_desktop.broker.storage import AuditLog
from agentic_desktop.model import control
from agentic_desktop.model.envelope import Request, timestamp
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.model.status import Approval, AuditEntry

# An open window is told of changes at most this often.
CHANGE_SECONDS = 0.3
_ACTIONS = {
    "enable": "Enable agent access",
    "share": "Share more displays",
    "takeover": "Take over from the agents",
    "start_desktop": "Start the agent's own desktop",
    "take_desktop": "Take over the agent's own desktop",
    "hand_back": "Hand the agent its desktop back",
    "resume": "Let agents go on",
    "disable": "Disable agent access",
    "stop_all": "Stop all agent activity",
    "emergency": "Stop with the emergency shortcut",
    "quit": "Quit and disable",
    "lock": "Stop, since the screen was locked",
    "suspend": "Stop, since the computer went to sleep",
    "logout": "Stop, since the session ended",
}


@dataclass
class ControlServer:
    _control: ControlLink
    _switch: Switch
    _own_desktops: OwnDesktops
    _prompts: Prompts
    _path: RequestPath
    _audit: AuditLog
    _background: set[asyncio.Task[None]] = field(default_factory=set)
    _announcing: asyncio.TimerHandle | None = None

    def run_in_background(self, work: Coroutine[Any, Any, None]) -> None:
        self._background.add(task := asyncio.create_task(work))
        task.add_done_callback(self._background.discard)

    async def close(self) -> None:
        for task in self._background:
            task.cancel()
        await asyncio.gather(*self._background, return_exceptions=True)

    def announce_change(self) -> None:
        def announce() -> None:
            self._announcing = None
            self._control.send(control.Changed())

        if self._announcing is None:
            self._announcing = asyncio.get_running_loop().call_later(CHANGE_SECONDS, announce)

    def handle(self, message: control.FromUser) -> None:
        match message:
            case control.AskToEnable():
                self.run_in_background(self._run_and_record("enable", self._switch.ask_to_enable))
            case control.AskToShare():
                self.run_in_background(self._run_and_record("share", self._switch.share_displays))
            case control.Resume(from_menu) if from_menu or self._switch.is_locked:
                self.run_in_background(self._run_and_record("resume", self._switch.ask_to_resume))
            case control.TakeOver(agent):
                self._own_desktops.take_over(agent)
                self.record("take_desktop", agent=agent)
            case control.HandBack(agent):
                self._own_desktops.hand_back(agent)
                self.record("hand_back", agent=agent)
            case control.Resume() if self._switch.resume():
                self.record("resume")
            case control.Command():
                self.run_in_background(self._run_command(message))
            case control.Answer():
                self._prompts.answered(message)
            case control.Stop(reason):
                self._switch.begin_stop(reason)
                self.record(reason)

    def record(
        self, event: str, outcome: str = "verified", approval: Approval | None = None, agent: str | None = None
    ) -> None:
        entry = AuditEntry(
            at=timestamp(),
            request=self._audit.next_request_id(),
            agent=agent,
            task=None,
            operation=f"control {event}",
            outcome=outcome,
            approval=approval,
            action=_ACTIONS[event],
        )
        self._audit.finish(None, entry)

    async def _run_command(self, command: control.Command) -> None:
        from_user.set(True)
        reply = await self._path.answer(Request(operation=command.operation, arguments=command.arguments), Peer(None))
        self._control.send(control.Outcome(command.id, reply))

    async def _run_and_record(self, event: str, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        answers: list[Approval] = []
        from_user.set(True)
        report_answer.set(answers.append)
        outcome = "verified"
        try:
            await work()
        except DesktopError as error:
            outcome = str(error.code)
        self.record(event, outcome, answers[-1] if answers else None)
