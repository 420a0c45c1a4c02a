"""`quickstart` on the in-memory desktop, which has no `setup`. tests/logins runs the whole of it."""

import json
import sys

import pytest

from agentic_desktop.clients.cli import main, quickstart
from agentic_desktop.conformance.stage import TIMEOUT
from agentic_desktop.model.errors import Code, DesktopError
from support.rigs.session import EXECUTABLE


class User:
    def __init__(self, stage, home, monkeypatch, capsys):
        self.stage, self.home, self._monkeypatch, self._capsys = stage, home, monkeypatch, capsys
        self.set_up = lambda: {"ready": True, "steps": []}
        for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "DISPLAY", "WAYLAND_DISPLAY"):
            monkeypatch.delenv(name, raising=False)
        for name, value in (stage.rig.environ | {"HOME": str(home), "PATH": str(home)}).items():
            monkeypatch.setenv(name, value)
        run = quickstart._run
        monkeypatch.setattr(quickstart, "_run", lambda *words: self.set_up() if words[0] == "setup" else run(*words))
        stage.agent.disable()

    def install(self, program):
        (self.home / program).touch(mode=0o755)

    def quickstart(self, *words, answers=()):
        """Its exit status, and what it printed."""
        self._monkeypatch.setattr(sys, "argv", [EXECUTABLE, "quickstart", *words])
        self._monkeypatch.setattr(main, "collect_garbage_rarely", lambda: None)
        self._monkeypatch.setattr(main.gc, "freeze", lambda: None)
        running = self.stage.meanwhile(main.main)
        for allow in answers:
            self.stage.human.answer(allow=allow)
        return running.result(TIMEOUT), "".join(self._capsys.readouterr())

    def agents(self):
        return {agent.name: agent for agent in self.stage.agent.agents.list().agents}


@pytest.fixture
def user(stage, tmp_path, monkeypatch, capsys):
    return User(stage, tmp_path, monkeypatch, capsys)


def test_it_adds_the_clients_that_the_user_allows_and_a_second_run_changes_nothing(user, stage):
    user.install("claude")
    (user.home / ".codex").mkdir()
    (user.home / ".codex/config.toml").write_text("# Mine.\n")

    status, printed = user.quickstart(answers=[True, False, True])

    assert (status, stage.state(), "Start `claude`" in printed) == (0, "enabled", True)
    assert "codex: You chose Deny" in printed
    added = user.agents()
    assert (added["claude-code"].other_apps, "launch" in added["claude-code"].permissions) == ("ask", True)
    assert ({"codex", "opencode"} & set(added), (user.home / ".codex/config.toml").read_text()) == (set(), "# Mine.\n")
    settings, token = user.home / ".claude.json", stage.rig.locations.token("claude-code")
    assert json.loads(settings.read_text())["mcpServers"]["desktop"]["command"] == EXECUTABLE
    before = settings.read_text(), token.read_text()

    status, printed = user.quickstart("Claude-Code", "--policy", "observe", "--json")

    assert (status, [agent["result"] for agent in json.loads(printed)["data"]["agents"]]) == (0, ["kept"])
    assert (user.agents(), (settings.read_text(), token.read_text())) == (added, before)


def test_without_a_client_it_says_what_to_do_and_enables_nothing(user, stage):
    for name in user.agents():
        stage.agent.agents.revoke(name)
    status, printed = user.quickstart()
    assert (status, stage.state()) == (1, "disabled")
    assert "Found none of Claude Code, Codex and OpenCode.\nInstall one" in printed


def test_each_denial_leaves_access_off_and_says_how_to_go_on(user, stage):
    status, printed = user.quickstart("cursor", answers=[False])
    assert (status, stage.state(), "cursor" in user.agents()) == (4, "disabled", False)
    assert "To be asked once more, run `w3bs-desktop quickstart` again." in printed

    status, printed = user.quickstart("cursor", "--policy", "observe", answers=[True, False])
    assert (status, stage.state(), user.agents()["cursor"].policy) == (4, "disabled", "observe")
    assert '"mcpServers"' in printed
    assert "run `w3bs-desktop enable`" in printed


def test_a_revoked_agent_stays_revoked_and_a_broken_file_stays_as_it_is(user, stage):
    stage.allowed(lambda: stage.agent.agents.add("codex"))
    stage.agent.agents.revoke("codex")
    (user.home / ".claude.json").write_text("{oops")

    status, printed = user.quickstart("claude-code", "codex", "--json")

    broken, revoked = json.loads(printed)["error"]["details"]["agents"]
    assert (status, broken["result"], "line 1" in broken["reason"], revoked["result"]) == (
        1,
        "failed",
        True,
        "inactive",
    )
    assert (stage.state(), user.agents()["codex"].revoked) == ("disabled", True)
    assert (user.home / ".claude.json").read_text() == "{oops"


def test_a_failed_setup_ends_it_with_the_cause(user):
    def fail():
        raise DesktopError(Code.UNSUPPORTED, "Libraries: Some are missing.", "Then run `w3bs-desktop setup` again.")

    user.set_up = fail
    status, printed = user.quickstart("codex")
    assert (status, "codex" in user.agents()) == (1, False)
    assert "Some are missing.\nThen run `w3bs-desktop quickstart` again." in printed
