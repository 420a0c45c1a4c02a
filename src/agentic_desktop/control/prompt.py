"""The Allow or Deny question."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QFrame, QHBoxLayout, QLabel, QPushButton, QStyle, QVBoxLayout

from agentic_desktop.control.labels import plain_label
from agentic_desktop.model.control import Prompt
from agentic_desktop.model.product import TITLE

# So that a click or a key meant for another window cannot land on Allow as the prompt appears.
ARMING_MS = 1000
_WIDTH = 460


class PromptDialog(QDialog):
    """Enter, Escape and closing the window all deny."""

    def __init__(self, prompt: Prompt):
        super().__init__()
        self.setWindowTitle(TITLE)
        self.setWindowFlag(Qt.WindowType.WindowStaysOnTopHint)
        spoken = [prompt.question, prompt.explanation, *prompt.points, prompt.warning or "", prompt.footnote]
        self.setAccessibleDescription(" ".join(filter(None, spoken)))

        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 18, 20, 16)
        layout.setSpacing(12)
        layout.addWidget(plain_label(prompt.question, bold=True))
        layout.addWidget(plain_label(prompt.explanation))
        if prompt.points:
            layout.addWidget(plain_label("\n".join(f"  •  {point}" for point in prompt.points)))
        if prompt.warning:
            layout.addWidget(self._warning(prompt.warning))
        if prompt.footnote:
            layout.addWidget(plain_label(prompt.footnote))
        layout.addLayout(self._buttons())
        self.setFixedSize(_WIDTH, layout.totalHeightForWidth(_WIDTH))

    def _warning(self, text: str) -> QFrame:
        frame, sign = QFrame(), QLabel()
        frame.setFrameShape(QFrame.Shape.StyledPanel)
        sign.setPixmap(self.style().standardIcon(QStyle.StandardPixmap.SP_MessageBoxWarning).pixmap(32))
        sign.setAccessibleName("Warning")
        row = QHBoxLayout(frame)
        row.addWidget(sign)
        row.addWidget(plain_label(text), stretch=1)
        return frame

    def _buttons(self) -> QHBoxLayout:
        deny, allow = QPushButton("Deny", self), QPushButton("Allow", self)
        deny.setDefault(True)
        deny.setFocus()
        deny.clicked.connect(self.reject)
        allow.setEnabled(False)
        allow.clicked.connect(self.accept)
        QTimer.singleShot(ARMING_MS, allow, lambda: allow.setEnabled(True))
        row = QHBoxLayout()
        row.addStretch()
        row.addWidget(deny)
        row.addWidget(allow)
        return row
