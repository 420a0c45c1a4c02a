"""The user's settings for the layer."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from agentic_desktop.model.keys import EMERGENCY_SHORTCUT, RESUME_SHORTCUT

# In each of these two, the strictest comes first.
PauseOnInput = Literal["any", "overlap", "never"]
Tracing = Literal["off", "redacted", "full"]
Theme = Literal["system", "light", "dark", "high_contrast"]


class Config(Struct, frozen=True, kw_only=True):
    emergency_shortcut: str = EMERGENCY_SHORTCUT
    resume_shortcut: str = RESUME_SHORTCUT
    pause_on_input: PauseOnInput = "overlap"
    pointer_highlight: bool = False
    keep_awake: bool = False
    work_while_locked: bool = False
    retention_days: Annotated[int, Meta(ge=1, le=3650)] = 7
    traces: Tracing = "off"
    theme: Theme = "system"
    autostart: bool = False
    # Closed to every agent, whatever its grant.
    closed_apps: tuple[str, ...] = ()

    def changes_from(self, other: "Config") -> list[str]:
        return [name for name in self.__struct_fields__ if getattr(self, name) != getattr(other, name)]

    def only_narrows(self, other: "Config") -> bool:
        orders = {
            "pause_on_input": get_args(PauseOnInput), "traces": get_args(Tracing), "work_while_locked": (False, True),
        }  # fmt: skip
        return set(self.closed_apps) >= set(other.closed_apps) and all(
            name in orders and orders[name].index(getattr(self, name)) < orders[name].index(getattr(other, name))
            for name in self.changes_from(other)
            if name != "closed_apps"
        )


LABELS = {
    "emergency_shortcut": "Emergency stop",
    "resume_shortcut": "Resume after a pause",
    "pause_on_input": "Pause agents at my input",
    "pointer_highlight": "Show where agents act",
    "keep_awake": "Keep the screen awake during a task",
    "work_while_locked": "Let agents on their own desktops go on while the screen is locked",
    "retention_days": "Days to keep activity",
    "traces": "Diagnostic traces",
    "theme": "Theme",
    "autostart": "Show the switch at login",
    "closed_apps": "Applications closed to all agents",
}
MEANINGS: dict[object, str] = {
    "any": "Whenever a task is running",
    "overlap": "When it meets their mouse or keyboard",
    "never": "Never",
    "off": "Off",
    "redacted": "Without text or screenshots",
    "full": "With what agents type and see",
    "system": "As the desktop",
    "light": "Light",
    "dark": "Dark",
    "high_contrast": "High contrast",
}


def display_value(value: object) -> str:
    if isinstance(value, tuple | list):
        return ", ".join(value) or "None"
    return ("On" if value else "Off") if isinstance(value, bool) else MEANINGS.get(value, str(value))
