"""Turning a raw frame into a picture of the size and format that was asked for."""

import io

from PIL import Image

from agentic_desktop.model.desktop import ImageFormat, Picture
from agentic_desktop.model.geometry import Rect


def from_bgrx(pixels: bytes | bytearray, width: int, height: int, stride: int = 0) -> Image.Image:
    return Image.frombuffer("RGB", (width, height), pixels, "raw", "BGRX", stride, 1)


def cut_out(image: Image.Image, shown: Rect, area: Rect) -> Image.Image:
    """The pixels of one area, from an image that shows a larger one at any scale."""
    across, down = image.width / shown.width, image.height / shown.height
    left, top = round((area.x - shown.x) * across), round((area.y - shown.y) * down)
    box = left, top, left + max(1, round(area.width * across)), top + max(1, round(area.height * down))
    return image if box == (0, 0, *image.size) else image.crop(box)


def encode(image: Image.Image, image_format: ImageFormat, max_size: int) -> Picture:
    shrink = max_size / max(image.size)
    if shrink < 1:
        size = max(1, round(image.width * shrink)), max(1, round(image.height * shrink))
        image = image.resize(size, Image.Resampling.BILINEAR, reducing_gap=1.0)
    output = io.BytesIO()
    if image_format == "png":
        image.save(output, "PNG", compress_level=1)
    else:
        image.save(output, "JPEG", quality=80)
    return Picture(output.getvalue(), image.width, image.height)
