"""Hyprland as people configure it: tiling, with bindings, a bar and a launcher."""

import subprocess

import pytest

from agentic_desktop.conformance import scene
from agentic_desktop.conformance.stage import refused, until
from agentic_desktop.control.switch_window import WINDOW_TITLE
from agentic_desktop.model.errors import Code
from agentic_desktop.model.keys import EMERGENCY_SHORTCUT
from support.pictures import part_of
from support.rigs.hyprland import dispatch, hyprctl
from support.rigs.lab import run


@pytest.fixture
def configure(stage):
    def reload(code):
        stage.rig.configure(code)
        until(lambda: any("emergency" in each["description"] for each in hyprctl("binds")), "the shortcut")

    yield reload
    stage.rig.configure("")


def test_a_tiled_window_is_hit_and_captured_without_the_switch(stage, configure):
    configure("hl.config({input = {follow_mouse = 1}, cursor = {no_warps = false}, general = {border_size = 2}})")
    dispatch(fixture := stage.rig.titled(scene.TITLE), "window.float", "action = 'disable'")
    try:
        switch = stage.rig.titled(WINDOW_TITLE).bounds
        until(lambda: stage.bounds().overlap(switch), "it to be tiled")
        stage.agent.mouse.click(ref=stage.ref("Press me"))
        assert [event.name for event in stage.report().of("activated")] == ["Press me"]
        pointer = stage.pointer()
        stage.agent.keyboard.type(window=stage.window, text="ab", via="keys", focus=True)
        assert stage.pointer() == pointer
        captured = stage.agent.screen.capture(window=stage.window, format="png")
        assert len(part_of(captured, switch.overlap(stage.bounds())).getcolors(1 << 24)) < 5
    finally:
        dispatch(fixture, "window.float", "action = 'enable'")
        dispatch(fixture, "window.resize", f"x = {scene.WINDOW.width}, y = {scene.WINDOW.height}")


def test_t13_the_shortcut_outlasts_a_reload_and_leaves_the_users_own_binding(stage, configure, tmp_path):
    configure(f'hl.bind("ALT + SUPER + Escape", hl.dsp.exec_cmd("touch {tmp_path}/own"))')
    stage.tap(EMERGENCY_SHORTCUT)
    stage.assert_revoked()
    until((tmp_path / "own").exists, "the user's own command")
    (tmp_path / "own").unlink()
    stage.tap(EMERGENCY_SHORTCUT)
    until((tmp_path / "own").exists, "it to work while access is disabled")


def test_t5_a_borrowed_key_sets_off_no_binding(stage, configure, tmp_path):
    keys = "XF86AudioMicMute", "XF86Tools", "XF86Launch5", "XF86TouchpadToggle"
    configure("\n".join(f'hl.bind("{key}", hl.dsp.exec_cmd("touch {tmp_path}/bound"))' for key in keys))
    text = "".join(map(chr, range(0x4E00, 0x4E40)))
    stage.agent.keyboard.type(window=stage.window, text=text, via="keys")
    assert (stage.report().notes, (tmp_path / "bound").exists()) == (text, False)


def test_t14_whatever_a_binding_may_hide_needs_the_session_permission(stage, configure):
    configure("""
        hl.bind("SUPER + M", hl.dsp.exit())
        hl.bind("SUPER + N", function() end)
        hl.bind("SUPER + P", hl.dsp.submap("power"))
        hl.define_submap("power", function() hl.bind("S", hl.dsp.exec_cmd("systemctl suspend")) end)
        hl.bind("SUPER + T", hl.dsp.exec_cmd("true"))
    """)
    for keys in ("Super+M", "Super+N", "Super+P"):
        with refused(Code.DENIED):
            stage.agent.keyboard.shortcut(keys=keys)
    stage.agent.keyboard.shortcut(keys="Super+T")


def test_t14_a_launcher_and_the_bar_get_no_input_and_a_banner_is_no_obstacle(stage):
    with subprocess.Popen(["fuzzel", "--dmenu"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as launcher:
        try:
            launcher.stdin.write(b"other\n")
            launcher.stdin.close()
            until(lambda: not any(each.focused for each in stage.agent.windows.list().windows), "the launcher")
            with refused(Code.PAUSED):
                stage.agent.keyboard.type(window=stage.window, text="secret", via="keys")
        finally:
            launcher.kill()
    until(lambda: "launcher" not in str(hyprctl("layers")), "it to close")
    with refused(Code.DENIED):
        stage.agent.mouse.click(desktop=True, x=10, y=10)
    run("notify-send", "Tea is ready")
    try:
        until(lambda: "notifications" in str(hyprctl("layers")), "the banner")
        stage.agent.keyboard.type(window=stage.window, text="a", focus=True)
        stage.assert_notes("a")
    finally:
        run("makoctl", "dismiss", "--all")
