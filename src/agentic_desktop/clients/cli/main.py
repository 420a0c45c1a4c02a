"""The entry point. It starts anew for each call, so a command imports whatever only it needs."""

import gc
import os
import sys
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from agentic_desktop.clients.cli import files, parsing, recording
from agentic_desktop.clients.cli.output import report
from agentic_desktop.clients.connection import Connection, result_of
from agentic_desktop.model.envelope import Reply
from agentic_desktop.model.errors import Code, DesktopError, Fault
from agentic_desktop.model.product import COMMAND, VERSION, collect_garbage_rarely
from agentic_desktop.operations import lookup
from agentic_desktop.operations.declaration import Effect, Operation
from agentic_desktop.system import console

INTERRUPTED = 130


def main() -> int:
    collect_garbage_rarely()
    console.prepare_output()
    words = sys.argv[1:]
    as_json = "--json" in takewhile("--".__ne__, words)
    try:
        try:
            return _run(words)
        except DesktopError as error:
            return report(Reply(ok=False, error=error.fault()), None, as_json)
    except KeyboardInterrupt:
        fault = Fault(Code.CANCELLED, "Interrupted.", "Look at the desktop before repeating an action.", "unknown")
        report(Reply(ok=False, error=fault), None, as_json)
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more as it exits.
        return 1
    finally:
        gc.freeze()  # Spares a search for garbage at the exit.


def _run(words: Sequence[str]) -> int:
    _require_unicode(words)
    name, rest = parsing.split_command(words)
    if name in ("agents add", "agents configure", "agents remove"):
        from agentic_desktop.clients.cli import agents

        return {"add": agents.add, "configure": agents.configure, "remove": agents.remove}[name.split()[1]](rest)
    if operation := lookup.starting_with(name.partition(" ")[0]).get(name):
        return _call(operation, parsing.parser_for(operation).read(rest))
    from agentic_desktop.clients.cli import local, local_arguments, usage

    if name in parsing.LOCAL_HELP:
        return local.COMMANDS[name](local_arguments.parser_for(name).read(rest))
    if not name and "--version" in rest:
        if "--json" in rest:
            return report(Reply(ok=True, data={"version": VERSION}), None, as_json=True)
        print(f"{COMMAND} {VERSION}")
        return 0
    if not words or (usage.commands_under(name) and {"-h", "--help"}.intersection(rest)):
        print(usage.overview(name))
        return 0
    raise usage.unknown_command(name)


def _call(operation: Operation[Any, Any], arguments: dict[str, Any]) -> int:
    as_json, agent, output = (arguments.pop("json", False), arguments.pop("agent", None), arguments.pop("output", None))
    files.fill_in(arguments, operation)
    connection = Connection(os.environ, agent, one_shot=True)
    if operation.name == "record stop":
        output = output or recording.kept_output(connection)
    if output is not None:
        _prepare_output(operation, arguments, output)
    if operation.name == "watch":
        from agentic_desktop.clients.cli.watching import watch

        return watch(Connection(os.environ, agent), arguments, as_json)
    if operation.effect is Effect.ASK and not as_json and sys.stderr.isatty():
        print("If a prompt opens on the desktop, answer it there.", file=sys.stderr)
    reply = _all_pages(connection, operation, arguments)
    if reply.ok and operation.name in ("record start", "record stop"):
        recording.keep_output(connection, output if operation.name == "record start" else None)
    if reply.ok and output is not None:
        files.save(reply.data, output)
    elif reply.ok and operation.name == "quit":
        from agentic_desktop.clients.lifecycle import wait_for_exit

        wait_for_exit(reply.data["pid"])
    elif operation.name == "doctor" and reply.error and reply.error.code == Code.UNAVAILABLE:
        from agentic_desktop.clients.lifecycle import examine

        reply = examine(os.environ)
    status = report(reply, operation, as_json, was_saved=output is not None)
    return status or int(operation.name == "doctor" and result_of(operation, reply).needs_repair)


def _prepare_output(operation: Operation[Any, Any], arguments: dict[str, Any], output: str) -> None:
    """Its name decides the format."""
    files.require_writable(output)
    if operation.name == "record start":
        recording.ask_for_video(arguments, output)
    elif "format" in operation.schema["properties"]:
        arguments.setdefault("format", files.format_for(output))


def _all_pages(connection: Connection, operation: Operation[Any, Any], arguments: dict[str, Any]) -> Reply:
    reply, pages = connection.call(operation, arguments), []
    while operation.name == "audit export" and reply.ok and reply.data["next"]:
        pages.append(reply.data["content"])
        reply = connection.call(operation, arguments | {"after": reply.data["next"]})
    if pages and reply.ok:
        reply.data["content"] = "".join([*pages, reply.data["content"]])
    return reply


def _require_unicode(words: Sequence[str]) -> None:
    try:
        "".join(words).encode()
    except UnicodeEncodeError:
        raise DesktopError(Code.INVALID, "An argument is not valid UTF-8.", "Check the terminal's encoding.") from None
