"""The commands that run here rather than in the broker. Each imports what only it needs."""

import os
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import msgspec

from agentic_desktop.clients.cli import usage
from agentic_desktop.clients.cli.output import report
from agentic_desktop.clients.cli.parsing import LOCAL_HELP, Parser
from agentic_desktop.clients.connection import Connection
from agentic_desktop.model.envelope import Reply
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.locations import Locations
from agentic_desktop.model.product import (
    CERTIFY_MODULE,
    DEMO_MODULE,
    DISTRIBUTION,
    SETUP_MODULE,
    UNINSTALL_MODULE,
    UPDATE_MODULE,
    module_command,
)
from agentic_desktop.operations.catalog import OPERATIONS

HTTP_PORT = 7437
_Options = dict[str, Any]


def _flag(explanation: str) -> dict[str, Any]:
    return {"action": "store_true", "help": explanation}


def _output(what: str, default: str) -> dict[str, Any]:
    return {"metavar": "FILE", "default": default, "help": f"Where to save the {what}. Default: {default}."}


_ARGUMENTS: dict[str, dict[str, dict[str, Any]]] = {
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
    "mcp serve": {"--stdio": _flag("The transport. `http serve` has the other.")},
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


def _setup(options: _Options) -> int:
    chosen = (f"--{option.replace('_', '-')}" for option in options)
    _become(module_command(SETUP_MODULE, *chosen))


def _hand_to(module: str) -> Callable[[_Options], int]:
    return lambda options: _become(module_command(module, msgspec.json.encode(options).decode()))


def _start(options: _Options) -> int:
    from agentic_desktop.clients.lifecycle import start

    is_new = sys.stdout.isatty() and "json" not in options and not Locations.of(os.environ).store.exists()
    reply = start(os.environ)
    if reply.ok and reply.data["control"] and ("show" in options or is_new):
        reply = Connection(os.environ, one_shot=True).call(OPERATIONS["show"], {})
    return report(reply, OPERATIONS["status"], "json" in options)


def _demo(options: _Options) -> int:
    _become(module_command(DEMO_MODULE, options["output"], *(["--json"] if "json" in options else [])))


def _certify(options: _Options) -> int:
    from importlib.util import find_spec

    if not find_spec("pytest"):
        hint = f"Install it again as `{DISTRIBUTION}[certify]`."
        raise DesktopError(Code.UNSUPPORTED, "Certifying needs the layer's `certify` extra.", hint)
    _become(module_command(CERTIFY_MODULE, options["output"], options["only"], *["--json"] * ("json" in options)))


def _let_go_of_launcher() -> None:
    """Python ran it as an archive. A search for packages would open it for good, and `update` could not move it."""
    if sys.platform == "win32" and sys.path[0].lower().endswith(".exe"):
        del sys.path[0]


def _serve_mcp(options: _Options) -> int:
    _let_go_of_launcher()
    connection = Connection(os.environ, options.get("agent"))
    from agentic_desktop.clients.mcp.server import serve

    serve(connection)
    return 0


def _serve_http(options: _Options) -> int:
    _let_go_of_launcher()
    from agentic_desktop.clients.http import gateway

    listener = gateway.listen(options["port"])
    url = "http://{}:{}".format(*listener.getsockname())
    _show(options, {"url": url}, f"Serving {url}/v1/…, {url}/mcp and {url}/openapi.json until interrupted.")
    gateway.serve(os.environ, listener)
    return 0


def _schema(options: _Options) -> int:
    from agentic_desktop.clients import schemas

    name = " ".join(options["command"])
    chosen = [operation for known, operation in OPERATIONS.items() if f"{known} ".startswith(f"{name} ".lstrip())]
    if not chosen:
        raise usage.unknown_command(name)
    described = schemas.describe(chosen)
    return _show(options, described, msgspec.json.format(msgspec.json.encode(described)).decode())


def _skills(options: _Options) -> int:
    from importlib import resources

    guide = resources.files("agentic_desktop.clients").joinpath("SKILL.md").read_text(encoding="utf-8")
    return _show(options, {"guide": guide}, guide.rstrip())


def _completions(options: _Options) -> int:
    from agentic_desktop.clients.cli import completions

    script = completions.script(options["shell"])
    return _show(options, {"script": script}, script)


def _become(command: list[str]) -> NoReturn:
    if sys.platform == "win32":  # Its `exec` returns to the shell at once, and quotes no argument.
        import signal
        import subprocess

        signal.signal(signal.SIGINT, lambda *_: None)  # The child hears it too, and has things to put away.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def _show(options: _Options, data: object, text: str) -> int:
    if "json" not in options:
        print(text)
    return report(Reply(ok=True, data=data), None, "json" in options)


COMMANDS: dict[str, Callable[[_Options], int]] = {
    "setup": _setup,
    "update": _hand_to(UPDATE_MODULE),
    "uninstall": _hand_to(UNINSTALL_MODULE),
    "start": _start,
    "demo": _demo,
    "certify": _certify,
    "mcp serve": _serve_mcp,
    "http serve": _serve_http,
    "schema": _schema,
    "skills": _skills,
    "completions": _completions,
}
