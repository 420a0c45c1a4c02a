"""Real work in each desktop's own applications, through MCP, judged by the files and the state that result."""

import json
import os
import re
import zipfile
from pathlib import Path

import pytest
from PIL import Image, ImageChops

from agentic_desktop.conformance.stage import until
from support import samples
from support.mcp_client import mcp_agent

DESKTOP = os.environ["LAB_DESKTOP"]
PAGE = f"title:{samples.TITLE}"
TEXT = "Zoë, Привет, 你好 😀"
# The editor, the path to Save As, and the dialog's title and its field for the name.
EDITORS = {
    "gnome": ("org.gnome.TextEditor", "Main Menu > Save As", "Save a File", 'textbox "File Name"'),
    "kde": ("org.kde.kwrite", "File > Save As", "Save File", 'combobox "Name" > textbox'),
    None: ("org.xfce.mousepad", "File > Save As", "Save As", 'textbox "Name"'),
}
# The calculator, and its buttons for 12 × 7.
CALCULATORS = {
    "kde": ("org.kde.kcalc", ["One", "Two", "Multiply", "Seven", "Equals"]),
    None: ("org.gnome.Calculator", ["1", "2", "×", "7", "="]),
}
FILE_MANAGERS = {
    "gnome": ("org.gnome.Nautilus", "cell"),
    "kde": ("org.kde.dolphin", "listitem"),
    None: ("thunar", "cell"),
}


def of_this_desktop(choices):
    return choices.get(DESKTOP, choices[None])


@pytest.fixture
def call(stage, trusted):
    with mcp_agent(stage.rig.environ, "trusted") as agent:
        yield agent


def step(operation, **arguments):
    return {"operation": operation, **arguments}


def test_edit_and_save_as_through_the_file_dialog(call, folder):
    app, save_as, title, name = of_this_desktop(EDITORS)
    original, copy = folder / "original.txt", folder / "copy é.txt"
    original.write_text("Dear NAME,\n")
    editor = call("apps", "open", target=str(original), app=app).window
    document = 'textbox value~"Dear"'
    edit = call("text", "insert", ref=document, window=editor, match="NAME", text=TEXT, observe="changes")
    assert TEXT in edit
    call("menu", "choose", path=save_as, window=editor)
    dialog = f"title:{title}"
    steps = [step("element set", ref=name, value=copy.name), step("element click", ref='button "Save"')]
    call("batch", window=dialog, steps=[*steps, step("wait window", gone=True)])
    assert until(lambda: copy.exists() and copy.read_text(encoding="utf-8"), "the file") == f"Dear {TEXT},\n"
    assert original.read_text() == "Dear NAME,\n"


def test_a_calculation_is_recorded_and_replayed_after_a_restart(call):
    app, buttons = of_this_desktop(CALCULATORS)
    call("record", "start")
    window = call("apps", "launch", app=app).window
    for name in buttons:
        ref = call("wait", "element", ref=f'button "{name}"', window=window).ref
        call("element", "click", ref=ref)
    call("wait", "text", text="84", window=window)
    recording = call("record", "stop")["recording"]
    call("apps", "close", app=app, require_verified=True)

    assert window not in json.dumps(recording)
    assert call("record", "replay", recording=recording).startswith(f"All {len(recording['steps'])} steps are done.")
    reopened = call("list", "apps", name=app, running=True).split()[-1]
    assert re.search(r'"84\b', call("inspect", window=reopened))


@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_form_in_a_browser_that_was_open_before_enable(stage, call, folder, browser):
    (photo := folder / "photo.txt").write_text("a picture")
    stage.agent.disable()
    with samples.sample(stage.rig.environ, browser, kind="form") as state:
        until(lambda: state.loaded, "the page", 90)
        stage.enable()
        window = call("wait", "window", window=PAGE).window

        def ref(role, name):
            return call("wait", "element", ref=f'{role} ~"{name}"', window=window).ref

        call("element", "select", ref=ref("combobox", "Size"), option="Large", require_verified=True)
        call("element", "check", ref=ref("checkbox", "Gift wrap"), require_verified=True)
        call("mouse", "click", ref=ref("textbox", "Customer"), focus=True)
        call("keyboard", "type", window=window, text=TEXT, require_verified=True)
        call("mouse", "click", ref=ref("button", "Photo"))
        _choose_file(call, photo, "title:Open File" if browser == "chromium" else "title:File Upload")
        call("wait", "text", text=photo.name, window=window)
        call("element", "click", ref=ref("button", "Send"))
        sent = json.loads(until(lambda: state.form, "the form"))
    assert sent == {"customer": TEXT, "size": "Large", "wrap": "on", "photo": "a picture"}


def _choose_file(call, path, dialog):
    window = call("wait", "window", window=dialog, focused=True).window
    app = re.search(rf"^{window} +(\S+)", call("list", "windows"), re.MULTILINE)[1]
    call("wait", "element", ref="button enabled", window=dialog)
    if "kde" not in app:
        call("keyboard", "shortcut", window=dialog, keys="Ctrl+L")
    field = call("wait", "element", ref="textbox focused", window=dialog).ref
    call("element", "set", ref=field, value=str(path))
    call("wait", "still", window=dialog, duration=0.3)
    call("keyboard", "press", window=dialog, key="Enter")
    if "nautilus" in app:  # It only goes there.
        call("element", "select", ref=f'cell "{path.name}"', window=dialog)
        call("element", "click", ref='button "Select"', window=dialog)
    call("wait", "window", window=dialog, gone=True)


