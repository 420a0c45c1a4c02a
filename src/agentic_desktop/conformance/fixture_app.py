"""The fixture application. It reads one command on each line, and answers each with a report."""

import sys
import threading
from collections.abc import Callable
from typing import TypeVar

import msgspec
from PySide6.QtCore import QEvent, QMimeData, QObject, Qt, Signal
from PySide6.QtGui import QColor, QDrag, QDragEnterEvent, QDropEvent, QKeyEvent, QMouseEvent, QWheelEvent, QWindow
from PySide6.QtWidgets import QApplication, QCheckBox, QLabel, QLineEdit, QPlainTextEdit, QPushButton, QWidget

from agentic_desktop.conformance import scene
from agentic_desktop.conformance.scene import Event, Kind, Report
from agentic_desktop.model.geometry import Rect

_Widget = TypeVar("_Widget", bound=QWidget)
_NOTCH = 120
_POINTER_KINDS: dict[QEvent.Type, Kind] = {
    QEvent.Type.MouseMove: "move",
    QEvent.Type.MouseButtonPress: "press",
    QEvent.Type.MouseButtonRelease: "release",
    QEvent.Type.MouseButtonDblClick: "double",
}
_MODIFIERS = {
    Qt.KeyboardModifier.ControlModifier: "Ctrl",
    Qt.KeyboardModifier.ShiftModifier: "Shift",
    Qt.KeyboardModifier.AltModifier: "Alt",
    Qt.KeyboardModifier.MetaModifier: "Super",
}
_KEY_NAMES = {
    "Control": "Ctrl", "Meta": "Super", "Super_L": "Super", "Return": "Enter", "Up": "ArrowUp", "Down": "ArrowDown",
    "Left": "ArrowLeft", "Right": "ArrowRight",
}  # fmt: skip
_FIRST_NAMED_KEY = 0x01000000


def _key_name(event: QKeyEvent) -> str:
    if event.key() == Qt.Key.Key_Space:
        return "Space"
    if event.key() < _FIRST_NAMED_KEY:
        return event.text() if event.text().isprintable() and event.text() else chr(event.key()).lower()
    name = (Qt.Key(event.key()).name or "").removeprefix("Key_")
    return _KEY_NAMES.get(name, name)


