"""What an agent may do."""

from collections.abc import Collection
from enum import StrEnum
from math import inf
from pathlib import PurePath
from typing import Any, Literal, get_args

from msgspec import Struct

from agentic_desktop.model.applications import Application, is_password_manager
from agentic_desktop.model.files import is_hidden, is_within


class Permission(StrEnum):
    SCREEN = "screen"
    ACCESSIBILITY = "accessibility"
    ELEMENTS = "elements"
    MOUSE = "mouse"
    KEYBOARD = "keyboard"
    WINDOWS = "windows"
    LAUNCH = "launch"
    RUN = "run"
    CLIPBOARD_READ = "clipboard_read"
    CLIPBOARD_WRITE = "clipboard_write"
    NOTIFICATIONS = "notifications"
    SETTINGS = "settings"
    SESSION = "session"
    OWN_WINDOW = "own_window"
    NETWORK = "network"
    FILES_READ = "files_read"
    FILES_WRITE = "files_write"
    BROWSER = "browser"
    BROWSER_PROFILE = "browser_profile"
    MAIL_READ = "mail_read"
    MAIL_DRAFT = "mail_draft"
    MAIL_ORGANIZE = "mail_organize"
    MAIL_SEND = "mail_send"
    CALENDAR_READ = "calendar_read"
    CALENDAR_WRITE = "calendar_write"


MEANINGS = {
    Permission.SCREEN: "See your screen and your windows' titles",
    Permission.ACCESSIBILITY: "Read the text and controls in your windows",
    Permission.ELEMENTS: "Press buttons and fill in fields",
    Permission.MOUSE: "Move and click the mouse",
    Permission.KEYBOARD: "Type and press shortcuts",
    Permission.WINDOWS: "Switch, arrange and close windows",
    Permission.LAUNCH: "Start and end applications, and open web addresses",
    Permission.RUN: "Run any program, and read its output",
    Permission.CLIPBOARD_READ: "Read what you have copied",
    Permission.CLIPBOARD_WRITE: "Replace what you have copied",
    Permission.NOTIFICATIONS: "Read, dismiss and answer your notifications",
    Permission.SETTINGS: "Change the appearance, the volume and Do Not Disturb",
    Permission.SESSION: "Press shortcuts that lock the screen or log you out",
    Permission.OWN_WINDOW: "Operate the application that it runs in, and so answer its own questions",
    Permission.NETWORK: "Reach the internet from a desktop of its own",
    Permission.FILES_READ: "Search and read the files in its folders",
    Permission.FILES_WRITE: "Create, change, move and trash the files in its folders",
    Permission.BROWSER: "Use its web origins in a browser of its own",
    Permission.BROWSER_PROFILE: "Use them in your browser profile, signed in as you",
    Permission.MAIL_READ: "Search and read the mail in its accounts",
    Permission.MAIL_DRAFT: "Write, read, change and discard drafts",
    Permission.MAIL_ORGANIZE: "Mark, move and trash mail",
    Permission.MAIL_SEND: "Send the mail and invitations that you approve",
    Permission.CALENDAR_READ: "Read the calendars in its accounts",
    Permission.CALENDAR_WRITE: "Create, change and delete events",
}
# Where these differ for an agent that has a desktop of its own.
MEANINGS_ON_OWN_DESKTOP = MEANINGS | {
    Permission.SCREEN: "See that desktop's screen",
    Permission.ACCESSIBILITY: "Read the text and controls in its windows",
    Permission.MOUSE: "Move and click its mouse",
    Permission.CLIPBOARD_READ: "Read its clipboard",
    Permission.CLIPBOARD_WRITE: "Write to its clipboard",
}
MAIL_PERMISSIONS = (Permission.MAIL_READ, Permission.MAIL_DRAFT, Permission.MAIL_ORGANIZE, Permission.MAIL_SEND)
CALENDAR_PERMISSIONS = (Permission.CALENDAR_READ, Permission.CALENDAR_WRITE)
ACCOUNT_PERMISSIONS = (*MAIL_PERMISSIONS, *CALENDAR_PERMISSIONS)
CONNECTOR_PERMISSIONS = (
    Permission.FILES_READ, Permission.FILES_WRITE, Permission.BROWSER, Permission.BROWSER_PROFILE, *ACCOUNT_PERMISSIONS,
)  # fmt: skip

