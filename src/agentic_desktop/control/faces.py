"""The two faces of the switch: a tray item, and a small window for a desktop with no tray."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QCursor
from PySide6.QtWidgets import QHBoxLayout, QLabel, QMenu, QPushButton, QSystemTrayIcon, QVBoxLayout, QWidget

from agentic_desktop.control.icons import state_icon
from agentic_desktop.control.labels import plain_label
from agentic_desktop.model.control import StopReason
from agentic_desktop.model.product import TITLE
from agentic_desktop.model.status import State, Status
from agentic_desktop.model.text import clipped, one_line

ENABLE, DISABLE = "Enable agent access", "Disable agent access"
STOP_ALL, QUIT = "Stop all agent activity", "Quit and disable"
_MAX_DETAILS = 5
# A menu would take these for mnemonics, and no escape works in every panel.
_MNEMONIC_MARKS = str.maketrans("&_", "＆＿")


@dataclass(frozen=True)
class Buttons:
    """None of these widens access: Enable only opens the prompt."""

    enable: Callable[[], None]
    stop: Callable[[StopReason], None]


def headline(status: Status) -> str:
    return f"Status: {status.state.capitalize()}" + (", paused" if status.paused else "")


def details(status: Status) -> list[str]:
    if status.state is State.BLOCKED:
        return textwrap.wrap(one_line(status.cause or ""), 60, max_lines=_MAX_DETAILS)
    if status.state is not State.ENABLED:
        return []
    lines = ["No agent is working"]
    if active := status.active:
        lines = [
            f"Agent: {active.agent} ({active.policy} policy)",
            f"Its task: “{one_line(clipped(active.title, 48))}”",
        ]
    return [*lines, f"Emergency stop: {status.emergency_shortcut}"] if status.emergency_shortcut else lines


def _can_enable(status: Status) -> bool:
    return status.state in (State.DISABLED, State.BLOCKED)


class Tray:
    def __init__(self, buttons: Buttons):
        self._menu = menu = QMenu()
        self._title, self._headline = menu.addAction(TITLE), menu.addAction("")
        self._details = [menu.addAction("") for _ in range(_MAX_DETAILS)]
        for action in menu.actions():
            action.setEnabled(False)
        menu.addSeparator()
        # Two entries rather than one that flips, so that a late click on Disable can never mean Enable.
        self._enable = menu.addAction(ENABLE, buttons.enable)
        self._disable = menu.addAction(DISABLE, lambda: buttons.stop("disable"))
        menu.addSeparator()
        menu.addAction(STOP_ALL, lambda: buttons.stop("stop_all"))
        menu.addAction(QUIT, lambda: buttons.stop("quit"))
        self._icon = QSystemTrayIcon()
        self._icon.setContextMenu(menu)
        self._icon.activated.connect(self._activated)
        self._state: State | None = None

    def present(self, status: Status) -> None:
        self._headline.setText(headline(status))
        lines = details(status)
        for index, action in enumerate(self._details):
            action.setVisible(index < len(lines))
            action.setText(lines[index].translate(_MNEMONIC_MARKS) if index < len(lines) else "")
        self._enable.setVisible(_can_enable(status))
        self._disable.setVisible(not _can_enable(status))
        # Panels render a tooltip as markup, so an agent's own text stays out of it.
        working = f", {status.active.agent} is working" if status.active else ""
        self._icon.setToolTip(f"{TITLE}: {status.state.capitalize()}{working}")
        if status.state is not self._state:
            self._state = status.state
            self._icon.setIcon(state_icon(status.state))
            self._icon.show()

    def withdraw(self) -> None:
        self._icon.hide()

    def _activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason is QSystemTrayIcon.ActivationReason.Trigger:
            self._menu.popup(QCursor.pos())


class SwitchWindow(QWidget):
    """It stays open: closing it would leave agents with no switch in sight, so that quits."""

    def __init__(self, buttons: Buttons):
        super().__init__()
        self._buttons = buttons
        self.setWindowTitle(TITLE)
        self.setWindowFlag(Qt.WindowType.WindowStaysOnTopHint)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self._shape, self._headline, self._details = QLabel(), plain_label("", bold=True), plain_label("")
        self._enable, self._disable = (
            _button(ENABLE, buttons.enable),
            _button(DISABLE, lambda: buttons.stop("disable")),
        )
        heading = QHBoxLayout()
        heading.addWidget(self._shape)
        heading.addWidget(self._headline, stretch=1)
        layout = QVBoxLayout(self)
        layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        layout.addStrut(260)
        layout.addLayout(heading)
        for widget in (self._details, self._enable, self._disable):
            layout.addWidget(widget)
        layout.addWidget(_button(STOP_ALL, lambda: buttons.stop("stop_all")))
        layout.addWidget(_button(QUIT, lambda: buttons.stop("quit")))

    def present(self, status: Status) -> None:
        self.setWindowIcon(state_icon(status.state))
        self._shape.setPixmap(self.windowIcon().pixmap(28))
        self._headline.setText(headline(status))
        self._details.setText("\n".join(details(status)))
        self._details.setVisible(bool(details(status)))
        self._enable.setVisible(_can_enable(status))
        self._disable.setVisible(not _can_enable(status))
        if not self.isVisible():
            self.adjustSize()
            corner = self.screen().availableGeometry().topRight()
            self.move(corner.x() - self.width() - 24, corner.y() + 24)
            self.show()

    def withdraw(self) -> None:
        self.hide()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()
        self._buttons.stop("quit")


def _button(text: str, pressed: Callable[[], None]) -> QPushButton:
    button = QPushButton(text)
    button.clicked.connect(lambda: pressed())
    return button
