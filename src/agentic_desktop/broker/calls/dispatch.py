"""The checks between a handler's use of a part and the worker that carries it out."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from agentic_desktop.broker.guards import open_documents
from agentic_desktop.broker.guards.clipboard import ClipboardGuard
from agentic_desktop.broker.guards.file_dialogs import FileDialogGuard
from agentic_desktop.broker.processes import Supervisor
from agentic_desktop.broker.processes.worker_link import INPUT_PARTS
from agentic_desktop.broker.scope.admission import Admission
from agentic_desktop.broker.scope.call_scope import CallScope
from agentic_desktop.broker.scope.filters import Filters
from agentic_desktop.broker.state import Call, Gate, Lease
from agentic_desktop.broker.storage import AgentRegistry
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Effect
from agentic_desktop.sdk.parts import Clipboard, Windows
from agentic_desktop.sdk.parts.requirements import Input
from agentic_desktop.sdk.proxy import Method

# These only prepare an action or clean up after it, so they do not count as delivering one.
_PREPARATIONS = (Windows.focus, Clipboard.lend, Clipboard.set_pasting, Clipboard.give_back)


@dataclass
class Sender:
    """Sends a dispatch if the gate is still open and the grant still holds, and tracks its delivery."""

    _gate: Gate
    _supervisor: Supervisor
    _registry: AgentRegistry
    _on_input: Callable[[], None]

    async def send(self, call: Call, method: Method, arguments: tuple[object, ...]) -> Any:
        return await self._supervisor.dispatch(method, arguments, self._admit(call), call.current.deadline)

    async def act(self, call: Call, method: Method, arguments: tuple[object, ...]) -> Any:
        if call.grant.policy.action_limit and not call.authorization.counted and method.part != "overlay":
            await self._registry.count_action(call.grant)
            call.authorization.counted = True
        self._admit(call)
        self._gate.require_unpaused()
        delivery = call.delivery
        is_real_input, used_devices_before = method.part in INPUT_PARTS, delivery.used_devices
        delivers = delivery.sending = method.default not in _PREPARATIONS
        delivery.used_devices |= is_real_input or method.default is Clipboard.lend
        try:
            result = await self.send(call, method, arguments)
        except DesktopError as error:
            if error.delivery == "none":
                delivery.sending, delivery.used_devices = False, used_devices_before
            elif call.operation.effect is Effect.WRITE:
                delivery.sending = False  # The connector's own report of the delivery stands.
            call.work.require_uninterrupted()
            raise
        delivery.sending = False
        delivery.sent |= delivers
        delivery.sent_since_count |= delivers
        if delivery.real_input_at is None:
            delivery.real_input_at = time.monotonic() if is_real_input else None
            self._on_input()
        return result

    def _admit(self, call: Call) -> int:
        call.work.require_uninterrupted()
        generation = self._gate.admit(call.generation)
        self._gate.require_no_user_pause()
        call.grant.require_current()
        return generation


class Dispatcher:
    """Checks each dispatch of one call: lease → permission → level → guards → send → filter the result."""

    def __init__(self, call: Call, scope: CallScope, lease: Lease, sender: Sender, clipboard: ClipboardGuard):
        self._call, self._scope, self._lease, self._sender, self._clipboard = call, scope, lease, sender, clipboard
        self._file_dialogs = FileDialogGuard(call.grant.policy, scope.view, scope.parts)

    async def dispatch(self, context: Context, method: Method, arguments: tuple[object, ...]) -> Any:
        call, requirement = self._call, method.requirement
        may_act = self._lease.is_held_by(call) if requirement and requirement.leased else call.operation.effect.changes
        if requirement is None or (requirement.acts and not may_act):
            raise TypeError(f"`{call.operation.name}` may not use {method.part}.{method.name}.")
        if requirement.permission:
            call.authorization.require(requirement.permission)
        target = await Admission(self._scope).admit(method, arguments, context.holds.keys)
        if requirement.acts and not call.grant.policy.has_own_desktop:  # A sandbox has no protected place.
            window = target.window if target else None
            if target and requirement.sends is not Input.NONE:
                await open_documents.admit(target, call.grant.policy, self._scope.parts)
            arguments = await self._file_dialogs.admit(requirement.sends, arguments, window, context.holds)
        if requirement.acts:
            arguments = await self._clipboard.admit(context, requirement.sends, arguments, target)
        send = partial(self._sender.act if requirement.acts else self._sender.send, call, method)
        return await Filters(self._scope).send(method, arguments, target, send)
