"""The control: it shows what the broker says, and passes on what the human does."""

import os
import socket

from PySide6.QtWidgets import QApplication, QDialog, QSystemTrayIcon

from agentic_desktop.control.broker_link import BrokerLink
from agentic_desktop.control.faces import Buttons, SwitchWindow, Tray
from agentic_desktop.control.icons import state_icon
from agentic_desktop.control.prompt import PromptDialog
from agentic_desktop.control.shortcut_x11 import X11Shortcut
from agentic_desktop.model.control import Answer, AskToEnable, Ping, Present, Prompt, Show, ToControl, Withdraw
from agentic_desktop.model.keys import EMERGENCY_SHORTCUT
from agentic_desktop.model.product import DISTRIBUTION, TITLE
from agentic_desktop.model.status import State, Status


def run(end: socket.socket, after_crash: bool) -> int:
    # The prompts must reach a screen reader whatever the desktop's accessibility setting is.
    os.environ["QT_LINUX_ACCESSIBILITY_ALWAYS_ON"] = "1"
    # A platform such as `offscreen` or `vnc` would count as shown where no human sees it.
    os.environ["QT_QPA_PLATFORM"] = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    QApplication.setApplicationName(TITLE)
    QApplication.setDesktopFileName(DISTRIBUTION)
    application = QApplication([TITLE])
    application.setQuitOnLastWindowClosed(False)
    application.setWindowIcon(state_icon(State.ENABLING))
    control = Control(end, after_crash)
    status = application.exec()
    control.withdraw()
    return status


class Control:
    def __init__(self, end: socket.socket, after_crash: bool):
        self._link = BrokerLink(end, after_crash, self._receive, on_end=lambda: QApplication.exit(0))
        self._buttons = Buttons(self._ask_to_enable, self._link.stop)
        on_x11 = QApplication.platformName() == "xcb"
        self._shortcut = X11Shortcut(lambda: self._link.stop("emergency")) if on_x11 else None
        self._status: Status | None = None
        self._face: Tray | SwitchWindow | None = None
        self._prompt: tuple[int, PromptDialog] | None = None
        self._choose_face()

    def withdraw(self) -> None:
        if self._face:
            self._face.withdraw()

    def _choose_face(self) -> None:
        """A tray can start after us, or crash. The switch must stay in sight either way."""
        face_type = Tray if QSystemTrayIcon.isSystemTrayAvailable() else SwitchWindow
        if not isinstance(self._face, face_type):
            self.withdraw()
            self._face = face_type(self._buttons)
            if self._status:
                self._face.present(self._status)
            shortcut = EMERGENCY_SHORTCUT if self._shortcut else None
            self._link.send(Present("tray" if face_type is Tray else "window", shortcut))

    def _receive(self, message: ToControl) -> None:
        match message:
            case Show(status):
                self._status = status
                if self._shortcut:
                    self._shortcut.arm(status.state in (State.ENABLING, State.ENABLED))
                if self._face:
                    self._face.present(status)
            case Prompt():
                self._open_prompt(message)
            case Withdraw(number) if self._prompt and self._prompt[0] == number:
                self._prompt[1].reject()
            case Ping():
                self._choose_face()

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

    def _ask_to_enable(self) -> None:
        if self._prompt:
            self._prompt[1].raise_()
            self._prompt[1].activateWindow()
        else:
            self._link.send(AskToEnable())
