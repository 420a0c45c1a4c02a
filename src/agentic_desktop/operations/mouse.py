from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Annotated

from msgspec import Meta, Struct, field

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Point
from agentic_desktop.model.input import Aim, ButtonEvent, KeyEvent
from agentic_desktop.model.keys import Axis, Button, Key, parse_modifiers
from agentic_desktop.model.policies import Permission
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Arguments, Effect, Group, Operation
from agentic_desktop.operations.input import chords, paging_lists
from agentic_desktop.operations.input.real_input import RealInput
from agentic_desktop.operations.results import Acted, verified_if
from agentic_desktop.operations.targeting import coordinates, locator
from agentic_desktop.operations.targeting.coordinates import AtPoint, InSpace, OutOfViewError, PointResolver, parse_end
from agentic_desktop.operations.targeting.targets import WindowName
from agentic_desktop.system import FACTS

WhichButton = Annotated[Button, Meta(description="The mouse button.")]
Modifiers = Annotated[str | Sequence[str], Meta(description="Keys to hold meanwhile, such as Ctrl+Shift.")]
Duration = Annotated[float, Meta(ge=0, le=20, description="In seconds.")]
End = str | Sequence[float]

DRAG_STEP_SECONDS = 0.016
# A drag rests at its end, as a hand does, so that a busy page can agree to the drop.
DROP_SECONDS = 0.2
# Toolkits start a drag on one motion event and find its target on later ones.
MIN_DRAG_STEPS = 6
NOTCHES_AT_ONCE = 5
CATCH_UP_TIMEOUT = 1.0
HAS_FORCE_CLICK = FACTS.has_force_click


class PointerAt(Acted, kw_only=True):
    """Where the pointer was sent, in desktop coordinates, and the window there."""

    x: int
    y: int
    window: str | None

    def __str__(self) -> str:
        return f"Done at {self.x},{self.y}" + (f" in window {self.window}." if self.window else ".")


class Move(AtPoint, kw_only=True):
    """Move the pointer."""

    PHRASE = "Point at {ref:a place}"

    async def run(self, context: Context) -> PointerAt:
        if not self.names_a_point:
            raise DesktopError(Code.INVALID, "No point is given.", "Give `ref`, `x` and `y`, or `dx` and `dy`.")
        aim = await _resolve(context, self)
        await context.pointer.move(aim)
        arrived = await context.pointer.position() == aim.point
        return PointerAt(x=aim.point.x, y=aim.point.y, window=aim.window, verification=verified_if(arrived))


class Hover(AtPoint, kw_only=True):
    """Rest the pointer there, so that a tooltip or a menu opens."""

    PHRASE = "Rest the pointer on {ref:a place}"

    duration: Duration = 0.8

    async def run(self, context: Context) -> PointerAt:
        aim = await _resolve(context, self)
        await context.pointer.move(aim)
        await context.sleep(self.duration)
        return await _catch_up(context, aim)


class Click(AtPoint, kw_only=True):
    """Click. With no point, it clicks where this agent last pointed."""

    PHRASE = "Click {ref:a place}"

    button: WhichButton = "left"
    count: Annotated[int, Meta(ge=1, le=3, description="2 is a double click.")] = 1
    modifiers: Modifiers = ()
    force: Annotated[bool, Meta(description="macOS's force click.")] = False

    def check(self, context: Context) -> None:
        super().check(context)
        if self.force and not HAS_FORCE_CLICK:
            message = "Only macOS has a force click."
            raise DesktopError(Code.UNSUPPORTED, message, "Use `mouse hold`, or `button` right.")
        if self.force and (self.button, self.count) != ("left", 1):
            message = "A force click is one click of the left button."
            raise DesktopError(Code.INVALID, message, "Leave out `button` and `count`.")

    async def run(self, context: Context) -> PointerAt:
        modifiers = _modifiers(context, self.modifiers)
        _require_up(context, self.button)
        aim = await _resolve(context, self)
        context.progress(0, self.count)
        async with _holding(context, modifiers):
            clicks = [ButtonEvent(self.button, True, self.force), ButtonEvent(self.button, False)] * self.count
            context.progress(0, self.count, coming=self.count)
            await context.pointer.buttons(clicks, aim)
            context.progress(self.count, self.count)
        return await _catch_up(context, aim)


class Hold(AtPoint, kw_only=True):
    """A long press at one point."""

    PHRASE = "Press and hold {ref:a place}"

    button: WhichButton = "left"
    duration: Duration = 1.0

    async def run(self, context: Context) -> PointerAt:
        _require_up(context, self.button)
        aim = await _resolve(context, self)
        context.progress(0, 1)
        await context.pointer.buttons([ButtonEvent(self.button, True)], aim)
        await context.sleep(self.duration)
        context.progress(0, 1, coming=1)
        await context.pointer.buttons([ButtonEvent(self.button, False)], None)
        context.progress(1, 1)
        return await _catch_up(context, aim)


