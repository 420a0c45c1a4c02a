"""The interactive preview of the switch."""

import re

import pytest
from playwright.sync_api import expect

from agentic_desktop.control.menu import LABELS, PAGES

LABEL = "Interactive preview - does not control your device"
WHOLE_NOTE = re.compile(r"stop me\.$")


def preview_in(page):
    return page.get_by_role("region", name=LABEL, exact=True)


def press(page, *names):
    for name in names:
        preview_in(page).get_by_role("button", name=name).click()


def test_t19_it_is_labelled_and_starts_disabled_with_the_real_menu(visit):
    preview = preview_in(visit("/desktop", 320))
    expect(preview.get_by_role("heading")).to_be_visible()
    assert preview.get_by_role("heading").inner_text() == LABEL
    expect(preview.get_by_role("group")).to_contain_text("Status: Disabled")
    entries = [label for entry, label in LABELS.items() if entry not in ("disable", "share")]
    expect(preview.get_by_role("group").get_by_role("button")).to_have_text(entries)


def test_t19_it_works_by_keyboard_alone(visit):
    page = visit("/desktop")
    page.get_by_role("link", name="Get the source").focus()
    for keys, focused, announced in [
        ("Tab Tab Tab Enter", "Deny", "Enabling"),
        ("Escape", "Agents: disabled", "Denied"),
        ("ArrowDown ArrowDown Enter Tab Space", "Agents: enabled", "Enabled"),
        ("Enter ArrowDown ArrowDown ArrowDown Enter", "Close", "screenshot"),
        ("Escape", "Agents: enabled", "Enabled"),
        ("Tab Enter", "Agents: paused", "Paused"),
        ("ArrowDown ArrowDown ArrowDown Enter Enter", "Agents: paused", "Denied"),
        ("ArrowDown ArrowDown ArrowDown Enter Tab Enter", "Agents: enabled", "Enabled"),
        ("ArrowUp ArrowDown Enter", "Agents: disabled", "Stopped"),
    ]:
        for key in keys.split():
            page.keyboard.press(key)
        expect(page.locator(":focus")).to_have_text(focused)
        expect(preview_in(page).get_by_role("status")).to_contain_text(announced)


@pytest.mark.parametrize("by", ["mouse", "keyboard"])
def test_t19_each_page_of_the_menu_opens_its_window(visit, by):
    page = visit("/desktop", 360)
    window, switch = preview_in(page).get_by_role("dialog"), page.get_by_role("button", name="Agents: disabled")
    switch.click()
    for place, (entry, label) in enumerate(PAGES.items()):
        if by == "mouse":
            press(page, "Agents: disabled", label)
        else:
            for key in ["ArrowDown"] * (3 + place) + ["Enter"]:
                page.keyboard.press(key)
        expect(window).to_have_accessible_name(label.rstrip("…"))
        picture = {"desktops": "own-desktop"}.get(entry, entry)
        expect(window.get_by_role("img")).to_have_attribute("src", f"/desktop/assets/{picture}.png")
        expect(window.get_by_role("img")).to_be_in_viewport()
        expect(window.get_by_role("button", name="Close")).to_be_focused()
        if by == "mouse":
            press(page, "Close")
        else:
            page.keyboard.press("Escape" if place % 2 else "Enter")
        expect(window).to_have_count(0)
        expect(switch).to_be_focused()


def test_t19_a_window_leaves_a_prompt_unanswered_and_gives_way_to_a_stop(visit):
    page = visit("/desktop")
    press(page, LABELS["enable"], "Agents: enabling", LABELS["tasks"])
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Deny")).to_be_focused()
    press(page, "Allow", "Agents: enabled", LABELS["tasks"], "Agents: enabled", LABELS["stop_all"])
    expect(preview_in(page).get_by_role("dialog")).to_have_count(0)
    expect(preview_in(page).get_by_role("status")).to_contain_text("Stopped")


def test_t19_no_button_makes_a_request(visit):
    page, requests = visit("/desktop"), []
    page.on("request", lambda request: requests.append(request.url))
    page.on("websocket", lambda socket: requests.append(socket.url))
    for label in PAGES.values():
        press(page, label, "Close", "Agents: disabled")
    for stop in ("disable", "stop_all", "quit"):
        press(page, LABELS["enable"], "Allow", "Take over", "Agents: paused", LABELS["resume"], "Allow")
        press(page, "Agents: enabled", LABELS[stop], "Agents: disabled")
    expect(preview_in(page).get_by_role("group")).to_contain_text("Status: Disabled")
    assert requests == []


def test_t19_the_agent_types_until_it_is_stopped(visit):
    page = visit("/desktop", reduced_motion="no-preference")
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    press(page, LABELS["enable"], "Allow")
    page.clock.run_for(200)
    expect(page.locator(".text")).to_have_text("Hello")
    press(page, "Agents: enabled", LABELS["disable"])
    page.clock.run_for(10_000)
    expect(page.locator(".text")).to_have_text("Hello")


def test_t19_with_reduced_motion_nothing_moves(visit):
    page = visit("/desktop", reduced_motion="reduce")
    press(page, LABELS["enable"], "Allow")
    assert WHOLE_NOTE.search(page.locator(".text").inner_text())
    moving = """() => [...document.querySelectorAll('*')].map(element => getComputedStyle(element)).filter(
        css => css.transitionDuration !== '0s' || css.animationName !== 'none' || css.scrollBehavior !== 'auto'
    ).length"""
    assert page.evaluate(moving) == 0
    page.emulate_media(reduced_motion="no-preference")
    assert page.evaluate(moving) > 0
