"""Our MCP transport, line by line. The other MCP tests reach it through the SDK's client."""

import json
import subprocess

import pytest
from mcp.types import version

from agentic_desktop.clients.mcp import stdio
from agentic_desktop.conformance.stage import LONG_TEXT, until
from support.mcp_client import server_command


class Wire:
    def __init__(self, process):
        self.process = process

    def write(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def send(self, method, number=None, **params):
        self.write(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}).encode())

    def read(self):
        return json.loads(self.process.stdout.readline())


@pytest.fixture
def wire(rig):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(server_command("first"), env=rig.environ, **pipes) as process:
        yield Wire(process)
    assert process.returncode == 0


def test_it_speaks_every_version_that_the_sdk_does():
    assert (*stdio.HANDSHAKE_VERSIONS, stdio.STATELESS_VERSION) == version.KNOWN_PROTOCOL_VERSIONS


def test_a_version_is_agreed_or_refused(wire):
    for wanted, agreed in (("2025-03-26", "2025-03-26"), ("1999-01-01", "2025-11-25"), ([], "2025-11-25")):
        wire.send("initialize", 1, protocolVersion=wanted)
        assert wire.read()["result"]["protocolVersion"] == agreed
    wire.send("tools/list", 2, _meta={"io.modelcontextprotocol/protocolVersion": "2099-01-01"})
    assert wire.read()["error"]["data"] == {"supported": ["2026-07-28"], "requested": "2099-01-01"}


@pytest.mark.parametrize(
    ("line", "number", "code"),
    [
        (b"hello", None, -32700),
        (b"\xff\xfe", None, -32700),
        (b'{"id": 3, "params": {"a": ' + b"[" * 100_000, None, -32700),
        (b"[]", None, -32600),
        (b'{"id": 3, "method": "tools/call", "params": []}', 3, -32600),
        (b'{"id": 3, "method": "tools/call", "params": {"name": "\\ud83d"}}', 3, -32700),
        (b'{"id": "a", "method": "tools/call", "params": {}}', "a", -32602),
        (b'{"id": 0, "method": "resources/list"}', 0, -32601),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_bad_line_is_refused_and_the_next_one_is_answered(wire, line, number, code):
    wire.write(line + b"\r\n")
    answer = wire.read()
    assert (answer["id"], answer["error"]["code"]) == (number, code)
    wire.send("ping", 4)
    assert wire.read() == {"jsonrpc": "2.0", "id": 4, "result": {}}


@pytest.mark.parametrize("end", ["cancel", "close"])
def test_t9_a_call_ends_with_its_request_or_its_client(stage, wire, end):
    typing = {"action": "type", "window": stage.window, "text": LONG_TEXT, "via": "keys"}
    wire.send("tools/call", 3, name="keyboard", arguments=typing)
    until(lambda: stage.report().notes, "the first keys")
    if end == "cancel":
        wire.send("notifications/cancelled", requestId=3)
    else:
        wire.process.stdin.close()
    until(lambda: [each for each in stage.agent.audit.list().entries if each.outcome == "cancelled"], "its end")
    assert len(stage.report().notes) < len(LONG_TEXT)
    if end == "cancel":
        wire.send("ping", 4)
        assert wire.read()["id"] == 4
