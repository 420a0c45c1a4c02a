"""What needs no sandbox. The rest is in tests/own_desktop, on real desktops."""

import pytest
from msgspec.structs import replace

from agentic_desktop.broker.access import own_desktops
from agentic_desktop.clients.connection import Connection
from agentic_desktop.clients.mcp.listing import ToolList
from agentic_desktop.model.errors import Code, DesktopError


@pytest.fixture
def agent(stage):
    stage.allowed(lambda: stage.agent.agents.add("own", "own-desktop"))
    return stage.client("own")


def refusal(agent):
    with pytest.raises(DesktopError) as caught:
        agent.keyboard.press(key="a")
    return caught.value


def test_a_model_is_told_that_the_desktop_is_its_own(stage, agent):
    def told(name):
        return any("desktop of your own" in tool["description"] for tool in ToolList(Connection(environ, name)).tools())

    environ = stage.rig.environ
    assert (told("own"), told("first")) == (True, False)


def test_t14_on_a_system_that_has_none_it_never_gets_the_users(stage, agent, monkeypatch):
    monkeypatch.setattr(own_desktops, "FACTS", replace(own_desktops.FACTS, why_no_own_desktop="Not here."))
    error = refusal(agent)
    assert (error.code, error.message) == (Code.UNSUPPORTED, "Not here.")
    stage.assert_untouched()


def test_t14_where_it_cannot_be_confined_it_says_why(stage, agent, monkeypatch, tmp_path):
    for name in ("bwrap", "Xvfb", "xfwm4", "dbus-daemon", "file"):
        (tmp_path / name).write_text("#!/bin/sh\necho 'No permissions to create a new namespace' >&2; exit 1")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    error = refusal(agent)
    assert (error.code, "No permissions to create" in error.message) == (Code.UNSUPPORTED, True)
    stage.assert_untouched()
