"""What is particular to macOS in grants, input, windows and pictures, against the simulated Mac."""

import asyncio
import io
import plistlib
import time
from contextlib import ExitStack

import pytest
from PIL import Image

from agentic_desktop.conformance import scene
from agentic_desktop.conformance.stage import Stage, refused, until
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Point, Rect
from agentic_desktop.operations.diagnosis import diagnose
from agentic_desktop.platforms.macos import desktop
from agentic_desktop.platforms.macos.ax import Node
from agentic_desktop.platforms.macos.cocoa.permissions import GRANTS, TITLES
from agentic_desktop.sdk.accessibility import part
from agentic_desktop.sdk.ledger import Ledger
from support.macos.desktop.controls import Field
from support.macos.desktop.world import UI, App, Screen, Window


def _probe(ledger=None):
    async def opened(role):
        async with desktop.open_adapter(role, ledger or Ledger()) as adapter:
            return adapter.capabilities

    return {found.name: found for role in ("desktop", "accessibility") for found in asyncio.run(opened(role))}


def _pixel(capture, x, y):
    return Image.open(io.BytesIO(capture.image)).getpixel((x, y))


@pytest.fixture
def without(rig):
    """A layer that is enabled without one grant."""
    with ExitStack() as closing:

        def start(grant):
            rig.mac.grants.remove(grant)
            stage = Stage(rig, closing)
            rig.start_layer()
            stage.allowed(lambda: stage.agent.agents.add("first", "desktop"))
            stage.enable()
            stage.window = stage.titled(scene.TITLE).id
            return stage

        yield start


class TestGrants:
    def test_it_says_that_it_is_uncertified(self, mac):
        found = _probe()["certification"]
        assert (found.status, "never run on real macOS" in found.reason) == ("degraded", True)

    @pytest.mark.parametrize(
        ("grant", "affected"),
        [
            ("accessibility", {"accessibility", "windows", "pointer", "keyboard", "takeover"}),
            ("screen_recording", {"screens"}),
            ("input_monitoring", {"takeover"}),
        ],
    )
    def test_each_is_reported_by_itself_and_never_asked_for(self, mac, grant, affected):
        mac.grants.remove(grant)
        found = _probe()
        assert [name for name in GRANTS if found[f"{name}_grant"].status == "permission_required"] == [grant]
        parts = ("accessibility", "windows", "pointer", "keyboard", "takeover", "screens")
        assert {name for name in parts if found[name].status != "available"} == affected
        assert mac.prompts == []

    @pytest.mark.parametrize(("grant", "is_ready"), [("accessibility", False), ("input_monitoring", True)])
    def test_doctor_names_a_missing_grant_and_is_not_ready_without_accessibility(self, rig, grant, is_ready):
        rig.mac.grants.remove(grant)
        checks = list(_probe().values())
        found = diagnose("macos", checks)
        assert (found.healthy, "Not ready" in str(found)) == (is_ready, not is_ready)
        assert f"macOS has not granted the layer {TITLES[grant]}. The user can run `w3bs-desktop setup`" in str(found)

    def test_without_accessibility_windows_are_only_listed_and_captured(self, without):
        stage = without("accessibility")
        assert _pixel(stage.agent.screen.capture(window=stage.window, format="png"), 50, 80) == scene.PAD_COLOUR
        for call in (stage.agent.inspect, stage.agent.windows.minimize):
            with pytest.raises(DesktopError, match="not granted the layer Accessibility"):
                call(window=stage.window)
        with refused(Code.UNSUPPORTED):
            stage.agent.mouse.click(window=stage.window, x=5, y=5)
        stage.assert_untouched()

    def test_without_screen_recording_titles_and_input_still_work(self, without):
        stage = without("screen_recording")
        with pytest.raises(DesktopError, match="not granted the layer Screen Recording"):
            stage.agent.screen.capture()
        stage.agent.keyboard.type(window=stage.window, text="blind", via="keys")
        assert stage.report().notes == "blind"

    def test_without_input_monitoring_the_pointer_still_takes_over(self, without, rig):
        stage = without("input_monitoring")
        stage.agent.keyboard.down(key="Shift")
        until(lambda: rig.events.human_move(3) or stage.pause() == "takeover", "the takeover")
        stage.assert_pressed()

    def test_a_withdrawn_grant_is_an_error_and_not_silence(self, stage, mac):
        ref = stage.ref("Agree")
        mac.grants.remove("accessibility")
        with refused(Code.UNSUPPORTED):
            stage.agent.mouse.click(window=stage.window, x=5, y=50)
        with refused(Code.UNSUPPORTED):
            stage.agent.element.click(ref)
        stage.assert_untouched()


