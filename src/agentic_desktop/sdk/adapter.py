"""An adapter: the parts that one worker provides, and the reason for each part that it lacks."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Literal, get_args

from msgspec import Struct

from agentic_desktop.model.desktop import Capability, Support
from agentic_desktop.sdk.ledger import Ledger

# Accessibility has a worker of its own, because any call into another application may never return.
# So have applications' APIs, and OCR, which is large and slow. Like the connectors' workers, these start at first use.
Role = Literal[
    "desktop", "accessibility", "app_api", "ocr", "scripts", "video", "files", "browser", "mail", "calendar", "sign_in",
]  # fmt: skip
# What a desktop may be unable to do. For the first three the conformance suite expects a clear refusal.
Lack = Literal[
    "pointer_position",
    "covered_capture",
    "any_text_by_keys",
    "shared_modifiers",
    "atomic_focus_check",
    "takeover_of_streams",
]


class Revoked(Struct, tag=True):
    """The desktop has withdrawn its consent, or has been locked."""

    cause: str


class Unshared(Struct, tag=True):
    """The displays that the user has not shared."""

    displays: tuple[str, ...]


Notice = Revoked | Unshared


@dataclass
class Adapter:
    backend: str
    parts: dict[str, object] = field(default_factory=dict)
    capabilities: list[Capability] = field(default_factory=list)
    listeners: list[Callable[[Notice], None]] = field(default_factory=list)

    def tell(self, notice: Notice) -> None:
        """Send a notice to the broker."""
        for listener in self.listeners:
            listener(notice)

    def provide(self, name: str, part: object, reason: str, status: Support = "available") -> None:
        self.parts[name] = part
        self.capabilities.append(Capability(name, status, reason))

    def lack(self, name: str, reason: str, status: Support = "unsupported") -> None:
        """Report why a part is not provided."""
        self.capabilities.append(Capability(name, status, reason))


# An adapter's entry point. Both opening and closing undo what the ledger lists. Opening reads no content.
Opener = Callable[[Role, Ledger], AbstractAsyncContextManager[Adapter]]


def role_of(part: str) -> Role:
    return next((role for role in get_args(Role) if role == part), "desktop")
