"""Resolving a ref or a selector to exactly one element."""

import itertools
import time
from functools import partial

from msgspec.structs import replace

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import Element
from agentic_desktop.model.errors import Code, DesktopError, suppress_codes
from agentic_desktop.model.text import clipped, one_line, quoted
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Action, Arguments
from agentic_desktop.operations.observation.trees import Tree, WindowTree, identify
from agentic_desktop.operations.observation.waiting import change_sources, poll_until, wait_timeout, wait_until
from agentic_desktop.operations.targeting import targets
from agentic_desktop.operations.targeting.cells import cell_named
from agentic_desktop.operations.targeting.selectors import Selector

SELECTOR_TIMEOUT = 5.0
ENABLING_TIMEOUT = 2.0
_RETRY_SECONDS = 0.1


class ReadingElement(Arguments, kw_only=True):
    window: targets.SelectorWindow | None = None


class _InWindow(Action, kw_only=True):
    window: targets.SelectorWindow | None = None


class OnElement(_InWindow):
    ref: targets.Target


async def search(context: Context, selector: Selector, tree: WindowTree) -> tuple[WindowTree, list[Element]]:
    """The matches that are showing or, if there are none, those that scrolling would show."""
    found = await _matches(context, selector, tree)
    if not found and await _add_named_cell(context, selector, tree):
        found = await _matches(context, selector, tree)
    if found or not any(element.offscreen or element.lacks == "paragraphs" for element in tree.root.walk()):
        return tree, found
    tree = await WindowTree.read(context, tree.window, offscreen=selector.sought)
    return tree, await _matches(context, selector, tree)


async def _matches(context: Context, selector: Selector, tree: WindowTree) -> list[Element]:
    scope = tree.whole if selector.needs_identifiers else tree.root
    await tree.read_whole_values(e for e in scope.walk() if any(part.needs_value(e) for part in selector.parts))
    await identify(context, selector.candidates(scope))
    return selector.matches(scope)


async def _add_named_cell(context: Context, selector: Selector, tree: WindowTree) -> bool:
    """A sheet's tree has only the cells in view that have text. Add the one whose address is the selector's name."""
    part, added = selector.parts[-1], False
    if not (part.role in (None, "cell") and part.name and (place := cell_named(part.name.text))):
        return False
    for sheet in [element for element in tree.root.walk() if element.role == "table" and element.unread]:
        with suppress_codes(Code.UNSUPPORTED, Code.TARGET_STALE):
            for cell in itertools.chain(*(await context.accessibility.cells(sheet.handle, place)).cells):
                if cell and part.name.matches(cell.name) and all(cell.handle != e.handle for e in sheet.children):
                    sheet.children.append(cell)
                    added = True
    return added


def is_decided(found: list[Element], to_read: bool) -> bool:
    """Whether a selector can stop waiting: it has a usable match, or several matches."""
    return len(found) > 1 or any(to_read or "disabled" not in element.states for element in found)


def ambiguous(tree: Tree, found: list[Element], subject: str) -> DesktopError:
    hint, lines = "Use one of their refs, or narrow the selector.", [tree.line(element) for element in found[:10]]
    return DesktopError(Code.AMBIGUOUS, f"{len(found)} elements match {subject}.", hint, elements=lines)


async def _wait_for_matches(
    context: Context, selector: Selector, window_name: str, to_read: bool
) -> tuple[WindowTree, list[Element]]:
    """The window's name is looked up at each attempt, since the focus may be moving."""
    end = time.monotonic() + wait_timeout(context, SELECTOR_TIMEOUT)

    async def attempt() -> tuple[WindowTree, list[Element]]:
        while True:
            window = await targets.wait_for_window(context, window_name, end - time.monotonic(), to_read)
            # A window that has just opened may have no tree yet, and its application's other trees then fit it equally.
            with suppress_codes(*[Code.AMBIGUOUS] * (time.monotonic() < end - _RETRY_SECONDS)):
                return await search(context, selector, await WindowTree.read(context, window))
            await context.sleep(_RETRY_SECONDS)

    tree, found = await attempt()
    if is_decided(found, to_read):
        return tree, found
    sources = change_sources(context, tree.window)
    return await wait_until(context, attempt, lambda now: is_decided(now[1], to_read), end - time.monotonic(), sources)


async def to_ref(context: Context, target: str, window_name: str | None, to_read: bool = False) -> str:
    """The target's ref. A selector waits for one match that can be acted on, and never chooses among several."""
    if targets.is_ref(target):
        return target
    selector = Selector(target)
    tree, found = await _wait_for_matches(context, selector, window_name or "focused", to_read)
    if len(found) == 1:
        return tree.ref(found[0])
    subject = f"`{one_line(clipped(target, 100))}` in {targets.label(tree.window)}"
    if found:
        raise ambiguous(tree, found, subject)
    near = "; ".join(map(tree.line, _near_misses(selector, tree)))
    hint = f"Similar: {near}." if near else tree.why_incomplete(tree.root) or "See `inspect`."
    raise DesktopError(Code.NOT_FOUND, f"No element matches {subject}.", hint)


def _near_misses(selector: Selector, tree: WindowTree) -> list[Element]:
    name = selector.parts[-1].name
    return [element for element in tree.root.walk() if name and replace(name, partial=True).matches(element.name)][:5]


async def for_reading(context: Context, target: str, window_name: str | None) -> tuple[str, Window]:
    ref = await to_ref(context, target, window_name, to_read=True)
    return ref, targets.window_of(context, await context.windows.stack(), ref, to_read=True)


async def for_action(
    context: Context, target: str, window_name: str | None, ready: bool = True
) -> tuple[str, Window, Element]:
    """The ref, the window and the element to act on. If it need not be `ready`, it may be disabled or out of view."""
    ref = await to_ref(context, target, window_name, to_read=not ready)
    stack = await context.windows.stack()
    window = targets.window_of(context, stack, ref)
    targets.require_operable(context, window, stack)
    if not ready:
        return ref, window, await targets.element_to_act_on(context, ref, window, in_view=False)
    # An application often enables a button a moment after the field beside it was filled.
    read, timeout = partial(targets.element_to_act_on, context, ref, window), ENABLING_TIMEOUT if ref == target else 0
    element = await poll_until(context, read, lambda now: "disabled" not in now.states, timeout)
    if "disabled" in element.states:
        message = f"The {element.role} {quoted(element.name)} ({ref}) is disabled."
        raise DesktopError(Code.FAILED, message, "Complete the step that enables it, then try again.")
    return ref, window, element


async def reread(context: Context, element: Element, window: Window, limit: int = 0) -> Element | None:
    """The element as it is now, or None if it is gone."""
    with suppress_codes(Code.TARGET_STALE):
        return await context.accessibility.read(element.handle, window, 0, limit)
    return None
