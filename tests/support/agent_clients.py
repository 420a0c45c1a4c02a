"""The pinned clients of `lab add-clients`, each pointed at a scripted model with a dummy key."""

import json
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from support.scripted_model import scripted_model

INSTALLED = Path("/usr/local/clients/node_modules")
TURN_TIMEOUT = 120


def tool_use(name):
    return lambda call, tool, arguments: {"type": "tool_use", "id": call, "name": name + tool, "input": arguments}


class ClaudeCode:
    agent, file = "claude-code", ".claude.json"
    own_settings = '{\n  "hasCompletedOnboarding": true\n}\n'
    spell = staticmethod(tool_use("mcp__desktop__"))
    options = ()

    def launch(self, url, call_seconds):
        variables = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy"}
        variables |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        variables |= {"MCP_TOOL_TIMEOUT": str(call_seconds * 1000)} if call_seconds else {}
        return [*INSTALLED.glob("@anthropic-ai/*/claude"), *self.options, "--print", "Go."], variables


class Codex:
    """Its own models call tools from JavaScript."""

    agent, file = "codex", ".codex/config.toml"
    own_settings = '# Mine.\nmodel_provider = "scripted"\n'
    settings = ()

    def spell(self, call, tool, arguments):
        script = (
            '// @exec: {"yield_time_ms": 120000}\n'
            f"const result = await tools.mcp__desktop__{tool}({json.dumps(arguments)});\n"
            "result.content.forEach(part => part.text ? text(part.text) : image(part));"
        )
        return {"type": "custom_tool_call", "call_id": call, "name": "exec", "input": script}

    def launch(self, url, call_seconds):
        settings = [f'model_providers.scripted={{name="scripted", base_url="{url}/v1", env_key="KEY"}}', *self.settings]
        settings += [f"mcp_servers.desktop.tool_timeout_sec={call_seconds}"] * bool(call_seconds)
        options = [word for setting in settings for word in ("--config", setting)]
        program = INSTALLED.glob("@openai/codex/vendor/*/bin/codex")
        return [*program, "exec", "--skip-git-repo-check", *options, "Go."], {"KEY": "dummy"}


class CodexWithPlainTools(Codex):
    """As for a model that it does not know."""

    settings = ('model="scripted"',)

    def spell(self, call, tool, arguments):
        place = {"namespace": "mcp__desktop", "name": tool}
        return {"type": "function_call", "call_id": call, **place, "arguments": json.dumps(arguments)}


class OpenCode:
    agent, file = "opencode", ".config/opencode/opencode.jsonc"
    own_settings = '{\n  "$schema": "https://opencode.ai/config.json",\n  // Mine.\n  "permission": {"*": "ask"},\n}\n'
    spell = staticmethod(tool_use("desktop_"))

    def launch(self, url, call_seconds):
        seeing = {"modalities": {"input": ["text", "image"], "output": ["text"]}}
        provider = {"options": {"baseURL": f"{url}/v1", "apiKey": "dummy"}, "models": {"scripted": seeing}}
        settings = {"model": "anthropic/scripted", "provider": {"anthropic": provider}}
        if call_seconds:
            entry = json.loads(self.connected)["data"]["client"]["changes"][0]["value"]
            settings["mcp"] = {"desktop": entry | {"timeout": call_seconds * 1000}}
        variables = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1"}
        variables |= {"OPENCODE_CONFIG_CONTENT": json.dumps(settings)}
        return [*INSTALLED.glob("opencode-*/bin/opencode"), "run", "Go."], variables


@contextmanager
def turn(client, script, call_seconds=None):
    with scripted_model(script, client.spell) as model:
        command, variables = client.launch(model.url, call_seconds)
        process = psutil.Popen(
            command, env=client.environ | variables, cwd=client.environ["HOME"], stdin=subprocess.DEVNULL
        )
        try:
            yield model, process
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait()


def complete(client, script, call_seconds=None):
    with turn(client, script, call_seconds) as (model, process):
        assert process.wait(TURN_TIMEOUT) == 0
    if model.failure:
        raise model.failure
    assert model.finished
    return model
