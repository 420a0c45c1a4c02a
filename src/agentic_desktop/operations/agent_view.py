"""What one agent has been shown: its refs, captures, outlines and windows, and where it last pointed."""

import math
import re
import time
from collections import OrderedDict, deque
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from msgspec import Struct, field

from agentic_desktop.model.desktop import Display, Window
from agentic_desktop.model.elements import Element, Role
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.file_dialogs import Location
from agentic_desktop.model.geometry import Point, Rect
from agentic_desktop.model.input import Aim

REF_SECONDS = 600
CAPTURE_SECONDS = 600
MAX_REFS = 50_000
MAX_CAPTURES = MAX_WATCHES = 32
MAX_OUTLINES = 16
MAX_TYPED = 50
MAX_WINDOWS = 200
MAX_VERSIONS = 10_000
# A label up to this long is a command such as "Save As…", whose words any text may have.
_SHORT_LABEL, _LONG_WORD = 16, re.compile(r"\w{4,}")

# Toolkits reuse these for other content, so one whose name has changed is another element.
_REUSED_ROLES = {"cell", "listitem", "menuitem", "row", "tab", "treeitem"}


class SeenElement(Struct):
    """The element behind a ref, as it was when the agent was shown it."""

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

    def is_same_as(self, element: Element) -> bool:
        """Whether the element is still this one, though perhaps with a new label."""
        return element.role == self.role and (element.name == self.name or self.role not in _REUSED_ROLES)


class Capture(Struct):
    area: Rect
    width: int
    height: int
    displays: list[Display]
    # The windows in the screenshot, topmost first.
    stack: list[Window]
    expires: float = field(default_factory=lambda: time.monotonic() + CAPTURE_SECONDS)
    # The display or the window that was captured.
    display: str | None = None
    window: str | None = None


class LastPoint(Struct):
    aim: Aim
    displays: list[Display]


class WatchCursor(Struct):
    """What a `watch` had reported when it returned a cursor."""

    stack: list[Window]
    window: str | None
    element_changes: int


@dataclass
class VideoState:
    """What the agent's calls and the call that records its video tell each other."""

    cursor: Point | None = None
    clicked_at: float = -math.inf
    # For how long no screenshot could be taken.
    frozen_seconds: float = 0.0
    is_stopped: bool = False
    has_begun: bool = False
    has_ended: bool = False
    error: DesktopError | None = None

    def end(self, error: DesktopError | None) -> None:
        self.has_ended, self.error = True, error


class ReadProgress:
    """How far an agent has read each version of a file, so that it does not replace what it never saw."""

    def __init__(self) -> None:
        # By version, how many characters from the start were read without a gap. None means all of them.
        self._seen: dict[str, int | None] = {}

    def seen(self, version: str, page_size: int) -> int | None:
        """A version from elsewhere, or from before a restart, counts as read for one page."""
        return self._seen.get(version, page_size)

    def note_page(self, version: str, offset: int, next_offset: int | None) -> None:
        seen = self._seen.get(version, 0)
        if seen is not None and offset <= seen:
            seen = None if next_offset is None else max(seen, next_offset)
        _keep_newest(self._seen, version, seen, MAX_VERSIONS)

    def note_written(self, version: str | None, edited: str | None = None) -> None:
        """A file that the agent wrote whole counts as read. Changing a part of the version `edited` does not."""
        if version and (edited is None or edited in self._seen):
            _keep_newest(self._seen, version, None if edited is None or self._seen[edited] is None else 0, MAX_VERSIONS)


