"""What one agent has been shown: its refs, captures, outlines and windows, and where it last pointed."""

import math
import re
import time
from collections import OrderedDict, deque
from typing import Any

from msgspec import Struct, field

from agentic_desktop.model.desktop import Display, Window
from agentic_desktop.model.elements import Element, Role
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.file_dialogs import Location
from agentic_desktop.model.geometry import Rect
from agentic_desktop.model.input import Aim

REF_SECONDS = 600
CAPTURE_SECONDS = 600
MAX_REFS = 50_000
MAX_CAPTURES = MAX_WATCHES = 32
MAX_OUTLINES = 16
MAX_TYPED = 50
MAX_WINDOWS = 200
# A label up to this long is a command such as "Save As…", whose words any text may have.
_SHORT_LABEL, _LONG_WORD = 16, re.compile(r"\w{4,}")

# Toolkits reuse these for other content, so under another name one is another element.
_REUSED_ROLES = {"cell", "listitem", "menuitem", "row", "tab", "treeitem"}


class Seen(Struct):
    handle: str
    window: str
    role: Role
    name: str
    # It belongs to a menu or a drop-down list, which is drawn in a window of its own.
    in_popup: bool
    # It was out of view already.
    hidden: bool
    # The handle and the name of the row that it is in. A button there means something else in another row.
    row: tuple[str, str] | None
    expires: float

    def may_be(self, element: Element) -> bool:
        """Whether the element is still this one, though perhaps with a new label."""
        return element.role == self.role and (element.name == self.name or self.role not in _REUSED_ROLES)


class Capture(Struct):
    area: Rect
    width: int
    height: int
    displays: list[Display]
    # The windows in the picture, topmost first.
    stack: list[Window]
    expires: float = field(default_factory=lambda: time.monotonic() + CAPTURE_SECONDS)
    # The one of these that it is of.
    display: str | None = None
    window: str | None = None


class Pointed(Struct):
    aim: Aim
    displays: list[Display]


class Watched(Struct):
    """Where a `watch` has got to."""

    stack: list[Window]
    window: str | None
    element_changes: int


