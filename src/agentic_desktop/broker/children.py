"""Starting the control and the workers, each with a channel that has no address."""

import asyncio
import os
import signal
import socket
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from agentic_desktop.model.locations import AGENT_VARIABLE, TOKEN_VARIABLE
from agentic_desktop.model.product import module_command


@dataclass
class Child:
    end: socket.socket
    pid: int | None
    exited: asyncio.Future[Any]
    kill: Callable[[], object]

    async def finish(self, patience: float) -> None:
        """Wait for it to leave by itself, and kill it if it does not."""
        await asyncio.wait([self.exited], timeout=patience)
        if not self.exited.done():
            self.kill()
            await asyncio.wait([self.exited])


Launcher = Callable[[], Awaitable[Child]]


def process(module: str, environ: Mapping[str, str], *arguments: str) -> Launcher:
    # Whoever started the broker may have been an agent, whose identity must not reach launched programs.
    inherited = {name: value for name, value in environ.items() if name not in (AGENT_VARIABLE, TOKEN_VARIABLE)}

    async def launch() -> Child:
        # Unlike a pipe, a socket cannot be opened again through /proc by another process.
        ours, theirs = socket.socketpair()
        with theirs:
            started = await asyncio.create_subprocess_exec(
                *module_command(module, *arguments), stdin=theirs.fileno(), env=inherited, start_new_session=True
            )

        def kill() -> None:
            if started.returncode is None:
                with suppress(ProcessLookupError):
                    os.kill(started.pid, signal.SIGKILL)

        return Child(ours, started.pid, asyncio.ensure_future(started.wait()), kill)

    return launch


def coroutine(run: Callable[[socket.socket], Coroutine[Any, Any, None]]) -> Launcher:
    """A child inside this process, for whoever embeds a broker of their own."""

    async def launch() -> Child:
        ours, theirs = socket.socketpair()
        task = asyncio.create_task(run(theirs))
        return Child(ours, None, task, task.cancel)

    return launch
