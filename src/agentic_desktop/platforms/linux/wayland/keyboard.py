"""The keyboard part."""

import asyncio
import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.input import KeyEvent
from agentic_desktop.model.keys import US_PLACES, Key
from agentic_desktop.platforms.linux.freedesktop.processes import gtk_4_minor, is_chromium
from agentic_desktop.platforms.linux.input import evdev, xkb
from agentic_desktop.platforms.linux.input.input_methods import InputMethods
from agentic_desktop.platforms.linux.input.key_lock import key_lock
from agentic_desktop.platforms.linux.wayland.compositor import FocusGuard, Outcome, Seat, Shell
from agentic_desktop.platforms.linux.wayland.dead_keys import strokes_for
from agentic_desktop.platforms.linux.wayland.held_input import HeldInput
from agentic_desktop.platforms.linux.wayland.layouts import ActiveLayout
from agentic_desktop.platforms.linux.wayland.seat_keymap import SeatKeymap
from agentic_desktop.sdk.focus import focus_moved, focus_moved_during, require_focus
from agentic_desktop.sdk.parts import Keyboard
from agentic_desktop.sdk.sending import all_sent, before_sending
from agentic_desktop.sdk.strokes import Stroke, Transition, is_shortcut, key_transitions, keycodes_of, taps

# The most characters that are in doubt if the focus moves.
BURST = 32
# Between the keys of a chord in a popup's field. Without it GNOME now and then loses the modifier.
POPUP_GAP_SECONDS = 0.02
# From this version on, GTK 4 leaves dead keys to an input method, and drops them if there is none.
_GTK_WITHOUT_DEAD_KEYS = 20


class KeyRemapper(Protocol):
    """A keyboard that brings its own keymap."""

    @property
    def max_per_burst(self) -> int:
        """How many keys may be assigned for one burst."""

    def assign(self, symbol: int) -> Stroke:
        """A spare key that gives the symbol, from the next `sync_keymap` on."""

    def sync_keymap(self, group: int) -> None:
        """Use the user's keymap in this layout, with the assigned keys added."""


