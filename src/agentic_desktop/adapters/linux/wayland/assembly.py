"""Making an adapter's parts out of a compositor's shell and its access."""

from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass

from agentic_desktop.adapters.linux.atspi.echo import Echo
from agentic_desktop.adapters.linux.wayland.compositor import Access, LayoutSwitch, Shell
from agentic_desktop.adapters.linux.wayland.hands import Hands
from agentic_desktop.adapters.linux.wayland.human import InferredHuman
from agentic_desktop.adapters.linux.wayland.keyboard import Lender, WaylandKeyboard
from agentic_desktop.adapters.linux.wayland.outputs import Outputs
from agentic_desktop.adapters.linux.wayland.pointer import WaylandPointer
from agentic_desktop.adapters.linux.wayland.screens import WaylandScreens
from agentic_desktop.adapters.linux.wayland.seat_keymap import SeatKeymap
from agentic_desktop.adapters.linux.wayland.windows import WaylandWindows
from agentic_desktop.adapters.linux.wayland.wire import Wayland
from agentic_desktop.model.desktop import Capability
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.sdk.adapter import Adapter
from agentic_desktop.sdk.ledger import Ledger
from agentic_desktop.sdk.parts import Takeover


@dataclass(frozen=True)
class Groundwork:
    """What every compositor's probe starts from."""

    adapter: Adapter
    ledger: Ledger
    closing: AsyncExitStack
    wayland: Wayland
    outputs: Outputs
    keymap: SeatKeymap


@dataclass(frozen=True)
class _Session:
    wayland: Wayland
    shell: Shell
    access: Access
    echo: Echo
    human: InferredHuman | None

    async def begin(self) -> None:
        await self.shell.begin()
        await self.echo.begin()
        await self.access.begin()
        for _ in range(2):  # A seat that had no keyboard now announces ours, and then gives its keymap.
            await self.wayland.roundtrip()
        if self.human:
            self.human.begin()

    async def share_displays(self) -> None:
        await self.access.share_displays()


async def assemble(
    ground: Groundwork,
    shell: Shell,
    access: Access,
    report: list[Capability],
    switch: LayoutSwitch | None = None,
    lender: Lender | None = None,
    takeover: Takeover | None = None,
) -> Hands:
    """`report` has a line for each of screens, windows, pointer, keyboard and takeover, and may have others."""
    hands, echo = Hands(shell, access, ground.ledger), Echo()
    human = None if takeover else InferredHuman(ground.wayland, shell, hands)
    pointer = WaylandPointer(shell, access, hands)
    keyboard = WaylandKeyboard(shell, hands, ground.keymap, switch, lender)

    async def undo() -> None:
        with suppress(DesktopError):
            await pointer.release([])
            await keyboard.release([])
            if hands.unconfirmed:  # A compositor drops what it has not read when our devices go.
                await hands.deliver()

    await hands.undo_ledger()
    await ground.wayland.roundtrip()
    ground.closing.push_async_callback(undo)
    ground.adapter.capabilities += report
    ground.adapter.parts.update(
        session=_Session(ground.wayland, shell, access, echo, human),
        takeover=takeover or human,
        screens=WaylandScreens(ground.wayland, shell, access, hands),
        windows=WaylandWindows(shell, hands, echo),
        pointer=pointer,
        keyboard=keyboard,
    )
    return hands
