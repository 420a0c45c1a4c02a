"""The video part, on the system's ffmpeg."""

import asyncio
import io
import subprocess
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import IO

from PIL import Image

from agentic_desktop.connectors.files import writing
from agentic_desktop.connectors.files.confinement import Confinement, open_path_at
from agentic_desktop.connectors.files.refusals import os_errors
from agentic_desktop.imaging import drawing
from agentic_desktop.model.desktop import Picture
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.files import Folders
from agentic_desktop.model.video import FRAMES_A_SECOND, Cursor, Video, VideoFormat
from agentic_desktop.sdk.parts import VideoEncoder

# Each container's default codec, at a pace for live work. Both are written in one pass, so a stop leaves a whole file.
_OPTIONS = {
    "mp4": ("-preset", "veryfast", "-g", "50", "-movflags", "frag_keyframe+empty_moov+default_base_moof"),
    "webm": ("-deadline", "realtime", "-cpu-used", "8", "-b:v", "1M"),
}
# A video whose call was interrupted gets no `end`, and its file is finished after this long.
_IDLE_SECONDS = 5.0


class _Encoding:
    def __init__(
        self, process: asyncio.subprocess.Process, size: tuple[int, int], video: Video, kept: IO[bytes] | None
    ):
        assert process.stdin is not None
        self._process, self._input, self._video, self._kept = process, process.stdin, video, kept
        self.size = size
        self._began, self._frames, self._last = time.monotonic(), 0, b""
        self._idle: asyncio.TimerHandle | None = None

    async def show(self, frame: bytes) -> None:
        """The earlier frame is repeated until now, so the video keeps real time."""
        if self._idle:
            self._idle.cancel()
        due = max(1, round((time.monotonic() - self._began) * FRAMES_A_SECOND) + 1 - self._frames)
        try:
            for each in [self._last or frame] * (due - 1) + [frame]:
                self._input.write(each)
                await self._input.drain()
        except ConnectionError:
            raise _failure() from None
        finally:
            self._frames, self._last = self._frames + due, frame
            self._idle = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._input.close)

    async def end(self) -> Video:
        self._input.close()
        if await self._process.wait():
            raise _failure()
        self._video.seconds = self._frames / FRAMES_A_SECOND
        if self._kept:
            with self._kept as file:
                file.seek(0)
                self._video.data = file.read()
        return self._video


class FfmpegEncoder(VideoEncoder):
    def __init__(self, program: str, environ: Mapping[str, str]):
        self._program, self._environ = program, environ
        self._encodings: dict[str, _Encoding] = {}

    async def begin(self, agent: str, first: Picture, kind: VideoFormat, folders: Folders, path: str | None) -> None:
        with suppress(DesktopError):
            await self.end(agent)
        size = first.width // 2 * 2, first.height // 2 * 2  # As these codecs require.
        command = (
            *(self._program, "-loglevel", "error", "-f", "rawvideo", "-pixel_format", "rgb24"),
            *("-video_size", "{}x{}".format(*size), "-framerate", str(FRAMES_A_SECOND), "-i", "pipe:0"),
            *("-pix_fmt", "yuv420p", *_OPTIONS[kind], "-f", kind, "pipe:1"),
        )
        if path is None:
            kept = tempfile.TemporaryFile()  # noqa: SIM115  It has no name, so it goes with this worker.
            process = await asyncio.create_subprocess_exec(*command, stdin=subprocess.PIPE, stdout=kept)
            self._encodings[agent] = _Encoding(process, size, Video(kind, 0), kept)
            return
        with open_path_at(Confinement.of(folders, self._environ).resolve_entry(path)) as target:
            writing.require_new(target)
            with os_errors(target.path), target.folder.create_file(target.name, 0o600, {}) as file:
                process = await asyncio.create_subprocess_exec(*command, stdin=subprocess.PIPE, stdout=file)
        self._encodings[agent] = _Encoding(process, size, Video(kind, 0, str(target.path)), None)

    async def add(self, agent: str, picture: Picture, cursor: Cursor | None) -> None:
        encoding = self._of(agent)
        await encoding.show(await asyncio.to_thread(_frame, picture, encoding.size, agent, cursor))

    async def end(self, agent: str) -> Video:
        encoding = self._of(agent)
        del self._encodings[agent]
        return await encoding.end()

    def _of(self, agent: str) -> _Encoding:
        if agent not in self._encodings:
            raise DesktopError(Code.NOT_FOUND, "This agent has no video.", "Use `record start` with `video`.")
        return self._encodings[agent]


def _frame(picture: Picture, size: tuple[int, int], agent: str, cursor: Cursor | None) -> bytes:
    image = Image.open(io.BytesIO(picture.data)).convert("RGB")
    if cursor:
        drawing.point_at(image, agent, cursor.at, cursor.is_clicking)
    return image.resize(size).tobytes()


def _failure() -> DesktopError:
    return DesktopError(Code.FAILED, "ffmpeg could not write the video.", "The layer's log has its message.")
