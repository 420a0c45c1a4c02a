"""Each kind of control in each toolkit, through accessibility, while the user works in another window."""

import re
from contextlib import contextmanager

import pytest

from agentic_desktop.conformance import scene
from agentic_desktop.conformance.stage import refused, until
from agentic_desktop.model.errors import Code
from support import samples

WINDOW = f"title:{samples.TITLE}"
NATIVE, BROWSERS = ["gtk3", "gtk4", "qt6"], ["chromium", "firefox"]


@contextmanager
def gallery(stage, toolkit):
    with samples.sample(stage.rig.environ, toolkit, kind="gallery") as state:
        stage.agent.wait.element('checkbox "Agree"', window=WINDOW, timeout=90)
        stage.agent.wait.window(WINDOW, focused=True)
        yield state


@contextmanager
def beside_the_human(stage):
    stage.agent.windows.focus(stage.window)
    pointer = stage.pointer()
    yield
    assert (stage.titled(scene.TITLE).focused, stage.pointer()) == (True, pointer)
    stage.assert_untouched()


def reports(state, kind, value):
    until(lambda: getattr(state, kind) == value, f"{kind} to be {value}")


def _check(element, state):
    for _ in range(2):
        assert element.check('checkbox "Agree"', window=WINDOW).verification == "verified"
        reports(state, "agree", "True")
    assert "checked" not in element.toggle('checkbox "Agree"', window=WINDOW).states
    reports(state, "agree", "False")


def _choose(element, state, sizes):
    for _ in range(2):
        assert element.select(sizes, "large", window=WINDOW).verification == "verified"
        reports(state, "size", "Large")


def _unfold(element, state):
    for unfold, wanted in ((element.expand, "True"), (element.expand, "True"), (element.collapse, "False")):
        assert unfold('~"More" nth=1', window=WINDOW).verification == "verified"
        reports(state, "more", wanted)


@pytest.mark.parametrize("toolkit", ["gtk4", "qt6"])
def test_what_a_toolkit_does_not_offer_is_refused_and_the_hint_works(stage, toolkit):
    agent = stage.agent
    with gallery(stage, toolkit) as state:
        with refused(Code.UNSUPPORTED):
            agent.element.select("combobox", "Large", window=WINDOW, fallback=False)
        agent.mouse.click(ref="combobox", window=WINDOW, focus=True)
        agent.mouse.click(ref='listitem "Large"', window=WINDOW)
        reports(state, "size", "Large")
        if toolkit == "qt6":
            with refused(Code.UNSUPPORTED):
                agent.element.expand('"More"', window=WINDOW, fallback=False)
            agent.mouse.click(ref='"More"', window=WINDOW, count=2)
            reports(state, "more", "True")
        else:
            agent.element.set("textbox", "words", window=WINDOW)
            if samples.ARE_NEWER:
                assert agent.text.select("textbox", window=WINDOW, match="or", fallback=False).selection == (1, 3)
            else:
                with refused(Code.UNSUPPORTED):
                    agent.text.select("textbox", window=WINDOW, match="or", fallback=False)
            assert agent.text.select("textbox", window=WINDOW).selection == (0, 5)
            with refused(Code.UNSUPPORTED):
                agent.element.check("checkbox", window=WINDOW, fallback=False)
            agent.element.scroll('"Rows"', window=WINDOW, to=0.5)
            with refused(Code.UNSUPPORTED):
                agent.element.select('row "Row 5000"', window=WINDOW, fallback=False)
        assert (state.agree, state.row, state.pressed) == (None, None, None)


@pytest.mark.parametrize("toolkit", NATIVE)
def test_native_controls(stage, toolkit):
    agent, element = stage.agent, stage.agent.element
    with gallery(stage, toolkit) as state, beside_the_human(stage):
        if toolkit != "gtk4":
            _check(element, state)
        if toolkit == "gtk3":
            _choose(element, state, "combobox")
        if toolkit != "qt6":
            _unfold(element, state)
        element.select('tab "Two"', window=WINDOW)
        reports(state, "tab", "1")

        field = agent.find(window=WINDOW, name="Field").elements[0].ref
        element.set(field, "x😀yz")
        agent.text.insert(field, "a你好😀b", match="y")
        agent.text.insert(field, "!", start=2)
        reports(state, "text", "x😀!a你好😀bz")
        element.clear(field)
        reports(state, "text", "")

        element.scroll('button "Far"', window=WINDOW)
        assert element.get('button "Far"', window=WINDOW).bounds.center in agent.wait.window(WINDOW).window.bounds


