"""Resolving a point in a capture, a window or a display to a desktop point, and the window under it."""

import math
import re
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from agentic_desktop.model.desktop import Display, Window
from agentic_desktop.model.elements import Element
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Point, Rect
from agentic_desktop.model.input import Aim
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import quoted
from agentic_desktop.operations.agent_view import Capture, LastPoint
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Action
from agentic_desktop.operations.targeting import locator, targets

MAX_COORDINATE = 1_000_000
_SPACES = "`capture`, `window`, `display` or `desktop`"
_RANGE = Meta(ge=-MAX_COORDINATE, le=MAX_COORDINATE)


class InSpace(Action, kw_only=True):
    """Arguments of a mouse action, which name the coordinate space of its points."""

    capture: Annotated[str, Meta(max_length=20, description="Coordinates are pixels of this capture.")] | None = None
    window: targets.WindowName | None = None
    display: targets.DisplayName | None = None
    desktop: Annotated[bool, Meta(description="Coordinates are the whole desktop's.")] = False
    focus: targets.Focus = False

    @property
    def spaces(self) -> int:
        return sum(space is not None for space in (self.capture, self.window, self.display)) + self.desktop


class AtPoint(InSpace, kw_only=True):
    ref: targets.Target | None = None
    x: Annotated[float, _RANGE, Meta(description=f"From the left of the {_SPACES}.")] | None = None
    y: Annotated[float, _RANGE, Meta(description=f"From the top of the {_SPACES}.")] | None = None
    dx: Annotated[int, _RANGE, Meta(description="Distance to the right of the pointer.")] | None = None
    dy: Annotated[int, _RANGE, Meta(description="Distance below the pointer.")] | None = None

    def check(self, context: Context) -> None:
        absolute = self.x is not None or self.y is not None
        relative = self.dx is not None or self.dy is not None
        if (self.ref is not None) + absolute + relative > 1:
            raise _invalid("The point is given in more than one way.")
        if absolute and (self.x is None or self.y is None):
            raise _invalid("A point needs both `x` and `y`.")
        if absolute and self.spaces != 1:
            raise _invalid(f"Coordinates need exactly one of {_SPACES}.")
        if self.ref is None and not absolute and (self.spaces or self.focus):
            raise _invalid(f"`focus` and {_SPACES} go with `x` and `y`.")

    @property
    def names_a_point(self) -> bool:
        return any(value is not None for value in (self.ref, self.x, self.y, self.dx, self.dy))


def _invalid(message: str) -> DesktopError:
    return DesktopError(Code.INVALID, message, f"Give `ref`; or `x` and `y` with one of {_SPACES}; or `dx` and `dy`.")


def _stale(message: str, hint: str = "Take a new screenshot, or read the window again.") -> DesktopError:
    return DesktopError(Code.TARGET_STALE, message, hint)


class OutOfViewError(DesktopError):
    def __init__(self, element: Element):
        message = f"The {element.role} {quoted(element.name)} is not visible on the screen."
        super().__init__(Code.TARGET_STALE, message, "Use `element scroll` first, or `inspect` again.")


