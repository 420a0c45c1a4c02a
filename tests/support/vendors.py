"""The loops of the vendors' SDKs, with our drivers, against a scripted model on loopback."""

import base64
import io
import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

from PIL import Image

from agentic_desktop import computer_use
from support.loopback import serving

# Half of the display's width, so that a point that was not scaled misses.
SIZE = 640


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

    with serving(Handler) as address:
        yield address, requests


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
