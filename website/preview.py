"""The scenes of the interactive preview. Their menus and prompts come from the product's own code."""

from typing import NamedTuple

from msgspec.structs import replace

from agentic_desktop.broker.approval import questions
from agentic_desktop.control import menu
from agentic_desktop.model.control import Prompt
from agentic_desktop.model.keys import EMERGENCY_SHORTCUT, RESUME_SHORTCUT
from agentic_desktop.model.policies import DESKTOP
from agentic_desktop.model.product import VERSION
from agentic_desktop.model.status import Activity, Agent, Pause, State, Status

_AGENT = Agent("claude-code", DESKTOP.id, DESKTOP.permissions, revoked=False, added="")
_DISABLED = Status(
    state=State.DISABLED,
    cause=None,
    paused=False,
    pid=0,
    version=VERSION,
    generation=0,
    backend=None,
    control="tray",
    emergency_shortcut=EMERGENCY_SHORTCUT,
    resume_shortcut=RESUME_SHORTCUT,
    active=None,
)
_ENABLED = replace(_DISABLED, state=State.ENABLED, active=Activity(_AGENT.name, DESKTOP.id, "t1", "Write a note"))
_PAUSED = replace(_ENABLED, paused=True, pause=Pause("takeover"))


class Window(NamedTuple):
    """A page of the control's window."""

    screenshot: str
    summary: str


WINDOWS: dict[menu.Entry, Window] = {
    "overview": Window("overview.png", "Who is working and on what, with statistics that stay on your machine."),
    "agents": Window("agents.png", "Add or revoke an agent, and set each of its permissions to No, Ask or Yes."),
    "tasks": Window("tasks.png", "Each agent's tasks, in its own words. Cancel one, and its calls stop."),
    "activity": Window("activity.png", "Every call, with its outcome and your answer, but not what was typed."),
    "applications": Window("applications.png", "Keep an agent out of an application, let it look, or let it operate."),
    "settings": Window("settings.png", "The shortcuts, when your input pauses agents, and how long records are kept."),
    "desktops": Window("own-desktop.png", "Watch an agent work on a desktop of its own, and take over."),
}


class Scene(NamedTuple):
    status: Status
    prompt: Prompt | None = None

    @property
    def lines(self) -> list[str]:
        return [menu.headline(self.status), *menu.details(self.status)]

    @property
    def stop_hint(self) -> str:
        return menu.stop_hint(self.status)

    @property
    def sections(self) -> list[list[tuple[menu.Entry, str, bool]]]:
        """Each entry with its label, and whether it can be chosen."""
        offered = menu.offered(self.status)
        return [
            [(entry, label, offered[entry]) for entry, label in section.items() if entry in offered]
            for section in menu.SECTIONS
        ]


def windows() -> list[tuple[menu.Entry, str, Window]]:
    """Each page that the menu opens, with its title."""
    return [(entry, label.rstrip("…"), WINDOWS[entry]) for entry, label in menu.PAGES.items()]


SCENES = {
    "disabled": Scene(_DISABLED),
    "enabling": Scene(replace(_DISABLED, state=State.ENABLING), questions.enable([_AGENT], EMERGENCY_SHORTCUT)),
    "enabled": Scene(_ENABLED),
    "paused": Scene(_PAUSED),
    "resuming": Scene(_PAUSED, questions.RESUME),
}
