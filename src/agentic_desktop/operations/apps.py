import re
from pathlib import PurePath
from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from agentic_desktop.model.applications import entries_for, is_password_manager
from agentic_desktop.model.browser import is_granted, not_granted, origin_of
from agentic_desktop.model.desktop import App, Window
from agentic_desktop.model.errors import Code, DesktopError, suppress_codes
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import clipped, quoted, table
from agentic_desktop.operations import phrases, programs
from agentic_desktop.operations.context import Context, if_supported
from agentic_desktop.operations.declaration import PATHS, Action, Arguments, Effect, Group, Operation, invalid
from agentic_desktop.operations.execution.launching import Launch, belongs_to
from agentic_desktop.operations.input.files import approved_path
from agentic_desktop.operations.paging import Offset, Paged, how_many_fit, page
from agentic_desktop.operations.results import Acted, WindowInfo, verified_if
from agentic_desktop.operations.targeting import targets
from agentic_desktop.operations.windows import Closed, await_closing

AppName = Annotated[str, Meta(min_length=1, max_length=200, description="Its name or id, such as `mousepad`.")]
_WEB = re.compile(r"(https?://[^\s/]|mailto:)\S*", re.IGNORECASE)
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+:", re.IGNORECASE)


class AppInfo(Struct):
    id: str
    name: str
    # It is running if it has any.
    windows: list[str]


class AppList(Paged):
    apps: list[AppInfo]

    def __str__(self) -> str:
        rows = table(("id", "name", "windows"), ((a.id, a.name, " ".join(a.windows)) for a in self.apps), "None.")
        return rows + self.rest


class ListApps(Arguments, kw_only=True):
    """List the applications, running ones first with their windows."""

    PHRASE = "List your applications"

    running: Annotated[bool, Meta(description="Only those that have a window.")] = False
    name: Annotated[str, Meta(max_length=200, description="Part of the name or id.")] | None = None
    offset: Offset = 0

    async def run(self, context: Context) -> AppList:
        installed = await context.apps.installed()
        windows = targets.listed_in(context, await context.windows.stack())
        unknown = {w.app: App(w.app, w.app) for w in windows if not any(belongs_to(w, app) for app in installed)}
        owners = {window.id: entries_for(window.app, [*installed, *unknown.values()])[0] for window in windows}
        apps = [
            AppInfo(app.id, clipped(app.name, 80), [window for window, owner in owners.items() if owner == app])
            for app in (*installed, *unknown.values())
            if any((self.name or "").casefold() in name for name in app.names)
        ]
        apps = sorted((a for a in apps if a.windows or not self.running), key=lambda a: (not a.windows, a.id.lower()))
        apps, extent = page(apps, self.offset, how_many_fit(apps[self.offset :]))
        return AppList(apps, **extent)


class Launched(Acted, kw_only=True):
    app: str
    pid: int | None
    window: WindowInfo | None
    # It opened no window, and `window` is one that it had.
    already_running: bool = False

    def __str__(self) -> str:
        if self.already_running and self.window:
            return f"{self.app} was already running, in window {self.window.id}."
        return f"Launched {self.app or 'it'}" + (f" in window {self.window.id}." if self.window else ".")


class LaunchApp(Action):
    """Start an installed application, and wait for its window.

    It takes no command line.
    """

    PHRASE = "Start {app:an application}"

    app: AppName

    async def run(self, context: Context) -> Launched:
        app, before = _find(await context.apps.installed(), self.app), await context.windows.stack()
        context.note_app(app.id)
        context.note_control(phrases.quote(app.name))
        return await _outcome(context, Launch(context, app, await context.apps.launch(app.id), before))


class OpenInApp(Action):
    """Open a web or mailto address, or a file, in `app` or the default application. The user may be asked."""

    PHRASE = "Open {target:a file or an address}"

    target: Annotated[
        str, Meta(min_length=1, max_length=4000, description="A URL or an absolute path.", extra_json_schema=PATHS)
    ]
    app: AppName | None = None

    async def run(self, context: Context) -> Launched:
        target, file = self.target, None
        app = _find(await context.apps.installed(), self.app) if self.app else None
        if not _WEB.fullmatch(target) or not target.isprintable():
            if _SCHEME.match(target):
                raise invalid(f"{quoted(target)} cannot be opened.", "Give an http, https or mailto URL, or a path.")
            target = await approved_path(context, target, app)
            file = PurePath(target).name
        elif context.policy.has_own_desktop:
            _require_reachable(context, target)
        usual: list[App] = [] if app else await if_supported(context.apps.usual_for(target), [])
        before = await context.windows.stack()
        pid = await context.apps.open(target, app.id if app else None)
        launch = Launch(context, app or next(iter(usual), None), pid, before, file)
        opened = await _outcome(context, launch)
        if opened.already_running and not (file and opened.window and file in opened.window.title):
            opened.verification, opened.note = "unverified", "The application was running, and no window has changed."
        return opened


