"""Readings of real applications are whole, or say that they are not."""

import shutil
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from agentic_desktop.conformance.stage import refused, until
from agentic_desktop.model.errors import Code, DesktopError
from support import samples
from support.pdf import pdf_of

SAMPLES = Path(samples.__file__).parent


@pytest.fixture
def start(stage):
    """Run a command until the test ends, and return the id of its window: the one with this in its title or app."""

    def run(known_by, *command, **environ):
        closing.enter_context(samples.running(list(map(str, command)), stage.rig.environ | environ))
        return window_of(stage, known_by)

    with ExitStack() as closing:
        yield run


def window_of(stage, known_by):
    def find():
        return next(
            (w.id for w in stage.agent.windows.list().windows if known_by in f"{w.title} {w.app}".lower()), None
        )

    return until(find, f"a window of {known_by}", 90)


def whole_document(agent, window):
    pages = [agent.document.read(window=window)]
    while pages[-1].next_offset:
        pages.append(agent.document.read(window=window, offset=pages[-1].next_offset))
    return "".join(page.text for page in pages), pages[0].incomplete


@pytest.mark.parametrize(
    ("known_by", "command", "has_scrollback"),
    [
        ("konsole", ["konsole", "-e"], not samples.ARE_NEWER),
        ("console", ["kgx", "--"], False),
        ("terminal", ["xfce4-terminal", "--disable-server", "-x"], False),
    ],
    ids=["konsole", "gnome-console", "xfce4-terminal"],
)
def test_a_terminal_is_read_from_its_end(stage, start, folder, known_by, command, has_scrollback):
    agent, go_on = stage.agent, folder / "go on"
    script = f"echo ready; until [ -e '{go_on}' ]; do sleep 0.1; done; seq -f 'line %g' 900; echo finished; cat"
    window = start(known_by, *command, "sh", "-c", script)
    agent.wait.text("ready", window=window)
    assert whole_document(agent, window) == ("ready", None)
    go_on.touch()
    agent.wait.text("finished", window=window)
    assert agent.document.read(window=window, last=2).text == "line 900\nfinished"
    inspected, (text, incomplete) = agent.inspect(window=window), whole_document(agent, window)
    assert r'line 900\nfinished"' in inspected.tree
    if has_scrollback:
        assert text.splitlines() == ["ready", *(f"line {n}" for n in range(1, 901)), "finished"]
        assert (incomplete, inspected.incomplete) == (None, None)
        assert agent.find(window=window, value="line 17\n").total == 1
        assert agent.text.get("terminal", window=window, end=12).text == "ready\nline 1"
    else:
        assert "rows in view" in incomplete
        assert "rows in view" in inspected.incomplete


def test_konsole_never_gives_another_tabs_or_views_rows(stage, start):
    agent = stage.agent
    window = start("konsole", "konsole", "-e", "sh", "-c", "seq -f 'first %g' 200; cat")
    agent.wait.text("first 200", window=window)
    agent.keyboard.shortcut(window=window, keys="Ctrl+Shift+T", focus=True)
    agent.wait.text("$", window=window)
    agent.keyboard.type(window=window, text="seq -f 'second %g' 200\n")
    agent.wait.text("second 200", window=window)
    assert "first" not in whole_document(agent, window)[0]
    agent.keyboard.shortcut(window=window, keys="Ctrl+(")
    until(lambda: agent.find(window=window, role="terminal").total == 2, "the split")
    views = [agent.document.read(window=window, root=f"terminal nth={number}") for number in (1, 2)]
    (used,) = (view for view in views if "second" in view.text)
    assert "second 200" in used.text or "oldest rows" in used.incomplete


def test_a_long_text_is_searched_to_its_end(stage, start, folder):
    agent, text = stage.agent, "".join(f"Line {n} of many.\n" for n in range(9000)) + "The needle"
    (folder / "long.txt").write_text(text)
    window = start("long.txt", "mousepad", "--disable-server", folder / "long.txt")
    agent.wait.text("the needle", window=window)
    assert [found.length for found in agent.find(window=window, value="needle").elements] == [len(text)]
    with refused(Code.TIMEOUT):
        agent.wait.text("needle", window=window, gone=True, timeout=2)
    assert agent.document.read(window=window, last=1).text == "The needle"


def _report():
    def table(name, *rows):
        cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>"
        body = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
        columns = '<table:table-column table:number-columns-repeated="2"/>'
        return f'<table:table table:name="{name}">{columns}{body}</table:table>'

    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "text", "table"))
    return (
        f'<?xml version="1.0"?><office:document {spaces} office:mimetype="application/vnd.oasis.opendocument.text">'
        '<office:body><office:text><text:h text:outline-level="1">Report</text:h>'
        + table("Prices", ("Item", "Price"), ("Tea", ""))
        + "".join(f"<text:p>Paragraph {n}.</text:p>" for n in range(1, 81))
        + '<text:h text:outline-level="2">Annex</text:h>'
        + table("Late", ("a", "b"))
        + "".join(f"<text:p>Paragraph {n}.</text:p>" for n in range(81, 141))
        + "</office:text></office:body></office:document>"
    )


