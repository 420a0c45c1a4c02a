"""Waiting for an effect to show."""

import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from agentic_desktop.operations.context import Context

_Value = TypeVar("_Value")


async def settled(
    context: Context, read: Callable[[], Awaitable[_Value]], good: Callable[[_Value], object], patience: float
) -> _Value:
    """The first reading that is good, or the last one when patience runs out."""
    end, pause = time.monotonic() + patience, 0.002
    while not good(value := await read()) and time.monotonic() < end:
        await context.sleep(pause)
        pause = min(pause * 2, 0.05)
    return value
