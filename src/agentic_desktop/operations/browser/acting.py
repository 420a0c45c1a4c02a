"""Acting in a browser's tabs."""

from collections.abc import Awaitable, Callable, Sequence
from http import HTTPStatus
from typing import Annotated, Self

from msgspec import Meta

from agentic_desktop.model.browser import BrowserGrant, Gesture, Launch, Navigation, Scrolled, Tab
from agentic_desktop.model.elements import Element
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.keys import Axis, includes, parse_chord
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import quoted
from agentic_desktop.operations.browser.pages import PageTree, grant_of, locate, locate_or_page, one_tab
from agentic_desktop.operations.browser.reading import TabName, describe, with_tab_fixed
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import NO_MCP_HELP, PATHS, Write, invalid
from agentic_desktop.operations.execution.after_action import EFFECT_SECONDS
from agentic_desktop.operations.files import FileWritten
from agentic_desktop.operations.input.text import PlainText, plain_text
from agentic_desktop.operations.observation.waiting import wait_timeout
from agentic_desktop.operations.results import Written, verified_if
from agentic_desktop.operations.targeting import browser_windows, labels, targets

Option = Annotated[str, Meta(min_length=1, max_length=500)]
Options = Annotated[list[Option], Meta(max_length=500)]
_LOADING_SECONDS = 0.5
_KEY_NAMES = {"Ctrl": "Control", "Super": "Meta", "AltGr": "AltGraph"}
_CLIPBOARD_CHORDS = {
    Permission.CLIPBOARD_READ: ("Ctrl+v", "Super+v", "Shift+Insert"),
    Permission.CLIPBOARD_WRITE: ("Ctrl+c", "Ctrl+x", "Super+c", "Super+x", "Ctrl+Insert", "Shift+Delete"),
}


class PageChanged(Written, kw_only=True, omit_defaults=True):
    tab: Tab | None = None
    # The HTTP status of the page that was opened.
    status: int | None = None
    # New (+), changed (~) and gone (-) elements, or the outline of another page.
    changes: str = ""
    blocked: Sequence[str] = ()
    opened: Sequence[Tab] = ()
    # The scroll position of the view that was scrolled, from 0 to 1.
    position: float | None = None

    def for_journal(self) -> Self:
        return type(self)(verification=self.verification)

    def __str__(self) -> str:
        lines = [describe(self.tab, self.blocked, self.changes)] if self.tab else []
        lines += [] if self.position is None else [f"Scrolled to {self.position:.0%}."]
        return "\n".join([*lines, *(f"Opened {describe(tab, [], '')}" for tab in self.opened), "Done."])


async def observe_action(
    context: Context,
    tab: str | None,
    act: Callable[[BrowserGrant], Awaitable[object]],
    before: PageTree | None = None,
    may_load: bool = False,
) -> PageChanged:
    """Run `act`, which returns whether its effect was read back, and report the page's changes.

    It waits a moment for a change from `before` if the effect was not read back, or if the page `may_load` more.
    A failure to read the page afterwards is a note, since it must not look like a failure of the action.
    """
    grant = grant_of(context)
    known = {each.id for each in await context.browser.tabs(grant)}
    result = PageChanged(verification=verified_if(bool(await act(grant))))

    def shows_it(tree: PageTree) -> bool:
        is_known = result.verification == "verified" and not may_load
        return before is None or is_known or tree.differs_from(before.lines, ignore_focus=True)

    async def read_changes() -> None:
        tree = await PageTree.read_until(context, tab, shows_it, _LOADING_SECONDS if may_load else EFFECT_SECONDS)
        result.tab, result.changes, result.blocked = tree.view.tab, tree.report_changes(), tree.view.blocked
        result.opened = [each for each in await context.browser.tabs(grant) if each.id not in {*known, result.tab.id}]

    async def time_out() -> None:
        await context.sleep(wait_timeout(context))
        result.note = "The page is not responding. If it stays so, `browser close` ends it."

    try:
        await context.race(read_changes(), time_out())
    except DesktopError as error:
        if error.code == Code.DISABLED:
            raise
        result.note = error.message
    return result


