"""A tool as `tools/list` gives it: one flat schema, since clients drop tools with anything else."""

import functools

import mcp_types

from kite_desktop.arguments.schema import Schema, form_schema
from kite_desktop.arguments.types import LARGEST_COUNT
from kite_desktop.server.tool import Mode, Tool, argument_names


@functools.lru_cache(maxsize=128)
def advertise(tool: Tool, excluded: frozenset[str]) -> mcp_types.Tool:
    modes = list(tool.modes_without(excluded).values())
    return mcp_types.Tool(
        name=tool.name,
        title=tool.title,
        description=_description(tool, modes),
        input_schema=_terse(_input_schema(tool, modes)),
        output_schema=tool.output_schema,
        annotations=_annotations(tool, modes),
        _meta=tool.meta,
    )


def _annotations(tool: Tool, modes: list[Mode]) -> mcp_types.ToolAnnotations:
    """None stands for the protocol's default: not idempotent, and reaching the outside world."""
    reaches_kite = tool.changes_things or any(mode.needs_login for mode in modes)
    return mcp_types.ToolAnnotations(
        read_only_hint=not tool.changes_things,
        destructive_hint=tool.changes_things,
        idempotent_hint=None if any(mode.proposes for mode in modes) else True,
        open_world_hint=None if reaches_kite else False,
    )


def _description(tool: Tool, modes: list[Mode]) -> str:
    if not tool.selector:
        return tool.description
    lines = [tool.description]
    for mode in modes:
        needs = [name[:-1] for name in argument_names(mode.forms[0]) if name.endswith("*")]
        listed = f" ({', '.join(needs)})" if needs and len(mode.forms) == 1 else ""
        lines.append(f"- {mode.name}{listed}: {mode.summary}")
    return "\n".join(lines)


def _input_schema(tool: Tool, modes: list[Mode]) -> Schema:
    if not tool.selector:
        return form_schema(modes[0].forms[0]) | {"additionalProperties": False}
    properties = {tool.selector: {"type": "string", "enum": [mode.name for mode in modes]}}
    for form in (form for mode in modes for form in mode.forms):
        for name, schema in form_schema(form)["properties"].items():
            properties[name] = _widen(properties.get(name, schema), schema)
    return {
        "type": "object",
        "properties": properties,
        "required": [tool.selector],
        "additionalProperties": False,
    }


def _widen(first: Schema, second: Schema) -> Schema:
    """One schema for an argument that two modes share. It admits whatever either does."""
    merged = {key: value for key, value in first.items() if second.get(key) == value}
    if "enum" in first and "enum" in second:
        merged["enum"] = list(dict.fromkeys(first["enum"] + second["enum"]))
    if description := first.get("description") or second.get("description"):
        merged["description"] = description
    return merged


def _terse(schema: Schema, *, is_item: bool = False) -> Schema:
    """Without what tells a model nothing: every conversation pays for the whole list."""
    terse = dict(schema)
    if "default" not in terse and terse.get("maximum", 0) >= LARGEST_COUNT:
        del terse["maximum"]  # it only guards against overflow
    if terse.get("default") is False or terse.get("default") == []:
        del terse["default"]
    if "items" in terse:
        terse["items"] = _terse(terse["items"], is_item=True)
    if "properties" in terse:
        terse["properties"] = {name: _terse(each) for name, each in terse["properties"].items()}
        for each in terse["properties"].values() if is_item else ():
            each.pop("description", None)  # they are described once, at the top
    return terse
