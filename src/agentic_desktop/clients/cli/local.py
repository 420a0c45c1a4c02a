"""The commands that run here rather than in the broker. Each imports what only it needs."""

import os
import sys
from collections.abc import Callable
from typing import Any

import msgspec

from agentic_desktop.clients.cli import usage
from agentic_desktop.clients.cli.output import report
from agentic_desktop.clients.connection import Connection
from agentic_desktop.model import extras, product
from agentic_desktop.model.envelope import Reply
from agentic_desktop.model.locations import Locations
from agentic_desktop.model.product import module_command
from agentic_desktop.operations.catalog import OPERATIONS
from agentic_desktop.system import console

_Options = dict[str, Any]


def _quickstart(options: _Options) -> int:
    from agentic_desktop.clients.cli import quickstart

    return quickstart.run(options)


def _setup(options: _Options) -> int:
    chosen = (f"--{option.replace('_', '-')}" for option in options)
    console.replace_process(module_command(product.SETUP_MODULE, *chosen))


def _run_module(module: str) -> Callable[[_Options], int]:
    return lambda options: console.replace_process(module_command(module, msgspec.json.encode(options).decode()))


def _start(options: _Options) -> int:
    from agentic_desktop.clients.lifecycle import start

    is_new = sys.stdout.isatty() and "json" not in options and not Locations.of(os.environ).store.exists()
    reply = start(os.environ)
    if reply.ok and reply.data["control"] and ("show" in options or is_new):
        reply = Connection(os.environ, one_shot=True).call(OPERATIONS["show"], {})
    return report(reply, OPERATIONS["status"], "json" in options)


def _json_flag(options: _Options) -> list[str]:
    return ["--json"] if "json" in options else []


def _demo(options: _Options) -> int:
    console.replace_process(module_command(product.DEMO_MODULE, options["output"], *_json_flag(options)))


def _certify(options: _Options) -> int:
    extras.require("certify", "Certifying")
    arguments = options["output"], options["only"], *_json_flag(options)
    console.replace_process(module_command(product.CERTIFY_MODULE, *arguments))


def _release_launcher() -> None:
    """Take Windows' launcher off the import path. An import would keep it open, and `update` could not move it."""
    if sys.path[0].lower().endswith(".exe"):
        del sys.path[0]


def _serve_mcp(options: _Options) -> int:
    _release_launcher()
    connection = Connection(os.environ, options.get("agent"))
    from agentic_desktop.clients.mcp.stdio import serve

    serve(connection, has_tools=not ("unless_configured" in options and _is_configured(connection.agent)))
    return 0


def _is_configured(agent: str) -> bool:
    from agentic_desktop.clients.hosts.changes import is_connected
    from agentic_desktop.clients.hosts.known import host_named

    return is_connected(host_named(agent, [product.COMMAND], os.environ))


def _serve_http(options: _Options) -> int:
    _release_launcher()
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
    from agentic_desktop.clients.hosts import skill

    guide = skill.text()
    return _show(options, {"guide": guide}, guide.rstrip())


def _completions(options: _Options) -> int:
    from agentic_desktop.clients.cli import completions

    script = completions.script(options["shell"])
    return _show(options, {"script": script}, script)


def _show(options: _Options, data: object, text: str) -> int:
    if "json" not in options:
        print(text)
    return report(Reply(ok=True, data=data), None, "json" in options)


COMMANDS: dict[str, Callable[[_Options], int]] = {
    "quickstart": _quickstart,
    "setup": _setup,
    "update": _run_module(product.UPDATE_MODULE),
    "uninstall": _run_module(product.UNINSTALL_MODULE),
    "recover": _run_module(product.RECOVER_MODULE),
    "start": _start,
    "demo": _demo,
    "certify": _certify,
    "mcp serve": _serve_mcp,
    "http serve": _serve_http,
    "schema": _schema,
    "skills": _skills,
    "completions": _completions,
}
