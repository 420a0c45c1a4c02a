"""The control: it shows what the broker says, and passes on what the user does."""

import asyncio
import os
import socket
from typing import TYPE_CHECKING, NoReturn

from PySide6.QtWidgets import QApplication, QDialog
from qasync import QEventLoop

from agentic_desktop.control import theme
from agentic_desktop.control.broker_link import BrokerLink
from agentic_desktop.control.handover import HandoverDialog
from agentic_desktop.control.icons import state_icon
from agentic_desktop.control.integration import Integration, Integrator, Purpose, Shortcuts
from agentic_desktop.control.menu import Command, Indicator, awaits_resume
from agentic_desktop.control.prompt import PromptDialog
from agentic_desktop.control.switch_window import SwitchWindow
from agentic_desktop.model import control as messages
from agentic_desktop.model.config import Config
from agentic_desktop.model.keys import EMERGENCY_SHORTCUT
from agentic_desktop.model.product import APP_ID, TITLE
from agentic_desktop.model.status import State, Status
from agentic_desktop.system import session

if TYPE_CHECKING:
    from agentic_desktop.control.window.main import MainWindow


def run(end: socket.socket, after_crash: bool, integrate: Integrator) -> NoReturn:
    # The prompts must reach a screen reader whatever the desktop's accessibility setting is.
    os.environ["QT_LINUX_ACCESSIBILITY_ALWAYS_ON"] = "1"
    # A platform such as `offscreen` or `vnc` would count as shown where no user sees it.
    os.environ["QT_QPA_PLATFORM"] = session.current(os.environ).qt_platform
    os.environ["QT_MAC_DISABLE_FOREGROUND_APPLICATION_TRANSFORM"] = "1"  # Or it takes the focus as it starts.
    QApplication.setApplicationName(TITLE)
    QApplication.setDesktopFileName(APP_ID)
    application = QApplication([TITLE])
    application.setStyle("Fusion")
    application.setQuitOnLastWindowClosed(False)
    application.setWindowIcon(state_icon(State.ENABLING))
    loop = QEventLoop(application)
    asyncio.set_event_loop(loop)
    control = Control(end, after_crash)
    loop.run_until_complete(control.serve(integrate))
    os._exit(0)  # Python would destroy Qt's objects and the tasks that use them in no useful order.