def _require_reachable(context: Context, url: str) -> None:
    """A browser would only blame its proxy."""
    is_outside = origin_of(url) and urlsplit(url).hostname not in ("localhost", "127.0.0.1", "::1")
    if is_outside and not (is_granted(url, context.policy.origins) or Permission.NETWORK in context.policy.unasked):
        raise not_granted(url)


async def _outcome(context: Context, launch: Launch) -> Launched:
    app, window, note = launch.app, await launch.new_window(), None
    earlier = [] if window or launch.is_starting else launch.earlier_windows(await context.windows.stack())
    if earlier:
        window = await _brought_forward(context, earlier[0])
    if window:
        context.note_app(window.app)
        context.action_target.window = window.id
        if app is None and not await launch.is_its(window):
            note = "This window opened next, but may be unrelated."
    elif launch.is_starting:
        note = "The application still shows its splash screen. Use `wait window`."
    else:
        note = "The application was started, but has shown no new window yet."
    return Launched(
        app=app.id if app else window.app if window else "",
        pid=window.pid if window else launch.pid,
        window=WindowInfo.of(window) if window else None,
        already_running=bool(earlier),
        verification=verified_if(note is None),
        note=note,
    )


async def _brought_forward(context: Context, window: Window) -> Window:
    """The window with the focus, if this agent may give it that."""
    if not window.focused and context.allows(Permission.WINDOWS):
        with suppress_codes(Code.DENIED, Code.FAILED):
            stack = await targets.give_focus(context, await targets.operable_window(context, window.id))
            return targets.find_window(context, stack, window.id)
    return window


class CloseApp(Action):
    """Close all of an application's windows. The desktop's and the system's own programs cannot be ended."""

    PHRASE = "Close every window of"

    app: AppName
    force: Annotated[bool, Meta(description="End its processes at once, losing unsaved work.")] = False

    async def run(self, context: Context) -> Closed:
        stack = await context.windows.stack()
        windows = targets.windows_named(stack, f"app:{self.app}")
        if not windows:
            app = _find(await context.apps.installed(), self.app)
            windows = [window for window in stack if window.ordinary and belongs_to(window, app)]
        similar = sorted({w.app for w in targets.listed_in(context, stack) if self.app.casefold() in w.app.casefold()})
        if similar and not windows:
            message = f"No window is of {quoted(self.app)}, but some have a name like it."
            raise DesktopError(Code.AMBIGUOUS, message, f"Close each of: {', '.join(similar[:10])}.")
        context.require(Permission.WINDOWS)
        for window in windows:
            context.note_app(window.app)
            targets.require_operable(context, window, stack)
        if not self.force:
            for window in [window for window in windows if window.kind == "normal"] or windows:
                await context.windows.close(window.id)
        for pid in {window.pid for window in windows if window.pid and self.force}:
            if targets.runs_under(context, pid):
                hint = "Ask the user to do this."
                raise DesktopError(Code.DENIED, "This agent runs under that program, so it may not end it.", hint)
            await context.apps.kill(pid)
        return await await_closing(context, windows, stack)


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
    usual = targets.NEVER_LISTED if is_password_manager(name) else "See `apps list`."
    hint = f"Similar: {', '.join(similar[:10])}." if similar else usual
    raise DesktopError(Code.NOT_FOUND, f"This agent has no installed application called {quoted(name)}.", hint)


class Apps(Group):
    """Installed and running applications."""

    list = Operation(ListApps, Effect.READ, *targets.SEES_WINDOWS)
    launch = Operation(LaunchApp, Effect.CHANGE, Permission.LAUNCH, positional="app", default_action=True)
    open = Operation(OpenInApp, Effect.CHANGE, Permission.LAUNCH, positional="target")
    close = Operation(CloseApp, Effect.CHANGE, Permission.LAUNCH, positional="app")
    run = Operation(programs.RunProgram, Effect.CHANGE, Permission.RUN, positional="argv")
    output = Operation(programs.ReadOutput, Effect.READ, Permission.RUN, positional="pid")
    kill = Operation(programs.KillProgram, Effect.CHANGE, Permission.RUN, positional="pid")
