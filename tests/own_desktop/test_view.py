"""The live view, with the user's real mouse and keyboard."""

import io
from pathlib import Path

import pytest
from PIL import Image

from agentic_desktop.conformance import scene
from agentic_desktop.conformance.stage import failure, refused, until
from agentic_desktop.model.errors import Code
from agentic_desktop.model.geometry import Point
from agentic_desktop.model.product import MAIN_TITLE, TITLE
from support.clipboard import HumansClipboard
from support.window import Window

SIZE = 1280, 800


class View(Window):
    def __init__(self, rig):
        super().__init__(rig)
        self._rig = rig

    def place(self, name):
        def find():
            seen = self._human.eyes.find(TITLE, name)
            return (at := self._human.on_screen(seen, MAIN_TITLE)) and (at, seen.box)

        return until(find, name)

    def click(self, name):
        self._human.click(self.place(name)[0])

    def on_screen(self, point):
        """Where a point of the agent's desktop is shown."""
        centre, box = self.place("The agent's desktop")
        scale = min(box.width / SIZE[0], box.height / SIZE[1])
        return Point(
            round(centre.x + (point.x - SIZE[0] / 2) * scale), round(centre.y + (point.y - SIZE[1] / 2) * scale)
        )

    def colour_at(self, point, tmp_path):
        self._rig.screenshot(tmp_path / "screen.png")
        at = self.on_screen(point)
        return Image.open(tmp_path / "screen.png").convert("RGB").getpixel((at.x, at.y))

    def choose_file(self, title, path):
        until(
            lambda: (now := self.focused()) and now.role in ("textbox", "combobox") and self.says(title), "the dialog"
        )
        self.tap("Ctrl+A")
        field = until(lambda: (now := self.focused()) and now.role == "textbox" and now, "the name's field")
        for count, letter in enumerate(path, 1):  # Keys overtake each other as the list of completions opens.
            self.tap(letter)
            until(lambda count=count: self._human.eyes.read(field) == path[:count], "the letter")
        self.tap("Enter")


@pytest.fixture
def view(stage, users):
    yield (window := View(users.rig))
    if any(each.pause for each in stage.agent.status().own_desktops):
        window.click("Hand back")
        until(lambda: not any(each.pause for each in stage.agent.status().own_desktops), "the agent to go on")
    users.rig.cli("show")
    until(lambda: not users.rig.titled(MAIN_TITLE) or (window.focused() and window.tap("Escape")), "it to close")


def open_on(view, stage):
    stage.rig.cli("show", "desktops")
    view.says("Step: ")


def test_the_user_watches_takes_over_and_hands_back(stage, users, view, tmp_path):
    pad = Point(scene.WINDOW.x + 50, scene.WINDOW.y + 50)
    open_on(view, stage)
    until(lambda: view.colour_at(pad, tmp_path) == scene.PAD_COLOUR, "the picture")
    at, seen = view.on_screen(pad), users.agent.screen.capture(format="png")
    assert Image.open(io.BytesIO(seen.image)).convert("RGB").getpixel((at.x, at.y)) == (0, 0, 0)  # To other agents.
    stage.agent.element.check('checkbox "Agree"', window=stage.window)
    view.says("“Agree”")
    users.human.click(view.on_screen(pad))
    users.tap("x")

    dragging = stage.start_dragging(modifiers="Ctrl")
    view.click("Take over")
    assert failure(dragging).code == Code.PAUSED
    stage.assert_pressed()
    with refused(Code.PAUSED):
        stage.agent.screen.capture()
    assert (users.pause(), stage.report().notes) == (None, "")

    view.says("you have the mouse")
    stage.rig.fixture.command("reset")
    users.human.click(view.on_screen(pad))
    (down,) = until(lambda: stage.report().of("press"), "the click")
    assert max(abs(down.x - 50), abs(down.y - 50)) <= 3
    users.human.click(view.on_screen(scene.NOTES.moved(scene.WINDOW.x, scene.WINDOW.y).center))
    view.type("Old")
    view.tap("Ctrl+A")
    view.type("New")
    for key in ("Enter", "Escape", "1"):
        view.tap(key)
    stage.assert_notes("New\n1")

    waiting = stage.meanwhile(stage.agent.wait.enabled)
    view.tap("Ctrl+Alt+g")
    until(lambda: (now := view.focused()) and now.name == "Hand back", "the focus to leave the picture")
    assert not waiting.done()
    view.tap("Space")
    waiting.result()
    stage.agent.keyboard.type(window=stage.window, text="2")
    stage.assert_notes("New\n12")


def test_t10_asking_opens_the_view_and_a_takeover_outlasts_a_stop(stage, users, view):
    asking = stage.meanwhile(lambda: stage.agent.ask("Please <b>sign in</b>."))
    view.says("The agent wrote: “Please <b>sign in</b>.”")
    view.click("Take over")
    view.says("you have the mouse")
    view.click("Hand back")
    asking.result()

    stage.agent.disable()
    view.click("Take over")
    view.says("you have the mouse")
    view.type("mine")
    stage.assert_notes("mine")
    assert stage.rig.run("touch", str(stage.rig.folder / "saved by the user")).stderr == ""
    stage.enable()
    with refused(Code.PAUSED):
        stage.agent.screen.capture()
    assert [each.status for each in stage.agent.capabilities().capabilities] == ["permission_required"]


def test_text_and_files_go_in_and_out(stage, users, view):
    clipboard, home = HumansClipboard(users.rig.environ), Path(users.rig.environ["HOME"])
    clipboard.copy("Grüße".encode())
    open_on(view, stage)
    view.click("Send my clipboard")
    view.says("The text is on that desktop's clipboard")
    assert stage.agent.clipboard.get().text == "Grüße"
    stage.agent.clipboard.set(text="Привет")
    view.click("Copy its clipboard")
    until(lambda: clipboard.paste() == "Привет".encode(), "the user's clipboard")

    (home / "sent").write_text("in")
    (stage.rig.home / "link").symlink_to(home / "sent")
    view.click("Fetch a file…")
    view.choose_file("Fetch a file", "link")
    view.says("no file of that desktop's home")
    view.click("Send a file…")
    view.choose_file("Send a file", "sent")
    view.says("It is /home/own-desktop/sent")
    assert (stage.rig.home / "sent").read_text() == "in"
    (stage.rig.home / "made").write_text("out")
    view.click("Fetch a file…")
    view.choose_file("Fetch a file", "made")
    view.choose_file("Save it as", "fetched")
    view.says("Saved to")
    assert (home / "fetched").read_text() == "out"
