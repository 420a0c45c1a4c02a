"""Acting in a browser's tabs."""

from collections.abc import Awaitable, Callable, Sequence
from http import HTTPStatus
from typing import Annotated, Self

from msgspec import Meta

from agentic_desktop.model.browser import Gesture, Launch, Reach, Tab, Travel
from agentic_desktop.model.elements import Element
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.keys import includes, parse_chord
from agentic_desktop.model.policies import Permission
from agentic_desktop.operations.browser.reading import TabName, describe, with_tab_fixed
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import FROM_FILE, PATHS, Write, Written, invalid, verified_if
from agentic_desktop.operations.files import FileWritten
from agentic_desktop.operations.support import labels, pages, targets
from agentic_desktop.operations.support.observing import EFFECT_SECONDS
from agentic_desktop.operations.support.pages import PageLook, reach_of
from agentic_desktop.operations.support.text import MAX_TEXT, plain_text
from agentic_desktop.operations.support.waiting import patience_of

Text = Annotated[str, Meta(max_length=MAX_TEXT, description="The text.", extra_json_schema=FROM_FILE)]
_KEY_NAMES = {"Ctrl": "Control", "Super": "Meta", "AltGr": "AltGraph"}
_CLIPBOARD_CHORDS = {
    Permission.CLIPBOARD_READ: ("Ctrl+v", "Super+v", "Shift+Insert"),
    Permission.CLIPBOARD_WRITE: ("Ctrl+c", "Ctrl+x", "Super+c", "Super+x", "Ctrl+Insert", "Shift+Delete"),
}


class PageChanged(Written, kw_only=True, omit_defaults=True):
    tab: Tab | None = None
    # Of the page that was opened.
    status: int | None = None
    # New (+), changed (~) and gone (-) elements, or the outline of another page.
    changes: str = ""
    blocked: Sequence[str] = ()
    opened: Sequence[Tab] = ()

    def kept(self) -> Self:
        return type(self)(verification=self.verification)

    def __str__(self) -> str:
        lines = [describe(self.tab, self.blocked, self.changes)] if self.tab else []
        return "\n".join([*lines, *(f"Opened {describe(tab, [], '')}" for tab in self.opened), "Done."])


async def _observed(
    context: Context, tab: str | None, act: Callable[[Reach], Awaitable[object]], before: PageLook | None = None
) -> PageChanged:
    """`act` says whether its effect was read back. A failure to look afterwards must not seem to be its failure."""
    reach = reach_of(context)
    known = {each.id for each in await context.browser.tabs(reach)}
    result = PageChanged(verification=verified_if(bool(await act(reach))))

    def shows_it(look: PageLook) -> bool:
        return before is None or result.verification == "verified" or look.differs_from(before.lines, beyond_focus=True)

    async def look_afterwards() -> None:
        look = await PageLook.once(context, tab, shows_it, EFFECT_SECONDS)
        result.tab, result.changes, result.blocked = look.view.tab, look.news(), look.view.blocked
        result.opened = [each for each in await context.browser.tabs(reach) if each.id not in {*known, result.tab.id}]

    async def give_up() -> None:
        await context.sleep(patience_of(context))
        result.note = "The page is not responding. If it stays so, `browser close` ends it."

    try:
        await context.race(look_afterwards(), give_up())
    except DesktopError as error:
        if error.code == Code.DISABLED:
            raise
        result.note = error.message
    return result


class OpenPage(Write):
    """Open `url` in a new tab, or in `tab`."""

    PHRASE = "Open {url:a web page}"

    url: Annotated[str, Meta(min_length=1, max_length=8000, description="An http or https address.")]
    tab: TabName | None = None
    visible: Annotated[bool, Meta(description="Start the browser in a window, say for a sign-in.")] = False
    humans_profile: Annotated[bool, Meta(description="Start it signed in as the human.")] = False

    def check(self, context: Context) -> None:
        if self.humans_profile:
            context.require(Permission.BROWSER_PROFILE)

    async def run(self, context: Context) -> PageChanged:
        async def open_it(reach: Reach) -> bool:
            statuses.append(await context.browser.open(reach, url, self.tab, Launch(self.visible, self.humans_profile)))
            return statuses[0] is not None

        self.check(context)
        url, statuses = self.url.strip() if "://" in self.url else f"https://{self.url.strip()}", list[int | None]()
        result = await _observed(context, self.tab, open_it)
        result.status = statuses[0]
        if (result.status or 0) >= HTTPStatus.BAD_REQUEST:
            result.note = f"The server answered with the error {result.status}."
        return result


class WriteInTab(Write, kw_only=True):
    tab: TabName | None = None

    async def settled_target(self, context: Context) -> tuple[Self, tuple[str, ...]]:
        return await with_tab_fixed(context, self)


class Go(WriteInTab):
    """Go through the tab's history."""

    PHRASE = "Go through its browser's history"

    where: Annotated[Travel, Meta(description="Where to.")]

    async def run(self, context: Context) -> PageChanged:
        return await _observed(context, self.tab, lambda reach: context.browser.travel(reach, self.tab, self.where))


class CloseTab(WriteInTab):
    """Close a tab. The browser ends with its last one."""

    PHRASE = "Close a tab of its browser"

    tab: TabName | None = None

    async def run(self, context: Context) -> PageChanged:
        closed = await context.browser.close(reach_of(context), self.tab)
        left = [tab.id for tab in await context.browser.tabs(reach_of(context))]
        return PageChanged(verification=verified_if(closed not in left))


