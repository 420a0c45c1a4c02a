"""Letting a manager replace the files that we run from, and undoing a replacement that fails."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

from agentic_desktop.install.managers import locked_files
from agentic_desktop.install.managers.base import Manager
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.installation import PREFIX
from agentic_desktop.model.product import DISTRIBUTION
from agentic_desktop.platforms.steps import Step
from agentic_desktop.system import FACTS


def unlocking(manager: Manager) -> list[Step]:
    if FACTS.locks_running_programs:
        release = partial(locked_files.release, PREFIX, with_launchers=not manager.moves_launcher)
        return [Step(f"Move the files that are running to {locked_files.holding_folder(PREFIX)}", release)]
    return []


def undoable(step: Step, manager: Manager) -> Step:
    """The step, made to restore the program's files unless it succeeds and the program then runs."""

    def run() -> None:
        # Only Windows has launchers to keep. Elsewhere the command is a link.
        launchers = {path: path.read_bytes() for path in locked_files.launchers(PREFIX)}
        backup, is_needed = Path(tempfile.mkdtemp(prefix=f"{DISTRIBUTION}-")), False
        try:
            shutil.copytree(PREFIX, backup / PREFIX.name, symlinks=True)
            _unlock(manager)
            try:
                step.run()
                if not manager.installed_version():
                    raise DesktopError(Code.FAILED, "The new version does not run.", "The earlier one is back.")
            except BaseException:
                is_needed = True
                _restore(backup / PREFIX.name, launchers, manager)
                is_needed = False
                raise
        finally:
            if not is_needed:
                shutil.rmtree(backup, ignore_errors=True)

    return Step(step.description, run)


def _unlock(manager: Manager) -> None:
    for step in unlocking(manager):
        step.run()


def _restore(backup: Path, launchers: dict[Path, bytes], manager: Manager) -> None:
    try:
        _unlock(manager)
        shutil.rmtree(PREFIX, ignore_errors=True)  # What cannot be deleted can mostly be written over.
        shutil.copytree(backup, PREFIX, symlinks=True, dirs_exist_ok=True)
        for path, content in launchers.items():
            if not path.exists():  # Any version's launcher starts any other version.
                path.write_bytes(content)
    except OSError as error:
        message = f"The update failed, and so did undoing it: {error}."
        raise DesktopError(Code.FAILED, message, f"Copy {backup} over {PREFIX}.", "partial") from None
