"""Where accessibility has no exact way, a command uses real input, judged by what the application reports."""

import sys
from contextlib import contextmanager

import pytest

from agentic_desktop.conformance import scene
from agentic_desktop.conformance.stage import refused, until
from agentic_desktop.model.errors import Code
from support import samples
from support.editors import editor

WINDOW = f"title:{samples.TITLE}"
NAME, FIELD = 'textbox "Name"', 'textbox "Field"'


@contextmanager
def behind_the_fixture(stage, toolkit, kind):
    with samples.sample(stage.rig.environ, toolkit, "x11" if toolkit == "qt5" else "wayland", kind) as state:
        stage.agent.wait.element('checkbox "Agree"', window=WINDOW, timeout=90)
        stage.agent.wait.window(WINDOW, focused=True)
        stage.agent.windows.focus(stage.window)
        yield state


def reports(state, kind, value):
    until(lambda: getattr(state, kind) == value, f"{kind} to be {value}")


def route(result):
    assert result.verification == "verified", result
    return result.via


@pytest.mark.parametrize("toolkit", ["qt5", "qt6", "gtk3", "gtk4"])
def test_a_setting_is_verified_only_when_the_application_has_taken_it(stage, toolkit):
    agent, element = stage.agent, stage.agent.element
    with behind_the_fixture(stage, toolkit, "settings") as state:
        pointer, shown = stage.pointer(), element.set(NAME, "Ada", window=WINDOW, fallback=False)
        assert (shown.verification, shown.via) == ("unverified", "accessibility")
        if toolkit.startswith("qt"):
            with refused(Code.UNSUPPORTED):
                element.click("radio", window=WINDOW, fallback=False)
        assert (stage.titled(scene.TITLE).focused, stage.pointer()) == (True, pointer)

        assert route(element.set(NAME, "Ada", window=WINDOW)) == "keyboard"
        reports(state, "name", "Ada")
        assert agent.text.insert(NAME, "L", start=1, end=2, window=WINDOW, require_verified=True).selection == (2, 2)
        reports(state, "name", "ALa")
        with refused(Code.UNSUPPORTED):
            element.set(NAME, "two\nlines", window=WINDOW)
        assert state.submitted is None
        agent.keyboard.press(key="Enter", window=WINDOW)
        reports(state, "submitted", "ALa")
        route(element.clear(NAME, window=WINDOW))
        reports(state, "name", "")
        route(element.set('spinbutton "Count"', "42", window=WINDOW))
        reports(state, "count", "42")

        route(element.check('checkbox "Agree"', window=WINDOW))
        reports(state, "agree", "True")
        if toolkit.startswith("qt"):
            assert route(element.click("radio", window=WINDOW)) == "mouse"
            route(element.check('"Bold"', window=WINDOW))
            reports(state, "express", "True")
            reports(state, "bold", "True")
            with refused(Code.FAILED, "complete"):
                element.set('textbox "Digits"', "12ab", window=WINDOW)


def test_qt_quick_hears_of_each_change(stage):
    element = stage.agent.element
    with behind_the_fixture(stage, "qt6", "quick") as state:
        stage.agent.windows.move(WINDOW, x=300, y=200)
        with refused(Code.UNSUPPORTED):
            element.check('checkbox "Agree"', window=WINDOW, fallback=False)
        assert route(element.check('checkbox "Agree"', window=WINDOW)) == "mouse"
        route(element.select("radio", window=WINDOW))
        route(element.set("spinbutton", "42", window=WINDOW))
        route(element.set("slider", "6", window=WINDOW))
        route(element.set(NAME, "Ada", window=WINDOW))
        for kind, value in {"agree": "true", "express": "true", "count": "42", "level": "6", "name": "Ada"}.items():
            reports(state, kind, value)


