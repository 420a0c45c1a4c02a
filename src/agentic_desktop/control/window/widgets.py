"""What the pages are built from."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from agentic_desktop.control.labels import plain_label
from agentic_desktop.model.text import one_line

_Widget = TypeVar("_Widget", bound=QWidget)


def named(widget: _Widget, name: str) -> _Widget:
    """For a screen reader."""
    widget.setAccessibleName(name)
    return widget


def heading(text: str, scale: float = 1.15) -> QLabel:
    label = plain_label(text, bold=True)
    font = label.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    label.setFont(font)
    return label


def button(text: str, pressed: Callable[[], object]) -> QPushButton:
    made = QPushButton(text, autoDefault=True)  # So that Enter presses it too.
    made.clicked.connect(lambda: pressed())
    return made


def choice(name: str, options: Mapping[object, str]) -> QComboBox:
    made = named(QComboBox(), name)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    fill(made, options)
    return made


def fill(box: QComboBox, options: Mapping[object, str]) -> None:
    """Keeping what is chosen."""
    if list(options.values()) != [box.itemText(index) for index in range(box.count())]:
        chosen = box.currentData()
        box.blockSignals(True)
        box.clear()
        for value, label in options.items():
            box.addItem(label, value)
        box.setCurrentIndex(max(0, box.findData(chosen)))
        box.blockSignals(False)


def row(*parts: QWidget | None) -> QHBoxLayout:
    """None takes the spare room."""
    layout = QHBoxLayout()
    for part in parts:
        layout.addStretch() if part is None else layout.addWidget(part)
    return layout


def column(owner: QWidget, *parts: QWidget | QLayout | None, margin: int = 0) -> QWidget:
    layout = QVBoxLayout(owner)
    layout.setContentsMargins(*[margin] * 4)
    layout.setSpacing(10)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return owner


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def local_time(stamp: str) -> str:
    moment = datetime.fromisoformat(stamp).astimezone()
    return moment.strftime("%H:%M:%S" if moment.date() == datetime.now().date() else "%Y-%m-%d %H:%M")


class Lines(QPlainTextEdit):
    """A short list, with an item on each line, since an item may hold a comma."""

    def __init__(self, if_empty: str):
        super().__init__(placeholderText=if_empty, tabChangesFocus=True)
        self.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 12)

    @property
    def items(self) -> list[str]:
        return self.toPlainText().splitlines()

    def show_items(self, items: Iterable[str]) -> None:
        self.setPlainText("\n".join(items))


class Table(QTableWidget):
    def __init__(self, name: str, headings: Sequence[str], wide: int | None):
        """The column `wide` gets the room that is left. With None, each is shown whole and the table scrolls."""
        super().__init__()
        self._headings: Sequence[str] = ()
        self._wide = wide
        self._rows: list[tuple[str, Sequence[object]]] = []
        self.setAccessibleName(name)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        self.show_headings(headings)

    def show_headings(self, headings: Sequence[str]) -> None:
        """Rows of the same length must follow."""
        if headings == self._headings:
            return
        self._headings, self._rows = headings, [(key, ()) for key, _ in self._rows]
        self.setColumnCount(len(headings))
        self.setHorizontalHeaderLabels(list(headings))
        if self._wide is None:
            self.horizontalHeader().setStretchLastSection(True)
        else:
            self.horizontalHeader().setSectionResizeMode(self._wide, QHeaderView.ResizeMode.Stretch)

    @property
    def chosen(self) -> str | None:
        return self._rows[self.currentRow()][0] if 0 <= self.currentRow() < len(self._rows) else None

    def show_rows(self, rows: Iterable[tuple[str, Sequence[object]]]) -> None:
        """Each with its key, by which the selection is kept."""
        chosen, listed = self.chosen, list(rows)
        if listed == self._rows:
            return
        self._rows = listed
        self.setRowCount(len(listed))
        for y, (_, cells) in enumerate(listed):
            for x, cell in enumerate(cells):
                text = one_line("" if cell is None else str(cell))
                if (item := self.item(y, x)) is None:
                    self.setItem(y, x, item := QTableWidgetItem())
                item.setText(text)
                if x == self._wide:  # It may be cut short. A tooltip is markup.
                    item.setToolTip(text and f"<p>{html.escape(text)}</p>")
        for index in set(range(self.columnCount())) - {self._wide}:
            self.setColumnWidth(
                index, max(self.sizeHintForColumn(index), self.horizontalHeader().sectionSizeHint(index)) + 14
            )
        keys = [key for key, _ in listed]
        self.setAutoScroll(False)
        self.setCurrentCell(*((keys.index(chosen), max(0, self.currentColumn())) if chosen in keys else (-1, -1)))
        self.setAutoScroll(True)
