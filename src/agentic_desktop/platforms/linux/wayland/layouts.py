"""Which of the keymap's layouts is in effect, on a compositor whose keyboards all share one."""

from collections.abc import Callable

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.platforms.linux.wayland.compositor import LayoutSwitch, Seat
from agentic_desktop.platforms.linux.wayland.held_input import HeldInput

NOT_RESTORED = "The desktop did not put your keyboard layout back."


class ActiveLayout:
    """No key may be sent unless `use` has returned. After a switch that failed, it asks the compositor again."""

    def __init__(self, switch: LayoutSwitch | None, held_input: HeldInput, on_stuck: Callable[[], None]):
        self._switch, self._held_input, self._on_stuck = switch, held_input, on_stuck
        self.can_switch = switch is not None
        # None while it is in doubt.
        self.group: int | None = None
        self._must_restore = False

    def note(self, seat: Seat) -> None:
        if seat.active_group is not None:
            self.group = seat.active_group
        elif not self._must_restore:
            self.group = seat.group

    async def use(self, group: int, seat: Seat) -> None:
        if group == self.group:
            return
        if self._switch is None:
            raise DesktopError(Code.UNSUPPORTED, "The layer cannot switch this desktop's layout.", "See `doctor`.")
        if self._held_input.unconfirmed:
            await self._held_input.deliver()  # Or the switch would overtake the keys before it.
        self.group, self._must_restore = None, True
        await self._switch.use_layout(None if group == seat.group else group)
        self.group, self._must_restore = group, group != seat.group
        await self._held_input.deliver()

    async def restore(self) -> None:
        if self._switch and self._must_restore:
            await self._held_input.deliver()
            self.group = None
            try:
                await self._switch.use_layout(None)
            except DesktopError as error:
                if error.code == Code.FAILED:
                    self._on_stuck()
                raise
            self._must_restore = False