def test_a_formula_in_calc(stage, call, folder):
    samples.set_up_libreoffice(Path(stage.rig.environ["HOME"]))
    sheet = folder / "prices.ods"
    _write_sheet(sheet, [(3, 14), (5, 20)])
    call("apps", "open", target=str(sheet), app="libreoffice-calc", timeout=55)
    window = call("wait", "window", window="title:prices.ods", timeout=55).window
    before = call("read", "table", ref="table", window=window, range="A1:C2", refs=True)
    assert before["cells"] == [["3", "14", ""], ["5", "20", ""]]
    call("mouse", "click", ref=before["refs"][1][2], focus=True)
    call("keyboard", "type", window=window, text="=A1*B1+A2*B2\n")
    call("wait", "element", ref='cell "C2" value="142"', window=window)
    assert call("read", "table", ref="table", window=window)["cells"] == [["3", "14", ""], ["5", "20", "142"]]
    with pytest.raises(AssertionError, match=r"unsupported.*its whole row"):
        call("element", "select", ref=before["refs"][1][1], fallback=False)
    call("element", "focus", ref=before["refs"][1][1])
    call("keyboard", "type", window=window, text="=10*2\n")
    call("menu", "choose", path="File > Save", window=window)
    assert call("read", "table", ref="table", window=window)["cells"] == [["3", "14", ""], ["5", "20", "142"]]
    until(lambda: 'of:=10*2"' in _content(sheet), "the selected cell's formula")
    until(
        lambda: 'of:=[.A1]*[.B1]+[.A2]*[.B2]" office:value-type="float" office:value="142"' in _content(sheet),
        "the file",
    )


def _write_sheet(path, rows):
    space, kind = "urn:oasis:names:tc:opendocument:xmlns", "application/vnd.oasis.opendocument.spreadsheet"
    cell = '<t:table-cell o:value-type="float" o:value="{}"/>'
    body = "".join(f"<t:table-row>{''.join(map(cell.format, row))}</t:table-row>" for row in rows)
    entries = {"/": kind, "content.xml": "text/xml"}
    listed = "".join(f'<m:file-entry m:full-path="{name}" m:media-type="{media}"/>' for name, media in entries.items())
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", kind)
        archive.writestr("META-INF/manifest.xml", f'<m:manifest xmlns:m="{space}:manifest:1.0">{listed}</m:manifest>')
        archive.writestr(
            "content.xml",
            f'<o:document-content xmlns:o="{space}:office:1.0" xmlns:t="{space}:table:1.0"><o:body><o:spreadsheet>'
            f'<t:table t:name="Prices">{body}</t:table></o:spreadsheet></o:body></o:document-content>',
        )


def _content(path):
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.read("content.xml").decode()
    except (OSError, zipfile.BadZipFile):  # It is being saved.
        return ""


def test_rename_a_file_and_drag_it_into_a_folder(call, folder):
    app, role = of_this_desktop(FILE_MANAGERS)
    (folder / "Archive").mkdir()
    (folder / "draft.txt").write_text("content")
    window = call("apps", "open", target=str(folder), app=app).window
    if app == "thunar":  # Its icon view has no elements.
        call("menu", "choose", path="View > List View", window=window)
        call("wait", "still", window=window, duration=0.3)
    call("mouse", "click", ref=f'{role} "draft.txt"', window=window, focus=True)
    call("wait", "element", ref=f'{role} "draft.txt" selected', window=window)
    call("keyboard", "press", window=window, key="F2")
    if DESKTOP != "kde":  # Dolphin's field is not in its tree.
        call("wait", "element", ref='textbox value~"draft" focused', window="focused")
    call("keyboard", "shortcut", keys="Ctrl+A")
    call("keyboard", "type", window="focused", text="final.txt\n")
    until((folder / "final.txt").exists, "the new name")
    call("wait", "still", window=window, duration=0.3)
    # Dolphin asks what a drop means, unless Shift says to move.
    ends = {"from": f'{role} "final.txt"', "to": f'{role} "Archive"'}
    call("mouse", "drag", **ends, window=window, modifiers="Shift" * (DESKTOP == "kde"), duration=0.6)
    until((folder / "Archive/final.txt").exists, "the move")
    assert [path.name for path in folder.rglob("*.txt")] == ["final.txt"]


def _middle_of(colour, image):
    box = (
        ImageChops.difference(image, Image.new("RGB", image.size, colour))
        .convert("L")
        .point([1] * 12 + [0] * 244)
        .getbbox()
    )
    return box and f"{(box[0] + box[2]) // 2},{(box[1] + box[3]) // 2}"


def test_draw_on_a_canvas_from_a_screenshot_and_click_what_is_only_painted(stage, call):
    with samples.sample(stage.rig.environ, "chromium", kind="canvas") as state:
        window = call("wait", "window", window=PAGE, timeout=55).window
        call("windows", "focus", window=window)

        def look():
            shot = call("screen", "capture", window=window, format="png", max_size=700)
            return _middle_of("red", shot.image) and shot

        until(look, "the dots")
        call("wait", "still", window=window)
        shot = look()
        ends = {"from": _middle_of("red", shot.image), "to": _middle_of("blue", shot.image)}
        call("mouse", "drag", capture=shot.capture, **ends)
        assert until(lambda: state.stroke, "the stroke") == "0 to 1"

        read = call("screen", "read", window=window, text="hand it in")
        ((x, y),) = re.findall(r"^(\d+) +(\d+) ", read, re.MULTILINE)
        call("mouse", "click", capture=read.capture, x=x, y=y)
        assert until(lambda: state.pressed, "the click") == "Hand it in"