@dataclass(eq=False)
class WaylandKeyboard(Keyboard):
    """A symbol that the active layout lacks comes from the `remapper`, or else by a switch to one that has it."""

    _shell: Shell
    _held_input: HeldInput
    _guard: FocusGuard
    _keymap: SeatKeymap
    _input_methods: InputMethods
    _layout: ActiveLayout
    _remapper: KeyRemapper | None
    _held: dict[Key, Stroke] = field(default_factory=dict)

    async def untypable(self, text: str, window: Window) -> str:
        if altered := await self._input_methods.altered(text):
            return altered
        if self._remapper:
            # Chromium keeps only 16 bits of a key's character.
            return "".join(dict.fromkeys(c for c in text if c > "\uffff")) if is_chromium(window.pid) else ""
        seat = await self._shell.seat()
        if seat.grabbed and seat.in_text_field and window.ordinary:
            strokes = self._keymap.live.strokes(seat.group, seat.locked)
            plain = {symbol for symbol, stroke in strokes.items() if not stroke.modifiers}
            return "".join(character for character in dict.fromkeys(text) if xkb.keysym(character) not in plain)
        if not (indirect := self._without_a_key(text, seat)):
            return ""
        if not seat.in_text_field and (gtk_4_minor(window.pid) or 0) >= _GTK_WITHOUT_DEAD_KEYS:
            return indirect
        return "".join(character for character in indirect if self._group_for(character, seat) is None)

    async def composed(self, text: str, window: Window) -> str:
        return "" if self._remapper else self._without_a_key(text, await self._shell.seat())

    def _without_a_key(self, text: str, seat: Seat) -> str:
        """The characters that no layout has a key of their own for."""
        layouts = [self._keymap.live.strokes(group, seat.locked) for group in self._groups(seat)]
        return "".join(c for c in dict.fromkeys(text) if not any(xkb.keysym(c) in strokes for strokes in layouts))

    @key_lock()
    async def type(self, text: str, window: str) -> int:
        # Enter may close the window, which is no mistake, so it goes alone.
        burst = text[:BURST].partition("\n")[0] or "\n"
        with before_sending():
            seat = await self._held_input.wait_until_idle(of_modifiers=True)
            require_focus(seat.focus, window)
            self._layout.note(seat)
            sequences = await self._prepare(burst, text, seat)
        transitions = taps(stroke for sequence in sequences for stroke in sequence)
        outcome = await self._send_to(window, [[each] for each in transitions] if seat.grabbed else [transitions])
        if outcome == "dropped" or (outcome == "moved" and burst != "\n"):
            raise focus_moved_during(len(sequences))
        return len(sequences)

    @key_lock()
    async def keys(self, events: list[KeyEvent], window: str | None) -> None:
        pressed = [event.key for event in events if event.down]
        strokes: dict[Key, Stroke] = {}
        gap = 0.0
        if pressed:
            with before_sending():
                seat = await self._held_input.wait_until_idle(of_modifiers=not all(key.modifier for key in pressed))
                if window:
                    require_focus(seat.focus, window)
                gap = POPUP_GAP_SECONDS if seat.grabbed and seat.in_text_field else 0
                self._layout.note(seat)
                await self._layout.use(seat.group, seat)
                strokes = {key: await self._stroke(key, [*self._held, *pressed], seat) for key in pressed}
            if self._remapper:
                self._remapper.sync_keymap(seat.group)
        held, transitions = key_transitions(self._held, events, lambda key, _: strokes[key])
        self._hold(self._held | strokes)  # Or our own modifier would meanwhile be taken for the user's.
        # Sent at once, a key can pass through IBus and lose its modifier.
        is_chord = len(pressed) > 1 or any(stroke.modifiers for stroke in strokes.values())
        steps = [[transition] for transition in transitions] if is_chord else [transitions]
        try:
            if not (window and pressed):
                await self._send_in_steps(steps, gap)
            elif await self._send_to(window, steps, gap) == "dropped":
                raise focus_moved_during(1)
        except DesktopError:  # It may have come before the first key, and then the broker releases nothing.
            down = {code + evdev.XKB_OFFSET for code in self._held_input.down["key"]}
            self._hold({key: stroke for key, stroke in self._held.items() if stroke.keycode in down})
            raise
        self._hold(held)

    async def release(self, keep: list[Key]) -> None:
        self._hold({key: stroke for key, stroke in self._held.items() if key in keep})
        await self._held_input.release("key", (code - evdev.XKB_OFFSET for code in keycodes_of(self._held.values())))
        await self._layout.restore()

    async def _prepare(self, burst: str, text: str, seat: Seat) -> list[tuple[Stroke, ...]]:
        """Activate a layout that has the start of the text, and return the strokes for as much as it has."""
        if self._remapper:
            strokes = self._keymap.live.strokes(seat.group, seat.locked)
            symbols = [xkb.keysym(character) for character in burst[: self._remapper.max_per_burst]]
            assigned: list[tuple[Stroke, ...]] = [(strokes.get(s) or self._remapper.assign(s),) for s in symbols]
            self._remapper.sync_keymap(seat.group)
            return assigned
        group = self._group_for(text, seat)
        if group is None:
            raise _not_in_any_layout()
        await self._layout.use(group, seat)
        strokes = self._keymap.live.strokes(group, seat.locked)
        sequences: list[tuple[Stroke, ...]] = []
        for character in burst:
            sequence = strokes_for(character, strokes)
            # A composed character takes another way than keys do, and overtakes or trails them. So it goes alone.
            if sequence and len(sequence) > 1 and not sequences:
                return [sequence]
            if sequence is None or len(sequence) > 1:
                break
            sequences.append(sequence)
        return sequences

    async def _stroke(self, key: Key, together: list[Key], seat: Seat) -> Stroke:
        if key.physical:
            return xkb.physical_stroke(key.name)
        keymap, symbol = self._keymap.live, xkb.keysym(key.name)
        if is_shortcut(key, together):
            if stroke := keymap.strokes(seat.group, 0).get(symbol) or keymap.in_any_group(symbol):
                return stroke
            if self._remapper and not key.modifier:
                return self._remapper.assign(symbol)
            if key.name in US_PLACES and not key.modifier:
                return xkb.physical_stroke(US_PLACES[key.name])
        elif stroke := keymap.strokes(seat.group, seat.locked).get(symbol):
            return stroke
        elif self._remapper:
            return self._remapper.assign(symbol)
        else:
            for group in self._groups(seat):
                if stroke := keymap.strokes(group, seat.locked).get(symbol):
                    await self._layout.use(group, seat)
                    return stroke
        raise _not_in_any_layout()

    def _group_for(self, text: str, seat: Seat) -> int | None:
        """The best layout for the text's start: with no dead key, then the active one, then what types the most."""

        def rank(group: int) -> tuple[int, ...]:
            strokes = keymap.strokes(group, seat.locked)
            covered = len(list(itertools.takewhile(lambda character: xkb.keysym(character) in strokes, text)))
            return lengths[group], group != active, -covered, group != seat.group

        keymap, active = self._keymap.live, self._layout.group
        sequences = {group: strokes_for(text[0], keymap.strokes(group, seat.locked)) for group in self._groups(seat)}
        lengths = {group: len(sequence) for group, sequence in sequences.items() if sequence}
        return min(lengths, key=rank, default=None)

    def _groups(self, seat: Seat) -> Sequence[int]:
        return self._keymap.live.groups if self._layout.can_switch else [seat.group]

    async def _send_to(self, window: str, steps: list[list[Transition]], gap: float = 0) -> Outcome:
        try:
            with before_sending():
                if not await self._guard.begin(window):
                    raise focus_moved()
            await self._send_in_steps(steps, gap, self._guard.before_presses)
            all_sent()
            await self._held_input.deliver()
        except BaseException:
            with suppress(DesktopError):
                await self._guard.end()
            raise
        return await self._guard.end()

    async def _send_in_steps(
        self, steps: list[list[Transition]], gap: float, before_presses: Callable[[], None] = lambda: None
    ) -> None:
        for number, step in enumerate(steps):
            if number:
                await self._held_input.deliver()
            if number and gap:
                await asyncio.sleep(gap)
            if any(down for _, down in step):
                before_presses()
            await self._held_input.send("key", ((code - evdev.XKB_OFFSET, down) for code, down in step))

    def _hold(self, held: dict[Key, Stroke]) -> None:
        self._held = held
        self._held_input.modifiers = self._keymap.live.modifier_mask(0, keycodes_of(held.values())) if held else 0


def _not_in_any_layout() -> DesktopError:
    return DesktopError(Code.UNSUPPORTED, "No keyboard layout has that key.", "Use `keyboard type`, or `physical`.")