class Control:
    def __init__(self, end: socket.socket, after_crash: bool):
        self._ended = asyncio.Event()
        self._link = BrokerLink(end, after_crash, self._receive, self._ended.set)
        self._switch_window = SwitchWindow(self._choose)
        self._main_window: MainWindow | None = None
        self._integration: Integration | None = None
        self._shown: messages.Show | None = None
        self._indicator: Indicator | None = None
        self._announced: messages.Present | None = None
        self._prompt: tuple[int, PromptDialog] | None = None
        self._handover: HandoverDialog | None = None
        self._steps: dict[str, str] = {}

    async def serve(self, integrate: Integrator) -> None:
        self._integration = await integrate(self._choose, self._refresh, self._offer_to_enable)
        self._refresh()
        await self._ended.wait()
        for clean_up in self._integration.on_exit:
            await clean_up()

    def _refresh(self) -> None:
        """Show the state in the best indicator that the desktop has now, and tell the broker what is in place."""
        if (integration := self._integration) is None:
            return
        indicator = next(
            (indicator for indicator in integration.indicators if indicator.available), self._switch_window
        )
        if self._indicator and self._indicator is not indicator:
            self._indicator.withdraw()
        self._indicator, config = indicator, self._shown.config if self._shown else Config()
        chords, notice = _chords(config, integration.shortcuts), integration.notice()
        if shown := self._shown:
            theme.apply(integration.theme() if config.theme == "system" else config.theme)
            indicator.present(shown.status)
            if integration.shortcuts:
                integration.shortcuts.bind(chords, [purpose for purpose in chords if _is_armed(purpose, shown.status)])
            for listener in integration.on_show:
                listener(shown)
        if chords.get("emergency", config.emergency_shortcut) != config.emergency_shortcut:
            notice = f"Something else has {config.emergency_shortcut}, so the emergency stop is {EMERGENCY_SHORTCUT}."
        autostart = integration.installation.autostarts()
        present = messages.Present(indicator.kind, chords.get("emergency"), notice, chords.get("resume_now"), autostart)
        if present != self._announced:
            self._announced = present
            self._link.send(present)

    def _receive(self, message: messages.ToControl) -> None:
        match message:
            case messages.Show():
                before, self._shown = self._shown, message
                self._refresh()
                self._follow_pause(before.status if before else None, message.status)
                self._follow_requests(before, message)
            case messages.Working(agent, action):
                self._steps.pop(agent, None)  # So that the latest is last.
                self._steps[agent] = action
                if self._main_window:
                    self._main_window.desktops.show_step(message)
            case messages.Prompt():
                self._open_prompt(message)
            case messages.Withdraw(number) if self._prompt and self._prompt[0] == number:
                self._prompt[1].reject()
            case messages.OpenWindow(page):
                self._choose(page)
            case messages.SetAutostart(on) if self._integration:
                self._integration.installation.set_autostart(on)
                self._refresh()
        if self._main_window and self._shown and isinstance(message, messages.Show | messages.Changed):
            self._main_window.update_from(self._shown)

    def _follow_pause(self, before: Status | None, status: Status) -> None:
        if before and (before.pause, before.state is State.ENABLING) == (status.pause, status.state is State.ENABLING):
            return
        if self._handover:
            self._handover.dismiss()
        self._handover = None
        notifier = self._integration and self._integration.notifier
        if notifier:
            notifier.withdraw()
        if status.pause and status.pause.kind == "handover":
            self._handover = HandoverDialog(status, self._choose)
            self._handover.show()
        elif notifier and status.pause and status.pause.kind == "takeover" and status.control != "window":
            how = f" {status.resume_shortcut} lets them go on." if status.resume_shortcut else ""
            notifier.offer("Agents are paused", f"You used the mouse or the keyboard.{how}", "resume", "Resume")
        elif notifier and status.pause and status.pause.kind == "locked":
            notifier.offer("Your desktop is closed to agents", "Those on their own desktops go on.", "resume", "Resume")

    def _follow_requests(self, before: messages.Show | None, shown: messages.Show) -> None:
        for agent in _asking(shown) - _asking(before):
            if window := self._window():
                window.ask_for_help(agent, shown)

    def _offer_to_enable(self) -> None:
        if self._integration and (notifier := self._integration.notifier):
            text = "It ended when you left the desktop."
            notifier.offer("Agent access is off", text, "enable", "Enable agent access")

    def _open_prompt(self, prompt: messages.Prompt) -> None:
        dialog = PromptDialog(prompt)
        self._prompt = prompt.id, dialog

        def answered(result: int) -> None:
            self._prompt = None
            self._link.send(messages.Answer(prompt.id, allowed=result == QDialog.DialogCode.Accepted))
            dialog.deleteLater()

        dialog.finished.connect(answered)
        dialog.show()
        dialog.raise_()
        dialog.activateWindow()

    def _window(self) -> "MainWindow | None":
        from agentic_desktop.control.window.main import MainWindow  # It costs memory, and is seldom open.

        if self._integration and not self._main_window:
            self._main_window = MainWindow(self._link, self._choose, self._integration.installation, self._steps)
        return self._main_window

    def _choose(self, command: Command) -> None:
        match command:
            case "enable" | "resume" if self._prompt:
                self._prompt[1].raise_()
                self._prompt[1].activateWindow()
            case "enable":
                self._link.send(messages.AskToEnable())
            case "resume" | "resume_now":
                self._link.send(messages.Resume(from_menu=command == "resume"))
            case "share":
                self._link.send(messages.AskToShare())
            case "overview" | "agents" | "tasks" | "activity" | "applications" | "settings" | "desktops":
                if self._shown and (window := self._window()):
                    window.open_at(command, self._shown)
            case _:
                self._link.stop(command)


def _asking(shown: messages.Show | None) -> set[str]:
    """The agents that have asked for help on their own desktops."""
    desktops = shown.status.own_desktops if shown else ()
    return {each.agent for each in desktops if each.pause and each.pause.kind == "handover"}


def _chords(config: Config, shortcuts: Shortcuts | None) -> dict[Purpose, str]:
    """The shortcut to bind for each purpose. The default emergency stop stands in for one that is taken."""
    choices: dict[Purpose, tuple[str, ...]] = {
        "emergency": (config.emergency_shortcut, EMERGENCY_SHORTCUT),
        "resume_now": (config.resume_shortcut,),
    }
    bindable = {
        purpose: [c for c in chords if shortcuts and shortcuts.can_bind(c)] for purpose, chords in choices.items()
    }
    return {purpose: chords[0] for purpose, chords in bindable.items() if chords}


def _is_armed(purpose: Purpose, status: Status) -> bool:
    return awaits_resume(status) if purpose == "resume_now" else status.state in (State.ENABLING, State.ENABLED)
