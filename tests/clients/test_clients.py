"""Each client is set up by `agents add` alone, and judged by what reaches its model and the desktop."""

import base64
import io
import json
import re
import signal

import pytest
from PIL import Image

from agentic_desktop.conformance.stage import LONG_TEXT, until
from support import agent_clients, samples
from support.agent_clients import TURN_TIMEOUT, complete, turn
from support.rigs.session import run_cli

TEXT = "Grüße, 你好 😀\nfrom an agent"
CLIENTS = [agent_clients.ClaudeCode, agent_clients.Codex, agent_clients.OpenCode]


@pytest.fixture(params=CLIENTS)
def client(request, stage, tmp_path):
    made = request.param()
    made.environ = stage.rig.environ | {"HOME": str(tmp_path)}
    settings = tmp_path / made.file
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(made.own_settings)
    words = "agents", "add", made.agent, "--policy", "desktop", "--pre-allow", "--json"
    made.connected = stage.allowed(lambda: run_cli(made.environ, *words)).stdout
    stage.rig.fixture.command("reset")
    yield made
    assert run_cli(made.environ, "agents", "remove", made.agent).returncode == 0
    assert "w3bs-desktop" not in settings.read_text()
    assert not list(tmp_path.rglob("agentic-desktop/SKILL.md"))
    if made.agent != "claude-code":  # Which keeps its own state there.
        assert settings.read_text().startswith(made.own_settings)


def typing(stage):
    return "keyboard", {"action": "type", "window": stage.window, "text": LONG_TEXT, "via": "keys", "focus": True}


def assert_typing_was_cancelled(stage, client):
    def outcome():
        return stage.agent.audit.list(of=client.agent, match="keyboard type").entries[0].outcome

    until(lambda: outcome() != "started", "the call's end")
    assert (outcome(), 0 < len(stage.report().notes) < len(LONG_TEXT)) == ("cancelled", True)
    stage.assert_pressed()


@pytest.mark.parametrize("client", [*CLIENTS, agent_clients.CodexWithPlainTools], indirect=True)
def test_it_sees_the_screen_saves_a_file_and_is_refused_after_disable(stage, client, tmp_path):
    document = tmp_path / "saved.txt"

    def script():
        shot = yield "screen", {"action": "capture"}
        picture = Image.open(io.BytesIO(base64.b64decode(shot["images"][0])))
        assert f"{picture.width}x{picture.height} pixels" in shot["text"]

        editor = re.search(r"in window (\w+)", (yield "apps", {"action": "launch", "app": "mousepad"})["text"])[1]
        inserted = yield "text", {"action": "insert", "ref": "textbox", "window": editor, "text": TEXT}
        assert "Verified." in inserted["text"]
        yield "menu", {"action": "choose", "path": "File > Save As", "window": editor}
        name = {"operation": "element set", "ref": 'textbox "Name"', "value": str(document)}
        save = {"operation": "element click", "ref": 'button "Save"'}
        assert "All 2 steps" in (yield "batch", {"window": "title:Save As", "steps": [name, save]})["text"]
        assert until(lambda: document.exists() and document.read_text(encoding="utf-8"), "the file") == TEXT
        yield "apps", {"action": "close", "app": "mousepad", "force": True}

        stage.agent.disable()
        assert re.search(r"disabled: .*hint: .*user", (yield "screen", {"action": "capture"})["text"], re.DOTALL)

    with samples.ending_new_applications(stage.agent):
        prompt = json.dumps(complete(client, script()).first_request)
    has_skill = "agentic-desktop/SKILL.md" in prompt
    assert has_skill == (client.agent != "claude-code")  # Its skill is in the plug-in.


def test_a_call_that_the_client_cancels_stops_typing(stage, client):
    def script():
        assert "time" in (yield typing(stage))["text"].lower()
        assert_typing_was_cancelled(stage, client)

    complete(client, script(), call_seconds=10 if client.agent == "opencode" else 2)  # Its limit is the start's too.


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["interrupted", "killed"])
def test_quitting_the_client_stops_typing(stage, client, ending):
    def script():
        yield typing(stage)

    with turn(client, script()) as (_, process):
        until(lambda: stage.report().notes or process.poll() is not None, "the first keys", TURN_TIMEOUT)
        process.send_signal(ending)
        assert_typing_was_cancelled(stage, client)
