"""The human's own folders, which the shell shows under a name in their language instead of a path."""

import ctypes
from ctypes import wintypes as w

from agentic_desktop.win32.api import declare

# By CSIDL: the desktop, documents, music, videos, pictures and the profile.
_OWN, _PROFILE = (16, 5, 13, 14, 39, 40), 40
_DISPLAY_NAME = 0x200


class _FileInfo(ctypes.Structure):
    _fields_ = (
        ("icon", w.HANDLE), ("icon_index", w.INT), ("attributes", w.DWORD), ("name", w.WCHAR * w.MAX_PATH),
        ("type", w.WCHAR * 80),
    )  # fmt: skip


_get_folder = declare("shell32", "SHGetFolderPathW", w.LONG, w.HWND, w.INT, w.HANDLE, w.DWORD, w.LPWSTR)
_file_info = declare("shell32", "SHGetFileInfoW", w.LPVOID, w.LPCWSTR, w.DWORD, w.LPVOID, w.UINT, w.UINT)


def path_of(name: str) -> str | None:
    for path in filter(None, (*map(_folder, _OWN), rf"{_folder(_PROFILE)}\Downloads")):
        info = _FileInfo()
        if _file_info(path, 0, ctypes.byref(info), ctypes.sizeof(info), _DISPLAY_NAME) and info.name == name:
            return path
    return None


def _folder(number: int) -> str:
    _get_folder(None, number, None, 0, path := ctypes.create_unicode_buffer(w.MAX_PATH))
    return path.value