@pytest.mark.parametrize("toolkit", ["gtk4", "qt6"])
def test_what_a_toolkit_does_not_offer(stage, toolkit):
    agent, element = stage.agent, stage.agent.element
    with behind_the_fixture(stage, toolkit, "gallery") as state:
        assert route(element.select("combobox", "large", window=WINDOW)) == "mouse"
        reports(state, "size", "Large")
        agent.mouse.click(ref='button "Far"', window=WINDOW)
        reports(state, "pressed", "Far")
        agent.menu.choose("File > Recent > Notes", window=WINDOW)
        reports(state, "chose", "Notes")
        if toolkit == "qt6":
            for unfold, wanted in ((element.expand, "True"), (element.collapse, "False")):
                route(unfold('"More"', window=WINDOW))
                reports(state, "more", wanted)
            agent.mouse.click(ref=agent.table('"Rows"', window=WINDOW, range="A200", refs=True).refs[0][0])
            reports(state, "row", "199")
            assert route(element.scroll('"Rows"', window=WINDOW, to=0)) == "mouse"
            assert '"Row 1"' in agent.inspect(window=WINDOW).tree
        else:
            assert route(element.focus(FIELD, window=WINDOW)) == "mouse"
            element.set(FIELD, "one\ntwo 😀\nthree\nfour e\u0301 words\nfive", window=WINDOW)
            selected = agent.text.select(FIELD, match="😀\nthree\nfour e\u0301 w", window=WINDOW)
            assert route(selected) == ("accessibility" if samples.ARE_NEWER else "keyboard")
            agent.keyboard.press(key="Delete", window=WINDOW)
            reports(state, "text", "one\ntwo ords\nfive")
            element.scroll('"Rows"', window=WINDOW, to=0.5)
            assert route(element.select('row "Row 5000"', window=WINDOW)) == "mouse"
            reports(state, "row", "4999")
        route(element.menu(FIELD, window=WINDOW))
        route(element.cancel(FIELD, window=WINDOW))


@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_pages_fields_and_menus(stage, browser):
    agent, element = stage.agent, stage.agent.element
    with behind_the_fixture(stage, browser, "gallery") as state:
        route(element.select("#size", "Large", window=WINDOW))
        reports(state, "size", "Large")
        assert route(element.set(FIELD, "first\nsecond line", window=WINDOW)) == "keyboard"
        reports(state, "text", "first\nsecond line")
        assert route(agent.text.insert(FIELD, "last", match="second", window=WINDOW)) == "keyboard"
        reports(state, "text", "first\nlast line")
        route(element.set('textbox placeholder="Search here"', "cats", window=WINDOW))
        reports(state, "search", "cats")
        route(element.menu(FIELD, window=WINDOW))
        route(element.cancel(FIELD, window=WINDOW))
        agent.mouse.click(ref=agent.find(window=WINDOW, name="Far", offscreen=True, timeout=90).elements[0].ref)
        reports(state, "pressed", "Far")


@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_pages_first_drag_arrives(stage, browser):
    with samples.sample(stage.rig.environ, browser, kind="dragging") as state:
        stage.agent.wait.element('button "Card"', window=WINDOW, timeout=90)
        for drops in ("1", "2"):
            stage.agent.mouse.drag(from_='button "Card"', to='button "Done"', window=WINDOW, focus=True)
            reports(state, "drops", drops)


def test_a_tab_that_never_says_that_it_is_selected_is_no_failure(stage):
    with editor(stage, "gnome-text-editor") as opened:
        stage.agent.keyboard.shortcut(window=opened.window, keys="Ctrl+T")
        stage.agent.wait.window("title:New Document")
        selected = stage.agent.element.select("tab nth=1", window=opened.window)
        assert (selected.verification, "does not say" in selected.note) == ("unverified", True)
        stage.agent.wait.element('textbox value~"first"', window=opened.window)


_SHARED_ACTION = """
from PySide6 import QtCore, QtWidgets
application, window = QtWidgets.QApplication([]), QtWidgets.QMainWindow(windowTitle="Shared action")
shared = window.menuBar().addMenu("File").addAction("Shared")
def show_menu(at):
    menu = QtWidgets.QMenu(window)
    menu.addAction(shared)
    menu.addAction("Rename", lambda: window.setWindowTitle("Renamed"))
    menu.popup(window.mapToGlobal(at))
window.setContextMenuPolicy(QtCore.Qt.ContextMenuPolicy.CustomContextMenu)
window.customContextMenuRequested.connect(show_menu)
window.resize(400, 300)
window.show()
application.exec()
"""


def test_a_qt_context_menu_says_that_it_lacks_an_entry_and_that_it_stays_open(stage):
    agent = stage.agent
    with samples.running([sys.executable, "-c", _SHARED_ACTION], stage.rig.environ):
        window = agent.wait.window("title:Shared action").window.id
        agent.menu.list("File", window=window)
        agent.mouse.click(window=window, x=200, y=150, button="right", focus=True)
        agent.wait.element('menuitem "Rename"', window=window)
        assert "does not expose" in str(agent.inspect(window=window, surface="menu"))
        assert "still open" in agent.element.click('menuitem "Rename"', window=window).note
        agent.wait.window("title:Renamed")
