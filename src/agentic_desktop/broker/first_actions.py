"""Asking the human before an agent's first action in an application, and remembering the answer."""

import time
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from agentic_desktop.broker import questions
from agentic_desktop.broker.call import Call
from agentic_desktop.broker.core import Core
from agentic_desktop.model.applications import Application
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.operations.context import Context, FirstActionError
from agentic_desktop.operations.declaration import Operation
from agentic_desktop.operations.support import phrases
from agentic_desktop.operations.support.explaining import pinned, require_as_shown


@dataclass(frozen=True)
class Asking:
    core: Core
    call: Call
    context: Context
    # The call's own, or those of the step that is running.
    operation: Operation[Any, Any]
    deadline: float

    async def about(self, first: FirstActionError, arguments: Any) -> Any:
        """Returns once the human has allowed it, with the arguments bound to the window that they were shown."""
        core, call, context = self.core, self.call, self.context
        if call.approved:
            return arguments
        if call.sent or context.holds or not first.app.id:  # A prompt would cut the action in two.
            raise DesktopError.from_fault(first.fault())
        arguments, window = await pinned(context, arguments)
        control = phrases.subject_of(self.operation, arguments, context.memory) or call.control
        action = phrases.action(self.operation, control, first.app.label)
        prompt = questions.first_action(context.agent, first.app, action, first.window)
        async with core.lease.set_aside(call):
            try:
                await core.approvals.obtain_for_good(
                    call, prompt, lambda allowed: self._remember(first.app, allowed), self.deadline
                )
            except DesktopError as error:
                if error.details.get("declined"):
                    error.message = f"The human was asked, and did not let this agent operate {first.app.label}."
                if error.code == Code.APPROVAL_REQUIRED and call.step and call.step[0] > 1:
                    error.hint = f"Use `wait approval {error.details['approval']}`, then go on from this step."
                raise
        call.real_input_at = None  # Or the human's answer would count as a takeover.
        await require_as_shown(context, arguments, window)
        return arguments

    async def _remember(self, app: Application, allowed: bool) -> None:
        core, call = self.core, self.call
        await core.roster.remember(self.context.agent, app.id, "operate" if allowed else "see")
        if call.work and call.work.done():  # Its own entry says that nobody had answered.
            entry = call.entry(self.operation, core, "verified", "none", time.monotonic())
            answer = replace(entry, operation="control answer", action=f"Ask to operate {app.label}", app=app.id)
            core.audit.finish(None, replace(answer, approval="allowed" if allowed else "refused"))
        core.audit.on_change()
