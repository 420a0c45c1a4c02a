import asyncio
import socket
import struct

import msgspec
import pytest
from msgspec.structs import replace

from agentic_desktop.broker.approval import questions
from agentic_desktop.connectors.browser import proxy
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.model.policies import DESKTOP, OBSERVE, OWN_DESKTOP, Policy
from agentic_desktop.operations.arguments import rules
from agentic_desktop.own_desktop import view


def test_moving_an_agent_to_another_desktop_never_counts_as_narrowing():
    for policy in (OBSERVE, DESKTOP):
        own = replace(policy, desktop="own")
        assert (own.within(policy), policy.within(own), own.within(OWN_DESKTOP)) == (False, False, True)


def test_the_key_is_read_as_people_write_it_and_a_stored_policy_without_it_is_for_the_users_desktop():
    assert rules.policy_in(rules.as_file(OWN_DESKTOP)) == OWN_DESKTOP
    assert rules.policy_in('id = "a"\r\npermissions = []\r\nDesktop = " Own"\r\n').has_own_desktop
    with pytest.raises(DesktopError, match="mine"):
        rules.policy_in('id = "a"\npermissions = []\ndesktop = "mine"')
    assert not msgspec.json.decode('{"id": "a", "permissions": []}', type=Policy).has_own_desktop


def test_the_prompt_says_whose_desktop_it_is():
    own, users = (questions.grant("a", policy) for policy in (OWN_DESKTOP, DESKTOP))
    assert ("desktop of its own" in own.explanation, "desktop of its own" in users.explanation) == (True, False)
    assert (own.warning, any("your" in point for point in own.points)) == (None, False)


@pytest.mark.parametrize(
    ("host", "is_public"),
    [
        *((host, False) for host in ("127.0.0.1", "0.0.0.0", "10.1.2.3", "192.168.0.1", "169.254.0.1", "100.64.0.1")),
        *((host, False) for host in ("::1", "::ffff:127.0.0.1", "fe80::1", "fd00::1", "224.0.0.1", "64:ff9b::a00:1")),
        ("2a00:1:2:3::9", False),  # A neighbour.
        ("2a00:1:2:4::9", True),
        ("93.184.215.14", True),
    ],
)
def test_only_the_internet_is_public(monkeypatch, host, is_public):
    own = type("Own", (), {"family": socket.AF_INET6, "address": "2a00:1:2:3::5", "netmask": "ffff:ffff:ffff:ffff::"})
    monkeypatch.setattr(proxy.psutil, "net_if_addrs", lambda: {"eth0": [own]})
    assert proxy.is_public(host) is is_public


@pytest.mark.parametrize("bad", [b"\xc1", msgspec.msgpack.encode(view.Frame(1 << 20, 1, b"", (0, 0))), None])
def test_a_malformed_or_oversized_message_from_the_sandbox_ends_the_view(bad):
    async def read():
        good, reader = msgspec.msgpack.encode(view.Release()), asyncio.StreamReader()
        for message in (good, bad, good):
            reader.feed_data(struct.pack("!I", len(message) if message else 1 << 31) + (message or b""))
        return [message async for message in view.messages(reader, view.FromDesktop)]

    assert asyncio.run(read()) == [view.Release()]


def test_the_network_cannot_be_approved_call_by_call():
    with pytest.raises(DesktopError, match="call by call"):
        rules.policy_in({"id": "asking", "permissions": ["screen"], "ask": ["Network"]})
