from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.operations.batch import StepsDone, checked, from_json, run_steps
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import (
    FROM_FILE,
    Action,
    Arguments,
    Effect,
    Group,
    Operation,
    Seconds,
    invalid,
)
from agentic_desktop.operations.support.recording import FORMAT, MAX_STEPS


class Recording(Struct):
    format: int
    steps: list[dict[str, Any]]


class Recorded(Struct):
    recording: dict[str, Any]

    def __str__(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self.recording)).decode()


class Started(Struct):
    def __str__(self) -> str:
        return "Recording."


class StartRecording(Arguments, kw_only=True):
    """Record this agent's actions and waits from now on, with selectors in place of refs."""

    PHRASE = "Start recording its steps"

    async def run(self, context: Context) -> Started:
        if context.memory.recording:
            raise DesktopError(Code.BUSY, "A recording is running.", "End it with `record stop`.")
        context.memory.recording = []
        return Started()


class StopRecording(Arguments, kw_only=True):
    """End the recording and return it. It holds what was typed, and the layer keeps no copy."""

    PHRASE = "Stop recording its steps"

    async def run(self, context: Context) -> Recorded:
        context.conceal()
        steps, context.memory.recording = context.memory.recording, None
        if steps is None:
            raise DesktopError(Code.NOT_FOUND, "This agent is not recording.", "Start with `record start`.")
        return Recorded(msgspec.to_builtins(Recording(FORMAT, steps)))


class Replay(Action, kw_only=True):
    """Run a recording like a batch. Each target is found afresh, and what was verified must be so again."""

    PHRASE = "Replay recorded steps"

    recording: Annotated[
        dict[str, Any] | str, Meta(description="What `record stop` returned.", extra_json_schema=FROM_FILE)
    ]
    timeout: Seconds = 55

    async def run(self, context: Context) -> StepsDone:
        recording = from_json(self.recording, Recording, "The recording")
        if recording.format != FORMAT:
            raise invalid(f"The recording has format {recording.format}.", f"This version reads format {FORMAT}.")
        if len(recording.steps) > MAX_STEPS:
            raise invalid(f"A recording has at most {MAX_STEPS} steps.", "Replay it in parts.")
        return await run_steps(context, checked(context, recording.steps))


class Record(Group):
    """Saving steps to run them again."""

    start = Operation(StartRecording, Effect.TASK)
    stop = Operation(StopRecording, Effect.TASK)
