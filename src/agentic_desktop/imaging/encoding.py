"""Turning a raw frame into a screenshot of the requested size and format."""

import asyncio
import io
import math

from PIL import Image

from agentic_desktop.imaging import png
from agentic_desktop.imaging.drawing import marked
from agentic_desktop.model.desktop import Encoding, Picture
from agentic_desktop.model.geometry import Rect


def from_bgrx(pixels: bytes | bytearray, width: int, height: int, stride: int = 0) -> Image.Image:
    return Image.frombuffer("RGB", (width, height), pixels, "raw", "BGRX", stride, 1)


def from_bgra(pixels: bytes | bytearray, width: int, height: int, stride: int = 0) -> Image.Image:
    return Image.frombuffer("RGBA", (width, height), pixels, "raw", "BGRA", stride, 1)


def cut_out(image: Image.Image, shown: Rect, area: Rect) -> Image.Image:
    """The pixels of one area, from an image that shows a larger one at any scale."""
    scale_x, scale_y = image.width / shown.width, image.height / shown.height
    left, top = round((area.x - shown.x) * scale_x), round((area.y - shown.y) * scale_y)
    box = left, top, left + max(1, round(area.width * scale_x)), top + max(1, round(area.height * scale_y))
    return image if box == (0, 0, *image.size) else image.crop(box)


def _blanked(image: Image.Image, shown: Rect, areas: tuple[Rect, ...]) -> Image.Image:
    """A copy with the areas painted black, rounded outwards. A stream's frame may serve other agents too."""
    image, scale_x, scale_y = image.copy(), image.width / shown.width, image.height / shown.height
    for area in (each.moved(-shown.x, -shown.y) for each in areas):
        corner = math.floor(area.x * scale_x), math.floor(area.y * scale_y)
        image.paste("black", (*corner, math.ceil(area.right * scale_x), math.ceil(area.bottom * scale_y)))
    return image


def encode(image: Image.Image, shown: Rect, encoding: Encoding) -> Picture:
    """Blank, crop, scale, mark and compress an image. `shown` is the area of the desktop that it covers."""
    if encoding.blanked:
        image = _blanked(image, shown, encoding.blanked)
    if encoding.region:
        image, shown = cut_out(image, shown, encoding.region), encoding.region
    factor = min(encoding.zoom, encoding.max_size / max(image.size))
    size = max(1, round(image.width * factor)), max(1, round(image.height * factor))
    if factor < 1:
        image = image.resize(size, Image.Resampling.BILINEAR, reducing_gap=1.0)
    elif factor > 1:
        image = image.resize(size, Image.Resampling.LANCZOS)
    if encoding.format == "grey":
        return Picture(image.convert("L").tobytes(), *image.size, encoding.blanked)
    if encoding.marks:
        image = marked(image, shown, encoding.marks)
    if encoding.format == "png":
        return Picture(png.encode(image), *image.size, encoding.blanked)
    image.save(output := io.BytesIO(), "JPEG", quality=80)
    return Picture(output.getvalue(), *image.size, encoding.blanked)


async def encode_aside(image: Image.Image, shown: Rect, encoding: Encoding) -> Picture:
    """Encode a screenshot, without its alpha, in a thread, so that input and stops do not wait for it."""
    return await asyncio.to_thread(lambda: encode(_without_alpha(image), shown, encoding))


def _without_alpha(image: Image.Image) -> Image.Image:
    return image.convert("RGB") if image.mode == "RGBA" else image