class Memory:
    """Numbers are never used twice, so an old ref or capture cannot come to mean something else."""

    def __init__(self) -> None:
        self.refs_issued = 0
        self._captures_issued = 0
        self._refs: OrderedDict[str, Seen] = OrderedDict()
        self._ref_of: dict[str, str] = {}
        # By handle, the windows of the rows that refs are in. Those need have no ref themselves.
        self._row_windows: dict[str, str] = {}
        self._captures: dict[str, Capture] = {}
        self._watches_issued = 0
        self._watches: dict[str, Watched] = {}
        # By window, each element's line when the agent last looked, by its handle.
        self._outlines: dict[str, dict[str, str]] = {}
        self.pointed: Pointed | None = None
        self.known_windows: set[str] | None = None
        self.shows_cursor = False
        # A digest of the last action, if its outcome is unknown.
        self.doubtful: int | None = None
        # What a picture must leave out, at the last reading of the windows, and since when.
        self.blanked: tuple[Rect, ...] = ()
        self.closed_windows: set[str] = set()
        self.blanked_since = -math.inf
        self._typed: deque[str] = deque(maxlen=MAX_TYPED)
        # By file dialog, the folders that it has shown. And by id, the windows that are none, as they then were.
        self.file_dialogs: dict[str, list[Location]] = {}
        self._no_file_dialogs: dict[str, tuple[int | None, str]] = {}
        self.recording: list[dict[str, Any]] | None = None

    def forget(self) -> None:
        self._refs.clear()
        self._ref_of.clear()
        self._captures.clear()
        self._watches.clear()
        self._outlines.clear()
        self._row_windows.clear()
        self._typed.clear()
        self._no_file_dialogs.clear()
        self.pointed = self.known_windows = self.recording = None
        self.shows_cursor = False

    def ref_of(self, handle: str) -> str | None:
        return self._ref_of.get(handle)

    def window_of(self, handle: str) -> str | None:
        return self._refs[ref].window if (ref := self._ref_of.get(handle)) else self._row_windows.get(handle)

    def is_no_file_dialog(self, window: Window) -> bool:
        return self._no_file_dialogs.get(window.id) == (window.pid, window.title)

    def note_no_file_dialog(self, window: Window) -> None:
        _keep_newest(self._no_file_dialogs, window.id, (window.pid, window.title), MAX_WINDOWS)

    def locations_in(self, dialog: str) -> list[Location]:
        _keep_newest(self.file_dialogs, dialog, self.file_dialogs.get(dialog, []), MAX_WINDOWS)
        return self.file_dialogs[dialog]

    def note_typed(self, text: str) -> None:
        self._typed.append(text.strip().casefold())

    def may_be_typed(self, label: str) -> bool:
        """Applications repeat typed text in labels: "Search for …", a recent file, a document's tab."""
        label = label.casefold()
        words = set(_LONG_WORD.findall(label))
        return any(
            (len(text) > 2 and text in label)
            or (len(label) > _SHORT_LABEL and not words.isdisjoint(_LONG_WORD.findall(text)))
            for text in self._typed
        )

    def outline(self, window: str) -> dict[str, str] | None:
        return self._outlines.get(window)

    def keep_outline(self, window: str, lines: dict[str, str]) -> None:
        _keep_newest(self._outlines, window, lines, MAX_OUTLINES)

    def keep_watch(self, watched: Watched) -> str:
        self._watches_issued += 1
        _keep_newest(self._watches, f"w{self._watches_issued}", watched, MAX_WATCHES)
        return f"w{self._watches_issued}"

    def watched(self, cursor: str) -> Watched:
        if cursor.lower() not in self._watches:
            raise DesktopError(Code.TARGET_STALE, "That cursor has expired.", "Watch again without `after`.")
        return self._watches[cursor.lower()]

    def show(self, element: Element, window: str, in_popup: bool, row: tuple[str, str] | None = None) -> str:
        """The element's ref, which is the one it had before if it is the same element."""
        ref = self._ref_of.get(element.handle)
        before = self._refs[ref] if ref else None
        if ref and before and before.may_be(element) and row in (None, before.row):
            row = before.row
        else:
            self.refs_issued += 1
            ref = self._ref_of[element.handle] = f"e{self.refs_issued}"
        expires = time.monotonic() + REF_SECONDS
        hidden = "hidden" in element.states
        self._refs[ref] = Seen(element.handle, window, element.role, element.name, in_popup, hidden, row, expires)
        self._refs.move_to_end(ref)
        if row:
            _keep_newest(self._row_windows, row[0], window, MAX_REFS)
        if len(self._refs) > MAX_REFS:
            oldest, seen = self._refs.popitem(last=False)
            if self._ref_of.get(seen.handle) == oldest:
                del self._ref_of[seen.handle]
        return ref

    def find(self, ref: str) -> Seen | None:
        seen = self._refs.get(ref.lower())
        return seen if seen and seen.expires >= time.monotonic() else None

    def seen(self, ref: str) -> Seen:
        if (seen := self.find(ref)) is None:
            raise DesktopError(
                Code.TARGET_STALE,
                f"The ref {ref} has expired or was never given to this agent.",
                "Get a new one from `inspect` or `find`.",
            )
        return seen

    def keep_capture(self, capture: Capture) -> str:
        self._captures_issued += 1
        name = f"c{self._captures_issued}"
        _keep_newest(self._captures, name, capture, MAX_CAPTURES)
        return name

    def capture(self, name: str) -> Capture:
        capture = self._captures.get(name.lower())
        if capture is None or capture.expires < time.monotonic():
            raise DesktopError(
                Code.TARGET_STALE,
                f"The capture {name} has expired or was never given to this agent.",
                "Take a new one with `screen capture`.",
            )
        return capture


def _keep_newest(kept: dict[str, Any], key: str, value: object, limit: int) -> None:
    kept.pop(key, None)
    kept[key] = value
    if len(kept) > limit:
        del kept[next(iter(kept))]
