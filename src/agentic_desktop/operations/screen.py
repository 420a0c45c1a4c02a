import math
import re
import time
from collections.abc import Sequence
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from agentic_desktop.model.desktop import Encoding, ImageFormat, Mark
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Rect
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import quoted, table
from agentic_desktop.operations import paging
from agentic_desktop.operations.agent_view import Capture
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Arguments, Effect, Group, Operation, invalid
from agentic_desktop.operations.observation.trees import WindowTree
from agentic_desktop.operations.observation.waiting import wait_timeout
from agentic_desktop.operations.results import Captured
from agentic_desktop.operations.targeting import targets
from agentic_desktop.operations.targeting.screenshots import CaptureTarget, default_size

MAX_MARKS, MAX_MEASURED = 150, 600
_CONTROLS = {
    "button", "canvas", "cell", "checkbox", "columnheader", "combobox", "link", "listitem", "menu", "menuitem",
    "radio", "slider", "spinbutton", "switch", "tab", "textbox", "togglebutton", "treeitem",
}  # fmt: skip
Format = Annotated[ImageFormat, Meta(description="png is lossless.")]
MaxSize = Annotated[int, Meta(ge=16, le=16384, description="The longest side, in pixels.")]


class OfScreen(Arguments, kw_only=True):
    display: targets.DisplayName | None = None
    window: targets.WindowName | None = None
    region: Annotated[str | Sequence[int], Meta(description="Only `X,Y,WIDTH,HEIGHT` of it.")] | None = None
    capture: Annotated[str, Meta(max_length=20, description="The region is in this capture's pixels.")] | None = None

    async def resolve(self, context: Context) -> tuple[CaptureTarget, Rect | None]:
        """What to capture, and the region in desktop coordinates."""
        region = None if self.region is None else parse_region(self.region)
        if self.capture is None:
            target = await CaptureTarget.resolve(context, self.display, self.window)
            region = region and region.moved(target.area.x, target.area.y)
        elif region is None or self.display or self.window:
            hint = "Give the region in that capture's pixels."
            raise invalid("`capture` needs a `region`, and takes no `display` or `window`.", hint)
        else:
            target, region = await _resolve_in_capture(context, context.view.capture(self.capture), region)
        if region and not (region := region.overlap(target.area)):
            hint = f"Keep it within {target.area.width}x{target.area.height}."
            raise invalid("The region is outside the display or window.", hint)
        return target, region


def parse_region(region: str | Sequence[int]) -> Rect:
    text = region if isinstance(region, str) else ",".join(map(str, region))
    if found := re.fullmatch(r"\[?(\d{1,6}),(\d{1,6}),([1-9]\d{0,5})[,x]([1-9]\d{0,5})]?", text.replace(" ", "")):
        return Rect(*map(int, found.groups()))
    raise invalid(f"{quoted(text)} is not a region.", "Write `X,Y,WIDTH,HEIGHT`, such as 100,50,400,300.")


async def _resolve_in_capture(context: Context, earlier: Capture, pixels: Rect) -> tuple[CaptureTarget, Rect]:
    target = await CaptureTarget.resolve(context, earlier.display, earlier.window)
    unmoved = target.window is None or (target.window.id, target.area) in ((w.id, w.bounds) for w in earlier.stack)
    if target.displays != earlier.displays or not unmoved:
        raise DesktopError(Code.TARGET_STALE, "What that capture shows has moved.", "Take a new screenshot.")
    scale = earlier.area.width / earlier.width
    scaled = Rect(*(math.ceil(side * scale) for side in msgspec.structs.astuple(pixels)))
    return target, scaled.moved(earlier.area.x, earlier.area.y)


class CaptureScreen(OfScreen, kw_only=True):
    """Take a screenshot of a display (the primary one by default) or of a window.

    To point at something in it, give `mouse` the screenshot's pixel as `x` and `y`, with its `capture` id.
    """

    PHRASE = "Take a screenshot"

    zoom: Annotated[float, Meta(ge=1, le=8, description="Enlarge it this many times.")] = 1
    marks: Annotated[bool, Meta(description="Draw the refs of the window's controls on it.")] = False
    format: Format = "jpeg"
    max_size: MaxSize | None = None

    async def run(self, context: Context) -> Captured:
        target, region = await self.resolve(context)
        marks, legend = await _marks(context, target, region or target.area) if self.marks else ((), None)
        size = self.max_size or default_size(context, region or target.area)
        encoding = Encoding(self.format, size, region, self.zoom, marks)
        captured = target.register(await target.capture(encoding), encoding)
        captured.marks = legend
        return captured


