"""Finding out which compositor this is, by what answers rather than by the desktop's name."""

import os
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from agentic_desktop.adapters.drawings import Drawings
from agentic_desktop.adapters.linux.clipboard import data_control
from agentic_desktop.adapters.linux.clipboard.part import provide_clipboard
from agentic_desktop.adapters.linux.clipboard.xwayland import XwaylandSelections
from agentic_desktop.adapters.linux.wayland import outputs
from agentic_desktop.adapters.linux.wayland.assembly import Groundwork
from agentic_desktop.adapters.linux.wayland.seat_keymap import SeatKeymap
from agentic_desktop.adapters.linux.wayland.wire import Wayland
from agentic_desktop.adapters.linux.wlroots import layers
from agentic_desktop.adapters.linux.wlroots.probe import provide_wlroots
from agentic_desktop.freedesktop import gnome_extension, kwin
from agentic_desktop.freedesktop.bus import Bus, BusError
from agentic_desktop.freedesktop.desktop_names import VELA, desktop_names
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.sdk.adapter import Adapter, Revoked
from agentic_desktop.sdk.ledger import Ledger

_UNKNOWN = "This Wayland compositor does not describe its displays and its seat."


async def provide_wayland(adapter: Adapter, ledger: Ledger, closing: AsyncExitStack) -> str | None:
    """Returns the reason if the desktop cannot be used at all."""
    try:
        wayland = Wayland.connect(os.environ)
    except OSError as error:
        return f"The compositor {os.environ['WAYLAND_DISPLAY']} does not answer: {error.strerror}."
    closing.callback(wayland.close)
    wayland.on_lost = lambda: adapter.tell(Revoked("The desktop session has ended."))
    try:
        await wayland.roundtrip()
        if not (wayland.names_of(outputs.MANAGER) and wayland.names_of("wl_seat")):
            return _UNKNOWN
        ground = Groundwork(adapter, ledger, closing, wayland, outputs.Outputs(wayland), SeatKeymap(wayland))
        await wayland.roundtrip()
        await _provide_compositor(ground)
        _provide_by_protocol(ground)
    except DesktopError as error:
        return error.message
    return None


def _provide_by_protocol(ground: Groundwork) -> None:
    adapter, wayland = ground.adapter, ground.wayland
    if "clipboard" not in adapter.parts and any(map(wayland.names_of, data_control.MANAGERS)):
        selection = data_control.DataControl(os.environ, XwaylandSelections())
        provide_clipboard(adapter, ground.closing, selection, "The data control protocol.")
    if "overlay" not in adapter.parts and wayland.names_of(layers.SHELL):
        adapter.provide("overlay", Drawings(layers.LayerCanvas(wayland, ground.outputs)), "The layer shell protocol.")


async def _provide_compositor(ground: Groundwork) -> None:
    if os.environ.get("SWAYSOCK") and Path(os.environ["SWAYSOCK"]).exists():  # noqa: ASYNC240
        from agentic_desktop.adapters.linux.sway.probe import provide_sway

        return await provide_sway(ground)
    if VELA in desktop_names(os.environ):
        return provide_wlroots(ground)
    with suppress(BusError):
        bus = await Bus.connect()
        ground.closing.push_async_callback(bus.close)
        if await bus.owner(kwin.NAME):
            from agentic_desktop.adapters.linux.kde.probe import provide_kde

            return await provide_kde(ground, bus)
        if await bus.owner(gnome_extension.GNOME_SHELL):
            from agentic_desktop.adapters.linux.gnome.probe import provide_gnome

            return await provide_gnome(ground, bus)
    return provide_wlroots(ground)
