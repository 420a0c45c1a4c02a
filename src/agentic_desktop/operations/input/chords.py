"""Key combinations that an agent may not press."""

from agentic_desktop.model.applications import CLIPBOARD_HISTORY
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.keys import (
    EMERGENCY_SHORTCUT,
    PLAYER_KEYS,
    VOLUME_KEYS,
    Key,
    ends_the_session,
    includes,
    is_plain,
    may_press,
    parse_chord,
)
from agentic_desktop.model.policies import Permission
from agentic_desktop.operations.context import Context, if_supported
from agentic_desktop.system import FACTS

# Windows' panel takes keys without having the focus, and its emoji are one tab away from what was copied.
HISTORY_CHORDS = [parse_chord(shortcut) for shortcut in FACTS.clipboard_history_shortcuts]


def require_allowed(context: Context, together: list[Key]) -> None:
    for shortcut in (EMERGENCY_SHORTCUT, context.config.emergency_shortcut, context.config.resume_shortcut):
        if includes(together, shortcut):
            hint = "Use another shortcut."
            raise DesktopError(Code.DENIED, f"{shortcut} is reserved for the user, to stop or resume agents.", hint)
    if CLIPBOARD_HISTORY not in context.policy.opened and any(may_press(together, each) for each in HISTORY_CHORDS):
        message = "That shortcut opens the clipboard's history, which is closed to this agent."
        raise DesktopError(Code.DENIED, message, "Use `keyboard type`.")
    if ends_the_session(together):
        context.require(Permission.SESSION)
    if any(key.name in VOLUME_KEYS for key in together):
        context.require(Permission.SETTINGS)
    if any(key.name in PLAYER_KEYS for key in together) and not _operates_every_player(context):
        message = "The desktop chooses which player gets that key, and this agent may not operate every application."
        raise DesktopError(Code.DENIED, message, "Use `media list`, then `media play` or another of its commands.")


def _operates_every_player(context: Context) -> bool:
    policy = context.policy
    is_limited = policy.apps or context.config.closed_apps
    return not is_limited and {policy.usual_access, *policy.levels.values()} == {"operate"}


async def require_allowed_here(context: Context, together: list[Key]) -> None:
    """Like `require_allowed`, and also checks the desktop's own session shortcuts. Plain keys are not looked up."""
    require_allowed(context, together)
    if is_plain(together) or context.allows(Permission.SESSION):
        return
    if any(may_press(together, chord) for chord in await if_supported(context.settings.session_shortcuts(), [])):
        context.require(Permission.SESSION)
