"""Hyprland's declaration."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from agentic_desktop.model.errors import DesktopError
from agentic_desktop.model.keys import Chord
from agentic_desktop.model.product import COMMAND
from agentic_desktop.platforms.linux.desktops.base import Desktop
from agentic_desktop.platforms.linux.desktops.hyprland import bindings, ipc, needs
from agentic_desktop.platforms.linux.freedesktop.programs import Programs

if TYPE_CHECKING:
    from agentic_desktop.control.integration import Integration
    from agentic_desktop.control.menu import Choose
    from agentic_desktop.platforms.linux.wayland.assembly import WaylandContext
    from agentic_desktop.platforms.steps import Outcome


class Hyprland(Desktop):
    name, title = "hyprland", "Hyprland"
    lacks = ("takeover_of_streams",)
    # Its own dialogs ask the user for a program's permissions.
    programs = Programs(
        system=("Hyprland", "start-hyprland", "hypridle"),
        protected=("hyprland-(dialog|share)", "hyprshutdown"),
        lockers=("hyprlock",),
    )
    lists_banners = True
    autostart_advice = (
        "Hyprland reads no autostart entries, unless uwsm starts it. Add to hyprland.lua: "
        f'hl.on("hyprland.start", function() hl.exec_cmd("{COMMAND} start") end)'
    )

    async def is_running(self) -> bool:
        return not self.on_x11 and bool(os.environ.get(ipc.SIGNATURE)) and ipc.socket_path().exists()

    async def provide_wayland(self, context: WaylandContext) -> None:
        from agentic_desktop.platforms.linux.desktops.hyprland.probe import provide_hyprland

        await provide_hyprland(context)

    async def integrate(self, integration: Integration, choose: Choose, on_change: Callable[[], None]) -> None:
        from agentic_desktop.platforms.linux.desktops.hyprland.control import HyprlandShortcuts

        with suppress(OSError, DesktopError):
            integration.shortcuts = shortcuts = await HyprlandShortcuts.start(choose)
            integration.on_exit.append(shortcuts.close)

    async def set_up(self) -> Outcome:
        return (
            ("unsupported", problem) if (problem := await needs.problem()) else ("available", "Hyprland needs nothing.")
        )

    async def has_session_shortcuts(self) -> bool:
        return await self.is_running() and not await needs.problem()

    async def session_shortcuts(self) -> list[Chord]:
        return await bindings.session_shortcuts()

    def needs_portal(self) -> bool:
        return not os.environ.get(ipc.SIGNATURE)
