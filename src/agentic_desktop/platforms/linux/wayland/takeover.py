"""The takeover part, where the compositor does not say whose input is whose. It is inferred from what we did not do."""

import time

from agentic_desktop.platforms.linux.wayland.compositor import Shell
from agentic_desktop.platforms.linux.wayland.held_input import HeldInput
from agentic_desktop.platforms.linux.wayland.wire import Wayland
from agentic_desktop.sdk.parts import Takeover

_NOTIFIER = "ext_idle_notifier_v1"
_OF_IDLING, _OF_INPUT = 1, 2
# Shorter than the gaps between keystrokes, and long enough not to wake us at each of a mouse's.
IDLE_MILLISECONDS = 15
# Input this soon after ours may be ours. So may later input, until the compositor has answered since.
OURS_SECONDS, SLOWEST_SECONDS = 0.25, 3.0
# Before version 2, an application that inhibits idling looks like input without end.
LONGEST_ACTIVITY_SECONDS = 2.0


class InferredTakeover(Takeover):
    def __init__(self, wayland: Wayland, shell: Shell, held_input: HeldInput):
        self._wayland = wayland
        self._shell = shell
        self._held_input = held_input
        self._answered_after = 0.0
        self._activity_began: float | None = None

    def begin(self) -> None:
        if self._wayland.names_of(_NOTIFIER):
            seat, notifier = self._wayland.bind("wl_seat", 1), self._wayland.bind(_NOTIFIER, 2)
            notification = self._wayland.new({0: ("", self._idled), 1: ("", self._resumed)})
            ignores_inhibitors = self._wayland.version_of(_NOTIFIER) >= 2
            notifier.request(
                _OF_INPUT if ignores_inhibitors else _OF_IDLING, "uuu", notification.id, IDLE_MILLISECONDS, seat.id
            )

    async def human_idle(self) -> float | None:
        held_input, sent = self._held_input, self._held_input.last_input
        seat = await self._shell.seat()
        await self._wayland.roundtrip()
        self._answered_after = sent
        is_holding = seat.modifiers & ~held_input.modifiers and time.monotonic() > held_input.last_key + OURS_SECONDS
        if is_holding or self._is_user_active():
            held_input.last_user_input = time.monotonic()
        return held_input.user_idle

    def _is_user_active(self) -> bool:
        began = self._activity_began
        return began is not None and self._held_input.last_input < began > time.monotonic() - LONGEST_ACTIVITY_SECONDS

    def _resumed(self) -> None:
        now, ours = time.monotonic(), self._held_input.last_input
        if now > ours + (OURS_SECONDS if self._answered_after == ours else SLOWEST_SECONDS):
            self._held_input.last_user_input = self._activity_began = now

    def _idled(self) -> None:
        if self._is_user_active():
            self._held_input.last_user_input = time.monotonic() - IDLE_MILLISECONDS / 1000
        self._activity_began = None
