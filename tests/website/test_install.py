"""A visitor's way from the first screen to a first task."""

import itertools
import re
import shlex
import subprocess

from playwright.sync_api import expect

from support.manual import CHECKOUT

INSTALL = ["tar -xf agentic-desktop-layer.tar.gz", "cd agentic-desktop-layer", "uv tool install ."]
SELECTED = "block => { getSelection().selectAllChildren(block); return getSelection().toString(); }"


def commands_in(page, section):
    """As a visitor who selects them gets them."""
    text = "\n".join(block.evaluate(SELECTED) for block in page.locator(f"{section} pre").all())
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def manual(name):
    return (CHECKOUT / "docs" / name).read_text(encoding="utf-8")


def test_t19_a_phones_first_screen_says_linux_and_leads_to_the_steps(visit):
    page = visit("/desktop", 360)
    expect(page.get_by_text("It works on Linux today")).to_be_in_viewport()
    page.get_by_role("link", name="Install it").click()
    expect(page.get_by_role("heading", name="Install it from the source")).to_be_in_viewport()
    assert commands_in(page, "#install") == [*INSTALL, "w3bs-desktop quickstart", "claude"]
    expect(page.locator("#install")).to_contain_text(re.compile(r"\(setup\).*\(start\).*\(enable\)", re.DOTALL))


def test_t19_the_steps_are_the_manuals(visit):
    page = visit("/desktop")
    assert "No release is published yet" in manual("install.md")
    for fact in ("Python 3.11 or later", "uv tool install .", "pipx install ."):
        assert fact in manual("install.md")
        expect(page.locator("#install")).to_contain_text(fact)
    own = commands_in(page, "#own-desktop")
    assert own
    assert [command for command in own if command not in manual("own-desktop.md")] == []
    expect(page.locator("#own-desktop img")).to_have_attribute("src", "/desktop/assets/own-desktop.png")
    assert commands_in(page, "#agents")[:2] == ["w3bs-desktop setup", "w3bs-desktop start"]


def test_t19_the_source_downloads_and_unpacks_as_the_steps_say(visit, tmp_path):
    page = visit("/desktop", java_script_enabled=False)
    with page.expect_download() as download:
        page.locator("#install").get_by_role("link", name="download the source").click()
    download.value.save_as(tmp_path / download.value.suggested_filename)
    found = subprocess.check_output(["sh", "-ec", "\n".join([*INSTALL[:2], "cat pyproject.toml"])], cwd=tmp_path)
    assert found == (CHECKOUT / "pyproject.toml").read_bytes()


def test_t19_every_command_and_option_on_the_page_exists(visit):
    lines = {line for line in commands_in(visit("/desktop"), "main") if line.startswith("w3bs-desktop ")}
    assert lines
    for words in map(shlex.split, lines):
        command = list(itertools.takewhile(lambda word: not word.startswith("--"), words))
        shown = subprocess.run([*command, "--help"], capture_output=True, text=True)
        assert shown.returncode == 0, shown.stderr
        assert " ".join(command[:2]) in shown.stdout
        assert {word for word in words if word.startswith("--")} <= set(re.findall(r"--[\w-]+", shown.stdout))
