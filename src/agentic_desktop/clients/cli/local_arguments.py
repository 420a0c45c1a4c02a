"""The arguments of the commands that run in the CLI's own process."""

from typing import Any

from agentic_desktop.clients.cli.parsing import LOCAL_HELP, Parser

HTTP_PORT = 7437


def _flag(explanation: str) -> dict[str, Any]:
    return {"action": "store_true", "help": explanation}


def _output(what: str, default: str) -> dict[str, Any]:
    return {"metavar": "FILE", "default": default, "help": f"Where to save the {what}. Default: {default}."}


_ARGUMENTS: dict[str, dict[str, dict[str, Any]]] = {
    "quickstart": {
        "names": {
            "nargs": "*",
            "default": [],
            "metavar": "NAME",
            "help": "The agents to add. Default: those of claude-code, codex and opencode that are installed.",
        },
        "--policy": {
            "metavar": "ID",
            "help": "The policy of new agents. Default: `desktop`, but asking you first in each application.",
        },
        "--pre-allow": _flag("Let the clients use the tools without asking each time. Their grants still apply."),
        "--yes": _flag("Accept autostart and the accessibility setting. It answers no prompt."),
    },
    "setup": {
        "--yes": _flag("Accept autostart and the accessibility setting."),
        "--autostart": _flag("Accept autostart."),
        "--accessibility": _flag("Accept the accessibility setting."),
        "--forget-consent": _flag("Make the desktop ask again what to share."),
    },
    "update": {
        "version": {"nargs": "?", "metavar": "VERSION", "help": "Such as 1.2.3. Default: the latest."},
        "--rollback": _flag("Go back to the version before the last update, and pin it."),
        "--pin": _flag("Stay at this version, or at the one given."),
        "--unpin": _flag("Let it be updated again."),
        "--dry-run": _flag("Only show the steps."),
        "--yes": _flag("Do not ask. Going back a version asks all the same."),
    },
    "uninstall": {
        "--disconnect-accounts": _flag("Delete the accounts' secrets from the keyring. A terminal asks first."),
        "--keep-program": _flag("Leave the program itself installed."),
        "--dry-run": _flag("Only show the steps."),
        "--yes": _flag("Do not ask, and keep the logs, accounts, policies and browser profiles."),
    },
    "recover": {"--dry-run": _flag("Only show what would be lost.")},
    "start": {"--show": _flag("Open its window too. A first start in a terminal does.")},
    "demo": {"--output": _output("screenshot", "demo-screenshot.png")},
    "certify": {
        "--output": _output("report", "certify-report.json"),
        "--only": {
            "metavar": "TEXTS",
            "default": "",
            "help": "Only the cases with one of these texts in their names, such as `mouse,keyboard`.",
        },
    },
    "mcp serve": {
        "--stdio": _flag("The transport. `http serve` has the other."),
        "--unless-configured": _flag("For a plug-in: offer no tools if `agents add` has connected the agent's client."),
    },
    "http serve": {
        "--port": {"type": int, "default": HTTP_PORT, "help": f"Default: {HTTP_PORT}. 0 takes any free one."}
    },
    "schema": {"command": {"nargs": "*", "default": [], "help": "Only this command or group."}},
    "completions": {"shell": {"choices": ("bash", "zsh", "fish"), "help": "The shell."}},
}


def parser_for(command: str) -> Parser:
    parser = Parser(command, LOCAL_HELP[command])
    for name, details in _ARGUMENTS.get(command, {}).items():
        parser.add_argument(name, **details)
    return parser
