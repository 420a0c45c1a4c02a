"""Keeping an agent from the clipboard by way of an application's own Copy, Cut and Paste."""

from typing import Any

from agentic_desktop.broker import questions
from agentic_desktop.broker.call import Call
from agentic_desktop.broker.core import Core
from agentic_desktop.broker.guards.clipboard_commands import pasted_by, use_of, use_of_path
from agentic_desktop.broker.guards.dispatch import PRESS_NOTHING, Send
from agentic_desktop.broker.guards.paste_controls import describe
from agentic_desktop.broker.guards.secret_pastes import SecretPastes
from agentic_desktop.broker.scope.levels import Rated
from agentic_desktop.model.clipboard_labels import Use
from agentic_desktop.model.control import Prompt
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.model.keys import parse_chord
from agentic_desktop.model.policies import MEANINGS, Permission
from agentic_desktop.model.text import quoted
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.support import phrases
from agentic_desktop.operations.support.explaining import require_as_shown
from agentic_desktop.sdk.refusals import element_gone

_NEEDS: dict[Use, Permission] = {"paste": Permission.CLIPBOARD_READ, "copy": Permission.CLIPBOARD_WRITE}


class ClipboardGuard:
    """For one call."""

    def __init__(self, core: Core, call: Call, context: Context, send: Send):
        self._core = core
        self._call = call
        self._context = context
        self._send = send
        self._secrets = SecretPastes(send)
        # The step and the method whose next dispatch only goes on with what has been checked.
        self._going_on: tuple[object, str] | None = None

    async def admit(self, part: str, method: str, arguments: tuple[Any, ...], target: Rated | None) -> tuple[Any, ...]:
        """For a dispatch that acts. Returns its arguments, of which a text may have become shorter."""
        if self._going_on == (self._call.step, method) and not (method == "type" and "\t" in arguments[0]):
            return arguments
        self._going_on = None
        match part, method, arguments:
            case ("accessibility", "click", (handle,)) if target:
                await self._admit_element(handle, target)
            case ("accessibility", "perform", (handle, action)) if target and action not in PRESS_NOTHING:
                await self._admit_element(handle, target)
            case ("tray", "activate", (item, entry)) if entry is not None:
                await self._admit_tray_entry(item, entry)
            case ("notifications", "act", (_, label)):
                await self._admit_use(use_of_path((label,)), label, None)
            case ("browser", "act", (_, _, _, "press", chord)):
                await self._secrets.refuse(*pasted_by(parse_chord(chord.replace("AltGraph", "AltGr"))))
            case ("keyboard" | "pointer", _, _):
                return await self._admit_input(method, arguments, target)
        return arguments

    async def _admit_input(self, method: str, arguments: tuple[Any, ...], target: Rated | None) -> tuple[Any, ...]:
        goes_on, holds = False, self._context.holds
        match method, arguments:
            case ("keys", (events, _)) if pressed := [event.key for event in events if event.down]:
                await self._secrets.check_keys([*holds.keys, *pressed], target)
            case ("type", (text, window)):
                start, goes_on = await self._secrets.check_text(text, target)
                arguments = start, window
            case ("buttons", (events, aim)) if aim:
                await self._secrets.check_buttons(events, aim, target)
            case ("glide" | "move" | "scroll", _) if method == "glide" or holds.buttons:
                goes_on = await self._secrets.check_drag()
        self._going_on = (self._call.step, method) if goes_on else None
        return arguments

    @property
    def _has_real_input(self) -> bool:
        """The warning in such a grant says that it can paste."""
        return not self._context.policy.unasked.isdisjoint((Permission.MOUSE, Permission.KEYBOARD))

    async def _admit_element(self, handle: str, target: Rated) -> None:
        if self._has_real_input and await self._secrets.are_ruled_out():
            return
        if (control := await describe(self._send, handle, target.window)) is None:
            raise element_gone()
        use = use_of(control, target.window.kind == "dialog")
        if await self._admit_use(use, control.name, target) and (
            await describe(self._send, handle, target.window) != control
        ):
            raise element_gone()

    async def _admit_tray_entry(self, item: str, entry: int) -> None:
        paths = [each.path for each in await self._send("tray", "menu", (item,)) if each.id == entry]
        if not paths:
            raise element_gone()
        await self._admit_use(use_of_path(paths[0]), " > ".join(paths[0]), None)

    async def _admit_use(self, use: Use | None, label: str, target: Rated | None) -> bool:
        """Returns whether the human was asked."""
        if use is None:
            return False
        context, permission = self._context, _NEEDS[use]
        asks = permission in context.policy.ask and not (self._has_real_input or self._call.approved)
        if not (self._has_real_input or permission in context.policy.permissions) or (asks and context.holds):
            try:
                context.require(permission)
            except DesktopError as error:
                error.message = f"{quoted(label, 60)} uses the clipboard. {error.message}"
                raise
        if use == "paste":
            await self._secrets.refuse_command()
        if asks:
            await self._ask(permission, label, target)
        if asks and use == "paste":
            await self._secrets.refuse_command()
        return asks

    async def _ask(self, permission: Permission, label: str, target: Rated | None) -> None:
        core, call, context = self._core, self._call, self._context
        window = target.window if target else None

        async def prepare() -> tuple[Prompt, None]:
            action = f"Press {phrases.quote(label)}" + (f" in {target.app.label}" if target else "")
            facts = f"{MEANINGS[permission]} that way", *questions.about_window(window)
            return questions.approval(context.agent, action, facts, [], target.app if target else None), None

        async with core.lease.set_aside(call):
            await core.approvals.obtain(call, (permission, label, window and window.id), prepare)
        call.real_input_at = None  # Or the human's answer would count as a takeover.
        await require_as_shown(context, None, None)
