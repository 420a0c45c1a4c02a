"""The emergency shortcut on X11.

A grab alone is masked by an open menu or a drag, so raw key events are watched as well. That happens only
while agents have access, and nothing is kept of them but whether Alt and Super are down.
"""

import itertools
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import xcffib
from PySide6.QtCore import QObject, QSocketNotifier
from xcffib import xinput, xproto

_ESCAPE_KEYSYM = 0xFF1B
_ESCAPE_PLACE = 9
_ALT, _SUPER = xproto.ModMask._1, xproto.ModMask._4
# Whatever else an agent or a lock key holds: Shift, Caps Lock, Ctrl, Num Lock and AltGr.
_BYSTANDERS = (xproto.ModMask.Shift, xproto.ModMask.Lock, xproto.ModMask.Control, xproto.ModMask._2, xproto.ModMask._5)
_RAW_KEYS = xinput.XIEventMask.RawKeyPress | xinput.XIEventMask.RawKeyRelease


class X11Shortcut(QObject):
    available = True

    def __init__(self, pressed: Callable[[], None]):
        super().__init__()
        self._pressed = pressed
        self._connection = xcffib.connect()
        self._core = self._connection.core
        self._xinput = self._connection(xinput.key)
        self._xinput.XIQueryVersion(2, 2).reply()  # Older versions send no raw events during a grab.
        self._root = self._connection.get_setup().roots[self._connection.pref_screen].root
        self._armed = False
        self._escapes: set[int] = set()
        self._modifier_of: dict[int, int] = {}
        # By device, so that an agent letting go of its Alt does not cancel the human's.
        self._down: dict[tuple[int, int], int] = {}
        self._notifier = QSocketNotifier(self._connection.get_file_descriptor(), QSocketNotifier.Type.Read, self)
        self._notifier.activated.connect(self._take_events)

    def arm(self, armed: bool) -> None:
        if armed != self._armed:
            self._armed = armed
            self._down.clear()
            self._bind()
            self._take_events()

    def _bind(self) -> None:
        mask = xinput.EventMask.synthetic(xinput.Device.AllMaster, 1, xcffib.List.synthetic([_RAW_KEYS * self._armed]))
        self._xinput.XISelectEvents(self._root, 1, [mask])
        self._core.UngrabKey(xproto.Grab.Any, self._root, xproto.ModMask.Any)
        if self._armed:
            self._read_keymap()
            for keycode, extras in itertools.product(self._escapes, itertools.product(*((0, m) for m in _BYSTANDERS))):
                # The grab keeps the chord from reaching the focused application.
                mode = xproto.GrabMode.Async
                self._core.GrabKey(False, self._root, _ALT | _SUPER | sum(extras), keycode, mode, mode)
        self._connection.flush()

    def _read_keymap(self) -> None:
        setup = self._connection.get_setup()
        keymap = self._core.GetKeyboardMapping(setup.min_keycode, setup.max_keycode - setup.min_keycode + 1).reply()
        first_symbols = enumerate(keymap.keysyms[:: keymap.keysyms_per_keycode], setup.min_keycode)
        self._escapes = {_ESCAPE_PLACE, *(keycode for keycode, symbol in first_symbols if symbol == _ESCAPE_KEYSYM)}
        modifiers = self._core.GetModifierMapping().reply()
        masks = {code: 1 << index // modifiers.keycodes_per_modifier for index, code in enumerate(modifiers.keycodes)}
        self._modifier_of = {code: mask for code, mask in masks.items() if mask in (_ALT, _SUPER)}

    def _take_events(self) -> None:
        while True:
            with suppress(xcffib.Error):  # Another program has the grab. The raw events still come.
                if (event := self._connection.poll_for_event()) is None:
                    return
                self._handle(event)

    def _handle(self, event: Any) -> None:
        if isinstance(event, xinput.RawKeyReleaseEvent):
            self._down.pop((event.sourceid, event.detail), None)
        elif isinstance(event, xinput.RawKeyPressEvent):
            if event.detail in self._modifier_of:
                self._down[event.sourceid, event.detail] = self._modifier_of[event.detail]
            elif event.detail in self._escapes and {_ALT, _SUPER} <= set(self._down.values()):
                self._fire()
        elif isinstance(event, xproto.KeyPressEvent):
            self._fire()
        elif isinstance(event, xproto.MappingNotifyEvent) and event.request == xproto.Mapping.Modifier and self._armed:
            self._bind()

    def _fire(self) -> None:
        if self._armed:
            self._pressed()
