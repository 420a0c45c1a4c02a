"""The parts for real input."""

from typing import Annotated, Protocol

from agentic_desktop.model.geometry import Point
from agentic_desktop.model.input import Aim, ButtonEvent, KeyEvent
from agentic_desktop.model.keys import Axis, Button, Key
from agentic_desktop.model.policies import Permission
from agentic_desktop.sdk.parts.requirements import acts, reads
from agentic_desktop.sdk.parts.scope import (
    TargetPoint,
    TargetWindow,
    Touches,
    Unfiltered,
    WindowId,
)

# Real input waits until the human has kept still for this long, and then raises `busy` once its patience runs out.
STILL_SECONDS, HANDS_PATIENCE = 0.25, 4.0


class Pointer(Protocol):
    """A method with an `Aim` checks it at the last moment, and raises `target_stale` if it is off."""

    @reads(touches=Touches.NO_APPLICATION)
    async def position(self) -> Unfiltered[Point | None]:
        """None on a desktop that does not tell."""

    @acts(Permission.MOUSE)
    async def move(self, aim: TargetPoint) -> None: ...

    @acts(Permission.MOUSE, touches=Touches.NO_APPLICATION)
    async def glide(self, point: Point) -> None:
        """Move with no check, as between the two ends of a drag."""

    @acts(Permission.MOUSE)
    async def buttons(self, events: list[ButtonEvent], aim: Annotated[Aim | None, Touches.POINT]) -> None:
        """Move to the aim and send the events together. Only releases come without an aim."""

    @acts(Permission.MOUSE)
    async def scroll(self, axis: Axis, steps: int, aim: TargetPoint) -> None:
        """Turn the wheel by whole notches. Positive is down or right."""

    async def release(self, keep: list[Button]) -> None:
        """Let go of every button that this layer pressed, except these. Only the broker calls it."""


class Keyboard(Protocol):
    """A method with a `window` checks its focus at the last moment, and raises `target_stale` without."""

    @reads()
    async def untypable(self, text: str, window: TargetWindow) -> Unfiltered[str]:
        """The characters of the text that no key can produce exactly in that window."""

    @acts(Permission.KEYBOARD)
    async def type(self, text: str, window: WindowId) -> Unfiltered[int]:
        """Type the text, or a start of it, and return how many characters went.

        The caller lets the window catch up before it sends more.
        """

    @acts(Permission.KEYBOARD)
    async def keys(
        self, events: Annotated[list[KeyEvent], Touches.KEYS], window: Annotated[str | None, Touches.WINDOW]
    ) -> None:
        """Send the events together. Only releases and a click's modifiers come without a window."""

    async def release(self, keep: list[Key]) -> None:
        """Let go of every key that this layer pressed, except these, and undo changes to the layout.

        Only the broker calls it.
        """


class Takeover(Protocol):
    async def human_idle(self) -> float | None:
        """Seconds since the human's last input, or None if there has been none. Only the broker calls it."""


class InputMethod(Protocol):
    """Text handed to the focused field whole, whatever the layout."""

    @reads()
    async def reaches(self, window: WindowId) -> Unfiltered[bool]:
        """Whether the window's focus is in a field that takes it."""

    @acts(Permission.KEYBOARD)
    async def commit(self, text: str, window: WindowId) -> Unfiltered[int]:
        """Like `Keyboard.type`, for text with no line break or tab."""
