"""A model on loopback that calls the tools of a script, through Anthropic's or OpenAI's streaming API."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedModel:
    """The script is a generator. It yields a tool with its arguments, and is sent the result as the model got it."""

    def __init__(self, script, spell):
        self._script, self._spell = script, spell
        self._calls = 0
        self.url = ""
        # The headers and the body of each request that offers tools.
        self.requests = []
        self.first_request = None
        self.failure = None
        self.finished = False

    def next_call(self, request):
        """None ends the turn. Clients also ask for titles, with no tools."""
        if not (request.get("tools") or "input" in request) or self.finished:
            return None
        self.first_request = self.first_request or request
        try:
            tool, arguments = self._script.send(_result_of(f"call_{self._calls}", request) if self._calls else None)
        except BaseException as ending:  # noqa: BLE001  The test's own thread raises it.
            self.finished, self.failure = True, None if isinstance(ending, StopIteration) else ending
            return None
        self._calls += 1
        return self._spell(f"call_{self._calls}", tool, arguments)


def _result_of(call, request):
    blocks = [block for message in request.get("messages", ()) for block in message["content"]]
    items = [item for item in (*blocks, *request.get("input", ())) if isinstance(item, dict)]
    result = next(item for item in reversed(items) if call in (item.get("tool_use_id"), item.get("call_id")))
    parts = result.get("content") or result.get("output") or ""
    parts = [{"text": parts}] if isinstance(parts, str) else parts
    sources = (part.get("source", {}).get("data") or part.get("image_url") for part in parts)
    return {
        "text": "\n".join(part.get("text", "") for part in parts),
        "images": [source.rpartition(",")[2] for source in sources if source],
    }


def _anthropic(block):
    spent = {"usage": {"input_tokens": 9, "output_tokens": 9}}
    yield "message_start", {"message": {"id": "m", "role": "assistant", "model": "scripted", "content": [], **spent}}
    if block:
        opening, rest = block | {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    else:
        opening, rest = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    yield "content_block_start", {"index": 0, "content_block": opening}
    yield "content_block_delta", {"index": 0, "delta": rest}
    yield "content_block_stop", {"index": 0}
    yield "message_delta", {"delta": {"stop_reason": "tool_use" if block else "end_turn"}, **spent}
    yield "message_stop", {}


def _openai(item):
    done = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    yield "response.created", {"response": {"id": "r"}}
    yield "response.output_item.done", {"item": item or done}
    yield "response.completed", {"response": {"id": "r"}}


@contextmanager
def scripted_model(script, spell):
    """`spell` writes a call as the client's models do."""
    model = ScriptedModel(script, spell)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            events = {"messages": _anthropic, "responses": _openai}.get(self.path.partition("?")[0].split("/")[-1])
            if events is None:
                return self.send_error(404)
            if request.get("tools"):
                model.requests.append((self.headers, request))
            stream = "".join(
                f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"
                for kind, fields in events(model.next_call(request))
            )
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            return self.wfile.write(stream.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        model.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield model
        finally:
            server.shutdown()
