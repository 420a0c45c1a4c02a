from typing import Annotated, Literal

from msgspec import Meta, Struct

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.product import TITLE
from agentic_desktop.model.services import PanelMenu, TrayEntry, TrayItem
from agentic_desktop.model.text import as_label, clipped, quoted, table
from agentic_desktop.operations import phrases
from agentic_desktop.operations.context import Context, if_supported, protected_target
from agentic_desktop.operations.declaration import Action, Arguments, Effect, Group, Operation
from agentic_desktop.operations.menu import MAX_LISTED, Path
from agentic_desktop.operations.observation.trees import WindowTree
from agentic_desktop.operations.observation.waiting import wait_until
from agentic_desktop.operations.paging import Offset, Paged, page
from agentic_desktop.operations.results import Acted, WindowInfo, verified_if
from agentic_desktop.operations.targeting import labels, surfaces, targets
from agentic_desktop.operations.targeting.surfaces import SurfaceKind

OPENING_TIMEOUT = 10.0
PAGE = 50
_SURFACE = Meta(description="The surface.")


class Surface(Struct, omit_defaults=True):
    kind: SurfaceKind
    name: str
    # What to give `inspect`: a window, or a ref as `root`. A tray item has its id and its menu instead.
    window: str | None = None
    ref: str | None = None
    item: str | None = None
    menu: list[str] | None = None


class SurfaceList(Paged):
    surfaces: list[Surface]
    incomplete: str | None

    def __str__(self) -> str:
        rows = ((s.kind, s.ref or s.window or s.item, s.name, "; ".join(s.menu or ())) for s in self.surfaces)
        listed = table(("kind", "target", "name", "menu"), rows, "No surfaces.") + self.rest
        return f"{listed}\n{self.incomplete}" if self.incomplete else listed


class ListSurfaces(Arguments, kw_only=True):
    """List the desktop's panels, dialogs, launcher and tray items, or a `window`'s menus, popups and toolbars."""

    PHRASE = "List panels, menus and tray items"

    window: targets.WindowName | None = None
    offset: Offset = 0

    async def run(self, context: Context) -> SurfaceList:
        stack = await context.windows.stack()
        if self.window is not None:
            tree = await WindowTree.read(context, targets.find_window(context, stack, self.window, to_read=True))
            inside, extent = page(list(surfaces.in_window(tree.root)), self.offset, PAGE)
            listed = [Surface(kind, clipped(e.name, 80), ref=tree.ref(e)) for kind, e in inside]
            return SurfaceList(listed, tree.incomplete, **extent)
        listed = [Surface(kind, clipped(w.title or w.app, 80), w.id) for kind, w in surfaces.of_desktop(context, stack)]
        gaps = []
        try:
            for item in await _tray_items(context):
                name, entries = clipped(item.title, 80), await context.tray.menu(item.id)
                menu = [clipped(_line(entry), 80) for entry in entries[:MAX_LISTED]]
                listed.append(Surface("tray", name, item=item.id, menu=menu))
                if len(entries) > MAX_LISTED:
                    gaps.append(f"The menu of {quoted(name)} has {len(entries) - MAX_LISTED} more entries.")
        except DesktopError as error:
            if error.code not in (Code.UNSUPPORTED, Code.TARGET_STALE):
                raise
            gaps.append(error.message)
        listed, extent = page(listed, self.offset, PAGE)
        return SurfaceList(listed, " ".join(gaps) or None, **extent)


async def _tray_items(context: Context) -> list[TrayItem]:
    return [item for item in await context.tray.items() if item.pid != context.control_pid or item.pid is None]


def _line(entry: TrayEntry) -> str:
    return " > ".join(entry.path) + (" (checked)" if entry.checked else "") + ("" if entry.enabled else " (disabled)")


class SurfaceOpened(Acted, kw_only=True):
    window: WindowInfo | None

    def __str__(self) -> str:
        return f"The {self.window.kind} is window {self.window.id}." if self.window else "Done."


