"""Keys that an agent may not have down together."""

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.keys import EMERGENCY_SHORTCUT, Key, ends_the_session, includes, is_plain, may_press
from agentic_desktop.model.policies import Permission
from agentic_desktop.operations.context import Context


def require_allowed(context: Context, together: list[Key]) -> None:
    for shortcut in (EMERGENCY_SHORTCUT, context.config.emergency_shortcut, context.config.resume_shortcut):
        if includes(together, shortcut):
            raise DesktopError(Code.DENIED, f"{shortcut} is the human's, to stop or resume agents.", "Use another.")
    if ends_the_session(together):
        context.require(Permission.SESSION)


async def require_allowed_here(context: Context, together: list[Key]) -> None:
    """Also by what this desktop has bound. Plain keys are not looked up."""
    require_allowed(context, together)
    if is_plain(together) or context.allows(Permission.SESSION):
        return
    try:
        bound = await context.settings.session_shortcuts()
    except DesktopError as error:
        if error.code != Code.UNSUPPORTED:
            raise
        return
    if any(may_press(together, chord) for chord in bound):
        context.require(Permission.SESSION)
