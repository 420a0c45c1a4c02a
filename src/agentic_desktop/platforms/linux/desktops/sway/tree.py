"""Sway's tree as a stack of windows. It has no popups, bars or launchers in it."""

from collections.abc import Iterator
from typing import Any

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.geometry import Rect
from agentic_desktop.platforms.linux.freedesktop.programs import Programs

_SCRATCHPAD = "__i3_scratch"


def stack_of(root: Any, programs: Programs, menus: tuple[Rect, ...] | None = None) -> list[Window]:
    """`menus` are those of the window that has the focus. Unless they are known, they may be all over its display."""
    windows: list[Window] = []
    for output in root["nodes"]:
        for workspace in output["nodes"]:
            views = sorted(_views(workspace), key=lambda view: not view["fullscreen_mode"])
            showing = workspace["name"] == output.get("current_workspace")
            tabs = dict(_tab_strips(workspace)) if showing else {}
            for view in views:
                overflow = tabs.get(view["id"], ())
                if view["focused"]:
                    overflow += (_rect(output["rect"]),) if menus is None else menus
                windows.append(_window(view, workspace["name"], overflow, programs))
            if showing and not any(view["fullscreen_mode"] for view in views):
                windows += _bars(output["name"], _rect(output["rect"]), _rect(workspace["rect"]))
    return windows


def work_areas(root: Any) -> list[tuple[Rect, Rect]]:
    """Each display, and what its bars leave of it."""
    return [
        (_rect(output["rect"]), _rect(workspace["rect"]))
        for output in root["nodes"]
        for workspace in output["nodes"]
        if workspace["name"] == output.get("current_workspace")
    ]


def off_screen(root: Any) -> list[Any]:
    """The views whose middle is on no display."""
    displays = [display for display, _ in work_areas(root)]
    return [view for view in _views(root) if not any(_rect(view["rect"]).center in each for each in displays)]


def x11_windows(root: Any) -> list[int]:
    return [view["window"] for view in _views(root) if view.get("window")]


def has_focus_elsewhere(root: Any) -> bool:
    """Whether not even a workspace has the focus. A launcher or a lock screen has the keyboard then."""
    return not root["focused"] and all(map(has_focus_elsewhere, (*root["nodes"], *root["floating_nodes"])))


def identifier_of(root: Any, window: str) -> str | None:
    """The window's name in the protocol that captures it, from Sway 1.11 on."""
    return next((view.get("foreign_toplevel_identifier") for view in _views(root) if str(view["id"]) == window), None)


def focused_x11_window(root: Any) -> int | None:
    return next((view.get("window") for view in _views(root) if view["focused"]), None)


def _views(node: Any) -> Iterator[Any]:
    """The windows under a node, topmost first."""
    if "pid" in node:
        yield node
    for child in (*reversed(node["floating_nodes"]), *node["nodes"]):
        yield from _views(child)


def _tab_strips(node: Any, outer: tuple[Rect, ...] = ()) -> Iterator[tuple[int, tuple[Rect, ...]]]:
    """By view, the rows of titles of the tabbed and stacked containers that it is in."""
    if "pid" in node:
        yield node["id"], outer
    for child in node["floating_nodes"]:
        yield from _tab_strips(child)
    if node["layout"] in ("tabbed", "stacked") and node["nodes"]:
        whole = _rect(node["rect"])
        height = max(view["rect"]["y"] if "pid" in view else whole.y for view in node["nodes"]) - whole.y
        rows = sum(
            child["deco_rect"]["height"] for child in node["nodes"][: None if node["layout"] == "stacked" else 1]
        )
        outer = (*outer, Rect(whole.x, whole.y, whole.width, max(height, rows)))
    for child in node["nodes"]:
        yield from _tab_strips(child, outer)


def _window(view: Any, workspace: str, overflow: tuple[Rect, ...], programs: Programs) -> Window:
    outer, inner = _rect(view["rect"]), _rect(view["window_rect"])
    bounds = Rect(outer.x + inner.x, outer.y + inner.y, inner.width, inner.height)
    app = (view["app_id"] or view.get("window_properties", {}).get("class") or "").lower()
    return Window(
        id=str(view["id"]),
        title=view["name"] or "",
        app=app,
        pid=view["pid"] or None,
        focused=view["focused"],
        visible=view["visible"],
        protected=programs.is_protected(app, view["pid"]),
        state="minimized" if workspace == _SCRATCHPAD else "maximized" if view["fullscreen_mode"] else "normal",
        workspace=None if workspace == _SCRATCHPAD or view["sticky"] else workspace,
        bounds=bounds,
        frame=outer.grown(0, 0, view["deco_rect"]["height"], 0),
        surface=bounds,
        overflow=overflow,
        opaque=(),  # A command can make it translucent, and neither the tree nor its own pixels tell.
    )


def _bars(name: str, whole: Rect, free: Rect) -> Iterator[Window]:
    """A panel for each strip of the display that the workspace leaves free."""
    edges = {
        "top": Rect(whole.x, whole.y, whole.width, free.y - whole.y),
        "bottom": Rect(whole.x, free.bottom, whole.width, whole.bottom - free.bottom),
        "left": Rect(whole.x, whole.y, free.x - whole.x, whole.height),
        "right": Rect(free.right, whole.y, whole.right - free.right, whole.height),
    }
    for edge, bar in edges.items():
        if bar.width > 0 and bar.height > 0:
            yield Window(
                id=f"{name}-{edge}", title="", app="sway", pid=None, kind="panel", bounds=bar, frame=bar, surface=bar
            )


def _rect(box: Any) -> Rect:
    return Rect(box["x"], box["y"], box["width"], box["height"])
