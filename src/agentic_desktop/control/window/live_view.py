"""The live picture of an agent's own desktop. After a takeover it passes on the user's mouse and keyboard."""

import asyncio
import os
import socket
from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QImage,
    QInputEvent,
    QInputMethodEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.own_desktop import view
from agentic_desktop.own_desktop.address import Address, Request

_Modifier, _Button = Qt.KeyboardModifier, Qt.MouseButton
_MODIFIERS = {
    _Modifier.ShiftModifier: "Shift_L",
    _Modifier.ControlModifier: "Control_L",
    _Modifier.AltModifier: "Alt_L",
    _Modifier.MetaModifier: "Super_L",
}
_BUTTONS = {
    _Button.LeftButton: 1, _Button.MiddleButton: 2, _Button.RightButton: 3, _Button.BackButton: 8,
    _Button.ForwardButton: 9,
}  # fmt: skip
# Modifiers travel with each event, and the user's own desktop has applied the locks and the dead keys.
_MODIFIER_KEYSYMS = {*range(0xFFE1, 0xFFEF), *range(0xFE01, 0xFE14), *range(0xFE50, 0xFE94), 0xFF20, 0xFF7E, 0xFF7F}
_ARROW = (0, 0), (0, 19), (5, 15), (8, 22), (11, 21), (8, 14), (14, 14)
_NOTCH, _ANSWER_SECONDS = 120, 5.0
LEAVE_SHORTCUT = "Ctrl+Alt+G"


class LiveView(QWidget):
    def __init__(self, on_leave: Callable[[], None]):
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMouseTracking(True)
        self._on_leave = on_leave
        self._address: Address | None = None
        self._watching: asyncio.Task[None] | None = None
        self._writer: asyncio.StreamWriter | None = None
        self._answers: asyncio.Queue[view.Clipboard | view.Release] = asyncio.Queue(1)
        self._image, self._pointer, self._turned = QImage(), QPointF(), [0, 0]
        self._is_operated = False

    def watch(self, address: Address | None) -> None:
        if address != self._address or (self._watching and self._watching.done()):
            if self._watching:
                self._watching.cancel()
            self._address, self._image = address, QImage()
            self._watching = asyncio.create_task(self._receive(address)) if address else None
            self.update()

    def set_operated(self, is_operated: bool) -> None:
        if is_operated != self._is_operated:
            self._is_operated = is_operated
            self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if is_operated else Qt.FocusPolicy.NoFocus)
            self.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled, is_operated)
            self.setFocus() if is_operated else self.clearFocus()
            self.update()

    async def ask(self, message: view.Clipboard | view.Release) -> view.Clipboard | view.Release:
        self._answers = asyncio.Queue(1)
        if self._writer:
            view.send(self._writer, message)
            with suppress(TimeoutError):
                return await asyncio.wait_for(self._answers.get(), _ANSWER_SECONDS)
        raise DesktopError(Code.FAILED, "That desktop does not answer.", "Try again.")

    async def _receive(self, address: Address) -> None:
        ours, theirs = socket.socketpair()
        with theirs, suppress(DesktopError):
            os.close(await asyncio.to_thread(address.ask, Request.VIEW, theirs.fileno()))
        reader, writer = await asyncio.open_connection(sock=ours, limit=view.MAX_MESSAGE_BYTES)
        self._writer = writer
        try:
            view.send(writer, view.NextFrame())
            async for message in view.messages(reader, view.FromDesktop):
                if isinstance(message, view.Frame):
                    self._show(message)
                    view.send(writer, view.NextFrame())
                elif self._answers.empty():
                    self._answers.put_nowait(message)
                await asyncio.sleep(0)  # A flood from the sandbox must not keep the switch from answering.
        finally:
            writer.close()

    def _show(self, frame: view.Frame) -> None:
        if len(frame.pixels) == frame.width * frame.height * 4:
            self._image = QImage(frame.pixels, frame.width, frame.height, QImage.Format.Format_RGB32).copy()
        self._pointer = QPointF(*frame.pointer)
        self.update()

    def _picture_area(self) -> QRectF:
        room = QSizeF(self.size())
        area = QRectF(QPointF(), QSizeF(self._image.size()).scaled(room, Qt.AspectRatioMode.KeepAspectRatio))
        area.moveCenter(QRectF(self.rect()).center())
        return area

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._image.isNull():
            return
        area = self._picture_area()
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing)
            painter.drawImage(area, self._image)
            if self._is_operated:
                painter.setPen(QPen(self.palette().highlight(), 3))
                painter.drawRect(area.adjusted(1, 1, -1, -1))
                return
            painter.translate(area.topLeft() + self._pointer * (area.width() / self._image.width()))
            painter.setPen(QPen(Qt.GlobalColor.white, 1.5))
            painter.setBrush(QColor("#d6336c"))
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in _ARROW]))

    def event(self, event: QEvent) -> bool:
        """Tab, Escape and the window's own shortcuts go to the agent's desktop too."""
        if event.type() == QEvent.Type.ShortcutOverride and self._is_operated:
            event.accept()
            return True
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent) and self._is_operated:
            self._press(event)
            return True
        return super().event(event)

    def _press(self, event: QKeyEvent) -> None:
        modifiers, text = _modifiers_of(event), event.text()
        if event.key() == Qt.Key.Key_G and modifiers == ("Control_L", "Alt_L"):
            self._on_leave()
        elif text and text.isprintable() and set(modifiers) <= {"Shift_L"}:
            self._send(view.Text(text))
        elif event.nativeVirtualKey() not in _MODIFIER_KEYSYMS:
            self._send(view.Shortcut(event.nativeVirtualKey(), event.nativeScanCode(), modifiers))

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._send(view.Text(event.commitString()))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._send(view.Release())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._point(event, _BUTTONS.get(event.button(), 0), down=True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._point(event, _BUTTONS.get(event.button(), 0))

    def wheelEvent(self, event: QWheelEvent) -> None:
        for axis, turn in enumerate((event.angleDelta().y(), event.angleDelta().x())):
            notches = int((self._turned[axis] + turn) / _NOTCH)
            self._turned[axis] += turn - notches * _NOTCH
            for down in (True, False) * abs(notches):
                self._point(event, 4 + 2 * axis + (notches < 0), down)

    def _point(self, event: QMouseEvent | QWheelEvent, button: int = 0, down: bool = False) -> None:
        if self._image.isNull():
            return
        area = self._picture_area()
        if area.contains(event.position()) or not down:
            at = (event.position() - area.topLeft()) * (self._image.width() / area.width())
            self._send(view.Pointer(round(at.x()), round(at.y()), _modifiers_of(event), button, down))

    def _send(self, message: view.ToDesktop) -> None:
        if self._is_operated and self._writer:
            view.send(self._writer, message)


def _modifiers_of(event: QInputEvent) -> tuple[str, ...]:
    return tuple(name for modifier, name in _MODIFIERS.items() if event.modifiers() & modifier)
