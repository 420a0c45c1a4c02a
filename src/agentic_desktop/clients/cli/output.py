"""Printing a reply for a program or a person, and the exit status that goes with it."""

import sys
from typing import Any

import msgspec

from agentic_desktop.clients.connection import result_of
from agentic_desktop.clients.describing import fault_lines, result_lines
from agentic_desktop.clients.images import images_in
from agentic_desktop.model.envelope import Reply
from agentic_desktop.model.errors import Code
from agentic_desktop.model.text import printable
from agentic_desktop.operations.declaration import Operation

_EXIT_STATUS: dict[str, int] = {
    Code.INVALID: 2,
    Code.APPROVAL_REQUIRED: 3,
    Code.DISABLED: 4,
    Code.PAUSED: 4,
    Code.DENIED: 4,
    Code.BUSY: 5,
}


def report(reply: Reply, operation: Operation[Any, Any] | None, as_json: bool, was_saved: bool = False) -> int:
    if as_json:
        sys.stdout.buffer.write(msgspec.json.encode(reply) + b"\n")
    elif reply.error:
        print(*fault_lines(reply.error), sep="\n", file=sys.stderr)
    elif operation:
        print(printable(_describe(result_of(operation, reply), reply.data, was_saved)))
    sys.stdout.flush()
    return exit_status(reply.error.code) if reply.error else 0


def exit_status(code: str) -> int:
    return _EXIT_STATUS.get(code, 1)


def _describe(result: object, data: dict[str, Any], was_saved: bool) -> str:
    lines = [] if was_saved and {"recording", "content"} & set(data) else result_lines(result)
    lines += [f"Saved to {path}" for path in _outputs(data) if was_saved]
    video = data.get("video") or {}
    if any(images_in(data)) or "data" in video:
        lines.append("Not saved: add --output FILE.")
    lines += [f"Saved to {video['path']}" if "path" in video else "", video.get("note", "")]
    return "\n".join(filter(None, lines))


def _outputs(data: Any) -> list[str]:
    if isinstance(data, dict):
        return [*([data["output"]] if "output" in data else []), *_outputs(list(data.values()))]
    return [path for inner in data for path in _outputs(inner)] if isinstance(data, list) else []