class OpenSurface(Action):
    """Open the launcher, or a menu of the panel. `windows close` closes it."""

    PHRASE = "Open the launcher or a menu of the panel"

    surface: Annotated[Literal["launcher", "clock", "volume", "network"], _SURFACE] = "launcher"

    async def run(self, context: Context) -> SurfaceOpened:
        if self.surface != "launcher":
            return await _open_menu(context, self.surface)

        async def launcher() -> Window | None:
            return next((w for w in await context.windows.stack() if w.kind == "launcher" and w.focused), None)

        if not (window := await launcher()):
            await context.launcher.open()
            window = await wait_until(context, launcher, bool, OPENING_TIMEOUT)
        context.action_target.window = window.id if window else None
        return SurfaceOpened(window=WindowInfo.of(window) if window else None, verification=verified_if(bool(window)))


async def _open_menu(context: Context, menu: PanelMenu) -> SurfaceOpened:
    async def shown() -> Window | None:
        stack = await context.windows.stack()
        if app is None:
            return next((window for window in stack if window.kind == "menu"), None)
        return next((w for w in stack if w.app == app and w.ordinary and w.id not in before), None)

    targets.require_no_users_menu(context, stack := await context.windows.stack())
    before = {window.id for window in stack}
    try:
        app = await context.launcher.open_menu(menu)
    except DesktopError as error:
        if error.code == Code.UNSUPPORTED:
            error.hint = "Use `settings set`, `surfaces list` for tray items, or `apps launch` on the settings."
        raise
    window = await wait_until(context, shown, bool, OPENING_TIMEOUT)
    if window is None and app:
        hint = "It may be open already. See `windows list`."
        raise DesktopError(Code.FAILED, "No window has opened for that menu.", hint, "unknown")
    if window and window.foreign:
        await if_supported(context.launcher.close_menu(), None)
        message = "That menu can show something of an application that is closed to this agent."
        raise DesktopError(Code.DENIED, message, "Ask the user to do this.")
    context.action_target.window = window.id if window else None
    return SurfaceOpened(window=WindowInfo.of(window) if window else None, verification=verified_if(bool(window)))


class ActivateItem(Action):
    """Click a tray item, or choose `path` in its menu."""

    PHRASE = "Press {path:the icon} at the tray item of"

    item: Annotated[str, Meta(min_length=1, max_length=300, description="The tray item's id or name.")]
    path: Path | None = None

    async def run(self, context: Context) -> SurfaceOpened:
        if as_label(self.item) == as_label(TITLE):
            raise protected_target()
        items = await _tray_items(context)
        item = next((other for other in items if other.id == self.item), None)
        item = item or labels.pick(items, lambda other: other.title, self.item, "The tray")
        if targets.runs_under(context, item.pid):
            hint = "Ask the user to do this."
            raise DesktopError(Code.DENIED, "This agent runs inside that program, so it may not operate it.", hint)
        entry = None
        if self.path is not None:
            wanted = " > ".join(map(as_label, labels.parse_path(self.path)))
            entries = await context.tray.menu(item.id)
            entry = labels.pick(entries, lambda other: " > ".join(map(as_label, other.path)), wanted, "The menu")
            if not entry.enabled:
                raise DesktopError(Code.FAILED, f"{quoted(wanted)} is disabled.", "Choose another entry.")
            context.note_control(phrases.unless_typed(" > ".join(entry.path), "a menu entry", context.view))
        await context.tray.activate(item.id, entry.id if entry else None)
        return SurfaceOpened(window=None)


class Surfaces(Group):
    """The desktop's launcher and menus, and other programs' tray items."""

    QUICK = True

    list = Operation(ListSurfaces, Effect.READ, Permission.ACCESSIBILITY)
    open = Operation(OpenSurface, Effect.CHANGE, Permission.LAUNCH, positional="surface")
    activate = Operation(ActivateItem, Effect.CHANGE, Permission.ELEMENTS, positional="item path")