class Scroll(AtPoint, kw_only=True):
    """Turn the wheel. With no point, it turns where this agent last pointed."""

    PHRASE = "Scroll with the wheel"

    steps: Annotated[int, Meta(ge=-200, le=200, description="Notches. Positive is down or right.")]
    axis: Annotated[Axis, Meta(description="The direction of scrolling.")] = "vertical"
    modifiers: Modifiers = ()

    async def run(self, context: Context) -> PointerAt:
        modifiers = _modifiers(context, self.modifiers)
        aim = await _resolve(context, self)
        total, sign = abs(self.steps), -1 if self.steps < 0 else 1
        context.progress(0, total)
        async with _holding(context, modifiers):
            for done in range(0, total, NOTCHES_AT_ONCE):
                notches = min(NOTCHES_AT_ONCE, total - done)
                context.progress(done, total, coming=notches)
                await context.pointer.scroll(self.axis, sign * notches, aim)
                context.progress(done + notches, total)
        return await _catch_up(context, aim)


class Drag(InSpace, kw_only=True):
    """Press at one point, move to another and release."""

    PHRASE = "Drag something"

    from_: Annotated[End, Meta(description="Where to press: `X,Y`, a ref or a selector.")] = field(name="from")
    to: Annotated[End, Meta(description="Where to release, likewise.")]
    to_window: Annotated[WindowName, Meta(description="The window of `to`.")] | None = None
    button: WhichButton = "left"
    modifiers: Modifiers = ()
    duration: Duration = 0.3

    async def run(self, context: Context) -> PointerAt:
        modifiers = _modifiers(context, self.modifiers)
        _require_up(context, self.button)
        origin, destination = parse_end(self.from_), parse_end(self.to)
        resolver = await PointResolver.create(context)
        try:
            start = await _resolve_end(resolver, origin, self, self.focus)
        except DesktopError as error:
            start = await _scrolled_into_view(context, error, origin if isinstance(origin, str) else None, self.window)
        end = await _resolve_end(
            resolver, destination, InSpace(window=self.to_window) if self.to_window else self, False
        )
        steps = max(MIN_DRAG_STEPS, round(self.duration / DRAG_STEP_SECONDS))
        context.progress(0, 1)
        async with _holding(context, modifiers):
            await context.pointer.buttons([ButtonEvent(self.button, True)], start)
            for step in range(1, steps + 1):
                await context.sleep(self.duration / steps)
                await context.pointer.glide(_between(start.point, end.point, step / steps))
            await context.sleep(DROP_SECONDS)
            await context.pointer.glide(end.point)
            await self._check_arrival(context, start, end)
            context.progress(0, 1, coming=1)
            await context.pointer.buttons([ButtonEvent(self.button, False)], None)
            context.progress(1, 1)
        resolver.remember(end)
        return await _catch_up(context, end)

    @staticmethod
    async def _check_arrival(context: Context, start: Aim, end: Aim) -> None:
        for window in dict.fromkeys(filter(None, (start.window, end.window))):
            await context.windows.catch_up(window, CATCH_UP_TIMEOUT)
        under = await context.windows.at(end.point)
        # The press raises its own window, a dragged window comes along, and a popup may be the drag's icon.
        is_in_the_way = under and (under.kind not in ("popup", "tooltip") or under.protected)
        if under and is_in_the_way and under.id not in (start.window, end.window):
            await context.pointer.glide(start.point)
            message = "Another window came over the end of the drag, so it was taken back to its start."
            raise DesktopError(Code.TARGET_STALE, message, "Take a new screenshot, then drag again.")


class Down(AtPoint, kw_only=True):
    """Hold a button down until `up`, or for 15 idle seconds."""

    PHRASE = "Hold down a mouse button"

    button: WhichButton = "left"

    async def run(self, context: Context) -> PointerAt:
        _require_up(context, self.button)
        aim = await _resolve(context, self)
        await context.pointer.buttons([ButtonEvent(self.button, True)], aim)
        context.holds.buttons.append(self.button)
        return await _catch_up(context, aim)


class Up(AtPoint, kw_only=True):
    """Release a button that this agent holds. With no point, the pointer stays where it is."""

    PHRASE = "Release a mouse button"

    button: WhichButton = "left"

    async def run(self, context: Context) -> PointerAt:
        if self.button not in context.holds.buttons:
            hint = "It may have been released after 15 idle seconds."
            raise DesktopError(Code.INVALID, f"This agent is not holding the {self.button} button.", hint)
        aim = await _resolve(context, self) if self.names_a_point else None
        await context.pointer.buttons([ButtonEvent(self.button, False)], aim)
        context.holds.buttons.remove(self.button)
        if aim is None:
            point = await coordinates.pointer_position(context)
            under = await context.windows.at(point)
            aim = Aim(point, under.id if under else None, None)
        return await _catch_up(context, aim)


