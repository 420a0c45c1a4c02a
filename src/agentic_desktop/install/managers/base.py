"""The interface of a package manager."""

import subprocess

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.product import COMMAND, module_command
from agentic_desktop.platforms.steps import Step


class Manager:
    """By default a manager can do nothing from here, and its errors say what to do instead."""

    # Whether it copes, on Windows, with its copy of our command being the one that is running.
    moves_launcher = False

    def __init__(self, name: str, to_change: str = "", to_remove: str = ""):
        self.name = name
        self._to_change = to_change
        self._to_remove = to_remove

    def program(self) -> list[str]:
        """The command that runs whichever version is installed at that time."""
        return module_command("agentic_desktop")

    def installed_version(self) -> str:
        return output_of(*self.program(), "--version").strip().removeprefix(f"{COMMAND} ")

    def is_pinned(self) -> bool:
        return False

    def change_version(self, version: str | None) -> list[Step]:
        """The steps that install this version, or the latest."""
        raise self._cannot("choose a version" if version else "update it")

    def native_rollback(self) -> Step | None:
        return None

    def pin(self) -> Step:
        raise self._cannot("pin a version")

    def unpin(self) -> Step:
        raise self._cannot("unpin a version")

    def remove(self) -> list[Step]:
        raise DesktopError(Code.UNSUPPORTED, "The program's own files stay.", self._to_remove)

    def _cannot(self, what: str) -> DesktopError:
        message = f"The layer comes from {self.name}, so this command cannot {what}."
        return DesktopError(Code.UNSUPPORTED, message, self._to_change)


def output_of(*words: str) -> str:
    return subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout
