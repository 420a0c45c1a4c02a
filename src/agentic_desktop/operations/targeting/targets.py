"""Finding the window, display or element that a call names, and refusing those that are never a target."""

import re
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from agentic_desktop.model.applications import is_password_manager
from agentic_desktop.model.desktop import Display, Window, Workspace
from agentic_desktop.model.elements import Element
from agentic_desktop.model.errors import Code, DesktopError, suppress_codes
from agentic_desktop.model.geometry import Rect
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import clipped, quoted
from agentic_desktop.operations import phrases
from agentic_desktop.operations.agent_view import ref_changed
from agentic_desktop.operations.context import Context, belongs_to_control, closed_to_agent, protected_target
from agentic_desktop.operations.declaration import NO_MCP_HELP, Action
from agentic_desktop.operations.observation.waiting import poll_until, wait_until
from agentic_desktop.operations.targeting import browser_windows

WINDOW_HELP = "A window: its id, `focused`, `app:NAME` or `title:TEXT`."
WindowName = Annotated[str, Meta(min_length=1, max_length=500, description=WINDOW_HELP, extra=NO_MCP_HELP)]
_TARGET_HELP = 'A ref, or a selector: `button "Save"`.'
Target = Annotated[str, Meta(min_length=1, max_length=1000, description=_TARGET_HELP, extra=NO_MCP_HELP)]
_SELECTOR_WINDOW_HELP = "The window that a selector searches. By default, the focused one."
SelectorWindow = Annotated[WindowName, Meta(description=_SELECTOR_WINDOW_HELP, extra=NO_MCP_HELP)]
DisplayName = Annotated[str, Meta(max_length=100, description="Its id, or `primary`.")]
WorkspaceName = Annotated[str, Meta(min_length=1, max_length=200, description="A workspace's name or number.")]
Focus = Annotated[bool, Meta(description="Focus the window first.")]

FOCUS_TIMEOUT = 2.0
# Any one of these lets an agent list windows.
SEES_WINDOWS = (Permission.SCREEN, Permission.ACCESSIBILITY, Permission.WINDOWS)
# For a name that sounds like a password manager's, whether or not there is one.
NEVER_LISTED = "Password managers are closed to agents, and never listed. Use `ask` with `apps`."


class KeyboardAction(Action, kw_only=True):
    window: WindowName = "focused"
    focus: Focus = False

    async def focused_window(self, context: Context) -> Window:
        window = find_window(context, stack := await context.windows.stack(), self.window)
        require_operable(context, window, stack)
        await require_no_modal_dialog(context, window, stack)
        if window.focused:
            return window
        if not self.focus:
            hint = "Add `focus` to give it."
            raise DesktopError(Code.TARGET_STALE, f"{label(window)} does not have the focus.", hint)
        return find_window(context, await give_focus(context, window), window.id)


async def require_no_modal_dialog(context: Context, window: Window, stack: list[Window]) -> None:
    """Plasma and Sway give the focus to the window under a GTK dialog, and GTK then hands the dialog its keys."""
    if dialog := await modal_dialog_of(context, window, stack):
        message = f"The dialog {label(dialog)} would get the keys that are meant for {label(window)}."
        raise DesktopError(Code.TARGET_STALE, message, f"Answer it first: `inspect` the window {dialog.id}.")


async def modal_dialog_of(context: Context, window: Window, stack: list[Window]) -> Window | None:
    async def is_modal(some: Window) -> bool:
        with suppress_codes(Code.UNSUPPORTED, Code.TARGET_STALE, Code.AMBIGUOUS):
            return (await context.accessibility.snapshot(some, False)).is_modal
        return False

    for other in listed_in(context, stack) if context.allows(Permission.ACCESSIBILITY) else ():
        # With no parent to go by, one modal dialog may as well be over the other.
        if _may_be_dialog_of(other, window) and await is_modal(other) and (other.parent or not await is_modal(window)):
            return other
    return None


def _may_be_dialog_of(other: Window, window: Window) -> bool:
    """Sway names no parents, so there it is a smaller window of the same process."""
    if other.parent or window.parent or not other.visible:
        return other.visible and other.parent == window.id
    is_smaller = other.bounds.width * other.bounds.height < window.bounds.width * window.bounds.height
    return other.pid == window.pid and is_smaller


def label(window: Window) -> str:
    if window.foreign:
        return "another application's window"
    if not window.ordinary:
        return f"a {window.kind} of {quoted(window.app)}"
    return f"{quoted(window.title)} ({window.id})"


