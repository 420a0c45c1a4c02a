"""A new user, by the window or by `quickstart`, to a first verified task. The extension's login is behind them."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

from agentic_desktop.conformance.stage import until
from agentic_desktop.model.locations import Locations
from agentic_desktop.platforms.linux.freedesktop import own_entries
from support.mcp_client import mcp_agent
from support.rigs.session import run_cli
from support.window import Window


def test_the_window_leads_to_a_first_verified_task(unprepared):
    rig, window = unprepared, Window(unprepared)
    shutil.rmtree(Locations.of(rig.environ).data, ignore_errors=True)
    own_entries.launcher_entry().unlink(missing_ok=True)
    rig.cli("start", "--show")
    try:
        window.says("Agents see nothing")
        window.press("Turn on the desktop's accessibility setting")
        window.press("Set up")
        window.says("Set up this desktop: done")
        window.press("Add")
        window.allow()
        window.says("Add an agent: done")
        window.press("Enable agent access…")
        window.allow()
        rig.consent()
        window.says("Enable agent access: done")
        window.press("Run a practice task")
        window.says("operate practice from now on?")
        window.allow()
        window.says("agents configure claude-code")
        (call,) = rig.cli("audit", "list", "--match", "element set")["data"]["entries"]
        assert (call["agent"], call["outcome"]) == ("claude-code", "verified")
        until(lambda: not rig.titled("Practice window"), "the practice to end")
        (agent,) = rig.cli("agents", "list")["data"]["agents"]
        assert (agent["policy"], agent.get("levels", {})) == ("restricted", {})
    finally:
        rig.close()
    shutil.rmtree(Locations.of(rig.environ).data)


def test_quickstart_leads_to_a_first_call_through_mcp(unprepared, tmp_path):
    rig, data = unprepared, Locations.of(unprepared.environ).data
    shutil.rmtree(data, ignore_errors=True)
    (tmp_path / "claude").touch(mode=0o755)
    environ = rig.environ | {"PATH": f"{rig.environ['PATH']}:{tmp_path}", "CLAUDE_CONFIG_DIR": str(tmp_path)}
    try:
        with ThreadPoolExecutor() as threads:
            running = threads.submit(run_cli, environ, "quickstart", "--yes")
            rig.human.answer(allow=True)
            rig.human.answer(allow=True)
            rig.consent()
            assert running.result().returncode == 0, running.result().stderr
        assert json.loads((tmp_path / ".claude.json").read_text())["mcpServers"]["desktop"]["args"][-1] == "claude-code"
        with mcp_agent(rig.environ, "claude-code") as call:
            assert str(rig.sizes[0][0]) in call("list", "displays")
    finally:
        rig.close()
    shutil.rmtree(data)
