"""A look at a browser's tab, and finding the element that a call means in it."""

from collections.abc import Callable

from agentic_desktop.model.browser import Reach, View
from agentic_desktop.model.elements import Element
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.text import clipped, one_line
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import invalid
from agentic_desktop.operations.support import phrases, targets
from agentic_desktop.operations.support.locating import SELECTOR_PATIENCE
from agentic_desktop.operations.support.looking import Tree
from agentic_desktop.operations.support.selectors import Selector
from agentic_desktop.operations.support.waiting import patience_of, settled


def reach_of(context: Context) -> Reach:
    return Reach(context.agent, context.policy.origins, context.policy.folders)


class PageLook(Tree):
    def __init__(self, context: Context, view: View):
        super().__init__(context, view.tab.id, view.root or Element(handle=view.tab.id, role="document"))
        self.view = view

    @classmethod
    async def at(cls, context: Context, tab: str | None) -> "PageLook":
        return cls(context, await context.browser.view(reach_of(context), tab))

    @classmethod
    async def once(
        cls, context: Context, tab: str | None, good: Callable[["PageLook"], object], patience: float
    ) -> "PageLook":
        """The first look that is good, or the last. A dialog ends the wait, since nothing changes behind one."""

        def is_final(look: PageLook) -> object:
            return look.view.tab.dialog or good(look)

        return await settled(context, lambda: cls.at(context, tab), is_final, patience_of(context, patience))

    def require_running(self) -> None:
        if self.view.tab.dialog:
            raise DesktopError(Code.BUSY, "A dialog has halted the page.", "Use `browser accept` or `dismiss`.")

    def news(self) -> str:
        """What has changed since the last look that was reported, or all of another document."""
        if self.view.root is None:
            return ""
        before = self._context.memory.outline(self.view.tab.id)
        self.remember()
        return self.changes_since(before) if before and self.root.handle in before else self.draw(self.root)[0]


def selector_for(text: str) -> Selector:
    selector = Selector(text)
    if any(part.id or part.classes for part in selector.parts):
        raise invalid("The browser's selectors have no #id or .class.", "Use a role, a name or a placeholder.")
    return selector


def tab_of(context: Context, target: str | None, tab: str | None) -> str | None:
    if target is None or not targets.is_ref(target):
        return tab
    place = context.memory.seen(target).window
    if not place.startswith("tab"):
        raise invalid(f"{target} is an element of a desktop window.", "Use `element`, or `browser inspect`.")
    return place


async def locate(context: Context, target: str, tab: str | None, to_read: bool = False) -> tuple[PageLook, Element]:
    """A selector waits for one match that can be acted on, and never chooses among several."""
    if targets.is_ref(target):
        look = await PageLook.at(context, tab_of(context, target, tab))
        look.require_running()
        found = [look.element(target)]
    else:
        selector = selector_for(target)

        def is_ready(look: PageLook) -> bool:
            matches = selector.matches(look.root)
            return len(matches) > 1 or any(to_read or "disabled" not in match.states for match in matches)

        look = await PageLook.once(context, tab, is_ready, SELECTOR_PATIENCE)
        look.require_running()
        found = selector.matches(look.root)
    subject = f"`{one_line(clipped(target, 100))}`"
    if len(found) > 1:
        hint, twins = "Use one of their refs, or narrow the selector.", list(map(look.line, found[:10]))
        raise DesktopError(Code.AMBIGUOUS, f"{len(found)} elements match {subject}.", hint, elements=twins)
    if not found:
        raise DesktopError(Code.NOT_FOUND, f"No element matches {subject}.", "See `browser inspect`.")
    if "disabled" in found[0].states and not to_read:
        raise DesktopError(Code.FAILED, f"{subject} is disabled.", "Do first whatever the page is waiting for.")
    context.uses(phrases.control(found[0], context.memory))
    return look, found[0]
