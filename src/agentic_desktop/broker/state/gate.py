"""The layer's state, which every dispatch and every reply is checked against."""

import asyncio
from collections.abc import Callable

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.product import COMMAND
from agentic_desktop.model.status import Pause, State

_PAUSED = {
    "takeover": "The user has taken over.",
    "handover": "The desktop is handed to the user.",
    "locked": "The user's desktop was locked, or is no longer shared.",
}


class Gate:
    """Each time that it opens, a new generation starts. A call, lease or result of an older one is refused."""

    def __init__(self) -> None:
        self.state = State.DISABLED
        self.cause: str | None = "Agent access has not been enabled since the layer started."
        self.generation = 0
        self.remedy: str | None = None
        self.prompting = False
        # A takeover or a handover. Until the user resumes, agents can neither act nor see.
        self.user_pause: Pause | None = None
        self.on_user_pause: list[Callable[[Pause], None]] = []
        self.on_close: list[Callable[[], None]] = []
        self.on_change: list[Callable[[], None]] = []

    def open(self) -> None:
        self.generation += 1
        self.state, self.cause, self.remedy = State.ENABLED, None, None
        self._notify(self.on_change)

    def close(self, state: State, cause: str, remedy: str | None = None) -> None:
        was_open = self.state is State.ENABLED
        self.state, self.cause, self.remedy, self.user_pause = state, cause, remedy, None
        self._notify([*self.on_close, *self.on_change] if was_open else self.on_change)

    @property
    def pause(self) -> Pause | None:
        return self.user_pause or (Pause("prompt") if self.prompting and self.state is State.ENABLED else None)

    def mark_prompt(self, is_open: bool) -> None:
        self.prompting = is_open
        self._notify(self.on_change)

    def set_user_pause(self, pause: Pause | None) -> None:
        self.user_pause = pause
        if pause:
            for listener in self.on_user_pause:
                listener(pause)
        self._notify(self.on_change)

    def admit(self, generation: int | None = None) -> int:
        """Return the current generation, or raise if access is off or the given generation has ended."""
        if self.state is not State.ENABLED or generation not in (None, self.generation):
            raise self.refusal()
        return self.generation

    async def until_open(self) -> None:
        """Wait until access is enabled and not paused."""
        changed = asyncio.Event()
        self.on_change.append(changed.set)
        try:
            while self.state is not State.ENABLED or self.pause:
                changed.clear()
                await changed.wait()
        finally:
            self.on_change.remove(changed.set)

    def require_unpaused(self) -> None:
        if self.pause:
            raise paused(self.pause)

    def require_no_user_pause(self) -> None:
        if self.user_pause:
            raise paused(self.user_pause)

    def refusal(self) -> DesktopError:
        cause = self.cause or "Access was disabled while this call ran."
        return DesktopError(
            Code.DISABLED,
            f"Agent access is {'blocked' if self.state is State.BLOCKED else 'off'}. {cause}",
            f"Only the user can enable it, in the tray or with `{COMMAND} enable`.",
            state=str(self.state),
            cause=cause,
        )

    @staticmethod
    def _notify(listeners: list[Callable[[], None]]) -> None:
        for listener in list(listeners):
            listener()


def paused(pause: Pause) -> DesktopError:
    if pause.kind == "prompt":
        message, hint = "Input is suspended while the user answers a prompt.", "Try again when they have answered."
    else:
        message = _PAUSED[pause.kind]
        hint = "Only they can resume. Use `wait enabled`, then look again before going on."
    return DesktopError(Code.PAUSED, message, hint, pause=pause.kind)
