from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.envelope import Verification
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import OBSERVE, OF_CONNECTORS, Permission
from agentic_desktop.model.text import clipped, quoted, table
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import (
    FROM_FILE,
    Acted,
    Action,
    Effect,
    Operation,
    Seconds,
    invalid,
    verified_if,
)
from agentic_desktop.operations.support import targets
from agentic_desktop.operations.support.performing import perform
from agentic_desktop.operations.support.selectors import Selector
from agentic_desktop.operations.support.waiting import patience_of, settled

MAX_STEPS = 100
WINDOW_PATIENCE = 10.0
_NO_ACTIONS = (*OBSERVE.permissions, *OF_CONNECTORS, Permission.CLIPBOARD_READ, Permission.OWN_WINDOW)
ANY_ACTION = tuple(each for each in Permission if each not in _NO_ACTIONS)
_Shape = TypeVar("_Shape")
_NOT_STEPS = ("batch", "replay")
_SHAPE = 'A step looks like {"operation": "element click", "ref": "e5"}.'


class Step(Struct):
    name: str
    arguments: Any
    # What a point's window must measure.
    window_size: tuple[int, int] | None


class StepDone(Struct):
    operation: str
    verification: Verification
    # Its result, without the fields that are empty.
    data: dict[str, Any]


class StepsDone(Acted, kw_only=True):
    done: int
    steps: list[StepDone]

    def __str__(self) -> str:
        rows = ((number, step.operation, step.verification) for number, step in enumerate(self.steps, 1))
        return f"{table(('step', 'operation', 'result'), rows, '')}\nAll {self.done} are done."


class Batch(Action, kw_only=True):
    """Run several commands in one call. All are checked before the first runs, and it stops at the first failure.

    An error's details then say how many are `done`, which `failed`, and how many were `not_started`.
    """

    PHRASE = "Take several steps"

    steps: Annotated[
        list[dict[str, Any]] | str,
        Meta(
            description='Each is a command and its arguments: {"operation": "element click", "ref": "e5"}.',
            extra_json_schema=FROM_FILE,
        ),
    ]
    window: Annotated[targets.WindowName, Meta(description="The window of the steps that name none.")] | None = None
    focus: targets.Focus = False
    timeout: Seconds = 55

    async def run(self, context: Context) -> StepsDone:
        listed = from_json(self.steps, list[dict[str, Any]], "The steps")
        if len(listed) > MAX_STEPS:
            raise invalid(f"A batch has at most {MAX_STEPS} steps.", "Send it in parts.")
        steps = checked(context, listed, self.window)
        if self.focus:
            if self.window is None:
                raise invalid("`focus` needs a `window`.", targets.WINDOW_HELP)
            await targets.give_focus(context, targets.find_window(context, await context.windows.stack(), self.window))
        return await run_steps(context, steps)


def from_json(given: Any, shape: type[_Shape], what: str) -> _Shape:
    """The command line, and some models, give it as text."""
    try:
        return msgspec.json.decode(given, type=shape) if isinstance(given, str) else msgspec.convert(given, shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise invalid(f"{what} cannot be read: {clipped(str(error), 200)}.", _SHAPE) from None


def checked(context: Context, listed: list[dict[str, Any]], window: str | None = None) -> list[Step]:
    if not listed:
        raise invalid("There are no steps.", _SHAPE)
    steps = []
    for number, given in enumerate(listed, 1):
        try:
            steps.append(_parse(context, dict(given), window))
        except DesktopError as error:
            error.message = f"Step {number} of {len(listed)}: {error.message}"
            error.details.update(done=0, failed={"step": number, "delivery": "none"}, not_started=len(listed) - 1)
            raise
    return steps


def _operations() -> dict[str, Operation[Any, Any]]:
    from agentic_desktop.operations.catalog import OPERATIONS  # Which lists this module's own operation.

    return OPERATIONS


def _parse(context: Context, given: dict[str, Any], window: str | None) -> Step:
    name = " ".join(str(given.pop("operation", "")).lower().replace(".", " ").split())
    operation = _operations().get(name)
    if operation is None or operation.effect not in (Effect.READ, Effect.CHANGE) or name in _NOT_STEPS:
        raise invalid(f"{quoted(name)} cannot be a step.", _SHAPE)
    size = from_json(given.pop("window_size"), tuple[int, int], "The size") if "window_size" in given else None
    given |= from_json(given.pop("arguments", {}), dict[str, Any], "The arguments")
    if window and "window" in operation.schema["properties"] and _lacks_a_window(name, given):
        given["window"] = window
    arguments = operation.parse(given)
    if not any(map(context.allows, operation.needs)):
        context.require(operation.needs[0])
    arguments.check(context)
    for target in (getattr(arguments, field, None) for field in ("ref", "root")):
        if target is not None and not targets.is_ref(target):
            Selector(target)
    return Step(name, arguments, size)


def _lacks_a_window(name: str, given: dict[str, Any]) -> bool:
    if name.startswith("mouse") and not {"ref", "x", "from"}.intersection(given):
        return False
    return not {"window", "capture", "display", "desktop"}.intersection(given)


async def run_steps(context: Context, steps: list[Step]) -> StepsDone:
    done: list[StepDone] = []
    known, verified = set(context.memory.known_windows or ()), True
    for number, step in enumerate(steps, 1):
        try:
            async with context.step(number, len(steps), step.name, step.arguments.timeout) as outcome:
                await _await_window(context, step)
                result = await perform(context, _operations()[step.name], step.arguments)
                outcome.name = verification = result.verification if isinstance(result, Acted) else "verified"
        except DesktopError as error:
            error.details["steps"] = done
            raise
        verified &= verification == "verified"
        fields = msgspec.to_builtins(result).items()
        data = {key: value for key, value in fields if value not in (None, (), []) and key != "verification"}
        done.append(StepDone(step.name, verification, data))
    context.memory.known_windows = known  # So that the whole names what opened and stayed.
    return StepsDone(done=len(done), steps=done, verification=verified_if(verified))


async def _await_window(context: Context, step: Step) -> None:
    """The step before may have opened it, or closed a dialog over it, which takes a moment."""
    name = getattr(step.arguments, "window", None)
    if name is None or step.name.startswith("wait"):
        return
    window = await targets.awaited_window(context, name, patience_of(context, WINDOW_PATIENCE), to_read=True)
    if step.window_size not in (None, (window.bounds.width, window.bounds.height)):
        message = f"{targets.label(window)} no longer has the size that the point was taken in."
        raise DesktopError(Code.TARGET_STALE, message, f"Resize it to {step.window_size}.")
    if step.name.startswith("keyboard") and not (window.focused or step.arguments.focus):

        def has_focus(stack: list[Window]) -> bool:
            return any(other.id == window.id and other.focused for other in stack)

        await settled(context, context.windows.stack, has_focus, targets.FOCUS_PATIENCE)
