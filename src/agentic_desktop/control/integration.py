"""What a platform gives the control beyond a window."""

from dataclasses import dataclass, field
from typing import Protocol

from agentic_desktop.control.menu import Face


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
