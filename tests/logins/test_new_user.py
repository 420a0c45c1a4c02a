"""Two logins of a new user, with one home."""

import json
import subprocess
from pathlib import Path

from agentic_desktop import Desktop
from agentic_desktop.conformance.stage import until
from agentic_desktop.model.product import APP_ID, TITLE
from support.rigs.session import run_cli


def _told_to(rig, remedy):
    done = run_cli(rig.environ, "doctor", "--json")
    checks = json.loads(done.stdout)["data"]["checks"]
    assert done.returncode == 1
    assert any(remedy in check["reason"] for check in checks if check["status"] == "unsupported"), checks
    until(lambda: any(remedy in seen.name for seen in rig.human.eyes.look(TITLE)), "the control's explanation")


def test_t1_setup_enables_nothing_and_says_what_is_left(unprepared):
    rig, on_gnome = unprepared, unprepared.environ["LAB_DESKTOP"] == "gnome"
    assert rig.cli("start")["data"]["state"] == "disabled"
    if on_gnome:
        _told_to(rig, "is not installed")
    unasked = {step["name"]: step["status"] for step in rig.cli("setup")["data"]["steps"]}
    assert (unasked["autostart"], unasked["accessibility"]) == ("degraded", "degraded")
    first, again = (rig.cli("setup", "--yes")["data"] for _ in range(2))
    assert (first, first["ready"], rig.cli("status")["data"]["state"]) == (again, not on_gnome, "disabled")
    if on_gnome:
        _told_to(rig, "Log out and in")
        stopped = run_cli(rig.environ, "quickstart", "cli")
        assert stopped.returncode == 3
        assert "Log out and in to finish the setup.\nThen run `w3bs-desktop quickstart` again." in stopped.stderr
        enabling = subprocess.Popen(["w3bs-desktop", "enable", "--json"], env=rig.environ, stdout=subprocess.PIPE)
        rig.human.answer(allow=True)
        assert "Log out and in" in json.loads(enabling.communicate()[0])["error"]["message"]
        assert rig.cli("status")["data"]["state"] == "blocked"
    rig.close()


def test_t1_the_next_login_shows_the_switch_disabled_and_t16_logging_out_ends_it(unprepared):
    rig = unprepared
    # The lab has no session manager, so the test starts the autostart entry as one would.
    subprocess.run(["gio", "launch", Path.home() / f".config/autostart/{APP_ID}.desktop"], check=True)
    until(lambda: run_cli(rig.environ, "status").returncode == 0, "the layer")
    assert "Status: Disabled" in rig.human.sees()
    rig.human.choose("Enable agent access")
    rig.human.answer(allow=True)
    rig.consent()
    with Desktop(environ=rig.environ) as desktop:
        until(lambda: desktop.status().state == "enabled", "the state Enabled")
    rig.log_out()
    until(lambda: (rig.broker(), rig.control(), rig.workers()) == (None, None, 0), "every process to end")
