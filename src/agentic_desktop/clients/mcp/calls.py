"""Calling a tool, on either transport."""

import re
from collections.abc import Mapping
from typing import Any

from agentic_desktop.clients import rivals
from agentic_desktop.clients.connection import Cancellation, Connection
from agentic_desktop.clients.mcp.replies import result_for
from agentic_desktop.clients.mcp.tools import TOOLS
from agentic_desktop.model.envelope import Reply
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.product import COMMAND

# Some clients give up on a call that is silent for a minute.
PROGRESS_SECONDS = 2.0


def call_tool(
    connection: Connection, name: str, arguments: Mapping[str, Any], cancellation: Cancellation, agent: str = ""
) -> dict[str, Any]:
    """`agent` is the name that the server was started with. The broker cannot know it of one that is not added."""
    try:
        if name not in TOOLS:
            ours = rivals.ours_for(name)
            hint = f"Use {_as_tools(ours) if ours else ', '.join(TOOLS)}."
            raise DesktopError(Code.INVALID, f"There is no tool {name[:40]!r}.", hint)
        operation, resolved = TOOLS[name].resolve(arguments)
    except DesktopError as error:
        return result_for(None, Reply(ok=False, error=error.fault()))
    reply = connection.call(operation, resolved, cancellation)
    if agent and reply.error and reply.error.code == Code.DENIED and "agents add NAME" in reply.error.hint:
        adding = f"{COMMAND} agents add {agent} --policy desktop --other-apps ask"
        reply.error.hint = f"Tell the user to run `{adding}`, and to allow it."
    return result_for(operation, reply)


def _as_tools(commands: str) -> str:
    """The tools and actions for the command lines in a text."""
    tools = {each.name: (tool.name, action) for tool in TOOLS.values() for action, each in tool.actions.items()}
    lines = re.findall(r"`([^`]+)`", commands)
    named = dict.fromkeys(tools[name] for line in lines for name in tools if f"{line} ".startswith(f"{name} "))
    return " or ".join(f"`{tool}`{action and f' with the action `{action}`'}" for tool, action in named) or commands
