"""`--from-file` and `--output`. Paths exist only here: the broker opens none for an agent."""

import base64
import os
import sys
from pathlib import Path
from typing import Any

from agentic_desktop.model.envelope import MAX_REQUEST_BYTES
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.operations.declaration import Operation


def read_into(arguments: dict[str, Any], operation: Operation[Any, Any], source: str) -> None:
    name = next(name for name, spec in operation.schema["properties"].items() if spec.get("from_file"))
    if name in arguments:
        raise DesktopError(Code.INVALID, f"The {name} is given twice.", f"Use --from-file or --{name}, not both.")
    try:
        with sys.stdin.buffer if source == "-" else Path(source).open("rb") as stream:
            data = stream.read(MAX_REQUEST_BYTES + 1)
        if len(data) > MAX_REQUEST_BYTES:
            raise DesktopError(Code.INVALID, f"{source} is larger than {MAX_REQUEST_BYTES} bytes.", "Send it in parts.")
        arguments[name] = data.decode("utf-8-sig")
    except OSError as error:
        raise DesktopError(Code.INVALID, f"{source} cannot be read: {error.strerror}.", "Check the path.") from None
    except UnicodeDecodeError as error:
        raise DesktopError(
            Code.INVALID, f"{source} is not UTF-8 text: see byte {error.start}.", "Save it as UTF-8."
        ) from None


def format_for(output: str) -> str:
    return "jpeg" if Path(output).suffix.lower() in (".jpg", ".jpeg") else "png"


def save_image(data: dict[str, Any], output: str) -> None:
    """Move a reply's picture to a file that only this user can read."""
    try:
        with open(output, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(base64.b64decode(data.pop("image")))
    except OSError as error:
        raise DesktopError(Code.INVALID, f"{output} cannot be written: {error.strerror}.", "Check the path.") from None
    data["output"] = str(Path(output).absolute())
