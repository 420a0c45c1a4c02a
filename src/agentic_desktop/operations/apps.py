from typing import Annotated

from msgspec import Meta

from agentic_desktop.model.desktop import App, Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import quoted
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Acted, Action, Effect, Group, Operation, verified_if
from agentic_desktop.operations.support import targets
from agentic_desktop.operations.support.waiting import settled
from agentic_desktop.operations.windows import WindowInfo

WINDOW_PATIENCE = 20.0


class Launched(Acted, kw_only=True):
    app: str
    pid: int | None
    window: WindowInfo | None

    def __str__(self) -> str:
        return f"Launched {self.app}" + (f" in window {self.window.id}." if self.window else ".")


class LaunchApp(Action):
    """Start an installed application, and wait for its window.

    It takes no command line: only what the desktop's own launcher lists can be started.
    """

    app: Annotated[str, Meta(min_length=1, max_length=200, description="Its name or id, such as `mousepad`.")]

    async def run(self, context: Context) -> Launched:
        app = _find(await context.apps.installed(), self.app)
        context.addresses(app.id)
        before = {window.id: window for window in await context.windows.stack()}
        pid = await context.apps.launch(app.id)

        async def its_window() -> Window | None:
            for window in await context.windows.stack():
                ours = (pid is not None and window.pid == pid) or window.app.casefold() in app.names
                # An application that was running already may only bring its window forward.
                arrived = window.id not in before or (window.focused and not before[window.id].focused)
                if ours and arrived and window.visible and targets.is_listed(context, window):
                    return window
            return None

        window = await settled(context, its_window, bool, min(WINDOW_PATIENCE, self.timeout * 0.8))
        return Launched(
            app=app.id,
            pid=window.pid if window else pid,
            window=WindowInfo.of(window) if window else None,
            verification=verified_if(window is not None),
            note=None if window else "It was started, but has shown no new window yet.",
        )


def _find(installed: list[App], name: str) -> App:
    wanted = name.strip().casefold().removesuffix(".desktop")
    matches = (
        [app for app in installed if wanted == app.id.casefold()]
        or [app for app in installed if wanted == app.name.casefold()]
        or [app for app in installed if wanted in app.names]
    )
    if len(matches) == 1:
        return matches[0]
    if matches:
        ids = ", ".join(app.id for app in matches[:10])
        raise DesktopError(Code.AMBIGUOUS, f"Several applications are called {quoted(name)}.", f"Use an id: {ids}.")
    similar = [app.id for app in installed if any(wanted in known for known in app.names)]
    raise DesktopError(
        Code.NOT_FOUND,
        f"No installed application is called {quoted(name)}.",
        f"Similar: {', '.join(similar[:10])}." if similar else "Use the name that the desktop's launcher shows.",
    )


class Apps(Group):
    """Installed applications."""

    launch = Operation(LaunchApp, Effect.CHANGE, Permission.LAUNCH, positional="app")
