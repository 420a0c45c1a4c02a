"""`quickstart`: `setup`, `start`, `agents add` for each client and `enable`, leaving out what is done already.

Each step is the command itself, in a process of its own, so this can do nothing that the user could not type.
"""

import os
import subprocess
import sys
from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from agentic_desktop.clients.cli.agents import Client
from agentic_desktop.clients.cli.output import exit_status, report
from agentic_desktop.clients.connection import DEFAULT_AGENT
from agentic_desktop.clients.hosts.installed import PROGRAMS, installed_hosts
from agentic_desktop.model.desktop import Capability
from agentic_desktop.model.envelope import Reply
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.locations import agent_name
from agentic_desktop.model.product import COMMAND, module_command
from agentic_desktop.model.status import Agent, State, Status
from agentic_desktop.model.text import printable
from agentic_desktop.system import console

# Enough for a first request, which has to start an application. The user is still asked about each application.
_DEFAULT_GRANT = "--policy", "desktop", "--other-apps", "ask"
FIRST_REQUEST = "Open the text editor and write a haiku"
_AGAIN = f"run `{COMMAND} quickstart` again"


class Outcome(msgspec.Struct):
    """What became of one agent. Only one that is `added` or `kept` can work."""

    name: str
    result: Literal["added", "kept", "denied", "inactive", "failed"]
    client: Client | None = None
    reason: str = ""


class _Quickstart:
    def __init__(self, options: dict[str, Any]):
        self._options = options
        self._named = list(dict.fromkeys(map(agent_name, options["names"])))
        self.outcomes: list[Outcome] = []

    def run(self) -> Status:
        self._say("1. Setting up this desktop")
        self._set_up()
        self._say("2. Starting the layer")
        status = msgspec.convert(_run("start"), Status)
        self._detail(f"It is running. Agent access is {'on' if status.state is State.ENABLED else 'off'}.")
        self._say("3. Adding your agents")
        ready = self._add_agents()
        self._say("4. Enabling agent access")
        status = self._enable()
        self._say("", *_next_steps(ready, status))
        return status

    def _set_up(self) -> None:
        try:
            done = _run("setup", *self._flag("yes"))
        except DesktopError as error:
            error.hint = error.hint.replace(f"run `{COMMAND} setup` again", _AGAIN)
            raise
        steps = msgspec.convert(done["steps"], list[Capability])
        for step in steps:
            if step.status == "degraded":
                self._detail(f"{step.name.capitalize().replace('_', ' ')}: {step.reason}")
        if not done["ready"]:
            pending = " ".join(step.reason for step in steps if step.status == "permission_required")
            raise DesktopError(Code.APPROVAL_REQUIRED, pending, f"Then {_AGAIN}.", steps=done["steps"])
        self._detail("It is ready.")

    def _add_agents(self) -> list[Outcome]:
        """The agents that can work, of which there is at least one."""
        known = {agent.name: agent for agent in msgspec.convert(_run("agents", "list")["agents"], list[Agent])}
        for name in self._named or installed_hosts(os.environ):
            self.outcomes.append(self._keep(known[name]) if name in known else self._add(name))
            self._describe(self.outcomes[-1])
        if not self.outcomes:  # Agents that the user has connected by hand are reason enough to go on.
            for agent in known.values():
                if agent.standing == "active":
                    self.outcomes.append(Outcome(agent.name, "kept", reason=self._unchanged(agent)))
                    self._describe(self.outcomes[-1])
        if ready := [outcome for outcome in self.outcomes if outcome.result in ("added", "kept")]:
            return ready
        raise self._why_no_agent()

    def _add(self, name: str) -> Outcome:
        grant = ("--policy", self._options["policy"]) if "policy" in self._options else _DEFAULT_GRANT
        self._detail(f"{name}: press Allow in the prompt on the desktop, or Deny to leave it out.")
        try:
            added = _run("agents", "add", name, *grant, *self._flag("pre_allow"))
        except DesktopError as error:
            if error.details.get("declined"):
                return Outcome(name, "denied", reason="You chose Deny, so it is not added.")
            if error.code in (Code.APPROVAL_REQUIRED, Code.BUSY, Code.DISABLED):  # The next would fare no better.
                raise DesktopError(error.code, error.message, f"When you can answer a prompt, {_AGAIN}.") from None
            return Outcome(name, "failed", reason=f"{error.message} {error.hint}")
        agent = msgspec.convert(added["agent"], Agent)
        asks = " It asks you before it first acts in each application." if agent.other_apps == "ask" else ""
        return Outcome(name, "added", _client_in(added), f"Added, with the policy {agent.policy}.{asks}")

    def _keep(self, agent: Agent) -> Outcome:
        """Adding it again would replace its token and its grant."""
        if agent.standing != "active":
            remedy = f"agents add {agent.name}" if agent.revoked else f"agents update {agent.name} --renew"
            return Outcome(agent.name, "inactive", reason=f"It stays {agent.standing}. See `{COMMAND} {remedy}`.")
        try:
            connected = _run("agents", "configure", agent.name, *self._flag("pre_allow"))
        except DesktopError as error:
            return Outcome(agent.name, "failed", reason=f"{error.message} {error.hint}")
        return Outcome(agent.name, "kept", _client_in(connected), self._unchanged(agent))

    def _unchanged(self, agent: Agent) -> str:
        how = f" `{COMMAND} agents update` changes that." if "policy" in self._options else ""
        return f"It is added already, and keeps the policy {agent.policy}.{how}"

    def _why_no_agent(self) -> DesktopError:
        if not self.outcomes:
            hint = (
                f"Install one, and {_AGAIN}. For another client give its name, as in `{COMMAND} quickstart cursor`. "
                f"To type the commands yourself, run `{COMMAND} quickstart {DEFAULT_AGENT}`."
            )
            return DesktopError(Code.NOT_FOUND, "Found none of Claude Code, Codex and OpenCode.", hint)
        if any(outcome.result == "failed" for outcome in self.outcomes):
            return DesktopError(Code.FAILED, "No agent is ready.", f"Correct the fault above, and {_AGAIN}.")
        if any(outcome.result == "denied" for outcome in self.outcomes):
            return DesktopError(Code.DENIED, "No agent was added.", f"To be asked once more, {_AGAIN}.")
        return DesktopError(Code.DENIED, "No agent is ready.", f"Use the command above, and {_AGAIN}.")

    def _enable(self) -> Status:
        status = msgspec.convert(_run("status"), Status)
        if status.state is State.ENABLED:
            self._detail("It is on already.")
            return status
        self._detail("Press Allow in the prompt. If the desktop then asks what to share, answer that too.")
        try:
            status = msgspec.convert(_run("enable"), Status)
        except DesktopError as error:
            if error.code not in (Code.DENIED, Code.APPROVAL_REQUIRED):
                raise
            cause = "You chose Deny." if error.details.get("declined") else error.message
            hint = f"Everything else is done. When you want it on, run `{COMMAND} enable`."
            raise DesktopError(error.code, f"{cause} Agent access stays off.", hint) from None
        self._detail("It is on.")
        return status

    def _describe(self, outcome: Outcome) -> None:
        self._detail(f"{outcome.name}: {outcome.reason}")
        if client := outcome.client:
            changed = dict.fromkeys(f"Changed {change.file}." for change in client.changes)
            for line in *changed, *str(replace(client, changes=[])).splitlines():
                self._detail(f"  {line}")

    def _flag(self, option: str) -> list[str]:
        return [f"--{option.replace('_', '-')}"] if option in self._options else []

    def _detail(self, line: str) -> None:
        self._say(f"   {line}")

    def _say(self, *lines: str) -> None:
        if "json" not in self._options:
            print(printable("\n".join(lines)), flush=True)


