"""What Wayland leaves to each compositor. The parts in this package are built on these protocols."""

from abc import abstractmethod
from typing import Literal, Protocol

from msgspec import Struct
from PIL import Image

from agentic_desktop.model.desktop import Display, Window
from agentic_desktop.model.geometry import Point, Rect
from agentic_desktop.model.keys import Axis
from agentic_desktop.sdk.parts import Windows

Motion = Literal["absolute", "relative"]
# What became of the focus while keys were on their way. If it `moved`, they may or may not have arrived first.
Outcome = Literal["kept", "moved", "dropped"]


class Seat(Struct, frozen=True, kw_only=True):
    """The state of input. Modifiers are XKB masks."""

    # The window that would get a key. None while a menu or a dialog of the desktop's has the keyboard.
    focus: str | None
    pointer: Point | None = None
    # The layout that the user chose.
    group: int = 0
    # The one that is in effect, where the compositor tells.
    active_group: int | None = None
    locked: int = 0
    # What is down, whoever holds it. Nothing, where the desktop does not tell or keeps devices apart.
    modifiers: int = 0
    buttons: int = 0
    # A popup has grabbed the keyboard, where that matters: GNOME then loses the modifiers of keys that come at once.
    grabbed: bool = False
    # Keys pass through the input method. In a popup GNOME then loses modifiers even of keys that come one by one.
    in_text_field: bool = False
    # Seconds since the user's last input, where the desktop tells it from ours.
    human_idle: float | None = None


class Shell(Windows):
    """A compositor's windows, and the state of its input."""

    @abstractmethod
    async def begin(self) -> None:
        """Called at Enable, before any other method."""

    @abstractmethod
    async def seat(self) -> Seat: ...

    async def primary(self) -> Point | None:
        """A point on the primary display, if there is such a thing."""
        return None

    @abstractmethod
    async def drain(self) -> None:
        """Wait until the input that the compositor has been sent is on its way to the applications."""

    @abstractmethod
    async def screenshot_of(self, window: Window) -> Image.Image:
        """The window's `bounds`, at any scale, with its own alpha."""


class FocusGuard(Protocol):
    """Keeps keys that are on their way from a window that takes the focus meanwhile."""

    async def begin(self, window: str) -> bool:
        """Start guarding. False if the window does not have the focus."""

    def before_presses(self) -> None:
        """Called just before the keys, with no wait in between."""

    async def end(self) -> Outcome:
        """Called once the keys are delivered. Whichever window took the focus has the keyboard from here on."""


class LayoutSwitch(Protocol):
    async def use_layout(self, group: int | None) -> None:
        """Make another of the keymap's layouts the active one, or with None the user's again. Or else raise."""


class Devices(Protocol):
    """A pointer and a keyboard of our own. Codes are evdev's."""

    async def move(self, to: Point, origin: Point | None) -> Motion: ...

    async def button(self, code: int, down: bool) -> None: ...

    async def scroll(self, axis: Axis, steps: int) -> None: ...

    async def key(self, code: int, down: bool) -> None: ...

    async def flush(self) -> None:
        """Wait until the compositor has been sent all of it."""


class Access(Protocol):
    """Permission to send input and capture, with the devices and frames. Those can be replaced at any time."""

    async def begin(self) -> None: ...

    async def displays(self) -> list[Display]: ...

    async def devices(self) -> Devices: ...

    async def devices_without_prompt(self) -> Devices | None:
        """The devices before `begin`, to release a killed worker's buttons. None if the user would be asked."""

    def pause_frames(self) -> None:
        """Spare the compositor the work of frames for a moment, or until one is asked for."""

    async def frame(self, display: Display) -> tuple[Image.Image, Rect]:
        """The newest frame that includes the display, and the area that it shows."""


# A move is sent twice, this far into its pixel. The first may only enter a window, and a menu selects nothing until
# there is motion in it. A pixel's corner can round into its neighbour, and some compositors round its middle up.
INTO_PIXEL = (0.2, 0.4)
