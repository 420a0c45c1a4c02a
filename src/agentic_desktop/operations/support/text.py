"""Text on its way into an application."""

import re

from agentic_desktop.model.errors import Code, DesktopError

MAX_TEXT = 100_000


def plain_text(text: str) -> str:
    """The text with one kind of line end. Other control characters are keys rather than text."""
    text = re.sub(r"\r\n?", "\n", text)
    if control := re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", text):
        raise DesktopError(
            Code.INVALID,
            f"The text has the control character U+{ord(control[0]):04X} at offset {control.start()}.",
            "Remove it. Send keys such as Escape and Backspace with `keyboard press`.",
        )
    return text
