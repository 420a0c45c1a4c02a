"""Agents work on their own desktops while the user, and the user's applications, go on with theirs."""

import pytest

from agentic_desktop.conformance import scene
from agentic_desktop.conformance.stage import failure, until
from agentic_desktop.model.errors import Code
from support import samples
from support.own_desktop import user_typing


def titles(agent):
    return sorted(window.title for window in agent.windows.list().windows)


def test_t12_four_agents_do_four_tasks_at_once_and_the_user_loses_no_key(users, new_agent, tmp_path):
    def write(name, agent):
        (note := tmp_path / name / "note.txt").touch()
        window = agent.apps.open(str(note), app="mousepad", timeout=90).window.id
        agent.keyboard.type(window=window, text=f"Grüße from {name}. " * 20, via="keys", require_verified=True)
        agent.keyboard.shortcut(window=window, keys="Ctrl+S")
        until(lambda: note.read_text() == f"Grüße from {name}. " * 20, "the saved file")
        return titles(agent)

    agents = {}
    for name in ("one", "two", "three", "four"):
        (tmp_path / name).mkdir()
        agents[name] = new_agent(name, folders=[str(tmp_path / name)])[0]
    with user_typing(users.rig):
        jobs = {name: users.meanwhile(lambda name=name: write(name, agents[name])) for name in agents}
        for name, job in jobs.items():
            assert [title.lstrip("*") for title in job.result()] == [f"{tmp_path}/{name}/note.txt - Mousepad"]
    assert (titles(users.agent), users.pause()) == ([scene.TITLE], None)


def test_t12_a_hold_a_prompt_and_a_handover_on_the_users_desktop_do_not_stop_it(stage, users):
    users.agent.keyboard.down(key="Shift")
    stage.agent.keyboard.type(window=stage.window, text="a")
    asking = users.meanwhile(lambda: users.agent.agents.add("another"))
    users.human.find_allow()
    stage.agent.keyboard.type(window=stage.window, text="b")
    users.human.answer(allow=False)
    handover = users.meanwhile(lambda: failure(asking) and users.agent.ask("Sign in."))
    until(lambda: users.pause() == "handover", "the handover")
    stage.agent.keyboard.type(window=stage.window, text="c")
    stage.assert_notes("abc")
    users.agent.disable()
    assert failure(handover).code == Code.DISABLED


def test_the_clipboards_are_apart(stage, users):
    users.allowed(lambda: users.agent.agents.add("copier", "desktop", allow="clipboard_read,clipboard_write"))
    (copier := users.client("copier")).clipboard.set(text="the user's")
    stage.agent.clipboard.set(text="the agent's")
    assert (copier.clipboard.get().text, stage.agent.clipboard.get().text) == ("the user's", "the agent's")


@pytest.mark.parametrize(
    ("app", "command"),
    [
        ("mousepad", ["mousepad"]),
        ("org.gnome.TextEditor", ["gnome-text-editor"]),
        ("org.kde.dolphin", ["dolphin"]),
        ("chromium", ["chromium", "--ozone-platform-hint=auto", *samples.QUIET_CHROMIUM]),
        ("firefox-esr", ["firefox-esr"]),
        ("libreoffice-calc", ["libreoffice", "--calc", "--nologo"]),
    ],
    ids=["mousepad", "text_editor", "dolphin", "chromium", "firefox", "libreoffice"],
)
def test_an_application_that_the_user_has_open_opens_there_too(users, new_agent, app, command):
    def users_windows():
        return {window.id for window in users.agent.windows.list().windows if window.kind == "normal"}

    agent, _ = new_agent("launcher")
    with samples.ending_new_applications(users.agent), samples.running(command, users.rig.environ):
        before = until(lambda: len(shown := users_windows()) > 1 and shown, "the user's copy", 90)
        launched = agent.apps.launch(app, timeout=90, require_verified=True)
        assert not launched.already_running
        until(lambda: agent.inspect(window=launched.window.id).tree.count("\n") > 5, "its controls")
        assert users_windows() == before


def test_a_portals_dialog_and_a_changed_setting_stay_there(stage, users):
    key = "org.gnome.desktop.interface", "cursor-size"
    before = users.rig.run("gsettings", "get", *key)
    stage.rig.run("gsettings", "set", *key, "77")
    assert (stage.rig.run("gsettings", "get", *key).stdout, users.rig.run("gsettings", "get", *key)) == ("77\n", before)

    portal = "--dest", "org.freedesktop.portal.Desktop", "--object-path", "/org/freedesktop/portal/desktop"
    chooser = "org.freedesktop.portal.FileChooser.OpenFile"
    script = f"""
from gi.repository import Gio, GLib
bus, (name, _, path), (interface, _, method) = Gio.bus_get_sync(2), {portal[1:]!r}, {chooser!r}.rpartition(".")
bus.call_sync(name, path, interface, method, GLib.Variant("(ssa{{sv}})", ("", "Pick one", {{}})), None, 0, -1)
GLib.MainLoop().run()
"""
    with samples.running(stage.rig.inside(["python3", "-c", script]), users.rig.environ):
        dialog = stage.agent.wait.window("title:Pick one").window
        assert titles(users.agent) == [scene.TITLE]
        stage.agent.element.click('button "Cancel"', window=dialog.id)


def test_a_text_opens_in_an_editor_whose_button_has_acted_before_the_next_key(new_agent, tmp_path):
    (note := tmp_path / "note.txt").write_text("kept")
    agent, _ = new_agent("editor", folders=[str(tmp_path)])
    assert agent.apps.open(str(note), timeout=90).app in ("org.gnome.TextEditor", "org.kde.kate")
    window = agent.apps.open(str(note), app="org.gnome.TextEditor", timeout=90).window.id
    agent.wait.element('textbox value="kept"', window=window)
    agent.element.click('button ~"New Tab"', window=window)
    agent.keyboard.press(window=window, key="x", focus=True)
    agent.wait.element('textbox value="x"', window=window)
