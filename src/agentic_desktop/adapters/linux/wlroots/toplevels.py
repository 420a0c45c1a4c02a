"""The windows part, from the list that a compositor gives to task bars. It has no places and no processes."""

import itertools
import struct
from typing import Any, NoReturn

from msgspec.structs import replace

from agentic_desktop.adapters.linux.protected import is_protected
from agentic_desktop.adapters.linux.wayland.wire import Wayland
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Rect
from agentic_desktop.model.product import APP_ID
from agentic_desktop.sdk.pulse import Pulse

MANAGER = "zwlr_foreign_toplevel_manager_v1"
NO_LIST = "The compositor gives no list of its windows."
_ONLY_LISTED = "The compositor does not say where a window is or whose, so it could be the one that the agent runs in."
_TITLE, _APP_ID, _STATE, _DONE, _CLOSED, _DESTROY = 0, 1, 4, 5, 6, 7
_MAXIMIZED, _MINIMIZED, _ACTIVATED, _FULLSCREEN = range(4)
_NOWHERE = Rect(0, 0, 0, 0)


class ListedWindows:
    def __init__(self, wayland: Wayland):
        self._wayland = wayland
        self._windows: dict[str, Window] = {}
        self._numbers = itertools.count(1)
        self._pulse = Pulse()
        self.is_offered = bool(wayland.names_of(MANAGER))

    def begin(self) -> None:
        """The compositor sends every title from here on."""
        if self.is_offered:
            self._wayland.bind(MANAGER, 2, {0: ("u", self._follow)})

    async def stack(self) -> list[Window]:
        """Only the active window's place in the order is known."""
        if not self.is_offered:
            raise DesktopError(
                Code.UNSUPPORTED, NO_LIST, "Without one, no picture is sure to leave out a password manager."
            )
        await self._wayland.roundtrip()
        return sorted(self._windows.values(), key=lambda window: not window.focused)

    async def changes(self, seen: int, patience: float) -> int:
        return await self._pulse.after(seen, patience)

    async def focus(self, *_: object) -> NoReturn:
        raise DesktopError(Code.UNSUPPORTED, _ONLY_LISTED, "Ask the human.")

    at = catch_up = place = set_state = close = focus

    def _follow(self, handle: int) -> None:
        name = str(next(self._numbers))  # The compositor uses a closed window's handle again.
        window = Window(id=name, title="", app="", pid=None, bounds=_NOWHERE, frame=_NOWHERE, surface=_NOWHERE)

        def change(**facts: Any) -> None:
            nonlocal window
            window = replace(window, **facts)

        def publish() -> None:
            self._windows[name] = replace(window, protected=_is_the_humans(window.app))
            self._pulse.beat()

        def forget() -> None:
            self._windows.pop(name, None)
            proxy.destroy(_DESTROY)
            self._pulse.beat()

        proxy = self._wayland.adopt(
            handle,
            {
                _TITLE: ("s", lambda title: change(title=title)),
                _APP_ID: ("s", lambda app: change(app=app.lower())),
                _STATE: ("a", lambda states: change(**_facts_of(states))),
                _DONE: ("", publish),
                _CLOSED: ("", forget),
            },
        )


def _is_the_humans(app: str) -> bool:
    return app == APP_ID.lower() or is_protected(app, None)


def _facts_of(array: bytes) -> dict[str, object]:
    states = {state for (state,) in struct.iter_unpack("=I", array)}
    shown = "maximized" if states & {_MAXIMIZED, _FULLSCREEN} else "normal"
    minimized = _MINIMIZED in states
    return {"focused": _ACTIVATED in states, "visible": not minimized, "state": "minimized" if minimized else shown}
