"""A video of an agent's work."""

from typing import Literal

from msgspec import Struct

from agentic_desktop.model.geometry import Point

VideoFormat = Literal["mp4", "webm"]
FRAMES_A_SECOND = 10
MAX_SECONDS = 600
MAX_SIZE = 1280


class Cursor(Struct, frozen=True):
    # In the screenshot's pixels.
    at: Point
    is_clicking: bool


class Video(Struct, omit_defaults=True):
    format: VideoFormat
    seconds: float
    # The file, or else its content.
    path: str | None = None
    data: bytes | None = None
    # What it lacks, and why.
    note: str | None = None
