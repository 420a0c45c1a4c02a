"""Turning a raw frame into a picture of the size and format that was asked for."""

import io

from PIL import Image

from agentic_desktop.model.desktop import ImageFormat, Picture


def from_bgrx(pixels: bytes | bytearray, width: int, height: int) -> Image.Image:
    return Image.frombuffer("RGB", (width, height), pixels, "raw", "BGRX", 0, 1)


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
