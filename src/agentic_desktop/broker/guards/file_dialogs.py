"""Keeps an action from confirming a file dialog on a protected place.

A dialog has more ways to confirm than can be listed, so it goes the other way round: while the dialog names such a
place, only what is known to confirm nothing is let through.
"""

import re
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from msgspec.structs import replace

from agentic_desktop.broker.guards import dialog_actions
from agentic_desktop.broker.guards.dialog_actions import Effect
from agentic_desktop.broker.guards.dispatch import Send
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import Snapshot
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.file_dialogs import Control, FileDialog, Location
from agentic_desktop.model.input import Aim
from agentic_desktop.model.policies import Policy
from agentic_desktop.operations.context import Holds
from agentic_desktop.operations.support.memory import Memory

_BY_ELEMENT = {("accessibility", method) for method in ("click", "perform", "set_value")}
_BY_KEYS = {("keyboard", "keys"), ("keyboard", "type")}
_BY_POINTER = ("pointer", "buttons")
# Their text cannot confirm, unless a key or a button is down meanwhile.
_EDITS = {("accessibility", "insert"), ("input_method", "commit")}
_UP_TO_A_COMMAND = re.compile(r".[^\n\t]*", re.DOTALL)
_UNREADABLE = (Code.UNSUPPORTED, Code.AMBIGUOUS, Code.TIMEOUT)
_ROWS = ("cell", "listitem", "row", "treeitem")
_MOST_LISTED = 5


@dataclass
class _Dispatch:
    method: tuple[str, str]
    arguments: tuple[Any, ...]
    window: Window
    holds: Holds


