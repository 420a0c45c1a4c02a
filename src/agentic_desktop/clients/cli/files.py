"""`--from-file`, `--output` and other paths. They exist only here: the broker opens none for an agent."""

import base64
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from agentic_desktop.clients.images import images_in
from agentic_desktop.model.envelope import MAX_REQUEST_BYTES
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.operations.declaration import Operation

_URL = re.compile(r"[a-z][a-z0-9+.-]+:", re.IGNORECASE)


def fill_in(arguments: dict[str, Any], operation: Operation[Any, Any]) -> None:
    """Replace the arguments that name files with their content or absolute path, and ask for a secret."""
    source = arguments.pop("from_file", None)
    for name, spec in operation.schema["properties"].items():
        if source is not None and spec.get("from_file"):
            if name in arguments:
                raise DesktopError(Code.INVALID, f"The {name} is given twice.", f"Use --from-file or --{name}.")
            arguments[name] = _text_of(source)
        elif spec.get("writeOnly") and sys.stdin.isatty():
            from getpass import getpass

            if prompt := operation.parse(arguments).secret_prompt():
                arguments[name] = getpass(prompt)
        elif name in arguments and "contentEncoding" in spec:
            arguments[name] = _read(arguments[name])
        elif name in arguments and spec.get("paths"):
            given = arguments[name]
            arguments[name] = list(map(_absolute, given)) if isinstance(given, list) else _absolute(given)
            if name == "to" and given.endswith(("/", os.sep)):  # It must then be a folder.
                arguments[name] = os.path.join(arguments[name], "")  # noqa: PTH118


def _absolute(path: str) -> str:
    if _URL.match(path) or not path:
        return path
    return str(Path(os.path.expanduser(path)).absolute())  # noqa: PTH111  `Path`'s raises at a name such as ~$a.docx.


def _read(source: str) -> bytes:
    try:
        with sys.stdin.buffer if source == "-" else Path(source).open("rb") as stream:
            data = stream.read(MAX_REQUEST_BYTES + 1)
    except OSError as error:
        raise DesktopError(Code.INVALID, f"{source} cannot be read: {error.strerror}.", "Check the path.") from None
    if len(data) > MAX_REQUEST_BYTES:
        raise DesktopError(Code.INVALID, f"{source} is larger than {MAX_REQUEST_BYTES} bytes.", "Use a smaller file.")
    return data


def _text_of(source: str) -> str:
    """A file's text, in UTF-8 or as its byte-order mark says: Windows PowerShell's `>` writes UTF-16."""
    import webencodings

    try:
        return str(webencodings.decode(_read(source), "utf-8", errors="strict")[0])
    except UnicodeDecodeError as error:
        message = f"{source} is not {error.encoding.upper()} text: see byte {error.start}."
        raise DesktopError(Code.INVALID, message, "Save it as UTF-8.") from None


def format_for(output: str) -> str:
    return "jpeg" if Path(output).suffix.lower() in (".jpg", ".jpeg") else "png"


def require_writable(output: str) -> None:
    """Check this before the call, since an action cannot be repeated and a recording is given only once."""
    path = Path(output)
    with suppress(OSError):
        if not path.is_dir() and os.access(path if path.exists() else path.parent, os.W_OK):
            return
    raise DesktopError(Code.INVALID, f"{output} cannot be written.", "Check the path.")


def save(data: dict[str, Any], output: str) -> None:
    """Move a reply's images, or copy its recording or its content, to files that only this user can read."""
    path, pictures = Path(output).absolute(), list(images_in(data))
    if "data" in (video := data.get("video", {})):  # The steps go beside it, unless the name is a video's.
        is_named = path.suffix.lower() == (suffix := f".{video['format']}")
        _write(video, path if is_named else path.with_name(path.name + suffix), base64.b64decode(video.pop("data")))
    if "recording" in data and not (video.get("output") and path.suffix.lower() in (".mp4", ".webm")):
        _write(data, path, msgspec.json.format(msgspec.json.encode(data["recording"])) + b"\n")
    if "version" in data and "text" in data and not pictures:
        raise DesktopError(Code.INVALID, "That file is not an image, so nothing was saved.", "Leave out --output.")
    if "content" in data:
        _write(data, path, data["content"].encode())
    for number, picture in enumerate(pictures, 1):
        numbered = path.with_stem(f"{path.stem}-{number}") if len(pictures) > 1 else path
        _write(picture, numbered, base64.b64decode(picture.pop("image")))


def _write(described: dict[str, Any], path: Path, content: bytes) -> None:
    try:
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
    except OSError as error:
        raise DesktopError(Code.INVALID, f"{path} cannot be written: {error.strerror}.", "Check the path.") from None
    described["output"] = str(path)
