"""`w3bs-desktop update`. It leaves the store alone, where each agent has the copy of a policy that was accepted.

All that it needs is imported before its own files are replaced.
"""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from agentic_desktop.install import running
from agentic_desktop.install.managers.base import Manager
from agentic_desktop.install.managers.find import find_manager
from agentic_desktop.install.plan import Options, Outcome, confirm, run_as_command
from agentic_desktop.install.releases import is_older
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.locations import Locations, make_private
from agentic_desktop.model.product import COMMAND, VERSION
from agentic_desktop.model.text import quoted
from agentic_desktop.own_desktop.address import existing
from agentic_desktop.platforms.steps import Step


class UpdateOptions(Options):
    version: str | None = None
    rollback: bool = False
    pin: bool = False
    unpin: bool = False

    @property
    def changes_version(self) -> bool:
        return bool(self.version or self.rollback or not (self.pin or self.unpin))


class Updated(Outcome):
    manager: str
    previous: str
    version: str


def update(options: UpdateOptions) -> Updated:
    _check(options)
    manager = find_manager()
    was_pinned = manager.is_pinned()
    outcome = Updated(dry_run=options.dry_run, manager=manager.name, previous=VERSION, version=VERSION)
    if was_pinned and not (options.version or options.rollback or options.unpin):
        outcome.notes.append(f"It stays at {VERSION}, since it is pinned. To release it: `{COMMAND} update --unpin`.")
        return outcome
    goes_back = options.rollback or is_older(options.version or VERSION, VERSION)
    steps = _plan(options, manager, was_pinned, goes_back)
    outcome.steps = [step.description for step in steps]
    if options.dry_run:
        return outcome
    _require_no_own_desktop(options)
    if goes_back:  # An agent can pass --yes too.
        question = f"Go back from {VERSION}? An older version may have faults that have since been fixed."
        hint = "The user can run this in a terminal, without --json. --yes does not cover it."
        confirm(question, steps, options, hint)
    elif not options.yes:
        confirm("Go on?", steps, options, "Run it in a terminal, or add --yes.")
    restarts = options.changes_version and running.is_running_here()
    try:
        for step in steps:
            step.run()
    except BaseException:
        if was_pinned and not manager.is_pinned():
            manager.pin().run()
        raise
    finally:
        if restarts:
            started = subprocess.run([*manager.program(), "start"], capture_output=True, text=True)
            outcome.notes.append(started.stderr.strip() or "The layer is running again, with agent access disabled.")
    if options.changes_version:
        _record_result(outcome, manager)
    return outcome


def last_update() -> Path:
    """The file that has the versions before and after the last update."""
    return Locations.of(os.environ).data / "last-update"


def _check(options: UpdateOptions) -> None:
    hint = f"See `{COMMAND} update --help`."
    if options.version is not None and not re.fullmatch(r"\d{1,9}(\.\d{1,9}){2}", options.version, re.ASCII):
        raise DesktopError(Code.INVALID, f"{quoted(options.version)} is not a version such as 1.2.3.", hint)
    if options.version and options.rollback:
        raise DesktopError(Code.INVALID, "Give a version or --rollback, not both.", hint)
    if options.unpin and (options.pin or options.rollback):
        raise DesktopError(Code.INVALID, "--unpin cannot go with --pin or --rollback, which both pin.", hint)


def _require_no_own_desktop(options: UpdateOptions) -> None:
    """One runs from the files that are replaced, so nobody could reach its unsaved work afterwards."""
    running_there = [each.folder.name for each in existing(Locations.of(os.environ)) if each.pid()]
    if running_there and options.changes_version:
        hint = f"Save its work, and close it with `{COMMAND} desktops close {running_there[0]}`."
        raise DesktopError(Code.BUSY, f"The own desktop of {running_there[0]} is running.", hint)


def _plan(options: UpdateOptions, manager: Manager, was_pinned: bool, goes_back: bool) -> list[Step]:
    steps = [Step("Stop the layer", lambda: running.stop(with_servers=False))] if options.changes_version else []
    if options.rollback and (rollback := manager.native_rollback()):
        return [*steps, rollback]
    if options.unpin or was_pinned:
        steps.append(manager.unpin())
    if options.changes_version:
        steps += manager.change_version(_previous(manager) if options.rollback else options.version)
    if options.pin:
        steps.append(manager.pin())
    elif (was_pinned or goes_back) and not options.unpin:
        with suppress(DesktopError):  # Going back is worth having where pinning is not possible.
            steps.append(manager.pin())
    return steps


def _previous(manager: Manager) -> str:
    manager.change_version(VERSION)  # If it cannot choose a version, that is the better reason.
    with suppress(FileNotFoundError):
        if found := re.fullmatch(rf"([\d.]+) {re.escape(VERSION)}", last_update().read_text(errors="replace")):
            return found[1]
    hint = f"Name a version: `{COMMAND} update VERSION`."
    raise DesktopError(Code.NOT_FOUND, f"This command did not install {VERSION}, so what came before is unknown.", hint)


def _record_result(outcome: Updated, manager: Manager) -> None:
    outcome.version = manager.installed_version()
    if outcome.version == VERSION:
        outcome.notes.insert(0, f"It is still {VERSION}: {manager.name} offered no other version.")
        return
    if not outcome.version:
        hint = "Install the earlier version with the package manager."
        raise DesktopError(Code.FAILED, "The new version does not run.", hint, "complete")
    make_private(last_update().parent)
    last_update().write_text(f"{VERSION} {outcome.version}")
    outcome.notes.insert(0, f"It is now {outcome.version}. Run `{COMMAND} setup`, and restart your agents' clients.")


if __name__ == "__main__":
    sys.exit(run_as_command(update, UpdateOptions))
