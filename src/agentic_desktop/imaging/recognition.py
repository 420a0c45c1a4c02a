"""OCR of a screenshot, on this machine. It needs the `ocr` extra, whose models come in its wheel."""

import asyncio
import threading
from functools import cached_property
from typing import Any

from agentic_desktop.model.desktop import Picture, TextBox
from agentic_desktop.model.geometry import Rect


class RapidRecognizer:
    def __init__(self) -> None:
        self._one_at_a_time = threading.Lock()

    async def read(self, picture: Picture) -> list[TextBox]:
        return await asyncio.to_thread(self._read, picture.data)

    @cached_property
    def _engine(self) -> Any:
        from rapidocr import RapidOCR

        # Text on a screen is never upside down.
        return RapidOCR(params={"Global.log_level": "critical", "Global.use_cls": False})

    def _read(self, data: bytes) -> list[TextBox]:
        with self._one_at_a_time:
            found = self._engine(data)
        if not found.txts:
            return []
        runs = zip(found.txts, found.boxes, found.scores, strict=True)
        return [TextBox(text, _bounding_box(corners), round(float(score), 2)) for text, corners, score in runs]


def _bounding_box(corners: Any) -> Rect:
    (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
    return Rect(int(left), int(top), int(right - left), int(bottom - top))
