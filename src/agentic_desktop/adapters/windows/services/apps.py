"""The apps part: starting installed applications, and ending them."""

import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote

import msgspec
import psutil

from agentic_desktop.adapters.windows.aside import aside
from agentic_desktop.adapters.windows.programs import is_system, require_within_reach
from agentic_desktop.adapters.windows.services import documents, starter
from agentic_desktop.adapters.windows.services.starter import Order, Outcome
from agentic_desktop.model.desktop import App
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.product import module_command
from agentic_desktop.sdk.refusals import system_process, uninstalled
from agentic_desktop.win32 import applications
from agentic_desktop.win32.applications import Application
from agentic_desktop.win32.processes import is_own_user

START_PATIENCE = 30.0


class WindowsApps:
    def __init__(self, environ: Mapping[str, str]):
        self._environ = environ
        self._listed: dict[str, Application] = {}

    async def installed(self) -> list[App]:
        self._listed = {found.id: found for found in await aside(applications.installed)}
        return [App(found.id, found.name, found.aliases) for found in self._listed.values()]

    async def locate(self, path: str) -> str:
        return await aside(documents.locate, path, self._environ)

    async def launch(self, app: str) -> int | None:
        return await aside(self._start, _order(await self._find(app), None))

    async def open(self, target: str, app: str | None) -> int | None:
        application = await self._find(app) if app else None
        if Path(target).is_absolute():
            await aside(documents.require_document, Path(target), application)
        else:
            # It ends up in a command line, where a quotation mark, or a letter that looks like one, would end it.
            target = quote(target, safe="%:/?#[]@!$&'()*+,;=")
        if application:
            await aside(documents.require_opener, application, target)
        return await aside(self._start, _order(application, target) if application else Order(target))

    async def usual_for(self, target: str) -> list[App]:
        program = await aside(documents.usual_program, target)
        return [App(program, program)] if program else []

    async def descends(self, process: int, launched: int) -> bool:
        """A process keeps its parent's id after that has ended, as a starter does at once."""
        with suppress(psutil.Error):
            child = psutil.Process(process)
            return process == launched or any(each.ppid() == launched for each in (child, *child.parents()))
        return False

    async def kill(self, pid: int) -> None:
        with suppress(psutil.NoSuchProcess):
            process, worker = psutil.Process(pid), psutil.Process()
            if not is_own_user(pid) or is_system(pid) or process in (worker, *worker.parents()):
                raise system_process()
            require_within_reach(pid)
            process.kill()

    async def _find(self, app: str) -> Application:
        if app not in self._listed:
            await self.installed()
        if app not in self._listed:
            raise uninstalled(app)
        return self._listed[app]

    def _start(self, order: Order) -> int | None:
        run = partial(
            subprocess.run,
            module_command(starter.__name__),
            input=msgspec.json.encode(order),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self._environ.get("USERPROFILE") or os.sep,
            env=self._environ,
            timeout=START_PATIENCE,
        )
        try:
            try:
                answer = run(creationflags=subprocess.CREATE_NO_WINDOW | subprocess.CREATE_BREAKAWAY_FROM_JOB)
            except PermissionError:  # The whole layer was started in a job that lets nothing out.
                answer = run(creationflags=subprocess.CREATE_NO_WINDOW)
            outcome = msgspec.json.decode(answer.stdout, type=Outcome)
        except (subprocess.TimeoutExpired, msgspec.DecodeError):
            hint = "Look at the windows before trying again."
            raise DesktopError(
                Code.OUTCOME_UNKNOWN, "Windows did not say whether it started.", hint, "unknown"
            ) from None
        if outcome.error is not None:
            hint = "Check that the application is installed, or name another."
            raise DesktopError(Code.FAILED, f"Windows cannot start it: {outcome.error.rstrip('.')}.", hint)
        return outcome.pid


def _order(application: Application, target: str | None) -> Order:
    return Order(application.shortcut or application.id, target, not application.shortcut, application.takes_arguments)
