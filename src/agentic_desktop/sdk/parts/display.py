"""The parts for what is on the screen."""

from typing import Annotated, Protocol

from agentic_desktop.model.desktop import Display, Encoding, Picture, TextBox, Window, WindowState
from agentic_desktop.model.geometry import Point, Rect
from agentic_desktop.model.policies import Permission
from agentic_desktop.sdk.parts.requirements import acts, reads
from agentic_desktop.sdk.parts.scope import (
    Filter,
    TargetWindow,
    Touches,
    Unfiltered,
    WindowId,
)


class Session(Protocol):
    """For a desktop that asks for consent, or has something to set up. Only the broker calls it.

    Both methods wait for the human. They raise `denied` if the answer is no.
    """

    async def begin(self) -> None:
        """Called at Enable, before any other part is used. A worker that only probes never begins."""

    async def share_displays(self) -> None:
        """Let the human choose again which displays are shared."""


class Screens(Protocol):
    @reads(touches=Touches.NO_APPLICATION)
    async def displays(self) -> Unfiltered[list[Display]]: ...

    @reads(Permission.SCREEN)
    async def capture(
        self, area: Annotated[Rect, Touches.AREA], encoding: Encoding
    ) -> Annotated[Picture, Filter.PICTURE]:
        """What the human sees in an area. `imaging.encoding` blanks what the encoding says, and must be used."""

    @reads(Permission.SCREEN)
    async def capture_window(self, window: TargetWindow, encoding: Encoding) -> Unfiltered[Picture]:
        """A window's `bounds` with nothing over them, even when it is covered or partly off the screen."""


class Windows(Protocol):
    @reads(touches=Touches.NO_APPLICATION)
    async def stack(self) -> Annotated[list[Window], Filter.WINDOWS]:
        """Every window, panels and popups included, topmost first."""

    @reads(touches=Touches.NO_APPLICATION)
    async def at(self, point: Point) -> Annotated[Window | None, Filter.WINDOWS]:
        """The window that a click there would reach."""

    @reads(touches=Touches.NO_APPLICATION)
    async def catch_up(self, window: str, patience: float) -> Unfiltered[bool]:
        """Wait until the window has taken the input sent so far, or has closed. False if it does not."""

    @acts(Permission.WINDOWS)
    async def focus(self, window: WindowId) -> None:
        """Ask for the window to be shown, raised and focused. The caller checks whether it was."""

    @acts(Permission.WINDOWS)
    async def place(self, window: TargetWindow, bounds: Rect) -> None:
        """Ask for new `bounds`. The caller checks what it got, as it does after the next two."""

    @acts(Permission.WINDOWS)
    async def set_state(self, window: TargetWindow, state: WindowState) -> None: ...

    @acts(Permission.WINDOWS)
    async def close(self, window: WindowId) -> None:
        """As its close button does, so the application may ask about unsaved work."""

    @reads(touches=Touches.NO_APPLICATION)
    async def changes(self, seen: int, patience: float) -> Unfiltered[int]:
        """A count of changes to the stack, as soon as it is not `seen`, or when patience runs out."""


class Overlay(Protocol):
    """Drawings above all windows. They take no input and no focus, and are never in the stack."""

    @acts(None, touches=Touches.NO_APPLICATION)
    async def point(self, agent: str, at: Point, seconds: float) -> None:
        """Show the agent's cursor, with its name, for that long."""

    @acts(Permission.ELEMENTS, touches=Touches.NO_APPLICATION)
    async def frame(self, agent: str, area: Rect, seconds: float) -> None: ...

    @acts(Permission.ELEMENTS, touches=Touches.NO_APPLICATION)
    async def clear(self, agent: str) -> None: ...


class Recognizer(Protocol):
    @reads(Permission.SCREEN, touches=Touches.NO_APPLICATION)
    async def read(self, picture: Picture) -> Unfiltered[list[TextBox]]:
        """The runs of text in a picture, in reading order."""
