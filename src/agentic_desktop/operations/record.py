from pathlib import PurePath
from typing import Annotated, Any, cast, get_args

import msgspec
from msgspec import Meta, Struct

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import quoted
from agentic_desktop.model.video import MAX_SECONDS, Video, VideoFormat
from agentic_desktop.operations.agent_view import VideoState
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import PATHS, Arguments, Effect, Group, Operation, invalid
from agentic_desktop.operations.execution.recording import FORMAT, Recording
from agentic_desktop.operations.execution.video import RECORD_VIDEO
from agentic_desktop.operations.targeting import targets

_POLL_SECONDS = 0.02
_TO = "A new .mp4 or .webm file in a granted folder. Without it, `record stop` returns the video."


class Recorded(Struct, omit_defaults=True):
    recording: dict[str, Any]
    video: Video | None = None

    def __str__(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self.recording)).decode()


class Started(Struct):
    def __str__(self) -> str:
        return "Recording."


class StartRecording(Arguments, kw_only=True):
    """Record this agent's actions and waits from now on, with selectors in place of refs."""

    PHRASE = "Start recording its steps"

    video: Annotated[bool, Meta(description="Also a video of the display, for up to ten minutes.")] = False
    to: Annotated[str, Meta(max_length=4000, description=_TO, extra_json_schema=PATHS)] | None = None
    format: Annotated[VideoFormat, Meta(description="The video's. It is mp4 unless `to` says otherwise.")] | None = None
    display: targets.DisplayName | None = None

    async def run(self, context: Context) -> Started:
        if context.view.recording or context.view.video:
            raise DesktopError(Code.BUSY, "This agent is already recording.", "End it with `record stop`.")
        if self.video or self.to or self.format or self.display:
            await self._start_video(context)
        context.view.recording = []
        return Started()

    async def _start_video(self, context: Context) -> None:
        context.require(Permission.SCREEN)
        if self.to and not context.policy.operates:  # One that does can have any application save there.
            context.require(Permission.FILES_WRITE)
        if self.to is None and context.is_for_model:
            raise invalid("A model cannot take a video as a reply.", "Give `to`, a new file in a granted folder.")
        given = {"format": self._format(), "to": self.to, "display": self.display, "timeout": MAX_SECONDS}
        state = context.view.video = VideoState()
        context.call_in_background(RECORD_VIDEO, given, state.end)
        try:
            while not (state.has_begun or state.has_ended):
                await context.sleep(_POLL_SECONDS)
        finally:
            if not state.has_begun:
                state.is_stopped, context.view.video = True, None
        if state.error and not state.has_begun:
            raise state.error

    def _format(self) -> VideoFormat:
        suffix = PurePath(self.to).suffix.lower()[1:] if self.to else self.format or "mp4"
        if suffix not in get_args(VideoFormat) or self.format not in (None, suffix):
            raise invalid(f"{quoted(self.to or '', 200)} is no {self.format or 'video'} file.", "Use .mp4 or .webm.")
        return cast(VideoFormat, suffix)


class StopRecording(Arguments, kw_only=True):
    """End the recording and return it. It holds what was typed, except passwords, and the layer keeps no copy."""

    PHRASE = "Stop recording its steps"

    async def run(self, context: Context) -> Recorded:
        context.mark_sensitive()
        video = await _end_video(context, context.view.video) if context.view.video else None
        steps, context.view.recording = context.view.recording, None
        if steps is None:
            raise DesktopError(Code.NOT_FOUND, "This agent is not recording.", "Start with `record start`.")
        return Recorded(msgspec.to_builtins(Recording(FORMAT, steps)), video)


async def _end_video(context: Context, state: VideoState) -> Video | None:
    state.is_stopped = True
    while not state.has_ended:
        await context.sleep(_POLL_SECONDS)
    try:
        video = await context.video.end(context.agent)
    except DesktopError as error:
        if error.code != Code.PAUSED:  # Then the next `record stop` returns the steps.
            context.view.video = None
        raise
    context.view.video = None
    notes = [f"It ended early. {state.error.message}"] if state.error else []
    if state.frozen_seconds:
        notes.append(f"For {state.frozen_seconds:.1f} seconds it repeats a frame, since no screenshot could be taken.")
    video.note = " ".join(notes) or None
    return video


class Record(Group):
    """Save steps, and run them again."""

    start = Operation(StartRecording, Effect.TASK)
    stop = Operation(StopRecording, Effect.TASK, fields=True)
