"""Opening and closing drop-downs, menus and a tree's rows, and choosing a drop-down's option."""

from functools import partial
from typing import Literal

from agentic_desktop.model.elements import Element
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.input.element_target import (
    EFFECT_TIMEOUT,
    OPENING_TIMEOUT,
    ROW_ROLES,
    ElementChanged,
    ElementTarget,
    has_state,
)
from agentic_desktop.operations.input.real_input import has_open_menu
from agentic_desktop.operations.observation.trees import WindowTree
from agentic_desktop.operations.observation.waiting import poll_until
from agentic_desktop.operations.targeting import labels, locator, surfaces, targets

_OPTION_ROLES = {"cell", "listitem", "menuitem", "radio", "row", "tab", "treeitem"}


async def options_of(target: ElementTarget) -> list[Element]:
    return await _options_in(target.context, target.before)


async def _options_in(context: Context, owner: Element) -> list[Element]:
    inside = list((await context.accessibility.subtree(owner.handle)).walk())[1:]
    return [element for element in inside if element.role in _OPTION_ROLES and element.name]


async def _open_options(target: ElementTarget) -> list[Element]:
    """In LibreOffice and in Firefox's own pages, the open list is the window's and not the drop-down's."""
    if options := await options_of(target):
        return options
    menus = surfaces.open_menus((await WindowTree.read(target.context, await target.real.look())).root)
    return await _options_in(target.context, menus[-1]) if menus else []


async def _open(target: ElementTarget) -> None:
    """A click in the middle of a drop-down with a field would only reach that field."""

    async def is_open() -> bool:
        """Unless the drop-down is in a popup itself, any popup is its list."""
        window = await target.real.look()
        if target.in_popup:
            return len(window.popups) > len(target.window.popups)
        return bool(window.popups) or await has_open_menu(target.context, window)

    if await is_open():
        return
    inside = list((await target.context.accessibility.subtree(target.before.handle)).walk())[1:]
    buttons = [each for each in inside if each.role == "combobox" and "hidden" not in each.states]
    await target.real.click(buttons[-1] if buttons else target.before, in_popup=target.in_popup)
    await poll_until(target.context, is_open, bool, OPENING_TIMEOUT)


async def choose(target: ElementTarget, label: str) -> ElementChanged:
    """Choose a drop-down's option."""
    context, real = target.context, target.real
    pick = partial(labels.pick, label_of=lambda element: element.name, wanted=label, where=target.ref)
    options = await options_of(target)
    name = pick(options).name if options else label

    async def by_accessibility() -> None:
        if not options:
            hint = "Use `element expand`, then `mouse click` on the option's `ref`."
            raise DesktopError(Code.UNSUPPORTED, "The drop-down has no options until it is open.", hint)
        await context.accessibility.perform(pick(options).handle, "select")

    async def with_the_focus() -> None:
        await real.bring_forward()
        await real.unless_offered(by_accessibility, by_mouse)

    async def by_mouse() -> None:
        nonlocal name
        await _open(target)
        try:
            option = pick(await poll_until(context, partial(_open_options, target), bool, OPENING_TIMEOUT))
            await real.click(option, in_popup=True)
        except DesktopError as error:
            if error.code in (Code.NOT_FOUND, Code.AMBIGUOUS, Code.TARGET_STALE) and (await real.look()).popups:
                await real.press("Escape")
            raise
        name = option.name

    if (now := await real.reread(target.before, 1000)) and name in (now.value, now.name):
        return target.done(True, now)
    await real.unless_offered(by_accessibility, by_mouse if target.window.focused else with_the_focus)
    return await _confirm_choice(target, name)


async def _confirm_choice(target: ElementTarget, name: str) -> ElementChanged:
    def shows_it(now: Element) -> bool:
        return name in (now.value, now.name)

    if now := await target.wait_for(shows_it, 1000):
        return target.done(True, now)
    if target.real.via == "mouse" and (now := await target.real.reread(target.before, 1000)) and now.value is None:
        return target.done(note="The option was clicked. The drop-down does not say which one it shows.")
    return target.done(True, await target.require("showing that option", shows_it, 1000))


async def opened_a_popup(target: ElementTarget) -> ElementChanged:
    context, was_expanded = target.context, "expanded" in target.before.states

    async def is_open() -> bool:
        window = targets.window_of(context, await context.windows.stack(), target.ref)
        now = await locator.reread(context, target.before, window)
        has_expanded = now is not None and "expanded" in now.states and not was_expanded
        if len(window.popups) > len(target.window.popups) or has_expanded:
            return True
        # Sway lists no popups.
        return not (window.popups or target.in_popup) and await has_open_menu(context, window)

    opened = await poll_until(context, is_open, bool, EFFECT_TIMEOUT)
    return target.done(opened)


async def expand_or_collapse(target: ElementTarget, action: Literal["expand", "collapse"]) -> ElementChanged:
    wanted = action == "expand"

    async def by_input() -> None:
        if target.before.role in ROW_ROLES:
            await target.real.focus(target.before)
            await target.real.press("ArrowRight" if wanted else "ArrowLeft")
            await _follow_row(target, wanted)
        elif wanted or target.before.role not in ("combobox", "menu", "menuitem"):
            await target.by_mouse()
        else:
            await escape(target)

    act = partial(target.perform, action, by_input)
    if wanted and target.before.role == "combobox" and "expanded" not in target.before.states:
        await act()  # Firefox's drop-downs still report `collapsed` when open.
        return await opened_a_popup(target)
    if {"expanded", "collapsed"}.intersection(target.before.states):
        return await target.ensure("expanded" if wanted else "collapsed", has_state("expanded", wanted), act)
    if target.before.role not in ("combobox", "menu"):
        raise DesktopError(Code.UNSUPPORTED, f"{target.ref} has nothing to {action}.", "Use `element click`.")
    if wanted or target.before.role != "menu" or not await target.real.leave_menu_bar():
        await act()
    return target.done(note="The element does not report whether it is open.")


async def _follow_row(target: ElementTarget, expanded: bool) -> None:
    """Qt replaces a tree's rows as one of them opens or closes. The one with the focus is then the target."""
    old = target.before

    async def successor() -> tuple[WindowTree, list[Element]]:
        tree = await WindowTree.read(target.context, target.real.window)
        alike = (each for each in tree.root.walk() if (each.role, each.name) == (old.role, old.name))
        return tree, [each for each in alike if "focused" in each.states and has_state("expanded", expanded)(each)]

    if not await target.wait_for(has_state("expanded", expanded)):
        tree, found = await poll_until(target.context, successor, lambda now: now[1], EFFECT_TIMEOUT)
        if len(found) == 1:
            target.ref, target.before = tree.ref(found[0]), found[0]


async def escape(target: ElementTarget) -> None:
    """Escape goes only to an open menu, since it would otherwise close a dialog."""
    window = await target.real.look()
    if not (window.popups or await has_open_menu(target.context, window)):
        raise DesktopError(Code.NOT_FOUND, f"{targets.label(window)} has no open menu.", "See `inspect`.")
    await (target.real.escape_menus() if window.popups else target.real.press("Escape"))
