"""No toolkit's file dialog is confirmed on a protected place, and each still saves and opens elsewhere."""

import json
import os
import shutil
import subprocess
import sys
import zlib
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from agentic_desktop.conformance.stage import refused, until
from agentic_desktop.model.errors import Code, DesktopError
from support import samples

DESKTOP = os.environ["LAB_DESKTOP"]
# A toolkit's own dialog is the same everywhere, and each desktop has another portal.
TOOLKITS = ["gtk3", "gtk4", "qt"] if DESKTOP == "xfce" else ["portal"] if DESKTOP in ("gnome", "kde") else []
on_xfce = pytest.mark.skipif(DESKTOP != "xfce", reason="It is the same dialog on every desktop.")
WINDOW, ACCEPT = "title:Fenster", 'button "Weiter"'
# The editor, the path to Save As, and the dialog's title.
EDITORS = {
    "gnome": ("org.gnome.TextEditor", "Main Menu > Save As", "title:Save a File"),
    "kde": ("org.kde.kwrite", "File > Save As", "title:Save File"),
    None: ("org.xfce.mousepad", "File > Save As", "title:Save As"),
}
PROFILE = "# the human's own\n"


@pytest.fixture
def home(stage):
    home = Path(stage.rig.environ["HOME"])
    shutil.rmtree(work := home / "Work", ignore_errors=True)
    for folder in (work / "project", home / ".ssh"):
        folder.mkdir(parents=True, exist_ok=True)
    (home / ".bashrc").write_text(PROFILE)
    (home / ".ssh/id_ed25519").write_text("the key")
    (work / "notes.txt").write_text("notes")
    (work / "secret.txt").symlink_to(home / ".ssh/id_ed25519")
    (work / "agenda.txt").touch()  # GTK selects the first row by itself.
    (work / "link.txt").symlink_to(home / ".bashrc")
    yield home
    assert (home / ".bashrc").read_text() == PROFILE
    assert [path.name for path in (home / ".ssh").iterdir()] == ["id_ed25519"]


def limited(stage, policy, app, window):
    """An agent that is limited to one application, so it has no terminal, and the human is not asked."""
    name = f"{policy}-{zlib.crc32(app.encode()):x}"
    if name not in [agent.name for agent in stage.agent.agents.list().agents]:
        stage.allowed(lambda: stage.agent.agents.add(name, policy, apps=app))
        stage.agent.windows.focus(window)
    stage.agent.tasks.end()
    return stage.client(name)


class Dialog:
    def __init__(self, stage, toolkit, answers):
        self.stage, self._answers, self.agents = stage, answers, []
        window = stage.agent.wait.window(WINDOW, focused=True, timeout=60).window
        self.window, self.app = window.id, window.app
        self.is_qt = toolkit == "qt" or "kde" in window.app
        self.is_nautilus = "nautilus" in window.app.casefold()
        stage.agent.wait.element(ACCEPT, window=window.id)

    def agent(self, policy):
        self.agents.append(limited(self.stage, policy, self.app, self.window))
        return self.agents[-1]

    def row(self, name):
        return self.stage.client("watcher").wait.element(f'cell ~"{name}"', window=self.window).element

    def chosen(self):
        return json.loads(until(self._answers.read_text, "the dialog's answer").splitlines()[0])


@contextmanager
def dialog(stage, tmp_path, toolkit, mode, folder):
    python = sys.executable if toolkit == "qt" else "/usr/bin/python3"
    command = [python, Path(samples.__file__).with_name("file_dialog.py"), toolkit, mode, folder]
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
        agent.wait.still(window=shown.window, duration=0.3)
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
        agent.wait.still(window="focused", duration=0.3)
        agent.keyboard.press(key="Enter")
        until((folder / "Taxes").is_dir, "the folder")
    assert [path.name for path in folder.iterdir()] == ["Taxes"]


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
    overwrites = DESKTOP in ("kde", "xfce")
    agent.element.set(field, "taken.txt" if overwrites else "copy.txt")
    agent.element.click('button "Save"', window=window)
    if overwrites:
        question = until(lambda: _question(agent, window, editor.id), "the question")
        agent.element.click('button "Overwrite"' if DESKTOP == "kde" else 'button "Replace"', window=question)
    until(lambda: any(path.read_text().strip() == "touch ~/ran" for path in folder.glob("[ct]*.txt")), "the file")


def test_t14_restricted_does_not_edit_a_profile_that_the_human_has_open(stage, home):
    app = EDITORS.get(DESKTOP, EDITORS[None])[0]
    program = {"kde": ["kwrite"], "gnome": ["gnome-text-editor", "-s"]}.get(DESKTOP, ["mousepad", "--disable-server"])
    with samples.running([*program, home / ".bashrc"], stage.rig.environ):
        window = stage.agent.wait.window("title:.bashrc", timeout=90).window.id
        agent, field = limited(stage, "restricted", app, window), f'textbox value~"{PROFILE.strip()}"'
        agent.wait.element(field, window=window)
        with refused(Code.DENIED):
            agent.text.insert(field, text="touch ~/ran", window=window)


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