class OpenPage(Write):
    """Open `url` in a new tab, or in `tab`."""

    PHRASE = "Open {url:a web page}"

    url: Annotated[str, Meta(min_length=1, max_length=8000, description="An http or https URL.", extra=NO_MCP_HELP)]
    tab: TabName | None = None
    visible: Annotated[bool, Meta(description="Start the browser in a window, as for a sign-in.")] = False
    humans_profile: Annotated[bool, Meta(description="Start it signed in as the user.")] = False

    def check(self, context: Context) -> None:
        if self.humans_profile and context.policy.has_own_desktop:
            hint = "Leave out `humans_profile`, and use `ask` for a sign-in."
            raise DesktopError(Code.UNSUPPORTED, "An own desktop has none of the user's profiles.", hint)
        if self.humans_profile:
            context.require(Permission.BROWSER_PROFILE)

    async def run(self, context: Context) -> PageChanged:
        async def open_it(grant: BrowserGrant) -> bool:
            statuses.append(await context.browser.open(grant, url, self.tab, Launch(self.visible, self.humans_profile)))
            if others is not None:
                await browser_windows.require_shown(context, others)
            return statuses[0] is not None

        self.check(context)
        url, statuses = self.url.strip() if "://" in self.url else f"https://{self.url.strip()}", list[int | None]()
        others = None
        if self.visible:
            others = await browser_windows.before_opening(context, bool(await context.browser.tabs(grant_of(context))))
        result = await observe_action(context, self.tab, open_it)
        result.status = statuses[0]
        if (result.status or 0) >= HTTPStatus.BAD_REQUEST:
            result.note = f"The server answered with the error {result.status}."
        if self.visible and others is None:
            result.note = f"{result.note or ''} This desktop does not report whether the window appeared.".strip()
        return result


class WriteInTab(Write, kw_only=True):
    tab: TabName | None = None

    async def resolve_target(self, context: Context) -> tuple[Self, tuple[str, ...]]:
        return await with_tab_fixed(context, self)


class Go(WriteInTab):
    """Go through the tab's history."""

    PHRASE = "Go through its browser's history"

    where: Annotated[Navigation, Meta(description="Where to go.", extra=NO_MCP_HELP)]

    async def run(self, context: Context) -> PageChanged:
        return await observe_action(context, self.tab, lambda g: context.browser.navigate(g, self.tab, self.where))


class CloseTab(WriteInTab):
    """Close a tab. The browser ends with its last one."""

    PHRASE = "Close a tab of its browser"

    tab: TabName | None = None

    async def run(self, context: Context) -> PageChanged:
        closed = await context.browser.close(grant_of(context), self.tab)
        left = [tab.id for tab in await context.browser.tabs(grant_of(context))]
        return PageChanged(verification=verified_if(closed not in left))


async def _gesture(
    context: Context, tab: str | None, ref: str | None, gesture: Gesture, text: str | list[str] = ""
) -> PageChanged:
    tree, element = await locate(context, ref, tab) if ref else (await PageTree.read(context, tab), None)
    tab = tree.view.tab.id
    return await observe_action(context, tab, prepare_gesture(context, tab, element, gesture, text), tree)


def prepare_gesture(
    context: Context, tab: str, element: Element | None, gesture: Gesture, given: str | list[str]
) -> Callable[[BrowserGrant], Awaitable[bool]]:
    """A function that sends the gesture, or selects a list of options. What is typed is kept out of the log."""
    if element and isinstance(given, list):
        options = [_option_of(element, each) for each in given]
        return lambda grant: context.browser.choose(grant, tab, element.handle, options)
    text = _option_of(element, str(given)) if gesture == "select" and element else str(given)
    if gesture == "fill":
        context.view.note_typed(text)
    if gesture == "fill" and element and "password" in element.states:
        context.mark_sensitive()
    return lambda grant: context.browser.act(grant, tab, element.handle if element else None, gesture, text)


def _option_of(field: Element, wanted: str) -> str:
    if not (options := [inner for inner in field.walk() if inner.role == "listitem" and inner is not field]):
        hint = "Click it, and then the option."
        raise DesktopError(Code.UNSUPPORTED, "The drop-down has no options until it is open.", hint)
    option = labels.pick(options, lambda option: option.name, wanted, "The list")
    if "disabled" in option.states:
        raise DesktopError(Code.FAILED, f"The option {quoted(option.name)} is disabled.", "Choose another.")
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


class Scroll(WriteInTab):
    """Scroll `ref` into view, or its view or the page by `pages`."""

    PHRASE = "Scroll a web page"

    ref: targets.Target | None = None
    pages: Annotated[float, Meta(ge=-1000, le=1000, description="Positive is down or right.")] | None = None
    axis: Annotated[Axis, Meta(description="The direction of `pages`.", extra=NO_MCP_HELP)] = "vertical"

    async def run(self, context: Context) -> PageChanged:
        if self.pages == 0 or (self.ref is None and self.pages is None):
            raise invalid("The scroll has no target and no distance.", "Give `ref`, or `pages` other than 0.")
        tree, handle = await locate_or_page(context, self.ref, self.tab)
        tab, scrolled = tree.view.tab.id, Scrolled()

        async def scroll(grant: BrowserGrant) -> bool:
            nonlocal scrolled
            scrolled = await context.browser.scroll(grant, tab, handle, self.axis, self.pages)
            return scrolled.read_back

        result = await observe_action(context, tab, scroll, tree, may_load=True)
        result.position = scrolled.position
        if not (scrolled.read_back or result.note):
            if self.pages is None:
                result.note = "The element is still covered or out of view."
            elif scrolled.position is None:
                result.note = "Nothing there has a scroll bar, so the wheel was turned."
            else:
                result.note = "The view scrolls no further that way."
        return result


