"""What an action reports beside its own result, so that one step is one call."""

import itertools
import time
from collections.abc import Awaitable, Callable, Collection
from functools import partial

from agentic_desktop.model.desktop import Encoding, Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import Permission
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.observation.trees import WindowTree
from agentic_desktop.operations.observation.waiting import ChangeListener, change_sources, wait_timeout
from agentic_desktop.operations.results import Observed
from agentic_desktop.operations.targeting import targets
from agentic_desktop.operations.targeting.screenshots import CaptureTarget, default_size

NEEDS = {"changes": Permission.ACCESSIBILITY, "screenshot": Permission.SCREEN}
# How long an effect may take to begin, and how long without events means that it has ended.
EFFECT_SECONDS, QUIET_SECONDS = 1.5, 0.06
# Longer than GTK 4's animation of a press, after which it acts.
STILL_SECONDS = 0.3
FindWindow = Callable[[], Awaitable[Window | None]]


async def open_windows(context: Context) -> set[str]:
    """The ids of the open windows. An agent's first reading of them also notes them as known."""
    return {window.id for window in await context.windows.stack() if window.ordinary}


def _new_in(context: Context, stack: list[Window], known: Collection[str]) -> list[Window]:
    return [window for window in targets.listed_in(context, stack) if window.id not in known]


async def let_effect_begin(context: Context) -> None:
    """A model that read the state from before its action, as a batch's next step would, might repeat the action."""
    if context.is_for_model and (left := context.view.unseen_action_at + STILL_SECONDS - time.monotonic()) > 0:
        await context.sleep(left)


async def observe(context: Context, what: str, earlier: set[str]) -> Observed:
    """The changes or a screenshot. The action has happened, so an error here becomes a `problem`, not its failure."""
    find_window = partial(_window_to_observe, context, context.action_target.window, earlier)
    try:
        return await (_changes if what == "changes" else _screenshot)(context, find_window)
    except DesktopError as error:
        if error.code == Code.DISABLED:
            raise
        return Observed(problem=error.message)


async def _window_to_observe(context: Context, target: str | None, earlier: set[str]) -> Window | None:
    """A window that has just opened, else the one acted on, else the one that has the focus."""
    stack = await context.windows.stack()
    shown = [w for w in stack if w.visible and (targets.is_listed(context, w) or w.kind in ("launcher", "menu"))]
    candidates = _new_in(context, shown, earlier), (w for w in shown if w.id == target), (w for w in shown if w.focused)
    return next(itertools.chain(*candidates), None)


async def _changes(context: Context, find_window: FindWindow) -> Observed:
    end = time.monotonic() + wait_timeout(context, EFFECT_SECONDS)
    baselines: dict[str, dict[str, str] | None] = {}
    while True:
        window = await find_window()
        listener = await ChangeListener.start(context, change_sources(context, window))
        tree = before = None
        if window:
            before = baselines.setdefault(window.id, context.view.outline(window.id))
            tree = await WindowTree.if_open(context, window)
        began = tree is not None and (before is None or tree.differs_from(before))
        left = end - time.monotonic()
        if left <= 0 or (not await listener.wait(QUIET_SECONDS if began else left) and began):
            break
    if tree is None:
        return Observed(
            problem=f"{targets.label(window)} has no accessibility tree." if window else "No window is left."
        )
    tree.remember()
    changes = tree.render(tree.root)[0] if before is None else tree.changes_since(before)
    return Observed(window=tree.window.id, changes=changes)


async def _screenshot(context: Context, find_window: FindWindow) -> Observed:
    async def resolve() -> CaptureTarget:
        window = await find_window()
        return await CaptureTarget.resolve(context, None, window.id if window else None)

    await (await resolve()).until_still(STILL_SECONDS, wait_timeout(context, EFFECT_SECONDS))
    target = await resolve()
    encoding = Encoding("jpeg", default_size(context, target.area))
    screenshot = target.register(await target.capture(encoding), encoding)
    return Observed(window=screenshot.window, screenshot=screenshot)