@pytest.mark.parametrize("toolkit", ["gtk3", "qt6"])
def test_selecting_counts_code_points(stage, toolkit):
    text = stage.agent.text
    with gallery(stage, toolkit) as state:
        stage.agent.windows.focus(WINDOW)
        field = stage.agent.element.set('textbox "Field"', "x😀yz", window=WINDOW).ref
        text.select(field, match="y")
        assert text.get(field, selected=True).selection == (2, 3)
        assert text.insert(field, "a你好😀b").selection == (7, 7)
        text.select(field, start=2)
        text.insert(field, "!")
        reports(state, "text", "x😀!a你好😀bz")


@pytest.mark.parametrize("toolkit", NATIVE)
def test_huge_and_reused_lists(stage, toolkit):
    agent = stage.agent
    with gallery(stage, toolkit) as state, beside_the_human(stage):
        tree = agent.inspect(window=WINDOW).tree
        assert ('"Row 3"' in tree, 'button "After"' in tree, '"Row 900"' in tree) == (True, True, False), tree
        assert re.search(r"… 99\d\d more", tree), tree
        first = agent.table('"Rows"', window=WINDOW, range="A2:A3")
        assert (first.headers, first.cells) == (["Item"], [["Row 2"], ["Row 3"]])
        agent.element.select('"Row 3" nth=1', window=WINDOW)
        reports(state, "row", "2")
        if toolkit != "gtk4":
            assert "A1:T50" in agent.table('"Rows"', window=WINDOW).incomplete
            assert agent.table('"Rows"', window=WINDOW, range="A10000").cells == [["Row 10000"]]
        if toolkit != "qt6":
            assert agent.element.scroll('"Rows"', window=WINDOW, to=1).verification == "verified"
            agent.wait.text("Row 10000", window=WINDOW)

        seen = agent.element.get('listitem ~"Junk"' + " > button" * (toolkit != "qt6"), window=WINDOW).ref
        agent.element.click('button "Shuffle"', window=WINDOW)
        agent.wait.element("list > listitem nth=1/2", text="Junk", window=WINDOW)
        with refused(Code.TARGET_STALE):
            agent.element.click(seen)
        assert state.deleted is None


@pytest.mark.parametrize("toolkit", NATIVE)
def test_menus(stage, toolkit):
    agent = stage.agent
    with gallery(stage, toolkit) as state:
        agent.windows.focus(WINDOW)
        assert [entry.name for entry in agent.menu.list(window=WINDOW).entries] == ["File"]
        chosen = agent.menu.choose("file > Recent > Notes", window=WINDOW)
        assert chosen.path == ["File", "Recent", "Notes…"]
        assert chosen.via == ("action" if toolkit == "gtk4" else "accessibility")
        reports(state, "chose", "Notes")

        agent.element.set('textbox "Field"', "words", window=WINDOW)
        agent.mouse.click(ref='textbox "Field"', window=WINDOW, button="right")
        agent.wait.menu(WINDOW)
        assert "Select All" in agent.inspect(window=WINDOW, surface="menu").tree.title()
        agent.menu.choose("Select All", window=WINDOW)
        until(lambda: agent.text.get('textbox "Field"', window=WINDOW).selection == (0, 5), "the selection")


@pytest.mark.parametrize("toolkit", BROWSERS)
def test_a_page(stage, toolkit):
    agent, element = stage.agent, stage.agent.element
    with gallery(stage, toolkit) as state, beside_the_human(stage):
        page = agent.inspect(window=WINDOW, root="document").tree
        assert re.search(r'^  e\d+ checkbox "Agree"', page, re.MULTILINE), page
        assert ('"Link 1"' in page, '"Link 900"' in page) == (True, False)
        assert re.search(r"… 49\d\d more are out of view", page), page
        assert len(agent.inspect(window=WINDOW, skeleton=True).tree) < len(page) + 400
        assert agent.find(window=WINDOW, id="wide").elements[0].identifiers.id == "main"
        assert [found.role for found in agent.find(window=WINDOW, id="search here").elements] == ["textbox"]

        _check(element, state)
        if toolkit == "firefox":  # The form's workflow chooses there, with the focus.
            with refused(Code.UNSUPPORTED):
                element.select("#size", "Large", window=WINDOW, fallback=False)
        else:
            _choose(element, state, "#size")
        _unfold(element, state)
        assert agent.text.get('textbox "Field"', window=WINDOW, start=2, end=4).text == "好😀"
        with refused(Code.UNSUPPORTED):
            element.set('textbox "Field"', "no", window=WINDOW, fallback=False)
        assert agent.table("table", window=WINDOW, range="A2:A3").cells == [["Row 1"], ["Row 2"]]

        (far,) = agent.find(window=WINDOW, name="Far", role="button", offscreen=True).elements
        assert "hidden" in far.states
        element.scroll(far.ref)
        element.click(far.ref)
        reports(state, "pressed", "Far")
