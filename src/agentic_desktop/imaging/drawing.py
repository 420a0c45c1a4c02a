"""What the layer draws itself: refs on a screenshot, and an agent's cursor and highlight."""

import zlib
from collections.abc import Iterable
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from agentic_desktop.model.desktop import Mark
from agentic_desktop.model.geometry import Point, Rect

# Each has a contrast of at least 5 to 1 with white.
_COLOURS = ("#c2185b", "#1565c0", "#2e7031", "#6a1b9a", "#a84300", "#00695c")
_ARROW = ((1, 1), (1, 20), (6, 16), (9, 23), (13, 21), (10, 15), (16, 15))
FRAME_WIDTH = 4
CLICK_COLOUR, _RING = (255, 176, 0), 20


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def _colour_of(name: str) -> str:
    return _COLOURS[zlib.crc32(name.encode()) % len(_COLOURS)]


def marked(image: Image.Image, shown: Rect, marks: Iterable[Mark]) -> Image.Image:
    image, scale = image.copy(), image.width / shown.width
    pen, tags = ImageDraw.Draw(image), []
    for mark in marks:
        area = mark.area.moved(-shown.x, -shown.y)
        left, top, right, bottom = (round(edge * scale) for edge in (area.x, area.y, area.right, area.bottom))
        pen.rectangle((left, top, max(left, right - 1), max(top, bottom - 1)), outline=_colour_of(mark.label))
        tags.append((mark.label, max(0, left), max(0, top - 6)))
    for label, left, top in tags:  # Last, so that no box crosses one.
        _tag(pen, label, left, top, size=11, padding=1)
    return image


def cursor(agent: str) -> Image.Image:
    """An arrow whose tip is the top left corner, and the agent's name."""
    image = Image.new("RGBA", (round(_font(13).getlength(agent)) + 26, 42))
    pen = ImageDraw.Draw(image)
    pen.polygon(_ARROW, fill=_colour_of(agent), outline="white")
    _tag(pen, agent, 16, 20, size=13, padding=3)
    return image


def point_at(image: Image.Image, agent: str, at: Point, is_clicking: bool) -> None:
    """Draw the agent's cursor on a screenshot, with a ring around a click."""
    if is_clicking:
        box = at.x - _RING, at.y - _RING, at.x + _RING, at.y + _RING
        ImageDraw.Draw(image).ellipse(box, outline=CLICK_COLOUR, width=5)
    image.paste(arrow := cursor(agent), (at.x, at.y), arrow)


def frame(agent: str, width: int, height: int) -> Image.Image:
    image, box = Image.new("RGBA", (width, height)), (0, 0, width - 1, height - 1)
    pen = ImageDraw.Draw(image)
    pen.rectangle(box, outline=_colour_of(agent), width=FRAME_WIDTH)
    pen.rectangle(box, outline="white")
    return image


def _tag(pen: ImageDraw.ImageDraw, text: str, left: int, top: int, size: int, padding: int) -> None:
    width = _font(size).getlength(text)
    pen.rectangle((left, top, left + width + 2 * padding, top + size + 2 * padding - 1), fill=_colour_of(text))
    pen.text((left + padding, top + padding - 2), text, fill="white", font=_font(size))