_OPERATING_PERMISSIONS = {
    Permission.ELEMENTS, Permission.MOUSE, Permission.KEYBOARD, Permission.WINDOWS, Permission.LAUNCH,
    Permission.NOTIFICATIONS,
}  # fmt: skip

Level = Literal["none", "see", "operate"]
# With `ask` an agent sees an application, and the user's answer at its first action there sets the level.
Access = Literal["none", "see", "ask", "operate"]
DesktopKind = Literal["user", "own"]
_rank = get_args(Access).index

LISTS = ("permissions", "ask", "apps", "folders", "origins", "accounts")
_RUNS_PROGRAMS = (
    "A program that it runs can do whatever you can, beyond every limit here, and goes on after you disable access."
)
_OWN_FOLDERS = "Its applications can change and delete the files in its folders, with no copy in the trash."
_BROAD_CONTROL = (
    "With the mouse and keyboard an agent can do anything that you can: open a terminal, "
    "paste your clipboard, send mail or delete files."
)


class Policy(Struct, frozen=True):
    id: str
    permissions: tuple[Permission, ...]
    # Those of the permissions for which the user approves each call.
    ask: tuple[Permission, ...] = ()
    # Real paths. No other files are read, written or handed to applications.
    folders: tuple[str, ...] = ()
    # The only applications that it sees and operates. With none, all of them.
    apps: tuple[str, ...] = ()
    origins: tuple[str, ...] = ()
    accounts: tuple[str, ...] = ()
    # Both count from the moment that the user allows it.
    minutes: int | None = None
    action_limit: int | None = None
    # By application. The user's answers to first actions are kept here too.
    levels: dict[str, Level] = {}
    # For an application that neither `apps` nor `levels` names, unless it is a password manager.
    other_apps: Access = "operate"
    desktop: DesktopKind = "user"

    @property
    def has_own_desktop(self) -> bool:
        return self.desktop == "own"

    @property
    def operates(self) -> bool:
        return not _OPERATING_PERMISSIONS.isdisjoint(self.permissions)

    @property
    def usual_access(self) -> Access:
        """The access to an application that has no level of its own, and that `apps` does not leave out."""
        return self._usable("operate" if self.apps else self.other_apps)

    @property
    def is_confined(self) -> bool:
        """Whether it is limited to the applications that it names."""
        return bool(self.apps) or self.other_apps == "none"

    @property
    def operates_everywhere(self) -> bool:
        """Whether it operates any application without asking, and so a terminal too."""
        return not self.is_confined and self.other_apps == "operate"

    @property
    def opened(self) -> list[str]:
        """The applications that it names, and does not close."""
        return [name for name in dict.fromkeys((*self.apps, *self.levels)) if self.levels.get(name) != "none"]

    def access_to(self, app: Application, confirmed: Collection[str]) -> Access:
        """`confirmed` are the names that the user has seen in a prompt, since a narrower grant needs none."""
        if (self.apps and app.names.isdisjoint(self.apps)) or (
            app.keeps_secrets and not any(name in confirmed for name in app.names.intersection(self.opened))
        ):
            return "none"
        levels: list[Access] = [self.levels[name] for name in app.names if name in self.levels]
        return self._usable(strictest(*levels)) if levels else self.usual_access

    def _usable(self, access: Access) -> Access:
        return access if self.operates else strictest(access, "see")

    @property
    def unasked(self) -> set[Permission]:
        return set(self.permissions).difference(self.ask)

    @property
    def warning(self) -> str | None:
        if not self.has_own_desktop:
            return warning_for(self.permissions)
        return _OWN_FOLDERS if self.folders and self.operates else None

    def includes(self, folder: str) -> bool:
        """Whether its folders cover this one. A hidden folder inside a granted one is not covered."""
        inner = PurePath(folder)
        paths = (inner.relative_to(outer).parts for outer in self.folders if is_within(inner, PurePath(outer)))
        return any(not any(map(is_hidden, parts)) for parts in paths)

    def within(self, other: "Policy") -> bool:
        """Whether it allows nothing that the other does not."""
        return (
            self.desktop == other.desktop
            and set(self.permissions) <= set(other.permissions)
            and self.unasked <= other.unasked
            and all(map(other.includes, self.folders))
            and self._opens_no_more_than(other)
            and set(self.origins) <= set(other.origins)
            and set(self.accounts) <= set(other.accounts)
            and (self.minutes or inf) <= (other.minutes or inf)
            and (self.action_limit or inf) <= (other.action_limit or inf)
        )

    def _opens_no_more_than(self, other: "Policy") -> bool:
        """Whether it gives no more access, whichever of the names turn out to mean the same application."""
        if other.apps and not (self.apps and set(self.apps) <= set(other.apps)):
            return False
        if any(is_password_manager(name) and name not in other.opened for name in self.opened):
            return False
        usual = other.usual_access
        # A new level that is not below the usual one can only be meant to open a password manager.
        new = (self._usable(level) for name, level in self.levels.items() if name not in other.levels)
        highest = max((self.usual_access, *self.levels.values()), key=_rank)
        return (
            _rank(self.usual_access) <= _rank(usual)
            and all(level == "none" or _rank(level) < _rank(usual) for level in new)
            and all(
                _rank(self._usable(self.levels.get(name, highest))) <= _rank(was) for name, was in other.levels.items()
            )
        )

    def rules(self) -> dict[str, Any]:
        """The policy as the keys and values of its TOML file."""
        lists = {name: list(getattr(self, name)) for name in LISTS}
        limits = {"duration": self.minutes and duration_text(self.minutes), "action_limit": self.action_limit}
        levels = {"other_apps": self.other_apps != "operate" and self.other_apps, "levels": dict(self.levels)}
        every = {"desktop": self.has_own_desktop and self.desktop} | lists | limits | levels
        return {"id": self.id} | {key: value for key, value in every.items() if value or key == LISTS[0]}