class TestSessions:
    @pytest.mark.parametrize(
        ("change", "cause"), [({"darwin": "22.6.0"}, "14 or later"), ({"has_desktop": False}, "SSH")]
    )
    def test_where_it_cannot_work_it_says_why(self, mac, change, cause):
        vars(mac).update(change)
        assert {(found.status, cause in found.reason) for found in _probe().values()} == {("unsupported", True)}

    def test_a_locked_screen_is_neither_seen_nor_touched(self, stage, mac):
        ref, mac.locked = stage.ref("Agree"), True
        for call in (stage.agent.screen.capture, lambda: stage.agent.element.click(ref)):
            with refused(Code.DENIED):
                call()
        with refused(Code.DENIED):
            stage.agent.keyboard.press(key="a")
        stage.assert_untouched()

    def test_what_a_killed_worker_held_is_released_and_the_humans_key_is_not(self, rig, mac):
        ledger = Ledger()
        ledger.add("keys", [55, 0])
        ledger.add("buttons", [1])
        mac.posted_keys, mac.posted_buttons, mac.human_keys = {55, 0}, {1}, {56}
        _probe(ledger)
        assert (rig.pressed(), ledger["keys"], ledger["buttons"]) == ({"Shift"}, set(), set())


class TestInput:
    def test_secure_input_is_reported_and_a_password_is_typed_but_never_asked_for(self, stage, rig, mac):
        mac.secure_input = True
        takeover = next(found for found in stage.agent.capabilities().capabilities if found.name == "takeover")
        assert (takeover.status, "secure input" in takeover.reason) == ("degraded", True)
        stage.agent.element.focus('textbox "Password"')
        assert stage.agent.keyboard.type(window=stage.window, text="é😀").verification == "unverified"
        stage.agent.element.get('textbox "Password"')
        assert stage.report().password == scene.SECRET + "é😀"
        assert "AXValue" not in rig.fixture.password.asked

    def test_a_tap_that_macos_turned_off_is_turned_on_again(self, stage, rig):
        rig.events.time_taps_out()
        stage.agent.keyboard.down(key="Shift")
        until(lambda: rig.events.human_move(3) or stage.pause() == "takeover", "the takeover")

    def test_the_tap_ends_with_access(self, stage, rig):
        assert len(rig.events.taps) == 1
        stage.agent.disable()
        assert rig.events.taps == []

    def test_under_an_input_method_text_is_pasted(self, stage, mac):
        mac.has_input_method = True
        with refused(Code.UNSUPPORTED):
            stage.agent.keyboard.type(window=stage.window, text="ni hao", via="keys")
        stage.agent.keyboard.type(window=stage.window, text="ni hao")
        assert (stage.report().notes, [key.name for key in stage.report().of("key_down")][1:]) == ("ni hao", ["v"])

    def test_a_shortcut_follows_the_layout_however_much_was_announced_before_it(self, stage, rig, mac):
        mac.announcements += [lambda: None] * 20
        with rig.french_layout():
            stage.agent.keyboard.shortcut(keys="Command+A")
            last = stage.report().of("key_down")[-1]
        assert (last.name, last.modifiers) == ("a", {"Super"})