class PointResolver:
    """Resolves points against one reading of the displays and windows. The adapter checks again as it acts."""

    def __init__(self, context: Context, displays: list[Display], stack: list[Window]):
        self._context = context
        self._displays = displays
        self._stack = stack

    @classmethod
    async def create(cls, context: Context) -> "PointResolver":
        return cls(context, *await context.gather(context.screens.displays(), context.windows.stack()))

    async def resolve(self, where: AtPoint) -> Aim:
        where.check(self._context)
        if where.ref is not None:
            return await self.at_element(where.ref, where.window, where.focus)
        if where.x is not None and where.y is not None:
            return await self.in_space(where, where.x, where.y, where.focus)
        if where.dx is not None or where.dy is not None:
            here = await pointer_position(self._context)
            return (await self._at(Point(here.x + (where.dx or 0), here.y + (where.dy or 0))))[0]
        return await self._last_point()

    def remember(self, aim: Aim) -> None:
        self._context.view.last_point = LastPoint(aim, self._displays)
        self._context.action_target.point = aim.point

    async def at_element(self, target: str, window_name: str | None, focus: bool) -> Aim:
        context = self._context
        if (ref := await locator.to_ref(context, target, window_name)) != target:
            self._stack = await context.windows.stack()
        window = targets.window_of(context, self._stack, ref)
        if focus:
            await self._bring_forward(window)
            window = targets.window_of(context, self._stack, ref)
        element = await targets.element_to_act_on(context, ref, window, in_view=False)
        return await self.in_element(element, window, context.view.seen(ref).in_popup)

    async def in_element(self, element: Element, window: Window, in_popup: bool) -> Aim:
        """The middle of what shows of an element that has just been measured."""
        box = element.bounds if in_popup or not element.bounds else element.bounds.overlap(window.frame)
        on_screen = (box.overlap(display.bounds) for display in self._displays if box)
        showing = max(filter(None, on_screen), key=lambda part: part.width * part.height, default=None)
        if showing is None:
            raise OutOfViewError(element)
        aim, under = await self._at(showing.center)
        if not (in_popup and under and under.kind == "popup" and under.pid == window.pid):
            self._require_uncovered(window, under)
        return aim

    async def in_space(self, space: InSpace, x: float, y: float, focus: bool) -> Aim:
        if space.spaces != 1:
            raise _invalid(f"Coordinates need exactly one of {_SPACES}.")
        if space.capture is not None:
            return await self._in_capture(self._context.view.capture(space.capture), x, y, focus)
        if space.window is not None:
            window = targets.find_window(self._context, self._stack, space.window)
            _offset(window.bounds, x, y, "window")
            if focus:
                window = await self._bring_forward(window)
            aim, under = await self._at(_offset(window.bounds, x, y, "window"))
            self._require_uncovered(window, under)
            return aim
        if focus:
            raise _invalid("`focus` needs a `ref`, a `window` or a `capture`.")
        if space.display is not None:
            bounds = targets.find_display(self._displays, space.display).bounds
            return (await self._at(_offset(bounds, x, y, "display")))[0]
        return (await self._at(Point(math.floor(x), math.floor(y))))[0]

    async def _in_capture(self, capture: Capture, x: float, y: float, focus: bool) -> Aim:
        self._require_layout(capture.displays)
        point = capture_to_desktop(capture, x, y)
        captured = next((window for window in capture.stack if point in window.frame), None)
        present = next((window for window in self._stack if captured and window.id == captured.id), None)
        if captured and (present is None or present.bounds != captured.bounds):
            raise _stale("The window at that point has moved or closed since the capture.")
        if focus and present:
            await self._bring_forward(present)
        aim, under = await self._at(point)
        # A click falls through a window's transparent parts, so any that was there, unmoved, will do.
        unmoved = {(window.id, window.bounds) for window in capture.stack}
        front = next((window for window in self._stack if window.visible and point in window.frame), None)
        if captured and (front is None or front.id != captured.id):
            self._require_uncovered(captured, under)
        if under and (under.id, under.bounds) not in unmoved:
            raise _stale(f"{targets.label(under)} has come to that point since the capture.")
        return aim

    async def _last_point(self) -> Aim:
        last_point = self._context.view.last_point
        if last_point is None:
            raise _invalid("No point is given, and this agent has not moved the pointer yet.")
        self._require_layout(last_point.displays)
        aim, _ = await self._at(last_point.aim.point)
        if aim != last_point.aim:
            raise _stale("What is under the last point has changed since the pointer moved there.")
        return aim

    async def _at(self, point: Point) -> tuple[Aim, Window | None]:
        if not any(point in display.bounds for display in self._displays):
            layout = "; ".join(f"{display.id} is {display.bounds}" for display in self._displays)
            raise DesktopError(Code.INVALID, f"The desktop point {point} is off the screen.", f"{layout}.")
        targets.require_shared(self._displays, Rect(point.x, point.y, 1, 1))
        under = await self._context.windows.at(point)
        if under is None:
            return Aim(point, None, None), None
        targets.require_operable(self._context, under, self._stack)
        self._context.note_app(under.app)
        await self._context.require_operating(under)
        self._context.action_target.window = under.id
        return Aim(point, under.id, under.bounds), under

    async def _bring_forward(self, window: Window) -> Window:
        self._context.require(Permission.WINDOWS)
        targets.require_operable(self._context, window, self._stack)
        self._stack = await targets.give_focus(self._context, window)
        return targets.find_window(self._context, self._stack, window.id)

    def _require_layout(self, displays: list[Display]) -> None:
        if displays != self._displays:
            raise _stale("The display layout has changed since that point was seen.")

    @staticmethod
    def _require_uncovered(window: Window, under: Window | None) -> None:
        # A window that has just been minimized is still under the point until the next frame.
        if under is None or under.id != window.id or not window.visible:
            cause = f"is covered there by {targets.label(under)}" if under and window.visible else "is not showing"
            raise _stale(f"{targets.label(window)} {cause}.", "Add `focus` to raise it, or take a new screenshot.")


