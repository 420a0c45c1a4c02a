"""What the broker and a worker say to each other, and the methods that a dispatch can name."""

import inspect
import time
from functools import cache
from typing import Any, get_args, get_type_hints

from msgspec import Raw, Struct

from agentic_desktop.model.desktop import Capability
from agentic_desktop.model.errors import Fault
from agentic_desktop.sdk.adapter import Notice, Role
from agentic_desktop.sdk.parts import PARTS, Requirement
from agentic_desktop.sdk.parts.requirements import CONNECTORS
from agentic_desktop.sdk.parts.scope import Filter, Touches

HEARTBEAT_SECONDS = 1.0
# After this long with no word from the other side, it counts as hung.
SILENCE_SECONDS = 4.0


def until_next_beat() -> float:
    """All of the broker's heartbeats fall together, since waking is most of what one costs."""
    return HEARTBEAT_SECONDS - time.monotonic() % HEARTBEAT_SECONDS


class Open(Struct, tag=True):
    role: Role
    generation: int
    # None for a worker that only probes, which must leave a running worker's holds alone.
    ledger: str | None
    # By name, the digests of the third-party adapters that the human has approved.
    pins: dict[str, str] = {}


class Dispatch(Struct, tag=True):
    id: int
    generation: int
    # On the monotonic clock, which all processes share.
    deadline: float
    part: str
    method: str
    arguments: Raw


class Cancel(Struct, tag=True):
    id: int


class Beat(Struct, tag=True):
    pass


class Opened(Struct, tag=True):
    backend: str
    parts: list[str]
    capabilities: list[Capability]


class Done(Struct, tag=True):
    id: int
    result: Raw


class Failed(Struct, tag=True):
    id: int
    fault: Fault


ToWorker = Open | Dispatch | Cancel | Beat
FromWorker = Opened | Done | Failed | Beat | Notice


class Signature(Struct, frozen=True):
    parameters: inspect.Signature
    # A tuple type, to decode the arguments with.
    arguments: Any
    result: Any
    # None for a method that only the broker itself may dispatch.
    requirement: Requirement | None
    # What it touches, each with the position of the argument that names it, if one does.
    targets: tuple[tuple[Touches, int | None], ...]
    result_filter: Filter | None

    @property
    def is_scoped(self) -> bool:
        """Otherwise no agent's call may use it."""
        kinds = [touches for touches, _ in self.targets]
        return bool(kinds and self.result_filter) and len(set(kinds)) == len(kinds)

    @property
    def is_optional(self) -> bool:
        return self.requirement is not None and self.requirement.optional


@cache
def signature(part: str, method: str) -> Signature:
    function = getattr(PARTS[part], method)
    hints = get_type_hints(function)
    result = hints.pop("return")
    arguments = tuple[*hints.values()] if hints else tuple[()]  # type: ignore[misc]
    requirement: Requirement | None = getattr(function, "requirement", None)
    marks = {name: get_args(hint)[1:] for name, hint in get_type_hints(function, include_extras=True).items()}
    result_filter = next((mark for mark in marks.pop("return") if isinstance(mark, Filter)), None)
    targets: list[tuple[Touches, int | None]] = [
        (mark, position) for position, own in enumerate(marks.values()) for mark in own if isinstance(mark, Touches)
    ]
    if requirement and requirement.touches:
        targets.append((requirement.touches, None))
    if is_connector := PARTS[part] in CONNECTORS:
        targets.append((Touches.NO_APPLICATION, None))
    if is_connector or result is type(None):
        result_filter = Filter.UNFILTERED
    return Signature(inspect.signature(function), arguments, result, requirement, tuple(targets), result_filter)


def methods_of(part: str) -> dict[str, Signature]:
    return {method: signature(part, method) for method in vars(PARTS[part]) if not method.startswith("_")}
