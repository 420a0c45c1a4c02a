"""What a program on an agent's own desktop can reach. Each case runs it as the agent would, by `apps run`."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from agentic_desktop.conformance.stage import refused, until
from agentic_desktop.model.errors import Code
from agentic_desktop.model.locations import OWN_HOME, Locations
from support.own_desktop import output

_GET = "import sys, urllib.request; print(urllib.request.urlopen(sys.argv[1], timeout=5).read().decode())"


@pytest.fixture
def site():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b"<title>Site</title>welcome")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.2", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.2:{server.server_port}"
        server.shutdown()


def test_t14_it_has_its_home_and_its_folders_and_nothing_else_of_the_users(users, new_agent, tmp_path):
    (granted := tmp_path / "granted").mkdir()
    (granted / "deep/.git").mkdir(parents=True)
    for secret in (tmp_path / "beside", granted / ".env", granted / "deep/.git/config"):
        secret.write_text("secret")
    (granted / "link").symlink_to(tmp_path / "beside")
    (granted / ".opened").mkdir()
    agent, own = new_agent("confined", allow="run", folders=[str(granted), str(granted / ".opened")])
    locations = Locations.of(users.rig.environ)
    with socket.socket(socket.AF_UNIX) as by_path, socket.socket(socket.AF_UNIX) as abstract:
        by_path.bind(str(granted / "service"))
        abstract.bind("\0of-the-user")
        for name in (by_path, abstract):
            name.listen()
        assert output(agent, "sh", "-c", f"echo one >{granted}/new; echo two >~/kept; ls /home") == "own-desktop"
        assert output(agent, "grep", "-c", "of-the-user", "/proc/net/unix") is None
        assert output(agent, "test", "-S", str(granted / "service")) is None
    assert ((granted / "new").read_text(), (own.home / "kept").read_text()) == ("one\n", "two\n")

    assert output(agent, "sh", "-c", f"grep -Rs secret {tmp_path}; touch {granted}/.opened/new") == ""
    assert (granted / ".opened/new").exists()
    for path in (locations.token("confined"), locations.socket, locations.store, own.address.folder / "socket"):
        assert (path.exists(), output(agent, "test", "-e", str(path))) == (True, None)
    for path in (granted / "deep/.git/hook", "/home/lost", "/usr/planted"):
        assert output(agent, "sh", "-c", f"echo x >{path}") is None
    assert output(agent, "pgrep", "-f", "agentic_desktop[.]broker") is None
    assert not {"WAYLAND_DISPLAY", "W3BS_DESKTOP_HOME", "LAB_DIR"} & set(output(agent, "env").replace("=", " ").split())

    started = users.agent.audit.list(of="confined", match="own desktop").entries
    assert [entry.operation for entry in started] == ["control start_desktop"]

    users.allowed(lambda: users.agent.desktops.close("confined"))
    assert output(agent, "cat", f"{OWN_HOME}/kept") == "two"


def test_t14_a_folder_with_secrets_in_it_keeps_it_from_starting(users, new_agent):
    agent, own = new_agent("greedy", folders=[users.rig.environ["HOME"]])
    with refused(Code.UNSUPPORTED):
        agent.windows.list()
    assert "holds secrets" in agent.capabilities().capabilities[0].reason
    assert own.address.pid() is None


def test_t11_it_reaches_only_the_granted_origins_and_only_while_enabled(users, new_agent, site):
    agent, own = new_agent("online", allow="run")
    assert output(agent, "python3", "-c", _GET, site) is None
    with refused(Code.DENIED):
        agent.apps.open(site)
    users.allowed(lambda: users.agent.agents.update("online", allow="network"))
    assert output(agent, "python3", "-c", _GET, site) is None  # It is this machine's.
    users.allowed(lambda: users.agent.agents.update("online", origins=site))
    assert output(agent, "python3", "-c", _GET, site).endswith("welcome")
    assert output(agent, "env", "-u", "http_proxy", "-u", "HTTP_PROXY", "python3", "-c", _GET, site) is None
    users.agent.disable()
    assert "refused" in own.run("python3", "-c", _GET, site).stderr


def test_the_browser_commands_open_their_window_there(users, new_agent, site):
    agent, _ = new_agent("browsing", allow="browser", origins=site)
    before = users.agent.windows.list().windows
    with refused(Code.UNSUPPORTED):
        agent.browser.open(site, humans_profile=True)
    agent.browser.open(site, visible=True, timeout=90)
    assert "welcome" in str(agent.browser.text())
    until(lambda: any("Site" in window.title for window in agent.windows.list().windows), "its window")
    assert users.agent.windows.list().windows == before
