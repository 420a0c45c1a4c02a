"""The CLI's part of `agents add`, `configure` and `remove`: the settings and the skill of the agent's own client."""

import json
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct, to_builtins

from agentic_desktop.clients.cli import files, parsing
from agentic_desktop.clients.cli.output import report
from agentic_desktop.clients.connection import DEFAULT_AGENT, Connection
from agentic_desktop.clients.hosts import skill
from agentic_desktop.clients.hosts.changes import Change, Changes
from agentic_desktop.clients.hosts.known import SERVER, Host, host_named
from agentic_desktop.clients.hosts.skill import SkillChange
from agentic_desktop.model.envelope import Reply
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.locations import agent_name
from agentic_desktop.model.product import COMMAND, module_command
from agentic_desktop.model.text import printable
from agentic_desktop.operations.catalog import OPERATIONS
from agentic_desktop.system import console

_FLAGS = {
    "dry_run": "Only show what would change in the client's settings.",
    "pre_allow": "Let the client use the tools without asking each time. The layer's own grants still apply.",
    "no_configure": "Leave the client's settings and skills alone.",
}
FLAGS_OF = {
    "agents add": tuple(_FLAGS),
    "agents configure": ("dry_run", "pre_allow"),
    "agents remove": ("dry_run", "no_configure"),
}


class Client(Struct):
    title: str
    changes: list[Change] = []
    dry_run: bool = False
    # For the user to paste, where we write nothing.
    snippet: dict[str, Any] | None = None
    note: str = ""
    skill: SkillChange | None = None

    def __str__(self) -> str:
        setting, removing = ("Would set", "Would remove") if self.dry_run else ("Set", "Removed")
        lines = [
            f"{removing} {change.setting} in {change.file}."
            if change.value is None
            else f"{setting} {change.setting} in {change.file}: {json.dumps(change.value, ensure_ascii=False)}"
            for change in self.changes
        ]
        snippet = json.dumps(self.snippet, indent=2, ensure_ascii=False) if self.snippet else ""
        return "\n".join(filter(None, [*lines, self._skill_line(), self.note, snippet]))

    def _skill_line(self) -> str:
        match self.skill:
            case SkillChange(file, "written"):
                return f"{'Would write' if self.dry_run else 'Wrote'} the skill to {file}."
            case SkillChange(file, "removed"):
                return f"{'Would remove' if self.dry_run else 'Removed'} the skill {file}."
            case SkillChange(file, "kept"):
                return f"The skill {file} is your own, and stays as it is."
            case SkillChange(file, "failed", problem):
                return f"The skill {file} cannot be changed: {problem}."
        return ""


def parser_for(command: str) -> parsing.Parser:
    if command in OPERATIONS:
        parser = parsing.parser_for(OPERATIONS[command])
    else:
        parser = parsing.Parser(command, parsing.LOCAL_HELP[command])
        parser.add_argument("name", metavar="NAME", help="The agent's name, such as `claude-code`.")
    for flag in FLAGS_OF[command]:
        parser.add_argument("--" + flag.replace("_", "-"), action="store_true", help=_FLAGS[flag])
    return parser


