"""What surrounds the windows: notifications, the tray, the launcher, settings, drawings and events."""

import io
import os
import re
import subprocess
from contextlib import contextmanager, nullcontext
from pathlib import Path

import psutil
import pytest
from PIL import Image, ImageChops

from agentic_desktop.conformance import scene
from agentic_desktop.conformance.stage import TIMEOUT, refused, until
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.product import TITLE
from support import samples
from support.attempts import ways_to_take

DESKTOP = os.environ["LAB_DESKTOP"]


@contextmanager
def notified(stage, agent, title):
    """The sender prints the action that was pressed, and exits once the notification has closed."""
    command = [
        "notify-send",
        "--wait",
        "--urgency=critical",
        "-A",
        "yes=Accept",
        "-A",
        "no=Decline",
        title,
        "At <b>3</b>",
    ]
    with subprocess.Popen(command, env=stage.rig.environ, stdout=subprocess.PIPE, text=True) as sender:
        try:
            yield sender, agent.wait.notification(title).notification
        finally:
            sender.kill()


def test_notifications_are_listed_answered_and_dismissed_by_their_titles(stage, trusted):
    notifications = trusted.notifications
    with notified(stage, trusted, "Meeting") as (meeting, shown), notified(stage, trusted, "Lunch") as (lunch, _):
        assert (shown.body, {"Accept", "Decline"} <= set(shown.actions)) == ("At 3", True)
        with refused(Code.TARGET_STALE):
            notifications.dismiss("Lunch", id=shown.id)
        with refused(Code.DENIED):
            stage.agent.notifications.list()
        notifications.dismiss("Lunch", require_verified=True)
        assert lunch.communicate(timeout=TIMEOUT)[0] == ""
        if DESKTOP in ("cinnamon", "mate"):
            with refused(Code.UNSUPPORTED):
                notifications.act("Meeting", "decline")
            notifications.dismiss("Meeting")
        else:
            notifications.act("Meeting", "decline")
            assert meeting.communicate(timeout=TIMEOUT)[0] == "no\n"
    until(lambda: {"Meeting", "Lunch"}.isdisjoint(n.title for n in notifications.list().notifications), "them to go")


def test_another_programs_tray_item_is_used_and_ours_is_out_of_reach(stage):
    surfaces = stage.agent.surfaces
    if DESKTOP.startswith("gnome"):
        with refused(Code.UNSUPPORTED):
            surfaces.activate("Weather")
        return
    with getattr(stage.rig, "tray", nullcontext)(), samples.sample(stage.rig.environ, "tray") as state:
        (item,) = until(lambda: [s for s in surfaces.list().surfaces if s.kind == "tray" and s.menu], "the item")
        assert (item.name, item.menu) == ("Weather", ["Units > Celsius", "Upgrade (disabled)"])
        for attempt in ways_to_take(stage.agent, {"operation": "surfaces activate", "item": "weather"}):
            attempt()
        surfaces.activate(item.item, "Units > Celsius")
        until(lambda: (state.hits, state.chose) == (3, "Celsius"), "the click and the choice")
        with refused(Code.DENIED):
            surfaces.activate(TITLE)


def test_the_launcher_opens_takes_text_and_closes(stage):
    agent = stage.agent
    if DESKTOP in ("sway", "hyprland"):
        with refused(Code.UNSUPPORTED):
            agent.surfaces.open()
        return
    launcher = agent.surfaces.open(require_verified=True).window.id
    agent.keyboard.type(window=launcher, text="mousepad", via="keys")
    agent.wait.element('textbox value="mousepad"', window=launcher)
    assert "mousepad" in agent.inspect(surface="launcher").tree
    agent.windows.close(launcher, require_verified=True)
    stage.assert_untouched()


@pytest.mark.skipif(DESKTOP != "kde", reason="KRunner's size follows its results.")
def test_the_launcher_is_read_while_it_grows_and_shrinks(stage):
    launcher = stage.agent.surfaces.open(require_verified=True).window.id
    for query in ("mousepad", "zzqqzz", "se") * 4:
        subprocess.run(["qdbus6", "org.kde.krunner", "/App", "query", query], check=True)
        until(lambda query=query: f'value="{query}"' in stage.agent.inspect(surface="launcher").tree, "the query")
        assert "textbox" in stage.agent.inspect(surface="launcher").tree
    stage.agent.windows.close(launcher, require_verified=True)


