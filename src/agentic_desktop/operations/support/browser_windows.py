"""The window of an agent's browser is for the human.

Its address bar, its dialogs and its developer tools lead to files, cookies and passwords, past the proxy.
"""

from contextlib import suppress

from agentic_desktop.model.browser import AGENTS_SWITCH
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.errors import Code, DesktopError


def refuse(window: Window, stack: list[Window]) -> None:
    """A file chooser may be another program's, so a window's parent counts too."""
    parents = (other.pid for other in stack if other.id == window.parent)
    if any(_is_agents_browser(pid) for pid in {window.pid, *parents} if pid):
        raise DesktopError(
            Code.DENIED,
            "That is the window of an agent's browser, which only the human operates.",
            "Use the `browser` commands, or hand the desktop over with `ask`.",
        )


def _is_agents_browser(pid: int) -> bool:
    import psutil  # Slow to import, and the clients never need it.

    with suppress(psutil.Error):
        return AGENTS_SWITCH in " ".join(psutil.Process(pid).cmdline()).split()  # Chromium joins its arguments.
    return False
