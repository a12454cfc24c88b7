"""What a connection is offered, and what reaches its standard output."""

import json

import jsonschema
import pytest

from kite_desktop.arguments.schema import form_schema
from kite_desktop.server.tool_schemas import advertise
from kite_desktop.server.toolbox import Toolbox
from tests.support.command_line import finish, run_kite, start_kite

GROUPED = {"portfolio", "orders", "gtt", "market", "alerts", "mutual_funds", "session"}
CHANGING = {"orders", "plan", "gtt", "alerts", "session"}
TOLD = ("type", "enum", "description", "minimum", "maximum", "minItems", "maxItems", "required")


def flattened(schema, definitions):
    """pydantic's schema, without references, null unions or what a model isn't told."""
    if "anyOf" in schema:
        schema = schema["anyOf"][0] | {k: v for k, v in schema.items() if k != "anyOf"}
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    flat = {key: schema[key] for key in TOLD if key in schema}
    if "const" in schema:
        flat["enum"] = [schema["const"]]
    if "items" in schema:
        flat["items"] = flattened(schema["items"], definitions)
    if schema.get("type") == "object":
        flat.pop("description", None)
        flat["properties"] = {
            name: flattened(each, definitions) for name, each in schema["properties"].items()
        }
    if schema.get("default") is not None:
        flat["default"] = schema["default"]
    return flat


def parts_of(schema):
    yield schema
    for part in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        yield from parts_of(part)


@pytest.mark.parametrize("arguments", [(), ("--read-only",)])
async def test_both_eras_list_the_same_flat_schemas(rig, arguments):
    tools = await (await rig.connect(*arguments, mode="2026-07-28")).tools()
    assert await (await rig.connect(*arguments, mode="legacy")).tools() == tools
    for tool in tools.values():
        assert tool.description
        for schema in filter(None, (tool.input_schema, tool.output_schema)):
            jsonschema.Draft202012Validator.check_schema(schema)
            assert schema["type"] == "object"
            assert not schema.keys() & {"oneOf", "anyOf", "allOf"}
            assert "$ref" not in json.dumps(schema)
        assert tool.input_schema["additionalProperties"] is False
        for part in parts_of(tool.input_schema):
            assert isinstance(part["type"], str)
            assert part["type"] != "array" or "items" in part


@pytest.mark.parametrize("tool", Toolbox().all, ids=lambda tool: tool.name)
def test_each_schema_says_what_pydantic_enforces(tool):
    for form in (form for mode in tool.modes.values() for form in mode.forms):
        enforced = form.model_json_schema()
        assert form_schema(form) == flattened(enforced, enforced.get("$defs", {}))


def test_the_longest_list_is_under_24_kilobytes():
    tools = [advertise(tool, frozenset()) for tool in Toolbox().full]
    listed = [tool.model_dump_json(by_alias=True, exclude_none=True) for tool in tools]
    assert len(",".join(listed).encode()) < 24_000


async def test_annotations_say_which_tools_change_things(assistant):
    tools = await assistant.tools()
    assert tools.keys() >= GROUPED
    assert {name for name, tool in tools.items() if not tool.annotations.read_only_hint} == CHANGING
    assert all(tools[name].annotations.destructive_hint for name in CHANGING)
    assert not any(tools[name].annotations.idempotent_hint for name in CHANGING - {"session"})


async def test_the_page_bounds_are_advertised(assistant):
    properties = (await assistant.tools())["portfolio"].input_schema["properties"]
    assert properties["from"] == {
        "type": "integer",
        "minimum": 0,
        "maximum": 2**31 - 1,
        "default": 0,
    }
    assert properties["limit"] == {"type": "integer", "minimum": 1, "maximum": 500, "default": 100}


async def test_exclusions_from_the_flag_and_the_environment_add_up_on_that_connection(
    rig, assistant
):
    narrowed = await rig.connect("--exclude", "gtt, Alerts", env={"EXCLUDED_TOOLS": "market,"})
    assert GROUPED - (await narrowed.tools()).keys() == {"gtt", "alerts", "market"}
    assert "There is no tool 'gtt'" in await narrowed.error("gtt", mode="list")
    assert (await assistant.call("gtt", mode="list"))["pagination"]["from"] == 0


async def test_a_misspelt_exclusion_stops_the_server_from_starting(rig):
    done = await run_kite(rig.home, "mcp", "--exclude", "order")
    assert (done.code, done.out) == (2, "")
    assert "There is no tool named order to exclude" in done.err


async def test_standard_output_carries_only_protocol_whatever_comes_in(rig):
    introduction = {"name": "raw", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": introduction}
    not_a_number = {"name": "portfolio", "arguments": {"mode": "holdings", "limit": float("nan")}}
    process = await start_kite(rig.home, "mcp")

    async def exchange(line):
        process.stdin.write(f"{line}\n".encode())
        reply = json.loads(await process.stdout.readline())
        assert reply["jsonrpc"] == "2.0"
        return reply

    def request(number, method, params):
        return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params})

    assert "result" in await exchange(request(1, "initialize", hello))
    process.stdin.write(b'{"jsonrpc":"2.0","method":"notifications/initialized"}\n')
    assert "error" in await exchange("not json")
    assert "error" in await exchange(request(2, "no/such/method", {}))
    refused = await exchange(request(3, "tools/call", not_a_number))
    assert "limit: must be a whole number" in refused["result"]["content"][0]["text"]
    bare = await exchange(request(4, "tools/call", {"name": "portfolio"}))
    assert bare["result"]["isError"]
    assert (await finish(process))[:2] == (0, "")
