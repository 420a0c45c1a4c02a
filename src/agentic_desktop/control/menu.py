"""The entries and status lines that the switch shows, whether it is a tray item, a panel menu or a window."""

import textwrap
from collections.abc import Callable
from typing import Literal, Protocol

from agentic_desktop.model.control import Page, StopReason
from agentic_desktop.model.product import TITLE
from agentic_desktop.model.status import ControlStyle, State, Status
from agentic_desktop.model.text import clipped, one_line

# None of these widens access: Enable and Resume only open a prompt, and Share opens the desktop's own dialog.
Entry = Literal["enable", "resume", "share"] | Page | StopReason
# `resume_now` is the resume shortcut or Hand back, which need no prompt.
Command = Entry | Literal["resume_now"]
# The callback that carries out what the user chose.
Choose = Callable[[Command], None]

# Enable and Disable are two entries rather than one that flips, so a late click on one cannot mean the other.
SWITCH: dict[Entry, str] = {"enable": "Enable agent access", "disable": "Disable agent access", "resume": "Resume"}
PAGES: dict[Entry, str] = {
    "overview": "Overview…",
    "agents": "Agents and permissions…",
    "tasks": "Current tasks…",
    "activity": "Activity and approvals…",
    "applications": "Applications and accounts…",
    "settings": "Settings…",
    "desktops": "Agents' desktops…",
}
# Stop all comes first, by itself. Share and the status lines come and go, so they are last, where they move no entry.
SECTIONS: tuple[dict[Entry, str], ...] = (
    {"stop_all": "Stop all agent activity"},
    SWITCH,
    PAGES,
    {"quit": "Quit and disable", "share": "Share more displays"},
)
LABELS = {entry: label for section in SECTIONS for entry, label in section.items()}
TRAY_NOTES = 4


class Indicator(Protocol):
    """One way to show the switch: a tray item, a panel menu or a window."""

    @property
    def kind(self) -> ControlStyle: ...

    @property
    def available(self) -> bool:
        """Whether the desktop would show it now."""

    def present(self, status: Status) -> None: ...

    def withdraw(self) -> None: ...


def headline(status: Status) -> str:
    return f"Status: {status.state.capitalize()}" + (", paused" if status.paused else "")


def summary(status: Status) -> str:
    """The tooltip's text. Panels render it as markup, so it includes nothing that an agent wrote."""
    doing = ", paused" if awaits_resume(status) else f", {status.active.agent} is working" if status.active else ""
    return f"{TITLE}: {status.state.capitalize()}{doing}"


def stop_hint(status: Status) -> str:
    """The line under Stop all. It is empty where the desktop gives no shortcut."""
    return f"or press {status.emergency_shortcut}" if status.emergency_shortcut else ""


def details(status: Status, max_lines: int = 5) -> list[str]:
    if status.state is not State.ENABLED:
        explanation = status.cause if status.state in (State.BLOCKED, State.ENABLING) else status.notice
        return textwrap.wrap(one_line(explanation or ""), 60, max_lines=max_lines)
    lines = ["No agent is working"]
    if active := status.active:
        lines = [
            f"Agent: {active.agent} ({active.policy} policy)",
            f"Its task: “{one_line(clipped(active.title, 48))}”",
        ]
    lines += [f"{each.agent} waits for you on its desktop" for each in status.own_desktops if each.pause]
    if status.unshared_displays:
        lines.append(f"Not shared: {one_line(clipped(', '.join(status.unshared_displays), 48))}")
    if awaits_resume(status) and status.resume_shortcut:
        lines.append(f"Resume: {status.resume_shortcut}")
    return lines[:max_lines]


def tray_notes(status: Status) -> list[str]:
    """The tray's status lines, padded to a fixed number: a row added to an open menu would move every entry."""
    notes = [TITLE, headline(status), *details(status, TRAY_NOTES - 1)][-TRAY_NOTES:]
    return notes + [" "] * (TRAY_NOTES - len(notes))


def awaits_resume(status: Status) -> bool:
    """Whether agents are paused until the user resumes. A prompt's pause ends by itself."""
    return status.pause is not None and status.pause.kind != "prompt"


def offered(status: Status) -> dict[Entry, bool]:
    """The entries to show, and whether each is enabled. Resume always shows, so that the others do not move."""
    is_off = status.state in (State.DISABLED, State.BLOCKED)
    hidden = {"enable": not is_off, "disable": is_off, "share": not status.unshared_displays}
    return {entry: entry != "resume" or awaits_resume(status) for entry in LABELS if not hidden.get(entry)}
