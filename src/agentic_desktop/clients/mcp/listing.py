"""The list of tools, which has those that the agent's grant can use."""

from typing import Any

from agentic_desktop.clients.connection import Connection, result_of
from agentic_desktop.clients.mcp.tools import TOOLS, Tool
from agentic_desktop.model.policies import Permission
from agentic_desktop.operations.catalog import OPERATIONS

_WHOAMI = OPERATIONS["agents whoami"]
_EVERY = frozenset(Permission)


class ToolList:
    """For one client. While its grant is unknown, as when the layer is not running, it has every tool."""

    def __init__(self, connection: Connection):
        self._connection = connection
        self._listed: frozenset[Permission] | None = None

    def tools(self) -> list[dict[str, Any]]:
        self._listed = permissions = self._permissions()
        usable = (tool.limited_to(permissions) for tool in TOOLS.values())
        return [_describe(tool, permissions) for tool in usable if tool.actions]

    def has_changed(self) -> bool:
        """Whether the client's list is out of date. It says so once."""
        if changed := self._listed is not None and self._permissions() != self._listed:
            self._listed = None
        return changed

    def _permissions(self) -> frozenset[Permission]:
        reply = self._connection.call(_WHOAMI, {"timeout": 2})
        if reply.error:
            return _EVERY if self._listed is None else self._listed
        return frozenset(result_of(_WHOAMI, reply).agent.permissions)


def _describe(tool: Tool, permissions: frozenset[Permission]) -> dict[str, Any]:
    description = tool.description
    if tool.name == "ask" and (others := [each for each in Permission if each not in permissions]):
        description += f" To `allow`, with more tools: {', '.join(others)}."
    # By the protocol's defaults a tool changes things, may destroy them, and deals with an open world.
    hints = {"readOnlyHint": tool.read_only}
    hints |= {} if tool.read_only or tool.changes_things else {"destructiveHint": False}
    hints |= {} if tool.is_open_world else {"openWorldHint": False}
    return {"name": tool.name, "description": description, "inputSchema": tool.schema, "annotations": hints}
