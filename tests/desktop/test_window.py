"""The control's window, by keyboard and screen reader alone."""

import io
import os
from pathlib import Path

import pytest
from PIL import Image, ImageColor

from agentic_desktop.conformance.stage import failure, until
from agentic_desktop.control import menu
from agentic_desktop.control.menu import PAGES
from agentic_desktop.control.theme import COLOURS
from agentic_desktop.model.errors import Code
from agentic_desktop.model.product import APP_ID, MAIN_TITLE
from agentic_desktop.model.status import State
from support.window import Window, opened


@pytest.fixture
def config(stage):
    before = stage.agent.config.list().config
    yield stage.agent.config
    if stage.agent.config.list().config != before:
        stage.allowed(lambda: stage.agent.config.apply(settings=before))


@pytest.fixture
def newcomer(stage):
    """Registers an agent, which is the first in the window's lists, and returns a way to read it back."""

    def add(policy, **more):
        stage.allowed(lambda: stage.agent.agents.add("ada", policy, **more))
        return lambda: next(agent for agent in stage.agent.agents.list().agents if agent.name == "ada")

    yield add
    stage.agent.agents.remove("ada")


def pick(window, application):
    """On the Applications page: the first that the search finds, in the first agent's column."""
    window.tab_to("Search applications")
    window.tap("Ctrl+a")
    window.type(application)
    window.tab_to("Applications")
    window.tap("Ctrl+Home")
    window.tap("ArrowRight")


def test_the_switch_opens_it_and_every_control_has_a_name_and_is_reached_by_tab(stage):
    offered = {"overview": PAGES["overview"]} if os.environ["LAB_DESKTOP"] in ("sway", "hyprland") else PAGES
    assert all(label in stage.human.sees() for label in (*offered.values(), "Resume", "Quit and disable"))
    stage.human.choose(PAGES["overview"])
    until(lambda: stage.rig.titled(MAIN_TITLE), "the window")
    for page, label in PAGES.items():
        with opened(stage.rig, page) as window:
            until(lambda: [seen.role for seen in window.heard() if seen.name == label[:-1]].count("label"), label)  # noqa: B023
            first, met = window.focused(), [window.tab()]
            while met[-1].path != first.path:
                met.append(window.tab())
            assert all(seen.name for seen in met), met
            usable = [
                s for s in window.heard() if s.role in ("button", "textbox", "checkbox") and "disabled" not in s.states
            ]
            assert {s.name for s in usable if s.name and s.window_box == first.window_box} <= {
                seen.name for seen in met
            }


def test_one_permission_is_given_and_a_limit_set_then_the_agent_is_revoked(stage, newcomer):
    first = newcomer("desktop")
    with opened(stage.rig, "agents") as window:
        window.tap("Alt+g")
        window.tap("Home")
        window.says("an agent can do anything that you can")
        window.tab_to("Read what you have copied: No")
        window.tap("ArrowRight")
        window.tab_to("Action limit")
        window.type("many")
        window.tap("Alt+a")
        window.says("is not a valid action limit")
        window.tap("Ctrl+a")
        window.type("25")
        window.tap("Alt+a")
        window.says("Read what you have copied, asking you each time")
        assert first().ask == ()
        window.allow()
        until(lambda: (first().ask, first().actions_left) == (("clipboard_read",), 25), "the grant")
        window.says("25 actions are left")
        window.press("Revoke")
        until(lambda: first().revoked, "the revocation")


def test_a_level_takes_effect_over_a_rule_under_another_name_and_can_be_forgotten(stage, newcomer, launch):
    ada, editor = newcomer("restricted", levels="mousepad=none"), launch("mousepad")
    with opened(stage.rig, "applications") as window:
        pick(window, "org.xfce.mousepad")
        window.says("Closed")
        window.press("Let it look")
        window.allow()
        window.says("ada can look at Mousepad.")
        assert editor.id in [each.id for each in stage.client("ada").windows.list().windows]
        window.press("Keep it out")
        window.says("Mousepad is closed to ada.")
        assert editor.id not in [each.id for each in stage.client("ada").windows.list().windows]
        window.press("Back to the default")
        window.allow()
        window.says("asks you before it first acts there")
        assert ada().levels == {}
        window.press("Limit it to this application")
        window.allow()
        window.says("All others are closed to it")
        assert [each.id for each in stage.client("ada").windows.list().windows] == [editor.id]


def test_opening_a_password_manager_asks_even_where_it_looks_like_narrowing(stage, newcomer):
    """Only its entry's description says what this one is, and looking is less than the agent does elsewhere."""
    entry = Path(stage.rig.environ["HOME"], ".local/share/applications/lab.Hoard.desktop")
    entry.parent.mkdir(parents=True, exist_ok=True)
    entry.write_text("[Desktop Entry]\nType=Application\nName=Hoard\nExec=true\nGenericName=Password Manager\n")
    ada = newcomer("desktop")
    try:
        with opened(stage.rig, "applications") as window:
            pick(window, "hoard")
            window.says("Closed by default")
            window.press("Let it look")
            window.says("Only look at lab.hoard")
            assert ada().levels == {}
            window.allow()
            window.says("ada can look at Hoard.")
        assert [app.id for app in stage.client("ada").apps.list(name="hoard").apps] == ["lab.Hoard"]
        assert not stage.agent.apps.list(name="hoard").apps
    finally:
        entry.unlink()


