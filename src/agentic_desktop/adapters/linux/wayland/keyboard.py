"""The keyboard part."""

import asyncio
import itertools
from typing import Protocol

from agentic_desktop.adapters.linux import evdev, xkb
from agentic_desktop.adapters.linux.wayland.compositor import LayoutSwitch, Seat, Shell
from agentic_desktop.adapters.linux.wayland.hands import Hands
from agentic_desktop.adapters.linux.wayland.seat_keymap import SeatKeymap
from agentic_desktop.adapters.linux.wayland.spelling import spell
from agentic_desktop.freedesktop.processes import is_chromium
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.input import KeyEvent
from agentic_desktop.model.keys import US_PLACES, Key
from agentic_desktop.sdk.focus import require_focus, require_focus_kept
from agentic_desktop.sdk.sending import all_sent, before_sending
from agentic_desktop.sdk.strokes import Stroke, Transition, is_shortcut, key_transitions, keycodes_of, taps

# The most characters that can reach the wrong window if the focus moves.
BURST = 16
# A composed character takes another way than keys do, and overtakes or trails them. So it goes alone.
COMPOSE_SECONDS = 0.06


class Lender(Protocol):
    """A keyboard that brings its own keymap."""

    # How many keys may be lent for one burst.
    at_once: int

    def lend(self, symbol: int) -> Stroke:
        """A key for the symbol, from the next `follow` on."""

    def follow(self, group: int) -> None:
        """Use the human's keymap in this layout, with the lent keys added."""