class FileDialogGuard:
    """For one call."""

    def __init__(self, policy: Policy, memory: Memory, send: Send):
        self._policy, self._memory, self._send = policy, memory, send
        # Such an agent can open a terminal, so refusing what cannot be read would keep it from nothing.
        self._goes_anywhere = policy.operates_everywhere
        self._unreadable: set[str] = set()
        self._modifies_clicks = False

    async def admit(
        self, part: str, method: str, arguments: tuple[Any, ...], window: Window | None, holds: Holds
    ) -> tuple[Any, ...]:
        """Returns the arguments to send. Text is cut short where the dialog must be read again."""
        if window is None and (part, method) == ("keyboard", "keys"):
            self._modifies_clicks = any(event.down for event in arguments[0])
        if window is None or (part, method) not in (*_BY_ELEMENT, *_BY_KEYS, _BY_POINTER, *_EDITS):
            return arguments
        dispatch = _Dispatch((part, method), arguments, window, holds)
        # GTK hands a window's keys to its modal dialog, which an earlier key may just have opened.
        looks_afresh = dispatch.method in _BY_KEYS and not self._goes_anywhere
        if looks_afresh and method == "type" and (start := _UP_TO_A_COMMAND.match(arguments[0])):
            dispatch.arguments = start[0], *arguments[1:]
        if looks_afresh or not (window.id in self._unreadable or self._memory.is_no_file_dialog(window)):
            for dialog in await self._dialogs(dispatch):
                if dialog.relation != "other" or dispatch.method in _BY_KEYS:
                    await self._admit_to(dialog, dispatch)
        return dispatch.arguments

    async def _dialogs(self, dispatch: _Dispatch) -> list[FileDialog]:
        window = dispatch.window if dispatch.window.kind != "popup" else await self._host_of(dispatch.window)
        if not window.ordinary:
            return []
        try:
            dialogs: list[FileDialog] = await self._send("accessibility", "file_dialogs", (window,))
        except DesktopError as error:
            if error.code not in _UNREADABLE:
                raise
            if error.code == Code.TIMEOUT and (window.id in self._memory.file_dialogs or not self._goes_anywhere):
                raise
            return await self._guess(window, dispatch, error.code)
        if not dialogs:
            self._memory.note_no_file_dialog(window)
        elif any(dialog.relation == "itself" for dialog in dialogs):
            self._memory.locations_in(window.id)
        if window is not dispatch.window:
            return [replace(dialog, has_menu=True, controls=[]) for dialog in dialogs]
        return dialogs

    async def _host_of(self, popup: Window) -> Window:
        stack: list[Window] = await self._send("windows", "stack", ())
        own = [window for window in stack if window.ordinary and (window.pid == popup.pid or window.id == popup.parent)]
        return max(own, key=lambda window: (window.focused, window.id == popup.parent), default=popup)

    async def _guess(self, window: Window, dispatch: _Dispatch, cause: str) -> list[FileDialog]:
        """Where the adapter cannot say, any dialog with a field and a list may be one, in an unknown folder."""
        if (window.kind == "dialog" or window.parent) and cause != Code.TIMEOUT:
            try:
                snapshot: Snapshot = await self._send("accessibility", "snapshot", (window, False))
            except DesktopError as error:
                if error.code not in _UNREADABLE:
                    raise
            else:
                if snapshot.root.children:
                    return dialog_actions.guessed(snapshot.root)
            if not (self._goes_anywhere or dialog_actions.only_escapes(dispatch.method[1], dispatch.arguments)):
                message = "This dialog has no accessibility tree, so it may be a file dialog on a protected place."
                raise DesktopError(Code.DENIED, message, "Close it with Escape, or use `ask` to hand it to the human.")
        if self._goes_anywhere:
            self._unreadable.add(window.id)
        return []

    async def _admit_to(self, dialog: FileDialog, dispatch: _Dispatch) -> None:
        if dialog.is_renaming and dialog_actions.edits_text(dispatch.method[1], dispatch.arguments):
            message = "A name that is typed into a file dialog's list takes effect before it can be checked."
            raise DesktopError(Code.DENIED, message, "Press Escape. Use `element set` or `files move` to rename.")
        if dispatch.method == ("keyboard", "type"):
            dispatch.arguments = dialog_actions.safe_start(dialog, dispatch.arguments[0]), *dispatch.arguments[1:]
        effect = await self._effect(dialog, dispatch)
        if effect.is_held or dispatch.holds.buttons or any(not key.modifier for key in dispatch.holds.keys):
            if not dialog_actions.only_releases(dispatch.method[1], dispatch.arguments):
                message = "In a file dialog no file is dragged and no key is held, since the place could change."
                raise DesktopError(Code.DENIED, message, "Release what is held. Click, or press the key once.")
            return
        locations = self._locations(dialog, effect)
        if choice := effect.choice:
            listed = dict.fromkeys(control.text for control in dialog.controls if control.kind == "row")
            choice.locations, choice.listed = locations, list(listed)[:_MOST_LISTED]
            choice.must_be_known &= not (self._goes_anywhere and dialog.id == dialog_actions.GUESSED)
            await self._send("files", "require_choosable", (self._policy.folders, choice))

    def _locations(self, dialog: FileDialog, effect: Effect) -> list[Location]:
        """Where the dialog may be, going also by what it showed at this agent's earlier actions."""
        seen, now = self._memory.locations_in(dialog.id), dialog.location
        if now.is_editable:
            seen += [now] * (now not in seen)
            return list(seen)
        if now.name:  # It got there by a path that was typed, or by a row.
            return [now, *(location for location in seen if PurePath(location.path).name == now.name)]
        # GTK hides its path bar behind the field for a path.
        locations = [now] if now != Location() else [location for location in seen if location.trail]
        seen[:] = [location for location in seen if location.path and not location.is_editable]
        seen += [location for location in locations if location.trail and not effect.may_navigate]
        return locations

    async def _effect(self, dialog: FileDialog, dispatch: _Dispatch) -> Effect:
        arguments, held = dispatch.arguments, dispatch.holds.keys
        match dispatch.method[1]:
            case "keys":
                effect = dialog_actions.of_keys(dialog, arguments[0], held)
            case "type":
                effect = dialog_actions.of_text(dialog, arguments[0])
            case "buttons":
                hit, is_modified = await self._under(dialog, dispatch), bool(held) or self._modifies_clicks
                effect = dialog_actions.of_buttons(dialog, arguments[0], hit, is_modified)
            case "set_value":
                effect = dialog_actions.of_setting(dialog, await self._control(dialog, dispatch), arguments[1])
            case "click" | "perform":
                action = arguments[1] if arguments[1:] else "click"
                effect = dialog_actions.of_element(dialog, await self._control(dialog, dispatch), action)
            case _:
                effect = Effect()
        if dialog.location.name and effect.choice:
            paths = (*effect.choice.names, *(effect.choice.rows or ()))
            self._memory.locations_in(dialog.id).extend(
                Location(path) for path in paths if PurePath(path).is_absolute()
            )
        return effect

    async def _control(self, dialog: FileDialog, dispatch: _Dispatch) -> Control | None:
        handle = dispatch.arguments[0]
        if control := next((control for control in dialog.controls if control.handle == handle), None):
            return control
        element = await self._send("accessibility", "read", (handle, dispatch.window, 0, 0))
        if element.role in _ROWS:  # It is out of view.
            return Control(handle, "list")
        return Control(handle, "menu_item") if element.role == "menuitem" else None

    async def _under(self, dialog: FileDialog, dispatch: _Dispatch) -> list[Control]:
        aim: Aim | None = dispatch.arguments[1]
        if not (aim and dialog.controls):
            return []
        handles = [control.handle for control in dialog.controls]
        boxes = await self._send("accessibility", "measure", (handles, dispatch.window))
        return dialog_actions.under(aim.point, list(zip(dialog.controls, boxes, strict=True)))
