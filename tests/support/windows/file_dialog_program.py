"""`file_dialog_program.py classic|modern FOLDER` shows one of the system's Save dialogs, and writes to that file."""

import ctypes
import sys
from ctypes import wintypes as w
from pathlib import Path

STYLE, FOLDER = sys.argv[1:]
TITLE = "Fenster"
_EXPLORER, _ASKS_TO_OVERWRITE = 0x80000, 0x2


class _Request(ctypes.Structure):
    """OPENFILENAMEW"""

    _fields_ = (
        ("size", w.DWORD), ("owner", w.HWND), ("instance", w.HANDLE), ("filter", w.LPCWSTR), ("custom", w.LPWSTR),
        ("custom_size", w.DWORD), ("filter_index", w.DWORD), ("file", w.LPWSTR), ("file_size", w.DWORD),
        ("name", w.LPWSTR), ("name_size", w.DWORD), ("folder", w.LPCWSTR), ("title", w.LPCWSTR), ("flags", w.DWORD),
        ("offsets", w.DWORD), ("extension", w.LPCWSTR), ("rest", w.LPVOID * 5),
    )  # fmt: skip


def classic():
    file = ctypes.create_unicode_buffer(1000)
    request = _Request(ctypes.sizeof(_Request), file=ctypes.cast(file, w.LPWSTR), file_size=len(file), folder=FOLDER)
    request.title, request.flags = TITLE, _EXPLORER | _ASKS_TO_OVERWRITE
    return file.value if ctypes.windll.comdlg32.GetSaveFileNameW(ctypes.byref(request)) else ""


def modern():
    from PySide6.QtWidgets import QApplication, QFileDialog

    _app = QApplication([])
    return QFileDialog.getSaveFileName(None, TITLE, FOLDER)[0]


if path := {"classic": classic, "modern": modern}[STYLE]():
    Path(path).write_text("saved")
