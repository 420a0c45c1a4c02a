"""The takeover part. Any event but the layer's is the user's, who may have an on-screen keyboard or an eye tracker."""

import asyncio
import ctypes
import time
from ctypes import wintypes as w
from functools import partial

from agentic_desktop.platforms.windows.input.sending import TAG
from agentic_desktop.sdk.parts import Session, Takeover
from agentic_desktop.system.windows.api import LRESULT, ULONG_PTR, declare
from agentic_desktop.system.windows.messages import MessageThread

_Hook = ctypes.WINFUNCTYPE(LRESULT, w.INT, w.WPARAM, w.LPARAM)


class _KeyEvent(ctypes.Structure):
    _fields_ = (("virtual", w.DWORD), ("scan", w.DWORD), ("flags", w.DWORD), ("time", w.DWORD), ("tag", ULONG_PTR))


class _MouseEvent(ctypes.Structure):
    _fields_ = (("point", w.POINT), ("data", w.DWORD), ("flags", w.DWORD), ("time", w.DWORD), ("tag", ULONG_PTR))


_hook = declare("user32", "SetWindowsHookExW", w.HHOOK, w.INT, _Hook, w.HINSTANCE, w.DWORD)
_unhook = declare("user32", "UnhookWindowsHookEx", w.BOOL, w.HHOOK)
_next_hook = declare("user32", "CallNextHookEx", LRESULT, w.HHOOK, w.INT, w.WPARAM, w.LPARAM)
_module = declare("kernel32", "GetModuleHandleW", w.HMODULE, w.LPCWSTR)

_KEYBOARD, _MOUSE = 13, 14
_KEY_INJECTED, _KEY_UP, _MOUSE_INJECTED = 0x10, 0x80, 0x1
_BUTTON_RELEASES = (0x202, 0x205, 0x208, 0x20C)
# The Ctrl that Windows adds to AltGr, whoever pressed that.
_WITH_ALTGR = 0x21D
# Every event waits for a hook. After one of the user's there is none for this long, so their mouse stays smooth.
UNHOOKED_SECONDS = 0.1
# Windows silently drops a hook that was once too slow.
RENEWAL_SECONDS = 2.0


class UserInput(Session, Takeover):
    """Watches the user's own input. It keeps the time of the last event, and nothing of its content."""

    def __init__(self, thread: MessageThread):
        self._thread = thread
        self._loop = asyncio.get_running_loop()
        self._last: float | None = None
        self._procedures = {kind: _Hook(partial(self._on_event, kind)) for kind in (_KEYBOARD, _MOUSE)}
        self._hooks: list[int] = []
        self._renewal: asyncio.TimerHandle | None = None

    async def can_listen(self) -> bool:
        """Security software may refuse the hooks. No event passes through them in this trial."""

        def trial() -> bool:
            self._listen(True)
            are_set = all(self._hooks)
            self._listen(False)
            return are_set

        return await self._thread.call(trial)

    async def begin(self) -> None:
        await self._thread.call(partial(self._listen, True))
        self._renew_in(RENEWAL_SECONDS)

    async def share_displays(self) -> None:
        """Windows shares them all."""

    async def human_idle(self) -> float | None:
        return self.idle

    @property
    def idle(self) -> float | None:
        return None if self._last is None else time.monotonic() - self._last

    def _renew_in(self, seconds: float) -> None:
        def renew() -> None:
            self._thread.submit(partial(self._listen, True))
            self._renew_in(RENEWAL_SECONDS)

        if self._renewal:
            self._renewal.cancel()
        self._renewal = self._loop.call_later(seconds, renew)

    def _listen(self, on: bool) -> None:
        earlier, program = self._hooks, _module(None)  # A hook for all threads may fail without a module.
        self._hooks = [_hook(kind, procedure, program, 0) for kind, procedure in self._procedures.items() if on]
        for hook in earlier:
            _unhook(hook)

    def _on_event(self, kind: int, code: int, message: int, details: int) -> int:
        verdict = int(_next_hook(None, code, message, details))
        if code == 0 and _is_from_user(kind, message, details):
            self._last = time.monotonic()
            self._listen(False)
            self._loop.call_soon_threadsafe(self._renew_in, UNHOOKED_SECONDS)
        return verdict


def _is_from_user(kind: int, message: int, details: int) -> bool:
    if kind == _KEYBOARD:
        key = _KeyEvent.from_address(details)
        is_ours = key.flags & _KEY_INJECTED and key.tag == TAG
        return not (is_ours or key.flags & _KEY_UP or key.scan == _WITH_ALTGR)
    mouse = _MouseEvent.from_address(details)
    return not (mouse.flags & _MOUSE_INJECTED and mouse.tag == TAG) and message not in _BUTTON_RELEASES
