"""The routes, and what holds for every page."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from agentic_desktop.control.menu import PAGES

ROUTES = "/desktop", "/desktop/requirements"
WIDTHS = pytest.mark.parametrize("width", [1280, 320])
# The elements that cut off or scroll their content, or reach past the screen's sides or the preview's edges.
CLIPPED = """() => [...document.querySelectorAll('body :not(.skip, textarea)')].filter(element => {
    const box = element.getBoundingClientRect(), screen = element.closest('.screen')?.getBoundingClientRect();
    const hides = getComputedStyle(element).overflow !== 'visible';
    const holdsText = element.matches('pre, td, th, p, h1, h2, h3, li, dd, dt');
    return element.checkVisibility() && (
        box.left < 0 || box.right > document.documentElement.clientWidth
        || (screen && (box.left < screen.left || box.right > screen.right || box.bottom > screen.bottom))
        || ((hides || holdsText) && element.scrollWidth > element.clientWidth + 1)
        || (hides && element.scrollHeight > element.clientHeight + 1)
    );
}).map(element => element.outerHTML.slice(0, 100))"""
# Everything but the fetching of style sheets, which the pages' security policy forbids.
AXE_OPTIONS = {"resultTypes": ["violations"], "preload": False, "rules": {"target-size": {"enabled": True}}}


def assert_usable(page, within=None):
    results = Axe().run(page, within, AXE_OPTIONS)
    assert results.violations_count == 0, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth") == 0
    assert page.evaluate(CLIPPED) == []


def test_t19_the_misspelt_route_leads_to_the_page(visit, site):
    page = visit("/desktpo")
    expect(page).to_have_url(f"{site}/desktop/")
    expect(page.get_by_role("heading", level=1)).to_contain_text("behind your switch")
    expect(page.locator("[rel=canonical]")).to_have_attribute("href", "https://w3bs.org/desktop")
    expect(page.locator("nav [aria-current=page]")).to_have_text("Desktop")


@pytest.mark.parametrize("route", ROUTES)
def test_t19_every_link_and_picture_is_there(visit, route):
    page = visit(route)
    links = page.locator(":is(main, footer) a").evaluate_all("links => links.map(link => link.getAttribute('href'))")
    assert set(links) & set(ROUTES)
    for link in set(links):
        path, _, anchor = link.partition("#")
        response = page.request.get(path or route)
        assert response.ok, link
        assert not anchor or response.text().count(f' id="{anchor}"') == 1, link
    assert page.evaluate("[...document.images].filter(image => !image.naturalWidth).map(image => image.src)") == []


def test_t19_the_first_tab_stop_skips_the_header(visit):
    page = visit("/desktop")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to content")).to_be_in_viewport()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Install it")).to_be_focused()


@WIDTHS
@pytest.mark.parametrize("route", ROUTES)
def test_t19_accessible_and_no_wider_than_the_screen(visit, route, width):
    page = visit(route, width)
    page.locator("summary").click()
    assert_usable(page)


@pytest.mark.parametrize("route", ROUTES)
def test_t19_nothing_is_clipped_on_either_side_of_a_change_of_layout(visit, route):
    page = visit(route)
    page.locator("summary").click()
    for width in (360, 720, 721, 1000, 1001, 1100, 1101):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(CLIPPED) == [], width


@pytest.mark.parametrize("width", [1280, 1000, 360, 320])
def test_t19_each_window_of_the_preview_fits(visit, width):
    page = visit("/desktop", width)
    for label in PAGES.values():
        page.get_by_role("button", name=label).click()
        assert page.evaluate(CLIPPED) == [], label
        page.get_by_role("button", name="Agents: disabled").click()


@WIDTHS
def test_t19_each_scene_of_the_preview_is_too(visit, width):
    page = visit("/desktop", width)
    for name in (
        "Enable agent access",
        "Allow",
        "Take over",
        "Agents: paused",
        "Settings…",
        "Agents: paused",
        "Resume",
    ):
        page.get_by_role("button", name=name).click()
        assert_usable(page, ".preview")
