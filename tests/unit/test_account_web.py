"""An account's HTTP, against servers on loopback."""

import asyncio
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

import pytest

from agentic_desktop.conformance.stage import refused
from agentic_desktop.connectors.calendar import caldav
from agentic_desktop.model.accounts import Account
from agentic_desktop.model.errors import Code
from support.loopback import serving

HOME = b"""<multistatus xmlns="DAV:"><response><href>/home/</href>
<resourcetype><calendar xmlns="urn:ietf:params:xml:ns:caldav"/></resourcetype></response></multistatus>"""


@contextmanager
def answering(content):
    """Its address, and the credentials that it was given."""
    given = []

    class Handler(BaseHTTPRequestHandler):
        def do_PROPFIND(self):
            given.append(self.headers["Authorization"])
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(207)
            self.end_headers()
            self.wfile.write(content)

    with serving(Handler) as address:
        yield address, given


def calendars_at(url):
    async def ask():
        account = Account(name="work", provider="standard", address="me@example.org", access=(), caldav=url)
        async with caldav.opened(account, "password") as server:
            return [each.id for each in await server.calendars()]

    return asyncio.run(ask())


@pytest.mark.parametrize("variable", ["http_proxy", "all_proxy"])
def test_a_password_for_this_machine_goes_to_no_proxy(monkeypatch, variable):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with answering(HOME) as (url, _), answering(HOME) as (proxy, overheard):
        monkeypatch.setenv(variable, proxy)
        assert (calendars_at(url), overheard) == (["home"], [])


def test_a_server_whose_reply_is_no_xml_is_named():
    with answering(b"Sign in first") as (url, _), refused(Code.NOT_FOUND):
        calendars_at(url)
