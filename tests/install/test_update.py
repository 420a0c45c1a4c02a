"""`update`, with the real uv, and with stand-ins that write down how the other managers were called."""

import json
import sys
import venv
import zipfile

import pytest

from agentic_desktop.conformance.stage import stage  # noqa: F401
from agentic_desktop.own_desktop.address import Address
from support.releases import NEW, OLD, layer_files, wheel
from support.rigs.reference import ReferenceRig
from support.rigs.session import run_cli

NAME = "agentic-desktop-layer"


@pytest.fixture
def rig(user):
    made = ReferenceRig(user.home / "layer")
    yield made
    made.close()


@pytest.fixture
def by_uv(publisher, user):
    publisher.publish(OLD)
    options = "--python", sys.executable, "--no-index", "--find-links", publisher.index
    done = user.run("uv", "tool", "install", *options, f"{NAME}[mail]")
    assert done.returncode == 0, done.stderr
    publisher.publish(NEW)


def test_access_ends_and_a_wider_built_in_policy_reaches_no_agent(by_uv, user, stage):  # noqa: F811
    before = user.reply("agents", "list")["data"]["agents"]
    assert "observe" in [agent["policy"] for agent in before]
    assert user.reply("update", "--dry-run")["data"]["steps"][0] == "Stop the layer"
    assert user.reply("update")["error"]["code"] == "approval_required"
    (desktop := Address.of(stage.rig.locations, "own")).home.mkdir(parents=True)
    with desktop.listen() as running:
        running.listen()
        assert user.reply("update", "--yes")["error"]["code"] == "busy"
    assert (user.version(), user.reply("status")["data"]["state"]) == (OLD, "enabled")

    assert user.reply("update", "--yes")["data"]["version"] == NEW

    assert user.reply("status")["data"]["state"] in ("disabled", "blocked")  # It has no display for its switch.
    assert "keyboard" in json.dumps(user.reply("policies", "list")["data"]["policies"][0])
    assert user.reply("agents", "list")["data"]["agents"] == before
    assert not user.reply("agents", "update", "watcher", "--policy", "observe", "--timeout", "0.2")["ok"]


def test_only_an_answer_at_a_terminal_goes_back(by_uv, user):
    assert user.reply("update", "--rollback")["error"]["code"] == "not_found"
    assert user.reply("update", NEW, "--yes")["data"]["version"] == NEW
    for words in (["--rollback"], [OLD]):
        assert user.run(user.program, "update", *words, "--yes", input="y\n").returncode == 3
    assert user.at_terminal("update", "--rollback", "--yes", typed_ahead="y\n", answers=["n"])[0] == 1
    assert user.version() == NEW

    status, shown = user.at_terminal("update", "--rollback", answers=["y"])
    assert (status, user.version()) == (0, OLD), shown
    assert user.run("uv", "tool", "upgrade", "--all").returncode == 0
    assert (user.reply("update", "--yes")["data"]["steps"], user.version()) == ([], OLD)

    assert user.reply("update", "--unpin", "--yes")["data"]["version"] == OLD
    assert user.reply("update", "9.9.9", "--yes")["error"]["code"] == "failed"
    assert user.reply("update", "--yes")["data"]["version"] == NEW
    assert any((user.home / ".local/share/uv/tools").rglob("optional.py"))
    assert user.reply("uninstall", "--yes")["ok"]
    assert not user.program.is_symlink()


def test_no_agent_has_the_keyboard_while_it_asks(by_uv, user, stage):  # noqa: F811
    assert user.at_terminal("update", answers=["n"])[0] == 1
    assert (user.version(), user.reply("status")["data"]["state"]) == (OLD, "disabled")


def test_one_from_a_file_never_turns_to_an_index(publisher, user):
    publisher.publish(OLD)
    (file,) = publisher.index.glob("agentic*")
    user.run("uv", "tool", "install", "--python", sys.executable, "--no-index", "--find-links", publisher.index, file)
    publisher.publish(NEW)
    assert user.reply("update", NEW, "--yes")["error"]["code"] == "unsupported"
    assert user.reply("update", "--yes")["data"]["version"] == OLD


@pytest.mark.parametrize(
    ("words", "code", "reason"),
    [
        (["--yes"], "unsupported", "a source checkout"),
        (["1.0; true"], "invalid", "not a version"),
        (["1.0.0", "--rollback"], "invalid", "not both"),
        (["--pin", "--unpin"], "invalid", "cannot go with"),
    ],
)
def test_refusals(user, words, code, reason):
    error = json.loads(run_cli(user.environ, "update", *words, "--json").stdout)["error"]
    assert (error["code"], reason in error["message"]) == (code, True)


# For an update, a version with a pin, and removal: what the manager is told to change. None is `unsupported`.
CALLS = {
    "apt": (
        ["apt-get update", f"apt-get install --yes --no-remove --only-upgrade {NAME}"],
        [
            "apt-get update",
            f"apt-get install --yes --no-remove --allow-downgrades {NAME}={NEW}",
            f"apt-mark hold {NAME}",
        ],
        [f"dpkg --remove --force-hold {NAME}"],
    ),
    "dnf": (
        [f"dnf --assumeyes --refresh upgrade {NAME}"],
        [f"dnf --assumeyes --refresh install {NAME}-{NEW}", f"dnf versionlock add {NAME}"],
        [f"rpm --erase {NAME}"],
    ),
    "pacman": ([f"pacman --sync --needed --noconfirm {NAME}"], None, [f"pacman --remove --noconfirm {NAME}"]),
    "w3bs": (
        [f"w3bs update --yes w3bs.org/{NAME}"],
        [f"w3bs update --version {NEW} --yes w3bs.org/{NAME}", f"w3bs pin --yes w3bs.org/{NAME}"],
        [f"w3bs remove --yes w3bs.org/{NAME}"],
    ),
    "macos-app": (None, None, []),
}
_STAND_IN = '#!/bin/sh\ncase "$*" in showhold|*list|--query*) ;; *) echo "${0##*/} $*" >>"$HOME/calls" ;; esac\n'


def test_each_package_goes_through_its_manager(folder, user):
    prefix, calls = folder / "prefix", user.home / "calls"
    venv.create(prefix, symlinks=True)
    wheel(folder, "agentic_desktop_layer", OLD, layer_files(OLD))
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(next(prefix.glob("lib/*/site-packages")))
    user.program.parent.mkdir(parents=True)
    programs = {
        user.tools / name: _STAND_IN for name in ("apt-get", "apt-mark", "dpkg", "dnf", "rpm", "pacman", "w3bs")
    }
    programs[user.tools / "sudo"] = '#!/bin/sh\nexec "$@"\n'
    programs[user.program] = f'#!/bin/sh\nexec {prefix}/bin/python -m agentic_desktop "$@"\n'
    for path, text in programs.items():
        path.write_text(text)
        path.chmod(0o755)

    def called(*words):
        calls.write_text("")
        reply = user.reply(*words, "--yes")
        assert reply["ok"] or (reply["error"]["code"], calls.read_text()) == ("unsupported", "")
        return calls.read_text().splitlines() if reply["ok"] else None

    for manager, expected in CALLS.items():
        (prefix / "installed-by").write_text(f"{manager}\n")
        assert (called("update"), called("update", NEW, "--pin"), called("uninstall")) == expected
