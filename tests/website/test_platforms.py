"""The page claims what the compatibility data shows, and no more."""

import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from support.manual import CHECKOUT, nodes

RESULTS = """\
**[macOS](macos.md) has <i>never</i>
run.**

| Cases passed | Good <b> | Broken | Blind | Aged | Wine |
| --- | --- | --- | --- | --- | --- |
| T3: The mouse | 2 of 2 | 2 of 2 | not run | 2 of 2 | 2 of 2 |
| T4: The keyboard | 3 of 3 | **1 of 3: failing** | 3 of 3 | 3 of 3 | 3 of 3 |
| T9: A stop | 4 of 4 | 4 of 4 | 4 of 4 | 4 of 4 | 4 of 4 |

| Desktop | Conformance cases passed |
| --- | --- |
| Good <b> | 5 of 5 |

| On Debian testing | Conformance cases passed | Packages |
| --- | --- | --- |
| Aged | **5 of 6: failing** | aged 2.0, editor 1.1 |
| New | 6 of 6 | new 0.1 |
| Untried | not run | untried 0.2 |

Nothing ran on labwc.

| Desktop | Packages |
| --- | --- |
| Good <b> | shell 4.2, editor 1.0 |
"""


@pytest.fixture
def build_from(tmp_path, pytestconfig, archive):
    for folder in ("website", "docs/images"):
        shutil.copytree(pytestconfig.rootpath / folder, tmp_path / folder)

    def build_from(results):
        (tmp_path / "docs/compatibility.md").write_text(results)
        command = [sys.executable, "website/build.py", "out", "--source", archive]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return build_from


def tables_of(page):
    """Each as a list of rows by heading. They are read by a Markdown parser, and not as the site reads them."""
    for table in nodes(CHECKOUT / "docs" / page, "table"):
        headings, *rows = (
            [cell.children[0].content.strip("*") for cell in row.children] for row in table.walk() if row.type == "tr"
        )
        yield [dict(zip(headings, row, strict=True)) for row in rows]


def card(page, title):
    return page.locator(".platforms li").filter(has=page.get_by_role("heading", name=title, exact=True))


def test_t19_each_card_has_its_desktops_figures_from_the_compatibility_page(visit):
    page = visit("/desktop")
    results, conformance, newer, versions = tables_of("compatibility.md")
    packages = {row["Desktop"]: row["Packages"].split(",")[0] for row in versions}
    expected = {}
    for title, conforming in (row.values() for row in conformance if row["Desktop"] != "Wine"):
        counts = [re.findall(r"\d+", row[title]) for row in results if row[title] != "not run"]
        passed, ran = (sum(map(int, numbers)) for numbers in zip(*counts, strict=True))
        expected[title] = [packages[title], f"{passed} of {ran} cases", f"Conformance: {conforming}"]
        if missing := len(results) - len(counts):
            expected[title].append(f"{missing} of {len(results)} groups not run")
    for title, conforming, installed in (row.values() for row in newer):
        expected.setdefault(title, []).extend([installed.split(",")[0], f"Conformance: {conforming}"])
    expect(page.get_by_label("Tested desktops").get_by_role("heading")).to_have_text(list(expected))
    for title, lines in expected.items():
        expect(card(page, title).locator("dt, dd")).to_have_text(lines)
    expect(page.locator(".results tbody tr > *")).to_have_text([cell for row in results for cell in row.values()])


def test_t19_the_limits_on_the_cards_are_the_manuals(visit):
    page = visit("/desktop")
    desktops, compatibility = (
        " ".join((CHECKOUT / "docs" / name).read_text(encoding="utf-8").split())
        for name in ("desktops.md", "compatibility.md")
    )
    needs = re.search(r"## Hyprland It needs (.*?)\. An older one gets only \[the common protocols\]", desktops)[1]
    expect(card(page, "Hyprland")).to_contain_text(f"need {needs}. An older one has no input.")
    assert re.search(r"## Other compositors .* the mouse, the keyboard, [^.]* are `unsupported`", desktops)
    expect(card(page, "Other Wayland compositors").locator(".badge")).to_have_text("No input")
    assert "## T17: Windows and macOS Not met" in compatibility
    expect(card(page, "Windows and macOS").locator(".badge")).to_have_text("Not certified")
    expect(page.locator("#today")).to_contain_text("It has not yet run on real Windows or macOS.")


def test_t19_on_a_phone_each_result_names_its_desktop(visit):
    page = visit("/desktop", 360)
    page.locator("summary").click()
    row = next(tables_of("compatibility.md"))[0]
    expect(page.locator(".results tbody td").first).to_have_accessible_name(f"GNOME {row['GNOME']}")


def test_t19_only_a_real_desktop_with_whole_results_passes(build_from, browser, tmp_path):
    assert build_from(RESULTS).returncode == 0
    with browser.new_page() as page:
        page.set_content((tmp_path / "out/desktop/index.html").read_text(encoding="utf-8"))
        expect(page.get_by_label("Tested desktops").get_by_role("listitem")).to_have_text(
            [
                "Good <b> Passes shell 4.2 9 of 9 cases Conformance: 5 of 5",
                "Broken Failing 7 of 9 cases",
                "Blind Incomplete 7 of 7 cases 1 of 3 groups not run",
                "Aged Failing 9 of 9 cases aged 2.0 Conformance: 5 of 6",
                "New Conformance suite only new 0.1 Conformance: 6 of 6",
                "Untried Incomplete",
            ],
            use_inner_text=True,
        )
        expect(page.locator("#today")).to_contain_text("It works on Linux today: Good <b>, New.")
        expect(page.get_by_label("Other platforms").get_by_role("listitem")).to_contain_text(
            ["No input Nothing ran on labwc.", "Not certified macOS has <i>never</i> run. Wine: 9 of 9 cases"]
        )
        expect(page.locator("thead th").last).to_have_text("Wine (a stand-in)")


@pytest.mark.parametrize(
    ("results", "cause"),
    [
        ("# Compatibility\n", "no table"),
        (RESULTS.replace("not run", "soon"), "on Blind is 'soon'"),
        (RESULTS.replace("Desktop | Packages", "Desktop | Limits"), "columns that no card shows: Limits"),
        (RESULTS.replace("labwc", "it"), "no paragraph on labwc"),
    ],
    ids=["no table", "unknown result", "unknown column", "no paragraph"],
)
def test_t19_data_that_cannot_be_read_builds_nothing(build_from, tmp_path, results, cause):
    built = build_from(results)
    assert built.returncode == 1
    assert cause in built.stderr
    assert not (tmp_path / "out").exists()