class AgentView:
    """Numbers are never used twice, so an old ref or capture cannot come to mean something else."""

    def __init__(self) -> None:
        self.refs_issued = 0
        self._captures_issued = 0
        self._refs: OrderedDict[str, SeenElement] = OrderedDict()
        self._ref_of: dict[str, str] = {}
        # By handle, the windows of the rows that refs are in. A row may have no ref itself.
        self._row_windows: dict[str, str] = {}
        self._captures: dict[str, Capture] = {}
        self._watches_issued = 0
        self._watches: dict[str, WatchCursor] = {}
        # By window and then by handle, each element's line in the last outline that the agent read.
        self._outlines: dict[str, dict[str, str]] = {}
        self.last_point: LastPoint | None = None
        # A reading that has more pages, after the arguments and the offset that ask for the next.
        self.unfinished_document: tuple[object, int, Any] | None = None
        self.known_windows: set[str] | None = None
        # By id, the windows that it may list, as they last were. And the levels under which it could.
        self.last_seen: dict[str, Window] = {}
        self._seen_under: object = None
        self.shows_cursor = False
        # When its last action ended, if that was neither verified nor observed.
        self.unseen_action_at = -math.inf
        # A digest of the last action, if its outcome is unknown.
        self.uncertain_action: int | None = None
        # From the last window list: the areas to blank at most, the closed windows, and what may cover them.
        self.blanking: tuple[tuple[Rect, ...], set[str], set[Rect]] = (), set(), set()
        self.blanked_since = -math.inf
        self._typed: deque[str] = deque(maxlen=MAX_TYPED)
        # By file dialog, the folders that it has shown. And by id, the pid and title of windows that are not one.
        self.file_dialogs: dict[str, list[Location]] = {}
        self._no_file_dialogs: dict[str, tuple[int | None, str]] = {}
        # By handle, a hash of what a dialog's field held when first read. And hashes of the texts that replaced it.
        self._first_texts: dict[str, int] = {}
        self._entered: deque[int] = deque(maxlen=MAX_TYPED)
        self.read_progress = ReadProgress()
        self.recording: list[dict[str, Any]] | None = None
        self.video: VideoState | None = None

    def forget(self) -> None:
        self._refs.clear()
        self._ref_of.clear()
        self._captures.clear()
        self._watches.clear()
        self._outlines.clear()
        self._row_windows.clear()
        self._typed.clear()
        self._no_file_dialogs.clear()
        self.last_seen.clear()
        self.last_point = self.known_windows = self.recording = self.video = None
        self.shows_cursor = False

    def note_windows(self, present: Collection[str], listed: list[Window], levels: object) -> None:
        """Keep what is needed to name a window once it has gone. Nothing is kept of one that may be closed to it."""
        if levels != self._seen_under:
            self.last_seen, self._seen_under = {}, levels
        gone = [(id_, window) for id_, window in self.last_seen.items() if id_ not in present]
        self.last_seen = dict(gone[-MAX_WINDOWS:]) | {window.id: window for window in listed}
        if self.known_windows is None:
            self.known_windows = {window.id for window in listed}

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

    def is_preset(self, field: Element) -> bool:
        """Whether a dialog's field holds what the user or the application put there, and not this agent."""
        text = (field.value or "").casefold()
        first = self._first_texts.get(field.handle, digest := hash(text))
        _keep_newest(self._first_texts, field.handle, first, MAX_REFS)
        if digest != first and digest not in self._entered:  # It may be there again when the dialog next opens.
            self._entered.append(digest)
        return digest not in self._entered and not any(text in typed for typed in self._typed)

    def note_typed(self, text: str) -> None:
        self._typed.append(text.strip().casefold())

    @property
    def typed(self) -> str:
        """What the agent has typed lately, in lower case."""
        return "\n".join(self._typed)

    def may_be_typed(self, label: str) -> bool:
        """Whether a label may repeat typed text, as "Search for …", a recent file or a document's tab does."""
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

    def keep_watch(self, watched: WatchCursor) -> str:
        self._watches_issued += 1
        _keep_newest(self._watches, f"w{self._watches_issued}", watched, MAX_WATCHES)
        return f"w{self._watches_issued}"

    def watched(self, cursor: str) -> WatchCursor:
        if cursor.lower() not in self._watches:
            raise DesktopError(Code.TARGET_STALE, "That watch cursor has expired.", "Watch again without `after`.")
        return self._watches[cursor.lower()]

    def issue_ref(self, element: Element, window: str, in_popup: bool, row: tuple[str, str] | None = None) -> str:
        """The element's ref, which is the one it had before if it is the same element."""
        ref = self._ref_of.get(element.handle)
        before = self._refs[ref] if ref else None
        if ref and before and before.is_same_as(element) and row in (None, before.row):
            row = before.row
        else:
            self.refs_issued += 1
            ref = self._ref_of[element.handle] = f"e{self.refs_issued}"
        expires = time.monotonic() + REF_SECONDS
        hidden = "hidden" in element.states
        self._refs[ref] = SeenElement(
            element.handle, window, element.role, element.name, in_popup, hidden, row, expires
        )
        self._refs.move_to_end(ref)
        if row:
            _keep_newest(self._row_windows, row[0], window, MAX_REFS)
        if len(self._refs) > MAX_REFS:
            oldest, seen = self._refs.popitem(last=False)
            if self._ref_of.get(seen.handle) == oldest:
                del self._ref_of[seen.handle]
        return ref

    def find(self, ref: str) -> SeenElement | None:
        seen = self._refs.get(ref.lower())
        return seen if seen and seen.expires >= time.monotonic() else None

    def seen(self, ref: str) -> SeenElement:
        if (seen := self.find(ref)) is None:
            hint = "Get a new one from `inspect` or `find`."
            raise DesktopError(Code.TARGET_STALE, f"The ref {ref} has expired or was never given to this agent.", hint)
        return seen

    def keep_capture(self, capture: Capture) -> str:
        self._captures_issued += 1
        name = f"c{self._captures_issued}"
        _keep_newest(self._captures, name, capture, MAX_CAPTURES)
        return name

    def capture(self, name: str) -> Capture:
        capture = self._captures.get(name.lower())
        if capture is None or capture.expires < time.monotonic():
            message = f"The capture {name} has expired or was never given to this agent."
            raise DesktopError(Code.TARGET_STALE, message, "Take a new one with `screen capture`.")
        return capture


def ref_changed(ref: str) -> DesktopError:
    hint = "Get a new ref from `inspect` or `find`."
    return DesktopError(Code.TARGET_STALE, f"{ref} has changed since it was seen.", hint)


def _keep_newest(kept: dict[str, Any], key: str, value: object, limit: int) -> None:
    kept.pop(key, None)
    kept[key] = value
    if len(kept) > limit:
        del kept[next(iter(kept))]
