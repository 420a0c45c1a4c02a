"""Recognizing the programs of a desktop, and those that protect the user, by their names."""

import asyncio
import os
import re
from contextlib import suppress
from typing import NamedTuple

import psutil

from agentic_desktop.platforms.linux.freedesktop.processes import program_of

LOCKED = "The screen was locked."
LOCK_CHECK_SECONDS = 0.5
_PORTAL = r"xdg-desktop-por|impl\.portal"


class Programs(NamedTuple):
    """Process names, which the kernel cuts to 15 bytes."""

    # Patterns for the start of a name. An agent cannot kill these.
    system: tuple[str, ...] = ()
    # Patterns for any part of a name, in any case. These ask for consent or a password, or lock the screen.
    protected: tuple[str, ...] = ()
    # Screen lockers that announce nothing, so that their process is looked for. They are protected too.
    lockers: tuple[str, ...] = ()
    # These draw the switch or its menu, but do not always own the XEmbed tray, by which other panels are known.
    switch_hosts: tuple[str, ...] = ()
    # The X11 window classes of application launchers.
    launchers: tuple[str, ...] = ()
    # Shells that on X11 draw their panels, menus and banners in the composite overlay window.
    overlay_shells: tuple[str, ...] = ()
    # Prefixes. These load their plug-ins, such as a clipboard manager, as libraries.
    plug_in_hosts: tuple[str, ...] = ()
    # Shells that draw their extensions themselves, each with the GSettings schema and key that list the enabled ones.
    extension_hosts: tuple[tuple[str, str, str], ...] = ()
    # The end of an application's id, and the clipboard manager that is built into it.
    clipboard_managers: tuple[tuple[str, str], ...] = ()

    def merged(self, *others: "Programs") -> "Programs":
        return Programs(*(sum(names, ()) for names in zip(self, *others, strict=True)))

    def hosts_switch(self, pid: int | None) -> bool:
        return program_of(pid) in self.switch_hosts

    def is_system(self, pid: int) -> bool:
        return bool(re.match("|".join(self.system), program_of(pid))) or self.is_protected("", pid)

    def is_protected(self, app: str, pid: int | None) -> bool:
        """Either name counts, since a lock screen's window often has none of its own."""
        pattern = "|".join((*self.protected, *(f"^{locker}" for locker in self.lockers)))
        return any(re.search(pattern, name, re.IGNORECASE) for name in (app, program_of(pid)))

    def locker_is_running(self) -> bool:
        pids = filter(str.isdecimal, os.listdir("/proc"))  # noqa: PTH208
        return any(program_of(pid) in self.lockers and _is_live(pid) for pid in pids)

    async def until_locked(self) -> None:
        while not self.locker_is_running():  # noqa: ASYNC110
            await asyncio.sleep(LOCK_CHECK_SECONDS)


# Those that are used on several desktops, or on one that has no declaration.
COMMON = Programs(
    system=("openbox", "X(org|wayland)", "systemd", "dbus", "ibus"),
    protected=(
        _PORTAL, "polkit", "policykit", "pinentry", "askpass", "screensaver(?!-(preferences|settings|demo))",
        "screenlocker", "light-locker", "^(i3|x|s|xsecure)lock",
    ),
    lockers=("gtklock", "waylock"),
    switch_hosts=("xapp-sn-watcher",),
    plug_in_hosts=("budgie-panel",),
)  # fmt: skip


def is_portal(app: str, pid: int | None) -> bool:
    return any(re.search(_PORTAL, name) for name in (app, program_of(pid)))


def _is_live(pid: str) -> bool:
    with suppress(psutil.Error):
        process = psutil.Process(int(pid))
        return bool(process.uids().real == os.getuid() and process.status() != psutil.STATUS_ZOMBIE)
    return False
