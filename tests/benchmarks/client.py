"""The one MCP client for every server measured. It adds a JSON parse, and little else."""

import itertools
import json
import time
from dataclasses import dataclass

import psutil

_HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {
        "extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}}
    },
    "clientInfo": {"name": "benchmark", "version": "1"},
}


@dataclass(frozen=True)
class Reply:
    result: dict
    seconds: float

    @property
    def text(self):
        return self.result["content"][0]["text"]

    @property
    def value(self):
        return json.loads(self.text)


class Client:
    def __init__(self, spawn):
        """Starts the server and lists its tools, which takes `start_up` seconds."""
        began = time.monotonic()
        self._process = spawn()
        self._ids = itertools.count(1)
        self._asked_at = {}
        self.calls = self.bytes = 0  # of tools, and of the text that they gave
        self.request("initialize", _HELLO)
        self._write(method="notifications/initialized")
        assert self.request("tools/list", {}).result["tools"]
        self.start_up = time.monotonic() - began
        self.process = psutil.Process(self._process.pid)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate()

    def call(self, tool, /, **arguments):
        self.begin(tool, **arguments)
        return self.reply()

    def begin(self, tool, /, **arguments):
        self.calls += 1
        return self._ask("tools/call", {"name": tool, "arguments": arguments})

    def request(self, method, params):
        self._ask(method, params)
        return self.reply()

    def reply(self):
        """The next one to arrive. A failure is never timed as if it were an answer."""
        if (reply := self._next()).result.get("isError"):
            raise RuntimeError(f"A call failed: {reply.text:.600}")
        return reply

    def refusal(self):
        """The text of the next reply, which must be a failure."""
        reply = self._next()
        assert reply.result.get("isError"), reply.text
        return reply.text

    def _next(self):
        while "id" not in (message := json.loads(self._process.stdout.readline())):
            pass
        seconds = time.monotonic() - self._asked_at.pop(message["id"])
        if "error" in message:
            raise RuntimeError(f"A request failed: {message!s:.600}")
        content = message["result"].get("content", ())
        self.bytes += sum(len(it.get("text", "").encode()) for it in content)
        return Reply(message["result"], seconds)

    def _ask(self, method, params):
        number = next(self._ids)
        self._asked_at[number] = now = time.monotonic()
        self._write(id=number, method=method, params=params)
        return now

    def _write(self, **message):
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()
