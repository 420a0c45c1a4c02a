"""Calling a tool, on either transport."""

from collections.abc import Mapping
from typing import Any

from agentic_desktop.clients.connection import Cancellation, Connection
from agentic_desktop.clients.mcp.replies import result_for
from agentic_desktop.clients.mcp.tools import TOOLS
from agentic_desktop.model.envelope import Reply
from agentic_desktop.model.errors import Code, DesktopError

# Some clients give up on a call that is silent for a minute.
PROGRESS_SECONDS = 2.0


def call_tool(
    connection: Connection, name: str, arguments: Mapping[str, Any], cancellation: Cancellation
) -> dict[str, Any]:
    try:
        if name not in TOOLS:
            raise DesktopError(Code.INVALID, f"There is no tool {name[:40]!r}.", f"Use {', '.join(TOOLS)}.")
        operation, resolved = TOOLS[name].resolve(arguments)
    except DesktopError as error:
        return result_for(None, Reply(ok=False, error=error.fault()))
    return result_for(operation, connection.call(operation, resolved, cancellation))
