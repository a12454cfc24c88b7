"""A tray with a real listener and a tiny MCP server, run as a process.

It notes what it sees in `events.jsonl`, and takes its behaviour from `script.json`.
"""

import asyncio
import json
import os
import sys
from pathlib import Path

import mcp_types as types
from mcp.server import Server

from kite_desktop.home import state_folder
from kite_desktop.link.instance import claim
from kite_desktop.link.listener import Listener
from kite_desktop.server.stream import Wire

FOLDER = Path(state_folder())
ENVELOPE = {"type": "object", "required": ["data", "meta"]}
FORM = {"type": "object", "properties": {"confirm": {"type": "boolean"}}}


def note(event, **details):
    with (FOLDER / "events.jsonl").open("a") as events:
        events.write(json.dumps({"event": event, **details}) + "\n")


def script():
    return json.loads((FOLDER / "script.json").read_text())


async def list_tools(ctx, params):
    anything = {"type": "object"}
    return types.ListToolsResult(
        tools=[
            *(types.Tool(name=name, input_schema=anything) for name in ("echo", "orders", "ask")),
            types.Tool(name="market", input_schema=anything, output_schema=ENVELOPE),
        ]
    )


async def call_tool(ctx, params):
    arguments = params.arguments or {}
    client = ctx.session.client_params
    note("call", tool=params.name, arguments=arguments, client=client and client.client_info.name)
    if params.name == "echo":
        return result({**arguments, "padding": "x" * arguments.get("pad", 0)})
    if params.name == "ask":
        answer = await ctx.session.elicit_form("Sure?", FORM, ctx.request_id)
        return result({"action": answer.action})
    if (reply := script().get("results", {}).get(arguments.get("mode"))) is not None:
        return result(reply)
    try:
        await asyncio.Event().wait()
    finally:
        note("withdrawn", tool=params.name)


def result(value):
    if isinstance(value, str):
        return types.CallToolResult(content=[types.TextContent(text=value)], is_error=True)
    text = types.TextContent(text=json.dumps(value))
    return types.CallToolResult(content=[text], structured_content=value)


SERVER = Server("stand-in", version="1", on_list_tools=list_tools, on_call_tool=call_tool)


async def serve(greeting, connection):
    note("greeting", **greeting)
    plan = script()
    if "refusal" in plan:
        await connection.refuse(*plan["refusal"])
    elif greeting["ask"] == "mcp":
        await connection.answer(profile=greeting["profile"] or plan.get("default", "personal"))
        wire = Wire(connection)
        await SERVER.run(wire, wire, SERVER.create_initialization_options())
    else:
        for answer in plan["answers"]:
            await connection.answer(**answer)
        await connection.wait_closed()
    note("closed")


async def main():
    note("started", pid=os.getpid(), argv=sys.argv[1:], environment=dict(os.environ))
    if "crash" in script():
        sys.exit(script()["crash"])
    if claim(FOLDER):
        await Listener(FOLDER, serve).start()
        note("listening", pid=os.getpid())
        await asyncio.Event().wait()
    note("gave way")


asyncio.run(main())
