"""Starting the control and the workers, each with a channel that has no address.

It is a socket pair: unlike a pipe, a socket cannot be opened again through /proc by another process.
"""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from agentic_desktop.model.locations import without_agent_identity
from agentic_desktop.model.product import module_command
from agentic_desktop.system import spawning


@dataclass
class Child:
    end: socket.socket
    pid: int | None
    exited: asyncio.Future[Any]
    kill: Callable[[], object]

    async def finish(self, timeout: float) -> None:
        """Wait for it to exit, and kill it if it does not, or if the wait is cancelled."""
        try:
            await asyncio.wait([self.exited], timeout=timeout)
        finally:
            if not self.exited.done():
                self.kill()
                await asyncio.wait([self.exited])


Launcher = Callable[[], Awaitable[Child]]


def process(module: str, environ: Mapping[str, str], *arguments: str) -> Launcher:
    inherited = without_agent_identity(environ)

    async def launch() -> Child:
        ours, theirs = spawning.socket_pair()
        with theirs:
            started = await spawning.start_child(module_command(module, *arguments), inherited, theirs)

        def kill() -> None:
            if started.returncode is None:
                with suppress(ProcessLookupError):
                    spawning.kill(started)

        return Child(ours, started.pid, asyncio.ensure_future(started.wait()), kill)

    return launch


def coroutine(run: Callable[[socket.socket], Coroutine[Any, Any, None]]) -> Launcher:
    """A child inside this process, for whoever embeds a broker of their own."""

    async def launch() -> Child:
        ours, theirs = spawning.socket_pair()
        task = asyncio.create_task(run(theirs))
        return Child(ours, None, task, task.cancel)

    return launch
