from functools import partial
from typing import Annotated, get_args

from msgspec import Meta, Struct

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.services import Setting
from agentic_desktop.model.text import quoted, table
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Acted, Action, Arguments, Effect, Group, Operation, invalid
from agentic_desktop.operations.support.waiting import settled

READ_BACK_PATIENCE = 3.0
_SWITCH = {"on": "on", "true": "on", "yes": "on", "off": "off", "false": "off", "no": "off"}
_SPELLINGS: dict[Setting, dict[str, str]] = {
    "appearance": {"light": "light", "dark": "dark"},
    "do_not_disturb": _SWITCH,
    "muted": _SWITCH,
    "volume": {f"{number}{sign}": str(number) for number in range(101) for sign in ("", "%")},
}
_VALUES = "light or dark; on or off; or 0 to 100 for the volume"


class SettingList(Struct):
    settings: dict[Setting, str]
    # Those that this desktop does not have, and why.
    unsupported: dict[Setting, str]

    def __str__(self) -> str:
        return table(("setting", "value"), (self.settings | self.unsupported).items(), "")


class ListSettings(Arguments, kw_only=True):
    """List the settings, with their values."""

    PHRASE = "Read the desktop's settings"

    async def run(self, context: Context) -> SettingList:
        listed = SettingList({}, {})
        for name in get_args(Setting):
            try:
                listed.settings[name] = await context.settings.read(name)
            except DesktopError as error:
                if error.code != Code.UNSUPPORTED:
                    raise
                listed.unsupported[name] = error.message
        return listed


class SettingChanged(Acted, kw_only=True):
    value: str
    previous: str

    def __str__(self) -> str:
        return f"It is {self.value}, and was {self.previous}."


class ChangeSetting(Action):
    """Change one of the desktop's settings."""

    PHRASE = "Change {name:a setting of the desktop}"

    name: Annotated[Setting, Meta(description="The setting.")]
    value: Annotated[str | int | bool, Meta(description=f"As it needs: {_VALUES}.")]

    async def run(self, context: Context) -> SettingChanged:
        wanted = _SPELLINGS[self.name].get(str(self.value).strip().lower())
        if wanted is None:
            raise invalid(f"{quoted(str(self.value))} is no value for {self.name}.", f"Use {_VALUES}.")
        previous = now = await context.settings.read(self.name)
        if previous != wanted:
            await context.settings.write(self.name, wanted)
            now = await settled(context, partial(context.settings.read, self.name), wanted.__eq__, READ_BACK_PATIENCE)
        if now not in (wanted, previous):  # A sound device has steps of its own.
            return SettingChanged(value=now, previous=previous, note=f"The desktop made it {now}, and not {wanted}.")
        if now != wanted:
            raise DesktopError(Code.FAILED, f"The desktop keeps {self.name} at {now}.", "It may be locked.")
        return SettingChanged(value=now, previous=previous, verification="verified")


class Settings(Group):
    """A few harmless settings. No other can be reached this way."""

    list = Operation(ListSettings, Effect.READ, Permission.SETTINGS)
    set = Operation(ChangeSetting, Effect.CHANGE, Permission.SETTINGS, positional="name value")
