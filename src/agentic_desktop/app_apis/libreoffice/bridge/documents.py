"""Finding the document that a window shows."""

import re
from typing import Any

from .errors import RequestError
from .values import is_a, items, properties

_KINDS = {
    "sheet.SpreadsheetDocument": "calc",
    "text.TextDocument": "writer",
    "presentation.PresentationDocument": "impress",
}


class Document:
    def __init__(self, context: Any, frame: Any):
        self._context, self._frame = context, frame
        self.view = frame.getController()
        self.model = self.view and self.view.getModel()
        self.kind = next((kind for name, kind in _KINDS.items() if self.model and is_a(self.model, name)), None)

    def service(self, name: str) -> Any:
        return _service(self._context, name)

    def command(self, name: str, **arguments: int) -> None:
        """As its menu entry would run it."""
        address = f".uno:{name}" + "?" * bool(arguments) + "&".join(f"{k}:long={v}" for k, v in arguments.items())
        helper = self.service("frame.DispatchHelper")
        helper.executeDispatch(self._frame, address, "_self", 0, properties(OnMainThread=True))


def document_in(context: Any, title: str, is_focused: bool) -> Document:
    """UNO knows no window's id on Wayland, so it goes by the title."""
    desktop = desktop_of(context)
    title = re.sub(r" <\d+>\u200e?$", "", title)  # KWin numbers equal titles.
    frames = [frame for frame in items(desktop.getFrames()) if frame.getTitle() == title and _is_shown(frame)]
    if len(frames) > 1:
        if not is_focused:
            raise RequestError("ambiguous", "Several of LibreOffice's windows have this title.", "Focus the window.")
        frames = [frame for frame in frames if frame == desktop.getActiveFrame()]
    if not frames or not (document := Document(context, frames[0])).kind:
        raise RequestError("unsupported", f"The window “{title[:80]}” shows no document of Writer, Calc or Impress.")
    return document


def desktop_of(context: Any) -> Any:
    return _service(context, "frame.Desktop")


def _is_shown(frame: Any) -> bool:
    return bool(frame.getContainerWindow().isVisible())


def _service(context: Any, name: str) -> Any:
    return context.ServiceManager.createInstanceWithContext(f"com.sun.star.{name}", context)
