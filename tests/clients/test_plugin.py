"""Claude Code's plug-in, installed from the checkout before the agent is added."""

import json
import os
import subprocess
from pathlib import Path

import playwright
import pytest

from support import agent_clients
from support.agent_clients import complete
from support.rigs.session import run_cli

CHECKOUT = Path(__file__).parents[2]
PLUGIN = "mcp__plugin_agentic-desktop_desktop"


@pytest.fixture
def client(stage, tmp_path):
    made = agent_clients.ClaudeCode()
    made.environ = stage.rig.environ | {"HOME": str(tmp_path)}
    (tmp_path / made.file).write_text(made.own_settings)
    (tmp_path / ".claude").mkdir()
    (tmp_path / ".claude/settings.json").write_text(json.dumps({"permissions": {"allow": [PLUGIN, "Skill"]}}))
    made.spell = agent_clients.tool_use("")
    return made


def manage(client, *words):
    (program, *_), variables = client.launch("", None)
    options = {"env": client.environ | variables, "cwd": client.environ["HOME"], "stdin": subprocess.DEVNULL}
    subprocess.run([program, "plugin", *words], check=True, **options)


def screen_tools(model):
    return [tool["name"] for tool in model.first_request["tools"] if tool["name"].endswith("__screen")]


def test_the_plugin_grants_nothing_and_gives_way_to_agents_add(stage, client):
    def first():
        assert "agents add claude-code --policy" in (yield f"{PLUGIN}__screen", {"action": "capture"})["text"]
        words = "agents", "add", "claude-code", "--policy", "desktop", "--pre-allow"
        stage.allowed(lambda: run_cli(client.environ, *words))
        assert (yield f"{PLUGIN}__screen", {"action": "capture"})["images"]

    def second():
        assert (yield "mcp__desktop__screen", {"action": "capture"})["images"]

    manage(client, "validate", "--strict", CHECKOUT)
    manage(client, "validate", "--strict", CHECKOUT / "src/agentic_desktop/clients/plugin")
    manage(client, "install", "agentic-desktop", "--marketplace", CHECKOUT)
    try:
        assert screen_tools(complete(client, first())) == [f"{PLUGIN}__screen"]
        model = complete(client, second())
    finally:
        run_cli(client.environ, "agents", "remove", "claude-code")
    prompt = json.dumps(model.first_request)
    assert (screen_tools(model), PLUGIN in prompt, "failed to connect" in prompt) == (["mcp__desktop__screen"], 0, 0)
    assert prompt.count("These tools operate the user's real desktop") == 1


def test_without_the_layer_its_skill_says_what_to_do(client):
    def script():
        yield "Skill", {"skill": "agentic-desktop:agentic-desktop"}

    client.environ["PATH"] = "/usr/bin"
    manage(client, "install", "agentic-desktop", "--marketplace", CHECKOUT)
    model = complete(client, script())
    assert screen_tools(model) == []
    assert "Installs the layer from" in json.dumps(model.requests[-1][1])


def test_claude_code_loads_the_bundle_for_claude_desktop(stage, client, tmp_path, monkeypatch):
    """Claude Desktop does not run here, but a plug-in can hold a bundle."""

    def script():
        yield "ToolSearch", {"query": "desktop screen"}  # Which waits for the server.
        assert "agents add claude-desktop" in (yield screen, {"action": "capture"})["text"]
        stage.allowed(lambda: run_cli(client.environ, "agents", "add", "claude-desktop", "--policy", "desktop"))
        assert (yield screen, {"action": "capture"})["images"]

    monkeypatch.syspath_prepend(CHECKOUT / "packaging")
    from builder.mcp import bundle

    server = "mcp__plugin_holder_agentic-desktop-layer"
    screen, holder = f"{server}__screen", tmp_path / "holder"
    (holder / ".claude-plugin").mkdir(parents=True)
    (holder / ".claude-plugin/plugin.json").write_text(json.dumps({"name": "holder", "mcpServers": "./layer.mcpb"}))
    bundle(holder / "layer.mcpb")
    client.options = f"--plugin-dir={holder}", f"--allowedTools={server}"
    client.environ["PATH"] += f"{os.pathsep}{Path(playwright.__file__).with_name('driver')}"  # The lab's only Node.js.
    try:
        complete(client, script())
    finally:
        run_cli(client.environ, "agents", "remove", "claude-desktop")
