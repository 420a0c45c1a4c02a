"""`record start --output FILE`. The CLI keeps the path for its `record stop`, since the broker opens none."""

import os
from pathlib import Path
from typing import Any, get_args

from agentic_desktop.clients.connection import Connection
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.video import VideoFormat


def ask_for_video(arguments: dict[str, Any], output: str) -> None:
    """If the file's name is a video's."""
    is_video = (suffix := Path(output).suffix.lower()[1:]) in get_args(VideoFormat)
    if is_video and ("to" in arguments or arguments.setdefault("format", suffix) != suffix):
        raise DesktopError(Code.INVALID, "--output disagrees with --to or --format.", "Give only --output.")


def keep_output(connection: Connection, output: str | None) -> None:
    if output is None:
        _note(connection).unlink(missing_ok=True)
    else:
        _note(connection).write_bytes(os.fsencode(Path(output).absolute()))


def kept_output(connection: Connection) -> str | None:
    return os.fsdecode(note.read_bytes()) if (note := _note(connection)).exists() else None


def _note(connection: Connection) -> Path:
    return connection.locations.runtime / f"{connection.agent}.recording"
