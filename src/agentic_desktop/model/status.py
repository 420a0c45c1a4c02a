"""The layer's own state and records, as clients and the control see them."""

from datetime import timedelta
from enum import StrEnum
from typing import Literal

from msgspec import Struct

from agentic_desktop.model.envelope import timestamp
from agentic_desktop.model.errors import Delivery
from agentic_desktop.model.policies import Access, DesktopKind, Level, Permission, Policy

TaskState = Literal["running", "ended", "cancelled", "interrupted"]
ControlStyle = Literal["tray", "panel", "window"]
Approval = Literal["allowed", "refused", "unanswered"]
AuditKind = Literal["approvals", "failures", "unverified"]
UNTITLED = "Untitled task"


class State(StrEnum):
    DISABLED = "disabled"
    ENABLING = "enabling"
    ENABLED = "enabled"
    STOPPING = "stopping"
    BLOCKED = "blocked"


class Activity(Struct, frozen=True):
    """The agent that last worked, and what on. `title` is the agent's own text."""

    agent: str
    policy: str
    task: str
    title: str


class Pause(Struct, frozen=True):
    """During a `prompt` agents cannot act. During the others they cannot see either.

    With `locked`, the user's desktop is closed to agents, and those with a desktop of their own go on.
    """

    kind: Literal["prompt", "takeover", "handover", "locked"]
    # Who asked for the handover, and its own text.
    agent: str | None = None
    message: str | None = None


class OwnDesktopStatus(Struct, frozen=True):
    agent: str
    running: bool
    # The folder that is its home.
    home: str
    pause: Pause | None = None

    @property
    def standing(self) -> str:
        if self.pause:
            return "taken over" if self.pause.kind == "takeover" else "waiting for the user"
        return "running" if self.running else "closed"


class Stopped(Struct, frozen=True):
    request: str
    agent: str | None
    operation: str
    delivery: Delivery


class StopReport(Struct, frozen=True):
    """What became of the actions of the tasks that a stop ended. Each list has the newest 20."""

    at: str
    completed: list[Stopped] = []
    cancelled: list[Stopped] = []
    outcome_unknown: list[Stopped] = []

    def lines(self) -> list[str]:
        kinds = {"Completed": self.completed, "Cancelled": self.cancelled, "Outcome unknown": self.outcome_unknown}
        return [f"{kind}: {', '.join(map(_named, actions)) or 'none'}" for kind, actions in kinds.items()]


def _named(action: Stopped) -> str:
    return f"{action.operation} ({action.request}{', in part' if action.delivery == 'partial' else ''})"


class Status(Struct, frozen=True, kw_only=True):
    state: State
    # Why the layer is not enabled.
    cause: str | None
    # Agents' input and actions are suspended.
    paused: bool
    pid: int
    version: str
    generation: int
    backend: str | None
    control: ControlStyle | None
    emergency_shortcut: str | None
    active: Activity | None
    unshared_displays: tuple[str, ...] = ()
    # What the control says is missing on this desktop, and what to do about it.
    notice: str | None = None
    pause: Pause | None = None
    resume_shortcut: str | None = None
    # What to do about the state Blocked, unless its cause says that.
    remedy: str | None = None
    last_stop: StopReport | None = None
    own_desktops: tuple[OwnDesktopStatus, ...] = ()


class Agent(Struct, frozen=True):
    name: str
    policy: str
    permissions: tuple[Permission, ...]
    revoked: bool
    added: str
    ask: tuple[Permission, ...] = ()
    folders: tuple[str, ...] = ()
    apps: tuple[str, ...] = ()
    origins: tuple[str, ...] = ()
    accounts: tuple[str, ...] = ()
    minutes: int | None = None
    action_limit: int | None = None
    expires: str | None = None
    actions_left: int | None = None
    levels: dict[str, Level] = {}
    other_apps: Access = "operate"
    # The applications that its grant named when the user last allowed it. No other password manager opens.
    confirmed: tuple[str, ...] = ()
    desktop: DesktopKind = "user"

    @property
    def grant(self) -> Policy:
        return Policy(self.policy, *(getattr(self, name) for name in Policy.__struct_fields__[1:]))

    @property
    def standing(self) -> str:
        if self.revoked:
            return "revoked"
        if self.expires and self.expires <= timestamp():
            return "expired"
        return "used up" if self.actions_left == 0 else "active"


class Task(Struct, frozen=True):
    id: str
    agent: str
    title: str
    state: TaskState
    started: str
    ended: str | None


class AuditEntry(Struct, frozen=True, kw_only=True):
    """One call. Of the screen it holds only a control's label, and it has no arguments, results or messages."""

    at: str
    request: str
    agent: str | None
    task: str | None
    operation: str
    app: str | None = None
    backend: str | None = None
    # `started`, `verified`, `unverified` or an error code.
    outcome: str
    delivery: Delivery = "none"
    milliseconds: int | None = None
    # The permission that it needed, and what the user said if they were asked.
    permission: str | None = None
    approval: Approval | None = None
    # What it was, for a person: `Press “Send” in Thunderbird`.
    action: str | None = None


class AuditFilter(Struct, frozen=True, kw_only=True):
    agent: str | None = None
    task: str | None = None
    only: AuditKind | None = None
    # Part of the action, or of the operation's or the application's name.
    text: str | None = None


class Health(Struct, frozen=True, kw_only=True):
    """Counted on this machine, and sent nowhere."""

    seconds_to_first_verified: float | None
    tasks: int
    completed_tasks: int
    corrections: int
    stops: int
    failed_cancellations: int
    duplicate_writes: int

    def rows(self) -> list[tuple[str, str]]:
        first = self.seconds_to_first_verified
        return [
            ("Time to the first verified task", "none yet" if first is None else str(timedelta(seconds=round(first)))),
            ("Named tasks completed", f"{self.completed_tasks} of {self.tasks}"),
            ("Corrections: takeovers, cancelled tasks and refused approvals", str(self.corrections)),
            ("Stops that took over a second or left input held", f"{self.failed_cancellations} of {self.stops}"),
            ("Actions repeated after an unknown outcome", str(self.duplicate_writes)),
        ]

    def __str__(self) -> str:
        return "\n".join(f"{label}: {value}" for label, value in self.rows())


class Trace(Struct, kw_only=True):
    """One call in full. Its arguments and its reply are JSON."""

    at: str
    request: str
    agent: str
    task: str | None
    operation: str
    outcome: str
    milliseconds: int
    arguments: str
    reply: str
    picture: bytes | None
