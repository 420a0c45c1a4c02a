"""Marks on a part's methods, which say what the broker checks before each dispatch."""

from collections.abc import Callable
from typing import Any, TypeVar

from msgspec import Struct

from agentic_desktop.model.policies import Permission
from agentic_desktop.sdk.parts.scope import Touches

_Part = TypeVar("_Part", bound=type)
_Method = TypeVar("_Method", bound=Callable[..., Any])

CONNECTORS: set[type] = set()


class Requirement(Struct, frozen=True):
    """What the broker checks before each dispatch of a method, beyond the gate."""

    permission: Permission | None = None
    acts: bool = False
    leased: bool = False
    # For a method with no parameter that says so.
    touches: Touches | None = None
    # An adapter may leave the method out, and it then answers `unsupported`.
    optional: bool = False


def _requiring(requirement: Requirement) -> Callable[[_Method], _Method]:
    def mark(method: _Method) -> _Method:
        method.__dict__["requirement"] = requirement
        return method

    return mark


def reads(
    permission: Permission | None = None, touches: Touches | None = None, optional: bool = False
) -> Callable[[_Method], _Method]:
    """Marks a method that changes nothing. Without a permission, any operation may use it to aim."""
    return _requiring(Requirement(permission, touches=touches, optional=optional))


def acts(permission: Permission | None, touches: Touches | None = None) -> Callable[[_Method], _Method]:
    """Marks a method that changes the desktop, and so needs the input lease too."""
    return _requiring(Requirement(permission, acts=True, leased=True, touches=touches))


def writes(permission: Permission) -> Callable[[_Method], _Method]:
    """Marks a connector's method that changes something. It runs beside desktop work, without the lease."""
    return _requiring(Requirement(permission, acts=True))


def connector(part: _Part) -> _Part:
    """Marks a part that reaches no application. Its worker keeps to the folders, origins or account of each call."""
    CONNECTORS.add(part)
    return part
