"""A client of the real `kite mcp` that does only what it is told, in either protocol era.

The official one answers forms and retries by itself, and won't send what is malformed.
"""

import asyncio
import contextlib
import itertools
import json
import os
from asyncio.subprocess import PIPE

from kite_desktop.base.executables import kite_command
from tests.support.waiting import TIMEOUT, eventually

MODERN, LEGACY = ERAS = ("2026-07-28", "2025-11-25")
YES = {"action": "accept", "content": {"confirm": True}}


class Reply(dict):
    """A JSON-RPC response to `tools/call`."""

    @property
    def is_error(self):
        return "error" in self or self["result"].get("isError", False)

    @property
    def text(self):
        return self["error"]["message"] if "error" in self else self["result"]["content"][0]["text"]

    @property
    def value(self):
        assert not self.is_error, self.text
        return json.loads(self.text)

    @property
    def is_form(self):
        return "inputRequests" in self.get("result", ())


class Call:
    def __init__(self, client, tool, arguments, **more):
        self.client, self.tool, self.arguments = client, tool, arguments
        self.id, self.reply = client.request("tools/call", name=tool, arguments=arguments, **more)
        self._earlier_forms = len(client.nested_forms)

    def __await__(self):
        return self._answer().__await__()

    async def _answer(self):
        # Not wait_for, which in Python 3.11 loses a cancellation that comes with the reply.
        async with asyncio.timeout(TIMEOUT):
            return await asyncio.shield(self.reply)

    def cancel(self):
        self.client.send(method="notifications/cancelled", params={"requestId": self.id})

    @property
    def form(self):
        """The request for approval that this call led to, if any yet."""
        if self.reply.done() and self.reply.result().is_form:
            (form,) = self.reply.result()["result"]["inputRequests"].values()
            return form
        return next(iter(self.client.nested_forms[self._earlier_forms :]), None)

    def answer(self, response, *, arguments=None, client=None):
        """Returns the call that will bring the outcome."""
        if self.client.era == LEGACY:
            self.client.send(id=self.form["id"], result=response)
            return self
        result = self.reply.result()["result"]
        return Call(
            client or self.client,
            self.tool,
            arguments or self.arguments,
            requestState=result["requestState"],
            inputResponses=dict.fromkeys(result["inputRequests"], response),
        )


class Client:
    def __init__(self, home, era=MODERN, *flags, has_forms=False, name="Client", env=None):
        self.era, self.name = era, name
        self.nested_forms = []
        self.transcript = None  # set it to a list to keep every line that arrives
        self.stderr = b""
        self._command = [*kite_command(), "mcp", *flags]
        self._env = env or {"PATH": os.defpath, "KITE_DESKTOP_HOME": str(home)}
        self._capabilities = {"elicitation": {}} if has_forms else {}
        self.ids = itertools.count(1)
        self._waiting = {}

    async def __aenter__(self):
        self.process = await asyncio.create_subprocess_exec(
            *self._command, env=self._env, stdin=PIPE, stdout=PIPE, stderr=PIPE, limit=2**22
        )
        self._reader = asyncio.ensure_future(self._read())
        if self.era == LEGACY:
            await self.ask(
                "initialize",
                protocolVersion=self.era,
                capabilities=self._capabilities,
                clientInfo={"name": self.name, "version": "1"},
            )
            self.send(method="notifications/initialized")
        return self

    async def __aexit__(self, *failure):
        await self.kill()

    async def kill(self):
        if self.process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                self.process.kill()
        await self.close()

    async def close(self):
        self.process.stdin.close()
        self._reader.cancel()
        await asyncio.wait([self._reader])
        self.stderr += (await self.process.communicate())[1]

    async def reconnected(self):
        """After the tray has restarted. A call can go out before the relay has noticed."""

        async def is_answered():
            return not (await self.call("session", mode="status")).is_error

        await eventually(is_answered)

    def stop_reading(self):
        self._reader.cancel()

    def call(self, tool, /, **arguments):
        return Call(self, tool, arguments)

    async def ask(self, method, **params):
        _, reply = self.request(method, **params)
        return (await asyncio.wait_for(reply, TIMEOUT))["result"]

    def request(self, method, **params):
        if self.era == MODERN:
            params["_meta"] = {
                "io.modelcontextprotocol/protocolVersion": self.era,
                "io.modelcontextprotocol/clientCapabilities": self._capabilities,
                "io.modelcontextprotocol/clientInfo": {"name": self.name, "version": "1"},
            }
        request_id = next(self.ids)
        reply = self._waiting[request_id] = asyncio.get_running_loop().create_future()
        self.send(id=request_id, method=method, params=params)
        return request_id, reply

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    async def _read(self):
        async for line in self.process.stdout:
            if self.transcript is not None:
                self.transcript.append(line)
            message = json.loads(line)
            if message.get("method") == "elicitation/create":
                self.nested_forms.append(message)
            elif (reply := self._waiting.pop(message.get("id"), None)) and not reply.done():
                reply.set_result(Reply(message))


async def hurried(call, clock):
    """The call's reply, with the clock running fast until it comes."""
    for _ in range(TIMEOUT * 50):
        await asyncio.wait([call.reply], timeout=0.02)
        if call.reply.done():
            return call.reply.result()
        clock.advance(1)
    raise AssertionError(f"never answered: {call.tool} {call.arguments!r:.500}")
