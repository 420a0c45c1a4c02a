"""The list of tools, which has those that the agent's grant can use."""

from typing import Any, NamedTuple

from agentic_desktop.clients.connection import Connection, result_of
from agentic_desktop.clients.mcp.tools import TOOLS, Tool
from agentic_desktop.model.locations import OWN_HOME
from agentic_desktop.model.policies import Permission, Policy
from agentic_desktop.operations.catalog import OPERATIONS

_WHOAMI = OPERATIONS["agents whoami"]


class _Grant(NamedTuple):
    permissions: frozenset[Permission] = frozenset(Permission)
    # What the model must know of a desktop of its own.
    own_desktop: str = ""


class ToolList:
    """For one client. While its grant is unknown, as when the layer is not running, it has every tool."""

    def __init__(self, connection: Connection):
        self._connection = connection
        self._listed: _Grant | None = None

    def tools(self) -> list[dict[str, Any]]:
        self._listed = grant = self._grant()
        usable = (tool.limited_to(grant.permissions) for tool in TOOLS.values())
        return [_describe(tool, grant) for tool in usable if tool.actions]

    def has_changed(self) -> bool:
        """Whether the client's list is out of date. It says so once."""
        if changed := self._listed is not None and self._grant() != self._listed:
            self._listed = None
        return changed

    def _grant(self) -> _Grant:
        reply = self._connection.call(_WHOAMI, {"timeout": 2})
        if reply.error:
            return _Grant() if self._listed is None else self._listed
        policy = result_of(_WHOAMI, reply).agent.grant
        return _Grant(frozenset(policy.permissions), _own_desktop(policy) if policy.has_own_desktop else "")


def _own_desktop(policy: Policy) -> str:
    network = "the internet" if Permission.NETWORK in policy.unasked else ", ".join(policy.origins) or "no network"
    return (
        f" You work on a desktop of your own, which the user can watch. Its home, {OWN_HOME}, lasts. "
        f"Of the user's folders it has {', '.join(policy.folders) or 'none'}, and it reaches {network}."
    )


def _describe(tool: Tool, grant: _Grant) -> dict[str, Any]:
    description = tool.description + (grant.own_desktop if tool.name == "list" else "")
    if tool.name == "ask" and (others := [each for each in Permission if each not in grant.permissions]):
        description += f" To `allow`, with more tools: {', '.join(others)}."
    # By the protocol's defaults a tool changes things, may destroy them, and deals with an open world.
    hints = {"readOnlyHint": tool.read_only}
    hints |= {} if tool.read_only or tool.changes_things else {"destructiveHint": False}
    hints |= {} if tool.is_open_world else {"openWorldHint": False}
    return {"name": tool.name, "description": description, "inputSchema": tool.schema, "annotations": hints}
