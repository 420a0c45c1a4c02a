from functools import partial
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from agentic_desktop.model.elements import TextField
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import Permission
from agentic_desktop.operations.agent_view import ref_changed
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Effect, Group, Operation, invalid
from agentic_desktop.operations.input import fields, read_back
from agentic_desktop.operations.input.real_input import Via, WithFallback
from agentic_desktop.operations.input.text import MAX_TEXT, PlainText, plain_text
from agentic_desktop.operations.observation.waiting import poll_until
from agentic_desktop.operations.results import Acted, verified_if
from agentic_desktop.operations.targeting import locator, targets
from agentic_desktop.operations.targeting.locator import ReadingElement

Position = Annotated[int, Meta(ge=0, le=1 << 30, description="An offset, in code points from 0.")]
Match = Annotated[str, Meta(min_length=1, max_length=MAX_TEXT, description="The range, as text that occurs once.")]
SELECTION_TIMEOUT = 1.0
_DEFAULT_LENGTH = 8000


class TextRange(Struct):
    ref: str
    text: str
    start: int
    end: int
    length: int
    # Its start and end, which are both the caret when nothing is selected.
    selection: tuple[int, int]

    def __str__(self) -> str:
        first, last = self.selection
        return f"{self.text}\n({self.start} to {self.end} of {self.length}; selected: {first} to {last})"


class GetText(ReadingElement):
    """Read a range of an element's text, and where its selection is."""

    PHRASE = "Read {ref:some text}"

    ref: targets.Target
    start: Position = 0
    end: Position | None = None
    selected: Annotated[bool, Meta(description="Read what is selected.")] = False

    async def run(self, context: Context) -> TextRange:
        ref, window = await locator.for_reading(context, self.ref, self.window)
        seen = context.view.seen(ref)
        if not seen.is_same_as(await context.accessibility.read(seen.handle, window, 0, 0)):
            raise ref_changed(ref)
        field = await context.accessibility.field(seen.handle)
        start, end = (field.start, field.end) if self.selected else _within(field, self.start, self.end, clip=True)
        if self.end is None:
            end = min(end, start + _DEFAULT_LENGTH)
        end = min(end, start + MAX_TEXT)
        return TextRange(ref, field.text[start:end], start, end, len(field.text), (field.start, field.end))


def _within(field: TextField, start: int, end: int | None, clip: bool = False) -> tuple[int, int]:
    length = len(field.text)
    end = length if end is None or (clip and end > length) else end
    if not start <= end <= length:
        message = f"The offsets are out of order, or beyond the text's {length} characters."
        raise invalid(message, f"Give `start` and `end` from 0 to {length}.")
    return start, end


class TextChanged(Acted, kw_only=True):
    ref: str
    via: Via = "accessibility"
    selection: tuple[int, int]

    def __str__(self) -> str:
        start, end = self.selection
        return f"The caret is at {start}." if start == end else f"Selected {start} to {end}."


class OnRange(WithFallback, kw_only=True):
    start: Position | None = None
    end: Position | None = None
    match: Match | None = None

    def range_in(self, ref: str, field: TextField, otherwise: tuple[int, int]) -> tuple[int, int]:
        if self.match is None:
            if self.start is None and self.end is None:
                return otherwise
            return _within(field, self.start or 0, self.start if self.end is None else self.end)
        if self.start is not None or self.end is not None:
            raise invalid("The range is given in two ways.", "Give `match`, or `start` and `end`.")
        first = field.text.find(self.match)
        if first < 0:
            raise DesktopError(Code.NOT_FOUND, f"{ref} does not contain `match`.", "Read it with `text get`.")
        if (second := field.text.find(self.match, first + 1)) >= 0:
            message = f"`match` occurs more than once in {ref}, first at {first} and at {second}."
            raise DesktopError(Code.AMBIGUOUS, message, "Give a longer `match`, or `start` and `end`.")
        return first, first + len(self.match)


