"""`agents add` and `remove` with a client's settings. The real clients are in tests/logins."""

import json
import os
import pty
import subprocess

import pytest

from agentic_desktop.conformance.stage import TIMEOUT
from support.rigs.session import EXECUTABLE, run_cli


@pytest.fixture
def environ(stage, tmp_path):
    return {**stage.rig.environ, "HOME": str(tmp_path)}


def names(stage):
    return [agent.name for agent in stage.agent.agents.list().agents]


def test_nothing_is_written_until_the_human_allows_it(stage, environ, tmp_path):
    assert "Would set mcpServers.desktop" in run_cli(environ, "agents", "add", "claude-code", "--dry-run").stdout
    asking = stage.meanwhile(lambda: run_cli(environ, "agents", "add", "claude-code"))
    stage.human.answer(allow=False)
    assert (asking.result(TIMEOUT).returncode, list(tmp_path.iterdir())) == (4, [])

    added = stage.allowed(lambda: run_cli(environ, "agents", "add", "Claude-Code"))
    assert "--pre-allow" in added.stdout
    entry = json.loads((tmp_path / ".claude.json").read_text())["mcpServers"]["desktop"]
    assert (entry["command"], entry["args"][-1], "claude-code" in names(stage)) == (EXECUTABLE, "claude-code", True)

    assert "Would remove" in run_cli(environ, "agents", "remove", "claude-code", "--dry-run").stdout
    assert "Removed mcpServers.desktop" in run_cli(environ, "agents", "remove", "claude-code").stdout
    assert (list(tmp_path.iterdir()), "claude-code" in names(stage)) == ([], False)


def test_a_terminal_is_offered_to_pre_allow(environ, tmp_path):
    ours, theirs = pty.openpty()
    os.write(ours, b"y\n")
    subprocess.run([EXECUTABLE, "agents", "configure", "codex"], env=environ, stdin=theirs, stdout=theirs, check=True)
    assert b"without asking each time? [y/N]" in os.read(ours, 4096)
    assert 'default_tools_approval_mode = "approve"' in (tmp_path / ".codex/config.toml").read_text()
    os.close(ours)
    os.close(theirs)


def test_a_broken_file_stops_adding_but_not_removing(stage, environ, tmp_path):
    (tmp_path / ".claude.json").write_text("{oops")
    refused = run_cli(environ, "agents", "add", "claude-code")
    assert (refused.returncode, "line 1" in refused.stderr, "claude-code" in names(stage)) == (2, True, False)
    stage.allowed(lambda: run_cli(environ, "agents", "add", "claude-code", "--no-configure"))
    assert "The agent is removed, but" in run_cli(environ, "agents", "remove", "claude-code").stderr
    assert ((tmp_path / ".claude.json").read_text(), "claude-code" in names(stage)) == ("{oops", False)


@pytest.mark.parametrize(("name", "key"), [("cursor", "mcpServers"), ("vscode", "servers"), ("other", "mcpServers")])
def test_other_clients_get_a_snippet(stage, environ, tmp_path, name, key):
    printed = stage.allowed(lambda: run_cli(environ, "agents", "add", name)).stdout
    assert json.loads(printed[printed.index("{") :])[key]["desktop"]["args"][-1] == name
    assert list(tmp_path.iterdir()) == []


def test_the_skill_comes_and_goes_with_the_agent_even_if_the_settings_break(stage, environ, tmp_path):
    file = tmp_path / ".codex/skills/agentic-desktop/SKILL.md"
    assert f"Would write the skill to {file}" in run_cli(environ, "agents", "add", "codex", "--dry-run").stdout
    assert list(tmp_path.iterdir()) == []
    stage.allowed(lambda: run_cli(environ, "agents", "add", "codex"))
    assert file.read_text(encoding="utf-8").startswith(run_cli(environ, "skills").stdout)
    (tmp_path / ".codex/config.toml").write_text("[damaged")
    assert "The agent is removed, but" in run_cli(environ, "agents", "remove", "codex").stderr
    assert not file.parent.exists()


def test_a_plug_in_has_the_tools_unless_the_clients_own_settings_give_them(environ, tmp_path):
    def has_tools():
        request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize"})
        served = run_cli(environ, "mcp", "serve", "--agent", "claude-code", "--unless-configured", stdin=request)
        about = json.loads(served.stdout)["result"]
        assert ("instructions" in about) == ("tools" in about["capabilities"])
        return "instructions" in about

    assert has_tools()
    run_cli(environ, "agents", "configure", "claude-code")
    assert not has_tools()
    settings = tmp_path / ".claude.json"
    for useless in (settings.read_text().replace(EXECUTABLE, "/gone/w3bs-desktop"), "{oops"):
        settings.write_text(useless)
        assert has_tools()
