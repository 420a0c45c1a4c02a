"""The interface that the handler of an agent's call is given."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from msgspec import Struct

from agentic_desktop.model.applications import Application
from agentic_desktop.model.config import Config
from agentic_desktop.model.desktop import App, Window
from agentic_desktop.model.errors import Code, DesktopError, suppress_codes
from agentic_desktop.model.geometry import Point
from agentic_desktop.model.keys import Button, Key
from agentic_desktop.model.policies import Permission, Policy
from agentic_desktop.model.status import Agent, Task
from agentic_desktop.operations.agent_view import AgentView

if TYPE_CHECKING:  # The CLI imports this at each call, and has no use for the parts.
    from agentic_desktop.model.accounts import Account
    from agentic_desktop.model.scripts import Calling
    from agentic_desktop.operations.actions_done import ActionsDone
    from agentic_desktop.sdk import parts

_One = TypeVar("_One")
_Other = TypeVar("_Other")


@dataclass
class Holds:
    """The keys and buttons that stay down after a call. The broker releases all others."""

    keys: list[Key] = field(default_factory=list)
    buttons: list[Button] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.keys or self.buttons)


@dataclass
class ActionTarget:
    """The window and the point that an action went to."""

    window: str | None = None
    point: Point | None = None
    # What it typed may have gone into a password field.
    is_sensitive: bool = False


@dataclass
class StepOutcome:
    name: str


class Sending(Struct, kw_only=True):
    """Mail that is about to go out. The user's approval is bound to all of this."""

    # It ends the question "Let the agent …?"
    action: str
    facts: tuple[str, ...]
    words: tuple[str, ...]
    # The heading above `words`, which someone other than the agent may have written.
    heading: str
    # False where the server will send nothing after all.
    goes_out: bool = True
    # The ids and versions that must not change either.
    identity: tuple[str, ...]


class FirstActionError(DesktopError):
    """Nothing was sent, since the user has yet to be asked about this application."""

    def __init__(self, app: Application, window: Window | None):
        message = f"The user has not yet let this agent operate {app.label}."
        super().__init__(Code.DENIED, message, "Act there in a call of its own, which asks them.", app=app.id)
        self.app = app
        self.window = window


class Context(Protocol):
    """One agent's call. Each use of a part is checked against the gate, the grant and the lease."""

    screens: parts.Screens
    windows: parts.Windows
    pointer: parts.Pointer
    keyboard: parts.Keyboard
    input_method: parts.InputMethod
    accessibility: parts.Accessibility
    apps: parts.Apps
    app_api: parts.AppApi
    actions: parts.Actions
    media: parts.Media
    runner: parts.Runner
    scripts: parts.Scripts
    video: parts.VideoEncoder
    launcher: parts.Launcher
    clipboard: parts.Clipboard
    notifications: parts.Notifications
    tray: parts.Tray
    settings: parts.Settings
    overlay: parts.Overlay
    ocr: parts.Recognizer
    files: parts.Files
    browser: parts.Browser
    mail: parts.Mail
    calendar: parts.Calendar
    agent: str
    policy: Policy
    control_pid: int | None
    view: AgentView
    action_target: ActionTarget
    # The reply goes straight to a model.
    is_for_model: bool

    @property
    def config(self) -> Config: ...

    @property
    def time_left(self) -> float: ...

    @property
    def holds(self) -> Holds: ...

    def note_app(self, app: str) -> None:
        """Name the application that the call is about, for the audit log."""

    def note_control(self, control: str) -> None:
        """Name the control, menu entry or shortcut that the call is about, for prompts and the audit log."""

    async def require_operating(self, window: Window) -> None:
        """Require the level `operate` in a window that an action reaches indirectly, as a drop does."""

    async def ask_to_operate(self, first: FirstActionError, arguments: Any) -> Any:
        """Returns once the user has allowed that application, with the arguments to try again with."""

    def caller_lineages(self) -> list[list[int]]:
        """The process that made the call, then its ancestors. Through the gateway, also those of its client.

        Where that client is unknown, it is `denied` without `own_window`.
        """

    def allows(self, permission: Permission) -> bool: ...

    def mark_sensitive(self) -> None:
        """Mark the call as one that may hold a password, so that no trace keeps its text."""

    def require(self, permission: Permission) -> None:
        """Raise `denied` now if the permission is missing, rather than halfway through the call."""

    def progress(self, delivered: int, total: int, coming: int = 0) -> None:
        """Report the progress of an action of several dispatches, so that an error can say how much was sent.

        The next dispatch adds at most `coming`. From its start until the next count, that many are in doubt.
        """

    async def sleep(self, seconds: float) -> None: ...

    async def gather(self, one: Awaitable[_One], other: Awaitable[_Other]) -> tuple[_One, _Other]:
        """Await two readings concurrently, since a compositor may answer only between its frames."""

    async def race(self, *waits: Awaitable[object]) -> None:
        """Wait for the first of them, and cancel the others."""

    def step(self, number: int, total: int, name: str, seconds: float) -> AbstractAsyncContextManager[StepOutcome]:
        """Run one step of a batch, with its own deadline and audit entry. An error says which step it was."""

    async def start_task(self, title: str) -> Task: ...

    async def end_task(self) -> Task: ...

    async def account(self, name: str | None, permission: Permission | None = None) -> Account:
        """A granted account that has `permission`, by default the call's. Without a name there must be only one."""

    async def approve(self, sending: Sending) -> None:
        """Returns once the user has allowed it. Until then no dispatch that sends passes, whatever the policy."""

    async def approve_opening(self, given: str, real: str, app: App | None) -> None:
        """Returns once the user has allowed opening that file, which is outside the agent's folders."""

    async def approve_saving(self, given: str, real: str, window: Window) -> None:
        """Like `approve_opening`, for saving the window's document as that new file."""

    @property
    def callable_commands(self) -> list[str]:
        """Those that a script may `call`: all that need a permission, but for a script."""

    @property
    def actions_done(self) -> ActionsDone:
        """Those that went through `call`."""

    async def call(self, calling: Calling) -> Any:
        """Make a request as this agent, which takes the whole path of any other. It ends if this call does."""

    def call_in_background(
        self, operation: Any, arguments: dict[str, Any], on_end: Callable[[DesktopError | None], None]
    ) -> None:
        """Start a reading as this agent, which takes the whole path of any other call and outlasts this one."""

    async def hand_over(self, message: str) -> None:
        """Pause every agent until the user hands the desktop back."""

    async def ask_for(self, policy: Policy, arguments: Any, reason: str) -> Agent:
        """Returns once the user has given this agent that policy."""


def belongs_to_control(context: Context, window: Window) -> bool:
    return window.pid is not None and window.pid == context.control_pid


def closed_to_agent() -> DesktopError:
    hint = "Name a window from `windows list` and add `focus`, or use `ask` with `apps`."
    return DesktopError(Code.DENIED, "That belongs to an application that is closed to this agent.", hint)


def protected_target() -> DesktopError:
    message = "The layer's own control and its panel, password prompts and the lock screen are never a target."
    return DesktopError(Code.DENIED, message, "Name another window, or ask the user to do this.")


async def if_supported(reading: Awaitable[_One], otherwise: _One) -> _One:
    """The reading's result, or `otherwise` if this desktop does not support it."""
    with suppress_codes(Code.UNSUPPORTED):
        return await reading
    return otherwise
