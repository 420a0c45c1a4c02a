from typing import Annotated, Literal

from msgspec import Meta

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.input import KeyEvent
from agentic_desktop.model.keys import Key, parse_chord, parse_key
from agentic_desktop.model.policies import Permission
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import (
    FROM_FILE,
    Acted,
    Action,
    Effect,
    Group,
    Operation,
    Seconds,
    verified_if,
)
from agentic_desktop.operations.support import chords, phrases, targets, typing_routes
from agentic_desktop.operations.support.text import MAX_TEXT, plain_text

KeyName = Annotated[
    str, Meta(min_length=1, max_length=40, description="One character, or a name: Enter, Tab, ArrowUp, F5, Ctrl…")
]
CATCH_UP_PATIENCE = 1.0
MANY_KEYS = 100


class ToWindow(Action, kw_only=True):
    window: targets.WindowName = "focused"
    focus: targets.Focus = False

    async def focused_window(self, context: Context) -> Window:
        stack = await context.windows.stack()
        window = targets.find_window(context, stack, self.window)
        targets.require_operable(context, window, stack)
        if window.focused:
            return window
        if not self.focus:
            raise DesktopError(
                Code.TARGET_STALE, f"{targets.label(window)} does not have the focus.", "Add `focus` to give it."
            )
        return targets.find_window(context, await targets.give_focus(context, window), window.id)


class Typed(Acted, kw_only=True):
    characters: int
    via: typing_routes.Route
    window: str

    def __str__(self) -> str:
        return f"Typed {self.characters} characters by {self.via.replace('_', ' ')}."


class Type(ToWindow, kw_only=True):
    """Type any Unicode text, exactly, at the caret. It stops if the focus moves."""

    PHRASE = "Type text"

    window: targets.WindowName
    text: Annotated[
        str, Meta(min_length=1, max_length=MAX_TEXT, description="The text to type.", extra_json_schema=FROM_FILE)
    ]
    via: Annotated[Literal["auto", "keys"], Meta(description="auto inserts through accessibility where it can.")] = (
        "auto"
    )
    timeout: Seconds = 55

    def check(self, context: Context) -> None:
        plain_text(self.text)

    async def run(self, context: Context) -> Typed:
        context.memory.note_typed(text := plain_text(self.text))
        if context.holds.keys:
            raise DesktopError(
                Code.INVALID,
                f"This agent is holding {context.holds.keys[0]}, which would change the text.",
                "Release it with `keyboard up`.",
            )
        window = await self.focused_window(context)
        await typing_routes.require_responsive(context, window)
        field = await typing_routes.readable_field(context, window)
        if field is None:
            context.conceal()
        via: typing_routes.Route = "accessibility"
        if self.via == "auto" and field and typing_routes.can_insert(context, field, text):
            await context.accessibility.insert(field, text)
        else:
            via = await typing_routes.real_route(context, window, text, field, keys_only=self.via == "keys")
            if field and via == "keys" and len(text) > MANY_KEYS:
                await context.accessibility.expect_keys(field.handle)
            await typing_routes.send(context, window, text, via)
        typed = Typed(characters=len(text), via=via, window=window.id)
        if field is None:
            typed.note = "The focus is not in a field that can be read back."
        elif not await typing_routes.reads_back(context, field, field.after_typing(text)):
            typed.note = "The field holds something else: the application changed, refused or acted on the text."
            if via == "accessibility":
                raise DesktopError(Code.FAILED, typed.note, "Read it with `find` before typing more.")
        typed.verification = verified_if(typed.note is None)
        return typed


class KeysSent(Acted, kw_only=True):
    held: list[str]

    def __str__(self) -> str:
        return "Done." + (f" Holding {'+'.join(self.held)}." if self.held else "")


class WithKeys(ToWindow, kw_only=True):
    physical: Annotated[bool, Meta(description="Name keys by place (KeyA, Digit1), whatever the layout.")] = False

    async def press(self, context: Context, keys: list[Key], times: int = 1, hold: bool = False) -> KeysSent:
        held = context.holds.keys
        await chords.require_allowed_here(context, [*held, *keys])
        if keys[-1] in held:
            raise DesktopError(Code.INVALID, f"This agent is holding {keys[-1]}.", "Release it with `keyboard up`.")
        keys = [key for key in keys[:-1] if key.modifier not in {down.modifier for down in held}] + keys[-1:]
        if not keys[-1].is_character or {key.modifier for key in (*held, *keys)} & {"Ctrl", "Super"}:  # Or it is text.
            context.uses(phrases.quote("+".join(key.name for key in keys)))
        window = await self.focused_window(context)
        events = [KeyEvent(key, True) for key in keys]
        if not hold:
            events += [KeyEvent(key, False) for key in reversed(keys)]
        responding = True
        for done in range(times):
            context.progress(done, times, coming=1)
            await context.keyboard.keys(events, window.id)
            context.progress(done + 1, times)
            responding = await context.windows.catch_up(window.id, CATCH_UP_PATIENCE)
        if hold:
            held.extend(keys)
        note = None if responding else "The window is not responding, and has not taken these keys yet."
        return KeysSent(held=[key.name for key in held], note=note)


class WithKey(WithKeys, kw_only=True):
    key: KeyName

    def check(self, context: Context) -> None:
        parse_key(self.key, self.physical)

    def parsed(self, context: Context) -> Key:
        key = parse_key(self.key, self.physical)
        if key.is_character:  # A password can be typed key by key.
            context.conceal()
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

    keys: Annotated[str, Meta(min_length=1, max_length=100, description="Modifiers and one key, joined by +.")]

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
            raise DesktopError(Code.INVALID, f"This agent is not holding {key}.", "Its hold may have expired.")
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
