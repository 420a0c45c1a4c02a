"""The labels are real ones, from GTK, KDE, LibreOffice, the browsers, Windows and macOS."""

import pytest

from agentic_desktop.broker.guards.clipboard_commands import use_of, use_of_path
from agentic_desktop.model.elements import Control

PATHS = {
    "paste": (
        "_Paste", "Paste Special...", "Paste as plain text", "Paste from History", "Clipboard History > a note",
        "Paste and Go", "New from Clipboard", "Einfügen", "Einsetzen", "Inhalte einfügen > Nur Text",
        "Als unformatierten Text einfügen", "Coller sans formatage", "Pegar", "Вставить", "Вставить как > Числа",
        "貼り付け(P)", "形式を選択して貼り付け(S)...", "粘贴(&P)", "붙여넣기", "لصق", "הדבקה", "चिपकाएं", "Επικόλληση",
    ),
    "copy": (
        "Copy", "Cu_t", "Copy Link", "Copy to Clipboard", "Kopieren", "Link kopieren", "Couper", "Копировать",
        "Вырезать", "コピー(C)", "剪切", "Αντιγραφή",
    ),
    None: (
        "Select All", "Save a Copy", "Copy to…", "Copy To > Desktop", "Shortcuts", "Pastel", "Copyright",
        "Einfügen > Zeilen einfügen", "Einfügen…", "Kommentar einfügen", "Kopie speichern…", "Вставить строки",
        "Cola de impresión", "Insert", "挿入",
    ),
}  # fmt: skip


@pytest.mark.parametrize(("use", "path"), [(use, path) for use in PATHS for path in PATHS[use]])
def test_by_its_label(use, path):
    assert use_of_path(tuple(path.split(" > "))) == use


@pytest.mark.parametrize(
    ("use", "control"),
    [
        *(("paste", Control("menuitem", "?", (keys,))) for keys in ("<Primary>v", "Strg+V", "Command+Alt+Shift+V")),
        *(("paste", Control("button", "?", id=id_)) for id_ in ("paste:", "context-paste", "QMenuBar.edit_paste")),
        ("paste", Control("menuitem", "? Strg+Umschalttaste+V")),
        ("paste", Control("listitem", "Edit: Paste")),
        ("copy", Control("menuitem", "?", ("Ctrl+X",))),
        ("copy", Control("button", "?", id="CopyButton")),
        (None, Control("menuitem", "View", ("v", "Alt+V"), "copy_sheet_to")),
        (None, Control("menuitem", "Einfügen", above=(("menubar", ""),))),
        (None, Control("menuitem", "Einfügen", opens_menu=True)),
        (None, Control("menuitem", "Copy", above=(("menu", ""), ("combobox", "When dragged")))),
        (None, Control("tab", "Einfügen")),
        (None, Control("listitem", "Paste recipes.txt")),
    ],
)
def test_by_what_else_is_known(use, control):
    assert use_of(control) == use


def test_a_dialogs_insert_button_is_not_paste():
    assert [use_of(Control("button", name), in_dialog=True) for name in ("Einfügen", "Paste")] == [None, "paste"]
