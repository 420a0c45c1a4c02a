"""Prints docs/commands.md from the operations' declarations."""

from agentic_desktop.clients.cli import usage
from agentic_desktop.operations.catalog import OPERATIONS

INTRODUCTION = """\
# Commands

`make format` writes this page from the code. MCP and Python use the same names, with `_` for `-`.

Every command takes `--json`, `--agent NAME` and `--help`. Those that call the broker take `--timeout SECONDS`, and
those that change the desktop take `--require-verified`. In the CLI, `--from-file FILE` gives a `text` or a `value`,
and `--output FILE` saves a picture.
"""


def section(name: str) -> str:
    if name not in OPERATIONS:
        return f"## {name}\n\n{usage.SUMMARIES[name]}\n"
    operation = OPERATIONS[name]
    needs = " or ".join(f"`{permission}`" for permission in operation.needs)
    rows = [
        f"| `{field.upper() if field in operation.positional else '--' + field.replace('_', '-')}` "
        f"| {usage.explain(operation, field)} |"
        for field in operation.schema["properties"]
        if field not in usage.COMMON
    ]
    table = "\n".join(["| Argument | Meaning |", "|---|---|", *rows]) if rows else ""
    return "\n\n".join(filter(None, [f"## {name}", operation.description, needs and f"Needs {needs}.", table])) + "\n"


if __name__ == "__main__":
    print("\n".join([INTRODUCTION, *map(section, usage.SUMMARIES)]), end="")
