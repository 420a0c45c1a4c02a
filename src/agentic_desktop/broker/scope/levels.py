"""An agent's level in each application, and in each window."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from agentic_desktop.broker.scope.applications import Source
from agentic_desktop.model.applications import Application
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.documents import shows_secrets
from agentic_desktop.model.policies import Access, Policy, strictest


@dataclass(frozen=True)
class Levels:
    policy: Policy
    confirmed: frozenset[str]
    # The user's list, which wins over every grant.
    closed: tuple[str, ...]
    # Whether a window may show the live view of another agent's desktop.
    shows_own_desktop: Callable[[Window], bool] = lambda _: False

    def of(self, app: Application) -> Access:
        return self.policy.access_to(app, self.confirmed) if app.names.isdisjoint(self.closed) else "none"

    def allowing(self, app: Application) -> "Levels":
        policy = replace(self.policy, levels=self.policy.levels | {app.id: "operate"})
        return Levels(policy, self.confirmed, self.closed, self.shows_own_desktop)

    def has_own_rule(self, app: Application) -> bool:
        return app.keeps_secrets or not app.names.isdisjoint((*self.closed, *self.policy.levels))

    @property
    def withholds_any(self) -> bool:
        """Whether some application, other than a password manager, may not be operated even after asking."""
        return bool(
            self.closed
            or self.policy.is_confined
            or {"none", "see"} & {*self.policy.levels.values(), self.policy.other_apps}
        )


@dataclass(frozen=True)
class ScopedWindow:
    """A window as it really is, the application that it counts as, and the agent's level there."""

    window: Window
    app: Application
    access: Access
    # A panel, a launcher, a switcher or the like, which can show other windows' titles and previews.
    of_shell: bool = False

    @property
    def is_closed(self) -> bool:
        return self.access == "none"

    def for_agent(self, control_pid: int | None) -> Window:
        """The window as the agent may see it. A closed one keeps only its place, since it may cover another."""
        window = self.window
        if not self.is_closed:
            return replace(window, app_names=(self.app.id, self.app.label.casefold()))
        is_the_users = window.protected or (window.pid is not None and window.pid == control_pid)
        blank = replace(window, title="", app="", pid=None, parent=None, workspace=None, senders=())
        return replace(blank, foreign=not is_the_users, protected=True, readable=False)


def sources_in(stack: list[Window]) -> list[Source]:
    return [source for w in stack for source in ((w.app, w.pid), *((sender, None) for sender in w.senders))]


def with_levels(stack: list[Window], apps: Mapping[Source, Application], levels: Levels) -> dict[str, ScopedWindow]:
    """By id, topmost first. A dialog, even a portal's, counts as its parent's, and a menu as its program's."""
    by_id = {window.id: window for window in stack}
    shells = {(window.app, window.pid) for window in stack if window.kind in ("panel", "desktop")}
    # By process, its likeliest main window: of an installed application, else with the focus, else the topmost.
    ranked = sorted(enumerate(stack), key=lambda at: (apps[at[1].app, at[1].pid].is_installed, at[1].focused, -at[0]))
    hosts = {window.pid: window for _, window in ranked if window.ordinary and window.pid and window.app}

    def scoped(window: Window, descendants: tuple[str, ...]) -> ScopedWindow:
        app = apps[window.app, window.pid]
        is_menu = window.kind in ("popup", "tooltip") and (window.app, window.pid) not in shells
        host = hosts.get(window.pid or 0)
        # Not every dialog names its parent, and LibreOffice's have a class of their own.
        is_stray = not window.app or (host and not app.is_installed and apps[host.app, host.pid].is_installed)
        owner = by_id.get(window.parent or "") or (host if is_menu or is_stray else None)
        if owner and (window.ordinary or is_menu) and owner.id not in (window.id, *descendants):
            above = scoped(owner, (*descendants, window.id))
            app, access = above.app, strictest(above.access, levels.of(app) if levels.has_own_rule(app) else "operate")
            of_shell = above.of_shell and not window.ordinary
        else:
            access, of_shell = levels.of(app), not window.ordinary and window.kind != "desktop"
        shown = [apps[sender, None] for sender in window.senders]
        if host and window.kind == "panel":  # The menu bar of macOS is that of the application in front.
            shown.append(apps[host.app, host.pid])
        # A terminal's title is its folder, and whoever operates one can read any file.
        has_secrets = shows_secrets(window.title) and not (app.runs_commands and access == "operate")
        if has_secrets or levels.shows_own_desktop(window) or any(levels.of(other) == "none" for other in shown):
            access = "none"
        if not window.ordinary and (of_shell or window.kind == "desktop"):
            app = replace(app, runs_commands=True)
        return ScopedWindow(window, app, access, of_shell)

    return {window.id: scoped(window, ()) for window in stack}
