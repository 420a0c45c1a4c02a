"""The parts for real input."""

from abc import abstractmethod
from typing import Annotated

from agentic_desktop.model.geometry import Point
from agentic_desktop.model.input import Aim, ButtonEvent, KeyEvent
from agentic_desktop.model.keys import Axis, Button, Key
from agentic_desktop.model.policies import Permission
from agentic_desktop.sdk.parts.base import Part
from agentic_desktop.sdk.parts.requirements import Input, acts, reads
from agentic_desktop.sdk.parts.scope import TargetPoint, TargetWindow, Touches, Unfiltered, WindowId

# Real input waits until the user has been idle for the first, and raises `busy` after waiting for the second.
STILL_SECONDS, USER_INPUT_TIMEOUT = 0.25, 4.0


class Pointer(Part):
    """A method with an `Aim` checks it just before sending, and raises `target_stale` if the window has changed."""

    @reads(touches=Touches.NO_APPLICATION)
    async def position(self) -> Unfiltered[Point | None]:
        """The pointer's position, or None on a desktop that does not report it."""

    @acts(Permission.MOUSE, Input.MOTION)
    async def move(self, aim: TargetPoint) -> None: ...

    @acts(Permission.MOUSE, Input.MOTION, touches=Touches.NO_APPLICATION)
    async def glide(self, point: Point) -> None:
        """Move without checking the window under the point, as in the middle of a drag."""

    @acts(Permission.MOUSE, Input.BUTTONS)
    async def buttons(self, events: list[ButtonEvent], aim: Annotated[Aim | None, Touches.POINT]) -> None:
        """Move to the aim and send the events together. Only releases come without an aim."""

    @acts(Permission.MOUSE, Input.MOTION)
    async def scroll(self, axis: Axis, steps: int, aim: TargetPoint) -> None:
        """Turn the wheel by whole notches. Positive is down or right."""

    @abstractmethod
    async def release(self, keep: list[Button]) -> None:
        """Release every button that this layer pressed, except those in `keep`. Only the broker calls it."""


class Keyboard(Part):
    """A method with a `window` checks just before sending that it has the focus, or else raises `target_stale`."""

    @reads()
    async def untypable(self, text: str, window: TargetWindow) -> Unfiltered[str]:
        """The characters of the text that no key can produce exactly in that window."""

    @reads()
    async def composed(self, text: str, window: TargetWindow) -> Unfiltered[str]:
        """The characters of the text that would take a dead key. An input method commits them instead, if it can."""

    @acts(Permission.KEYBOARD, Input.TYPING)
    async def type(self, text: str, window: WindowId) -> Unfiltered[int]:
        """Type the text, or a prefix of it, and return how many characters were sent.

        The caller lets the window catch up before it sends more.
        """

    @acts(Permission.KEYBOARD, Input.KEYS)
    async def keys(
        self, events: Annotated[list[KeyEvent], Touches.KEYS], window: Annotated[str | None, Touches.WINDOW]
    ) -> None:
        """Send the events together. Only releases and a click's modifiers come without a window."""

    @abstractmethod
    async def release(self, keep: list[Key]) -> None:
        """Release every key that this layer pressed, except those in `keep`, and restore the keyboard layout.

        Only the broker calls it.
        """


class Takeover(Part):
    async def human_idle(self) -> float | None:
        """Seconds since the user's last input, or None if there has been none. Only the broker calls it."""


class InputMethod(Part):
    """Inserts text into the focused field without key events, so with any keyboard layout."""

    @reads()
    async def reaches(self, window: WindowId) -> Unfiltered[bool]:
        """Whether the window's focused field accepts text from an input method."""

    @acts(Permission.KEYBOARD, Input.INSERTION)
    async def commit(self, text: str, window: WindowId) -> Unfiltered[int]:
        """Like `Keyboard.type`, for text with no line break or tab."""
