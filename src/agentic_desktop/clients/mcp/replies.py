"""A reply as a model gets it: plain text, and its images."""

from typing import Any, get_origin

import msgspec

from agentic_desktop.clients.describing import fault_lines, result_lines
from agentic_desktop.clients.images import images_in
from agentic_desktop.clients.mcp.tools import gives_fields, with_tool_names
from agentic_desktop.model.envelope import Reply
from agentic_desktop.model.errors import Fault
from agentic_desktop.operations.batch import StepDone, StepsDone
from agentic_desktop.operations.catalog import OPERATIONS
from agentic_desktop.operations.declaration import Operation
from agentic_desktop.operations.results import Acted, Captured, Observed

# An error's message, or a line of its own, has these.
_SAID = {"elements", "done", "failed", "not_started", "actions", "delivered", "total", "opened", "gone", "line"}


def result_for(operation: Operation[Any, Any] | None, reply: Reply) -> dict[str, Any]:
    """Plain content only: given structured content too, some clients drop the text and others the image."""
    images = [
        {"type": "image", "data": image.pop("image"), "mimeType": f"image/{image['format']}"}
        for image in images_in(reply.error.details if reply.error else reply.data)
    ]
    lines = _error_lines(reply.error) if reply.error else _lines(operation, reply.data) if operation else []
    return {"content": [{"type": "text", "text": "\n".join(lines)}, *images], "isError": not reply.ok}


def _lines(operation: Operation[Any, Any], data: dict[str, Any]) -> list[str]:
    if isinstance(advice := data.get("incomplete"), str):
        data["incomplete"] = with_tool_names(advice)
    if gives_fields(operation):
        return _field_lines(data)
    result = msgspec.convert(data, operation.result)
    first, *rest = result_lines(result) or ["Nothing."]
    if isinstance(result, StepsDone):
        steps = _step_lines(result.steps)
        said = {line for line in steps if line.startswith("Opened ")}
        return [first, *steps, *(line for line in rest[1:] if line not in said)]
    if isinstance(data.get("window"), str) and not isinstance(result, Acted | Captured):
        return [f"Window {data['window']}:", first, *rest]  # So no document can pass for an error.
    return [first, *rest]


def _field_lines(data: dict[str, Any]) -> list[str]:
    """One line of JSON, and then any text as it is."""
    text = data.pop("text") if isinstance(data.get("text"), str) else None
    return [msgspec.json.encode(_without_nulls(data)).decode(), *([] if text is None else [text])]


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_nulls(each) for name, each in value.items() if each is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def _step_lines(steps: list[StepDone]) -> list[str]:
    lines = []
    for number, step in enumerate(steps, 1):
        operation = OPERATIONS[step.operation]
        data = {"verification": step.verification} if operation.effect.changes else {}
        first, *rest = _lines(operation, _left_out_of_steps(operation.result) | step.data | data)
        lines += [f"{number}. {step.operation}: {first}", *rest]
    return lines


def _left_out_of_steps(result: type) -> dict[str, Any]:
    required = (field for field in msgspec.structs.fields(result) if field.required)
    return {field.encode_name: [] if get_origin(field.type) in (list, tuple) else None for field in required}


def _error_lines(fault: Fault) -> list[str]:
    fault.hint = with_tool_names(fault.hint)
    lines = fault_lines(fault) + ["delivery: none"] * (fault.delivery == "none")
    others = {name: value for name, value in fault.details.items() if name not in _SAID}
    steps, observed, printed = others.pop("steps", []), others.pop("observed", None), others.pop("printed", "")
    lines += _field_lines(others) if others else []
    lines += _step_lines(msgspec.convert(steps, list[StepDone]))
    lines += [str(msgspec.convert(observed, Observed))] if observed else []
    return [*lines, "It printed:", printed] if printed else lines
