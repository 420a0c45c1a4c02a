"""Stopping the layer in each of this user's desktop sessions."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import psutil

from agentic_desktop.clients.connection import Connection
from agentic_desktop.clients.lifecycle import HANDOVER_SECONDS, wait_for_exit
from agentic_desktop.model.envelope import Reply
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.locations import HOME_VARIABLE, Locations
from agentic_desktop.model.product import BROKER_MODULE, COMMAND, CONTROL_MODULE, DISTRIBUTION, WORKER_MODULE
from agentic_desktop.operations.catalog import OPERATIONS

_PACKAGE = "agentic_desktop"
_SERVERS = {("mcp", "serve"), ("http", "serve")}


def is_running_here() -> bool:
    return Connection(os.environ, one_shot=True).call(OPERATIONS["status"], {}).ok


def disable() -> None:
    list(_call_each_broker("disable"))


def stop(with_servers: bool) -> None:
    """End the layer's processes. The MCP and HTTP servers can stay: they have no access, and clients need them."""
    for reply in _call_each_broker("quit"):
        if reply.ok:
            wait_for_exit(reply.data["pid"])
    # A control starts another broker when it loses one, so each round looks afresh.
    endings = [psutil.Process.terminate, psutil.Process.kill, psutil.Process.kill]
    while left := _processes(with_servers):
        if not endings:
            hint = "Log out, log in, and try again."
            raise DesktopError(Code.FAILED, f"The layer's process {left[0].pid} does not end.", hint)
        end = endings.pop(0)
        for process in left:
            with suppress(psutil.NoSuchProcess):
                end(process)
        for process in left:
            wait_for_exit(process.pid)


def _call_each_broker(operation: str) -> Iterator[Reply]:
    sockets = Locations.of(os.environ).runtime.glob("*.sock")
    # A Wayland display's name is taken as the session's, so it can name any of them.
    for session in [{"WAYLAND_DISPLAY": socket.stem} for socket in sockets] or [{}]:
        connection = Connection({**os.environ, **session}, one_shot=True)
        yield connection.call(OPERATIONS[operation], {"timeout": HANDOVER_SECONDS})


def _processes(with_servers: bool) -> list[psutil.Process]:
    """The layer's processes that use the same files as we do. Applications that it launched are left out."""
    found, user, data = [], psutil.Process().username(), Locations.of(os.environ).data
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if _is_ours(process.cmdline(), with_servers) and process.username() == user:
                environ = process.environ()
                is_default = not environ.get(HOME_VARIABLE)
                if Locations.of(environ).data == data and not (is_default and _has_other_home(environ)):
                    found.append(process)
    return found


def _has_other_home(environ: dict[str, str]) -> bool:
    return any(environ.get(name) != os.environ.get(name) for name in ("HOME", "XDG_DATA_HOME"))


def _is_ours(words: list[str], with_servers: bool) -> bool:
    module = words[3] if words[1:3] == ["-P", "-m"] and words[3:] else ""
    if module in (BROKER_MODULE, CONTROL_MODULE, WORKER_MODULE):
        return True
    is_cli = module == _PACKAGE or (len(words) > 1 and Path(words[1]).stem in (COMMAND, DISTRIBUTION))
    is_server = is_cli and not _SERVERS.isdisjoint(pairwise(words))
    return with_servers and (is_server or module.startswith(f"{_PACKAGE}.platforms."))
