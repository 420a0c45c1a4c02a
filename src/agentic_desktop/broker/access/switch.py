"""Enabling, stopping and resuming agent access. Nothing else changes the gate's state."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from agentic_desktop.broker.access.own_desktops import OwnDesktops
from agentic_desktop.broker.approval import Prompts, questions
from agentic_desktop.broker.processes import ControlLink, Supervisor
from agentic_desktop.broker.state import Gate, Lease
from agentic_desktop.broker.storage import AgentRegistry
from agentic_desktop.model.control import FINAL_REASONS, StopReason
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.product import COMMAND
from agentic_desktop.model.status import Pause, State

log = logging.getLogger(__name__)

_CAUSES: dict[StopReason, str] = {
    "disable": "It was disabled.",
    "stop_all": "All agent activity was stopped.",
    "emergency": "The user pressed the emergency shortcut.",
    "quit": "The layer was told to quit.",
    "lock": "The screen was locked.",
    "suspend": "The computer went to sleep.",
    "logout": "The session is ending.",
}
_AFTER_A_CRASH = "Nothing is left held. Enable again. If it happens often, report it with the layer's log."
_WITHOUT_CONTROL = f"Agents have no access while the control is not shown. Run `{COMMAND} start` inside the desktop."


@dataclass
class Switch:
    _gate: Gate
    _lease: Lease
    _supervisor: Supervisor
    _control: ControlLink
    _prompts: Prompts
    _registry: AgentRegistry
    _own_desktops: OwnDesktops
    _works_while_locked: Callable[[], bool]

    def __post_init__(self) -> None:
        self.quitting = asyncio.Event()
        self._enabling: asyncio.Task[DesktopError | None] | None = None
        self._waiters = 0
        self._consented = False
        self._stopping: asyncio.Task[None] | None = None
        # Set if the stop is to end in Blocked.
        self._remedy: str | None = None
        self.on_stopped: Callable[[float], None] = lambda _: None
        self._supervisor.on_desktop_lost = lambda: self.block("The desktop worker ended or hung.", _AFTER_A_CRASH)
        self._supervisor.on_revoked = self._leave_users_desktop
        # While only the user's desktop is closed: the end of its workers, and their start at Resume.
        self._locking: asyncio.Task[bool] | None = None
        self._unlocking: asyncio.Task[None] | None = None
        self.on_locked: Callable[[], None] = lambda: None

    @property
    def is_locked(self) -> bool:
        """Whether only agents with their own desktop go on."""
        return self._gate.user_pause is not None and self._gate.user_pause.kind == "locked"

    async def ask_to_enable(self) -> None:
        """Concurrent callers share one prompt, which closes when the last of them gives up."""
        if self.quitting.is_set():
            raise self._gate.refusal()
        await self._control.ensure()
        await self.stopped()
        if self.is_locked:
            await self.ask_to_resume()
        if self._gate.state is State.ENABLED:
            return
        if self._control.present is None:
            self.block(self._control.absence)
            raise self._gate.refusal()
        if self._enabling is None:
            self._prompts.require_free()
            self._consented = False
            self._gate.close(State.ENABLING, "The user has been asked.")
            self._enabling = asyncio.create_task(self._enable(self._control.present.emergency_shortcut))
        attempt = self._enabling
        self._waiters += 1
        try:
            await asyncio.wait([attempt])
        finally:
            self._waiters -= 1
            if not self._waiters and self._enabling is attempt and not self._consented:
                self.revoke("Nobody answered the prompt to enable it.")
        if failure := (self._gate.refusal() if attempt.cancelled() else attempt.result()):
            await self.stopped()
            raise failure

    async def until_enabled(self) -> None:
        await self._gate.until_open()

    async def ask_to_resume(self) -> None:
        self._gate.admit()
        if pause := self._gate.user_pause:
            await self._prompts.ask(questions.RESUME)
            if self._gate.user_pause is pause and self.is_locked:
                self._unlocking = self._unlocking or asyncio.create_task(self._unlock())
                await asyncio.wait([self._unlocking])
                self._gate.admit()
                self._gate.require_no_user_pause()
            elif self._gate.user_pause is pause:
                self.resume()

    def resume(self) -> bool:
        """End a takeover or a handover. Returns whether there was one."""
        if was_paused := self._gate.user_pause is not None:
            self._gate.set_user_pause(None)
        return was_paused

    def begin_stop(self, reason: StopReason) -> None:
        (self._leave_users_desktop if reason == "lock" else self.revoke)(_CAUSES[reason])
        if reason != "disable":
            self._prompts.refuse()
        if reason in FINAL_REASONS:
            self.quitting.set()

    async def stop(self, reason: StopReason) -> None:
        self.begin_stop(reason)
        await self.stopped()
        await self._lease.until_released()  # So that the stop's report has the action that it cut short.

    async def share_displays(self) -> None:
        generation = self._gate.admit()
        async with self._prompts.agents_paused():
            await self._supervisor.ask_desktop(lambda session: session.share_displays(), generation)

    def block(self, cause: str, remedy: str = _WITHOUT_CONTROL) -> None:
        self.revoke(cause, remedy)

    def revoke(self, cause: str, remedy: str | None = None) -> None:
        """Close the gate before returning. The rest of a stop follows, and `stopped` waits for it."""
        self._remedy = remedy
        if self._gate.state in (State.DISABLED, State.BLOCKED):
            self._set_off_state(cause)
            return
        log.info("Stopping: %s", cause)
        self._gate.close(State.STOPPING, cause)
        if self._stopping is None:
            self._supervisor.disconnect()
            attempt, self._enabling = self._enabling, None
            if attempt:
                attempt.cancel()
            if self._unlocking:
                self._unlocking.cancel()
            self._stopping = asyncio.create_task(self._finish_stop(attempt))

    def follow_settings(self) -> None:
        if self.is_locked and not self._works_while_locked():
            self.revoke(_CAUSES["lock"])

    def _leave_users_desktop(self, cause: str) -> None:
        """End access, except on agents' own desktops if the user has chosen that and one is in use."""
        goes_on = self._gate.state is State.ENABLED and self._works_while_locked() and self._own_desktops.are_in_use
        if self._unlocking or not goes_on:
            self.revoke(cause)
        elif not self.is_locked:
            log.info("Closing the user's desktop: %s", cause)
            self._gate.set_user_pause(Pause("locked", message=cause))
            self._supervisor.disconnect()
            self.on_locked()
            self._locking = asyncio.create_task(self._supervisor.stop())

    async def _unlock(self) -> None:
        try:
            if self._locking:
                await asyncio.wait([self._locking])
            await self._supervisor.start(self._gate.generation)
            self.resume()
        except DesktopError as error:
            self._unlocking = None
            self.revoke(error.message)
        finally:
            self._unlocking = None

    async def stopped(self) -> None:
        while self._stopping:
            await asyncio.wait([self._stopping])

    async def _enable(self, shortcut: str | None) -> DesktopError | None:
        try:
            await self._prompts.ask(questions.enable(await self._registry.all(), shortcut))
            self._consented = True
            self._gate.close(State.ENABLING, "The desktop is being checked, and may ask for consent.")
            await self._supervisor.start(self._gate.generation + 1)
        except DesktopError as error:
            self._enabling = None
            if error.code in (Code.DENIED, Code.BUSY):
                self.revoke(error.message)
                return error
            self.block(error.message, error.hint)
            return DesktopError(Code.DISABLED, f"Agent access is blocked. {error.message}", error.hint)
        self._enabling = None
        self._gate.open()
        log.info("Enabled, generation %d.", self._gate.generation)
        return None

    async def _finish_stop(self, attempt: asyncio.Task[DesktopError | None] | None) -> None:
        began, own_stops = time.monotonic(), self._own_desktops.stopped()
        try:
            if unfinished := [task for task in (attempt, self._locking, self._unlocking) if task]:
                await asyncio.wait(unfinished)
            self._locking = self._unlocking = None
            released = all([await self._supervisor.stop(), *await own_stops])
            if attempt is None:
                self.on_stopped(time.monotonic() - began if released else math.inf)
        finally:
            self._stopping = None
            self._set_off_state(self._gate.cause or "")

    def _set_off_state(self, cause: str) -> None:
        if self._control.present is None:
            self._gate.close(State.BLOCKED, self._control.absence, _WITHOUT_CONTROL)
        else:
            self._gate.close(State.BLOCKED if self._remedy else State.DISABLED, cause, self._remedy)
