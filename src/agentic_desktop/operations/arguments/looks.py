"""The arguments that format text or cells."""

import re
from typing import Annotated

from msgspec import Meta

from agentic_desktop.model.office import Alignment, Look
from agentic_desktop.model.text import quoted
from agentic_desktop.operations.declaration import invalid

_COLORS = {
    "black": 0x000000, "white": 0xFFFFFF, "gray": 0x808080, "grey": 0x808080, "red": 0xFF0000, "orange": 0xFF8000,
    "yellow": 0xFFFF00, "green": 0x00A933, "blue": 0x0000FF, "purple": 0x800080, "none": -1,
}  # fmt: skip
_Name = Annotated[str, Meta(min_length=1, max_length=200)]
Bold = Annotated[bool, Meta(description="Make it bold.")]
Italic = Annotated[bool, Meta(description="Make it italic.")]
Underline = Annotated[bool, Meta(description="Underline it.")]
Font = Annotated[_Name, Meta(description="The font's name.")]
Size = Annotated[float, Meta(ge=1, le=999, description="The font's size, in points.")]
Color = Annotated[_Name, Meta(description="Such as red or #FF8000.")]
Background = Annotated[_Name, Meta(description="A color, or `none`.")]
Align = Annotated[Alignment, Meta(description="The alignment.")]
Style = Annotated[_Name, Meta(description="Such as Heading 2.")]


def look_of(arguments: object) -> Look:
    """From a command that has an argument for each field of `Look`."""
    given = {name: getattr(arguments, name) for name in Look.__struct_fields__}
    given |= {name: _color(given[name]) for name in ("color", "background")}
    return Look(**given)


def _color(name: str | None) -> int | None:
    if name is None:
        return None
    if found := re.fullmatch(r"#?([0-9a-f]{6}|[0-9a-f]{3})", name := name.strip().lower()):
        return int(found[1] if len(found[1]) == 6 else "".join(digit * 2 for digit in found[1]), 16)
    if name not in _COLORS:
        raise invalid(f"{quoted(name)} is not a color.", f"Write it as #FF8000, or as one of: {', '.join(_COLORS)}.")
    return _COLORS[name]
