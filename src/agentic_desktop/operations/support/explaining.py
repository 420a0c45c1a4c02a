"""A call's arguments, for the human who is asked to approve it."""

from contextlib import suppress
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.text import one_line, quoted
from agentic_desktop.operations.context import Context, is_own
from agentic_desktop.operations.declaration import invalid
from agentic_desktop.operations.support import aiming, targets
from agentic_desktop.operations.support.memory import Memory
from agentic_desktop.operations.support.waiting import settled

# Nothing is cut, since the human would then approve what they had not seen.
MAX_CHARACTERS = 4000


def given(arguments: Any) -> dict[str, Any]:
    """Those that say what is done, and differ from their defaults."""
    values = msgspec.to_builtins(arguments)
    return {
        field.encode_name: values[field.encode_name]
        for field in msgspec.structs.fields(arguments)
        if field.name not in ("timeout", "observe") and not _is_default(getattr(arguments, field.name), field.default)
    }


def _is_default(value: object, default: object) -> bool:
    """On the wire, `()` becomes `[]`. In place of None, that empties a list."""
    return value == default or (value, default) == ([], ())


async def pinned(context: Context, arguments: Any) -> tuple[Any, Window | None]:
    """The arguments with their window named by its id, since `focused` will mean another by the time of the answer."""
    stack, name, ref = (
        await context.windows.stack(),
        getattr(arguments, "window", None),
        getattr(arguments, "ref", None),
    )
    if ref and targets.is_ref(ref):
        return arguments, targets.window_of(context, stack, ref, to_read=True)
    if name or ref:
        window = targets.find_window(context, stack, name or "focused", to_read=True)
        return replace(arguments, window=window.id), window
    if isinstance(arguments, aiming.AtPoint) and arguments.x is not None and arguments.y is not None:
        point = (await aiming.on_desktop(context, arguments, arguments.x, arguments.y))[0]
        return arguments, await context.windows.at(point)
    return arguments, None


async def require_as_shown(context: Context, arguments: Any, shown: Window | None) -> None:
    """After a prompt, which may still be on its way off the screen, and the focus on its way back."""

    def is_back(stack: list[Window]) -> bool:
        is_away = shown and shown.focused and any(w.id == shown.id and not w.focused for w in stack)
        return not (is_away or any(is_own(context, w) and w.focused for w in stack))

    def is_as_shown(now: tuple[Any, Window | None]) -> bool:
        return shown is None or (now[1] is not None and now[1].id == shown.id)

    await settled(context, context.windows.stack, is_back, 1)
    if not is_as_shown(await settled(context, partial(pinned, context, arguments), is_as_shown, 1)):
        raise DesktopError(Code.TARGET_STALE, "The approved window is no longer there.", "Look, then ask again.")


def spelled_out(arguments: Any, memory: Memory) -> list[str]:
    values = {name: value for name, value in given(arguments).items() if name != "window"}
    if observe := getattr(arguments, "observe", None):  # Allowing a batch allows that too.
        values["observe"] = observe
    lines = []
    for name, value in values.items():
        if name in ("steps", "recording"):
            lines += [f"{number}. {_spelled_step(step, memory)}" for number, step in enumerate(_steps_in(value), 1)]
        else:
            lines.append(f"{name}: {_spelled(name, value, memory)}")
    if sum(map(len, lines)) > MAX_CHARACTERS:
        raise invalid(f"A call that the human must approve holds at most {MAX_CHARACTERS} characters.", "Send less.")
    return lines


def _steps_in(value: Any) -> list[Any]:
    with suppress(msgspec.DecodeError, RecursionError):
        value = msgspec.json.decode(value) if isinstance(value, str) else value
    value = value.get("steps", value) if isinstance(value, dict) else value
    return value if isinstance(value, list) else [value]


def _spelled_step(step: Any, memory: Memory) -> str:
    if not isinstance(step, dict):
        return _spelled("", step, memory)
    inner = step["arguments"] if isinstance(step.get("arguments"), dict) else {}
    fields = {key: value for key, value in step.items() if value is not inner}
    fields |= {key: value for key, value in inner.items() if key != "operation"}  # Only the outer one is run.
    return ", ".join(f"{one_line(key)}: {_spelled(key, value, memory)}" for key, value in fields.items())


def _spelled(name: str, value: Any, memory: Memory) -> str:
    if name in ("ref", "from", "to") and isinstance(value, str) and targets.is_ref(value):
        seen = memory.seen(value)
        return f"{seen.role} {quoted(seen.name, 200)}"
    return one_line(msgspec.json.encode(value).decode())
