from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.locations import agent_name
from agentic_desktop.model.policies import RESTRICTED, Access, Level, Policy
from agentic_desktop.model.product import COMMAND
from agentic_desktop.model.status import Agent
from agentic_desktop.model.text import table
from agentic_desktop.operations.approval.explaining import explicit_arguments
from agentic_desktop.operations.arguments import rules, toml_files
from agentic_desktop.operations.declaration import (
    PATHS,
    AboutCaller,
    Arguments,
    Asking,
    Effect,
    Group,
    Operation,
    invalid,
)
from agentic_desktop.operations.layer import Layer, caller

Name = Annotated[str, Meta(description="The agent's name, such as `claude-code`.")]
PolicyId = Annotated[
    str,
    Meta(
        description="`observe` only reads; `restricted` also operates elements, asking first in each application; "
        "`desktop` adds mouse, keyboard, windows and launching; `own-desktop` has those on a desktop of its own. "
        "`policies list` has the others."
    ),
]
Names = str | Sequence[str]
_OTHER_APPS_HELP = "The level of all other applications. With `ask`, the first action in each asks the user."


class Additions(Asking, kw_only=True):
    allow: Annotated[Names, Meta(description="More permissions, such as `clipboard_write,notifications`.")] = ()
    apps: Annotated[Names, Meta(description="Applications. An agent that has any is limited to those.")] = ()
    folders: Annotated[Sequence[str], Meta(description="Folders to use.", extra_json_schema=PATHS)] = ()
    origins: Annotated[Names, Meta(description="Web origins, such as `https://example.org`.")] = ()
    accounts: Annotated[Names, Meta(description="Mail and calendar accounts.")] = ()

    def added_to(self, policy: Policy) -> Policy:
        allowed = rules.READERS["permissions"](self.allow)
        scopes = {
            name: tuple(dict.fromkeys((*getattr(policy, name), *rules.READERS[name](getattr(self, name)))))
            for name in ("apps", "folders", "origins", "accounts")
        }
        return replace(
            policy,
            permissions=tuple(dict.fromkeys((*policy.permissions, *allowed))),
            ask=tuple(each for each in policy.ask if each not in allowed),
            levels={app: level for app, level in policy.levels.items() if app not in rules.READERS["apps"](self.apps)},
            **scopes,
        )


class Granting(Additions, kw_only=True):
    deny: Annotated[Names, Meta(description="Permissions to take away.")] = ()
    ask: Annotated[Names, Meta(description="Permissions for which the user approves each call.")] = ()
    levels: Annotated[
        Names | dict[str, str],
        Meta(description="`none`, `see`, `operate` or `default` for applications, such as `firefox=see,signal=none`."),
    ] = ()
    other_apps: Annotated[Access, Meta(description=_OTHER_APPS_HELP)] | None = None
    duration: Annotated[str, Meta(description="How long the grant lasts, such as `2h`, or `none`.")] | None = None
    action_limit: Annotated[int | str, Meta(description="How many actions it may take, or `none`.")] | None = None
    rules: Annotated[toml_files.Document, toml_files.as_toml("A policy for this agent alone, as TOML.")] | None = None

    async def build_policy(self, layer: Layer, named: str | None, otherwise: Policy) -> Policy:
        known = await layer.grants.policies()
        if self.rules is not None and named is not None:
            raise invalid("The policy is given in two ways.", "Give `policy` or `rules`.")
        base = rules.find(named, known) if named else otherwise if self.rules is None else rules.policy_in(self.rules)
        asked, denied = rules.READERS["ask"](self.ask), rules.READERS["permissions"](self.deny)
        policy = self.added_to(base)
        policy = replace(
            policy,
            permissions=tuple(each for each in dict.fromkeys((*policy.permissions, *asked)) if each not in denied),
            ask=tuple(each for each in dict.fromkeys((*policy.ask, *asked)) if each not in denied),
        )
        policy = _with_levels(
            replace(policy, other_apps=self.other_apps or policy.other_apps), rules.level_changes(self.levels)
        )
        if self.duration is not None:
            policy = replace(policy, minutes=rules.READERS["duration"](self.duration))
        if self.action_limit is not None:
            policy = replace(policy, action_limit=rules.READERS["action_limit"](self.action_limit))
        return rules.named(policy, known)


def _with_levels(policy: Policy, changes: dict[str, Level | None]) -> Policy:
    """The policy with changed levels. If it is limited to `apps`, those set to `see` or `operate` are added there."""
    levels = {app: level for app, level in (policy.levels | changes).items() if level}
    opened = (app for app, level in changes.items() if policy.apps and level in ("see", "operate"))
    return replace(policy, levels=levels, apps=tuple(dict.fromkeys((*policy.apps, *opened))))