def test_writer_beyond_its_first_page_in_a_sandbox_that_hides_its_api(stage, start, folder):
    agent = stage.agent
    samples.set_up_libreoffice(Path(stage.rig.environ["HOME"]))
    (folder / "report.fodt").write_text(_report())
    window = start(
        "report.fodt", "bwrap", "--dev-bind", "/", "/", "soffice", "--norestore", "--nologo", folder / "report.fodt"
    )
    agent.wait.text("Paragraph 1.", window=window)
    with pytest.raises(DesktopError, match=r"unsupported.*sandbox.*`keyboard type`"):
        agent.document.insert(text="More", window=window)
    assert agent.table('table ~"Prices"', window=window, range="A1:B2").cells == [["Item", "Price"], ["Tea", ""]]
    in_view = agent.find(window=window, value="Paragraph 100.")
    assert (in_view.total, "offscreen" in in_view.incomplete) == (0, True)
    (far,) = agent.find(window=window, value="Paragraph 100.", offscreen=True).elements
    assert "hidden" in far.states
    blocks = [
        "# Report",
        "| Item | Price |\n| --- | --- |\n| Tea |  |",
        *(f"Paragraph {n}." for n in range(1, 81)),
        "## Annex",
        "| a | b |\n| --- | --- |",
        *(f"Paragraph {n}." for n in range(81, 141)),
    ]
    assert whole_document(agent, window)[0].split("\n\n") == blocks

    agent.keyboard.shortcut(window=window, keys="Ctrl+End", focus=True)
    agent.wait.text("Paragraph 140.", window=window)
    outline = agent.inspect(window=window, root="document").tree
    assert all(f"Paragraph {n}." in outline for n in range(136, 141))
    assert ("Paragraph 1." in outline, "hidden" in outline) == (False, False)
    assert whole_document(agent, window)[0].split("\n\n") == blocks
    agent.mouse.click(ref='textbox value="Paragraph 138."', window=window)
    agent.wait.element('textbox value="Paragraph 138." focused', window=window)


def test_a_selector_names_an_empty_cell_of_a_sheet(stage, start, folder):
    agent = stage.agent
    samples.set_up_libreoffice(Path(stage.rig.environ["HOME"]))
    sheet = shutil.copy(SAMPLES.parent / "documents/budget.ods", folder)
    window = start("budget.ods", "soffice", "--norestore", "--nologo", sheet)
    agent.wait.element('cell "A1"', window=window)
    text, incomplete = whole_document(agent, window)
    assert (text.splitlines()[0], "`table`" in incomplete) == ("| Day | Share | Postcode | Cost |", True)
    agent.mouse.click(ref='cell "F9"', window=window, focus=True)
    agent.wait.element('textbox value="F9"', window=window)
    assert "hidden" in agent.element.get('cell "F900"', window=window).states


@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_page_and_its_rich_editor(stage, browser):
    agent = stage.agent
    with samples.sample(stage.rig.environ, browser, kind="article"):
        window = window_of(stage, samples.TITLE.lower())
        agent.wait.text("led to the lake and back", window=window)
        agent.wait.text("Plain words in a division", window=window)
        agent.wait.text("Floating", window=window)
        outline = agent.inspect(window=window).tree
        assert "\ufffc" not in outline
        for line in ('"Size" value="Large"', '"Country" value="Norway"', r'"Letter" value="Dear Ada,\nsee the map."'):
            assert line in outline

        text, incomplete = whole_document(agent, window)
        assert text.startswith(
            "# Field notes\n\nThe first walk 😀 led to [the lake](https://example.org/lake) and back.\n\n"
            "Plain words in a division\n\n## Kit\n\n- Boots\n  1. Left\n  2. Right\n- Map\n\n"
            '| Day | Distance |\n| --- | --- |\n| Monday | 12 \\| 13 |\n\nSecret [textbox "Secret" password]'
        )
        assert "if tired:\n    rest()\n\nThe last line." in text
        assert ("hunter2" in text, "Never shown" in text, incomplete) == (False, False, None)
        assert agent.document.read(window=window, root="textbox password").text == '[textbox "Secret" password]'

        letter = {"ref": 'textbox "Letter"', "window": window}
        agent.mouse.click(ref='textbox value="Dear Ada,"', window=window, focus=True)
        agent.wait.element(**letter, state="focused")
        assert agent.text.select(**letter, match="Ada").selection == (5, 8)
        assert agent.text.select(**letter, match="see").selection == (10, 13)
        agent.keyboard.type(window=window, text="find")
        agent.wait.element(**letter, text="Dear Ada,\nfind")
        assert agent.text.get(**letter).selection == (14, 14)


