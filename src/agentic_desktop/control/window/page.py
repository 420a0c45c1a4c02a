"""What the pages have in common."""

import asyncio
import os
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from PySide6.QtWidgets import QFileDialog, QPushButton, QWidget

from agentic_desktop.control.broker_link import BrokerLink
from agentic_desktop.control.integration import Installation
from agentic_desktop.control.menu import Choose
from agentic_desktop.control.window import widgets
from agentic_desktop.model.control import Show
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.files import home_of
from agentic_desktop.model.policies import Policy
from agentic_desktop.model.status import Agent

# Something that the user asked for. It returns the message to show when it is done.
Action = Coroutine[Any, Any, str | None]


@dataclass(frozen=True)
class Services:
    link: BrokerLink
    choose: Choose
    installation: Installation
    # Runs an action in the background, then shows its message or its error.
    run: Callable[[Action], None]
    # The latest step of each agent on its own desktop.
    steps: Mapping[str, str]

    def button(self, text: str, action: Callable[[], Action]) -> QPushButton:
        return widgets.button(text, lambda: self.run(action()))

    async def agents(self) -> list[Agent]:
        return msgspec.convert((await self.link.command("agents list"))["agents"], list[Agent])

    async def policies(self) -> list[Policy]:
        return msgspec.convert((await self.link.command("policies list"))["policies"], list[Policy])


class Page(QWidget):
    def __init__(self, services: Services):
        super().__init__()
        self.services = services
        self.command = services.link.command

    async def refresh(self, shown: Show) -> None:
        """Reload the page, when it opens and at each change while it shows. This must not undo the user's edits."""
        raise NotImplementedError


async def pick_path(parent: QWidget, title: str, save_as: str | None = None) -> str | None:
    """Ask for a file to save, or else for a folder."""
    dialog = _file_dialog(parent, title)
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.selectFile(save_as)
    else:
        dialog.setFileMode(QFileDialog.FileMode.Directory)
    return await _choice_in(dialog)


async def pick_file(parent: QWidget, title: str, folder: Path | None = None) -> str | None:
    dialog = _file_dialog(parent, title, folder)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return await _choice_in(dialog)


def _file_dialog(parent: QWidget, title: str, folder: Path | None = None) -> QFileDialog:
    """Qt's own, since agents may operate the portal's."""
    dialog = QFileDialog(parent, title)
    dialog.setOption(QFileDialog.Option.DontUseNativeDialog)
    dialog.setDirectory(str(folder or home_of(os.environ)))
    return dialog


async def _choice_in(dialog: QFileDialog) -> str | None:
    closed = asyncio.Event()
    dialog.finished.connect(lambda _: closed.set())
    dialog.open()
    await closed.wait()
    dialog.deleteLater()
    return dialog.selectedFiles()[0] if dialog.result() else None


def save(path: str, content: str) -> str:
    try:
        with open(path, "w", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
    except OSError as error:
        raise DesktopError(Code.FAILED, f"Cannot write {path}: {error.strerror}.", "Choose another file.") from None
    return f"Saved to {path}."
