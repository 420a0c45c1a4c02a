"""Reading a command line, as the declarations describe it."""

import argparse
import textwrap
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NoReturn

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.product import COMMAND
from agentic_desktop.operations import lookup
from agentic_desktop.operations.declaration import Operation

# Commands that run here rather than in the broker.
LOCAL_HELP = {
    "quickstart": "Set up this desktop, start the layer, add the clients that it finds, and enable access. You press "
    "Allow for each agent and for access. It is safe to repeat, and changes no existing agent's grant.",
    "setup": "Get this desktop ready for the layer, for this user. It is safe to repeat, and enables nothing.",
    "update": "Change the layer's version through whatever installed it. Agent access ends, and no grant changes.",
    "uninstall": "Stop the layer, and remove its grants, what `setup` added, and the program.",
    "recover": "Rebuild a damaged store from all that can be read of it. The damaged file is kept.",
    "start": "Start the layer in this desktop session, with agent access disabled. Harmless if it is running.",
    "agents configure": "Add the layer to the settings of an agent's client, or print what to add. It grants nothing.",
    "demo": "Watch an agent work and be stopped, on a private virtual desktop.",
    "certify": "Test the enabled layer on this desktop, and write a report with nothing private in it.",
    "mcp serve": "Serve the Model Context Protocol on standard input and output.",
    "http serve": "Serve the same operations, and MCP, over HTTP on this machine only. Each request needs a token.",
    "schema": "Print the JSON Schemas of the commands' arguments and results.",
    "skills": "Print a short guide for agents, in the form of a SKILL.md file.",
    "completions": "Print the script with which bash, zsh or fish completes these commands.",
}
COMMON = ("observe", "require_verified", "timeout")
# Arguments that are on by default, with the help of the flag that turns each off.
_NEGATED = {"fallback": "Leave the pointer and the focus alone, even where accessibility has no exact way."}
_WIDTH = 100
_METAVARS = {"integer": "N", "number": "N"}


class Parser(argparse.ArgumentParser):
    def __init__(self, name: str, description: str):
        super().__init__(
            prog=f"{COMMAND} {name}",
            description="\n\n".join(textwrap.fill(paragraph, _WIDTH) for paragraph in description.split("\n\n")),
            formatter_class=partial(argparse.RawDescriptionHelpFormatter, width=_WIDTH),
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )

    def error(self, message: str) -> NoReturn:
        raise DesktopError(Code.INVALID, f"{message[0].upper()}{message[1:300]}.", f"See `{self.prog} --help`.")

    def read(self, words: Sequence[str]) -> dict[str, Any]:
        add_general_options(self)
        # argparse would take a value such as `-10,5` for an option, unless it is joined to its own.
        takes_value = {flag for action in self._actions if action.nargs != 0 for flag in action.option_strings}
        joined, rest = [], iter(words)
        for word in rest:
            if word == "--":
                joined += [word, *rest]
                break
            value = next(rest, None) if word in takes_value else None
            joined.append(word if value is None else f"{word}={value}")
        return vars(self.parse_args(joined))


def add_general_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="Print exactly one JSON object.")
    parser.add_argument("--agent", metavar="NAME", help="Act as this agent.")


def split_command(words: Sequence[str]) -> tuple[str, list[str]]:
    """The command's name, which may be only a group or empty, and everything else."""
    name, rest, remaining = "", [], iter(words)
    for word in remaining:
        if word.startswith("-"):
            rest.append(word)
            if word in ("--agent", "--timeout"):
                rest.append(next(remaining, ""))
        elif not _is_group(name := f"{name} {word}".strip()):
            break
    return name, [*rest, *remaining]


def _is_group(name: str) -> bool:
    known = *LOCAL_HELP, *lookup.starting_with(name.partition(" ")[0])
    return not name or any(command.startswith(f"{name} ") for command in known)


def parser_for(operation: Operation[Any, Any]) -> Parser:
    parser = Parser(operation.name, operation.description)
    properties = operation.schema["properties"]
    for name in operation.positional:
        count = "*" if properties[name].get("type") == "array" else "?"
        parser.add_argument(name, nargs=count, metavar=name.upper(), help=_help(operation, name))
    for name in sorted(properties, key=lambda name: name in COMMON):
        spec, flag = properties[name], flag_of(name)
        explanation = argparse.SUPPRESS if name in operation.positional else _help(operation, name)
        if spec.get("type") == "boolean" and "default" not in spec:  # Left out, it stays as it is.
            parser.add_argument(flag, dest=name, action=argparse.BooleanOptionalAction, help=explanation)
        elif spec.get("type") == "boolean":
            parser.add_argument(flag, dest=name, action="store_const", const=name not in _NEGATED, help=explanation)
        elif spec.get("type") == "array":
            metavar = "PATH" if spec.get("paths") else name.upper()
            repeatable = explanation if name in operation.positional else f"{explanation} Repeatable."
            parser.add_argument(flag, dest=name, action="append", metavar=metavar, help=repeatable)
        elif not spec.get("writeOnly"):
            parser.add_argument(flag, dest=name, metavar=_metavar(name, spec), help=explanation)
        if spec.get("from_file"):
            explanation = f"Read the {name} from a text file, or - for standard input, to keep it out of history."
            parser.add_argument("--from-file", metavar="FILE", help=explanation)
    if {"image", "frames", "observed", "recording", "content"}.intersection(operation.result.__struct_fields__):
        parser.add_argument("--output", metavar="FILE", help="Save the image, the video or what it prints to a file.")
    elif operation.name == "record start":
        parser.add_argument("--output", metavar="FILE", help="Where `record stop` is to save it, such as task.mp4.")
    return parser


def flag_of(name: str) -> str:
    return ("--no-" if name in _NEGATED else "--") + name.replace("_", "-")


def _metavar(name: str, spec: Mapping[str, Any]) -> str:
    return "FILE" if "contentEncoding" in spec else _METAVARS.get(spec.get("type", ""), name.upper())


def _help(operation: Operation[Any, Any], name: str) -> str:
    return explain(operation, name).replace("%", "%%")


def explain(operation: Operation[Any, Any], name: str) -> str:
    spec = operation.schema["properties"][name]
    text = _NEGATED.get(name) or spec.get("description", "")
    if "enum" in spec:
        text += f" One of: {', '.join(spec['enum'])}."
    if name in operation.schema.get("required", ()) and not spec.get("from_file"):
        text += " Required."
    elif spec.get("default") and spec.get("type") != "boolean":
        text += f" Default: {spec['default']}."
    return str(text)