_Pixels = Annotated[int, Meta(ge=-30_000, le=30_000)]


class Drag(OnPageElement):
    """Drag an element onto `to`, or by pixels."""

    PHRASE = "Drag {ref:an element} on a web page"

    to: targets.Target | None = None
    dx: Annotated[_Pixels, Meta(description="Pixels to the right of `to`, or of the start.", extra=NO_MCP_HELP)] = 0
    dy: Annotated[_Pixels, Meta(description="Pixels below `to`, or below the start.", extra=NO_MCP_HELP)] = 0

    async def run(self, context: Context) -> PageChanged:
        if not (self.to or self.dx or self.dy):
            raise invalid("The drag has no destination.", "Give `to`, `dx` or `dy`.")
        tab, onto = one_tab(context, [self.ref, self.to], self.tab), None
        if self.to:
            tree, target = await locate(context, self.to, tab)
            tab, onto = tree.view.tab.id, target.handle
        tree, element = await locate(context, self.ref, tab)
        tab_id = tree.view.tab.id
        return await observe_action(
            context, tab_id, lambda g: context.browser.drag(g, tab_id, element.handle, onto, self.dx, self.dy), tree
        )


class Fill(OnPageElement):
    """Replace a field's text."""

    PHRASE = "Fill in {ref:a field} on a web page"

    text: PlainText

    async def run(self, context: Context) -> PageChanged:
        return await _gesture(context, self.tab, self.ref, "fill", plain_text(self.text))


class Select(OnPageElement):
    """Choose in a drop-down, or add to a multiple choice."""

    PHRASE = "Choose in {ref:a drop-down} on a web page"

    option: Annotated[
        Option | Options, Meta(description="Its name. In JSON, a list selects exactly those.", extra=NO_MCP_HELP)
    ]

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

    keys: Annotated[str, Meta(min_length=1, max_length=100, description="Such as Enter or Ctrl+A.", extra=NO_MCP_HELP)]
    ref: targets.Target | None = None

    async def run(self, context: Context) -> PageChanged:
        keys = parse_chord(self.keys)
        names = [key.name for key in keys]
        if not "".join(names).isascii():
            raise invalid("The browser has only the keys of a US keyboard layout.", "Use `browser fill` for text.")
        for permission, chords in _CLIPBOARD_CHORDS.items():
            if any(includes(keys, chord) for chord in chords):
                context.require(permission)
        return await _gesture(context, self.tab, self.ref, "press", "+".join(_KEY_NAMES.get(n, n) for n in names))


class Accept(WriteInTab):
    """Accept the page's dialog, with `text` if it asks for one."""

    PHRASE = "Accept a web page's dialog"

    text: PlainText | None = None

    async def run(self, context: Context) -> PageChanged:
        return await observe_action(context, self.tab, lambda g: context.browser.answer(g, self.tab, True, self.text))


class Dismiss(WriteInTab, kw_only=True):
    """Dismiss the page's dialog."""

    PHRASE = "Dismiss a web page's dialog"

    async def run(self, context: Context) -> PageChanged:
        return await observe_action(context, self.tab, lambda g: context.browser.answer(g, self.tab, False, None))


class Upload(OnPageElement):
    """Click a file input, and choose `files`."""

    PHRASE = "Upload files to a web page"

    files: Annotated[
        list[str], Meta(min_length=1, max_length=100, description="Paths.", extra_json_schema=PATHS, extra=NO_MCP_HELP)
    ]

    async def run(self, context: Context) -> PageChanged:
        tree, element = await locate(context, self.ref, self.tab)
        tab = tree.view.tab.id
        return await observe_action(context, tab, lambda g: context.browser.upload(g, tab, element.handle, self.files))


class Download(OnPageElement):
    """Click an element, and save its download. `document` saves the file shown."""

    PHRASE = "Download a file from a web page"

    to: Annotated[str, Meta(max_length=4000, description="A new file, or a folder.", extra_json_schema=PATHS)]

    async def run(self, context: Context) -> FileWritten:
        tree, element = await locate(context, self.ref, self.tab)
        handle = tree.handle_of(element)
        placed = await context.browser.download(grant_of(context), tree.view.tab.id, handle, self.to)
        return FileWritten.of(placed)
