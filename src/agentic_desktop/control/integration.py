"""What a platform gives the control beyond a window."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Protocol

from agentic_desktop.control.menu import Face
from agentic_desktop.model.control import Show


class Shortcut(Protocol):
    @property
    def available(self) -> bool: ...

    def arm(self, armed: bool) -> None:
        """The keys are taken from applications only while there is something to stop."""


@dataclass
class Integration:
    # The best first.
    faces: list[Face] = field(default_factory=list)
    shortcuts: list[Shortcut] = field(default_factory=list)
    # What is missing on this desktop, and what to do about it.
    notice: Callable[[], str | None] = lambda: None
    on_show: list[Callable[[Show], None]] = field(default_factory=list)
    on_exit: list[Callable[[], Awaitable[None]]] = field(default_factory=list)
