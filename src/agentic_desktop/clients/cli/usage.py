"""The overview of the commands."""

import textwrap
from collections.abc import Mapping

from agentic_desktop.clients import rivals
from agentic_desktop.clients.cli.parsing import LOCAL_HELP
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.product import COMMAND, TITLE
from agentic_desktop.operations.catalog import GROUP_HELP, OPERATIONS

SUMMARIES = LOCAL_HELP | {name: operation.summary for name, operation in OPERATIONS.items()}
# What a person needs, in the order in which they need it.
_FIRST = {
    "quickstart": "Start here. It does the next four for you, with the clients that it finds.",
    "setup": "Get this desktop ready. It enables nothing.",
    "start": "Show the switch, with agent access disabled.",
    "agents add NAME": "Allow an agent such as claude-code, codex or opencode, and connect it.",
    "enable": "Let agents in, once you press Allow.",
    "disable": "End agent access now.",
    "status": "Say whether agents have access, and who is working.",
    "show": "Open the window with the agents, their activity and the settings.",
    "agents list": "List the agents and what each may do.",
    "audit list": "List what agents have done.",
    "doctor": "Say what is missing, and how to fix it.",
    "demo": "Watch an agent work, on a private virtual desktop.",
    "quit": "Disable access, and end the layer.",
}
_OPTIONS = f"""\
Options, before or after the command:
  --json        Print exactly one JSON object.
  --agent NAME  Act as this agent (default: $W3BS_DESKTOP_AGENT, or cli).
  --help        Explain a command or a group, as in `{COMMAND} mouse --help`.
  --version     Print the version."""


def commands_under(group: str) -> list[str]:
    return [name for name in SUMMARIES if name.startswith(f"{group} ".lstrip())]


def unknown_command(name: str) -> DesktopError:
    group = name.rpartition(" ")[0] if not commands_under(name) else name
    known = dict.fromkeys(command.removeprefix(group).split()[0] for command in commands_under(group))
    problem = "A command is needed" if name == group else f"There is no command `{name[:60]}`"
    hint = f"`{f'{COMMAND} {group}'.strip()}` takes one of: {', '.join(known)}."
    if not group and (ours := rivals.ours_for(name)):
        hint = f"Use {ours}."
    return DesktopError(Code.INVALID, f"{problem}.", hint)


def overview(group: str) -> str:
    usage = f"usage: {f'{COMMAND} {group}'.strip()} COMMAND [options]"
    if group:
        rows = _rows({name: SUMMARIES[name] for name in commands_under(group)})
        return "\n\n".join(filter(None, [usage, GROUP_HELP.get(group), rows]))
    groups = sorted({name.split()[0] for name in SUMMARIES if " " in name})
    others = sorted(name for name in SUMMARIES if " " not in name and name not in _FIRST)
    about = f"{TITLE}: your desktop, your agents, your switch."
    return "\n\n".join([usage, about, _rows(_FIRST), _listed("Groups", groups), _listed("Others", others), _OPTIONS])


def _rows(summaries: Mapping[str, str]) -> str:
    return "\n".join(
        textwrap.fill(summary, 104, initial_indent=f"  {name:<23}", subsequent_indent=" " * 25)
        for name, summary in summaries.items()
    )


def _listed(title: str, names: list[str]) -> str:
    return f"{title}:\n" + textwrap.fill(", ".join(names), 104, initial_indent="  ", subsequent_indent="  ")
