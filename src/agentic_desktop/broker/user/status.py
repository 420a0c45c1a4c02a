"""The layer's status, for `status` and for the control."""

import os
from dataclasses import dataclass

from agentic_desktop.broker.access import OwnDesktops, Settings
from agentic_desktop.broker.processes import ControlLink, Supervisor
from agentic_desktop.broker.state import Gate, StopHistory, Tasks
from agentic_desktop.model.control import Show
from agentic_desktop.model.product import VERSION
from agentic_desktop.model.status import State, Status


@dataclass
class StatusReporter:
    _gate: Gate
    _control: ControlLink
    _supervisor: Supervisor
    _tasks: Tasks
    _stops: StopHistory
    _settings: Settings
    _own_desktops: OwnDesktops

    def current(self) -> Status:
        gate, present = self._gate, self._control.present
        return Status(
            state=gate.state,
            cause=gate.cause,
            paused=gate.pause is not None,
            pid=os.getpid(),
            version=VERSION,
            generation=gate.generation,
            backend=self._supervisor.backend,
            control=present.face if present else None,
            emergency_shortcut=present.emergency_shortcut if present else None,
            active=self._tasks.activity,
            unshared_displays=self._supervisor.unshared_displays,
            notice=present.notice if present else None,
            pause=gate.pause,
            resume_shortcut=present.resume_shortcut if present else None,
            remedy=None if (gate.remedy or "") in (gate.cause or "") else gate.remedy,
            last_stop=None if gate.state is State.ENABLED else self._stops.report(),
            own_desktops=self._own_desktops.statuses(),
        )

    def send_to_control(self) -> None:
        self._control.send(Show(self.current(), self._supervisor.trusted_pids, self._settings.config))
