"""The calls that are under way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from agentic_desktop.broker.call import Call
from agentic_desktop.broker.lease import Lease
from agentic_desktop.broker.supervisor import Supervisor
from agentic_desktop.model.errors import DesktopError


class RunningCalls:
    def __init__(self, lease: Lease, supervisor: Supervisor):
        self._lease = lease
        self._supervisor = supervisor
        self._calls: set[Call] = set()
        self.on_end: Callable[[Call], None] = lambda _: None

    def __iter__(self) -> Iterator[Call]:
        return iter(self._calls)

    @contextmanager
    def including(self, call: Call) -> Iterator[None]:
        self._calls.add(call)
        try:
            yield
        finally:
            self._calls.discard(call)
            self.on_end(call)

    def interrupt(self, agent: str, error: DesktopError) -> bool:
        """End its calls, its holds and its browser, and say whether any call was running."""
        running = [call for call in self._calls if call.agent == agent]
        self.end(agent, running, error)
        return bool(running)

    def end(self, agent: str, calls: list[Call], error: DesktopError) -> None:
        """End these of its calls, its holds and its browser."""
        for call in calls:
            call.interrupt(error)
        self._lease.take_back(error, agent)
        self._supervisor.close_browser(agent)
