"""From Plasma 6.7 on, each screen can show another virtual desktop."""

import pytest

from agentic_desktop.conformance import scene
from agentic_desktop.conformance.stage import until
from support.rigs.lab import run, wait


@pytest.fixture
def show(stage):
    """Show the desktop with that index on the screen with that one."""
    rig = stage.rig
    if rig.evaluate("typeof workspace.currentDesktopForScreen") != "function":
        pytest.skip("This KWin has one desktop for all screens.")

    def configure(value):
        run("kwriteconfig6", "--file", "kwinrc", "--group", "Windows", "--key", "PerOutputVirtualDesktops", value)
        wait(rig.bus.remote("org.kde.KWin", "/KWin").call("reconfigure"))
        until(lambda: rig.evaluate("String(options.perOutputVirtualDesktops)") == value, "KWin to read it")

    def on_screen(screen, desktop):
        rig.evaluate(
            f"workspace.setCurrentDesktopForScreen(workspace.desktops[{desktop}], workspace.screens[{screen}])"
        )

    rig.evaluate("workspace.desktops.length > 1 || workspace.createDesktop(1, 'Other')")
    configure("true")
    yield on_screen
    on_screen(0, 0)
    on_screen(1, 0)
    configure("false")


def test_a_window_is_visible_by_the_desktop_of_its_own_screen(stage, show):
    def is_visible():
        return next(each.visible for each in stage.agent.windows.list().windows if each.title == scene.TITLE)

    def work_on_second_screen():
        stage.rig.evaluate("workspace.activeScreen === workspace.screens[1] || workspace.slotSwitchToNextScreen()")

    show(1, 1)
    work_on_second_screen()
    assert stage.rig.evaluate("workspace.currentDesktop === workspace.desktops[1]")
    assert is_visible()
    show(0, 1)
    show(1, 0)
    work_on_second_screen()
    assert not is_visible()
