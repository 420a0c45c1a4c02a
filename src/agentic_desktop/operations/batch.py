"""`batch` and `replay`: running several commands in one call."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.envelope import Verification
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import CONNECTOR_PERMISSIONS, OBSERVE, Permission
from agentic_desktop.model.text import quoted, table
from agentic_desktop.operations.arguments.json_text import from_json
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import (
    FROM_FILE,
    Composite,
    Effect,
    Operation,
    Waiting,
    invalid,
)
from agentic_desktop.operations.execution import after_action, recording
from agentic_desktop.operations.execution.runner import perform
from agentic_desktop.operations.groups import SINGLE_OPERATIONS
from agentic_desktop.operations.observation.waiting import poll_until, wait_timeout
from agentic_desktop.operations.results import Acted, verified_if
from agentic_desktop.operations.targeting import targets
from agentic_desktop.operations.targeting.coordinates import InSpace
from agentic_desktop.operations.targeting.selectors import Selector

MAX_STEPS = 100
WINDOW_TIMEOUT = 10.0
_NO_ACTIONS = (*OBSERVE.permissions, *CONNECTOR_PERMISSIONS, Permission.CLIPBOARD_READ, Permission.OWN_WINDOW)
ANY_ACTION = tuple(each for each in Permission if each not in _NO_ACTIONS)
_SHAPE = 'A step is a command and its arguments: {"operation": "element click", "ref": "e5"}.'


class Step(Struct):
    name: str
    arguments: Any
    # The size that the window must have, for a point that was recorded in it.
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
        return f"All {self.done} steps are done.\n{table(('step', 'operation', 'result'), rows, '')}"


class Batch(Composite, kw_only=True):
    """Run several commands in one call. All are checked before the first runs, and it stops at the first failure.

    An error then says how many are `done`.
    """

    PHRASE = "Take several steps"

    steps: Annotated[list[dict[str, Any]] | str, Meta(description=_SHAPE, extra_json_schema=FROM_FILE)]
    window: Annotated[targets.WindowName, Meta(description="The default window for the steps.")] | None = None
    focus: targets.Focus = False

    async def run(self, context: Context) -> StepsDone:
        listed = from_json(self.steps, list[dict[str, Any]], "The steps", _SHAPE)
        if len(listed) > MAX_STEPS:
            raise invalid(f"A batch has at most {MAX_STEPS} steps.", "Send it in parts.")
        steps = _parse_steps(context, listed, self.window)
        if self.focus:
            if self.window is None:
                raise invalid("`focus` needs a `window`.", targets.WINDOW_HELP)
            await targets.give_focus(context, targets.find_window(context, await context.windows.stack(), self.window))
        may_observe = context.is_for_model and context.allows(Permission.ACCESSIBILITY) and not self.observe
        windows_before = set(
            context.view.known_windows or await after_action.open_windows(context) if may_observe else ()
        )
        done = await _run_steps(context, steps)
        if may_observe and done.steps[-1].verification != "verified" and "observed" not in done.steps[-1].data:
            done.observed = await after_action.observe(context, "changes", windows_before)
        return done


class Replay(Composite, kw_only=True):
    """Run a recording like a batch. Each target is looked up again, and a step that was verified must be so again."""

    PHRASE = "Replay recorded steps"

    recording: Annotated[
        dict[str, Any] | str,
        Meta(description="What `record stop` returned.", extra_json_schema=FROM_FILE),
    ]

    async def run(self, context: Context) -> StepsDone:
        given = from_json(self.recording, recording.Recording, "The recording", _SHAPE)
        if given.format != recording.FORMAT:
            hint = f"This version reads format {recording.FORMAT}. Record the steps again."
            raise invalid(f"The recording has format {given.format}.", hint)
        if len(given.steps) > recording.MAX_STEPS:
            raise invalid(f"A recording has at most {recording.MAX_STEPS} steps.", "Replay it in parts.")
        return await _run_steps(context, _parse_steps(context, given.steps))


def _parse_steps(context: Context, listed: list[dict[str, Any]], window: str | None = None) -> list[Step]:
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


def _parse(context: Context, given: dict[str, Any], window: str | None) -> Step:
    if not (name := " ".join(str(given.pop("operation", None) or "").lower().replace(".", " ").split())):
        raise invalid("The step names no `operation`.", _SHAPE)
    operation = SINGLE_OPERATIONS.get(name)
    if operation is None or operation.effect not in (Effect.READ, Effect.CHANGE):
        raise invalid(f"{quoted(name)} cannot be a step.", "Use a command that reads or operates the desktop.")
    if (withheld := given.pop(recording.WITHHELD, None)) and str(withheld) not in given:
        raise invalid("It typed a password, which a recording does not keep.", f"Add `{withheld}` to that step.")
    size = from_json(given.pop("window_size"), tuple[int, int], "The size", _SHAPE) if "window_size" in given else None
    given |= from_json(given.pop("arguments", {}), dict[str, Any], "The arguments", _SHAPE)
    if window and "window" in operation.schema["properties"] and _lacks_a_window(operation, given):
        given["window"] = window
    arguments = operation.parse(given)
    if not any(map(context.allows, operation.needs)):
        context.require(operation.needs[0])
    arguments.check(context)
    for target in (getattr(arguments, field, None) for field in ("ref", "root")):
        if target is not None and not targets.is_ref(target):
            Selector(target)
    return Step(name, arguments, size)


def _lacks_a_window(operation: Operation[Any, Any], given: dict[str, Any]) -> bool:
    if issubclass(operation.arguments, InSpace) and not {"ref", "x", "from"}.intersection(given):
        return False
    return not {"window", "capture", "display", "desktop"}.intersection(given)


async def _run_steps(context: Context, steps: list[Step]) -> StepsDone:
    done: list[StepDone] = []
    known, verified = set(context.view.known_windows or ()), True
    for number, step in enumerate(steps, 1):
        try:
            async with context.step(number, len(steps), step.name, step.arguments.timeout) as outcome:
                await _await_window(context, step)
                result = await perform(context, SINGLE_OPERATIONS[step.name], step.arguments)
                outcome.name = verification = result.verification if isinstance(result, Acted) else "verified"
        except DesktopError as error:
            error.details["steps"] = done
            raise
        verified &= verification == "verified"
        fields = msgspec.to_builtins(result).items()
        data = {key: value for key, value in fields if value not in (None, (), []) and key != "verification"}
        done.append(StepDone(step.name, verification, data))
    context.view.known_windows = known  # So that the batch reports the windows that opened and are still open.
    return StepsDone(done=len(done), steps=done, verification=verified_if(verified))


async def _await_window(context: Context, step: Step) -> None:
    """Wait for the step's window. The previous step may have just opened it, or closed a dialog over it."""
    name = getattr(step.arguments, "window", None)
    if name is None or isinstance(step.arguments, Waiting):
        return
    window = await targets.wait_for_window(context, name, wait_timeout(context, WINDOW_TIMEOUT), to_read=True)
    if step.window_size not in (None, (window.bounds.width, window.bounds.height)):
        message = f"{targets.label(window)} no longer has the size that it had when the point was recorded."
        raise DesktopError(Code.TARGET_STALE, message, f"Resize it to {step.window_size}.")
    if isinstance(step.arguments, targets.KeyboardAction) and not (window.focused or step.arguments.focus):

        def has_focus(stack: list[Window]) -> bool:
            return any(other.id == window.id and other.focused for other in stack)

        await poll_until(context, context.windows.stack, has_focus, targets.FOCUS_TIMEOUT)
