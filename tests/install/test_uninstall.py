"""`uninstall`, judged by every file of a home before `setup` and afterwards."""

import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from agentic_desktop.conformance.stage import until
from support.rigs.reference import ReferenceRig
from support.rigs.session import EXECUTABLE

THEIRS = {
    ".claude.json": '{\n  "mcpServers": {\n    "other": {"command": "other"}\n  }\n}\n',
    ".claude/settings.json": '{\n  "permissions": {\n    "allow": ["Read"]\n  }\n}\n',
    ".codex/config.toml": '# Mine\nmodel = "any"\n',
    ".codex/skills/mine/SKILL.md": "Mine",
    ".config/opencode/skills/agentic-desktop/SKILL.md": "Mine, with the name of ours",
    ".config/autostart/other.desktop": "[Desktop Entry]\n",
    ".config/w3bs/desktop/settings": "The namesake's",
    ".local/share/applications/org.w3bs.Desktop.desktop": "[Desktop Entry]\n",
    "layer/data/diary.log": "In a folder that the layer was given",
}
AGENTS = ("claude-code", "codex", "opencode")


@pytest.fixture
def before(folder, user):
    """The home's files, before the layer is set up and granted three agents. It is left running."""
    for name, text in THEIRS.items():
        (user.home / name).parent.mkdir(parents=True, exist_ok=True)
        (user.home / name).write_text(text)
    user.program, files = Path(EXECUTABLE), user.files()
    session = "env", f"XDG_RUNTIME_DIR={folder}", "GSETTINGS_BACKEND=memory", "dbus-run-session", "env", "DISPLAY=:none"
    subprocess.run([*session, EXECUTABLE, "setup", "--autostart"], env=user.environ, stdin=subprocess.DEVNULL)
    with closing(ReferenceRig(user.home / "layer")) as rig:
        rig.start_layer()
        for agent in AGENTS:
            with subprocess.Popen([EXECUTABLE, "agents", "add", agent, "--pre-allow"], env=user.environ):
                rig.human.answer(allow=True)
    assert user.reply("start")["ok"]
    changed = " ".join(name for name, content in user.files().items() if files.get(name) != content)
    assert all(part in changed for part in ("autostart", "applications", "icons", "tokens", ".codex", "opencode.json"))
    assert ".codex/skills/agentic-desktop/SKILL.md" in changed
    return files


def _rows(user, table):
    with closing(sqlite3.connect(user.home / "layer/data/store.sqlite3")) as store:
        return store.execute(f"SELECT * FROM {table}").fetchall()


def _has_ended(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def test_the_home_is_as_it_was_and_nothing_runs(folder, user, before):
    assert "Delete every grant and policy" in user.reply("uninstall", "--dry-run")["data"]["steps"]
    assert user.reply("uninstall")["error"]["code"] == "approval_required"
    assert len(user.reply("agents", "list")["data"]["agents"]) == len(AGENTS)
    for name in ("history/1", "damaged-20270101-120000-store.sqlite3-wal"):
        (kept := user.home / "layer/data" / name).parent.mkdir(exist_ok=True)
        kept.touch()
    broker = psutil.Process(user.reply("status")["data"]["pid"])
    serving, environ = [EXECUTABLE, "http", "serve", "--port", "0"], user.environ | {"PYTHONUNBUFFERED": "1"}
    ours = subprocess.Popen(serving, env=environ, stdout=subprocess.PIPE)
    another = subprocess.Popen(serving, env=environ | {"W3BS_DESKTOP_HOME": str(folder)}, stdout=subprocess.PIPE)
    try:
        assert all(b"Serving" in server.stdout.readline() for server in (ours, another))

        status, shown = user.at_terminal("uninstall", answers=["y", "y"])

        assert (status, "Delete the checkout" in shown) == (0, True), shown
        assert user.files() == before
        assert (_has_ended(broker), ours.poll() is not None, another.poll()) == (True, True, None)
    finally:
        for server in (ours, another):
            server.kill()
            server.communicate()


def test_yes_keeps_the_records_and_a_secret_that_stays_keeps_its_account(user, before):
    account = {"name": "work", "provider": "standard", "address": "me@example.org", "access": [], "key": "work/1"}
    with closing(sqlite3.connect(user.home / "layer/data/store.sqlite3", isolation_level=None)) as store:
        store.execute("INSERT INTO accounts VALUES ('work', ?)", [json.dumps(account)])
    (user.home / ".codex/config.toml").write_text("[damaged")
    until(lambda: _rows(user, "audit"), "a record")

    assert user.reply("uninstall", "--yes", "--disconnect-accounts")["error"]["code"] == "approval_required"
    status, shown = user.at_terminal("uninstall", "--yes", "--disconnect-accounts", answers=["y"])

    assert (status, "Disconnect work: No keyring" in shown) == (1, True), shown
    assert (_rows(user, "agents"), len(_rows(user, "accounts")), bool(_rows(user, "audit"))) == ([], 1, True)
    assert {Path(name).name for name in user.files().keys() - before.keys()} == {"store.sqlite3", "none.log"}
    notes = " ".join(user.reply("uninstall", "--yes")["data"]["notes"])
    assert all(
        said in notes for said in ("config.toml cannot be parsed", "accounts stay", "logs and the settings stay")
    )


@pytest.mark.usefixtures("before")
def test_only_the_humans_answer_deletes_sign_ins_and_policies(user):
    (cookies := user.home / "layer/data/browser/codex/Default/Cookies").parent.mkdir(parents=True)
    cookies.write_text("signed in")
    with closing(sqlite3.connect(user.home / "layer/data/store.sqlite3", isolation_level=None)) as store:
        store.execute("INSERT INTO policies VALUES ('mine', ?)", [json.dumps({"id": "mine", "permissions": []})])

    assert "with their sign-ins" in " ".join(user.reply("uninstall", "--yes")["data"]["notes"])
    assert (cookies.exists(), len(_rows(user, "policies")), _rows(user, "agents")) == (True, 1, [])
    assert user.at_terminal("uninstall", answers=["y", "n"])[0] == 0
    assert (cookies.exists(), _rows(user, "policies")) == (False, [])
