"""Xfce's application shortcuts."""

from agentic_desktop.adapters.linux.shortcuts.notation import chords_in, leaves_the_session
from agentic_desktop.freedesktop.bus import Bus, BusError
from agentic_desktop.model.keys import Chord

_NAME = "org.xfce.Xfconf"


class XfceShortcuts:
    def __init__(self, bus: Bus):
        self._settings = bus.remote(_NAME, "/org/xfce/Xfconf")

    async def ending_the_session(self) -> list[Chord]:
        try:
            commands = await self._settings.call("GetAllProperties", "ss", "xfce4-keyboard-shortcuts", "/commands")
        except BusError as error:
            if not error.name.endswith(("NotFound", "ServiceUnknown")):
                raise
            return []
        in_force = "/commands/custom/" if commands.get("/commands/custom/override") else "/commands/"
        leaving = (name for name, command in commands.items() if leaves_the_session(str(command)))
        return chords_in(name.rpartition("/")[2] for name in leaving if name.startswith(in_force))
