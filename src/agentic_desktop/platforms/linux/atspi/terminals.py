"""Terminals. Konsole gives its scrollback to whoever asks beyond its text's end, and VTE only the rows in view."""

from contextlib import suppress

from agentic_desktop.model.elements import Lack, TextField
from agentic_desktop.platforms.linux.atspi import konsole, vocabulary
from agentic_desktop.platforms.linux.atspi.bus import QT, Application, RefusedError
from agentic_desktop.platforms.linux.atspi.hypertext import own_text
from agentic_desktop.platforms.linux.atspi.toplevels import WINDOW, extents
from agentic_desktop.sdk.accessibility.backend import MAX_FIELD_LENGTH, Action, Editor
from agentic_desktop.sdk.refusals import not_offered

_MAX_SCROLLBACK_LINES = 10_000


class KonsoleText(Editor):
    """Its own offsets count cells, so none of them is used."""

    def __init__(self, app: Application, path: str):
        self._app, self._path = app, path

    async def text(self) -> str:
        return await text_of(self._app, self._path)

    async def field(self, handle: str) -> TextField:
        text = await self.text()
        return TextField(handle=handle, text=text, start=len(text), end=len(text), multiline=True, insertable=False)

    async def prepare_selection(self, field: TextField, start: int, end: int) -> Action:
        raise not_offered("select in this terminal", "Use `mouse drag`.")

    async def prepare_insertion(self, field: TextField, text: str) -> Action:
        raise not_offered("insert into this terminal", "Use `keyboard type`.")


async def text_of(app: Application, path: str) -> str:
    """Without the empty rows at its end."""
    if app.toolkit != QT or not (bar := await _scroll_bar(app, path)):
        return (await own_text(app, path))[0].rstrip()
    # Konsole's length is that of the screen, but its offsets count cells from the start of the scrollback.
    cells, above = await app.get(path, "Text", "CharacterCount"), int(await app.get(bar, "Value", "MaximumValue"))
    if cells <= 0:
        return ""
    if above and await _stops_after_one_screen(app, path) and (rows := await _rows_in_view(app, path)) is not None:
        return rows.rstrip()
    first, last = [await app.call(path, "Text", "GetCharacterExtents", "iu", at, WINDOW) for at in (0, cells - 1)]
    columns = round((last[0] - first[0]) / max(1, first[2])) + 1
    start, end = max(0, above - _MAX_SCROLLBACK_LINES) * columns, above * columns + cells - 1
    return str(await app.call(path, "Text", "GetText", "ii", start, end)).rstrip()[-MAX_FIELD_LENGTH:]


async def lack_of(app: Application, path: str) -> Lack | None:
    if app.toolkit == QT and await _stops_after_one_screen(app, path):
        return "latest_rows" if await _rows_in_view(app, path) is None else "scrollback"
    return "scrollback" if await _lacks_rows(app, path) else None


async def _stops_after_one_screen(app: Application, path: str) -> bool:
    """Konsole 26.08 limits offsets to the screen's length, and still counts them from the oldest row."""
    with suppress(RefusedError):
        if (bar := await _scroll_bar(app, path)) and await app.get(bar, "Value", "MaximumValue"):
            cells = await app.get(path, "Text", "CharacterCount")
            one, two = [await app.call(path, "Text", "GetText", "ii", 0, screens * cells) for screens in (1, 2)]
            return bool(one == two)
    return False


async def _rows_in_view(app: Application, path: str) -> str | None:
    if not await app.states(path) & vocabulary.SHOWING:
        return None
    return await konsole.rows_in_view(await app.connection.ask_bus("GetConnectionUnixProcessID", app.name))


async def _lacks_rows(app: Application, path: str) -> bool:
    """Whether it may have rows that `text_of` does not give."""
    with suppress(RefusedError):
        if bar := await _scroll_bar(app, path):
            low, high, now = [await app.get(bar, "Value", f"{end}Value") for end in ("Minimum", "Maximum", "Current")]
            if app.toolkit == QT:
                return bool(high > _MAX_SCROLLBACK_LINES)
            # In GTK 4 the range includes the page, and counts pixels.
            box = await extents(app, path) if app.toolkit == "GTK" else None
            return bool(now > low or high - low > (box.height if box else 0))
        # GTK 4 shows no bar while there is nothing to scroll. A screen that is not full has not scrolled.
        return not (await own_text(app, path))[0].endswith("\n\n\n")
    return True


async def _scroll_bar(app: Application, path: str) -> str | None:
    """It is Konsole's child, and VTE's sibling."""
    for child in await app.children(path if app.toolkit == QT else await app.parent(path)):
        is_bar = await app.role(child) == vocabulary.SCROLL_BAR
        if is_bar and (app.toolkit == QT or await app.states(child) & vocabulary.VERTICAL):
            return child
    return None
