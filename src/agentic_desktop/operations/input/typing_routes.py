"""Typing text as a person would: by keys, and where those cannot give it, by the input method or a paste."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import TextField
from agentic_desktop.model.errors import Code, DesktopError, suppress_codes
from agentic_desktop.operations.context import Context, if_supported
from agentic_desktop.operations.input import pasting
from agentic_desktop.operations.input.read_back import ReadBack, readable_field
from agentic_desktop.operations.input.responsiveness import require_responsive

Route = Literal["keys", "input_method", "clipboard"]

# Keys that were sent cannot be recalled, so this bounds what can arrive after a stop.
CHUNK_CHARACTERS = 32
MANY_KEYS = 100
# Keys would take many seconds for more. Konsole asks the user before it pastes twice as many.
LONG_TEXT = 4000
_INDENTED_LINE = re.compile(r"^[ \t].*\n|\n[ \t]", re.MULTILINE)


class Typing(NamedTuple):
    via: Route
    # Why it is not known that the application took the text. None if it was read back.
    note: str | None


async def type_text(context: Context, window: Window, text: str, keys_only: bool = False) -> Typing:
    """Type at the caret of the focused window, and read it back. Text with no exact route fails before any key."""
    context.view.note_typed(text)
    await require_responsive(context, window)
    field = await readable_field(context, window)
    if field is None:
        context.mark_sensitive()
    read_back, untypable = ReadBack(context, window, field), await context.keyboard.untypable(text, window)
    if not keys_only and field and await _prefers_one_paste(context, window, field, text, untypable):
        context.progress(0, len(text), coming=len(text))
        await pasting.paste(context, window, text)
        context.progress(len(text), len(text))
        await context.clipboard.give_back()
        await read_back.check(text, is_last=True)
        return Typing("clipboard", read_back.note)
    if not (keys_only or text.isascii()):
        untypable += await _better_committed(context, window, text)
    sender = _Sender(context, window, text, untypable, await _route_for(context, window, text, untypable, keys_only))
    if field and not untypable and len(text) > MANY_KEYS:
        await context.accessibility.expect_keys(field.handle)
    while sender.rest:
        await sender.send(part := read_back.next_part(sender.rest))
        await read_back.check(part, is_last=not sender.rest)
    if sender.route == "clipboard":
        await context.clipboard.give_back()  # Now, since the next step of a batch may use it.
    return Typing(sender.route, read_back.note)


async def _prefers_one_paste(context: Context, window: Window, field: TextField, text: str, untypable: str) -> bool:
    """Whether to paste all of it, as a person would a long text, or lines that an editor would indent again."""
    if not (field.multiline and (len(text) > LONG_TEXT or _INDENTED_LINE.search(text))):
        return False
    with suppress_codes(Code.UNSUPPORTED, Code.FAILED, Code.BUSY):
        if untypable or (await context.clipboard.secrets()).get("clipboard") is False:
            await pasting.prepare(context, window)
            return True
    return False


async def _better_committed(context: Context, window: Window, text: str) -> str:
    """GNOME now and then shows a dead key's accent again after its letter, and KDE's editors then lose the letter."""
    composed = await if_supported(context.keyboard.composed(text, window), "")
    is_reached = bool(composed) and await if_supported(context.input_method.reaches(window.id), False)
    return composed if is_reached else ""


async def _route_for(context: Context, window: Window, text: str, untypable: str, keys_only: bool) -> Route:
    """The route for the characters that keys cannot type."""
    if not untypable:
        return "keys"
    if not keys_only and await if_supported(context.input_method.reaches(window.id), False):
        return "input_method"
    if not keys_only and await if_supported(context.clipboard.is_lent(), None) is not None:
        await pasting.prepare(context, window, focus_stays=not set(untypable).isdisjoint(_first_line(text)))
        return "clipboard"
    code_points = ", ".join(f"U+{ord(character):04X}" for character in untypable[:5])
    message = f"Keys cannot type {code_points} into this window, with the present keyboard layout and input method."
    hint = "Use `via` auto." if keys_only else "Use `text insert`, or ask the user to add a layout that has it."
    raise DesktopError(Code.UNSUPPORTED, message, hint)


def _first_line(text: str) -> str:
    """The text up to its first Enter or Tab. Those go as keys, since applications drop or change them in other text."""
    return text.partition("\n")[0].partition("\t")[0]


@dataclass
class _Sender:
    """Sends one text in parts, and keeps the count that an error reports."""

    _context: Context
    _window: Window
    _text: str
    _untypable: str
    route: Route
    _delivered: int = 0

    @property
    def rest(self) -> str:
        return self._text[self._delivered :]

    async def send(self, part: str) -> None:
        """Send a start of the rest."""
        end = self._delivered + len(part)
        while self._delivered < end:
            route, piece = self._next_piece(self._text[self._delivered : min(end, self._delivered + LONG_TEXT)])
            self._context.progress(self._delivered, len(self._text), coming=len(piece))
            self._delivered += await self._deliver(route, piece)
            self._context.progress(self._delivered, len(self._text))
            await require_responsive(self._context, self._window)

    def _next_piece(self, text: str) -> tuple[Route, str]:
        untypable = set(self._untypable)
        first = next((at for at, character in enumerate(text) if character in untypable), len(text))
        line_start = max(text.rfind(command, 0, first) for command in "\n\t") + 1
        by_keys = first  # Before a paste, keys may open the field.
        if first < len(text) and self.route == "input_method":  # Committed text can overtake keys.
            by_keys = line_start
        # A page's editor makes a no-break space of one that is next to where the keys end and the paste begins.
        while line_start < by_keys < len(text) and " " in text[by_keys - 1 : by_keys + 1]:
            by_keys -= 1
        if by_keys:
            return "keys", text[: min(by_keys, CHUNK_CHARACTERS)]
        return self.route, _first_line(text)

    async def _deliver(self, route: Route, piece: str) -> int:
        if route == "clipboard":
            await pasting.paste(self._context, self._window, piece)
            return len(piece)
        send = self._context.keyboard.type if route == "keys" else self._context.input_method.commit
        return await send(piece, self._window.id)
