import io
import random

import pytest
from PIL import Image

from agentic_desktop.imaging import png


@pytest.mark.parametrize("size", [(1, 1), (1, 7), (7, 1), (33, 21), (640, 3)])
@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "LA"])
def test_pillow_reads_back_every_pixel(size, mode):
    image = Image.frombytes(mode, size, random.Random(1).randbytes(size[0] * size[1] * len(mode)))
    data = png.encode(image)
    Image.open(io.BytesIO(data)).verify()
    assert Image.open(io.BytesIO(data)).convert("RGBA").tobytes() == image.convert("RGBA").tobytes()
