"""Making an adapter's parts out of a compositor's shell and its access."""

from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass

from agentic_desktop.model.desktop import Capability
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.platforms.linux.atspi.main_loop import MainLoopProbe
from agentic_desktop.platforms.linux.freedesktop.programs import Programs
from agentic_desktop.platforms.linux.input.input_methods import InputMethods
from agentic_desktop.platforms.linux.session import session_of
from agentic_desktop.platforms.linux.wayland.compositor import Access, FocusGuard, LayoutSwitch, Shell
from agentic_desktop.platforms.linux.wayland.held_input import HeldInput
from agentic_desktop.platforms.linux.wayland.keyboard import KeyRemapper, WaylandKeyboard
from agentic_desktop.platforms.linux.wayland.layouts import NOT_RESTORED, ActiveLayout
from agentic_desktop.platforms.linux.wayland.outputs import Outputs
from agentic_desktop.platforms.linux.wayland.pointer import WaylandPointer
from agentic_desktop.platforms.linux.wayland.screens import WaylandScreens
from agentic_desktop.platforms.linux.wayland.seat_keymap import SeatKeymap
from agentic_desktop.platforms.linux.wayland.takeover import InferredTakeover
from agentic_desktop.platforms.linux.wayland.windows import WaylandWindows
from agentic_desktop.platforms.linux.wayland.wire import Wayland
from agentic_desktop.sdk.adapter import Adapter, Revoked
from agentic_desktop.sdk.ledger import Ledger
from agentic_desktop.sdk.parts import Takeover


@dataclass(frozen=True)
class WaylandContext:
    """What a compositor's adapter is built from."""

    adapter: Adapter
    ledger: Ledger
    closing: AsyncExitStack
    wayland: Wayland
    outputs: Outputs
    keymap: SeatKeymap
    programs: Programs


async def assemble(
    context: WaylandContext,
    shell: Shell,
    access: Access,
    guard: FocusGuard,
    report: list[Capability],
    switch: LayoutSwitch | None = None,
    remapper: KeyRemapper | None = None,
    takeover: Takeover | None = None,
) -> HeldInput:
    """`report` has a line for each of screens, windows, pointer, keyboard and takeover, and may have others."""
    held_input, main_loop = HeldInput(shell, access, context.ledger), MainLoopProbe()
    takeover = takeover or InferredTakeover(context.wayland, shell, held_input)
    pointer = WaylandPointer(shell, access, held_input)
    layout = ActiveLayout(switch, held_input, lambda: context.adapter.tell(Revoked(NOT_RESTORED)))
    keyboard = WaylandKeyboard(
        shell, held_input, guard, context.keymap, InputMethods(context.closing), layout, remapper
    )

    async def begin() -> None:
        await shell.begin()
        await main_loop.begin()
        await access.begin()
        await held_input.undo_ledger()
        for _ in range(2):  # A seat that had no keyboard now announces ours, and then gives its keymap.
            await context.wayland.roundtrip()
        if isinstance(takeover, InferredTakeover):
            takeover.begin()

    async def undo() -> None:
        with suppress(DesktopError):
            await pointer.release([])
            await keyboard.release([])
            if held_input.unconfirmed:  # A compositor drops what it has not read when our devices go.
                await held_input.deliver()
                await held_input.release("key", ())

    await held_input.undo_ledger()
    await context.wayland.roundtrip()
    context.closing.push_async_callback(undo)
    context.adapter.capabilities += report
    session_of(context.adapter).on_begin.append(begin)
    context.adapter.parts.update(
        takeover=takeover,
        screens=WaylandScreens(context.wayland, shell, access, held_input),
        windows=WaylandWindows(shell, held_input, main_loop),
        pointer=pointer,
        keyboard=keyboard,
    )
    return held_input
