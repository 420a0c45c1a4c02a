"""The processes of an agent's own desktop: its sandbox, the workers in there, and its way to the network."""

import asyncio
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import msgspec

from agentic_desktop.broker.processes import children
from agentic_desktop.broker.processes.children import Child, Launcher
from agentic_desktop.broker.processes.supervisor import Supervisor
from agentic_desktop.model.envelope import Reply
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.locations import Locations
from agentic_desktop.model.product import NETWORK_MODULE, SANDBOX_MODULE, module_command
from agentic_desktop.own_desktop.address import Address, Request, runtime_folder
from agentic_desktop.sdk.adapter import Role
from agentic_desktop.system import spawning

# The others need no desktop, and run outside as for any agent.
_CONFINED: tuple[Role, ...] = ("desktop", "accessibility", "app_api", "browser")
_KILL_SECONDS, _RELEASE_SECONDS = 0.5, 2.0


class ConfinedSupervisor(Supervisor):
    def __init__(self, launch: Launcher, locations: Locations, agent: str):
        super().__init__(launch, runtime_folder() / "ledger")
        self.address = Address.of(locations, agent)
        self._arguments = str(locations.data), str(locations.runtime), agent
        self._network: tuple[tuple[str, ...], Child] | None = None
        self._pid: int | None = None

    async def start_sandbox(self, folders: tuple[str, ...]) -> None:
        """Start it unless it runs, and mount those of the folders that it lacks."""
        if not (await asyncio.to_thread(self.address.pid) and self.has_folders(folders)):
            command = module_command(SANDBOX_MODULE, *self._arguments, *folders)
            starter = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
            if not (printed := (await starter.communicate())[0]):
                raise DesktopError(Code.FAILED, "The agent's desktop did not start.", "See the layer's log.")
            if fault := msgspec.json.decode(printed, type=Reply).error:
                raise DesktopError.from_fault(fault)
        self._pid = await asyncio.to_thread(self.address.pid)

    def has_folders(self, folders: tuple[str, ...]) -> bool:
        mounted = self.address.mounted
        return not mounted.dead and not any(Path(folder).is_dir() for folder in set(folders) - mounted.served)

    async def open_network(self, origins: tuple[str, ...], public: bool) -> None:
        """Let the desktop reach exactly these, until `disconnect`."""
        reach = ("public" if public else "origins", *origins) if public or origins else ()
        if self._network and (self._network[0] != reach or self._network[1].exited.done()):
            await self._close_network()
        if reach and not self._network:
            proxy = await children.process(NETWORK_MODULE, os.environ, str(self.address.folder), *reach)()
            self._network = reach, proxy
            proxy.end.setblocking(False)
            await asyncio.get_running_loop().sock_recv(proxy.end, 1)

    def program_of(self, pid: int | None) -> str:
        """The sandbox numbers its processes by itself."""
        with suppress(OSError):
            return Path(f"/proc/{self._pid}/root/proc/{pid}/comm").read_text(errors="replace").strip()
        return ""

    def disconnect(self) -> None:
        super().disconnect()
        if self._network:
            self._network[1].kill()

    async def stop(self) -> bool:
        await self._close_network()
        released = await super().stop()
        self._pid = None  # Or each further stop would start a worker to try again, with access off.
        return released

    async def recover(self) -> None:
        """A program in there can freeze the display. The next worker then releases the input."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_RELEASE_SECONDS):
                await super().recover()

    async def _close_network(self) -> None:
        network, self._network = self._network, None
        if network:
            await network[1].finish(0)
            network[1].end.close()

    def _has_ledger(self) -> bool:
        return os.path.lexists(f"/proc/{self._pid}/root{self._ledger}")

    def _launcher(self, role: Role) -> Launcher:
        return self._launch_inside if role in _CONFINED else self._launch

    async def _launch_inside(self) -> Child:
        """The request cannot be taken back, so a cancelled launch ends the worker that it gets."""
        launching = asyncio.create_task(self._ask_for_worker())
        try:
            return await asyncio.shield(launching)
        except asyncio.CancelledError:
            with suppress(DesktopError):
                await (child := await launching).finish(0)
                child.end.close()
            raise

    async def _ask_for_worker(self) -> Child:
        ours, theirs = spawning.socket_pair()
        with theirs:
            pidfd = await asyncio.to_thread(self.address.ask, Request.WORKER, theirs.fileno())
        loop = asyncio.get_running_loop()
        exited = loop.create_future()

        def ended() -> None:
            if not exited.done():
                loop.remove_reader(pidfd)
                os.close(pidfd)
                exited.set_result(None)

        def kill() -> None:
            if sys.platform == "linux" and not exited.done():
                loop.call_later(_KILL_SECONDS, ended)  # Nothing in the sandbox may hold up a stop.
                with suppress(OSError):
                    signal.pidfd_send_signal(pidfd, signal.SIGKILL)

        loop.add_reader(pidfd, ended)
        return Child(ours, None, exited, kill)
