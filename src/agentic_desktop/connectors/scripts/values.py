"""Values on their way into the sandbox and out of it."""

import itertools
from collections import namedtuple
from datetime import date, time
from functools import cache
from typing import Any

_MAX_VALUES, _MAX_DEPTH = 500_000, 50


def to_sandbox(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(to_sandbox, value))
    if not isinstance(value, dict):
        return value
    ((kind, fields),) = value.items()
    inner = {name: to_sandbox(each) for name, each in fields.items()}
    return inner if kind == "dict" else _record(kind, tuple(inner))(*inner.values())


@cache
def _record(name: str, fields: tuple[str, ...]) -> Any:
    return namedtuple(name, fields, module="desktop")


def from_sandbox(value: Any) -> Any:
    """As JSON's types. Raises ValueError for too much, which a few lists that share their items can be."""
    seen = itertools.count()

    def plain(each: Any, depth: int) -> Any:
        if next(seen) > _MAX_VALUES or depth > _MAX_DEPTH:
            raise ValueError(f"A value has at most {_MAX_VALUES} parts, {_MAX_DEPTH} deep.")
        match each._asdict() if hasattr(each, "_asdict") else each:
            case dict() as fields:
                return {str(plain(key, depth + 1)): plain(item, depth + 1) for key, item in fields.items()}
            case list() | tuple() | set() | frozenset():
                return [plain(item, depth + 1) for item in each]
            case date() | time():
                return each.isoformat()
            case str() | int() | float() | None:
                return each
        return str(each)

    return plain(value, 0)
