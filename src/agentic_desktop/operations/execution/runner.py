"""Running a handler, with what surrounds every call: recording, the agent's cursor and `observe`."""

import time
from contextlib import suppress
from typing import Any

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.operations.context import Context, FirstActionError
from agentic_desktop.operations.declaration import Action, Effect, Operation, Waiting
from agentic_desktop.operations.execution import after_action, recording, video, window_news
from agentic_desktop.operations.results import Acted

# The cursor leaves the screen when its agent has been idle for this long.
CURSOR_SECONDS = 60.0
# After these, a batch can still show what its earlier steps did.
_STEP_ERRORS = (Code.UNSUPPORTED, Code.NOT_FOUND, Code.AMBIGUOUS, Code.TARGET_STALE, Code.FAILED)


async def perform(context: Context, operation: Operation[Any, Any], arguments: Any) -> Any:
    is_action, windows_before = operation.effect is Effect.CHANGE, set[str]()
    if is_action and arguments.observe:
        context.require(after_action.NEEDS[arguments.observe])
    if is_action and (arguments.observe or context.view.known_windows is None):
        windows_before = await after_action.open_windows(context)
    if operation.effect is Effect.READ and not isinstance(arguments, Waiting):
        await after_action.let_effect_begin(context)
    step = await recording.step_for(context, operation, arguments)
    try:
        result = await _run(context, arguments)
    except DesktopError as error:
        if is_action and arguments.observe and error.details.get("steps") and error.code in _STEP_ERRORS:
            error.details["observed"] = await after_action.observe(context, arguments.observe, windows_before)
        raise
    if step is not None:
        recording.append(context, step, result)
    video.note_action(context, operation.name)
    if operation.effect.changes and arguments.require_verified and result.verification != "verified":
        message = f"The action was sent, but its effect was not read back. {result.note or ''}".strip()
        raise DesktopError(Code.OUTCOME_UNKNOWN, message, "Check whether it worked before repeating it.", "complete")
    if is_action:
        await _follow_up(context, arguments, result, windows_before)
    return result


async def _run(context: Context, arguments: Any) -> Any:
    """Run the handler. After a first-action prompt it starts over, since the desktop has had time to change."""
    while True:
        try:
            return await arguments.run(context)
        except FirstActionError as first:
            arguments = await context.ask_to_operate(first, arguments)


async def _follow_up(context: Context, arguments: Action, result: Acted, windows_before: set[str]) -> None:
    if (context.view.shows_cursor or context.config.pointer_highlight) and context.action_target.point:
        with suppress(DesktopError):
            await context.overlay.point(context.agent, context.action_target.point, CURSOR_SECONDS)
    if arguments.observe:
        result.observed = await after_action.observe(context, arguments.observe, windows_before)
    elif result.verification != "verified" and not result.observed:
        context.view.unseen_action_at = time.monotonic()
    with suppress(DesktopError):
        await window_news.announce(context, result)
