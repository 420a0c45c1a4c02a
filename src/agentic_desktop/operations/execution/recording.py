"""Turning a call into a step that still means the same after the application has restarted."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec import Struct

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import Element
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Point
from agentic_desktop.model.policies import Permission
from agentic_desktop.operations.approval.explaining import explicit_arguments
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Action, Composite, Operation, Waiting
from agentic_desktop.operations.observation import outline
from agentic_desktop.operations.observation.trees import WindowTree, identify
from agentic_desktop.operations.results import Acted
from agentic_desktop.operations.targeting import coordinates, targets
from agentic_desktop.operations.targeting.selectors import Selector

FORMAT = 1
MAX_STEPS = 500
# The key of a step whose text is left out. Its value is the argument's name.
WITHHELD = "password_in"
Step = dict[str, Any]
_TYPED = ("text", "value", "key", "keys")
_SPACES = ("capture", "display", "desktop")
# An id with a number in it is often generated anew at each start.
_GENERATED_ID = re.compile(r"\d")


class Recording(Struct):
    format: int
    steps: list[Step]


class Pending(Struct):
    step: Step
    # False where keys go to a window that has no password field.
    may_reach_password: bool


async def step_for(context: Context, operation: Operation[Any, Any], arguments: Any) -> Pending | None:
    """The step that records a call, if it is to be recorded. This runs before the call, while its target exists."""
    steps, is_mouse = context.view.recording, isinstance(arguments, coordinates.InSpace)
    if steps is None or isinstance(arguments, Composite) or not issubclass(operation.arguments, Action | Waiting):
        return None
    if len(steps) >= MAX_STEPS:
        raise DesktopError(Code.BUSY, f"The recording is full, at {MAX_STEPS} steps.", "End it with `record stop`.")
    step, stack = {"operation": operation.name, **explicit_arguments(arguments)}, await context.windows.stack()
    if "x" in step and "y" in step:
        step["x"], step["y"] = await _point_in_window(context, stack, step, arguments, "window", step["x"], step["y"])
    for key, window_key in (("ref", "window"), ("from", "window"), ("to", "to_window")):
        if key in step and (key == "ref" or is_mouse):
            end = step[key] if key == "ref" else coordinates.parse_end(step[key])
            if not isinstance(end, str):
                step[key] = await _point_in_window(context, stack, step, arguments, window_key, *end)
            elif targets.is_ref(end):
                window = targets.window_of(context, stack, end, to_read=True)
                step[key], step[window_key] = await _selector_for(context, window, end), window.id
    may_reach_password, context.action_target.is_sensitive = True, False
    if isinstance(arguments, targets.KeyboardAction):
        may_reach_password = await _has_password_field(context, stack, step.setdefault("window", "focused"))
    for key in {"window", "to_window"}.intersection(step):
        step[key] = _stable_name(context, stack, step[key])
    step = {name: value for name, value in step.items() if name not in _SPACES or not is_mouse}
    return Pending(step, may_reach_password)


async def _has_password_field(context: Context, stack: list[Window], name: str) -> bool:
    """True too where that cannot be told: the window has no tree, or this agent may not read it."""
    if not context.allows(Permission.ACCESSIBILITY):
        return True
    try:
        snapshot = await context.accessibility.snapshot(targets.find_window(context, stack, name), False)
    except DesktopError:
        return True
    return any("password" in element.states for element in snapshot.root.walk())


def append(context: Context, pending: Pending, result: object) -> None:
    step = pending.step
    if context.action_target.is_sensitive and pending.may_reach_password:
        for name in step.keys() & _TYPED:
            del step[name]
            step[WITHHELD] = name
    if isinstance(result, Acted) and result.verification == "verified":
        step["require_verified"] = True
    if context.view.recording is not None:
        context.view.recording.append(step)


def _stable_name(context: Context, stack: list[Window], name: str) -> str:
    """A window's name for a replay: its application where that is enough, since a title changes with the document."""
    if ":" not in name:
        with suppress(DesktopError):
            window = targets.find_window(context, stack, name)
            is_alone = len(targets.windows_named(stack, f"app:{window.app}")) == 1
            if not window.ordinary:
                return "focused"
            return f"app:{window.app}" if is_alone and window.kind == "normal" else f"title:{window.title}"
    return name


async def _point_in_window(
    context: Context, stack: list[Window], step: Step, space: coordinates.InSpace, key: str, x: float, y: float
) -> tuple[int, int]:
    """The point relative to its window. This also writes that window and its size into the step."""
    window: Window | None
    if window_name := getattr(space, key) or space.window:
        window = targets.find_window(context, stack, window_name)
        point = Point(window.bounds.x + math.floor(x), window.bounds.y + math.floor(y))
    else:
        point, captured = await coordinates.on_desktop(context, space, x, y)
        window = next((other for other in captured or stack if other.visible and point in other.frame), None)
    if window is None or not window.ordinary or point not in window.bounds:
        hint = "Use a ref, or `record stop` first."
        raise DesktopError(Code.UNSUPPORTED, "A point outside a window cannot be recorded.", hint)
    step[key] = window.id
    if key == "window":
        step["window_size"] = [window.bounds.width, window.bounds.height]
    return point.x - window.bounds.x, point.y - window.bounds.y


async def _selector_for(context: Context, window: Window, ref: str) -> str:
    tree = await WindowTree.read(context, window, offscreen=context.view.seen(ref).hidden)
    element = tree.element(ref)
    if element.role not in ("cell", "listitem", "treeitem") or not element.name:
        await identify(context, (other for other in tree.whole.walk() if other.role == element.role))
    for text in _candidate_selectors(tree, element.handle):
        selector = Selector(text)
        found = [match.handle for match in selector.matches(tree.whole if selector.needs_identifiers else tree.root)]
        if found == [element.handle]:
            return text
    matching = [match.handle for match in Selector(_role_and_name(element)).matches(tree.root)]
    if element.handle not in matching:
        hint = "Use `record stop` first."
        raise DesktopError(Code.UNSUPPORTED, f"{ref} cannot be recorded, since no selector finds it.", hint)
    return f"{_role_and_name(element)} nth={matching.index(element.handle) + 1}/{len(matching)}"


def _candidate_selectors(tree: WindowTree, handle: str) -> Iterator[str]:
    """Selectors that match the element, the most stable first."""
    element = next(found for found in tree.whole.walk() if found.handle == handle)
    if element.name:
        yield _role_and_name(element)
    if (known := element.identifiers) and known.id and not _GENERATED_ID.search(known.id):
        yield f"{element.role} #{outline.word(known.id)}"
    if known and known.placeholder:
        yield f"{element.role} placeholder={_literal(known.placeholder)}"
    yield _role_and_name(element)
    around = [e for e in tree.root.walk() if e is not tree.root and any(inner.handle == handle for inner in e.walk())]
    for ancestor in reversed(around[:-1]):
        yield f"{_role_and_name(ancestor)} > {_role_and_name(element)}"


def _role_and_name(element: Element) -> str:
    if len(element.name) > 200:
        return f"{element.role} ~{_literal(element.name[:200])}"
    return f"{element.role} {_literal(element.name)}" if element.name else element.role


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