class TestWindows:
    def test_a_hung_application_is_listed_and_holds_up_no_other(self, stage, rig, mac):
        other = Window(App(mac, "org.example.other"), "Other", Rect(800, 100, 300, 200))
        other.ui.add(field := Field("TextField", Rect(0, 0, 200, 30), Description="Name"))
        other.show()
        stage.agent.windows.focus(stage.window)
        rig.fixture.app.hung = True
        assert stage.titled(scene.TITLE).focused
        with pytest.raises(DesktopError, match="not responding"):
            stage.agent.inspect(window=stage.window)
        other.show()
        started = time.monotonic()
        stage.agent.element.set("textbox", "alive", window="title:Other")
        assert (field["Value"], time.monotonic() - started < desktop.ELEMENT_TIMEOUT) == ("alive", True)

    def test_a_hung_process_that_is_no_application_has_not_quit(self, stage, rig):
        ref = stage.ref("Agree")
        rig.fixture.app.is_tracked, rig.fixture.app.hung = False, True
        with refused(Code.TIMEOUT):
            stage.agent.element.get(ref)

    def test_a_click_on_a_hung_window_says_that_it_has_not_been_taken(self, stage, rig, mac):
        Window(App(mac, "org.example.other"), "Other", Rect(800, 100, 300, 200)).show()
        rig.fixture.app.hung = True
        assert "not responding" in stage.agent.mouse.click(window=stage.window, x=5, y=5).note
        rig.fixture.app.recover()
        assert len(stage.report().of("press")) == 1

    def test_an_application_without_accessibility_takes_keys(self, stage, rig, monkeypatch):
        monkeypatch.setattr(part, "FIRST_TREE_TIMEOUT", 0)
        rig.fixture.app.has_tree = False
        with refused(Code.UNSUPPORTED):
            stage.agent.inspect(window=stage.window)
        stage.agent.keyboard.type(window=stage.window, text="blind")
        assert stage.report().notes == "blind"

    def test_windows_are_matched_by_their_frames_where_the_private_call_is_gone(self, stage, monkeypatch):
        monkeypatch.setattr(desktop.ax, "_window_number_function", lambda: None)
        assert stage.agent.element.check("checkbox", window=stage.window).verification == "verified"

    def test_maximizing_leaves_the_menu_bar_and_the_dock_free(self, stage, rig):
        stage.agent.windows.maximize(stage.window)
        assert rig.fixture.window.frame == Rect(0, 24, 1440, 812)

    def test_a_sheet_is_a_dialog_of_its_window(self, stage, rig):
        sheet = Window(rig.fixture.app, "", Rect(200, 100, 300, 100), role="Sheet")
        sheet.ui.add(UI("Button", Rect(10, 10, 80, 20), Title="Cancel").on(Press=sheet.close))
        rig.fixture.window.ui.add(sheet.show().ui)
        assert "Cancel" in stage.agent.inspect(surface="dialog").tree
        stage.agent.element.click('button "Cancel"', window=str(sheet.number))
        assert sheet not in rig.mac.windows

    def test_the_dock_can_be_read_but_not_clicked(self, stage, mac):
        dock = next(str(window.number) for window in mac.windows if window.title == "Dock")
        assert 'button "Finder"' in stage.agent.inspect(window=dock).tree
        with refused(Code.DENIED):
            stage.agent.mouse.click(desktop=True, x=420, y=850)

    def test_spotlight_is_a_launcher_that_its_menu_extra_opens_and_closes(self, stage, rig, mac):
        panel = Window(app := App(mac, "com.apple.Spotlight"), "Spotlight", Rect(400, 200, 600, 50), level=23)

        def toggle():
            is_open = panel in mac.windows
            mac.front = rig.fixture.app if is_open else app
            (panel.close if is_open else panel.show)()

        bar = UI("MenuBar", None, UI("MenuBarItem", Rect(1300, 0, 30, 24)).on(Press=toggle))
        app.ui.add(bar).attributes |= {"AXExtrasMenuBar": bar, "AXFocusedWindow": panel.ui}
        stage.agent.surfaces.open()
        assert stage.agent.windows.close(str(panel.number)).closed == [str(panel.number)]

    def test_spotlight_is_closed_once_it_keeps_what_was_copied(self, stage, mac, tmp_path, monkeypatch):
        monkeypatch.setenv("HOME", str(tmp_path))
        panel = Window(App(mac, "com.apple.Spotlight"), "Spotlight", Rect(400, 200, 600, 50), level=23).show()
        assert stage.agent.screen.capture().blanked == ()
        (settings := tmp_path / "Library/Preferences").mkdir(parents=True)
        (settings / "com.apple.Spotlight.plist").write_bytes(plistlib.dumps({"PasteboardHistoryEnabled": True}))
        assert stage.agent.screen.capture().blanked == (panel.frame,)
        with refused(Code.DENIED):
            stage.agent.inspect(window=str(panel.number))

    def test_a_closed_window_does_not_show_through_a_translucent_one(self, stage, mac):
        closed = Window(App(mac, "com.bitwarden.desktop"), "Vault", Rect(850, 200, 100, 100)).show()
        cover = Window(App(mac, "org.example.other"), "Other", Rect(800, 100, 300, 300)).show()
        assert not any(map(closed.frame.overlap, stage.agent.screen.capture().blanked))
        cover.patches = [(Rect(0, 0, 300, 300), (99, 99, 99, 200))]
        assert closed.frame in stage.agent.screen.capture().blanked
        cover.patches, cover.alpha = [], 0.8
        assert closed.frame in stage.agent.screen.capture().blanked

    def test_a_system_prompt_is_neither_read_nor_clicked(self, stage, mac):
        prompt = Window(App(mac, "com.apple.SecurityAgent"), "Password", Rect(800, 100, 300, 200)).show()
        with refused(Code.DENIED):
            stage.agent.inspect(window=str(prompt.number))
        with refused(Code.DENIED):
            stage.agent.mouse.click(desktop=True, x=850, y=150)
        assert prompt.ui.asked == []