async def _marks(context: Context, target: CaptureTarget, area: Rect) -> tuple[tuple[Mark, ...], str]:
    window = target.window or await targets.wait_for_window(context, "focused", 0, to_read=True)
    tree = await WindowTree.read(context, window)
    controls = [element for element in tree.root.walk() if element.role in _CONTROLS]
    controls, unmeasured = controls[:MAX_MEASURED], controls[MAX_MEASURED:]
    boxes = await context.accessibility.measure([element.handle for element in controls], window)
    placed = [(e, part) for e, box in zip(controls, boxes, strict=True) if box and (part := box.overlap(area))]
    marks = tuple(Mark(tree.ref(element), box) for element, box in placed[:MAX_MARKS])
    lines = [tree.line(element) for element, _ in placed[:MAX_MARKS]]
    if len(placed) > MAX_MARKS:
        lines.append(f"… {len(placed) - MAX_MARKS} more: give a `region`")
    rest = f"\n… the window's last {len(unmeasured)} controls are never marked: use `find`" if unmeasured else ""
    return marks, paging.within_budget(lines, "give a `region`") + rest


class Frame(Struct):
    # Since the first frame.
    seconds: float
    picture: Captured


class Frames(Struct):
    frames: list[Frame]

    def __str__(self) -> str:
        return "\n".join(f"{frame.seconds:.2f} s: {frame.picture}" for frame in self.frames)


class StreamScreen(OfScreen, kw_only=True):
    """Take a series of screenshots, leaving out unchanged ones."""

    PHRASE = "Take a series of screenshots"

    duration: Annotated[float, Meta(gt=0, le=25, description="In seconds.")] = 2
    rate: Annotated[float, Meta(gt=0, le=30, description="The most frames a second.")] = 5
    frames: Annotated[int, Meta(ge=1, le=30, description="Stop at this many.")] = 10
    format: Format = "jpeg"
    max_size: Annotated[int, Meta(ge=16, le=1920, description="The longest side, in pixels.")] = 960

    async def run(self, context: Context) -> Frames:
        began, frames = time.monotonic(), list[Frame]()
        end = began + wait_timeout(context, self.duration)
        while True:
            now = time.monotonic()
            target, region = await self.resolve(context)
            encoding = Encoding(self.format, self.max_size, region)
            picture = await target.capture(encoding)
            if not frames or picture.data != frames[-1].picture.image:
                frames.append(Frame(round(now - began, 3), target.register(picture, encoding)))
            if len(frames) == self.frames or now + 1 / self.rate > end:
                return Frames(frames)
            await context.sleep(now + 1 / self.rate - time.monotonic())


class Words(Struct):
    text: str
    # Its middle and its size, in the capture's pixels.
    x: int
    y: int
    width: int
    height: int
    confidence: float


class Recognized(Struct):
    capture: str
    lines: list[Words]
    total: int
    # As in a capture.
    blanked: tuple[Rect, ...] = ()

    def __str__(self) -> str:
        rows = table(("x", "y", "text"), ((line.x, line.y, line.text) for line in self.lines), "No text.")
        cut = f"\n… {self.total - len(self.lines)} more: give a --region" if self.total > len(self.lines) else ""
        blanked = "\nWhat is closed to this agent is left out." if self.blanked else ""
        return f"Capture {self.capture}\n{rows}{cut}{blanked}"


class ReadScreen(OfScreen, kw_only=True):
    """Read text by local OCR, for a window with no tree. Click it by its `capture`, `x` and `y`."""

    PHRASE = "Read the text on the screen"

    text: Annotated[str, Meta(max_length=500, description="Only lines that have this.")] | None = None

    async def run(self, context: Context) -> Recognized:
        target, region = await self.resolve(context)
        encoding = Encoding("png", 2560, region)
        picture = await target.capture(encoding)
        lines = [
            Words(run.text, run.box.center.x, run.box.center.y, run.box.width, run.box.height, run.confidence)
            for run in await context.ocr.read(picture)
            if (self.text or "").casefold() in run.text.casefold()
        ]
        kept = target.register(picture, encoding)
        return Recognized(kept.capture, lines[: paging.how_many_fit(lines)], len(lines), kept.blanked)


class Screen(Group):
    """Screenshots."""

    capture = Operation(CaptureScreen, Effect.READ, Permission.SCREEN, default_action=True)
    stream = Operation(StreamScreen, Effect.READ, Permission.SCREEN)
    read = Operation(ReadScreen, Effect.READ, Permission.SCREEN)
