"""The main window: a list of pages, the current page, and a line for the last action's result."""

import asyncio
from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QLabel, QListWidget, QStackedWidget, QWidget

from agentic_desktop.control import menu
from agentic_desktop.control.broker_link import BrokerLink
from agentic_desktop.control.icons import icon_state, state_icon
from agentic_desktop.control.integration import Installation
from agentic_desktop.control.labels import plain_label
from agentic_desktop.control.stop_button import StopButton
from agentic_desktop.control.window import widgets
from agentic_desktop.control.window.activity import ActivityPage
from agentic_desktop.control.window.agents import AgentsPage
from agentic_desktop.control.window.applications import ApplicationsPage
from agentic_desktop.control.window.desktops import DesktopsPage
from agentic_desktop.control.window.overview import OverviewPage
from agentic_desktop.control.window.page import Action, Page, Services
from agentic_desktop.control.window.settings import SettingsPage
from agentic_desktop.control.window.tasks import TasksPage
from agentic_desktop.model import control
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.model.product import MAIN_TITLE
from agentic_desktop.model.text import one_line

_PAGES: dict[control.Page, type[Page]] = {
    "overview": OverviewPage,
    "agents": AgentsPage,
    "tasks": TasksPage,
    "activity": ActivityPage,
    "applications": ApplicationsPage,
    "settings": SettingsPage,
    "desktops": DesktopsPage,
}


class MainWindow(QWidget):
    def __init__(self, link: BrokerLink, choose: menu.Choose, installation: Installation, steps: Mapping[str, str]):
        super().__init__()
        self.setWindowTitle(MAIN_TITLE)
        self._shown: control.Show | None = None
        self._actions: set[asyncio.Task[None]] = set()
        self._refreshing: asyncio.Task[None] | None = None
        self._is_stale = False

        self._list = widgets.named(QListWidget(), "Pages")
        self._list.addItems([menu.LABELS[name].rstrip("…") for name in _PAGES])
        self._list.currentRowChanged.connect(self._show_page)
        self._icon, self._headline = QLabel(), plain_label("", bold=True)
        self._switch = {entry: widgets.button(menu.LABELS[entry], partial(choose, entry)) for entry in menu.SWITCH}
        self._stop = StopButton(choose)
        side = widgets.column(
            QWidget(), self._stop, self._list, widgets.row(self._icon, self._headline, None), *self._switch.values()
        )
        side.setFixedWidth(max(self._list.sizeHintForColumn(0) + 24, self._stop.sizeHint().width()))

        services, self._stack = Services(link, choose, installation, self._run, steps), QStackedWidget()
        self._pages = [page(services) for page in _PAGES.values()]
        self.desktops = next(page for page in self._pages if isinstance(page, DesktopsPage))
        for number, page in enumerate(self._pages):
            self._stack.addWidget(page)
            shortcut = QShortcut(QKeySequence(f"Ctrl+{number + 1}"), self)
            shortcut.activated.connect(partial(self._list.setCurrentRow, number))
        self._title, self._message = widgets.heading("", 1.5), plain_label("", bold=True)
        self._message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(16, 16, 16, 16)
        layout.setSpacing(20)
        layout.addWidget(side)
        layout.addWidget(widgets.column(QWidget(), self._title, self._stack, self._message), stretch=1)
        for keys in ("Ctrl+W", "Escape"):
            QShortcut(QKeySequence(keys), self).activated.connect(self.close)
        room = self.screen().availableSize()
        self.resize(min(1020, room.width() - 40), min(700, room.height() - 80))

    def open_at(self, page: control.Page, shown: control.Show) -> None:
        for dialog in self.findChildren(QDialog):  # A modal dialog hidden with the window would still block it.
            dialog.reject()
        if not self.isActiveWindow():
            self.hide()  # On Wayland only a new window can come to the front.
        self.showNormal()
        self.activateWindow()
        self._list.setCurrentRow(list(_PAGES).index(page))
        self._list.setFocus()
        self.update_from(shown)

    def ask_for_help(self, agent: str, shown: control.Show) -> None:
        """Show the desktop of an agent that waits for the user."""
        self.desktops.select(agent)
        if not (self.desktops.isVisible() and self.isActiveWindow()):
            self.open_at("desktops", shown)

    def showEvent(self, event: QShowEvent) -> None:
        if self._shown:
            self.update_from(self._shown)

    def update_from(self, shown: control.Show) -> None:
        self._shown, offered = shown, menu.offered(shown.status)
        if not self.isVisible():
            return
        self.setWindowIcon(state_icon(icon_state(shown.status)))
        self._icon.setPixmap(self.windowIcon().pixmap(24))
        self._headline.setText(menu.headline(shown.status))
        self._stop.present(shown.status)
        for entry, button in self._switch.items():
            button.setVisible(entry in offered)
            button.setEnabled(offered.get(entry, False))
        self._is_stale = True
        if self._refreshing is None or self._refreshing.done():
            self._refreshing = asyncio.create_task(self._refresh())

    def _show_page(self, number: int) -> None:
        self._stack.setCurrentIndex(number)
        self._title.setText(self._list.item(number).text())
        self._show_message("")
        if self._shown:
            self.update_from(self._shown)

    async def _refresh(self) -> None:
        while self._is_stale and self._shown:
            self._is_stale = False
            try:
                await self._pages[self._stack.currentIndex()].refresh(self._shown)
            except DesktopError as error:
                self._show_message(f"✗ {error.message} {error.hint}")

    def _run(self, action: Action) -> None:
        async def report() -> None:
            try:
                self._show_message(f"✓ {done}" if (done := await action) else "")
            except DesktopError as error:
                is_declined = error.details.get("declined")
                self._show_message("Nothing was changed." if is_declined else f"✗ {error.message} {error.hint}")
            if self._shown:
                self.update_from(self._shown)

        self._actions.add(task := asyncio.create_task(report()))
        task.add_done_callback(self._actions.discard)

    def _show_message(self, text: str) -> None:
        self._message.setText(one_line(text))
        self._message.setVisible(bool(text))
        if text:
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, self._message.text()))
