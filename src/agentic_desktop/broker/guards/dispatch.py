"""What the guards share about a call to an adapter."""

from collections.abc import Awaitable, Callable
from typing import Any

from agentic_desktop.model.elements import ElementAction

Send = Callable[[str, str, tuple[object, ...]], Awaitable[Any]]

PRESS_NOTHING: tuple[ElementAction, ...] = ("focus", "reveal", "cancel")