def parse_end(end: str | Sequence[float]) -> str | tuple[float, float]:
    """One end of a drag: a point, or else a ref or a selector."""
    text = end if isinstance(end, str) else ",".join(f"{number:f}" for number in end)
    number = r"\s*(-?\d{1,7}(?:\.\d+)?)\s*"
    pair = re.fullmatch(rf"[(\[]?{number},{number}[)\]]?", text)
    return (float(pair[1]), float(pair[2])) if pair else text


async def on_desktop(context: Context, space: InSpace, x: float, y: float) -> tuple[Point, list[Window] | None]:
    """A capture's, a display's or the desktop's point on the desktop, without checks, and the capture's windows."""
    if space.capture is not None:
        capture = context.view.capture(space.capture)
        return capture_to_desktop(capture, x, y), capture.stack
    if space.display is not None:
        bounds = targets.find_display(await context.screens.displays(), space.display).bounds
        return _offset(bounds, x, y, "display"), None
    return Point(math.floor(x), math.floor(y)), None


async def pointer_position(context: Context) -> Point:
    """Where the pointer is or, on a desktop that does not report that, where this agent last sent it."""
    if point := await context.pointer.position():
        return point
    if context.view.last_point:
        return context.view.last_point.aim.point
    raise position_unknown()


def position_unknown() -> DesktopError:
    return DesktopError(Code.UNSUPPORTED, "This desktop does not report the pointer's position.", "Move it to a point.")


def capture_to_desktop(capture: Capture, x: float, y: float) -> Point:
    """The desktop point under the middle of a screenshot's pixel."""
    pixel = _offset(Rect(0, 0, capture.width, capture.height), x, y, "capture")
    area = capture.area
    return Point(
        area.x + (2 * pixel.x + 1) * area.width // (2 * capture.width),
        area.y + (2 * pixel.y + 1) * area.height // (2 * capture.height),
    )


def _offset(bounds: Rect, x: float, y: float, space: str) -> Point:
    if not bounds.width:
        hint = "See `capabilities`."
        raise DesktopError(Code.UNSUPPORTED, f"The desktop does not report where the {space} is.", hint)
    point = Point(bounds.x + math.floor(x), bounds.y + math.floor(y))
    if point not in bounds:
        hint = f"x runs from 0 to {bounds.width - 1}, and y from 0 to {bounds.height - 1}."
        raise DesktopError(Code.INVALID, f"The point {x:g},{y:g} is outside the {space}.", hint)
    return point
