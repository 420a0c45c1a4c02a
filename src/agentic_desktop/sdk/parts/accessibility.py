"""The part for elements."""

from typing import Annotated

from agentic_desktop.model.elements import (
    Cells,
    Control,
    Document,
    Element,
    ElementAction,
    ElementEvent,
    Identifiers,
    Snapshot,
    Sought,
    TextField,
)
from agentic_desktop.model.file_dialogs import FileDialog
from agentic_desktop.model.geometry import Rect
from agentic_desktop.model.keys import Axis
from agentic_desktop.model.policies import Permission
from agentic_desktop.sdk.parts.base import Part
from agentic_desktop.sdk.parts.requirements import Input, acts, reads
from agentic_desktop.sdk.parts.scope import (
    Handle,
    OfElements,
    TargetWindow,
    Touches,
    Unfiltered,
)


class Accessibility(Part):
    """An element that is gone raises `target_stale`. A password's value is never read."""

    @reads(Permission.ACCESSIBILITY)
    async def snapshot(self, window: TargetWindow, offscreen: bool) -> OfElements[Snapshot]:
        """The elements that are showing, in reading order. With `offscreen`, those scrolled away too."""

    @reads(Permission.ACCESSIBILITY)
    async def search(self, window: TargetWindow, sought: Sought) -> OfElements[Snapshot]:
        """Like `snapshot` with `offscreen`, but it may leave out what is off screen and is no part of a match."""

    @reads(Permission.ACCESSIBILITY)
    async def subtree(self, handle: Handle) -> OfElements[Element]:
        """An element with everything under it, showing or not: a closed menu's items, a drop-down's options."""

    @reads(Permission.ACCESSIBILITY)
    async def read(self, handle: Handle, window: TargetWindow, offset: int, limit: int) -> OfElements[Element]:
        """One element with its bounds and that part of its value, without its children."""

    @reads(Permission.ACCESSIBILITY)
    async def document(self, handle: Handle) -> OfElements[Document]:
        """The text of an element and of everything under it, in view or not."""

    @reads(Permission.ACCESSIBILITY)
    async def identify(self, handles: Annotated[list[str], Touches.ELEMENT]) -> OfElements[list[Identifiers]]: ...

    @reads(Permission.ACCESSIBILITY)
    async def controls(self, handles: Annotated[list[str], Touches.ELEMENT]) -> OfElements[list[Control | None]]:
        """What the layer recognizes Copy, Cut and Paste by. None for an element that is gone."""

    @reads(Permission.ACCESSIBILITY)
    async def measure(
        self, handles: Annotated[list[str], Touches.ELEMENT], window: TargetWindow
    ) -> Unfiltered[list[Rect | None]]: ...

    @reads(Permission.ACCESSIBILITY)
    async def cells(self, handle: Handle, area: Rect) -> OfElements[Cells]:
        """As much of the area as the table has. Its `x` is a column and its `y` a row, both from 0."""

    @reads(Permission.ACCESSIBILITY)
    async def focused_field(self, window: TargetWindow) -> OfElements[TextField | None]:
        """None unless the focus is in a text field that can be read."""

    @reads(Permission.ACCESSIBILITY)
    async def field(self, handle: Handle) -> OfElements[TextField]: ...

    @reads(Permission.ACCESSIBILITY)
    async def field_text(self, handle: Handle) -> OfElements[str]: ...

    @reads(Permission.ACCESSIBILITY)
    async def expect_keys(self, handle: Handle) -> None:
        """Many keys are about to go to this field. Listening that slows them may pause until the next `changes`."""

    @reads(Permission.ACCESSIBILITY)
    async def changes(self, window: TargetWindow, seen: int, timeout: float) -> Unfiltered[int]:
        """Like `Windows.changes`, for the elements of the window's application. The first call starts the count."""

    @reads(Permission.ACCESSIBILITY)
    async def events(self, window: TargetWindow, first: int, last: int) -> OfElements[list[ElementEvent]]:
        """What happened in the window between two counts of `changes`. From its first call on, none is missed."""

    @reads(Permission.ACCESSIBILITY)
    async def file_dialogs(self, window: TargetWindow) -> Unfiltered[list[FileDialog]]:
        """The file dialog that the window is, or else those that its application has open. Asked before an action.

        It raises `unsupported` for a window with no tree. Where a window's kind does not say that it is a dialog, one
        with the relation `unknown` does, and the layer then reads it by itself.
        """

    @acts(Permission.ELEMENTS, Input.ELEMENT_ACTION)
    async def click(self, handle: Handle) -> None: ...

    @acts(Permission.ELEMENTS, Input.ELEMENT_ACTION)
    async def perform(self, handle: Handle, action: ElementAction) -> None:
        """Do it once. The caller checks beforehand whether it is needed, and afterwards whether it worked."""

    @acts(Permission.ELEMENTS, Input.NONE)
    async def scroll(self, handle: Handle, axis: Axis, position: float) -> Unfiltered[float]:
        """Scroll the view that the element is or is in, to between 0 and 1. Returns the position that it then has."""

    @acts(Permission.ELEMENTS, Input.VALUE)
    async def set_value(self, handle: Handle, value: str) -> None: ...

    @acts(Permission.ELEMENTS, Input.NONE)
    async def select_text(self, field: Annotated[TextField, Touches.ELEMENT], start: int, end: int) -> None:
        """An empty range places the caret."""

    @acts(Permission.ELEMENTS, Input.INSERTION)
    async def insert(self, field: Annotated[TextField, Touches.ELEMENT], text: str) -> None:
        """Replace the field's selection with the text, and leave the caret after it."""
