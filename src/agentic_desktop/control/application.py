"""The control: it shows what the broker says, and passes on what the human does."""

import asyncio
import os
import socket
from typing import NoReturn

from PySide6.QtWidgets import QApplication, QDialog
from qasync import QEventLoop

from agentic_desktop.control.broker_link import BrokerLink
from agentic_desktop.control.icons import state_icon
from agentic_desktop.control.integration import Integration
from agentic_desktop.control.linux.integration import integrate
from agentic_desktop.control.menu import Command, Face
from agentic_desktop.control.prompt import PromptDialog
from agentic_desktop.control.window import SwitchWindow
from agentic_desktop.model.control import Answer, AskToEnable, AskToShare, Present, Prompt, Show, ToControl, Withdraw
from agentic_desktop.model.keys import EMERGENCY_SHORTCUT
from agentic_desktop.model.product import APP_ID, TITLE
from agentic_desktop.model.status import State


def run(end: socket.socket, after_crash: bool) -> NoReturn:
    # The prompts must reach a screen reader whatever the desktop's accessibility setting is.
    os.environ["QT_LINUX_ACCESSIBILITY_ALWAYS_ON"] = "1"
    # A platform such as `offscreen` or `vnc` would count as shown where no human sees it.
    os.environ["QT_QPA_PLATFORM"] = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    QApplication.setApplicationName(TITLE)
    QApplication.setDesktopFileName(APP_ID)
    application = QApplication([TITLE])
    application.setQuitOnLastWindowClosed(False)
    application.setWindowIcon(state_icon(State.ENABLING))
    loop = QEventLoop(application)
    asyncio.set_event_loop(loop)
    control = Control(end, after_crash)
    loop.run_until_complete(control.serve())
    os._exit(0)  # Python would take Qt's objects and the tasks that use them apart in no useful order.


class Control:
    def __init__(self, end: socket.socket, after_crash: bool):
        self._ended = asyncio.Event()
        self._link = BrokerLink(end, after_crash, self._receive, self._ended.set)
        self._window = SwitchWindow(self._choose)
        self._integration: Integration | None = None
        self._shown: Show | None = None
        self._face: Face | None = None
        self._announced: Present | None = None
        self._prompt: tuple[int, PromptDialog] | None = None

    async def serve(self) -> None:
        self._integration = await integrate(self._choose, self._refresh)
        self._refresh()
        await self._ended.wait()
        for leave in self._integration.on_exit:
            await leave()

    def _refresh(self) -> None:
        """Whatever comes and goes on the desktop, the switch stays in sight."""
        if self._integration is None:
            return
        face = next((face for face in self._integration.faces if face.available), self._window)
        if self._face and self._face is not face:
            self._face.withdraw()
        self._face = face
        if shown := self._shown:
            face.present(shown.status)
            for shortcut in self._integration.shortcuts:
                shortcut.arm(shown.status.state in (State.ENABLING, State.ENABLED))
            for listener in self._integration.on_show:
                listener(shown)
        has_shortcut = any(shortcut.available for shortcut in self._integration.shortcuts)
        present = Present(face.kind, EMERGENCY_SHORTCUT if has_shortcut else None, self._integration.notice())
        if present != self._announced:
            self._announced = present
            self._link.send(present)

    def _receive(self, message: ToControl) -> None:
        match message:
            case Show():
                self._shown = message
                self._refresh()
            case Prompt():
                self._open_prompt(message)
            case Withdraw(number) if self._prompt and self._prompt[0] == number:
                self._prompt[1].reject()

    def _open_prompt(self, prompt: Prompt) -> None:
        dialog = PromptDialog(prompt)
        self._prompt = prompt.id, dialog

        def answered(result: int) -> None:
            self._prompt = None
            self._link.send(Answer(prompt.id, allowed=result == QDialog.DialogCode.Accepted))
            dialog.deleteLater()

        dialog.finished.connect(answered)
        dialog.show()
        dialog.activateWindow()

    def _choose(self, command: Command) -> None:
        if command == "share":
            self._link.send(AskToShare())
        elif command != "enable":
            self._link.stop(command)
        elif self._prompt:
            self._prompt[1].raise_()
            self._prompt[1].activateWindow()
        else:
            self._link.send(AskToEnable())