def is_listed(context: Context, window: Window) -> bool:
    return window.ordinary and not window.protected and not belongs_to_control(context, window)


def listed_in(context: Context, stack: list[Window]) -> list[Window]:
    return [window for window in stack if is_listed(context, window)]


def is_ref(target: str) -> bool:
    return re.fullmatch(r"[eE]\d{1,12}", target) is not None


def find_window(context: Context, stack: list[Window], name: str, to_read: bool = False) -> Window:
    matches = windows_named(stack, name)
    listed = listed_in(context, matches)
    if len(listed) > 1:
        raise DesktopError(
            Code.AMBIGUOUS,
            f"{len(listed)} windows match {quoted(name)}: {', '.join(map(label, listed[:5]))}.",
            "Name one by its id.",
            windows=[{"id": window.id, "title": clipped(window.title, 80)} for window in listed[:20]],
        )
    if not matches:
        hint = NEVER_LISTED if is_password_manager(name) else window_hint(context, stack, name)
        raise DesktopError(Code.NOT_FOUND, f"No window matches {quoted(name)}.", hint)
    window = (listed or matches)[0]
    if not (to_read and window.readable):
        _refuse_protected(context, window)
    context.note_app(window.app)
    context.action_target.window = window.id
    if context.view.known_windows is not None and name != "focused":
        context.view.known_windows.add(window.id)
    return window


def window_hint(context: Context, stack: list[Window], name: str) -> str:
    """The next step when a window is not found. Its name may only lack a prefix."""
    for prefixed in (f"app:{name}", f"title:{name}"):
        if not windows_named(stack, name) and listed_in(context, windows_named(stack, prefixed)):
            return f"Name it as {quoted(prefixed)}."
    return f"See `windows list`. {WINDOW_HELP}"


async def wait_for_window(context: Context, name: str, timeout: float, to_read: bool = False) -> Window:
    """Wait for exactly one window of that name. It may be about to open, or a second one about to close."""

    def is_one(stack: list[Window]) -> bool:
        matches = windows_named(stack, name)
        return len(listed_in(context, matches) or matches) == 1

    if not is_one(stack := await context.windows.stack()):
        stack = await wait_until(context, context.windows.stack, is_one, timeout)
    return with_popups(find_window(context, stack, name, to_read), stack)


def windows_named(stack: list[Window], name: str) -> list[Window]:
    kind, colon, wanted = (part.strip().casefold() for part in name.partition(":"))
    ordinary = [window for window in stack if window.ordinary]
    if kind == "focused" and not colon:
        return [window for window in stack if window.focused]
    if kind == "app" and wanted:
        by_class = [w for w in ordinary if wanted in (w.app.casefold(), w.app.casefold().rpartition(".")[2])]
        return by_class or [window for window in ordinary if wanted.removesuffix(".desktop") in window.app_names]
    if kind == "title" and wanted:
        exact = [window for window in ordinary if wanted == window.title.casefold()]
        return exact or [window for window in ordinary if wanted in window.title.casefold()]
    return [window for window in stack if window.id.casefold() == name.strip().casefold()]


def _refuse_protected(context: Context, window: Window) -> None:
    if window.foreign:
        raise closed_to_agent()
    if window.protected or belongs_to_control(context, window):
        refusal = protected_target()
        if window.id in ("top-bar", "shell") or (window.kind == "panel" and window.app.endswith("plasmashell")):
            refusal.hint = "`surfaces open` opens its `clock`, `volume` or `network` menu."
        raise refusal


def require_no_users_menu(context: Context, stack: list[Window]) -> None:
    if any(
        w.visible and w.kind == "popup" and not w.foreign and (w.protected or belongs_to_control(context, w))
        for w in stack
    ):
        raise DesktopError(
            Code.PAUSED, "The user has the tray's menu, a launcher or a lock screen open.", "Try again shortly."
        )


def require_operable(context: Context, window: Window, stack: list[Window]) -> None:
    """Refuse to act on a protected window, or on the agent's own, where it could answer its own prompts."""
    _refuse_protected(context, window)
    require_no_users_menu(context, stack)
    if not context.policy.has_own_desktop:  # There the sandbox holds the browser too.
        browser_windows.refuse(window, stack)
    owners = {other.pid for other in stack if other.ordinary}
    hosts = {next((pid for pid in lineage if pid in owners), None) for lineage in context.caller_lineages()}
    if window.pid in hosts - {None} and not context.allows(Permission.OWN_WINDOW):
        raise DesktopError(
            Code.DENIED,
            f"This agent runs inside {quoted(window.app)}, so it may not operate that application.",
            "Work in another application. Only the permission `own_window` allows this.",
        )


