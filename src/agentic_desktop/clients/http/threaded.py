"""Calling the broker from the server's event loop."""

from collections.abc import Callable
from typing import TypeVar

import anyio

from agentic_desktop.clients.connection import Cancellation

_Result = TypeVar("_Result")


async def run(call: Callable[[Cancellation], _Result]) -> _Result:
    """Cancelling this stops the call in the broker."""
    cancellation = Cancellation()
    try:
        # With a limiter of its own, no number of waiting calls can hold back a stop.
        limiter = anyio.CapacityLimiter(1)
        return await anyio.to_thread.run_sync(call, cancellation, abandon_on_cancel=True, limiter=limiter)
    finally:
        cancellation.cancel()
