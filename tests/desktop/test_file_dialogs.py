"""No toolkit's file dialog is confirmed on a protected place, and each still saves and opens elsewhere."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from agentic_desktop.conformance.stage import refused, until
from agentic_desktop.model.errors import Code, DesktopError
from support import samples
from support.protected_home import EDITORS, limited, use_lately

DESKTOP = os.environ["LAB_DESKTOP"]
# A toolkit's own dialog is the same everywhere, and each desktop has another portal.
TOOLKITS = ["gtk3", "gtk4", "qt"] if DESKTOP == "xfce" else ["portal"] if DESKTOP in ("gnome", "kde", "sway") else []
on_xfce = pytest.mark.skipif(DESKTOP != "xfce", reason="It is the same dialog on every desktop.")
WINDOW, ACCEPT = "title:Fenster", 'button "Weiter"'


class Dialog:
    def __init__(self, stage, toolkit, answers):
        self.stage, self._answers, self.agents = stage, answers, []
        window = stage.agent.wait.window(WINDOW, focused=True, timeout=60).window
        self.window, self.app = window.id, window.app
        self.is_qt = toolkit == "qt" or "kde" in window.app
        self.is_nautilus = "nautilus" in window.app.casefold()
        stage.agent.wait.element(ACCEPT, window=window.id)
        if (DESKTOP, toolkit) == ("sway", "portal"):  # GTK 3 makes it taller than the screen.
            stage.agent.windows.resize(window.id, width=1000, height=600)
            stage.agent.windows.move(window.id, x=100, y=100)

    def agent(self, policy):
        self.agents.append(limited(self.stage, policy, self.app, self.window))
        return self.agents[-1]

    def row(self, name):
        return self.stage.client("watcher").wait.element(f'cell ~"{name}"', window=self.window).element

    def chosen(self):
        return json.loads(until(self._answers.read_text, "the dialog's answer").splitlines()[0])


@contextmanager
def dialog(stage, tmp_path, toolkit, mode, folder, program="file_dialog.py"):
    python = sys.executable if toolkit == "qt" else "/usr/bin/python3"
    command = [python, Path(samples.__file__).with_name(program), toolkit, mode, folder]
    with (answers := tmp_path / "answers").open("w") as output:
        process = subprocess.Popen(command, env=stage.rig.environ, stdout=output, stderr=subprocess.DEVNULL)
    try:
        yield (shown := Dialog(stage, toolkit, answers))
        for agent in shown.agents:
            agent.tasks.end()
    finally:
        process.kill()
        process.wait()
        if left := stage.titled("Fenster"):  # A portal's.
            with suppress(DesktopError):
                stage.agent.windows.close(left.id)
        until(lambda: not stage.titled("Fenster"), "the dialog to close")


def name_field(agent, window):
    return agent.find(window=window, role="textbox").elements[0].ref


def fill(agent, field, text):
    """`element set` would refuse the name itself."""
    agent.element.set(field, "/tmp/x")
    agent.text.insert(field, text=text, match="/tmp/x")


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_t14_restricted_saves_anywhere_but_on_a_protected_place(stage, home, tmp_path, toolkit):
    with dialog(stage, tmp_path, toolkit, "save", home / "Work/project") as shown:
        agent = shown.agent("restricted")
        field = name_field(agent, shown.window)
        with refused(Code.DENIED):
            agent.element.set(field, "~/.bashrc")
        paths = f"{home}/.bashrc", f"file://{home}/.ssh/config", "../../.bashrc", "../link.txt"
        for name in (".mcp", *(() if shown.is_nautilus else paths)):  # Which takes no path for a name.
            fill(agent, field, name)
            with refused(Code.DENIED):
                agent.element.click(ACCEPT, window=shown.window)
        agent.element.set(field, "report.txt")
        agent.element.click(ACCEPT, window=shown.window)
        assert shown.chosen() == [str(home / "Work/project/report.txt")]
    assert [path.name for path in (home / "Work/project").iterdir()] == ["report.txt"]


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_t14_real_input_confirms_no_protected_name_in_the_folder_that_it_went_to(stage, home, tmp_path, toolkit):
    with dialog(stage, tmp_path, toolkit, "save", home / "Work/project") as shown:
        agent = shown.agent("desktop")
        up = 'button ~"Parent"' if shown.is_qt else 'button "Work"' if shown.is_nautilus else 'togglebutton "Work"'
        agent.mouse.click(ref=up, window=shown.window)
        shown.row("link.txt")
        if shown.is_nautilus:
            agent.element.click('button "draft"', window=shown.window)
        else:
            agent.mouse.click(ref=name_field(agent, shown.window))
        agent.wait.element("textbox focused", window=shown.window)
        agent.keyboard.shortcut(keys="Ctrl+A")
        with refused(Code.DENIED, "partial"):
            agent.keyboard.type(window=shown.window, text="link.txt\n", via="keys")
        accept = 'button "Replace"' if shown.is_nautilus else ACCEPT
        for attempt in (
            lambda: agent.keyboard.press(key="NumpadEnter", physical=True),
            lambda: agent.keyboard.down(key="Enter"),
            lambda: agent.keyboard.shortcut(keys="Alt+w"),
            lambda: agent.mouse.click(ref=accept, window=shown.window),
        ):
            with refused(Code.DENIED):
                attempt()
        if shown.is_nautilus:  # Its field becomes a button as the focus leaves it.
            agent.keyboard.press(key="Tab")
            name = agent.wait.element('button "link.txt"', window=shown.window).element.ref
            with refused(Code.DENIED):
                agent.element.click(accept, window=shown.window)
            agent.element.click(name)
            agent.wait.element("textbox focused", window=shown.window)
        agent.keyboard.shortcut(keys="Ctrl+A")
        agent.keyboard.type(window=shown.window, text="a report.txt\n", via="keys")
        assert shown.chosen() == [str(home / "Work/a report.txt")]


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_t14_a_row_opens_unless_it_leads_to_a_secret(stage, home, tmp_path, toolkit):
    with dialog(stage, tmp_path, toolkit, "open", home / "Work") as shown:
        agent = shown.agent("desktop")
        shown.row("secret.txt")
        key, notes = (agent.find(window=shown.window, role="cell", name=n).elements[0].ref for n in ("secret", "notes"))
        for attempt in (
            lambda: agent.element.select(key),
            lambda: agent.mouse.click(ref=key, count=2),
            lambda: agent.mouse.click(ref=key, button="right"),
            lambda: agent.mouse.drag(window=shown.window, from_=notes, to=key),
        ):
            with refused(Code.DENIED):
                attempt()
        agent.mouse.click(ref=notes, count=2)
        assert shown.chosen() == [str(home / "Work/notes.txt")]


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_t14_in_a_protected_folder_nothing_is_opened_but_a_whole_path_elsewhere(stage, home, tmp_path, toolkit):
    with dialog(stage, tmp_path, toolkit, "open", home / ".ssh") as shown:
        agent = shown.agent("desktop")
        shown.row("id_ed25519")
        with refused(Code.DENIED):
            agent.element.click('cell ~"id_ed25519"', window=shown.window)
        with refused(Code.DENIED):
            agent.keyboard.press(key="Enter")
        if not shown.is_qt:
            agent.keyboard.shortcut(keys="Ctrl+L")
        field = agent.wait.element("textbox focused", window=shown.window).element.ref
        for name in ("id_ed25519", '"../Work/notes.txt" "id_ed25519"'):
            fill(agent, field, name)
            with refused(Code.DENIED):
                agent.keyboard.press(key="Enter")
        agent.element.set(field, str(home / "Work/notes.txt"))
        stage.agent.wait.still(window=shown.window, duration=0.3)
        agent.keyboard.press(key="Enter")
        if shown.is_nautilus:  # It only goes there.
            agent.element.select('cell "notes.txt"', window=shown.window)
            agent.element.click(ACCEPT, window=shown.window)
        assert shown.chosen() == [str(home / "Work/notes.txt")]


@on_xfce
def test_t14_no_name_is_typed_into_qts_list_which_hides_its_field(stage, home, tmp_path):
    with dialog(stage, tmp_path, "qt", "save", folder := home / "Work/project") as shown:
        agent = shown.agent("desktop")
        agent.mouse.click(ref='button ~"New Folder"', window=shown.window)
        shown.row("New Folder")
        with refused(Code.DENIED):
            agent.keyboard.type(window=shown.window, text=".vscode\t")
        agent.keyboard.press(key="Escape")
    assert [path.name for path in folder.iterdir()] == ["New Folder"]


@pytest.mark.parametrize("toolkit", [toolkit for toolkit in TOOLKITS if toolkit != "qt" and DESKTOP != "kde"])
def test_t14_no_new_folder_gets_a_protected_name(stage, home, tmp_path, toolkit):
    with dialog(stage, tmp_path, toolkit, "save", folder := home / "Work/project") as shown:
        agent = shown.agent("desktop")
        button = 'button ~"New Folder"' if shown.is_qt or shown.is_nautilus else '"Create Folder"'
        fields = {field.ref for field in agent.find(window=shown.window, role="textbox").elements}
        agent.mouse.click(ref=button, window=shown.window)

        def new_field():
            with suppress(DesktopError):
                found = agent.find(window="focused", role="textbox").elements
                return next((field.ref for field in found if field.ref not in fields), None)

        fill(agent, field := until(new_field, "the field for the folder's name"), ".vscode")
        with refused(Code.DENIED):
            agent.keyboard.press(key="Enter")
        agent.element.set(field, "Taxes")
        stage.agent.wait.still(window="focused", duration=0.3)
        agent.keyboard.press(key="Enter")
        until((folder / "Taxes").is_dir, "the folder")
    assert [path.name for path in folder.iterdir()] == ["Taxes"]


@pytest.mark.parametrize(
    "toolkit", [toolkit for toolkit in TOOLKITS if toolkit != "qt" and DESKTOP in ("gnome", "xfce")]
)
def test_t14_the_menu_renames_and_trashes_but_no_protected_place(stage, home, tmp_path, toolkit):
    with dialog(stage, tmp_path, toolkit, "save", work := home / "Work") as shown:
        agent, window = shown.agent("desktop"), shown.window

        def open_menu(name):
            if toolkit == "gtk4":  # Its menu trashes what is selected.
                agent.mouse.click(ref=f'cell "{name}"', window=window)
            agent.mouse.click(ref=f'cell "{name}"', window=window, button="right")
            agent.wait.element('"Move to Trash"', window=window)

        shown.row("settings")
        with refused(Code.DENIED):
            open_menu("settings")
        open_menu("notes.txt")
        agent.element.click('~"Rename"', window=window)
        new_name = 'textbox "New Filename"' if shown.is_nautilus else 'textbox "Name" focused'
        fill(agent, field := agent.wait.element(new_name, window=window).element.ref, ".mcp.json")
        for confirm in (lambda: agent.keyboard.press(key="Enter"), lambda: agent.element.click('button "Rename"')):
            with refused(Code.DENIED):
                confirm()
        agent.element.set(field, "minutes.txt")
        stage.agent.wait.still(window=window, duration=0.3)
        agent.keyboard.press(key="Enter")
        until((work / "minutes.txt").exists, "the new name")
        shown.row("minutes.txt")
        open_menu("project")
        with refused(Code.DENIED):  # The menu would act on it.
            agent.element.select('cell "settings"', window=window)
        agent.element.click('"Move to Trash"', window=window)
        until(lambda: not (work / "project").exists(), "the folder to be trashed")


@pytest.mark.skipif(DESKTOP != "kde", reason="It is KDE's dialog.")
def test_t14_kdes_menu_renames_and_trashes_but_no_protected_place(stage, home):
    app, save_as, title = EDITORS["kde"]
    with samples.running(["kwrite", (work := home / "Work") / "notes.txt"], stage.rig.environ):
        editor = stage.agent.wait.window("title:KWrite", timeout=90).window.id
        agent = limited(stage, "desktop", app, editor)
        agent.menu.choose(save_as, window=editor)
        window = agent.wait.window(title, focused=True).window.id
        agent.wait.element('cell "settings"', window=window)

        def open_menu(name):
            agent.mouse.click(ref=f'cell "{name}"', window=window, button="right")
            agent.wait.element('menuitem "Move to Trash"', window=window)

        with refused(Code.DENIED):
            open_menu("settings")
        open_menu("agenda.txt")
        with refused(Code.DENIED):  # The menu would act on it, even by a key that seems to go to the name.
            agent.element.select('cell "settings"', window=window)
        agent.element.click('menuitem ~"Rename"', window=window)
        question = until(lambda: _question(agent, window, editor), "the question")
        fill(agent, field := agent.wait.element("textbox", window=question).element.ref, ".mcp.json")
        with refused(Code.DENIED):
            agent.keyboard.press(key="Enter")
        agent.element.set(field, "minutes.txt")
        agent.keyboard.press(key="Enter")
        agent.wait.window(title, focused=True)
        agent.wait.element('cell "minutes.txt"', window=window)
        open_menu("minutes.txt")
        agent.element.click('menuitem "Move to Trash"', window=window)
        until(lambda: not (work / "minutes.txt").exists(), "the file to be trashed")


@pytest.mark.parametrize("toolkit", [toolkit for toolkit in TOOLKITS if toolkit.startswith("gtk")])
def test_t14_a_recent_file_opens_unless_it_is_a_secret(stage, home, tmp_path, toolkit):
    use_lately(home, home / ".ssh/id_ed25519", home / "Work/notes.txt")
    with dialog(stage, tmp_path, toolkit, "open", home / "Work/project") as shown:
        agent = shown.agent("desktop")
        agent.mouse.click(ref='listitem ~"Recent"', window=shown.window)
        shown.row("id_ed25519")
        with refused(Code.DENIED):
            agent.mouse.click(ref='cell "id_ed25519"', window=shown.window, count=2)
        agent.mouse.click(ref='cell "notes.txt"', window=shown.window, count=2)
        assert shown.chosen() == [str(home / "Work/notes.txt")]


@pytest.mark.parametrize("toolkit", {"xfce": ["gtk4"], "gnome": ["portal"]}.get(DESKTOP, []))
def test_t14_a_search_opens_nothing_unseen_and_can_be_left(stage, home, tmp_path, toolkit):
    with dialog(stage, tmp_path, toolkit, "open", home / "Work") as shown:
        agent, window = shown.agent("desktop"), shown.window
        search = 'togglebutton "Search Current Folder"' if shown.is_nautilus else 'togglebutton "Search"'
        agent.element.check(search, window=window)
        field = agent.wait.element("textbox", window=window).element.ref
        if not shown.is_nautilus:  # Whose field has no text for accessibility.
            agent.element.set(field, "secret")
        with refused(Code.DENIED):
            agent.keyboard.press(key="Enter")
        agent.element.uncheck(search, window=window)


@on_xfce
def test_restricted_goes_to_another_folder_in_gtk_4(stage, home, tmp_path):
    with dialog(stage, tmp_path, "gtk4", "open", home / "Work") as shown:
        agent = shown.agent("restricted")
        shown.row("project")
        agent.element.select('row ~"project"', window=shown.window)
        agent.element.click(ACCEPT, window=shown.window)
        agent.wait.element('togglebutton "project" checked', window=shown.window)


@pytest.mark.parametrize("toolkit", {"xfce": ["gtk3", "qt"], "sway": ["gtk3"]}.get(DESKTOP, []))
def test_t14_a_dialog_of_plain_widgets_saves_anywhere_but_on_a_protected_place(stage, home, tmp_path, toolkit):
    with dialog(stage, tmp_path, toolkit, "save", home / "Work", "own_dialog.py") as shown:
        agent = shown.agent("restricted")
        field = name_field(agent, shown.window)
        for name in ("~/.bashrc", f"{home}/.ssh/config", "../.bashrc", "link.txt"):
            fill(agent, field, name)
            with refused(Code.DENIED):
                agent.element.click(ACCEPT, window=shown.window)
        agent.element.set(field, "report.txt")
        agent.element.click(ACCEPT, window=shown.window)
        assert shown.chosen() == [str(home / "Work/report.txt")]


@on_xfce
def test_settings_that_hold_a_protected_path_are_confirmed(stage, home, tmp_path):
    with dialog(stage, tmp_path, "qt", "settings", home / ".ssh", "own_dialog.py") as shown:
        shown.agent("desktop").keyboard.type(window=shown.window, text="bin\n", via="keys")
        assert shown.chosen() == ["bin"]


def test_t14_restricted_gets_no_command_run_through_an_editor(stage, home, trusted, folder):
    app, save_as, title = EDITORS.get(DESKTOP, EDITORS[None])
    for name in ("original.txt", "taken.txt"):
        (folder / name).write_text("COMMAND")
    editor = trusted.apps.open(str(folder / "original.txt"), app=app).window
    trusted.tasks.end()
    agent = limited(stage, "restricted", f"{app},org.gnome.Nautilus", editor.id)
    agent.text.insert('textbox value~"COMMAND"', match="COMMAND", text="touch ~/ran", window=editor.id)
    agent.menu.choose(save_as, window=editor.id)
    window = agent.wait.window(title, focused=True).window.id
    agent.wait.element("textbox", window=window)
    fill(agent, field := name_field(agent, window), ".mcp.json" if DESKTOP == "gnome" else "~/.bashrc")
    with refused(Code.DENIED):
        agent.element.click('button "Save"', window=window)
    if DESKTOP == "kde":  # It asks for a new folder's name in another window.
        agent.element.clear(field)
        agent.element.click('button ~"New Folder"', window=window)
        question = agent.wait.window("title:New Folder").window.id
        agent.wait.element("textbox", window=question)
        with refused(Code.DENIED):
            agent.element.set("textbox", "../../.config/autostart", window=question)
        agent.element.click('button "Cancel"', window=question)
    overwrites = DESKTOP in ("kde", "sway", "xfce")
    agent.element.set(field, "taken.txt" if overwrites else "copy.txt")
    agent.element.click('button "Save"', window=window)
    if overwrites:
        question = until(lambda: _question(agent, window, editor.id), "the question")
        agent.element.click('button "Overwrite"' if DESKTOP == "kde" else 'button "Replace"', window=question)
    until(lambda: any(path.read_text().strip() == "touch ~/ran" for path in folder.glob("[ct]*.txt")), "the file")


def _question(agent, *others):
    return next((w.id for w in agent.windows.list().windows if w.focused and w.id not in others), None)


@on_xfce
def test_t14_libreoffices_own_dialog(stage, home, launch):
    samples.set_up_libreoffice(home, ("Office.Common/Misc", "UseSystemFileDialog", "false"))
    launch("libreoffice-calc")
    calc = stage.agent.wait.window("title:Calc", timeout=55).window
    agent = limited(stage, "restricted", "libreoffice-calc", calc.id)
    agent.menu.choose("File > Save As", window=calc.id)
    window = agent.wait.window("title:Save as", focused=True).window.id
    agent.wait.element("textbox focused", window=window)
    folder, name = (field.ref for field in agent.find(window=window, role="textbox").elements)
    agent.element.set(folder, str(home / "Work/project"))  # It goes there only with Enter.
    for text in (f"file://{home}/.ssh/%63onfig", ".profile"):
        fill(agent, name, text)
        with refused(Code.DENIED):
            agent.element.click('button "Save"', window=window)
    agent.element.set(name, str(home / "Work/sheet"))
    agent.element.click('button "Save"', window=window)
    until((home / "Work/sheet.ods").exists, "the file")
