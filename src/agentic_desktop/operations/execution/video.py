"""The background call that takes a video's screenshots. It is interrupted as any other call of its agent is."""

import time

from msgspec import Struct

from agentic_desktop.model.desktop import Encoding, Picture
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Point, Rect
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.video import FRAMES_A_SECOND, MAX_SIZE, Cursor, VideoFormat
from agentic_desktop.operations.agent_view import VideoState
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Arguments, Effect, Operation
from agentic_desktop.operations.targeting.screenshots import CaptureTarget

CLICK_SECONDS = 0.6
_CLICKS = ("mouse click", "mouse down", "mouse drag", "element click")
_ENCODING = Encoding("jpeg", MAX_SIZE)


class VideoEnded(Struct):
    pass


class RecordVideo(Arguments, kw_only=True):
    PHRASE = "Record a video of the screen"

    format: VideoFormat
    to: str | None = None
    display: str | None = None

    async def run(self, context: Context) -> VideoEnded:
        state = context.view.video
        assert state is not None
        target = await CaptureTarget.resolve(context, self.display, None)
        picture = await target.capture(_ENCODING)
        await context.video.begin(context.agent, picture, self.format, context.policy.folders, self.to)
        while True:
            began, is_last = time.monotonic(), state.is_stopped
            await context.video.add(context.agent, picture, _cursor(state, target.area, picture))
            state.has_begun = True
            if is_last:
                return VideoEnded()
            await context.sleep(began + 1 / FRAMES_A_SECOND - time.monotonic())
            try:
                target = await CaptureTarget.resolve(context, self.display, None)
                picture = await target.capture(_ENCODING)
            except DesktopError as error:
                if error.code not in (Code.BUSY, Code.TARGET_STALE):  # The windows or the displays are moving.
                    raise
                state.frozen_seconds += time.monotonic() - began


RECORD_VIDEO = Operation(RecordVideo, Effect.READ, Permission.SCREEN)
RECORD_VIDEO.name = "record video"


def note_action(context: Context, operation: str) -> None:
    if (state := context.view.video) and (point := context.action_target.point):
        state.cursor = point
        if operation in _CLICKS:
            state.clicked_at = time.monotonic()


def _cursor(state: VideoState, area: Rect, picture: Picture) -> Cursor | None:
    if (at := state.cursor) is None or at not in area:
        return None
    scale = picture.width / area.width
    is_clicking = time.monotonic() < state.clicked_at + CLICK_SECONDS
    return Cursor(Point(round((at.x - area.x) * scale), round((at.y - area.y) * scale)), is_clicking)