_WITNESSES = {
    ("appearance", "dark"): ("gsettings get org.gnome.desktop.interface color-scheme", "prefer-dark"),
    ("do_not_disturb", "on"): {
        "gnome": ("gsettings get org.gnome.desktop.notifications show-banners", "false"),
        "kde": ("qdbus6 org.freedesktop.Notifications /org/freedesktop/Notifications Inhibited", "true"),
        "cinnamon": ("gsettings get org.cinnamon.desktop.notifications display-notifications", "false"),
        "mate": ("gsettings get org.mate.NotificationDaemon do-not-disturb", "true"),
        "xfce": ("xfconf-query -c xfce4-notifyd -p /do-not-disturb", "true"),
    }.get(DESKTOP.removesuffix("_x11")),
}
if DESKTOP.startswith("kde"):
    _WITNESSES["appearance", "dark"] = "plasma-apply-colorscheme --list-schemes", "BreezeDark (current"


@pytest.mark.parametrize(("name", "value"), _WITNESSES)
def test_a_setting_is_changed_and_put_back(stage, trusted, name, value):
    if _WITNESSES[name, value] is None:
        assert name in trusted.settings.list().unsupported
        return
    command, sign = _WITNESSES[name, value]
    previous = trusted.settings.set(name, value).previous
    until(lambda: sign in stage.rig.run(*command.split()), "the new value")
    trusted.settings.set(name, previous)
    until(lambda: sign not in stage.rig.run(*command.split()), "the old value")


def test_drawings_show_and_take_neither_clicks_nor_the_focus(stage):
    agent, button = stage.agent, scene.BUTTON.moved(scene.WINDOW.x, scene.WINDOW.y)

    def pictured(area):
        region = area.x, area.y, area.width, area.height
        return Image.open(io.BytesIO(agent.screen.capture(region=region, format="png").image))

    beside, pad = button.grown(8, -button.width, 0, 0), scene.PAD.moved(scene.WINDOW.x, scene.WINDOW.y)
    agent.wait.still(window=stage.window)
    before = pictured(beside)
    agent.cursor.highlight('button "Press me"', duration=60)
    until(lambda: ImageChops.difference(before, pictured(beside)).getbbox(), "the frame")
    agent.cursor.show()
    for x in (100, 104, 140):  # Each lands on the cursor that the one before has left.
        agent.mouse.click(window=stage.window, x=x, y=x + 4)
        until(lambda: len(pictured(pad).getcolors(1 << 16)) > 10, "the cursor")
    agent.mouse.click(ref='button "Press me"')
    report = stage.report()
    assert ([event.x for event in report.of("press")], len(report.of("activated"))) == ([100, 104, 140, 520], 1)
    assert stage.titled(scene.TITLE).focused
    agent.cursor.hide()
    until(lambda: not ImageChops.difference(before, pictured(beside)).getbbox(), "the frame to go")


def test_watch_names_the_element_that_changed(stage):
    watcher = stage.client("watcher")
    cursor = watcher.watch(window=stage.window, timeout=2).cursor
    stage.agent.element.check('checkbox "Agree"')
    events = watcher.watch(after=cursor).events
    assert any(event.event == "state" and re.search(r'"Agree" .*\bchecked', event.element) for event in events), events


def test_long_typing_costs_no_watcher_an_event(stage, launch):
    agent, watcher, window = stage.agent, stage.client("watcher"), launch("mousepad").id
    keys = {"window": window, "via": "keys", "focus": True, "require_verified": True}
    agent.keyboard.type(text="before any watch " * 8, **keys)
    cursor = watcher.watch(window=window, timeout=2).cursor
    agent.keyboard.type(text="during one " * 12, **keys)
    assert any(event.event == "value" for event in watcher.watch(after=cursor).events)


def test_an_application_is_listed_while_it_runs_and_can_be_ended(stage, launch):
    apps, window = stage.agent.apps, launch("mousepad")
    assert [app.windows for app in apps.list(name="mousepad", running=True).apps] == [[window.id]]
    assert window.workspace
    process = psutil.Process(window.pid)
    assert apps.close("mousepad", force=True).closed == [window.id]
    until(lambda: not process.is_running() or process.status() == psutil.STATUS_ZOMBIE, "its end")
    for address in ("file:///etc/passwd", "javascript:alert(1)"):
        with refused(Code.INVALID):
            apps.open(address)
    with refused(Code.DENIED):
        apps.open(f"{stage.rig.environ['HOME']}/.ssh/id_rsa")


def test_a_window_is_found_behind_a_starter_script_of_another_name(stage, launch):
    entry = Path(stage.rig.environ["HOME"], ".local/share/applications/starter.desktop")
    entry.parent.mkdir(parents=True, exist_ok=True)
    entry.write_text('[Desktop Entry]\nType=Application\nName=Starter\nExec=sh -c "gnome-calculator &"\n')
    window = launch("Starter")
    entry.unlink()
    assert window.title == "Calculator"

    stage.agent.wait.element('button "Main Menu"', window=window.id)
    with pytest.raises(DesktopError) as without_a_bar:
        stage.agent.menu.list(window=window.id)
    assert '"Main Menu"' in without_a_bar.value.hint
