from typing import Annotated

from msgspec import Meta, Struct

from agentic_desktop.model.desktop import Display, ImageFormat, Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Rect
from agentic_desktop.model.policies import Permission
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Arguments, Effect, Group, Operation
from agentic_desktop.operations.support import targets
from agentic_desktop.sdk.parts import Encoding


class Captured(Struct, kw_only=True):
    capture: str
    width: int
    height: int
    # What the picture shows, in desktop coordinates, and its pixels for each unit of that.
    area: Rect
    scale: float
    display: str | None
    window: str | None
    format: ImageFormat
    # A client that has saved or forwarded the picture leaves it out.
    image: bytes = b""

    def __str__(self) -> str:
        return f"Capture {self.capture}: {self.width}x{self.height} pixels of {self.area}."


class CaptureScreen(Arguments, kw_only=True):
    """Take a picture of a display (the primary one by default) or of a window.

    To point at something in it, give `mouse` the picture's own pixel as `x` and `y`, with its `capture` id.
    """

    display: targets.DisplayName | None = None
    window: targets.WindowName | None = None
    format: Annotated[ImageFormat, Meta(description="png is exact, jpeg is quicker.")] = "jpeg"
    max_size: Annotated[int, Meta(ge=16, le=16384, description="The longest side, in pixels.")] = 1920

    async def run(self, context: Context) -> Captured:
        if self.display is not None and self.window is not None:
            raise DesktopError(Code.INVALID, "A capture is of a display or of a window.", "Give only one.")
        displays, stack = await context.screens.displays(), await context.windows.stack()
        encoding = Encoding(self.format, self.max_size)
        window = None if self.window is None else targets.find_window(context, stack, self.window)
        display = None if window else targets.find_display(displays, self.display or "primary")
        area = (window or display or displays[0]).bounds
        targets.require_shared(displays, area)
        pictured = [other for other in stack if other.visible]
        if window and not _in_plain_view(window, pictured, displays):
            pictured = [window]
            picture = await context.screens.capture_window(window, encoding)
        else:
            # A window's own menus are other windows, and only the screen has them too.
            picture = await context.screens.capture(area, encoding)
        return Captured(
            capture=context.memory.keep_capture(area, picture.width, picture.height, displays, pictured),
            width=picture.width,
            height=picture.height,
            area=area,
            scale=round(picture.width / area.width, 4),
            display=display.id if display else None,
            window=window.id if window else None,
            format=self.format,
            image=picture.data,
        )


def _in_plain_view(window: Window, visible: list[Window], displays: list[Display]) -> bool:
    if not window.visible or all(window.bounds.overlap(d.bounds) != window.bounds for d in displays):
        return False
    above = visible[: visible.index(window)]
    strangers = (other for other in above if other.kind not in ("popup", "tooltip") or other.pid != window.pid)
    return not any(other.frame.overlap(window.bounds) for other in strangers)


class Screen(Group):
    """Pictures of the screen."""

    capture = Operation(CaptureScreen, Effect.READ, Permission.SCREEN)
