"""The Agents' desktops page."""

import asyncio
import shutil
from contextlib import suppress
from pathlib import Path

from PySide6.QtGui import QGuiApplication, QHideEvent
from PySide6.QtWidgets import QWidget

from agentic_desktop.control.labels import plain_label
from agentic_desktop.control.window import widgets
from agentic_desktop.control.window.live_view import LEAVE_SHORTCUT, LiveView
from agentic_desktop.control.window.page import Page, Services, pick_file, pick_path
from agentic_desktop.model.control import HandBack, Show, TakeOver, Working
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.locations import OWN_HOME
from agentic_desktop.model.status import OwnDesktopStatus
from agentic_desktop.model.text import clipped, one_line
from agentic_desktop.own_desktop import view
from agentic_desktop.own_desktop.address import Address

_NONE = "No agent has a desktop of its own yet. One with the policy own-desktop gets it at its first call."


class DesktopsPage(Page):
    def __init__(self, services: Services):
        super().__init__(services)
        self._desktops: dict[str, OwnDesktopStatus] = {}
        self._wanted: str | None = None
        self._is_opening = True
        self._agent, self._state = widgets.combo_box("Agent", {}), plain_label("")
        self._agent.currentIndexChanged.connect(self._show_desktop)
        self._take_over = widgets.button("&Take over", lambda: services.link.send(TakeOver(self._name)))
        self._hand_back = services.button("&Hand back", self._return)
        self._close = services.button("Close the desktop…", self._close_desktop)
        self._view = widgets.named(LiveView(self._hand_back.setFocus), "The agent's desktop")
        self._of_text = (
            services.button("Send my clipboard", self._send_text),
            services.button("Copy its clipboard", self._fetch_text),
        )
        self._body = widgets.column(
            QWidget(),
            widgets.row(
                widgets.label_for(self._agent, "A&gent"),
                self._agent,
                self._take_over,
                self._hand_back,
                None,
                self._close,
            ),
            self._state,
            self._view,
            widgets.row(
                *self._of_text,
                services.button("Send a file…", self._send_file),
                services.button("Fetch a file…", self._fetch_file),
                None,
            ),
        )
        self._placeholder = plain_label(_NONE)
        self._placeholder.setSizePolicy(self._body.sizePolicy())
        widgets.column(self, self._placeholder, self._body)

    @property
    def _name(self) -> str:
        return str(self._agent.currentData())

    @property
    def _home(self) -> Path:
        return Path(self._desktops[self._name].home)

    async def refresh(self, shown: Show) -> None:
        self._desktops = {each.agent: each for each in shown.status.own_desktops}
        widgets.set_options(self._agent, {name: name for name in self._desktops})
        if self._is_opening and not self._wanted:
            self._wanted = max(self._desktops, key=self._interest, default=None)
        self._is_opening = False
        if self._wanted in self._desktops:
            self._agent.setCurrentIndex(self._agent.findData(self._wanted))
        self._wanted = None
        self._show_desktop()

    def select(self, agent: str) -> None:
        """Show that agent's desktop, unless the user is typing in another's."""
        self._wanted = None if self._view.hasFocus() else agent

    def show_step(self, working: Working) -> None:
        if self.isVisible() and working.agent == self._name:
            self._show_desktop()

    def hideEvent(self, event: QHideEvent) -> None:
        self._view.watch(None)
        self._is_opening = True

    def _interest(self, agent: str) -> tuple[bool, bool, int]:
        """The page opens on a desktop that waits for the user, or else on the one that was last worked on."""
        desktop, stepped = self._desktops[agent], list(self.services.steps)
        return desktop.pause is not None, desktop.running, stepped.index(agent) if agent in stepped else -1

    def _show_desktop(self) -> None:
        desktop = self._desktops.get(self._name)
        self._body.setVisible(desktop is not None)
        self._placeholder.setVisible(desktop is None)
        is_running = desktop is not None and desktop.running
        self._view.watch(Address(self._home.parent) if is_running and self.isVisible() else None)
        if desktop is None:
            return
        is_taken = desktop.pause is not None and desktop.pause.kind == "takeover"
        self._take_over.setEnabled(is_running and not is_taken)
        self._hand_back.setEnabled(desktop.pause is not None)
        self._view.set_operated(is_taken)
        for button in (self._close, *self._of_text):
            button.setEnabled(is_running)
        self._state.setText(self._describe(desktop, is_taken))

    def _describe(self, desktop: OwnDesktopStatus, is_taken: bool) -> str:
        asks = (
            f"The agent wrote: “{one_line(desktop.pause.message)}” " if desktop.pause and desktop.pause.message else ""
        )
        if is_taken:
            return f"{asks}It is paused, and you have the mouse and keyboard. {LEAVE_SHORTCUT} leaves the picture."
        if desktop.pause:
            return f"{asks}It waits until you hand back. Take over to use its desktop."
        if not desktop.running:
            return "It is closed, and starts at the agent's next call."
        step = self.services.steps.get(desktop.agent)
        return f"Step: {one_line(clipped(step, 90))}" if step else "It has taken no step yet."

    async def _return(self) -> None:
        name = self._name
        with suppress(DesktopError):
            await self._view.ask(view.Release())
        self.services.link.send(HandBack(name))

    async def _close_desktop(self) -> str:
        await self.command("desktops close", name=self._name)
        return "The desktop is closed."

    async def _send_text(self) -> str:
        if not (text := QGuiApplication.clipboard().text()):
            raise DesktopError(Code.NOT_FOUND, "Your clipboard has no text.", "Copy some first.")
        await self._view.ask(view.Clipboard(text))
        return "The text is on that desktop's clipboard, where the agent can read it."

    async def _fetch_text(self) -> str:
        answer = await self._view.ask(view.Clipboard())
        if not (isinstance(answer, view.Clipboard) and answer.text):
            raise DesktopError(Code.NOT_FOUND, "That desktop's clipboard has no text.", "Copy some there first.")
        QGuiApplication.clipboard().setText(answer.text)
        return "The text is on your clipboard."

    async def _send_file(self) -> str | None:
        home = self._home
        if not (source := await pick_file(self, "Send a file")):
            return None
        name = Path(source).name
        # The agent may have put links there, so the file must be new and straight in the home.
        await asyncio.to_thread(_copy, Path(source), home / name, "xb")
        return f"It is {OWN_HOME}/{name} on that desktop."

    async def _fetch_file(self) -> str | None:
        home = self._home
        if not (source := await pick_file(self, "Fetch a file", home)):
            return None
        await asyncio.to_thread(_require_file_in, home, Path(source))
        if not (target := await pick_path(self, "Save it as", save_as=Path(source).name)):
            return None
        await asyncio.to_thread(_copy, Path(source), Path(target), "wb")
        return f"Saved to {target}."


def _require_file_in(home: Path, path: Path) -> None:
    """A link of the agent's would pass one of the user's own files off as its work."""
    if not (path.resolve().is_relative_to(home.resolve()) and path.is_file()):
        raise DesktopError(Code.INVALID, "That is no file of that desktop's home.", "Choose another.")


def _copy(source: Path, target: Path, mode: str) -> None:
    try:
        if target.exists() and target.samefile(source):
            raise DesktopError(Code.INVALID, "That is the same file.", "Choose another.")
        with source.open("rb") as reading, target.open(mode) as writing:
            shutil.copyfileobj(reading, writing)
    except OSError as error:
        raise DesktopError(Code.FAILED, f"{source.name} was not copied: {error.strerror}.", "Choose another.") from None