class Position(Struct):
    x: int
    y: int
    display: str | None

    def __str__(self) -> str:
        return f"{self.x},{self.y} on {self.display}"


class ReadPosition(Arguments, kw_only=True):
    """Say where the pointer is on the desktop."""

    PHRASE = "See where the pointer is"

    async def run(self, context: Context) -> Position:
        point = await context.pointer.position()
        if point is None:
            raise coordinates.position_unknown()
        on = next((display.id for display in await context.screens.displays() if point in display.bounds), None)
        return Position(point.x, point.y, on)


async def _resolve(context: Context, where: AtPoint) -> Aim:
    resolver = await PointResolver.create(context)
    try:
        aim = await resolver.resolve(where)
    except DesktopError as error:
        aim = await _scrolled_into_view(context, error, where.ref, where.window)
    resolver.remember(aim)
    return aim


async def _scrolled_into_view(
    context: Context, error: DesktopError, target: str | None, window_name: str | None
) -> Aim:
    """The aim at an element, if the error may only mean that it is out of view. Any other error is raised again."""
    if target and error.code == Code.NOT_FOUND:
        target = await paging_lists.find(context, target, window_name)
    elif not isinstance(error, OutOfViewError):
        target = None
    if target is None:
        raise error
    ref, window, element = await locator.for_action(context, target, window_name, ready=False)
    return await RealInput(context, window, fallback=False).aim(element, context.view.seen(ref).in_popup)


async def _resolve_end(resolver: PointResolver, end: str | tuple[float, float], space: InSpace, focus: bool) -> Aim:
    if isinstance(end, str):
        return await resolver.at_element(end, space.window, focus)
    return await resolver.in_space(space, *end, focus)


async def _catch_up(context: Context, aim: Aim) -> PointerAt:
    """Wait until the window has processed the input, so that the agent's next read shows its effect."""
    responding = aim.window is None or await context.windows.catch_up(aim.window, CATCH_UP_TIMEOUT)
    note = None if responding else "The window is not responding, and has not processed this input yet."
    return PointerAt(x=aim.point.x, y=aim.point.y, window=aim.window, note=note)


def _modifiers(context: Context, names: str | Sequence[str]) -> list[Key]:
    if keys := parse_modifiers(names):
        context.require(Permission.KEYBOARD)
        chords.require_allowed(context, [*context.holds.keys, *keys])
    held = {key.modifier for key in context.holds.keys}
    return [key for key in keys if key.modifier not in held]


@asynccontextmanager
async def _holding(context: Context, modifiers: list[Key]) -> AsyncIterator[None]:
    """Hold the modifiers meanwhile. After an error the broker releases them, like all that a call leaves down."""
    if modifiers:
        if context.holds.keys:
            await chords.require_allowed_here(context, [*context.holds.keys, *modifiers])
        await context.keyboard.keys([KeyEvent(key, True) for key in modifiers], None)
    yield
    if modifiers:
        await context.keyboard.keys([KeyEvent(key, False) for key in reversed(modifiers)], None)


def _require_up(context: Context, button: Button) -> None:
    if button in context.holds.buttons:
        raise DesktopError(Code.INVALID, f"This agent is holding the {button} button.", "Release it with `mouse up`.")


def _between(start: Point, end: Point, share: float) -> Point:
    return Point(round(start.x + (end.x - start.x) * share), round(start.y + (end.y - start.y) * share))


class Mouse(Group):
    """Real pointer input.

    A point is a `ref`, which is scrolled into view; or `x` and `y` with one of `capture`, `window`, `display` or
    `desktop`; or `dx` and `dy`. A point that is now covered, or from before a display change, is refused.
    """

    move = Operation(Move, Effect.CHANGE, Permission.MOUSE)
    click = Operation(Click, Effect.CHANGE, Permission.MOUSE)
    drag = Operation(Drag, Effect.CHANGE, Permission.MOUSE)
    scroll = Operation(Scroll, Effect.CHANGE, Permission.MOUSE)
    hover = Operation(Hover, Effect.CHANGE, Permission.MOUSE)
    hold = Operation(Hold, Effect.CHANGE, Permission.MOUSE)
    down = Operation(Down, Effect.CHANGE, Permission.MOUSE)
    up = Operation(Up, Effect.CHANGE, Permission.MOUSE)
    position = Operation(ReadPosition, Effect.READ, Permission.MOUSE, Permission.SCREEN)