def warning_for(permissions: Collection[Permission]) -> str | None:
    if Permission.RUN in permissions:
        return _RUNS_PROGRAMS
    return _BROAD_CONTROL if Permission.MOUSE in permissions or Permission.KEYBOARD in permissions else None


def strictest(*accesses: Access) -> Access:
    return min(accesses, key=_rank)


def duration_text(minutes: int) -> str:
    parts = (minutes // 1440, "d"), (minutes // 60 % 24, "h"), (minutes % 60, "m")
    return " ".join(f"{count}{unit}" for count, unit in parts if count)


OBSERVE = Policy("observe", (Permission.SCREEN, Permission.ACCESSIBILITY), other_apps="ask")
RESTRICTED = Policy("restricted", (*OBSERVE.permissions, Permission.ELEMENTS), other_apps="ask")
DESKTOP = Policy(
    "desktop", (*RESTRICTED.permissions, Permission.MOUSE, Permission.KEYBOARD, Permission.WINDOWS, Permission.LAUNCH)
)
OWN_DESKTOP = Policy(
    "own-desktop", (*DESKTOP.permissions, Permission.CLIPBOARD_READ, Permission.CLIPBOARD_WRITE), desktop="own"
)
BUILT_IN = {policy.id: policy for policy in (OBSERVE, RESTRICTED, DESKTOP, OWN_DESKTOP)}