class _Command:
    def __init__(self, command: str, words: Sequence[str]):
        parser = parser_for(command)
        self.arguments = parser.read(words)
        self.arguments.pop("agent", None)
        self.as_json, self.dry_run, self.pre_allow, self.no_configure = (
            self.arguments.pop(flag, False) for flag in ("json", *_FLAGS)
        )
        if "name" not in self.arguments:
            parser.error("the agent's name is needed")
        self.name = agent_name(self.arguments["name"])
        self.host: Host = host_named(self.name, _server_command(self.name), os.environ)

    def call(self, operation: str) -> Reply:
        return Connection(os.environ, one_shot=True).call(OPERATIONS[operation], self.arguments)

    def connect(self, dry_run: bool) -> Client | None:
        host = self.host
        if self.name == DEFAULT_AGENT:
            return None
        if self.no_configure or not host.files or not host.auto_approval:
            either = f"open {host.bundle} in it, unless you have. Or instead " if host.bundle else ""
            note = f"To connect {host.title}, {either}add this to {host.paste_into or host.files[0]}:"
            return Client(host.title, dry_run=dry_run, snippet={host.servers_key: {SERVER: host.entry}}, note=note)
        changes = Changes(host)
        changes.connect()
        is_allowed = changes.has(host.auto_approval)
        if not (is_allowed or self.pre_allow or dry_run) and self._accepts_offer():
            self.pre_allow = True
            return self.connect(dry_run)  # The files may have changed during the question.
        if self.pre_allow:
            changes.add(host.auto_approval)
        notes = [] if changes.made else [f"{host.title} is connected already."]
        if changes.made and not dry_run:
            changes.save()
            notes.append(f"{host.title} has the tools from its next start.")
        if not (is_allowed or self.pre_allow):
            notes.append(f"So that it need not ask before each: `{COMMAND} agents configure {self.name} --pre-allow`.")
        return Client(host.title, changes.made, dry_run, note=" ".join(notes), skill=skill.install(host, dry_run))

    def disconnect(self) -> Client | None:
        if self.no_configure or not self.host.files:
            return None
        removal = skill.remove(self.host, self.dry_run)  # First, since the settings may be damaged.
        changes = Changes(self.host)
        changes.disconnect()
        if not self.dry_run:
            changes.save()
        note = "" if changes.made else f"The settings of {self.host.title} do not name the layer."
        return Client(self.host.title, changes.made, self.dry_run, note=note, skill=removal)

    def finish(self, reply: Reply, operation: str | None, client: Client | None) -> int:
        if reply.ok and client:
            reply.data["client"] = to_builtins(client)
        status = report(reply, OPERATIONS[operation] if operation else None, self.as_json)
        if reply.ok and client and not self.as_json:
            print(printable(str(client)))
        return status

    def _accepts_offer(self) -> bool:
        if self.as_json or not (sys.stdin.isatty() and sys.stdout.isatty()):
            return False
        print(f"Let {self.host.title} use the desktop tools without asking each time? [y/N] ", end="", flush=True)
        return sys.stdin.readline().strip().lower() in ("y", "yes")


def add(words: Sequence[str]) -> int:
    operation = OPERATIONS["agents add"]
    command = _Command(operation.name, words)
    files.fill_in(command.arguments, operation)
    operation.parse(command.arguments)
    planned = command.connect(dry_run=True)  # A file that cannot be changed is found before the user is asked.
    if command.dry_run:
        return command.finish(Reply(ok=True, data={}), None, planned)
    if not command.as_json and sys.stderr.isatty():
        print("Answer the prompt on the desktop.", file=sys.stderr)
    reply = command.call(operation.name)
    client = _edit_client_after("added", lambda: command.connect(dry_run=False)) if reply.ok else None
    return command.finish(reply, operation.name, client)


def configure(words: Sequence[str]) -> int:
    command = _Command("agents configure", words)
    return command.finish(Reply(ok=True, data={}), None, command.connect(command.dry_run))


def remove(words: Sequence[str]) -> int:
    operation = OPERATIONS["agents remove"]
    command = _Command(operation.name, words)
    if command.dry_run:
        return command.finish(Reply(ok=True, data={}), None, command.disconnect())
    reply = command.call(operation.name)  # First, since nothing may stand in the way of narrowing access.
    if reply.ok:
        return command.finish(reply, operation.name, _edit_client_after("removed", command.disconnect))
    # It may have been removed in the control's window, which leaves the client alone.
    client = command.disconnect() if reply.error and reply.error.code == Code.NOT_FOUND else None
    if client and (client.changes or (client.skill and client.skill.outcome != "kept")):
        return command.finish(Reply(ok=True, data={}), None, client)
    return command.finish(reply, None, None)


def _edit_client_after(done: str, change: Callable[[], Client | None]) -> Client | None:
    try:
        return change()
    except DesktopError as error:
        hint = "That file is untouched. Correct it, and run this again."
        raise DesktopError(error.code, f"The agent is {done}, but {error.message}", hint, "partial") from None


def _server_command(agent: str) -> list[str]:
    """The command that starts our MCP server. It has the whole path, since a client may have another PATH."""
    launcher = console.running_launcher(COMMAND)
    program = [str(launcher)] if launcher else module_command("agentic_desktop")
    return [*program, "mcp", "serve", "--stdio", "--agent", agent]
