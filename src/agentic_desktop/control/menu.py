"""What every face of the switch shows and offers."""

import textwrap
from collections.abc import Callable
from typing import Literal, Protocol

from agentic_desktop.model.control import StopReason
from agentic_desktop.model.product import TITLE
from agentic_desktop.model.status import FaceKind, State, Status
from agentic_desktop.model.text import clipped, one_line

# None of these widens access: Enable only opens the prompt, and Share the desktop's dialog.
Command = Literal["enable", "share"] | StopReason
Choose = Callable[[Command], None]

# Enable and Disable are two entries rather than one that flips, so a late click on one cannot mean the other.
LABELS: dict[Command, str] = {
    "enable": "Enable agent access",
    "disable": "Disable agent access",
    "stop_all": "Stop all agent activity",
    "share": "Share more displays",
    "quit": "Quit and disable",
}
MAX_DETAILS = 5


class Face(Protocol):
    @property
    def kind(self) -> FaceKind: ...

    @property
    def available(self) -> bool:
        """Whether the desktop would show it now."""

    def present(self, status: Status) -> None: ...

    def withdraw(self) -> None: ...


def headline(status: Status) -> str:
    return f"Status: {status.state.capitalize()}" + (", paused" if status.paused else "")


def summary(status: Status) -> str:
    """For a tooltip. Panels render those as markup, so an agent's own text stays out of it."""
    return f"{TITLE}: {status.state.capitalize()}" + (f", {status.active.agent} is working" if status.active else "")


def details(status: Status) -> list[str]:
    if status.state is not State.ENABLED:
        explanation = status.cause if status.state in (State.BLOCKED, State.ENABLING) else status.notice
        return textwrap.wrap(one_line(explanation or ""), 60, max_lines=MAX_DETAILS)
    lines = ["No agent is working"]
    if active := status.active:
        lines = [
            f"Agent: {active.agent} ({active.policy} policy)",
            f"Its task: “{one_line(clipped(active.title, 48))}”",
        ]
    if status.unshared_displays:
        lines.append(f"Not shared: {one_line(clipped(', '.join(status.unshared_displays), 48))}")
    return [*lines, f"Emergency stop: {status.emergency_shortcut}"] if status.emergency_shortcut else lines


def offered(status: Status) -> list[Command]:
    if status.state in (State.DISABLED, State.BLOCKED):
        return ["enable", "stop_all", "quit"]
    return ["disable", "stop_all", "share", "quit"] if status.unshared_displays else ["disable", "stop_all", "quit"]
