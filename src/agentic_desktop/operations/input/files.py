"""Files that an agent hands to an application."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import PurePath

from agentic_desktop.model.desktop import App, Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.files import PATH_START, Folders, require_plain
from agentic_desktop.model.locations import OWN_HOME
from agentic_desktop.model.text import quoted
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import invalid


async def granted_path(context: Context, path: str) -> str:
    """The file's real path, if that is in a granted folder. No link or `..` can lead out of one.

    On the agent's own desktop any path will do, since the sandbox has no other files of the user's.
    """
    if context.policy.has_own_desktop:
        _require_absolute(path)
        return await context.apps.locate(path)
    return await _real_path(context, context.policy.folders, path)


async def approved_path(context: Context, path: str, app: App | None) -> str:
    """Like `granted_path`, but the user is asked about any other file that is in no protected or hidden place."""
    return await _approved(context, path, lambda real: context.approve_opening(path, real, app))


async def new_path(context: Context, path: str, window: Window) -> str:
    """Like `approved_path`, for a file that the window's document is to be saved as."""
    real = await _approved(context, path, lambda real: context.approve_saving(path, real, window))
    if is_temporary(context, real):
        hint = f"Save it in a granted folder, or in {OWN_HOME}."
        raise DesktopError(Code.DENIED, f"{quoted(path, 200)} would be lost when this agent's desktop closes.", hint)
    return real


def is_temporary(context: Context, real: str) -> bool:
    """Whether a file there goes with the agent's own desktop."""
    lasting = (OWN_HOME, *context.policy.folders)
    return context.policy.has_own_desktop and not any(map(PurePath(real).is_relative_to, lasting))


async def _approved(context: Context, path: str, approve: Callable[[str], Awaitable[None]]) -> str:
    try:
        return await granted_path(context, path)
    except DesktopError as error:
        if error.code != Code.DENIED or context.policy.has_own_desktop or await context.files.is_withheld(path):
            raise
    anywhere, real = (PurePath(path).anchor,), path
    with suppress(DesktopError):  # Until the user allows it, no reply may depend on where a link leads.
        real = await _real_path(context, anywhere, path)
    await approve(real)
    if await _real_path(context, anywhere, path) != real:
        raise DesktopError(Code.TARGET_STALE, "That path no longer leads to the approved file.", "Call again.")
    return real


async def _real_path(context: Context, folders: Folders, path: str) -> str:
    _require_absolute(path)
    stored = await context.files.stored_path(folders, path)  # A refusal must not say where a link leads.
    real = await context.apps.locate(stored)
    await context.files.require_within(folders, real)
    return real


def _require_absolute(path: str) -> None:
    if "\0" in path or not PurePath(path).is_absolute():
        raise invalid(f"{quoted(path, 200)} is not an absolute path.", f"Start it with {PATH_START}.")
    require_plain(PurePath(path))