def test_a_search_off_screen_finds_what_reading_everything_does(stage, start, folder):
    row = '<tr><td>Part {0}<td><a href="#">About <b>{0}</b></a><td><label>Amount {0}<input value="{0}"></label>'
    row += '<td><button title="Order {0}"></button><td><h3>Maß <i>{0}</i></h3><p>Straße {0}</p>'
    page = folder / "shop.html"
    page.write_text(f"<meta charset=utf-8><title>Shop</title><table border>{''.join(map(row.format, range(90)))}")
    platform = "wayland" if "WAYLAND_DISPLAY" in stage.rig.environ else "x11"
    options = f"--ozone-platform={platform}", "--force-renderer-accessibility", f"--user-data-dir={folder}/profile"
    window = start("shop", "chromium", *samples.QUIET_CHROMIUM, *options, page)
    stage.agent.wait.element('link "About 89"', window=window)
    for role in (None, "link", "textbox", "label", "button", "heading", "paragraph", "cell"):
        for name in ("88", "STRASSE 87", "amount 86"):
            wanted = {"window": window, "role": role, "name": name, "offscreen": True}
            found = stage.agent.find(**wanted).elements
            assert found == stage.agent.find(**wanted, root='document "Shop"').elements
            assert found or role


def test_chromiums_bubbles_are_in_its_window(stage):
    agent = stage.agent
    with samples.sample(stage.rig.environ, "chromium", kind="article"):
        window = window_of(stage, samples.TITLE.lower())
        agent.wait.text("Field notes", window=window)
        agent.keyboard.shortcut(window=window, keys="Ctrl+D", focus=True)
        agent.wait.element('dialog "Bookmark added" > button "Done"', window=window)
        agent.keyboard.press(window=window, key="Escape")
        agent.wait.element('dialog "Bookmark added"', window=window, gone=True)


def test_thunderbirds_account_form(stage, start, folder):
    offline = {"mailnews.start_page.enabled": "false", "offline.autoDetect": "false", "offline.startup_state": "3"}
    (folder / "user.js").write_text("".join(f'user_pref("{name}", {value});' for name, value in offline.items()))
    window = start("mozilla thunderbird", "thunderbird", "--profile", folder)
    stage.agent.wait.element('textbox ~"Email address"', window=window)
    assert stage.agent.inspect(window=window).incomplete is None


def test_every_page_of_a_pdf(stage, start, folder):
    (folder / "pages.pdf").write_bytes(pdf_of([f"Words on page {n}" for n in range(1, 13)]))
    window = start("pages.pdf", samples.PDF_VIEWER, folder / "pages.pdf")
    stage.agent.wait.text("Words on page 1", window=window)
    if samples.PDF_VIEWER == "papers":
        assert "not loaded yet" in whole_document(stage.agent, window)[1]
        return
    expected = "\n\n".join(f"[Page {n}]\n\nWords on page {n}" for n in range(1, 13))
    until(lambda: whole_document(stage.agent, window) == (expected, None), "the text of all pages")
    assert stage.agent.find(window=window, value="page 12", offscreen=True).total == 1


def test_libadwaitas_rows(stage, start):
    agent = stage.agent
    window = start("rows", "/usr/bin/python3", SAMPLES / "adwaita_rows.py", "Rows")
    agent.element.check(f'{"switch" if samples.ARE_NEWER else "checkbox"} "Dark style"', window=window)
    agent.wait.window("title:Rows: True")
    assert [found.value for found in agent.find(window=window, role="combobox").elements] == ["Large", "Green"]
    assert "does not expose" in agent.inspect(window=window).incomplete  # The spin row.


def test_kdes_properties_say_that_their_pages_are_missing(stage, start, folder):
    window = start("dolphin", "dolphin", folder)
    stage.agent.wait.element("toolbar", window=window)
    assert stage.agent.inspect(window=window).incomplete is None
    stage.agent.keyboard.shortcut(window=window, keys="Alt+Enter", focus=True)
    assert "does not expose" in stage.agent.inspect(window=window_of(stage, "properties")).incomplete


def test_a_process_whose_first_root_is_empty(stage, start):
    window = start("sample app", sys.executable, SAMPLES / "qt_button.py", samples.TITLE, QT_QPA_PLATFORMTHEME="gtk3")
    assert stage.agent.find(window=window, role="button", name="Inside").total == 1


def test_dolphins_rows_out_of_view_are_hidden(stage, start, folder):
    agent = stage.agent
    for number in range(200):
        (folder / f"file{number:03}.txt").touch()
    window = start("dolphin", "dolphin", folder)
    agent.wait.text("file000.txt", window=window)
    in_view = agent.find(window=window, name="file199.txt")
    assert (in_view.total, "out of view" in in_view.incomplete) == (0, True)
    (last,) = agent.find(window=window, name="file199.txt", offscreen=True).elements
    assert "hidden" in agent.element.get(last.ref).states
    agent.mouse.click(ref='listitem "file000.txt"', window=window, focus=True)
    agent.keyboard.press(window=window, key="End")
    agent.wait.text("file199.txt", window=window)
    assert agent.find(window=window, role="listitem", name="file000.txt").total == 0