async def _gesture(context: Context, tab: str | None, ref: str | None, gesture: Gesture, text: str = "") -> PageChanged:
    look, element = await pages.locate(context, ref, tab) if ref else (await PageLook.at(context, tab), None)
    if gesture == "fill":
        context.memory.note_typed(text)
    if gesture == "fill" and element and "password" in element.states:
        context.conceal()
    if gesture == "select" and element:
        text = _option_of(element, text)
    tab, handle = look.view.tab.id, element.handle if element else None
    return await _observed(context, tab, lambda reach: context.browser.act(reach, tab, handle, gesture, text), look)


def _option_of(field: Element, wanted: str) -> str:
    if not (options := [inner for inner in field.walk() if inner.role == "listitem" and inner is not field]):
        raise DesktopError(Code.UNSUPPORTED, "It has no options until it is open.", "Click it, and then the option.")
    option = labels.pick(options, lambda option: option.name, wanted, "The list")
    if "disabled" in option.states:
        raise DesktopError(Code.FAILED, "That option is disabled.", "Choose another.")
    return option.name


class OnPageElement(WriteInTab):
    ref: targets.Target


class Click(OnPageElement):
    """Click an element."""

    PHRASE = "Click {ref:an element} on a web page"

    async def run(self, context: Context) -> PageChanged:
        return await _gesture(context, self.tab, self.ref, "click")


class Hover(OnPageElement):
    """Scroll to an element, and point at it."""

    PHRASE = "Point at {ref:an element} on a web page"

    async def run(self, context: Context) -> PageChanged:
        return await _gesture(context, self.tab, self.ref, "hover")


class Fill(OnPageElement):
    """Replace a field's text."""

    PHRASE = "Fill in {ref:a field} on a web page"

    text: Text

    async def run(self, context: Context) -> PageChanged:
        return await _gesture(context, self.tab, self.ref, "fill", plain_text(self.text))


class Select(OnPageElement):
    """Choose in a drop-down."""

    PHRASE = "Choose in {ref:a drop-down} on a web page"

    option: Annotated[str, Meta(min_length=1, max_length=500, description="Its name.")]

    async def run(self, context: Context) -> PageChanged:
        return await _gesture(context, self.tab, self.ref, "select", self.option)


class Check(OnPageElement):
    """Check a box."""

    PHRASE = "Check {ref:a checkbox} on a web page"

    async def run(self, context: Context) -> PageChanged:
        return await _gesture(context, self.tab, self.ref, "check")


class Uncheck(OnPageElement):
    """Uncheck a box."""

    PHRASE = "Uncheck {ref:a checkbox} on a web page"

    async def run(self, context: Context) -> PageChanged:
        return await _gesture(context, self.tab, self.ref, "uncheck")


class Press(WriteInTab):
    """Press a key in the page, or in `ref`."""

    PHRASE = "Press {keys:a key} on a web page"

    keys: Annotated[str, Meta(min_length=1, max_length=100, description="Such as Enter or Ctrl+A.")]
    ref: targets.Target | None = None

    async def run(self, context: Context) -> PageChanged:
        keys = parse_chord(self.keys)
        names = [key.name for key in keys]
        if not "".join(names).isascii():
            raise invalid("The browser has only the keys of a US keyboard.", "Use `browser fill` for text.")
        for permission, chords in _CLIPBOARD_CHORDS.items():
            if any(includes(keys, chord) for chord in chords):
                context.require(permission)
        return await _gesture(context, self.tab, self.ref, "press", "+".join(_KEY_NAMES.get(n, n) for n in names))


class Accept(WriteInTab):
    """Accept the page's dialog, with `text` if it asks for one."""

    PHRASE = "Accept a web page's dialog"

    text: Text | None = None

    async def run(self, context: Context) -> PageChanged:
        return await _observed(context, self.tab, lambda r: context.browser.answer(r, self.tab, True, self.text))


class Dismiss(WriteInTab, kw_only=True):
    """Dismiss the page's dialog."""

    PHRASE = "Dismiss a web page's dialog"

    async def run(self, context: Context) -> PageChanged:
        return await _observed(context, self.tab, lambda r: context.browser.answer(r, self.tab, False, None))


class Upload(OnPageElement):
    """Click what asks for files, and give it those."""

    PHRASE = "Upload files to a web page"

    files: Annotated[list[str], Meta(min_length=1, max_length=100, description="Paths.", extra_json_schema=PATHS)]

    async def run(self, context: Context) -> PageChanged:
        look, element = await pages.locate(context, self.ref, self.tab)
        tab = look.view.tab.id
        return await _observed(context, tab, lambda r: context.browser.upload(r, tab, element.handle, self.files))


class Download(OnPageElement):
    """Click an element, and save the file that comes."""

    PHRASE = "Download a file from a web page"

    to: Annotated[str, Meta(max_length=4000, description="A new file, or a folder.", extra_json_schema=PATHS)]

    async def run(self, context: Context) -> FileWritten:
        look, element = await pages.locate(context, self.ref, self.tab)
        placed = await context.browser.download(reach_of(context), look.view.tab.id, element.handle, self.to)
        return FileWritten.of(placed)
