"""The calls that are under way, and the events that interrupt them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from agentic_desktop.broker.processes import Supervisor
from agentic_desktop.broker.state.call import Call, Peer
from agentic_desktop.broker.state.gate import Gate
from agentic_desktop.broker.state.lease import Lease
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import CONNECTOR_PERMISSIONS
from agentic_desktop.operations.declaration import Effect


class RunningCalls:
    def __init__(self, supervisor: Supervisor):
        # Each desktop's lease, by its gate.
        self.leases: dict[Gate | None, Lease] = {}
        self._supervisor = supervisor
        self._calls: set[Call] = set()
        self.on_end: Callable[[Call], None] = lambda _: None
        self.on_cut_off: Callable[[str, DesktopError], None] = lambda *_: None

    def __iter__(self) -> Iterator[Call]:
        return iter(self._calls)

    @property
    def admitted(self) -> list[Call]:
        """The calls that have passed the gate."""
        return [call for call in self._calls if call.generation is not None]

    @contextmanager
    def including(self, call: Call) -> Iterator[None]:
        self._calls.add(call)
        try:
            yield
        finally:
            self._calls.discard(call)
            self.on_end(call)

    def interrupt(self, agent: str, error: DesktopError) -> bool:
        """End an agent's calls, its holds and its browser. Returns whether any call was running."""
        running = [call for call in self._calls if call.agent == agent]
        self.end(agent, running, error)
        return bool(running)

    def end(self, agent: str, calls: list[Call], error: DesktopError) -> None:
        """End these calls of an agent, its holds and its browser."""
        for call in calls:
            call.work.interrupt(error)
        for lease in self.leases.values():
            lease.revoke(error, agent)
        self._supervisor.close_browser(agent)
        self.on_cut_off(agent, error)

    async def until_released(self, agent: str) -> None:
        for lease in list(self.leases.values()):
            await lease.until_released(agent)

    def interrupt_behind(self, gate: Gate, error: DesktopError) -> None:
        """End the work on one desktop."""
        self.leases[gate].revoke(error)
        for call in self.admitted:
            if call.gate is gate and call.operation.needs:
                call.work.interrupt(error)

    def interrupt_for_closed_app(self) -> None:
        error = DesktopError(Code.DENIED, "The user has just closed an application to all agents.", "Look again.")
        for call in self.admitted:
            if call.operation.needs and call.authorization.permission not in CONNECTOR_PERMISSIONS:
                call.work.interrupt(error)
        for lease in self.leases.values():
            lease.revoke(error)

    def disconnected(self, peer: Peer) -> None:
        peer.gone = True
        for call in self._calls:
            if call.peer is peer:
                cancel_if_orphaned(call)
        for lease in self.leases.values():
            lease.disconnected(peer)


def cancel_if_orphaned(call: Call) -> None:
    """A command that narrows access or only reports is finished even if its client has left."""
    if call.peer.gone and call.operation.effect not in (Effect.NARROW, Effect.REPORT):
        error = DesktopError(Code.CANCELLED, "The client disconnected during the call.", "Keep the connection open.")
        call.work.interrupt(error)
