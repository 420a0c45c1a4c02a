"""What can be checked of the packages without building them."""

import json
import plistlib
import subprocess
import tomllib
from pathlib import Path

from agentic_desktop.model.product import COMMAND, DISTRIBUTION, VERSION

ROOT = Path(__file__).parents[2]
RECIPES = ROOT / "packaging"
LOCKED = tomllib.loads((ROOT / "uv.lock").read_text(encoding="utf-8"))["package"]
REVIEW = tomllib.loads((RECIPES / "licences.toml").read_text(encoding="utf-8"))
ADVICE = "Review its licence as docs/licences.md says, and update packaging/licences.toml."


def _shipped():
    """On any platform, with any extra."""
    (layer,) = (package for package in LOCKED if package["name"] == DISTRIBUTION)
    waiting, seen = [{"name": DISTRIBUTION, "extra": list(layer["optional-dependencies"])}], set()
    while waiting:
        wanted = waiting.pop()
        if (key := (wanted["name"], *wanted.get("extra", ()))) not in seen:
            seen.add(key)
            for package in (package for package in LOCKED if package["name"] == key[0]):
                waiting += package.get("dependencies", [])
                waiting += [each for extra in key[1:] for each in package["optional-dependencies"][extra]]
    return {key[0] for key in seen} - {DISTRIBUTION}


def test_whatever_a_user_can_install_was_reviewed():
    assert _shipped() == {name for names in REVIEW["shipped"].values() for name in names}, ADVICE


def test_the_rest_of_the_lock_was_reviewed():
    rest = {package["name"] for package in LOCKED} - _shipped() - {DISTRIBUTION}
    assert rest == set(REVIEW["development"]), ADVICE


def test_the_page_names_each_package_under_a_copyleft_licence():
    page = (ROOT / "docs/licences.md").read_text(encoding="utf-8").lower()
    copyleft = [name for licence, names in REVIEW["shipped"].items() if "PL-" in licence for name in names]
    assert copyleft
    assert [name for name in copyleft if name not in page] == []


def test_the_catalog_entry_and_the_release_agree(filled):
    entry, release = json.loads(filled("w3bs/catalog-entry.json")), tomllib.loads(filled("w3bs/w3bs.toml"))["package"]
    assert (entry["latest_version"], entry["commands"]) == (VERSION, [COMMAND])
    assert release == {key: (entry | {"version": VERSION})[key] for key in release}


def test_every_manifest_has_the_packages_version(filled):
    (listed,) = json.loads((ROOT / ".claude-plugin/marketplace.json").read_text())["plugins"]
    # These are read straight from the repository, so no build can fill them in.
    by_hand = ROOT / listed["source"] / ".claude-plugin/plugin.json", ROOT / "bindings/typescript/package.json"
    assert {path: json.loads(path.read_text())["version"] for path in by_hand} == dict.fromkeys(by_hand, VERSION)
    entry, bundle = json.loads(filled("mcp/server.json")), json.loads(filled("mcp/manifest.json"))
    assert {each["version"] for each in (entry, *entry["packages"], bundle)} == {VERSION}


def test_the_mac_recipe_parses(filled):
    subprocess.run(
        ["bash", "-n"], input=filled("macos/make-app", PROCESSOR="arm64", OLDEST="14.0"), text=True, check=True
    )
    assert plistlib.loads((RECIPES / "macos/entitlements.plist").read_bytes())
