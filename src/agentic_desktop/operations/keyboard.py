from typing import Annotated, Literal

from msgspec import Meta

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.input import KeyEvent
from agentic_desktop.model.keys import Key, parse_chord, parse_key
from agentic_desktop.model.policies import Permission
from agentic_desktop.operations import phrases
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Effect, Group, Operation, Seconds
from agentic_desktop.operations.input import chords, typing_routes
from agentic_desktop.operations.input.text import PlainText, plain_text
from agentic_desktop.operations.results import Acted, verified_if
from agentic_desktop.operations.targeting import targets

KeyName = Annotated[
    str, Meta(min_length=1, max_length=40, description="One character, or a name: Enter, Tab, ArrowUp, F5, Ctrl…")
]
CATCH_UP_TIMEOUT = 1.0


class Typed(Acted, kw_only=True):
    characters: int
    via: typing_routes.Route
    window: str

    def __str__(self) -> str:
        return f"Typed {self.characters} characters by {self.via.replace('_', ' ')}."


class Type(targets.KeyboardAction, kw_only=True):
    """Type any Unicode text at the caret, as a person would: \\n is Enter, \\t Tab. It stops if the focus moves."""

    PHRASE = "Type text"

    window: targets.WindowName
    text: Annotated[PlainText, Meta(min_length=1)]
    via: Annotated[Literal["auto", "keys"], Meta(description="auto also pastes what keys cannot type.")] = "auto"
    timeout: Seconds = 55

    def check(self, context: Context) -> None:
        plain_text(self.text)

    async def run(self, context: Context) -> Typed:
        if context.holds.keys:
            message = f"This agent is holding {context.holds.keys[0]}, which would change the text."
            raise DesktopError(Code.INVALID, message, "Release it with `keyboard up`.")
        window, text = await self.focused_window(context), plain_text(self.text)
        via, note = await typing_routes.type_text(context, window, text, keys_only=self.via == "keys")
        return Typed(characters=len(text), via=via, window=window.id, note=note, verification=verified_if(not note))


class KeysSent(Acted, kw_only=True):
    held: list[str]

    def __str__(self) -> str:
        return "Done." + (f" Holding {'+'.join(self.held)}." if self.held else "")


class WithKeys(targets.KeyboardAction, kw_only=True):
    physical: Annotated[bool, Meta(description="Name keys by position (KeyA, Digit1), whatever the layout.")] = False

    async def press(self, context: Context, keys: list[Key], times: int = 1, hold: bool = False) -> KeysSent:
        held = context.holds.keys
        await chords.require_allowed_here(context, [*held, *keys])
        if keys[-1] in held:
            raise DesktopError(Code.INVALID, f"This agent is holding {keys[-1]}.", "Release it with `keyboard up`.")
        keys = [key for key in keys[:-1] if key.modifier not in {down.modifier for down in held}] + keys[-1:]
        is_command = any(key.modifier in ("Ctrl", "Super") for key in (*held, *keys))
        if not keys[-1].is_character or is_command:  # Else it is text.
            context.note_control(phrases.quote("+".join(key.name for key in keys)))
        else:
            context.mark_sensitive()
        window = await self.focused_window(context)
        events = [KeyEvent(key, True) for key in keys]
        if not hold:
            events += [KeyEvent(key, False) for key in reversed(keys)]
        responding = True
        for done in range(times):
            context.progress(done, times, coming=1)
            await context.keyboard.keys(events, window.id)
            context.progress(done + 1, times)
            responding = await context.windows.catch_up(window.id, CATCH_UP_TIMEOUT)
        if hold:
            held.extend(keys)
        note = None if responding else "The window is not responding, and has not processed these keys yet."
        return KeysSent(held=[key.name for key in held], note=note)


class WithKey(WithKeys, kw_only=True):
    key: KeyName

    def check(self, context: Context) -> None:
        parse_key(self.key, self.physical)

    def parsed(self, context: Context) -> Key:
        key = parse_key(self.key, self.physical)
        if key.is_character:  # A password can be typed key by key.
            context.mark_sensitive()
        return key


class Press(WithKey, kw_only=True):
    """Press and release one key."""

    PHRASE = "Press {key:a key}"

    count: Annotated[int, Meta(ge=1, le=100, description="How many times.")] = 1

    async def run(self, context: Context) -> KeysSent:
        return await self.press(context, [self.parsed(context)], self.count)


class Shortcut(WithKeys, kw_only=True):
    """Press a combination, such as Ctrl+S. Primary is Command on macOS and Ctrl elsewhere."""

    PHRASE = "Press {keys:a shortcut}"

    keys: Annotated[str, Meta(min_length=1, max_length=100, description="Such as Ctrl+Shift+S.")]

    def check(self, context: Context) -> None:
        chords.require_allowed(context, parse_chord(self.keys, self.physical))

    async def run(self, context: Context) -> KeysSent:
        return await self.press(context, parse_chord(self.keys, self.physical))


class Down(WithKey, kw_only=True):
    """Hold a key down until `up`, or for 15 idle seconds."""

    PHRASE = "Hold down {key:a key}"

    async def run(self, context: Context) -> KeysSent:
        return await self.press(context, [self.parsed(context)], hold=True)


class Up(WithKey, kw_only=True):
    """Release a key that this agent holds, wherever the focus is."""

    PHRASE = "Release {key:a key}"

    async def run(self, context: Context) -> KeysSent:
        key, held = self.parsed(context), context.holds.keys
        if key not in held:
            hint = "It may have been released after 15 idle seconds."
            raise DesktopError(Code.INVALID, f"This agent is not holding {key}.", hint)
        if key.modifier and any(not other.modifier for other in held):  # That key repeats, with fewer modifiers.
            await chords.require_allowed_here(context, [other for other in held if other != key])
        await context.keyboard.keys([KeyEvent(key, False)], None)
        held.remove(key)
        return KeysSent(held=[down.name for down in held])


class Keyboard(Group):
    """Real keyboard input. The window must have the focus, or `focus` gives it first."""

    type = Operation(Type, Effect.CHANGE, Permission.KEYBOARD)
    press = Operation(Press, Effect.CHANGE, Permission.KEYBOARD)
    shortcut = Operation(Shortcut, Effect.CHANGE, Permission.KEYBOARD)
    down = Operation(Down, Effect.CHANGE, Permission.KEYBOARD)
    up = Operation(Up, Effect.CHANGE, Permission.KEYBOARD)