def test_an_application_is_closed_to_all_stays_so_through_the_settings_and_is_opened_again(stage, config, launch):
    def is_seen():
        return editor.id in [each.id for each in stage.agent.windows.list().windows]

    editor = launch("mousepad")
    config.set("closed_apps", ["gone, long ago"])
    with opened(stage.rig, "applications") as window:
        pick(window, "gone")
        window.says("Closed to all")
        pick(window, "org.xfce.mousepad")
        window.press("Close to all agents")
        window.says("Mousepad is closed to all agents.")
        assert not is_seen()
        window.tap("Ctrl+6")
        window.press("Fill in the defaults")
        window.says("Closed applications and the switch at login are left as they are")
        window.tap("Alt+a")
        window.says("The settings are applied")
        assert config.list().config["closed_apps"] == ["gone, long ago", "org.xfce.mousepad"]
        window.tap("Ctrl+5")
        window.press("Open to agents again")
        window.allow()
        window.says("Each agent has its own level in Mousepad again.")
        assert is_seen()


def test_the_grants_form_keeps_and_edits_the_levels(stage, newcomer):
    ada = newcomer("restricted", levels={"one, two": "none", "mousepad": "operate"})
    with opened(stage.rig, "agents") as window:
        window.tap("Alt+g")
        window.tap("Home")
        window.says("with the policy restricted+")
        window.tap("Alt+s")
        window.tap("Ctrl+End")
        window.tap("Enter")
        window.type("thunar=see")
        window.tap("Alt+a")
        window.says("ada is updated")
        assert (ada().levels, ada().other_apps) == ({"one, two": "none", "mousepad": "operate", "thunar": "see"}, "ask")
        window.tap("Alt+t")
        window.tap("ArrowUp")
        window.tap("Alt+a")
        until(lambda: ada().other_apps == "see", "the level of the others")


def test_the_red_button_stops_and_the_actions_are_told_in_words(stage):
    button = stage.agent.find(window=stage.window, role="button").elements[0]
    stage.agent.element.click(button.ref)
    with opened(stage.rig, "activity") as window:
        window.says(f"Press “{button.name}” in ")
        window.says("or press Alt+Super+Escape")
        window.press("Stop all agent activity")
        until(lambda: stage.state() is State.DISABLED, "the stop")
        window.tap("Ctrl+1")
        window.says(f"first: Press “{button.name}” in ")
    assert button.name not in repr(stage.agent.status())


def test_a_task_is_cancelled_and_the_activity_is_live_filtered_and_exported(stage):
    task = stage.agent.tasks.start("<img src=x> Pay").task
    waiting = stage.meanwhile(lambda: stage.agent.wait.text("never there", window=stage.window, timeout=120))
    with opened(stage.rig, "tasks") as window:
        window.says("<img src=x> Pay")
        window.tab_to("Tasks")
        window.tap("Ctrl+Home")  # The page keeps the row that was chosen at an earlier visit.
        window.press("Cancel the task")
        assert (failure(waiting).code, stage.agent.tasks.inspect(task.id).task.state) == (Code.CANCELLED, "cancelled")
        window.tap("Ctrl+4")
        window.says("✗ Cancelled")
        window.tab_to("Search")
        window.type("displays")
        stage.client("watcher").displays.list()
        until(lambda: {s.name for s in window.heard() if s.role == "cell"} >= {"List your displays"}, "the new call")
        until(lambda: "✗ Cancelled" not in [seen.name for seen in window.heard()], "the filter")
        window.press("Export")
        until(lambda: (now := window.focused()) and now.name.startswith("File name"), "the file dialog")
        window.tap("Enter")
        window.says("Saved to")
    saved = Path(stage.rig.environ["HOME"], "activity.jsonl")
    lines = saved.read_text().splitlines()
    assert any('"operation":"displays list"' in line for line in lines)
    assert all("displays" in line for line in lines)  # An earlier case may have shared more of them.


def test_t13_the_emergency_shortcut_that_the_human_chose_stops(stage, config):
    autostart = Path(stage.rig.environ["HOME"], f".config/autostart/{APP_ID}.desktop")
    with opened(stage.rig, "settings") as window:
        window.tab_to("Emergency stop")
        window.type("ctrl+shift+f9")
        window.press("Show the switch at login")
        window.tap("Alt+a")
        window.allow()
        window.says("The settings are applied")
    until(lambda: stage.agent.status().emergency_shortcut == "Ctrl+Shift+F9", "the shortcut")
    assert "Ctrl+Shift+F9" in stage.human.sees()
    assert not autostart.exists()
    stage.agent.keyboard.down(window=stage.window, key="Alt", focus=True)
    stage.tap("Ctrl+Shift+F9")
    stage.assert_revoked(cause="emergency")


@pytest.mark.parametrize("theme", ["dark", "high_contrast"])
def test_it_takes_the_theme(stage, config, theme):
    def commonest_colour():
        pictures = (
            stage.agent.screen.capture(display=d.id, format="png") for d in stage.agent.displays.list().displays
        )
        counts = (max(Image.open(io.BytesIO(picture.image)).getcolors(1 << 24)) for picture in pictures)
        return {colour for _, colour in counts}

    stage.allowed(lambda: config.set("theme", theme))
    with opened(stage.rig, "tasks"):
        until(lambda: ImageColor.getrgb(COLOURS[theme].base) in commonest_colour(), "its colours")


def test_t10_a_handover_shows_the_agents_words_as_text_and_ends_by_its_button(stage):
    asking, window = stage.meanwhile(lambda: stage.agent.ask("<b>Sign in</b>")), Window(stage.rig)
    window.says("The agent wrote this")
    back = until(lambda: stage.human.eyes.find(menu.TITLE, "Hand back"), "the button")
    stage.human.click(until(lambda: stage.human.on_screen(back, f"{menu.TITLE}: your turn"), "its window"))
    assert asking.result(30).agent is None
