"""The one MCP client through which both products are timed. It adds next to nothing of its own."""

import itertools
import json
import subprocess


class Server:
    def __init__(self, command, environ):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, env=environ, **pipes)
        self._numbers = itertools.count(1)
        self.last_reply_bytes = 0
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "b", "version": "1"}}
        self.instructions = self._ask("initialize", **hello).get("instructions", "")
        self._write({"method": "notifications/initialized"})
        self.tools = self._ask("tools/list")["tools"]

    def call(self, tool, **arguments):
        result = self._ask("tools/call", name=tool, arguments=arguments)
        assert not result.get("isError"), result["content"][0]["text"]
        return result

    def close(self):
        self.process.terminate()
        self.process.communicate()

    def _ask(self, method, **params):
        self._write({"id": (number := next(self._numbers)), "method": method, "params": params})
        while (message := json.loads(line := self.process.stdout.readline())).get("id") != number:
            pass
        self.last_reply_bytes = len(line)
        return message["result"]

    def _write(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
        self.process.stdin.flush()
