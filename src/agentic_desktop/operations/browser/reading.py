"""Reading a browser's tabs."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

from agentic_desktop.model.browser import Tab
from agentic_desktop.model.desktop import Encoding, ImageFormat
from agentic_desktop.model.text import clipped, quoted, table
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Arguments, invalid
from agentic_desktop.operations.inspection import Offset, Root
from agentic_desktop.operations.support import outline, pages, targets
from agentic_desktop.operations.support.pages import PageLook, reach_of
from agentic_desktop.operations.support.waiting import gave_up, patience_of, settled

TabName = Annotated[str, Meta(min_length=1, max_length=20, description="By default, the one last opened or acted in.")]


def describe(tab: Tab, blocked: Sequence[str], body: str) -> str:
    lines = [f"{tab.id} {quoted(tab.title)} {tab.url}", body]
    lines += [f"A dialog is open: {tab.dialog.kind} {quoted(tab.dialog.message, 1000)}"] if tab.dialog else []
    return "\n".join(filter(None, [*lines, f"Not granted: {', '.join(blocked)}" * bool(blocked)]))


class InTab(Arguments, kw_only=True):
    tab: TabName | None = None

    async def settled_target(self, context: Context) -> tuple[Self, tuple[str, ...]]:
        return await with_tab_fixed(context, self)


async def with_tab_fixed(context: Context, arguments: Any) -> tuple[Any, tuple[str, ...]]:
    name = pages.tab_of(context, getattr(arguments, "ref", None), arguments.tab)
    for tab in await context.browser.tabs(reach_of(context)):
        if tab.id == name.lower() if name else tab.current:
            return replace(arguments, tab=tab.id), (f"On the page {quoted(tab.url, 500)}",)
    return arguments, ()


class TabList(Struct):
    tabs: list[Tab]

    def __str__(self) -> str:
        rows = ((tab.id + "*" * tab.current, tab.title, tab.url) for tab in self.tabs)
        return table(("tab", "title", "url"), rows, "No tab is open.")


class ListTabs(Arguments, kw_only=True):
    """List the tabs."""

    PHRASE = "List its browser's tabs"

    async def run(self, context: Context) -> TabList:
        tabs = await context.browser.tabs(reach_of(context))
        return TabList([replace(tab, url=clipped(tab.url, 200), title=clipped(tab.title, 100)) for tab in tabs])


class PageOutline(Struct, omit_defaults=True):
    tab: Tab
    tree: str
    # Origins that the page has tried to reach, and that are not granted.
    blocked: list[str] = []

    def __str__(self) -> str:
        return describe(self.tab, self.blocked, self.tree)


class InspectPage(InTab, kw_only=True):
    """The page as an outline with refs."""

    PHRASE = "Read a web page"

    root: Root | None = None
    offset: Offset = 0

    async def run(self, context: Context) -> PageOutline:
        if self.root:
            look, root = await pages.locate(context, self.root, self.tab, to_read=True)
        else:
            root = (look := await PageLook.at(context, self.tab)).root
        if look.view.root is None:
            return PageOutline(look.view.tab, "")
        if not self.root:
            look.remember()
        return PageOutline(look.view.tab, look.draw(root, self.offset)[0], look.view.blocked)


class PageText(Struct):
    length: int
    next_offset: int | None
    text: str

    def __str__(self) -> str:
        return self.text + (f"\n… more: --offset {self.next_offset}" if self.next_offset else "")


class ReadPage(InTab):
    """The text of the page, or of `ref`."""

    PHRASE = "Read a web page's text"

    ref: targets.Target | None = None
    offset: Offset = 0

    async def run(self, context: Context) -> PageText:
        tab, handle = self.tab, None
        if self.ref:
            look, element = await pages.locate(context, self.ref, tab, to_read=True)
            tab, handle = look.view.tab.id, None if element is look.root else element.handle
        whole = await context.browser.text(reach_of(context), tab, handle)
        text, next_offset = outline.page_of(whole, self.offset)
        return PageText(len(whole), next_offset, text)


class PagePicture(Struct, omit_defaults=True):
    width: int
    height: int
    format: ImageFormat
    image: bytes = b""

    def __str__(self) -> str:
        return f"A picture of {self.width}x{self.height} pixels."


class PicturePage(InTab, kw_only=True):
    """A picture of what is in view."""

    PHRASE = "Take a screenshot of a web page"

    format: Annotated[ImageFormat, Meta(description="png is exact.")] = "jpeg"

    async def run(self, context: Context) -> PagePicture:
        picture = await context.browser.picture(reach_of(context), self.tab, Encoding(self.format, 1920))
        return PagePicture(picture.width, picture.height, self.format, picture.data)


class AwaitOnPage(InTab):
    """Wait for a selector's element, or for `text`."""

    PHRASE = "Wait for something on a web page"

    ref: targets.Target | None = None
    text: Annotated[str, Meta(min_length=1, max_length=1000, description="In any letter case.")] | None = None
    gone: Annotated[bool, Meta(description="Wait for it to go instead.")] = False

    async def run(self, context: Context) -> PageOutline:
        if (self.ref is None) == (self.text is None):
            raise invalid("It waits for one thing.", "Give `ref` or `text`.")
        tab = pages.tab_of(context, self.ref, self.tab)

        async def is_there() -> bool:
            if self.ref is None:
                shown = await context.browser.text(reach_of(context), tab, None)
                return " ".join((self.text or "").casefold().split()) in " ".join(shown.casefold().split())
            (look := await PageLook.at(context, tab)).require_running()
            if targets.is_ref(self.ref):
                return context.memory.seen(self.ref).handle in (element.handle for element in look.whole.walk())
            return bool(pages.selector_for(self.ref).matches(look.root))

        if await settled(context, is_there, lambda there: there != self.gone, patience_of(context)) == self.gone:
            raise gave_up(quoted(self.ref or self.text or "") + " to go" * self.gone)
        look = await PageLook.at(context, tab)
        return PageOutline(look.view.tab, look.news(), look.view.blocked)
