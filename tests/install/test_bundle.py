"""The bundle for Claude Desktop, started as its manifest says, with the PATH of an application."""

import asyncio
import json
import shutil
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from mcp import StdioServerParameters
from mcp.client.client import Client

from support.mcp_client import error_of, text_of
from support.rigs.reference import ReferenceRig
from support.rigs.session import EXECUTABLE


@pytest.fixture
def connect(folder, user, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "packaging")
    from builder.mcp import bundle

    with zipfile.ZipFile(bundle(folder / "layer.mcpb")) as files:
        files.extractall(unpacked := folder / "Claude Extensions")
    config = json.loads((unpacked / "manifest.json").read_text())["server"]["mcp_config"]

    def connect(program=""):
        arguments = [word.replace("${__dirname}", str(unpacked)) for word in config["args"]]
        settings = {name: value.replace("${user_config.program}", program) for name, value in config["env"].items()}
        environ = user.environ | {"PATH": "/usr/bin:/bin"} | settings
        return Client(StdioServerParameters(command=shutil.which(config["command"]), args=arguments, env=environ))

    return connect


def status_error(client):
    async def session():
        async with client:
            assert [tool.name for tool in (await client.list_tools()).tools] == ["status"]
            return await error_of(client, "status")

    return asyncio.run(session())


def test_without_the_layer_it_says_what_to_do(connect, folder):
    assert "is not installed" in status_error(connect())
    assert f"{folder} is not a program" in status_error(connect(str(folder)))
    (broken := folder / "w3bs-desktop").write_text("#!/gone/python\n")
    broken.chmod(0o755)
    assert "cannot be run" in status_error(connect(str(broken)))


@pytest.mark.parametrize("is_chosen", [False, True], ids=["found", "chosen"])
def test_it_names_each_missing_step_and_takes_none_itself(connect, user, is_chosen):
    if not is_chosen:
        user.program.parent.mkdir(parents=True)
        user.program.symlink_to(EXECUTABLE)

    async def allowed(rig, *words):
        asking = asyncio.to_thread(user.run, EXECUTABLE, *words)
        return (await asyncio.gather(asking, asyncio.to_thread(rig.human.answer, allow=True)))[0].stdout

    async def session(rig):
        async with connect(EXECUTABLE if is_chosen else "") as client:
            assert "`w3bs-desktop start`" in await error_of(client, "list", action="windows")
            await asyncio.to_thread(rig.start_layer)
            assert "agents add claude-desktop --policy" in await error_of(client, "list", action="windows")
            assert ".mcpb" in await allowed(rig, "agents", "add", "claude-desktop", "--policy", "desktop")
            assert (await error_of(client, "list", action="windows")).startswith("disabled")
            await allowed(rig, "enable")
            assert "pixels" in await text_of(client, "screen", action="capture")

    with closing(ReferenceRig(user.home / "layer")) as rig:
        asyncio.run(session(rig))
