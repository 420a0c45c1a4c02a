"""The user's key bindings. The configuration is a program, so they are read from Hyprland and not from its files."""

from msgspec import Struct

from agentic_desktop.model.keys import Chord
from agentic_desktop.model.product import DISTRIBUTION
from agentic_desktop.platforms.linux.desktops.hyprland import ipc
from agentic_desktop.platforms.linux.shortcuts.commands import may_end_session
from agentic_desktop.platforms.linux.shortcuts.notation import chords_by_code, chords_in
from agentic_desktop.platforms.linux.shortcuts.xkb_chord import MASKS


class Binding(Struct):
    modmask: int
    key: str
    keycode: int
    submap: str
    description: str
    # The number under which Lua keeps its handler.
    arg: str

    @property
    def chords(self) -> list[Chord]:
        modifiers = "".join(f"{name}+" for name, mask in MASKS.items() if self.modmask & mask)
        code = self.keycode or self.key.partition("code:")[2]
        return chords_by_code(f"{modifiers}{code}") if code else chords_in([modifiers + self.key])


async def users_bindings() -> list[Binding]:
    return [each for each in await ipc.ask(list[Binding], "binds") if not each.description.startswith(DISTRIBUTION)]


async def session_shortcuts() -> list[Chord]:
    """In a submap a bare letter may lock, so the way into such a submap counts too."""
    bindings = await users_bindings()
    references = [int(each.arg) if each.arg.isdecimal() else 0 for each in bindings]
    texts = await ipc.run(list[list[str] | bool], "handlers", references)
    dangerous: list[Binding] = []
    while more := [
        binding
        for binding, made_with in zip(bindings, texts, strict=True)
        if binding not in dangerous and _may_lead_there(made_with, {each.submap for each in dangerous} - {""})
    ]:
        dangerous += more
    return [chord for binding in dangerous if not binding.submap for chord in binding.chords]


def _may_lead_there(texts: list[str] | bool, submaps: set[str]) -> bool:
    return isinstance(texts, bool) or any(text in submaps or may_end_session(text) for text in texts)
