"""Acting on a page's element, once.

The wait for the element is a trial that does nothing, so a failure there has delivered nothing. Playwright gives up
an action whose task is cancelled.
"""

from contextlib import suppress
from functools import partial

from playwright import async_api as playwright

from agentic_desktop.connectors.browser.tab import HaltedError, OpenTab
from agentic_desktop.model.browser import Gesture
from agentic_desktop.model.errors import Code, DesktopError

_READY_MS, ACTING_MS = 5000, 2000


async def ready(tab: OpenTab, handle: str, for_pointer: bool = True) -> playwright.Locator:
    element = await tab.element(handle)
    await tab.unless_halted(tab.page.bring_to_front)  # Behind its own popup, a page draws no frames.
    try:
        trial = partial(element.hover, trial=True) if for_pointer else element.scroll_into_view_if_needed
        await tab.unless_halted(partial(trial, timeout=_READY_MS))
    except playwright.TimeoutError:
        raise _unready() from None
    return element


async def perform(tab: OpenTab, handle: str | None, gesture: Gesture, text: str) -> bool:
    element = await ready(tab, handle, gesture in ("click", "hover", "check", "uncheck")) if handle else None
    if tab.dialog:
        raise HaltedError
    with suppress(HaltedError):  # It has opened a dialog.
        return await tab.unless_halted(partial(_perform, tab, element, gesture, text))
    return False


async def _perform(tab: OpenTab, element: playwright.Locator | None, gesture: Gesture, text: str) -> bool:
    if element is None:
        await tab.page.keyboard.press(text)
    elif gesture == "fill":
        return await _fill(tab, element, text)
    elif gesture == "select":
        return await _select(element, text)
    elif gesture in ("check", "uncheck"):
        return await _check(element, gesture == "check")
    elif gesture == "press":
        await element.focus(timeout=ACTING_MS)
        await tab.page.keyboard.press(text)
    elif gesture == "hover":
        await element.hover(timeout=ACTING_MS)
    else:
        await click(element)
    return False


async def click(element: playwright.Locator) -> None:
    for _ in range(_READY_MS // ACTING_MS + 1):
        try:
            return await element.click(timeout=ACTING_MS, no_wait_after=True)
        except playwright.TimeoutError as error:
            if "performing click action" in error.message:  # Its log says whether it got that far.
                raise
    raise _unready()


def _unready() -> DesktopError:
    hint = "Close what covers it, or use `browser screenshot` to see why."
    return DesktopError(Code.FAILED, "The element is covered, hidden or moving.", hint)


def _not_taken(what: str) -> DesktopError:
    return DesktopError(Code.FAILED, f"{what}: the page changed or refused it.", "Look at the page.", "complete")


async def _check(box: playwright.Locator, wanted: bool) -> bool:
    try:
        is_checked = await box.is_checked(timeout=ACTING_MS)
    except playwright.Error:
        raise DesktopError(Code.UNSUPPORTED, "That element cannot be checked.", "Use `browser click`.") from None
    if is_checked == wanted:
        return True
    await click(box)
    with suppress(playwright.Error):  # The page may have moved on.
        if await box.is_checked(timeout=ACTING_MS) != wanted:
            raise _not_taken("The box is as it was")
        return True
    return False


async def text_of(element: playwright.Locator) -> str:
    try:
        return await element.input_value(timeout=ACTING_MS)
    except playwright.TimeoutError:
        raise
    except playwright.Error:  # It is no field.
        return await element.inner_text(timeout=ACTING_MS)


async def _fill(tab: OpenTab, field: playwright.Locator, text: str) -> bool:
    try:
        is_editable = await field.is_editable(timeout=ACTING_MS)
    except playwright.Error:
        is_editable = False
    if not is_editable:
        raise DesktopError(Code.UNSUPPORTED, "That element takes no text.", "Choose a field that is not read-only.")
    await field.fill(text, timeout=ACTING_MS)
    with suppress(playwright.Error):  # The page may have moved on.
        if await tab.is_password(field):
            return False
        if (held := await text_of(field)).split() != text.split():  # An editor may lay out the spaces its own way.
            raise _not_taken("The field holds other text")
        return held == text
    return False


async def _select(field: playwright.Locator, label: str) -> bool:
    try:
        chosen = await field.select_option(label=label, timeout=ACTING_MS)
    except playwright.Error as error:
        if "not a <select>" not in error.message:
            raise
        raise DesktopError(Code.UNSUPPORTED, "The page draws that list itself.", "Click the option.") from None
    with suppress(playwright.Error):
        return [await field.input_value(timeout=ACTING_MS)] == chosen
    return False
