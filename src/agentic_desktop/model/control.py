"""What the broker and the control say to each other, one JSON object a line.

The control inherits this channel as its standard input. It has no address, and `Answer` exists nowhere
else, so nothing but the control can enable the layer or widen a grant.
"""

from typing import Any, Literal

from msgspec import Struct

from agentic_desktop.model.config import Config
from agentic_desktop.model.envelope import Reply
from agentic_desktop.model.status import ControlStyle, Status

StopReason = Literal["disable", "stop_all", "emergency", "quit", "lock", "suspend", "logout"]
Page = Literal["overview", "agents", "tasks", "desktops", "activity", "applications", "settings"]
# After these the layer does not go on running.
FINAL_REASONS = ("quit", "logout")


class Show(Struct, tag=True):
    status: Status
    # The processes that the desktop's shell may serve.
    workers: tuple[int, ...] = ()
    config: Config = Config()


class Changed(Struct, tag=True):
    """Agents, policies, tasks or the audit log have changed."""


class Working(Struct, tag=True):
    """The step that an agent is at on its own desktop."""

    agent: str
    action: str


class OpenWindow(Struct, tag=True):
    page: Page


class SetAutostart(Struct, tag=True):
    on: bool


class Prompt(Struct, tag=True, kw_only=True):
    """A question for the user, answered with Allow or Deny."""

    id: int = 0
    question: str
    explanation: str
    points: tuple[str, ...] = ()
    warning: str | None = None
    footnote: str = ""
    # What an agent wrote. It is shown apart, and marked as the agent's.
    agents_words: tuple[str, ...] = ()
    # Another heading for those words, where they may be somebody else's.
    heading: str | None = None
    # The prompt is clearly caused by an agent, even without any such words.
    by_agent: bool = False


class Withdraw(Struct, tag=True):
    prompt: int


class Ping(Struct, tag=True):
    pass


class Farewell(Struct, tag=True):
    """The broker is exiting normally. A channel that ends without this means that it crashed."""


class Present(Struct, tag=True):
    """The control is on the screen. Sent again whenever any of this changes."""

    face: ControlStyle
    emergency_shortcut: str | None
    notice: str | None = None
    resume_shortcut: str | None = None
    autostart: bool = False


class Absent(Struct, tag=True):
    """The control cannot show itself, and is about to exit."""

    reason: str


class AskToEnable(Struct, tag=True):
    pass


class AskToShare(Struct, tag=True):
    """Open the desktop's own dialog for choosing the displays to share."""


class Resume(Struct, tag=True):
    """End a pause. From a menu, which another program could click, it only opens a prompt."""

    from_menu: bool


class TakeOver(Struct, tag=True):
    """Pause the agent, so that the user can operate its own desktop."""

    agent: str


class HandBack(Struct, tag=True):
    agent: str


class Command(Struct, tag=True):
    """One of the commands that need no token, from the control's window. It widens nothing without a prompt."""

    id: int
    operation: str
    arguments: dict[str, Any]


class Outcome(Struct, tag=True):
    command: int
    reply: Reply


class Answer(Struct, tag=True):
    prompt: int
    allowed: bool


class Stop(Struct, tag=True):
    reason: StopReason


class Pong(Struct, tag=True):
    pass


ToControl = Show | Changed | Working | OpenWindow | SetAutostart | Prompt | Withdraw | Outcome | Ping | Pong | Farewell
FromUser = AskToEnable | AskToShare | Answer | Stop | Resume | TakeOver | HandBack | Command
FromControl = Present | Absent | FromUser | Ping | Pong
