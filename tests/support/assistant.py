"""The official MCP client, on a real `kite mcp` process."""

import asyncio
import contextlib
import json

from mcp.client import Client
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp_types import Implementation

from kite_desktop.base.executables import kite_command

RESTING_BUY = {
    "tradingsymbol": "INFY",
    "transaction_type": "BUY",
    "quantity": 10,
    "product": "CNC",
    "order_type": "LIMIT",
    "price": 1450,
}


class Assistant:
    """Arguments go as keywords; write `from_` for `from`. None of them is dropped or changed."""

    def __init__(self, client):
        self.client = client

    async def raw(self, tool, /, **arguments):
        arguments = {name.removesuffix("_"): value for name, value in arguments.items()}
        return await self.client.call_tool(tool, arguments)

    async def call(self, tool, /, **arguments):
        return value_of(await self.raw(tool, **arguments))

    async def error(self, tool, /, **arguments):
        return error_of(await self.raw(tool, **arguments))

    def begin(self, tool, /, **arguments):
        """A call that goes on meanwhile. Await it, and pass that to `value_of` or `error_of`."""
        return asyncio.ensure_future(self.raw(tool, **arguments))

    async def tools(self):
        return {tool.name: tool for tool in (await self.client.list_tools()).tools}


def value_of(result):
    assert not result.is_error, result.content[0].text
    return json.loads(result.content[0].text)


def error_of(result):
    assert result.is_error, result.content[0].text
    return result.content[0].text


@contextlib.asynccontextmanager
async def assistant_on(home, *arguments, env=None, name="Test Assistant", **client_options):
    """Runs `kite mcp ARGUMENTS` with the SDK's stripped environment, plus the state folder."""
    command, *prefix = kite_command()
    server = StdioServerParameters(
        command=command,
        args=[*prefix, "mcp", *arguments],
        env={"KITE_DESKTOP_HOME": str(home)} | (env or {}),
    )
    info = Implementation(name=name, version="1")
    async with Client(stdio_client(server), client_info=info, **client_options) as client:
        yield Assistant(client)
