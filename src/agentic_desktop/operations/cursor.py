from typing import Annotated

from msgspec import Meta

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import Permission
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Acted, Action, Effect, Group, Operation
from agentic_desktop.operations.element import OnElement
from agentic_desktop.operations.support import locating, targets


class Shown(Acted, kw_only=True):
    def __str__(self) -> str:
        return "Done."


class ShowCursor(Action, kw_only=True):
    """Show a cursor with this agent's name where it acts."""

    PHRASE = "Show its cursor"

    async def run(self, context: Context) -> Shown:
        await context.overlay.clear(context.agent)  # This fails where nothing can be drawn.
        context.memory.shows_cursor = True
        return Shown()


class HideCursor(Action, kw_only=True):
    """Remove the cursor and the highlight."""

    PHRASE = "Hide its cursor"

    async def run(self, context: Context) -> Shown:
        context.memory.shows_cursor = False
        await context.overlay.clear(context.agent)
        return Shown()


class Highlight(OnElement):
    """Draw a frame around an element."""

    PHRASE = "Draw a frame around {ref:a control}"

    duration: Annotated[float, Meta(gt=0, le=60, description="For how many seconds.")] = 3

    async def run(self, context: Context) -> Shown:
        ref = await locating.to_ref(context, self.ref, self.window, to_read=True)
        window = targets.window_of(context, await context.windows.stack(), ref)
        box = (await targets.element_to_act_on(context, ref, window)).bounds
        if box and not context.memory.seen(ref).in_popup:
            box = box.overlap(window.frame)
        if box is None or not window.visible:
            raise DesktopError(Code.TARGET_STALE, f"{ref} has no place on the screen.", "Use `element scroll` first.")
        await context.overlay.frame(context.agent, box, self.duration)
        return Shown()


class Cursor(Group):
    """Showing the human where this agent works. The drawings take no input and no focus."""

    show = Operation(ShowCursor, Effect.CHANGE, Permission.ELEMENTS)
    hide = Operation(HideCursor, Effect.CHANGE, Permission.ELEMENTS)
    highlight = Operation(Highlight, Effect.CHANGE, Permission.ELEMENTS, positional="ref")
