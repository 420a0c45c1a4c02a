"""`apps run`, `apps output` and `apps kill`: the program that the user is developing."""

from pathlib import PurePath
from typing import Annotated

from msgspec import Meta, Struct

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.files import PATH_START
from agentic_desktop.model.programs import Command, Program
from agentic_desktop.model.text import quoted
from agentic_desktop.operations import paging, phrases
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import PATHS, Action, Arguments, invalid
from agentic_desktop.operations.execution.launching import Launch
from agentic_desktop.operations.observation.waiting import poll_until
from agentic_desktop.operations.results import Acted, WindowInfo, verified_if

Pid = Annotated[int, Meta(ge=1, le=1 << 32, description="As `run` gave it. By default, the last.")]
_Word = Annotated[str, Meta(max_length=100_000)]
_ARGV = Meta(min_length=1, max_length=1000, description="The program and its arguments, after `--`.")
_WHERE = "Where it runs. By default, where you do, or in an own desktop's home."
_FOLDER = Meta(max_length=4000, description=_WHERE, extra_json_schema=PATHS)
_END_SECONDS = 3.0
_FIRST_REPLY_CHARACTERS = 3000


class Output(Struct, kw_only=True):
    pid: int
    running: bool
    exit_status: int | None
    # The signal that ended it, such as SIGSEGV.
    signal: str | None
    # The end of what it wrote, or the part from `offset`.
    output: str
    incomplete: str | None
    next_offset: int | None = None

    @classmethod
    def of(cls, program: Program, offset: int | None = None, budget: int = paging.BUDGET - 400) -> "Output":
        gaps, next_offset = ["Only its last megabyte of output is kept."] if program.is_cut else [], None
        if offset is None:
            text = paging.truncated(program.output[-budget:][::-1], budget)[::-1]
            gaps += ["That is the end. Use `apps output` with `offset` 0."] if text != program.output else []
        else:
            text, next_offset = paging.text_page(program.output, offset, beside=" " * 400)
        return cls(
            pid=program.pid,
            running=program.is_running,
            exit_status=program.exit_status,
            signal=program.signal,
            output=text,
            incomplete=" ".join(gaps) or None,
            next_offset=next_offset,
        )

    def __str__(self) -> str:
        ended = f"was ended by {self.signal}" if self.signal else f"has exited with status {self.exit_status}"
        lines = [f"Process {self.pid} {'is running' if self.running else ended}.", self.output.rstrip("\n")]
        lines += [f"Incomplete: {self.incomplete}"] if self.incomplete else []
        return "\n".join(filter(None, lines)) + paging.more_line(self.next_offset)


class Ran(Acted, kw_only=True):
    pid: int
    window: WindowInfo | None
    program: Output

    def __str__(self) -> str:
        return (f"Its window is {self.window}. " if self.window else "") + str(self.program)


class RunProgram(Action):
    """Run a command line, with no shell and with accessibility on, and wait for its window or its end."""

    PHRASE = "Run a program"

    argv: Annotated[list[_Word], _ARGV]
    folder: Annotated[str, _FOLDER] | None = None
    env: Annotated[list[_Word], Meta(max_length=100, description="Variables to set, each as NAME=VALUE.")] = []  # noqa: RUF012

    def check(self, context: Context) -> None:
        if "\0" in "".join([*self.argv, *self.env, self.folder or ""]) or not self.argv[0]:
            raise invalid("A word is empty or has a null character.", "Start with the program's name or path.")
        if self.folder is not None and not PurePath(self.folder).is_absolute():
            raise invalid(f"{quoted(self.folder, 200)} is not an absolute path.", f"Start it with {PATH_START}.")
        if any(each.find("=") < 1 for each in self.env):
            raise invalid("A variable has no name or no value.", "Write it as NAME=VALUE.")

    async def run(self, context: Context) -> Ran:
        self.check(context)
        context.mark_sensitive()
        context.note_control(phrases.quote(PurePath(self.argv[0]).name))
        variables = dict(each.split("=", 1) for each in self.env)
        command = Command(self.argv, self.folder, variables, next(iter(context.caller_lineages()[-1]), None))
        before = await context.windows.stack()
        pid = await context.runner.start(context.agent, command)
        window: Window | None = await Launch(context, None, pid, before, is_run=True).new_window()
        program = await context.runner.program(context.agent, pid)
        if window:
            context.note_app(window.app)
            context.action_target.window = window.id
        is_waiting = program.is_running and not window
        return Ran(
            pid=pid,
            window=WindowInfo.of(window) if window else None,
            program=Output.of(program, budget=_FIRST_REPLY_CHARACTERS),
            verification=verified_if(bool(window) or program.exit_status == 0),
            note="It has shown no window that is open to this agent." if is_waiting else None,
        )


class ReadOutput(Arguments, kw_only=True):
    """Read the end of a program's output, and its exit status."""

    PHRASE = "Read a program's output"

    pid: Pid | None = None
    offset: Annotated[paging.Offset, Meta(description="Read from here instead.")] | None = None

    async def run(self, context: Context) -> Output:
        context.mark_sensitive()
        return Output.of(await context.runner.program(context.agent, self.pid), self.offset)


class KillProgram(Action):
    """End a program that `run` has started."""

    PHRASE = "End a program that it has run"

    pid: Pid | None = None

    async def run(self, context: Context) -> Acted:
        pid = (await context.runner.program(context.agent, self.pid)).pid
        await context.runner.kill(context.agent, pid)
        program = await poll_until(
            context, lambda: context.runner.program(context.agent, pid), lambda now: not now.is_running, _END_SECONDS
        )
        return Acted(verification=verified_if(not program.is_running))
