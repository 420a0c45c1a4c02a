"""The parts that a desktop is composed from.

Every method is one short dispatch from the broker. Arguments and results cross a process boundary, so
they are model values. Coordinates are the desktop's logical ones. A part raises `DesktopError`, with
`delivery` set if anything was sent before it failed, and never answers "empty" for "could not read".
"""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from msgspec import Struct

from agentic_desktop.model.desktop import App, Display, ImageFormat, Picture, Window
from agentic_desktop.model.elements import Element, Snapshot, TextField
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Point, Rect
from agentic_desktop.model.keys import Axis, Button, Key
from agentic_desktop.model.policies import Permission

_Method = TypeVar("_Method", bound=Callable[..., Any])


class Requirement(Struct, frozen=True):
    """What the broker checks before each dispatch of a method, beyond the gate."""

    permission: Permission | None = None
    acts: bool = False


def _requiring(requirement: Requirement) -> Callable[[_Method], _Method]:
    def mark(method: _Method) -> _Method:
        method.__dict__["requirement"] = requirement
        return method

    return mark


def reads(permission: Permission | None = None) -> Callable[[_Method], _Method]:
    """Marks a method that changes nothing. Without a permission, any operation may use it to aim."""
    return _requiring(Requirement(permission))


def acts(permission: Permission) -> Callable[[_Method], _Method]:
    """Marks a method that changes the desktop, and so needs the input lease too."""
    return _requiring(Requirement(permission, acts=True))


class Encoding(Struct, frozen=True):
    format: ImageFormat
    # The longest side, in pixels. A picture is never enlarged.
    max_size: int


class Aim(Struct, frozen=True):
    """A point, and the window that must still be under it. None stands for the bare desktop."""

    point: Point
    window: str | None
    bounds: Rect | None

    def require_on(self, under: Window | None) -> None:
        if (self.window, self.bounds) != ((under.id, under.bounds) if under else (None, None)):
            raise DesktopError(
                Code.TARGET_STALE, "The window under the point has just changed.", "Look again, then aim afresh."
            )


class ButtonEvent(Struct, frozen=True):
    button: Button
    down: bool


class KeyEvent(Struct, frozen=True):
    key: Key
    down: bool


class Session(Protocol):
    """For a desktop that asks for consent, or has something to set up. Only the broker calls it.

    Both methods wait for the human. They raise `denied` if the answer is no.
    """

    async def begin(self) -> None:
        """Called at Enable, before any other part is used. A worker that only probes never begins."""

    async def share_displays(self) -> None:
        """Let the human choose again which displays are shared."""


class Screens(Protocol):
    @reads()
    async def displays(self) -> list[Display]: ...

    @reads(Permission.SCREEN)
    async def capture(self, area: Rect, encoding: Encoding) -> Picture:
        """What the human sees in an area."""

    @reads(Permission.SCREEN)
    async def capture_window(self, window: Window, encoding: Encoding) -> Picture:
        """A window's `bounds` with nothing over them, even when it is covered or partly off the screen."""


class Windows(Protocol):
    @reads()
    async def stack(self) -> list[Window]:
        """Every window, panels and popups included, topmost first."""

    @reads()
    async def at(self, point: Point) -> Window | None:
        """The window that a click there would reach."""

    @reads()
    async def catch_up(self, window: str, patience: float) -> bool:
        """Wait until the window has taken the input sent so far, or has closed. False if it does not."""

    @acts(Permission.WINDOWS)
    async def focus(self, window: str) -> None:
        """Ask for the window to be shown, raised and focused. The caller checks whether it was."""


class Pointer(Protocol):
    """A method with an `Aim` checks it at the last moment, and raises `target_stale` if it is off."""

    @reads()
    async def position(self) -> Point | None:
        """None on a desktop that does not tell."""

    @acts(Permission.MOUSE)
    async def move(self, aim: Aim) -> None: ...

    @acts(Permission.MOUSE)
    async def glide(self, point: Point) -> None:
        """Move with no check, as between the two ends of a drag."""

    @acts(Permission.MOUSE)
    async def buttons(self, events: list[ButtonEvent], aim: Aim | None) -> None:
        """Move to the aim and send the events together. Only releases come without an aim."""

    @acts(Permission.MOUSE)
    async def scroll(self, axis: Axis, steps: int, aim: Aim) -> None:
        """Turn the wheel by whole notches. Positive is down or right."""

    async def release(self, keep: list[Button]) -> None:
        """Let go of every button that this layer pressed, except these. Only the broker calls it."""


class Keyboard(Protocol):
    """A method with a `window` checks its focus at the last moment, and raises `target_stale` without."""

    @reads()
    async def untypable(self, text: str, window: Window) -> str:
        """The characters of the text that no key can produce exactly in that window."""

    @acts(Permission.KEYBOARD)
    async def type(self, text: str, window: str) -> int:
        """Type the text, or a start of it, and return how many characters went.

        The caller lets the window catch up before it sends more.
        """

    @acts(Permission.KEYBOARD)
    async def keys(self, events: list[KeyEvent], window: str | None) -> None:
        """Send the events together. Only releases and a click's modifiers come without a window."""

    async def release(self, keep: list[Key]) -> None:
        """Let go of every key that this layer pressed, except these, and undo changes to the layout.

        Only the broker calls it.
        """


class InputMethod(Protocol):
    """Text handed to the focused field whole, whatever the layout."""

    @reads()
    async def reaches(self, window: str) -> bool:
        """Whether the window's focus is in a field that takes it."""

    @acts(Permission.KEYBOARD)
    async def commit(self, text: str, window: str) -> int:
        """Like `Keyboard.type`, for text with no line break or tab."""


class Accessibility(Protocol):
    """An element that is gone raises `target_stale`. A password's value is never read."""

    @reads(Permission.ACCESSIBILITY)
    async def snapshot(self, window: Window) -> Snapshot:
        """The elements that are showing, in reading order."""

    @reads(Permission.ACCESSIBILITY)
    async def read(self, handle: str, window: Window, offset: int, limit: int) -> Element:
        """One element with its bounds and that part of its value, without its children."""

    @reads(Permission.ACCESSIBILITY)
    async def focused_field(self, window: Window) -> TextField | None:
        """None unless the focus is in a text field that can be read."""

    @reads(Permission.ACCESSIBILITY)
    async def field_text(self, handle: str) -> str: ...

    @acts(Permission.ELEMENTS)
    async def click(self, handle: str) -> None: ...

    @acts(Permission.ELEMENTS)
    async def set_value(self, handle: str, value: str) -> None: ...

    @acts(Permission.ELEMENTS)
    async def insert(self, field: TextField, text: str) -> None:
        """Replace the field's selection with the text, and leave the caret after it."""


class Apps(Protocol):
    @reads()
    async def installed(self) -> list[App]: ...

    @acts(Permission.LAUNCH)
    async def launch(self, app: str) -> int | None:
        """Start an application so that it outlives the worker. Returns its process id, if known."""


PARTS: dict[str, type] = {
    "session": Session,
    "screens": Screens,
    "windows": Windows,
    "pointer": Pointer,
    "keyboard": Keyboard,
    "input_method": InputMethod,
    "accessibility": Accessibility,
    "apps": Apps,
}