class TestRetina:
    def test_a_picture_is_in_points_and_a_zoom_uses_the_displays_own_pixels(self, stage, rig):
        (display,) = stage.agent.displays.list().displays
        assert (display.bounds, display.scale) == (Rect(0, 0, 1440, 900), 2)
        plain = stage.agent.screen.capture(window=stage.window, format="png")
        assert (plain.width, _pixel(plain, 399, 259), _pixel(plain, 400, 259)) == (640, scene.PAD_COLOUR, (255,) * 3)
        zoomed = stage.agent.screen.capture(region="490,350,20,20", zoom=2, format="png")
        assert rig.capture.sizes[-1] == (zoomed.width, zoomed.height) == (40, 40)
        assert (_pixel(zoomed, 19, 19), _pixel(zoomed, 20, 19)) == (scene.PAD_COLOUR, (255,) * 3)
        stage.agent.mouse.click(capture=zoomed.capture, x=18, y=18)
        assert rig.mac.pointer == Point(499, 359)

    def test_a_display_above_and_to_the_left_has_negative_places(self, stage, rig, mac):
        mac.screens = [*mac.screens, Screen(2, Rect(-1000, -300, 1000, 800))]
        stage.agent.windows.move(stage.window, -900, -200)
        shot = stage.agent.screen.capture(display="2", format="png")
        assert (_pixel(shot, 100, 100), _pixel(shot, 99, 100)) == (scene.PAD_COLOUR, (0, 0, 0))
        stage.agent.mouse.click(capture=shot.capture, x=130, y=140)
        assert [(event.x, event.y) for event in stage.report().of("press")] == [(30, 40)]


def test_keys_reach_an_application_that_the_system_does_not_name_as_focused(stage, monkeypatch):
    """As Electron's, before their tree is switched on."""
    node = Node.node
    monkeypatch.setattr(Node, "node", lambda self, name: None if name == "AXFocusedApplication" else node(self, name))
    stage.agent.keyboard.type(window=stage.window, text="found", via="keys")
    stage.assert_notes("found")
