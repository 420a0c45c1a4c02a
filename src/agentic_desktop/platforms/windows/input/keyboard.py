"""The keyboard part."""

import asyncio

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.input import KeyEvent
from agentic_desktop.model.keys import US_PLACES, Key
from agentic_desktop.platforms.windows import toplevels
from agentic_desktop.platforms.windows.access_checks import require_operable_window
from agentic_desktop.platforms.windows.input import sending
from agentic_desktop.platforms.windows.input.held_input import MODIFIERS, HeldInput
from agentic_desktop.platforms.windows.input.layout import Layout
from agentic_desktop.platforms.windows.windows import Win32Windows
from agentic_desktop.sdk.focus import require_focus, require_focus_kept
from agentic_desktop.sdk.ledger import Ledger
from agentic_desktop.sdk.parts import Keyboard
from agentic_desktop.sdk.sending import all_sent, before_sending
from agentic_desktop.sdk.strokes import Stroke, Transition, is_shortcut, key_transitions, keycodes_of

# The most characters that are in doubt if the focus moves.
BURST = 16
QUEUE_TIMEOUT = 1.0
# Windows 11's Notepad repeats a later character in place of those that came faster: rustdesk/rustdesk#15243.
NOTEPAD_SECONDS = 0.02
_NOTEPAD = "Notepad"
# Applications take these as keys, and drop or misread them as characters.
_AS_KEYS = {"\n": Key("Enter"), "\t": Key("Tab")}


class Win32Keyboard(Keyboard):
    def __init__(self, held_input: HeldInput, windows: Win32Windows, ledger: Ledger):
        self._held_input = held_input
        self._windows = windows
        self._ledger = ledger
        self._held: dict[Key, Stroke] = {}

    async def untypable(self, text: str, window: Window) -> str:
        return ""

    async def type(self, text: str, window: str) -> int:
        if key := _AS_KEYS.get(text[0]):
            await self.keys([KeyEvent(key, True), KeyEvent(key, False)], window)
            return 1
        burst = text[:BURST].partition("\n")[0].partition("\t")[0]
        with before_sending():
            await self._held_input.wait_for_user(MODIFIERS)
        _require_target(window)
        is_paced = toplevels.class_of(toplevels.hwnd_of(window)) == _NOTEPAD
        for count, character in enumerate(burst):  # Each waits for every program's hooks, which takes a while.
            if count:
                require_focus_kept(_focus(), window, count)
            self._windows.send(sending.character(character))
            if is_paced:
                await self._windows.catch_up(window, QUEUE_TIMEOUT)
                await asyncio.sleep(NOTEPAD_SECONDS)
        all_sent()
        # A key goes to the window that has the focus when the application takes it from its queue.
        await self._windows.catch_up(window, QUEUE_TIMEOUT)
        require_focus_kept(_focus(), window, len(burst))
        return len(burst)

    async def keys(self, events: list[KeyEvent], window: str | None) -> None:
        if pressed := [event.key for event in events if event.down]:
            with before_sending():
                await self._held_input.wait_for_user(() if all(key.modifier for key in pressed) else MODIFIERS)
            if window:
                _require_target(window)
        layout = Layout()
        strokes = {key: stroke for key in pressed if (stroke := _stroke(layout, key, [*self._held, *pressed]))}
        if len(strokes) < len(set(pressed)):
            self._tap_character(events)
        else:
            held, transitions = key_transitions(self._held, events, lambda key, _: strokes[key])
            self._send(transitions, held)

    async def release(self, keep: list[Key]) -> None:
        held = {key: stroke for key, stroke in self._held.items() if key in keep}
        leftover = self._ledger["keys"] - keycodes_of(held.values())
        modifiers_last = sorted(leftover, key=lambda code: sending.virtual_key(code) in MODIFIERS)
        self._send([(code, False) for code in modifiers_last], held)

    def _tap_character(self, events: list[KeyEvent]) -> None:
        """A character that the layout lacks can be typed, but neither held nor combined."""
        key = events[0].key
        if self._held or key.physical or events != [KeyEvent(key, True), KeyEvent(key, False)]:
            hint = "Use `keyboard type`, or `physical`."
            raise DesktopError(Code.UNSUPPORTED, "The keyboard layout does not have that key.", hint)
        self._windows.send(sending.character(key.name))

    def _send(self, transitions: list[Transition], held: dict[Key, Stroke]) -> None:
        self._ledger.add("keys", (code for code, down in transitions if down))
        self._windows.send([sending.key(code, down) for code, down in transitions])
        self._held = held
        self._ledger.replace("keys", keycodes_of(held.values()))


def _focus() -> str | None:
    return toplevels.id_of(hwnd) if (hwnd := toplevels.focused()) else None


def _require_target(window: str) -> None:
    require_operable_window(window)
    require_focus(_focus(), window)


def _stroke(layout: Layout, key: Key, together: list[Key]) -> Stroke | None:
    if key.physical or len(key.name) > 1:
        return layout.at_place(US_PLACES.get(key.name, key.name))
    return layout.in_shortcut(key.name) if is_shortcut(key, together) else layout.for_character(key.name)
