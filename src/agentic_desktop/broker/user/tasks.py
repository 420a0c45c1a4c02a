"""Cancelling an agent's task."""

from dataclasses import dataclass

from agentic_desktop.broker.state import RunningCalls, Tasks
from agentic_desktop.broker.state.tasks import cancelled
from agentic_desktop.broker.storage import HealthCounts
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.status import Task


@dataclass
class TaskCanceller:
    _tasks: Tasks
    _calls: RunningCalls
    _health: HealthCounts

    async def cancel(self, task: str) -> Task:
        if agent := self._tasks.owner(task):
            self._tasks.finish(agent, "cancelled")
            self._health.count("corrections")
            if not self._calls.interrupt(agent, cancelled(task)):
                self._tasks.report_cancellation_later(agent, task)
            await self._calls.until_released(agent)
        found = await self._tasks.get(task)
        if found.state == "running":
            raise DesktopError(Code.NOT_FOUND, f"{task} runs in another desktop session.", "Cancel it there.")
        return found