class SelectText(OnRange):
    """Select a range, by default everything. `start` alone places the caret."""

    PHRASE = "Select text of {ref:a field}"

    async def run(self, context: Context) -> TextChanged:
        ref, real, element = await self.locate(context)
        ref, element = await fields.editable_part(real, ref, element)
        field = await context.accessibility.field(element.handle)
        wanted = self.range_in(ref, field, (0, len(field.text)))
        window, read = real.window, partial(context.accessibility.field, element.handle)

        async def by_accessibility() -> None:
            await context.accessibility.select_text(field, *wanted)
            if not window.focused:  # A Wayland compositor may now make the application give it up.
                await context.windows.catch_up(window.id, SELECTION_TIMEOUT)
            now = await poll_until(context, read, lambda now: fields.has_selected(now, *wanted), SELECTION_TIMEOUT)
            if real.is_available and not fields.has_selected(now, *wanted):
                await fields.select(real, element, *wanted)

        if not fields.has_selected(field, *wanted):
            await real.unless_offered(by_accessibility, partial(fields.select, real, element, *wanted))
            field = await read()
        if not field.has_caret:
            message = f"The application did not move the caret into {ref}."
            raise DesktopError(Code.FAILED, message, "Use `mouse click` on its `ref`.")
        if (field.start, field.end) != wanted:
            hint = "Select with Shift and the arrows." if real.window.focused else "Give its window the focus first."
            message = f"The application selected {field.start} to {field.end} of {ref} instead."
            raise DesktopError(Code.FAILED, message, hint)
        return TextChanged(ref=ref, via=real.via, selection=wanted, verification="verified")


class InsertText(OnRange):
    """Insert text in place of a range, by default the selection or the caret."""

    PHRASE = "Write into {ref:a field}"

    text: PlainText

    async def run(self, context: Context) -> TextChanged:
        text = plain_text(self.text)
        ref, real, element = await self.locate(context)
        context.view.note_typed(text)
        ref, element = await fields.editable_part(real, ref, element)
        field = await context.accessibility.field(element.handle)
        start, end = self.range_in(ref, field, (field.start, field.end))
        field = replace(field, start=start, end=end)
        note = None
        needs_leaving = await fields.needs_leaving(real, field)

        async def by_accessibility() -> None:
            # In a one-line field, Enter and Tab are commands rather than text.
            if not field.insertable or (not field.multiline and {"\n", "\t"}.intersection(text)):
                message = f"The application does not let accessibility insert that into {ref}."
                raise DesktopError(Code.UNSUPPORTED, message, "Use `element focus`, then `keyboard type`.")
            await context.accessibility.insert(field, text)

        async def by_keys() -> None:
            nonlocal note
            if "readonly" in element.states or element.role not in ("combobox", "spinbutton", "textbox"):
                raise DesktopError(Code.UNSUPPORTED, f"{ref} is read-only.", "Choose a field that takes text.")
            fields.require_typable(text, field.multiline)
            await fields.require_selection(real, element, start, end)
            note = await fields.type_over(real, text)

        await (by_keys() if needs_leaving and real.is_available else real.unless_offered(by_accessibility, by_keys))
        is_split = field.insertable and "\n" in text and real.via == "keyboard"  # Into several paragraphs.
        if not is_split:
            await _require_text(context, ref, field, field.after_typing(text))
            note = None
        if needs_leaving and real.is_available and await fields.leave_and_return(real, element):
            await _require_text(context, ref, field, field.after_typing(text))
        elif needs_leaving:
            note = fields.NOT_COMMITTED
        now = await context.accessibility.field(element.handle)
        verification = verified_if(note is None)
        return TextChanged(ref=ref, via=real.via, selection=(now.start, now.end), verification=verification, note=note)


async def _require_text(context: Context, ref: str, field: TextField, expected: str) -> None:
    if not await read_back.reads_back(context, field, expected):
        message = f"The application changed or refused the text in {ref}."
        raise DesktopError(Code.FAILED, message, "Read it with `text get`.")


class Text(Group):
    """An element's text and selection. Offsets count code points in every application."""

    QUICK = True

    get = Operation(GetText, Effect.READ, Permission.ACCESSIBILITY, positional="ref", tool="read", fields=True)
    select = Operation(SelectText, Effect.CHANGE, Permission.ELEMENTS, positional="ref")
    insert = Operation(InsertText, Effect.CHANGE, Permission.ELEMENTS, positional="ref text")
