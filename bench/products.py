"""The same jobs, in each product's own calls. Each is used in the quickest way that gives a right result."""

import base64
import io
import re

from PIL import Image

from agentic_desktop.conformance.stage import until
from bench.stdio import Server
from support.mcp_client import Reply
from support.rigs.session import EXECUTABLE

AGENT = "first"


def _picture(result):
    return Image.open(io.BytesIO(base64.b64decode(next(part["data"] for part in result["content"] if "data" in part))))


class Ours:
    name = "ours"

    def __init__(self, environ):
        self.server = Server([EXECUTABLE, "mcp", "serve", "--stdio", "--agent", AGENT], environ)

    def text(self, tool, **arguments):
        return self.server.call(tool, **arguments)["content"][0]["text"]

    def titles(self):
        heading, *rows = self.text("list", action="windows").splitlines()
        return [row[heading.index("TITLE") :] for row in rows]

    def screenshot(self, png=False):
        return _picture(self.server.call("screen", action="capture", max_size=1920, format="png" if png else "jpeg"))

    def scaled_screenshot(self, _size):
        return _picture(self.server.call("screen", action="capture"))

    def snapshot(self, window):
        return self.text("inspect", window=window.id, compact=False)

    def target(self, window, step):
        return Reply(self.text("find", window=window.id, role=step.role, name=step.name, state="enabled")).ref

    def step(self, window, step, target, shown):
        changes = self.text(step.tool, action="click", ref=target, observe="changes").partition("\n")[2]
        assert step.ours(changes, target) == shown, changes

    def type(self, window, text):
        self.text("keyboard", action="type", window=window.id, text=text, via="keys", require_verified=True)


class Peer:
    name = "peer"
    PROGRAM = "/usr/local/peer/cua_driver/bin/cua-driver"

    def __init__(self, environ):
        self.server = Server([self.PROGRAM, "mcp"], self.offline(environ))

    @staticmethod
    def offline(environ):
        off = {"CUA_DRIVER_RS_TELEMETRY_ENABLED": "false", "CUA_DRIVER_RS_UPDATE_CHECK": "false", "DO_NOT_TRACK": "1"}
        return environ | off

    def titles(self):
        return [window["title"] for window in self.server.call("list_windows")["structuredContent"]["windows"]]

    def screenshot(self, png=False):
        return _picture(self.server.call("get_desktop_state"))

    def scaled_screenshot(self, size):
        return _picture(self.server.call("get_desktop_state", max_image_dimension=size))

    def snapshot(self, window):
        return self._state(window, "markdown")["tree_markdown"]

    def target(self, window, step):
        elements = self._state(window, "elements")["elements"]
        return next(e for e in elements if re.search(step.peers_label, e.get("label", "")) and e.get("enabled"))

    def step(self, window, step, target, shown):
        self.server.call("click", element_token=target["element_token"], **self._named(window))
        until(lambda: step.peers(self._state(window, "elements")["elements"], target) == shown, "its effect", 120)

    def type(self, window, text):
        """Its default route loses whatever is not ASCII."""
        self.server.call("type_text", text=text, delivery_mode="foreground", **self._named(window))

    def _state(self, window, form):
        whole = {"max_elements": 50_000, "timeout_ms": 120_000, "include_screenshot": False, "tree_format": form}
        state = self.server.call("get_window_state", **whole, **self._named(window))["structuredContent"]
        assert not state["truncated"]
        return state

    def _named(self, window):
        return {"pid": window.pid, "window_id": int(window.id, 16)}
