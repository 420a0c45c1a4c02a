from typing import Annotated

from msgspec import Meta, Struct

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.locations import agent_name
from agentic_desktop.model.policies import BUILT_IN, RESTRICTED, Policy
from agentic_desktop.model.product import COMMAND
from agentic_desktop.model.status import Agent
from agentic_desktop.model.text import quoted, table
from agentic_desktop.operations.context import Layer
from agentic_desktop.operations.declaration import Arguments, Effect, Group, Operation
from agentic_desktop.operations.switch import Asking

Name = Annotated[str, Meta(description="The agent's name, such as `claude-code`.")]
PolicyId = Annotated[
    str,
    Meta(
        description="`observe` only reads; `restricted` also operates elements; "
        "`desktop` adds mouse, keyboard, windows and launching."
    ),
]


def _policy(name: str) -> Policy:
    if policy := BUILT_IN.get(name.lower()):
        return policy
    raise DesktopError(Code.INVALID, f"There is no policy {quoted(name)}.", f"Use {', '.join(BUILT_IN)}.")


class AgentList(Struct):
    agents: list[Agent]

    def __str__(self) -> str:
        rows = ((a.name, a.policy, "revoked" if a.revoked else "active", ", ".join(a.permissions)) for a in self.agents)
        return table(("name", "policy", "state", "permissions"), rows, f"No agents. See `{COMMAND} agents add`.")


class AgentGranted(Struct):
    agent: Agent

    def __str__(self) -> str:
        return f"{self.agent.name} has the policy {self.agent.policy}: {', '.join(self.agent.permissions)}."


class AgentCutOff(Struct):
    agent: Agent

    def __str__(self) -> str:
        return f"{self.agent.name} no longer has access."


class AddAgent(Asking):
    """Ask the human to register an agent. Its token goes to a file that only this user can read.

    Adding an agent again replaces its token and its policy.
    """

    name: Name
    policy: PolicyId = RESTRICTED.id

    async def run(self, layer: Layer) -> AgentGranted:
        return AgentGranted(await layer.ask_to_add_agent(agent_name(self.name), _policy(self.policy)))


class ListAgents(Arguments, kw_only=True):
    """List the registered agents and what each may do."""

    async def run(self, layer: Layer) -> AgentList:
        return AgentList(await layer.agents())


class UpdateAgent(Asking):
    """Change an agent's policy. A narrower one applies at once, and a wider one waits for the human."""

    name: Name
    policy: PolicyId

    async def run(self, layer: Layer) -> AgentGranted:
        return AgentGranted(await layer.change_policy(agent_name(self.name), _policy(self.policy)))


class RevokeAgent(Arguments):
    """Void an agent's token and stop its calls. It stays in the list."""

    name: Name

    async def run(self, layer: Layer) -> AgentCutOff:
        return AgentCutOff(await layer.revoke_agent(agent_name(self.name)))


class RemoveAgent(Arguments):
    """Revoke an agent and take it off the list. Its audit entries stay."""

    name: Name

    async def run(self, layer: Layer) -> AgentCutOff:
        return AgentCutOff(await layer.remove_agent(agent_name(self.name)))


class Agents(Group):
    """Who may use the desktop, and for what."""

    add = Operation(AddAgent, Effect.ASK, positional="name")
    list = Operation(ListAgents, Effect.REPORT)
    update = Operation(UpdateAgent, Effect.ASK, positional="name")
    revoke = Operation(RevokeAgent, Effect.NARROW, positional="name")
    remove = Operation(RemoveAgent, Effect.NARROW, positional="name")
