"""What surrounds every handler: recording, the agent's cursor, and the look afterwards."""

from contextlib import suppress
from typing import Any

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.operations.context import Context, FirstActionError
from agentic_desktop.operations.declaration import Acted, Action, Effect, Operation
from agentic_desktop.operations.support import observing, recording

# The cursor leaves the screen when its agent has been idle for this long.
CURSOR_SECONDS = 60.0
# After these, a batch can still show what its earlier steps did.
_OF_ONE_STEP = (Code.UNSUPPORTED, Code.NOT_FOUND, Code.AMBIGUOUS, Code.TARGET_STALE, Code.FAILED)


async def perform(context: Context, operation: Operation[Any, Any], arguments: Any) -> Any:
    acts, earlier = operation.effect is Effect.CHANGE, set[str]()
    if acts and arguments.observe:
        context.require(observing.NEEDS[arguments.observe])
    if acts and (arguments.observe or context.memory.known_windows is None):
        earlier = await observing.open_windows(context)
    step = await recording.step_for(context, operation, arguments)
    try:
        result = await _run(context, arguments)
    except DesktopError as error:
        if acts and arguments.observe and error.details.get("steps") and error.code in _OF_ONE_STEP:
            error.details["observed"] = await observing.observe(context, arguments.observe, earlier)
        raise
    if step is not None:
        recording.keep(context, step, result)
    if operation.effect.changes and arguments.require_verified and result.verification != "verified":
        raise DesktopError(
            Code.OUTCOME_UNKNOWN,
            f"It was sent, but its effect was not read back. {result.note or ''}".strip(),
            "Look before repeating it.",
            "complete",
        )
    if acts:
        await _follow_up(context, arguments, result, earlier)
    return result


async def _run(context: Context, arguments: Any) -> Any:
    """After the human's answer it starts afresh, since the desktop has had time to change."""
    while True:
        try:
            return await arguments.run(context)
        except FirstActionError as first:
            arguments = await context.ask_to_operate(first, arguments)


async def _follow_up(context: Context, arguments: Action, result: Acted, earlier: set[str]) -> None:
    if (context.memory.shows_cursor or context.config.pointer_highlight) and context.attention.spot:
        with suppress(DesktopError):
            await context.overlay.point(context.agent, context.attention.spot, CURSOR_SECONDS)
    if arguments.observe:
        result.observed = await observing.observe(context, arguments.observe, earlier)
    with suppress(DesktopError):
        result.opened = observing.announce_new(context, await context.windows.stack())
