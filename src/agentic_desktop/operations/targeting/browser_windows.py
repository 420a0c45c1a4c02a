"""The window of an agent's browser: checking that it appears, and keeping agents from operating it.

Its address bar, its dialogs and its developer tools lead to files, cookies and passwords, past the proxy.
"""

from collections.abc import Collection
from contextlib import suppress

from agentic_desktop.model.browser import AGENT_BROWSER_FLAG
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.errors import Code, DesktopError, suppress_codes
from agentic_desktop.operations.context import Context, if_supported
from agentic_desktop.operations.observation.waiting import poll_until, wait_timeout


def refuse(window: Window, stack: list[Window]) -> None:
    """Refuse such a window. A file chooser may be another program's, so a window's parent counts too."""
    parents = (other.pid for other in stack if other.id == window.parent)
    if any(_is_agents_browser(pid) for pid in {window.pid, *parents} if pid):
        raise DesktopError(
            Code.DENIED,
            "That is the window of an agent's browser, which only the user operates.",
            "Use the `browser` commands, or hand the desktop over with `ask`.",
        )


async def before_opening(context: Context, is_running: bool) -> Collection[str] | None:
    """The windows that cannot be this agent's browser's. None where the desktop lists no windows."""
    stack: list[Window] | None = await if_supported(context.windows.stack(), None)
    return None if stack is None else [] if is_running else [window.id for window in stack]


async def require_shown(context: Context, others: Collection[str]) -> None:
    """Fail unless the desktop lists the new window. The browser cannot tell: it works in one that was never drawn."""

    def may_be_it(window: Window) -> bool:
        # A window that is closed to the agent does not say whose it is, and a sandbox has pids of its own.
        is_unknown = window.foreign or context.policy.has_own_desktop
        return is_unknown or bool(window.pid and _is_agents_browser(window.pid))

    async def has_appeared() -> bool:
        with suppress_codes(Code.FAILED, Code.TIMEOUT):  # A stalled desktop may yet show it.
            stack = await context.windows.stack()
            return any(may_be_it(window) for window in stack if window.ordinary and window.id not in others)
        return False

    if not await poll_until(context, has_appeared, bool, wait_timeout(context)):
        message = "The page is open, but the browser's window has not appeared."
        raise DesktopError(Code.FAILED, message, "Close the browser's tabs, and open it again.", "partial")


def _is_agents_browser(pid: int) -> bool:
    import psutil  # Slow to import, and the clients never need it.

    with suppress(psutil.Error):
        return AGENT_BROWSER_FLAG in " ".join(psutil.Process(pid).cmdline()).split()  # Chromium joins its arguments.
    return False
