"""The control's end of the channel, and what it does about a broker that hangs or crashes."""

import logging
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec
from PySide6.QtCore import QObject, QSocketNotifier, QTimer

from agentic_desktop.model.control import FINAL_REASONS, Farewell, FromControl, Ping, Pong, Stop, StopReason, ToControl
from agentic_desktop.model.product import BROKER_MODULE, module_command

log = logging.getLogger(__name__)

STOP_PATIENCE_MS = 1000
# A replacement that crashes sooner than this is not replaced in its turn.
STEADY_SECONDS = 10.0


class BrokerLink(QObject):
    def __init__(
        self, end: socket.socket, after_crash: bool, on_message: Callable[[ToControl], None], on_end: Callable[[], None]
    ):
        super().__init__()
        self._end = end
        self._on_message = on_message
        self._on_end = on_end
        self._broker = os.getppid()
        self._replaceable_from = time.monotonic() + (STEADY_SECONDS if after_crash else 0)
        self._leaving = False
        self._unread = b""
        self._decoder: msgspec.json.Decoder[ToControl] = msgspec.json.Decoder(ToControl)
        self._notifier = QSocketNotifier(end.fileno(), QSocketNotifier.Type.Read, self)
        self._notifier.activated.connect(self._read)
        self._unanswered = QTimer(self, singleShot=True, interval=STOP_PATIENCE_MS)
        self._unanswered.timeout.connect(self._kill_broker)

    def send(self, message: FromControl) -> None:
        with suppress(OSError):  # Reading finds a broker that has gone, and a stop one that has hung.
            self._end.send(msgspec.json.encode(message) + b"\n", socket.MSG_DONTWAIT)

    def stop(self, reason: StopReason) -> None:
        self._leaving |= reason in FINAL_REASONS
        self.send(Stop(reason))
        self.send(Ping())  # Messages are handled in order, so its answer means that the gate is closed.
        if not self._unanswered.isActive():
            self._unanswered.start()

    def _read(self) -> None:
        try:
            data = self._end.recv(1 << 16)
        except ConnectionError:
            data = b""
        *lines, self._unread = (self._unread + data).split(b"\n")
        for message in map(self._decoder.decode, lines):
            match message:
                case Ping():
                    self.send(Pong())
                case Pong():
                    self._unanswered.stop()
                case Farewell():
                    self._leaving, data = True, b""
            self._on_message(message)
        if not data:
            self._finish()

    def _kill_broker(self) -> None:
        """Its workers then release what they hold and exit."""
        log.error("The broker did not answer a stop, so it is killed.")
        self._replaceable_from = 0  # Only the human causes this, so it cannot become a loop.
        if os.getppid() == self._broker:
            os.kill(self._broker, signal.SIGKILL)

    def _finish(self) -> None:
        self._notifier.setEnabled(False)
        if not self._leaving and time.monotonic() >= self._replaceable_from:
            log.error("The broker crashed. Its replacement starts Disabled, with a control of its own.")
            subprocess.Popen(
                module_command(BROKER_MODULE, "--after-crash"),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )
        self._on_end()
