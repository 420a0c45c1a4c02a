from typing import Annotated, Literal

from msgspec import Meta, Struct

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.product import TITLE
from agentic_desktop.model.services import TrayEntry, TrayItem
from agentic_desktop.model.text import as_label, clipped, quoted, table
from agentic_desktop.operations.context import Context, never_a_target
from agentic_desktop.operations.declaration import Acted, Action, Arguments, Effect, Group, Operation, verified_if
from agentic_desktop.operations.menu import Path
from agentic_desktop.operations.support import labels, phrases, surfaces, targets
from agentic_desktop.operations.support.looking import Look
from agentic_desktop.operations.support.surfaces import SurfaceKind
from agentic_desktop.operations.support.waiting import patience_of, sources_of, woken
from agentic_desktop.operations.views import WindowInfo

OPENING_PATIENCE = 10.0


class Surface(Struct, omit_defaults=True):
    kind: SurfaceKind
    name: str
    # What to give `inspect`: a window, or a ref as `root`. A tray item has its id and its menu instead.
    window: str | None = None
    ref: str | None = None
    item: str | None = None
    menu: list[str] | None = None


class SurfaceList(Struct):
    surfaces: list[Surface]
    incomplete: str | None

    def __str__(self) -> str:
        rows = ((s.kind, s.ref or s.window or s.item, s.name, "; ".join(s.menu or ())) for s in self.surfaces)
        listed = table(("kind", "target", "name", "menu"), rows, "No surfaces.")
        return f"{listed}\n{self.incomplete}" if self.incomplete else listed


class ListSurfaces(Arguments, kw_only=True):
    """List the desktop's panels, dialogs, launcher and tray items, or a `window`'s menus, popups and toolbars."""

    PHRASE = "List panels, menus and tray items"

    window: targets.WindowName | None = None

    async def run(self, context: Context) -> SurfaceList:
        stack = await context.windows.stack()
        if self.window is not None:
            look = await Look.at(context, targets.find_window(context, stack, self.window, to_read=True))
            inside = list(surfaces.in_window(look.root))[:50]
            return SurfaceList([Surface(k, clipped(e.name, 80), ref=look.ref(e)) for k, e in inside], look.incomplete)
        whole = surfaces.of_desktop(context, stack)
        listed = SurfaceList([Surface(kind, clipped(w.title or w.app, 80), w.id) for kind, w in whole], None)
        try:
            for item in await _tray_items(context):
                menu = [clipped(_line(entry), 80) for entry in (await context.tray.menu(item.id))[:25]]
                listed.surfaces.append(Surface("tray", clipped(item.title, 80), item=item.id, menu=menu))
        except DesktopError as error:
            if error.code not in (Code.UNSUPPORTED, Code.TARGET_STALE):
                raise
            listed.incomplete = error.message
        return listed


async def _tray_items(context: Context) -> list[TrayItem]:
    return [item for item in await context.tray.items() if item.pid != context.control_pid or item.pid is None]


def _line(entry: TrayEntry) -> str:
    return " > ".join(entry.path) + " (checked)" * bool(entry.checked) + " (disabled)" * (not entry.enabled)


class SurfaceOpened(Acted, kw_only=True):
    window: WindowInfo | None

    def __str__(self) -> str:
        return f"It is window {self.window.id}." if self.window else "Done."


class OpenSurface(Action):
    """Open the desktop's launcher, which takes the focus. `windows close` closes it."""

    PHRASE = "Open the launcher"

    surface: Annotated[Literal["launcher"], Meta(description="The surface.")] = "launcher"

    async def run(self, context: Context) -> SurfaceOpened:
        async def launcher() -> Window | None:
            return next((w for w in await context.windows.stack() if w.kind == "launcher" and w.focused), None)

        if not (window := await launcher()):
            await context.launcher.open()
            patience = patience_of(context, OPENING_PATIENCE)
            window = await woken(context, launcher, bool, patience, sources_of(context, None))
        context.attention.window = window.id if window else None
        return SurfaceOpened(
            window=WindowInfo.of(window) if window else None, verification=verified_if(window is not None)
        )


class ActivateItem(Action):
    """Click a tray item, or choose `path` in its menu."""

    PHRASE = "Press {path:the icon} at the tray item of"

    item: Annotated[str, Meta(min_length=1, max_length=300, description="The tray item's id or name.")]
    path: Path | None = None

    async def run(self, context: Context) -> SurfaceOpened:
        if as_label(self.item) == as_label(TITLE):
            raise never_a_target()
        items = await _tray_items(context)
        item = next((other for other in items if other.id == self.item), None)
        item = item or labels.pick(items, lambda other: other.title, self.item, "The tray")
        if targets.runs_under(context, item.pid):
            raise DesktopError(Code.DENIED, "This agent runs inside that program.", "Ask the human to do this.")
        entry = None
        if self.path is not None:
            wanted = " > ".join(map(as_label, labels.parse_path(self.path)))
            entries = await context.tray.menu(item.id)
            entry = labels.pick(entries, lambda other: " > ".join(map(as_label, other.path)), wanted, "Its menu")
            if not entry.enabled:
                raise DesktopError(Code.FAILED, f"{quoted(wanted)} is disabled.", "Choose another entry.")
            context.uses(phrases.unless_typed(" > ".join(entry.path), "a menu entry", context.memory))
        await context.tray.activate(item.id, entry.id if entry else None)
        return SurfaceOpened(window=None)


class Surfaces(Group):
    """The desktop's launcher, and other programs' tray items."""

    list = Operation(ListSurfaces, Effect.READ, Permission.ACCESSIBILITY)
    open = Operation(OpenSurface, Effect.CHANGE, Permission.LAUNCH, positional="surface")
    activate = Operation(ActivateItem, Effect.CHANGE, Permission.ELEMENTS, positional="item path")