class WaylandKeyboard:
    """A symbol that the active layout lacks comes from the `lender`, or else by a `switch` to one that has it."""

    def __init__(
        self, shell: Shell, hands: Hands, keymap: SeatKeymap, switch: LayoutSwitch | None, lender: Lender | None
    ):
        self._shell = shell
        self._hands = hands
        self._keymap = keymap
        self._switch = switch
        self._lender = lender
        self._held: dict[Key, Stroke] = {}
        # The layout that we have made active, where that is not the human's.
        self._switched_to: int | None = None

    async def untypable(self, text: str, window: Window) -> str:
        if self._lender:
            # Chromium keeps only 16 bits of a key's character.
            return "".join(dict.fromkeys(c for c in text if c > "\uffff")) if is_chromium(window.pid) else ""
        seat = await self._shell.seat()
        return "".join(character for character in dict.fromkeys(text) if self._group_for(character, seat) is None)

    async def type(self, text: str, window: str) -> int:
        # Enter may close the window, which is no mistake, so it goes alone.
        burst = text[:BURST].partition("\n")[0] or "\n"
        with before_sending():
            seat = await self._hands.clear(of_modifiers=True)
            require_focus(seat.focus, window)
            spellings = await self._prepare(burst, text, seat)
            apart = COMPOSE_SECONDS if len(spellings[0]) > 1 else 0
            await asyncio.sleep(apart)
        await self._send(taps(stroke for spelling in spellings for stroke in spelling))
        all_sent()
        await self._hands.deliver()
        await asyncio.sleep(apart)
        if burst != "\n":
            require_focus_kept((await self._shell.seat()).focus, window, len(spellings))
        return len(spellings)

    async def keys(self, events: list[KeyEvent], window: str | None) -> None:
        pressed = [event.key for event in events if event.down]
        strokes: dict[Key, Stroke] = {}
        if pressed:
            with before_sending():
                seat = await self._hands.clear(of_modifiers=not all(key.modifier for key in pressed))
                if window:
                    require_focus(seat.focus, window)
                await self._use(seat.group, seat)
                strokes = {key: await self._stroke(key, [*self._held, *pressed], seat) for key in pressed}
            if self._lender:
                self._lender.follow(seat.group)
        held, transitions = key_transitions(self._held, events, lambda key, _: strokes[key])
        self._hold(self._held | strokes)  # Or a modifier of ours would meanwhile pass for the human's.
        for number, transition in enumerate(transitions):
            if number and len(pressed) > 1:  # Sent at once, a key can pass through IBus and lose its modifier.
                await self._hands.deliver()
            await self._send([transition])
        self._hold(held)

    async def release(self, keep: list[Key]) -> None:
        self._hold({key: stroke for key, stroke in self._held.items() if key in keep})
        await self._hands.release("key", (code - evdev.XKB_OFFSET for code in keycodes_of(self._held.values())))
        if self._switch and self._switched_to is not None:
            await self._hands.deliver()
            await self._switch.use_layout(None)
            self._switched_to = None

    async def _prepare(self, burst: str, text: str, seat: Seat) -> list[tuple[Stroke, ...]]:
        """Make a layout active that has the start of the text, and spell as much as it has."""
        if self._lender:
            strokes = self._keymap.live.strokes(seat.group, seat.locked)
            symbols = [xkb.keysym(character) for character in burst[: self._lender.at_once]]
            lent: list[tuple[Stroke, ...]] = [(strokes.get(s) or self._lender.lend(s),) for s in symbols]
            self._lender.follow(seat.group)
            return lent
        group = self._group_for(text, seat)
        if group is None:
            raise _not_in_any_layout()
        await self._use(group, seat)
        strokes = self._keymap.live.strokes(group, seat.locked)
        spellings: list[tuple[Stroke, ...]] = []
        for character in burst:
            spelling = spell(character, strokes)
            if spelling and len(spelling) > 1 and not spellings:
                return [spelling]
            if spelling is None or len(spelling) > 1:
                break
            spellings.append(spelling)
        return spellings

    async def _stroke(self, key: Key, together: list[Key], seat: Seat) -> Stroke:
        if key.physical:
            return xkb.at_place(key.name)
        keymap, symbol = self._keymap.live, xkb.keysym(key.name)
        if is_shortcut(key, together):
            if stroke := keymap.strokes(seat.group, 0).get(symbol) or keymap.in_any_group(symbol):
                return stroke
            if self._lender and not key.modifier:
                return self._lender.lend(symbol)
            if key.name in US_PLACES and not key.modifier:
                return xkb.at_place(US_PLACES[key.name])
        elif stroke := keymap.strokes(seat.group, seat.locked).get(symbol):
            return stroke
        elif self._lender:
            return self._lender.lend(symbol)
        else:
            for group in keymap.groups:
                if stroke := keymap.strokes(group, seat.locked).get(symbol):
                    await self._use(group, seat)
                    return stroke
        raise _not_in_any_layout()

    def _group_for(self, text: str, seat: Seat) -> int | None:
        """A layout that begins the text with no dead key. Each switch takes time: the active one, else the furthest."""

        def rank(group: int) -> tuple[int, ...]:
            strokes = keymap.strokes(group, seat.locked)
            reach = len(list(itertools.takewhile(lambda character: xkb.keysym(character) in strokes, text)))
            return lengths[group], group != active, -reach, group != seat.group

        keymap, active = self._keymap.live, seat.group if self._switched_to is None else self._switched_to
        spellings = {group: spell(text[0], keymap.strokes(group, seat.locked)) for group in keymap.groups}
        lengths = {group: len(spelling) for group, spelling in spellings.items() if spelling}
        return min(lengths, key=rank, default=None)

    async def _use(self, group: int, seat: Seat) -> None:
        wanted = None if group == seat.group else group
        if self._switch and wanted != self._switched_to:
            await self._hands.deliver()  # Or the switch would overtake the keys before it.
            self._switched_to = group
            await self._switch.use_layout(wanted)
            self._switched_to = wanted
            await self._hands.deliver()

    async def _send(self, transitions: list[Transition]) -> None:
        await self._hands.send("key", ((code - evdev.XKB_OFFSET, down) for code, down in transitions))

    def _hold(self, held: dict[Key, Stroke]) -> None:
        self._held = held
        self._hands.modifiers = self._keymap.live.modifier_mask(0, keycodes_of(held.values())) if held else 0


def _not_in_any_layout() -> DesktopError:
    return DesktopError(
        Code.UNSUPPORTED, "None of the keyboard's layouts has that key.", "Use `keyboard type`, or `physical`."
    )
