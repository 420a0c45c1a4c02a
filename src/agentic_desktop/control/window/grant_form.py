"""The form for one agent's permissions and limits."""

from typing import Any

from PySide6.QtWidgets import QButtonGroup, QFormLayout, QGridLayout, QLineEdit, QRadioButton, QWidget

from agentic_desktop.control.labels import plain_label, warning
from agentic_desktop.control.window import widgets
from agentic_desktop.control.window.levels import WORDS
from agentic_desktop.control.window.page import Services, pick_path
from agentic_desktop.model.policies import MEANINGS, Permission, Policy, warning_for
from agentic_desktop.system import FACTS

_NO, _ASK, _YES = range(3)
_ANSWERS = {_NO: "No", _ASK: "Ask", _YES: "Yes"}
# For each key of a policy: its label, and what an empty field means.
_FIELDS = {
    "apps": ("Only these app&lications", "No limit"),
    "origins": ("&Web origins", "None"),
    "accounts": ("A&ccounts", "None"),
    "duration": ("&Duration", "No limit. For example: 2h"),
    "action_limit": ("Action l&imit", "No limit"),
}
_ABOUT_LEVELS = (
    "The levels are none, see and operate. Your remembered answers are listed here too. "
    "A password manager is closed unless it is listed."
)


class GrantForm(QWidget):
    def __init__(self, services: Services):
        super().__init__()
        self._id = ""
        grid, self._answers = QGridLayout(), dict[Permission, QButtonGroup]()
        grid.setColumnStretch(0, 1)
        for y, (permission, meaning) in enumerate(MEANINGS.items()):
            grid.addWidget(plain_label(meaning), y, 0)
            group = self._answers[permission] = QButtonGroup(self)
            group.idToggled.connect(self._update_warning)
            for answer, word in _ANSWERS.items():
                group.addButton(radio := widgets.named(QRadioButton(word), f"{meaning}: {word}"), answer)
                radio.setMinimumWidth(radio.fontMetrics().horizontalAdvance("W" * 3) + 24)
                grid.addWidget(radio, y, answer + 1)
        self._warning_text = plain_label("")
        self._warning = warning(self._warning_text)

        form, self._fields = QFormLayout(), dict[str, QLineEdit]()
        self._levels = widgets.ListEdit("None. One on each line, such as firefox=see")
        self._other_apps = widgets.combo_box("Other applications", dict(WORDS.items()))
        self._desktop = widgets.combo_box("Desktop", {"user": "Mine", "own": "One of its own, confined"})
        self._desktop.setEnabled(not FACTS.why_no_own_desktop)
        self._desktop.currentIndexChanged.connect(self._update_warning)
        form.addRow("Desktop", self._desktop)
        for key, (label, empty) in _FIELDS.items():
            self._fields[key] = QLineEdit(placeholderText=empty)
            form.addRow(label, self._fields[key])
            if key == "apps":
                form.addRow("Application level&s", self._levels)
                form.addRow("", plain_label(_ABOUT_LEVELS))
                form.addRow("O&ther applications", self._other_apps)
        # With a list of applications, all others are closed.
        self._fields["apps"].textChanged.connect(lambda text: self._other_apps.setEnabled(not text.strip()))
        self._folders = widgets.ListEdit("None. One on each line.")
        form.addRow("&Folders", self._folders)
        form.addRow("", widgets.row(services.button("Add a folder…", self._add_folder), None))
        permissions = widgets.heading("Permissions"), plain_label("With Ask, you approve each call."), grid
        widgets.column(self, self._warning, *permissions, widgets.heading("Limits"), form, None)
        self.setContentsMargins(0, 0, 8, 0)

    def load(self, policy: Policy) -> None:
        rules, self._id = policy.rules(), policy.id
        for permission, group in self._answers.items():
            answer = _ASK if permission in policy.ask else _YES if permission in policy.permissions else _NO
            group.button(answer).setChecked(True)
        for key, field in self._fields.items():
            value = rules.get(key, "")
            field.setText(", ".join(value) if isinstance(value, list) else str(value))
        self._desktop.setCurrentIndex(self._desktop.findData(policy.desktop))
        self._folders.show_items(policy.folders)
        self._levels.show_items(f"{app}={level}" for app, level in policy.levels.items())
        self._other_apps.setCurrentIndex(self._other_apps.findData(policy.other_apps))

    def rules(self) -> dict[str, Any]:
        """The form's content as a policy's rules. The broker validates them."""
        answers = {permission: group.checkedId() for permission, group in self._answers.items()}
        return {
            "id": self._id,
            "desktop": self._desktop.currentData(),
            "permissions": [permission for permission, answer in answers.items() if answer != _NO],
            "ask": [permission for permission, answer in answers.items() if answer == _ASK],
            "folders": self._folders.items,
            "levels": self._levels.items,
            "other_apps": self._other_apps.currentData(),
            **{key: field.text() for key, field in self._fields.items()},
        }

    def _update_warning(self) -> None:
        granted = [permission for permission, group in self._answers.items() if group.checkedId() > _NO]
        text = None if self._desktop.currentData() == "own" else warning_for(granted)
        self._warning_text.setText(text or "")
        self._warning.setVisible(bool(text))

    async def _add_folder(self) -> None:
        if folder := await pick_path(self, "Choose a folder"):
            self._folders.appendPlainText(folder)
