"""`document`: the document, page or terminal of a window as a whole."""

from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import Element
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import Permission
from agentic_desktop.operations import document_edits as edits
from agentic_desktop.operations import paging
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Arguments, Effect, Group, Operation, invalid
from agentic_desktop.operations.inspection import Root, window_and_ref
from agentic_desktop.operations.observation import gaps
from agentic_desktop.operations.observation.trees import WindowTree
from agentic_desktop.operations.paging import Offset, Paged
from agentic_desktop.operations.targeting import targets

_MAX_NAMED = 5


class DocumentText(Paged, kw_only=True):
    window: str
    ref: str | None
    text: str
    # Why the pages together may not be all of it.
    incomplete: str | None
    via: Literal["api", "accessibility"] = "accessibility"

    def __str__(self) -> str:
        return self.text + self.rest + (f"\nIncomplete: {self.incomplete}" if self.incomplete else "")


class ReadDocument(Arguments, kw_only=True):
    """Read a window's whole document, web page, PDF or terminal as Markdown."""

    PHRASE = "Read a document"

    window: targets.WindowName | None = None
    root: Root | None = None
    last: Annotated[int, Meta(ge=1, le=1 << 30, description="Only this many lines, from the end.")] | None = None
    numbered: Annotated[bool, Meta(description="Number the paragraphs, tables and shapes, for editing.")] = False
    offset: Offset = 0

    async def run(self, context: Context) -> DocumentText:
        window, ref = await window_and_ref(context, self.window, self.root)
        # The next page comes from the same reading, so that the pages fit together.
        asked, unfinished = (window.id, ref, self.last, self.numbered), context.view.unfinished_document
        if unfinished and unfinished[:2] == (asked, self.offset):
            whole: DocumentText = unfinished[2]
        else:
            whole = await self._read(context, window, ref)
        text = whole.text if self.last is None else _last_lines(whole.text, self.last)
        part, next_offset = paging.text_page(text, self.offset, beside=whole.incomplete)
        context.view.unfinished_document = (asked, next_offset, whole) if next_offset else None
        return replace(whole, text=part, total=len(text), next_offset=next_offset)

    async def _read(self, context: Context, window: Window, ref: str | None) -> DocumentText:
        if self.numbered and ref:
            raise invalid("Only a whole document is numbered.", "Leave out `root`.")
        try:
            if not ref:
                document = await context.app_api.read_document(window, self.numbered)
                incomplete = gaps.explain(document.lacks)
                return DocumentText(window=window.id, ref=None, text=document.text, incomplete=incomplete, via="api")
        except DesktopError as error:
            if error.code != Code.UNSUPPORTED:
                raise
            if self.numbered:
                error.hint = f"{error.hint} Leave out `numbered`.".strip()
                raise
        tree = await WindowTree.read(context, window)
        chosen, *others = [tree.element(ref)] if ref else await _documents(context, tree)
        document = await context.accessibility.document(chosen.handle)
        named = ", ".join(f"{tree.ref(other)} {other.role}" for other in others[:_MAX_NAMED])
        more = f"The window has other texts, to give as `root`: {named}." if others else None
        incomplete = gaps.explain(document.lacks, tree.incomplete, more)
        return DocumentText(window=window.id, ref=tree.ref(chosen), text=document.text, incomplete=incomplete)


def _last_lines(text: str, count: int) -> str:
    return "\n".join(text.rstrip("\n").split("\n")[-count:])


async def _documents(context: Context, tree: WindowTree) -> list[Element]:
    """The main one first: the largest, or one with the focus that is at least half as large."""
    if not (found := _outermost_texts(tree.root)):
        message = f"{targets.label(tree.window)} shows no document, page or terminal."
        raise DesktopError(Code.NOT_FOUND, message, tree.incomplete or "Use `inspect`.")
    if len(found) == 1:
        return found
    boxes = await context.accessibility.measure([element.handle for element in found], tree.window)
    weights = {
        element.handle: (box.width * box.height if box else 0) * (2 if _has_focus(element) else 1)
        for element, box in zip(found, boxes, strict=True)
    }
    main = max(found, key=lambda element: weights[element.handle])
    return [main, *(other for other in found if other is not main and (other.value or other.children))]


def _has_focus(element: Element) -> bool:
    return any("focused" in inner.states for inner in element.walk())


def _outermost_texts(element: Element) -> list[Element]:
    if element.role in ("document", "terminal") or (element.role == "textbox" and "multiline" in element.states):
        return [element]
    return [found for child in element.children for found in _outermost_texts(child)]


class Documents(Group):
    """The document in a window. Changes need LibreOffice but not the focus, and each is one step of Undo."""

    QUICK = True

    read = Operation(ReadDocument, Effect.READ, Permission.ACCESSIBILITY, tool="read")
    insert = Operation(edits.InsertInDocument, Effect.CHANGE, Permission.ELEMENTS, positional="text")
    replace = Operation(edits.ReplaceInDocument, Effect.CHANGE, Permission.ELEMENTS, positional="match text")
    delete = Operation(edits.DeleteFromDocument, Effect.CHANGE, Permission.ELEMENTS, positional="match")
    format = Operation(edits.FormatDocument, Effect.CHANGE, Permission.ELEMENTS, positional="match")
    save = Operation(edits.SaveDocument, Effect.CHANGE, Permission.ELEMENTS, positional="path")