async def operable_window(context: Context, name: str) -> Window:
    stack = await context.windows.stack()
    window = find_window(context, stack, name)
    require_operable(context, window, stack)
    return window


def runs_under(context: Context, pid: int | None) -> bool:
    return any(pid in lineage for lineage in context.caller_lineages())


async def give_focus(context: Context, window: Window) -> list[Window]:
    """Raise and focus the window, and return the stack once that has happened."""

    def in_front(stack: list[Window]) -> bool:
        return any(other.id == window.id and other.focused and other.visible for other in stack)

    await context.windows.focus(window.id)
    stack = await poll_until(context, context.windows.stack, in_front, FOCUS_TIMEOUT)
    if not in_front(stack):
        holder = next((other for other in stack if other.focused and is_listed(context, other)), None)
        message = f"{label(window)} did not get the focus" + (f": {label(holder)} has it." if holder else ".")
        raise DesktopError(Code.FAILED, message, "A dialog or an open menu may be in the way. See `windows list`.")
    return stack


def find_display(displays: list[Display], name: str) -> Display:
    if name.casefold() == "primary" and displays:
        return next((display for display in displays if display.primary), displays[0])
    for display in displays:
        if display.id.casefold() == name.casefold():
            return display
    known = ", ".join(display.id for display in displays)
    raise DesktopError(Code.NOT_FOUND, f"There is no display {quoted(name)}.", f"Use `primary` or one of: {known}.")


def find_workspace(workspaces: list[Workspace], name: str) -> Workspace:
    """By its name or label. Where none has a number for its name, as on Plasma, also by its place."""
    wanted = name.strip().casefold()
    matches = [w for w in workspaces if w.name.casefold() == wanted]
    matches = matches or [w for w in workspaces if w.label and w.label.casefold() == wanted]
    if not any(workspace.name.isdecimal() for workspace in workspaces):
        matches = matches or [w for place, w in enumerate(workspaces, 1) if str(place) == wanted]
    if len(matches) > 1:
        raise DesktopError(Code.AMBIGUOUS, f"{len(matches)} workspaces are called {quoted(name)}.", "Use its number.")
    if not matches:
        known = ", ".join(quoted(workspace.name) for workspace in workspaces)
        raise DesktopError(Code.NOT_FOUND, f"There is no workspace {quoted(name)}.", f"Use one of: {known}.")
    return matches[0]


def require_shared(displays: list[Display], area: Rect) -> None:
    for display in displays:
        if not display.shared and display.bounds.overlap(area):
            hint = "They can share it from the switch's menu."
            raise DesktopError(Code.DENIED, f"The user has not shared the display {display.id}.", hint)


def window_of(context: Context, stack: list[Window], ref: str, to_read: bool = False) -> Window:
    wanted = context.view.seen(ref).window
    if not any(window.id == wanted for window in stack):
        raise DesktopError(Code.TARGET_STALE, f"The window of {ref} has closed.", "See `windows list`.")
    return with_popups(find_window(context, stack, wanted, to_read), stack)


def with_popups(window: Window, stack: list[Window]) -> Window:
    popups = (other.surface for other in stack if other.kind == "popup" and other.visible and other.pid == window.pid)
    return replace(window, popups=tuple(popups))


async def element_to_act_on(context: Context, ref: str, window: Window, in_view: bool = True) -> Element:
    """The element behind a ref, provided that it is still exactly what the agent saw."""
    seen = context.view.seen(ref)
    element = await context.accessibility.read(seen.handle, window, 0, 0)
    if (element.role, element.name) != (seen.role, seen.name):
        raise ref_changed(ref)
    if seen.row and (await context.accessibility.read(seen.row[0], window, 0, 0)).name != seen.row[1]:
        raise ref_changed(ref)
    if in_view and "hidden" in element.states and not seen.hidden:
        hint = "Use `element scroll`, or `inspect` again."
        raise DesktopError(Code.TARGET_STALE, f"{ref} is no longer showing.", hint)
    context.note_control(phrases.control(element, context.view))
    context.action_target.point = element.bounds.center if element.bounds and window.visible else None
    return element
