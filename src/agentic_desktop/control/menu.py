"""What every face of the switch shows and offers."""

import textwrap
from collections.abc import Callable
from typing import Literal, Protocol

from agentic_desktop.model.control import Page, StopReason
from agentic_desktop.model.product import TITLE
from agentic_desktop.model.status import FaceKind, State, Status
from agentic_desktop.model.text import clipped, one_line

# None of these widens access: Enable and Resume only open a prompt, and Share the desktop's dialog.
Entry = Literal["enable", "resume", "share"] | Page | StopReason
# The human's own shortcut needs no prompt.
Command = Entry | Literal["resume_now"]
Choose = Callable[[Command], None]

# Enable and Disable are two entries rather than one that flips, so a late click on one cannot mean the other.
EVERYDAY: dict[Entry, str] = {"enable": "Enable agent access", "disable": "Disable agent access", "resume": "Resume"}
PAGES: dict[Entry, str] = {
    "overview": "Overview…",
    "agents": "Agents and permissions…",
    "tasks": "Current tasks…",
    "activity": "Activity and approvals…",
    "applications": "Applications and accounts…",
    "settings": "Settings…",
}
# The stop is first and alone. What comes and goes is last, Share and then the details, so that it moves no entry.
SECTIONS: tuple[dict[Entry, str], ...] = (
    {"stop_all": "Stop all agent activity"},
    EVERYDAY,
    PAGES,
    {"quit": "Quit and disable", "share": "Share more displays"},
)
LABELS = {entry: label for section in SECTIONS for entry, label in section.items()}
TRAY_NOTES = 4
# Of the one window of ours that is not kept above the others.
MAIN_TITLE = f"{TITLE} control"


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
    doing = ", paused" if is_held(status) else f", {status.active.agent} is working" if status.active else ""
    return f"{TITLE}: {status.state.capitalize()}{doing}"


def stop_hint(status: Status) -> str:
    """The line under Stop all. It is empty where the desktop gives no shortcut."""
    return f"or press {status.emergency_shortcut}" if status.emergency_shortcut else ""


def details(status: Status, most_lines: int = 5) -> list[str]:
    if status.state is not State.ENABLED:
        explanation = status.cause if status.state in (State.BLOCKED, State.ENABLING) else status.notice
        return textwrap.wrap(one_line(explanation or ""), 60, max_lines=most_lines)
    lines = ["No agent is working"]
    if active := status.active:
        lines = [
            f"Agent: {active.agent} ({active.policy} policy)",
            f"Its task: “{one_line(clipped(active.title, 48))}”",
        ]
    if status.unshared_displays:
        lines.append(f"Not shared: {one_line(clipped(', '.join(status.unshared_displays), 48))}")
    if is_held(status) and status.resume_shortcut:
        lines.append(f"Resume: {status.resume_shortcut}")
    return lines[:most_lines]


def tray_notes(status: Status) -> list[str]:
    """Always as many. A tray's open menu that gains a row scrolls or grows upwards, and so moves every entry."""
    notes = [TITLE, headline(status), *details(status, TRAY_NOTES - 1)][-TRAY_NOTES:]
    return notes + [" "] * (TRAY_NOTES - len(notes))


def is_held(status: Status) -> bool:
    return status.pause is not None and status.pause.kind != "prompt"


def offered(status: Status) -> dict[Entry, bool]:
    """Whether each can be chosen. Resume keeps its place, or the others would move under the pointer."""
    is_off = status.state in (State.DISABLED, State.BLOCKED)
    absent = {"disable" if is_off else "enable", *(() if status.unshared_displays else ("share",))}
    return {entry: entry != "resume" or is_held(status) for entry in LABELS if entry not in absent}
