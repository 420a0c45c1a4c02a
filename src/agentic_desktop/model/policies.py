"""What an agent may do."""

from enum import StrEnum

from msgspec import Struct


class Permission(StrEnum):
    SCREEN = "screen"
    ACCESSIBILITY = "accessibility"
    ELEMENTS = "elements"
    MOUSE = "mouse"
    KEYBOARD = "keyboard"
    WINDOWS = "windows"
    LAUNCH = "launch"


MEANINGS = {
    Permission.SCREEN: "See your screen and your windows' titles",
    Permission.ACCESSIBILITY: "Read the text and controls in your windows",
    Permission.ELEMENTS: "Press buttons and fill in fields",
    Permission.MOUSE: "Move and click the mouse",
    Permission.KEYBOARD: "Type and press shortcuts",
    Permission.WINDOWS: "Switch between windows",
    Permission.LAUNCH: "Start applications",
}

_BROAD_CONTROL = (
    "With the mouse and keyboard an agent can do anything that you can: open a terminal, "
    "paste your clipboard, send mail or delete files."
)


class Policy(Struct, frozen=True):
    id: str
    permissions: tuple[Permission, ...]

    @property
    def warning(self) -> str | None:
        broad = Permission.MOUSE in self.permissions or Permission.KEYBOARD in self.permissions
        return _BROAD_CONTROL if broad else None

    def within(self, other: "Policy") -> bool:
        return set(self.permissions) <= set(other.permissions)


OBSERVE = Policy("observe", (Permission.SCREEN, Permission.ACCESSIBILITY))
RESTRICTED = Policy("restricted", (*OBSERVE.permissions, Permission.ELEMENTS))
DESKTOP = Policy(
    "desktop", (*RESTRICTED.permissions, Permission.MOUSE, Permission.KEYBOARD, Permission.WINDOWS, Permission.LAUNCH)
)
BUILT_IN = {policy.id: policy for policy in (OBSERVE, RESTRICTED, DESKTOP)}
