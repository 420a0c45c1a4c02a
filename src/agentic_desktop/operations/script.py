"""`script run`: a short program whose calls each take the whole path of a request."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.scripts import MAX_CALLS, MAX_CHARACTERS, Calling, Raised, Turn
from agentic_desktop.model.text import clipped
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import (
    FROM_FILE,
    Changing,
    Effect,
    Group,
    Operation,
    Seconds,
)
from agentic_desktop.operations.results import Changed, verified_if

_CODE = Meta(min_length=1, max_length=20_000, description="The program.", extra_json_schema=FROM_FILE)
# These end a script, whatever it catches.
_FINAL = (Code.DISABLED, Code.PAUSED, Code.CANCELLED, Code.APPROVAL_REQUIRED, Code.OUTCOME_UNKNOWN)


class ScriptDone(Changed, kw_only=True):
    # Its last expression's. One that is too long is the start of its JSON, and `note` says so.
    value: Any
    printed: str
    # Those that changed something, in order: `3 × files move: verified`.
    actions: list[str]

    def __str__(self) -> str:
        return f"The script has ended{', after ' if self.actions else ''}{'; '.join(self.actions)}."

    @property
    def output(self) -> str:
        value = "" if self.value is None else f"=> {msgspec.json.encode(self.value).decode()}"
        return "\n".join(filter(None, [self.printed.rstrip("\n"), value]))


class RunScript(Changing, kw_only=True):
    """Run a short Python program in a sandbox, and return its last value and what it printed.

    `desktop` has the commands, as in `desktop.files.move(path=a, to=b)`, `desktop.windows.list().windows[0].id` or
    `desktop.sheet.read().rows`. A failed one raises `DesktopError`.
    """

    PHRASE = "Run a script"

    code: Annotated[str, _CODE]
    timeout: Seconds = 55

    async def run(self, context: Context) -> ScriptDone:
        context.mark_sensitive()
        turn = await context.scripts.start(self.code, context.callable_commands, context.time_left)
        failure: DesktopError | None = None
        for _ in range(MAX_CALLS):
            if not isinstance(turn.now, Calling):
                break
            try:
                result = await context.call(turn.now)
            except DesktopError as error:
                if error.code in _FINAL:
                    error.details["printed"] = turn.printed
                    raise
                failure = error
                turn = await context.scripts.resume(turn.script, None, str(error))
            else:
                turn = await context.scripts.resume(turn.script, _with_types(result), None)
        return _outcome(context, turn, failure)


def _with_types(value: Any) -> Any:
    """As `Scripts.resume` takes it. A script has no use for an image's bytes."""
    if isinstance(value, Struct):
        fields = msgspec.structs.asdict(value).items()
        return {type(value).__name__.lstrip("_"): {name: _with_types(each) for name, each in fields}}
    if isinstance(value, dict):
        return {"dict": {str(key): _with_types(each) for key, each in value.items()}}
    if isinstance(value, list | tuple):
        return list(map(_with_types, value))
    return None if isinstance(value, bytes) else value


def _outcome(context: Context, turn: Turn, failure: DesktopError | None) -> ScriptDone:
    printed, now = clipped(turn.printed, MAX_CHARACTERS), turn.now
    if isinstance(now, Calling):
        raise DesktopError(
            Code.FAILED, f"A script makes at most {MAX_CALLS} calls.", "Do it in parts.", printed=printed
        )
    if isinstance(now, Raised):
        error = DesktopError(Code.FAILED, now.message, "Correct the script, and leave out what is done.")
        if failure and now.message.removeprefix("RuntimeError: ")[:200] == str(failure)[:200]:
            error = DesktopError.from_fault(failure.fault())
        error.message = f"Line {turn.line}: {error.message}" if turn.line else error.message
        error.details.update(line=turn.line, printed=printed)
        raise error
    is_cut = len(now.value) > MAX_CHARACTERS
    return ScriptDone(
        value=clipped(now.value, MAX_CHARACTERS) if is_cut else msgspec.json.decode(now.value),
        printed=printed,
        actions=context.actions_done.lines,
        verification=verified_if(context.actions_done.are_verified),
        note=f"Its output is cut at {MAX_CHARACTERS} characters." if is_cut or printed != turn.printed else None,
    )


class Script(Group):
    """Many calls in one."""

    run = Operation(RunScript, Effect.SCRIPT, *Permission, positional="code", default_action=True)
