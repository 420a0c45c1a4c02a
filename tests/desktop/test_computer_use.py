"""The vendors' computer tools, each in its SDK's own loop against a scripted model on loopback."""

import base64
import io
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from PIL import Image

from agentic_desktop import computer_use
from agentic_desktop.conformance import scene
from agentic_desktop.model.errors import Code, DesktopError

# Half of the display's width, so that a point that was not scaled misses.
SIZE = 640
NOTES = scene.NOTES.center.x, scene.NOTES.center.y


def seen(x, y):
    """A point of the fixture, in the screenshot."""
    return [(scene.WINDOW.x + x) // 2, (scene.WINDOW.y + y) // 2]


@contextmanager
def model(replies):
    """Gives its address, and the requests that it gets."""
    requests, remaining = [], iter(replies)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(next(remaining)).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def run_anthropic(stage, *calls):
    """Returns the result of each call."""
    from anthropic import Anthropic

    def message(reason, block):
        usage = {"input_tokens": 1, "output_tokens": 1}
        return {"id": "m", "type": "message", "role": "assistant", "model": "scripted", "usage": usage} | {
            "stop_reason": reason,
            "content": [block],
        }

    use = {"type": "tool_use", "toolset_name": "computer"}
    uses = [use | {"id": f"t{n}", "name": name, "input": given} for n, (name, given) in enumerate(calls)]
    replies = [*(message("tool_use", each) for each in uses), message("end_turn", {"type": "text", "text": "Done."})]
    with model(replies) as (address, requests):
        tools, first = (
            [computer_use.AnthropicComputer(stage.agent, max_size=SIZE)],
            [{"role": "user", "content": "Go."}],
        )
        messages = Anthropic(base_url=address, api_key="dummy").beta.messages
        messages.tool_runner(model="scripted", max_tokens=100, tools=tools, messages=first).until_done()
    assert "configs" not in requests[0]["tools"][0]  # It would list the members that are missing.
    return [request["messages"][-1]["content"][0] for request in requests[1:]]


def run_openai(stage, *actions):
    """Returns the screenshot after them."""
    from openai import OpenAI
    from openai.lib.computer import ComputerToolset

    call = {"type": "computer_call", "id": "c", "call_id": "c1", "status": "completed", "pending_safety_checks": []}
    text = {"type": "output_text", "text": "Done.", "annotations": []}
    answer = {"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": [text]}
    outputs = call | {"actions": actions}, answer
    replies = [{"id": f"r{n}", "status": "completed", "output": [output]} for n, output in enumerate(outputs)]
    with model(replies) as (address, requests):
        toolset = ComputerToolset(computer_use.OpenAIComputer(stage.agent, max_size=SIZE))
        toolset.run(OpenAI(base_url=address, api_key="dummy"), {"model": "scripted", "input": "Go."})
    return picture(requests[1]["input"][-1]["output"]["image_url"].partition(",")[2])


def picture(data):
    return Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB")


def presses(stage):
    return [(e.name, e.x // 2 * 2, e.y // 2 * 2, *e.modifiers) for e in stage.report().of("press")]


def test_anthropics_mouse_and_pictures(stage):
    pad = {"coordinate": seen(50, 60)}
    shot, zoomed, _, position, *rest = run_anthropic(
        stage,
        ("screenshot", {}),
        ("zoom", {"region": [*seen(0, 0), *seen(100, 60)]}),
        ("mouse_move", pad),
        ("cursor_position", {}),
        ("left_mouse_down", {}),
        ("left_mouse_up", {}),
        ("right_click", pad),
        ("middle_click", {"coordinate": seen(90, 60)}),
        ("left_click", {"coordinate": seen(130, 60), "text": "shift"}),
        ("double_click", {"coordinate": seen(170, 60)}),
        ("scroll", pad | {"scroll_direction": "down", "scroll_amount": 2}),
        ("left_click_drag", {"start_coordinate": seen(460, 40), "coordinate": seen(580, 40)}),
    )
    assert [each for each in rest if each.get("is_error")] == []
    whole, part = (picture(each["content"][0]["source"]["data"]) for each in (shot, zoomed))
    assert (whole.width, whole.getpixel(tuple(seen(50, 60))), part.size) == (SIZE, scene.PAD_COLOUR, (100, 60))
    assert position["content"][0]["text"] == "X={},Y={}".format(*seen(50, 60))
    assert presses(stage)[:6] == [
        ("left", 50, 60),
        ("right", 50, 60),
        ("middle", 90, 60),
        ("left", 130, 60, "Shift"),
        ("left", 170, 60),
        ("left", 170, 60),
    ]
    assert len(stage.report().of("double")) == 1
    assert (sum(each.steps for each in stage.report().of("wheel")), len(stage.report().of("drop"))) == (2, 1)


def test_anthropics_keyboard(stage):
    results = run_anthropic(
        stage,
        ("type", {"text": "wrong"}),
        ("triple_click", {"coordinate": seen(16, scene.NOTES.y + 12)}),
        ("type", {"text": "Grüße!!"}),
        ("key", {"text": "BackSpace", "repeat": 2}),
        ("key", {"text": "KP_Enter exclam Control_L+Home A"}),
        ("wait", {"duration": 1}),
        ("hold_key", {"text": "Shift_L", "duration": 1}),
    )
    assert [each for each in results if each.get("is_error")] == []
    stage.assert_notes("AGrüße\n!")
    assert [(e.kind, e.name) for e in stage.report().events[-2:]] == [("key_down", "Shift"), ("key_up", "Shift")]


def test_openais_actions(stage):
    def at(x, y):
        return dict(zip("xy", seen(x, y), strict=True))

    shot = run_openai(
        stage,
        {"type": "move", **at(20, 20)},
        {"type": "click", "button": "wheel", **at(50, 60)},
        {"type": "double_click", "keys": ["CTRL"], **at(90, 60)},
        {"type": "scroll", "scroll_x": 0, "scroll_y": -290, **at(50, 60)},
        {"type": "drag", "path": [at(130, 60), at(130, 200), at(300, 200)]},
        {"type": "click", "button": "left", **at(*NOTES)},
        {"type": "type", "text": "wrong"},
        {"type": "keypress", "keys": ["CTRL", "A"]},
        {"type": "type", "text": "Привет"},
        {"type": "keypress", "keys": ["ENTER"]},
        {"type": "wait"},
        {"type": "screenshot"},
    )
    assert (shot.width, shot.getpixel(tuple(seen(50, 60)))) == (SIZE, scene.PAD_COLOUR)
    assert presses(stage)[:4] == [
        ("middle", 50, 60),
        ("left", 90, 60, "Ctrl"),
        ("left", 90, 60, "Ctrl"),
        ("left", 130, 60),
    ]
    report = stage.report()
    assert {(e.x // 2 * 2, e.y // 2 * 2) for e in report.of("move")} >= {(130, 200), (300, 200)}
    assert sum(each.steps for each in report.of("wheel")) == -3
    stage.assert_notes("Привет\n")


def test_t14_both_are_behind_the_switch(stage):
    stage.agent.disable()
    (result,) = run_anthropic(stage, ("type", {"text": "a"}))
    assert (result["is_error"], "Agent access is off" in str(result["content"])) == (True, True)
    with pytest.raises(DesktopError) as caught:
        run_openai(stage, {"type": "type", "text": "a"})
    assert caught.value.code == Code.DISABLED
    stage.assert_untouched()