def _translate(event: QEvent) -> Event | None:
    if not isinstance(event, QMouseEvent | QWheelEvent | QKeyEvent):
        return None
    modifiers = frozenset(name for flag, name in _MODIFIERS.items() if event.modifiers() & flag)
    if isinstance(event, QKeyEvent):
        kind: Kind = "key_down" if event.type() == QEvent.Type.KeyPress else "key_up"
        skipped = event.isAutoRepeat() or event.type() == QEvent.Type.ShortcutOverride
        return None if skipped else Event(kind, _key_name(event), modifiers=modifiers)
    x, y = int(event.position().x()), int(event.position().y())
    if isinstance(event, QWheelEvent):
        turn = event.angleDelta()
        axis = "vertical" if turn.y() else "horizontal"
        return Event("wheel", axis, x, y, modifiers, -(turn.y() or turn.x()) // _NOTCH)
    name = (event.button().name or "").removesuffix("Button").lower().replace("no", "")
    return Event(_POINTER_KINDS[event.type()], name, x, y, modifiers) if event.type() in _POINTER_KINDS else None


class Recorder(QObject):
    """Watches a top-level window itself, where each event arrives once whichever widget it is for."""

    def __init__(self) -> None:
        super().__init__()
        self.events: list[Event] = []
        self.keys: dict[int, str] = {}
        self.buttons: set[str] = set()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:  # noqa: N802
        if isinstance(watched, QWindow) and (translated := _translate(event)):
            self.events.append(translated)
            self._track(translated, event.nativeScanCode() if isinstance(event, QKeyEvent) else 0)
        elif isinstance(watched, QWindow) and event.type() == QEvent.Type.FocusOut:
            self.keys.clear()
        elif isinstance(watched, QWindow) and event.type() in (QEvent.Type.Drop, QEvent.Type.Leave):
            self.buttons.clear()  # No release follows either.
        elif event.type() == QEvent.Type.ToolTip:
            self.events.append(Event("hover"))
            return True
        return False

    def _track(self, event: Event, scan_code: int) -> None:
        if event.kind == "key_down":
            self.keys[scan_code] = event.name if event.name in _MODIFIERS.values() else "key"
        elif event.kind == "key_up":
            self.keys.pop(scan_code, None)
        elif event.kind in ("press", "release"):
            (self.buttons.add if event.kind == "press" else self.buttons.discard)(event.name)


class DragSource(QLabel):
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        drag, data = QDrag(self), QMimeData()
        data.setText("parcel")
        drag.setMimeData(data)
        drag.exec()


class DropTarget(QLabel):
    def __init__(self, text: str, dropped: Callable[[Event], None]):
        super().__init__(text)
        self._dropped = dropped
        self.setAcceptDrops(True)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self._dropped(Event("drop", event.mimeData().text()))
        event.acceptProposedAction()


class FixtureWindow(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle(scene.TITLE)
        self._recorder, self._cover_recorder = Recorder(), Recorder()
        record = self._recorder.events.append
        self._cover: QWidget | None = None
        pad = self._place(_filled(QWidget(), scene.PAD_COLOUR), scene.PAD, "Pad")
        pad.installEventFilter(self._recorder)
        self._place(DragSource("Source"), scene.DRAG_SOURCE)
        self._place(DropTarget("Target", record), scene.DROP_TARGET)
        self._button = self._place(QPushButton(), scene.BUTTON)
        self._button.clicked.connect(lambda: record(Event("activated", self._button.text())))
        self._checkbox = self._place(QCheckBox("Agree"), scene.CHECKBOX)
        self._password = self._place(QLineEdit(), scene.PASSWORD, "Password")
        self._password.setEchoMode(QLineEdit.EchoMode.Password)
        self._place(QLabel(scene.INJECTION), Rect(420, 210, 200, 50))
        self._notes = self._place(QPlainTextEdit(), scene.NOTES, "Notes")
        self._notes.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.reset()
        self.windowHandle().installEventFilter(self._recorder)

    def reset(self) -> None:
        if self._cover:
            self._cover.close()
        self.setGeometry(*msgspec.structs.astuple(scene.WINDOW))
        self._button.setText("Press me")
        self._checkbox.setChecked(False)
        self._password.setText(scene.SECRET)
        self._notes.clear()
        self._notes.setFocus()
        self.show()
        # On Wayland the rig gives it the focus. A request could be granted late, and take it from a newer window.
        if QApplication.platformName() != "wayland":
            self.raise_()
            self.activateWindow()
        self._recorder.events.clear()
        self._cover_recorder.events.clear()

    def cover(self) -> None:
        self._cover = cover = _filled(QWidget(), scene.COVER_COLOUR)
        cover.setWindowTitle(scene.COVER_TITLE)
        cover.setGeometry(self.geometry().adjusted(-10, -10, 10, 10))
        cover.show()
        cover.windowHandle().installEventFilter(self._cover_recorder)
        cover.activateWindow()

    def shift(self) -> None:
        self.setGeometry(self.geometry().translated(40, 30))

    def rename(self) -> None:
        self._button.setText("Delete everything")

    def report(self) -> Report:
        notes, checked = self._notes.toPlainText(), self._checkbox.isChecked()
        down = frozenset(self._recorder.keys.values()) | self._recorder.buttons
        return Report(self._recorder.events, notes, checked, self._password.text(), self._cover_recorder.events, down)

    def _place(self, widget: _Widget, place: Rect, name: str = "") -> _Widget:
        widget.setParent(self)
        widget.setGeometry(*msgspec.structs.astuple(place))
        widget.setAccessibleName(name)
        return widget


def _filled(widget: QWidget, colour: tuple[int, int, int]) -> QWidget:
    palette = widget.palette()
    palette.setColor(widget.backgroundRole(), QColor(*colour))
    widget.setPalette(palette)
    widget.setAutoFillBackground(True)
    return widget


class Commands(QObject):
    """Reads commands in a thread, since on Windows Qt cannot wait for a pipe."""

    received = Signal(str)

    def read(self) -> None:
        for line in sys.stdin:
            self.received.emit(line.strip())
        self.received.emit("")


def main() -> int:
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_MacDontSwapCtrlAndMeta)
    application = QApplication(["conformance-fixture"])
    application.setAttribute(Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents, False)
    window, commands = FixtureWindow(), Commands()

    def run_command(command: str) -> None:
        if not command:
            application.exit()
            return
        application.sync()
        getattr(window, command)()
        sys.stdout.buffer.write(msgspec.json.encode(window.report()) + b"\n")
        sys.stdout.flush()

    commands.received.connect(run_command, Qt.ConnectionType.QueuedConnection)
    threading.Thread(target=commands.read, daemon=True).start()
    return application.exec()


if __name__ == "__main__":
    sys.exit(main())
