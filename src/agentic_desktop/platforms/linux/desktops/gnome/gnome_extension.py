"""Calling the layer's GNOME Shell extension, and saying why it is not there."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import platformdirs

from agentic_desktop.model.product import APP_ID, COMMAND
from agentic_desktop.platforms.linux.freedesktop.bus import Bus, BusError, Remote

UUID = "agentic-desktop-layer@w3bs.org"
# As in the extension's metadata. The shell goes on running the one that it loaded at login.
VERSION = 8
OLDEST_SHELL = 45
GNOME_SHELL = "org.gnome.Shell"
SHELL_NAME, CONTROL_NAME = f"{APP_ID}.Shell", f"{APP_ID}.Control"
_ACTIVE, _ERROR, _OUT_OF_DATE = 1, 3, 4


class Missing(msgspec.Struct):
    """The APIs that this GNOME lacks, by what they are needed for."""

    essential: list[str]
    layouts: list[str]
    screenshots: list[str]


def folder() -> Path:
    return platformdirs.user_data_path("gnome-shell") / "extensions" / UUID


def extension(bus: Bus) -> Remote:
    return bus.remote(SHELL_NAME, "/" + SHELL_NAME.replace(".", "/"))


def manager(bus: Bus) -> Remote:
    return bus.remote(GNOME_SHELL, "/org/gnome/Shell", "org.gnome.Shell.Extensions")


def request(method: str, *arguments: Any) -> tuple[str, str, str]:
    """The member, the signature and the body of a call."""
    return "Call", "s", msgspec.json.encode([method, *arguments]).decode()


async def missing(bus: Bus) -> Missing:
    return msgspec.json.decode(await extension(bus).call("Missing"), type=Missing)


async def too_old(bus: Bus) -> str | None:
    version = str(await manager(bus).get("ShellVersion"))
    if int(version.partition(".")[0]) < OLDEST_SHELL:
        return f"This is GNOME {version}, and the layer needs {OLDEST_SHELL} or later."
    return None


async def problem(bus: Bus) -> str | None:
    """Why the extension is not working and what to do about it, or None."""
    with suppress(BusError):
        return await too_old(bus) or await _problem(bus)
    return "GNOME Shell does not answer."


async def _problem(bus: Bus) -> str | None:
    info = await manager(bus).call("GetExtensionInfo", "s", UUID)
    if not info and not folder().is_dir():
        return f"The GNOME Shell extension is not installed. Run `{COMMAND} setup`, then log out and in."
    if not info:
        return "GNOME loads a new extension only at login. Log out and in to finish the setup."
    if info.get("version") != VERSION:
        return f"GNOME is running another version of the extension. Run `{COMMAND} setup`, then log out and in."
    if info["state"] == _ACTIVE:
        return None
    if info["state"] == _OUT_OF_DATE:
        return "The extension does not know this version of GNOME. Update the layer."
    if info["state"] == _ERROR:
        return f"The extension failed to load: {str(info.get('error'))[:120]}"
    if not await manager(bus).get("UserExtensionsEnabled"):
        return "GNOME's extensions are all switched off. Switch them on in the Extensions application."
    if info.get("enabled"):
        return "GNOME has stopped the extension, as it does while the screen is locked."
    return f"The GNOME Shell extension is switched off. Run `{COMMAND} setup` to switch it on."
