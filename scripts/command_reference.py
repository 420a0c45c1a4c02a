"""Prints docs/commands.md from the operations' schemas and the command line's parsers."""

from typing import Any

from agentic_desktop.clients import schemas
from agentic_desktop.clients.cli import agents, local_arguments, parsing, usage
from agentic_desktop.operations.catalog import OPERATIONS
from agentic_desktop.operations.declaration import Asking, Effect, Operation

SCHEMA = schemas.describe(OPERATIONS.values())
INTRODUCTION = """\
# Commands

`make format` writes this page from the code. MCP and Python use the same names, with `_` for `-`.

Every command takes `--json`, `--agent NAME` and `--help`. Those that call the broker take `--timeout SECONDS`, and
those that change the desktop take `--require-verified` and `--observe changes|screenshot`. In the CLI,
`--from-file FILE` gives a text, steps or a policy, and `--output FILE` saves an image, a recording or an export.
`w3bs-desktop schema` prints the same as JSON Schema, with each command's result.
"""
WITHOUT_A_TOKEN = """\
## Without a token

Any program that runs as you can use these, whether or not access is enabled. All others need an agent's token.

- **Reports** changes no grant and deletes nothing.
- **Narrows** takes access away at once, and deletes nothing else of yours.
- **Asks** waits for your Allow before it widens, deletes or reveals anything.
- **Narrows, then asks** takes access away whatever you answer, and waits for your Allow before it deletes.

| What it does | Commands |
|---|---|
"""
_EFFECTS = {Effect.REPORT: "Reports", Effect.NARROW: "Narrows", Effect.ASK: "Asks"}
_LOCAL_EFFECTS = {
    "quickstart": "Installs, then asks",
    "setup": "Installs, and enables nothing",
    "update": "Installs; asks at a terminal to go back a version",
    "uninstall": "Narrows; asks at a terminal to delete anything of yours",
    "recover": "Asks at a terminal",
    "start": "Starts with access disabled",
    "agents configure": "Edits a client's settings, and grants nothing",
    "demo": "Uses only a desktop of its own",
    "certify": "Asks",
    "mcp serve": "Passes on an agent's calls, with its token",
    "http serve": "Passes on an agent's calls, with its token",
    "schema": "Reports",
    "skills": "Reports",
    "completions": "Reports",
}


def without_a_token() -> str:
    def effect_of(operation: Operation[Any, Any]) -> str:
        then_asks = operation.effect is Effect.NARROW and issubclass(operation.arguments, Asking)
        return "Narrows, then asks" if then_asks else _EFFECTS[operation.effect]

    effects = {name: effect_of(operation) for name, operation in OPERATIONS.items() if not operation.needs_token}
    rows: dict[str, list[str]] = {}
    for name, effect in (effects | {name: _LOCAL_EFFECTS[name] for name in parsing.LOCAL_HELP}).items():
        rows.setdefault(effect, []).append(f"`{name}`")
    return WITHOUT_A_TOKEN + "".join(f"| {effect} | {', '.join(names)} |\n" for effect, names in rows.items())


def index() -> str:
    """A link to each group's first command."""
    first: dict[str, str] = {}
    for name in usage.SUMMARIES:
        first.setdefault(name.split()[0], name.replace(" ", "-"))
    return " ·\n".join(f"[{group}](#{anchor})" for group, anchor in sorted(first.items())) + "\n"


def arguments(name: str) -> dict[str, str]:
    """Each argument's help, by its flag: those that the broker takes, then those that only the command line has."""
    command = SCHEMA["commands"].get(name)
    fields = command["arguments"]["properties"] if command else {}
    rows = {}
    for field in fields:
        if fields[field].get("writeOnly"):
            rows["--from-file"] = f"{fields[field]['description']} Without it, a terminal asks."
        elif field not in parsing.COMMON:
            label = field.upper() if field in command["positional"] else parsing.flag_of(field)
            rows[label] = parsing.explain(OPERATIONS[name], field)
    if name in agents.FLAGS_OF or not command:
        for action in (agents if name in agents.FLAGS_OF else local_arguments).parser_for(name)._actions:
            if action.dest not in (*fields, "help", "from_file"):
                rows[action.option_strings[0] if action.option_strings else action.dest.upper()] = action.help
    return rows


def section(name: str) -> str:
    command = SCHEMA["commands"].get(name) or {"description": usage.SUMMARIES[name], "permissions": ()}
    needs = " or ".join(f"`{permission}`" for permission in command["permissions"])
    rows = [f"| `{label}` | {meaning} |" for label, meaning in arguments(name).items()]
    table = "\n".join(["| Argument | Meaning |", "|---|---|", *rows]) if rows else ""
    return "\n\n".join(filter(None, [f"## {name}", command["description"], needs and f"Needs {needs}.", table])) + "\n"


if __name__ == "__main__":
    print("\n".join([INTRODUCTION, index(), without_a_token(), *map(section, usage.SUMMARIES)]), end="")
