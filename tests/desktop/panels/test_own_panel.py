"""The X11 desktops that the lab starts whole. The panels and the lock screens are real."""

import os

import pytest

from agentic_desktop.conformance.stage import refused, until
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Point
from agentic_desktop.model.product import MAIN_TITLE
from agentic_desktop.model.status import State

DESKTOP = os.environ["LAB_DESKTOP"]


def test_doctor_finds_the_desktop_ready_and_the_switch_in_its_panel(stage):
    diagnosis = stage.agent.doctor()
    assert (diagnosis.healthy, diagnosis.backend) == (True, "x11"), str(diagnosis)
    assert stage.agent.status().control == ("panel" if DESKTOP == "gnome_x11" else "tray")


def test_t14_an_agent_cannot_use_the_open_menu(stage):
    menu = stage.human.open_menu()
    try:
        with refused(Code.DENIED):
            stage.agent.mouse.click(desktop=True, x=menu.center.x, y=menu.center.y)
        with refused(Code.PAUSED):
            stage.agent.keyboard.press(window=stage.window, key="ArrowUp")
        with pytest.raises(DesktopError, match=r"denied|paused"):
            stage.agent.keyboard.press(key="ArrowUp")
    finally:
        stage.human.close_menu()


def test_t8_the_frame_of_a_closed_window_does_not_pass_for_the_shells_menu(stage):
    for _ in range(8):
        stage.cover()
        stage.arrange()
        stage.agent.mouse.click(window=stage.window, x=50, y=50)
        assert [(event.x, event.y) for event in stage.report().of("press")] == [(50, 50)]


if DESKTOP in ("cinnamon", "mate", "lxqt"):

    def test_a_left_click_on_the_switch_opens_the_window(stage):
        stage.human.click(stage.human.icon())
        until(lambda: stage.rig.titled(MAIN_TITLE), "the window")
        stage.rig.cli("quit")


if DESKTOP in ("cinnamon", "gnome_x11"):  # Their panels and banners are no windows.

    def test_t14_a_closed_applications_banner_is_black_and_so_is_the_panel(stage, trusted):
        stage.agent.agents.update("second", levels="bank=none")
        second, icon = stage.client("second"), stage.human.icon()
        stage.rig.run("notify-send", "--app-name=bank", "Your code is 1234")
        banner = Point(1000, 30) if DESKTOP == "cinnamon" else Point(640, 80)
        until(lambda: all(any(p in area for area in second.screen.capture().blanked) for p in (banner, icon)))
        assert stage.agent.screen.capture().blanked == ()
        trusted.notifications.dismiss("Your code is 1234")  # Cinnamon keeps it after the banner's few seconds.
        until(lambda: not second.screen.capture().blanked, "the banner to go")


if DESKTOP == "lxqt":  # Its notifications are where the menu is.

    def test_t13_the_notice_of_a_pause_has_one_button_and_gives_way_to_the_menu(stage):
        stage.agent.keyboard.down(key="Shift")
        stage.tap("Ctrl")
        notice = until(stage.human.popup, "the notification")
        assert [seen.name for seen in stage.human.eyes.look("lxqt-notificationd")].count("Resume") == 1
        stage.human.click(stage.human.icon(), stage.human.menu_button)
        # By itself it goes after ten seconds.
        until(lambda: [box.height > notice.height for box in stage.human.popups()] == [True], "the menu alone", 5)
        stage.human.close_menu()


if DESKTOP != "lxqt":  # It has no lock screen of its own.

    def test_t16_locking_revokes_access_and_unlocking_does_not_restore_it(stage):
        stage.agent.keyboard.down(key="Shift")
        with stage.rig.locked():
            until(lambda: stage.state() is State.DISABLED and "locked" in stage.agent.status().cause, "the stop")
        stage.assert_revoked()
        assert "Status: Disabled" in stage.human.sees()
