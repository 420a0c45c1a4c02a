"""What one agent has been shown: its refs, its captures and where it last pointed."""

import time
from collections import OrderedDict

from msgspec import Struct

from agentic_desktop.model.desktop import Display, Window
from agentic_desktop.model.elements import Element, Role
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Rect
from agentic_desktop.sdk.parts import Aim

REF_SECONDS = 600
CAPTURE_SECONDS = 600
MAX_REFS = 50_000
MAX_CAPTURES = 32

# Toolkits reuse these for other content, so under another name one is another element.
_REUSED_ROLES = {"cell", "listitem", "menuitem", "row", "tab", "treeitem"}


class Seen(Struct):
    handle: str
    window: str
    role: Role
    name: str
    # It belongs to a menu or a drop-down list, which is drawn in a window of its own.
    in_popup: bool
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
    expires: float


class Pointed(Struct):
    aim: Aim
    displays: list[Display]


class Memory:
    """Numbers are never used twice, so an old ref or capture cannot come to mean something else."""

    def __init__(self) -> None:
        self.refs_issued = 0
        self._captures_issued = 0
        self._refs: OrderedDict[str, Seen] = OrderedDict()
        self._ref_of: dict[str, str] = {}
        self._captures: OrderedDict[str, Capture] = OrderedDict()
        self.pointed: Pointed | None = None

    def forget(self) -> None:
        self._refs.clear()
        self._ref_of.clear()
        self._captures.clear()
        self.pointed = None

    def show(self, element: Element, window: str, in_popup: bool) -> str:
        """The element's ref, which is the one it had before if it is the same element."""
        ref = self._ref_of.get(element.handle)
        if ref is None or not self._refs[ref].may_be(element):
            self.refs_issued += 1
            ref = self._ref_of[element.handle] = f"e{self.refs_issued}"
        expires = time.monotonic() + REF_SECONDS
        self._refs[ref] = Seen(element.handle, window, element.role, element.name, in_popup, expires)
        self._refs.move_to_end(ref)
        if len(self._refs) > MAX_REFS:
            oldest, seen = self._refs.popitem(last=False)
            if self._ref_of.get(seen.handle) == oldest:
                del self._ref_of[seen.handle]
        return ref

    def seen(self, ref: str) -> Seen:
        seen = self._refs.get(ref.lower())
        if seen is None or seen.expires < time.monotonic():
            raise DesktopError(
                Code.TARGET_STALE,
                f"The ref {ref} has expired or was never given to this agent.",
                "Get a new one from `inspect` or `find`.",
            )
        return seen

    def keep_capture(self, area: Rect, width: int, height: int, displays: list[Display], stack: list[Window]) -> str:
        self._captures_issued += 1
        name = f"c{self._captures_issued}"
        self._captures[name] = Capture(area, width, height, displays, stack, time.monotonic() + CAPTURE_SECONDS)
        if len(self._captures) > MAX_CAPTURES:
            self._captures.popitem(last=False)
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
