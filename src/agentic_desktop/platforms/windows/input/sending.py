"""`SendInput`. The events of one call reach the desktop together, with nobody else's between them."""

import ctypes
from collections.abc import Sequence
from ctypes import wintypes as w

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Point
from agentic_desktop.system.windows.api import ULONG_PTR, declare


class _Mouse(ctypes.Structure):
    _fields_ = (
        ("x", w.LONG), ("y", w.LONG), ("data", w.LONG), ("flags", w.DWORD), ("time", w.DWORD), ("tag", ULONG_PTR),
    )  # fmt: skip


class _Key(ctypes.Structure):
    _fields_ = (("virtual", w.WORD), ("scan", w.WORD), ("flags", w.DWORD), ("time", w.DWORD), ("tag", ULONG_PTR))


class _Either(ctypes.Union):
    _fields_ = (("mouse", _Mouse), ("key", _Key))


class Event(ctypes.Structure):
    _fields_ = (("is_key", w.DWORD), ("of", _Either))


system_metric = declare("user32", "GetSystemMetrics", w.INT, w.INT)
_send_input = declare("user32", "SendInput", w.UINT, w.UINT, ctypes.POINTER(Event), w.INT)
_milliseconds = declare("kernel32", "GetTickCount", w.DWORD)

# It tells our input from the user's. A program that copies it can only fail to pause the agents.
TAG = 0x77336273
_VIRTUAL_SCREEN = 76, 77, 78, 79
_ABSOLUTE_MOVE = 0x1 | 0x2000 | 0x4000 | 0x8000  # Uncoalesced, and across all displays.
_EXTENDED, _KEY_UP, _UNICODE = 0x1, 0x2, 0x4


def keycode(virtual: int, scan: int, is_extended: bool = False) -> int:
    """All that a key's event needs, as one number for the ledger."""
    return virtual | (scan & 0xFF) << 8 | is_extended << 16


def virtual_key(code: int) -> int:
    return code & 0xFF


def key(code: int, down: bool) -> Event:
    flags = (_EXTENDED if code >> 16 else 0) | (0 if down else _KEY_UP)
    return Event(True, _Either(key=_Key(virtual_key(code), code >> 8 & 0xFF, flags, 0, TAG)))


def character(text: str) -> list[Event]:
    """The events that type a character in any layout. No key stays down, even if this process dies."""
    units = memoryview(text.encode("utf-16-le")).cast("H")
    return [Event(True, _Either(key=_Key(0, unit, _UNICODE | up, 0, TAG))) for unit in units for up in (0, _KEY_UP)]


def mouse(flags: int = 0, data: int = 0, at: Point | None = None) -> Event:
    """With its point in the same event, no movement of the user's can come before the press."""
    if at is None:
        return Event(False, _Either(_Mouse(0, 0, data, flags, 0, TAG)))
    left, top, width, height = map(system_metric, _VIRTUAL_SCREEN)
    x, y = int((at.x - left + 0.5) * 65536 / width), int((at.y - top + 0.5) * 65536 / height)
    return Event(False, _Either(_Mouse(x, y, data, flags | _ABSOLUTE_MOVE, 0, TAG)))


def one_after_another(clicks: list[Event]) -> list[Event]:
    """Events sent together get one time, and then Qt sees no double click. So these are dated back."""
    if len(clicks) > 2:
        for time, click in enumerate(clicks, _milliseconds() - len(clicks) + 1):
            click.of.mouse.time = time
    return clicks


def send(events: Sequence[Event]) -> None:
    count = len(events)
    if count and (sent := _send_input(count, (Event * count)(*events), ctypes.sizeof(Event))) < count:
        message = "Windows did not take the input: it is blocked, or the secure desktop has come up."
        raise DesktopError(Code.FAILED, message, "Look at the desktop before going on.", "partial" if sent else "none")