def _scope(agent: Agent) -> str:
    parts = [", ".join(f"{each} (asks)" if each in agent.ask else each for each in agent.permissions) or "nothing"]
    parts += ["on its own desktop"] if agent.grant.has_own_desktop else []
    parts += [f"only in {', '.join(agent.apps)}"] if agent.apps else []
    parts += [*agent.folders, *agent.origins, *agent.accounts]
    parts += [", ".join(f"{app}={level}" for app, level in agent.levels.items())] if agent.levels else []
    if agent.grant.operates and not agent.apps and agent.other_apps != "operate":
        parts.append(f"other applications: {agent.other_apps}")
    parts += [f"until {agent.expires}"] if agent.expires else []
    return "; ".join([*parts, f"{agent.actions_left} actions left"] if agent.action_limit else parts)


class AgentList(Struct):
    agents: list[Agent]

    def __str__(self) -> str:
        rows = ((a.name, a.policy, a.standing, _scope(a)) for a in self.agents)
        return table(("name", "policy", "state", "permissions"), rows, f"No agents. See `{COMMAND} agents add`.")


class AgentGranted(Struct):
    agent: Agent

    def __str__(self) -> str:
        return f"{self.agent.name} has the policy {self.agent.policy}: {_scope(self.agent)}."


class AgentCutOff(Struct):
    agent: Agent

    def __str__(self) -> str:
        return f"{self.agent.name} no longer has access."


class AddAgent(Granting):
    """Ask the user to register an agent. Its token goes to a file that only this user can read.

    Adding an agent again replaces its token and its policy. The policy is `restricted` unless one is given.
    The CLI then connects the agent's client, as `agents configure` does.
    """

    PHRASE = "Register the agent"

    name: Name
    policy: PolicyId | None = None

    async def run(self, layer: Layer) -> AgentGranted:
        name = agent_name(self.name)
        return AgentGranted(await layer.grants.add_agent(name, await self.build_policy(layer, self.policy, RESTRICTED)))


class ListAgents(Arguments, kw_only=True):
    """List the registered agents and what each may do."""

    async def run(self, layer: Layer) -> AgentList:
        return AgentList(await layer.grants.agents())


class ShowCaller(AboutCaller):
    """Say what this agent may do."""

    async def run(self, layer: Layer) -> AgentGranted:
        return AgentGranted(await layer.grants.agent(caller.get()))


class UpdateAgent(Granting):
    """Change an agent's policy. A narrower one applies at once, and a wider one waits for the user.

    With a `policy` or `rules` the grant starts over from those. Otherwise the other arguments change its grant.
    """

    PHRASE = "Change the agent's grant"

    name: Name
    policy: PolicyId | None = None
    renew: Annotated[bool, Meta(description="Start its duration and its action limit again.")] = False

    async def run(self, layer: Layer) -> AgentGranted:
        if list(explicit_arguments(self)) == ["name"]:
            raise invalid("No change is given.", f"See `{COMMAND} agents update --help`.")
        agent = await layer.grants.agent(agent_name(self.name))
        if agent.revoked:
            raise DesktopError(Code.DENIED, f"{agent.name} is revoked.", f"Add it again with `{COMMAND} agents add`.")
        policy = await self.build_policy(layer, self.policy, agent.grant)
        return AgentGranted(await layer.grants.change_policy(agent.name, policy, self.renew))


class RevokeAgent(Arguments):
    """Invalidate an agent's token and stop its calls. It stays in the list."""

    PHRASE = "Revoke the agent"

    name: Name

    async def run(self, layer: Layer) -> AgentCutOff:
        return AgentCutOff(await layer.grants.revoke_agent(agent_name(self.name)))


class RemoveAgent(Asking):
    """Revoke an agent at once, and take it off the list. Its audit entries stay. The CLI disconnects its client.

    If it has used a browser or its own desktop, the rest waits for the user, since their data is deleted.
    """

    PHRASE = "Remove the agent"

    name: Name

    async def run(self, layer: Layer) -> AgentCutOff:
        return AgentCutOff(await layer.grants.remove_agent(agent_name(self.name), self.timeout))


class Agents(Group):
    """Who may use the desktop, and for what."""

    add = Operation(AddAgent, Effect.ASK, positional="name")
    list = Operation(ListAgents, Effect.REPORT)
    whoami = Operation(ShowCaller, Effect.REPORT)
    update = Operation(UpdateAgent, Effect.ASK, positional="name")
    revoke = Operation(RevokeAgent, Effect.NARROW, positional="name")
    remove = Operation(RemoveAgent, Effect.NARROW, positional="name")
