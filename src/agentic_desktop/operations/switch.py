"""The commands of the switch itself."""

from typing import Annotated

import msgspec
from msgspec import Meta

from agentic_desktop.model.control import Page
from agentic_desktop.model.status import Status
from agentic_desktop.model.text import quoted
from agentic_desktop.operations.declaration import Arguments, Asking, Effect, Group, Operation
from agentic_desktop.operations.layer import Layer

_PAUSES = {
    "prompt": ", paused while a prompt is open",
    "takeover": ", paused since the user took over",
    "handover": ", paused until the user hands the desktop back",
    "locked": ", but only on agents' own desktops until the user resumes",
}


class LayerStatus(Status, frozen=True, kw_only=True):
    def __str__(self) -> str:
        lines = [self.state.capitalize() + (_PAUSES[self.pause.kind] if self.pause else "")]
        lines += filter(None, [self.cause, self.remedy])
        if self.last_stop:
            lines += self.last_stop.lines()
        if active := self.active:
            lines.append(f"Agent {active.agent} ({active.policy}), task {active.task} {quoted(active.title)}")
        lines += [f"The desktop of {each.agent} is {each.standing}" for each in self.own_desktops if each.running]
        if self.notice and self.notice != self.cause:
            lines.append(self.notice)
        if self.unshared_displays:
            lines.append(f"Not shared: {', '.join(self.unshared_displays)}")
        if self.emergency_shortcut:
            lines.append(f"Emergency stop: {self.emergency_shortcut}")
        return "\n".join(lines)


def _status(layer: Layer) -> LayerStatus:
    return LayerStatus(**msgspec.structs.asdict(layer.status()))


class ReadStatus(Arguments, kw_only=True):
    """Say whether agents have access, and who is working."""

    async def run(self, layer: Layer) -> LayerStatus:
        return _status(layer)


class Enable(Asking, kw_only=True):
    """Ask the user to enable agent access, and wait for the answer."""

    PHRASE = "Enable agent access"

    async def run(self, layer: Layer) -> LayerStatus:
        await layer.ask_to_enable()
        return _status(layer)


class Resume(Asking, kw_only=True):
    """Ask the user to let paused agents continue, and wait for the answer."""

    PHRASE = "Let agents go on"

    async def run(self, layer: Layer) -> LayerStatus:
        await layer.ask_to_resume()
        return _status(layer)


class ShowWindow(Arguments):
    """Open the layer's window."""

    page: Annotated[Page, Meta(description="The page to show.")] = "overview"

    async def run(self, layer: Layer) -> LayerStatus:
        await layer.show(self.page)
        return _status(layer)


class Disable(Arguments, kw_only=True):
    """End agent access now: calls stop, held keys are released, and nothing more is seen or done."""

    PHRASE = "Disable agent access"

    async def run(self, layer: Layer) -> LayerStatus:
        await layer.stop("disable")
        return _status(layer)


class StopAll(Arguments, kw_only=True):
    """Disable access, and also refuse any prompt that is waiting."""

    PHRASE = "Stop all agent activity"

    all: Annotated[bool, Meta(description="Stop every agent. To stop one, use `tasks cancel`.")] = True

    async def run(self, layer: Layer) -> LayerStatus:
        await layer.stop("stop_all")
        return _status(layer)


class Quit(Arguments, kw_only=True):
    """Disable access, and end the broker and its control."""

    PHRASE = "Quit and disable"

    async def run(self, layer: Layer) -> LayerStatus:
        await layer.stop("quit")
        return _status(layer)


class Switch(Group):
    status = Operation(ReadStatus, Effect.REPORT, tool="list")
    enable = Operation(Enable, Effect.ASK)
    disable = Operation(Disable, Effect.NARROW)
    resume = Operation(Resume, Effect.ASK)
    show = Operation(ShowWindow, Effect.REPORT, positional="page")
    stop = Operation(StopAll, Effect.NARROW)
    quit = Operation(Quit, Effect.NARROW)