def run(options: dict[str, Any]) -> int:
    quickstart = _Quickstart(options)
    try:
        status = quickstart.run()
    except DesktopError as error:
        if "json" in options:
            error.details["agents"] = quickstart.outcomes
            raise
        # Most of these are a step for the user to take, and no fault.
        print(printable(f"\nNot finished. {error.message}\n{error.hint}"), file=sys.stderr)
        return exit_status(error.code)
    data = {"state": status.state, "paused": status.paused, "agents": quickstart.outcomes}
    return report(Reply(ok=True, data=data), None, "json" in options)


def _run(*words: str) -> Any:
    """The data of a command's reply. The command keeps the terminal, for its questions."""
    launcher = console.running_launcher(COMMAND)  # `agents add` puts it into the client's settings.
    program = [str(launcher)] if launcher else module_command("agentic_desktop")
    printed = subprocess.run([*program, "--json", *words], stdout=subprocess.PIPE).stdout
    try:
        reply = msgspec.json.decode(printed, type=Reply)
    except msgspec.DecodeError:
        raise DesktopError(Code.FAILED, f"`{words[0]}` ended without a result.", f"Run `{COMMAND} doctor`.") from None
    if reply.error:
        raise DesktopError.from_fault(reply.error)
    return reply.data


def _client_in(data: dict[str, Any]) -> Client | None:
    return msgspec.convert(data["client"], Client) if "client" in data else None


def _next_steps(ready: Sequence[Outcome], status: Status) -> list[str]:
    first = ready[0].name
    if first == DEFAULT_AGENT:
        lines = [f"Ready. Try `{COMMAND} windows list`."]
    else:
        client = f"Start `{PROGRAMS[first]}`" if first in PROGRAMS else f"Start {first}"
        lines = [f'Ready. {client}, or restart it, and ask: "{FIRST_REQUEST}".']
    if status.paused:
        lines.append(f"Agents are paused until you run `{COMMAND} resume`.")
    stop = f"{status.emergency_shortcut} or " if status.emergency_shortcut else ""
    return [*lines, f"{stop}`{COMMAND} disable` stops every agent."]
