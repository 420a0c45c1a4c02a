"""Writing a screenshot as a PNG. Pillow tries every filter on every row, which takes several times as long."""

import struct

from PIL import Image, ImageChops
from zlib_ng import zlib_ng

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_BITS, _FILTER_UP, _LEVEL = 8, 2, 2
_COLOUR_TYPES = {"RGB": 2, "RGBA": 6}


def encode(image: Image.Image) -> bytes:
    """Each row is stored as its difference from the one above."""
    mode, (width, height) = "RGBA" if image.has_transparency_data else "RGB", image.size
    image = image if image.mode == mode else image.convert(mode)
    differences = ImageChops.subtract_modulo(image, image.crop((0, -1, width, height - 1)))
    stride = 1 + len(mode) * width
    # A row's padding becomes the next one's first byte, which names its filter.
    rows = bytearray(1) + memoryview(differences.tobytes("raw", mode, stride))[:-1]
    rows[::stride] = bytes([_FILTER_UP]) * height
    header = struct.pack(">IIBB3x", width, height, _BITS, _COLOUR_TYPES[mode])
    chunks = _chunk(b"IHDR", header), _chunk(b"IDAT", zlib_ng.compress(rows, _LEVEL)), _chunk(b"IEND", b"")
    return b"".join((_SIGNATURE, *chunks))


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I4s", len(data), kind) + data + struct.pack(">I", zlib_ng.crc32(data, zlib_ng.crc32(kind)))
