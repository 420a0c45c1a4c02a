"""Whether this Hyprland has what the script uses."""

from agentic_desktop.model.errors import DesktopError
from agentic_desktop.platforms.linux.desktops.hyprland import ipc


async def problem() -> str | None:
    try:
        missing = [name for names in await ipc.run(list[list[str]], "missing") for name in names]
    except DesktopError:
        return "The layer needs Hyprland 0.56 or later, with its configuration in Lua."
    return f"This Hyprland lacks {', '.join(missing)}. Update Hyprland or the layer." if missing else None
