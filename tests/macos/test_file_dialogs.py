"""The Save and Open panels, against the simulated Mac."""

from pathlib import Path

import Foundation
import pytest

from agentic_desktop.conformance.stage import refused
from agentic_desktop.model.errors import Code
from agentic_desktop.model.geometry import Rect
from support.macos.desktop.controls import Field
from support.macos.desktop.world import UI, Window


@pytest.fixture
def home(stage):
    home = Path(stage.rig.locations.data.parent, "human")
    for folder in ("Documents", ".ssh"):
        (home / folder).mkdir(parents=True)
    (home / "Documents/key").symlink_to(home / ".ssh/id_ed25519")
    (home / "Documents/notes").touch()
    return home


class Panel(Window):
    def __init__(self, rig, kind, folder):
        super().__init__(rig.fixture.app, "", Rect(200, 100, 400, 300), role="Sheet")
        self.confirmed, self.ui["Identifier"], self.id = 0, kind, str(self.number)
        self.where = UI("PopUpButton", Rect(10, 40, 100, 20), Identifier="where popup", Value=folder)
        button = UI("Button", Rect(300, 270, 80, 20), Title="Sichern", Identifier="OKButton")
        self.ui.add(self.where, button.on(Press=lambda: setattr(self, "confirmed", self.confirmed + 1)))
        rig.fixture.window.ui.add(self.show().ui)


def test_t14_a_collapsed_save_panel_and_its_go_to_folder(stage, rig, home):
    panel = Panel(rig, "save-panel", "human")
    panel.ui.add(name := Field("TextField", Rect(10, 10, 100, 20), ".zshrc", Identifier="saveAsNameTextField"))
    for panel.where["Value"], name["Value"] in (("human", ".zshrc"), ("LaunchAgents", "job.plist")):
        with refused(Code.DENIED):
            stage.agent.element.click('button "Sichern"', window=panel.id)
    (elsewhere := home / "Documents/Taxes").mkdir()
    go_to = Window(rig.fixture.app, "", Rect(250, 120, 300, 60), role="Sheet")
    go_to.ui.add(Field("TextField", Rect(10, 10, 200, 20), Identifier="PathTextField"))
    panel.ui.add(go_to.show().ui)
    with refused(Code.DENIED):
        stage.agent.element.set("textbox", "~/.ssh", window=str(go_to.number))
    stage.agent.element.set("textbox", str(elsewhere), window=str(go_to.number))
    go_to.close()
    panel.ui.children.pop()
    panel.where["Value"] = "Taxes"
    stage.agent.element.click('button "Sichern"', window=panel.id)
    assert panel.confirmed == 1


def test_t14_an_open_panels_rows_go_by_their_urls(stage, rig, home):
    panel, rows = Panel(rig, "open-panel", "Dokumente"), {}
    for number, name in enumerate(("key", "notes")):
        box = Rect(10, 80 + 30 * number, 200, 20)
        url = Foundation.NSURL.fileURLWithPath_(str(home / "Documents" / name))
        rows[name] = UI("Row", box, Field("TextField", box, name, URL=url))
    view = UI("Outline", Rect(10, 70, 300, 150), *rows.values(), Identifier="ListView", Rows=list(rows.values()))
    panel.ui.add(view)
    view["SelectedRows"] = [rows["key"]]
    with refused(Code.DENIED):
        stage.agent.element.click('button "Sichern"', window=panel.id)
    view["SelectedRows"] = [rows["notes"]]
    with refused(Code.DENIED):
        stage.agent.mouse.click(window=panel.id, x=50, y=90, count=2)
    stage.agent.mouse.click(window=panel.id, x=50, y=120, count=2)
    stage.agent.element.click('button "Sichern"', window=panel.id)
    assert panel.confirmed == 1
