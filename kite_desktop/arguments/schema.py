"""What a model of arguments accepts: as a flat JSON Schema, and in words."""

import functools
import re
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]

_KEPT = ("type", "enum", "description", "minimum", "maximum", "minItems", "maxItems", "required")
_KINDS = {
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "string": "a string",
    "array": "a list",
    "object": "an object",
}
_RUN_OF_CHARACTERS = re.compile(r"\^(?P<allowed>\[[^]]+\])\{(?P<fewest>\d+),(?P<most>\d+)\}\$")


@functools.cache
def form_schema(form: type[BaseModel]) -> Schema:
    """Without references, null unions or titles. It is shared, so don't change it."""
    schema = form.model_json_schema()
    return _flatten(schema, schema.get("$defs", {}))


def schema_at(schema: Schema, path: Iterable[str | int]) -> Schema:
    """The schema of one argument or a part of it. Empty if there is no such argument."""
    for step in path:
        parts = schema.get("properties", {})
        schema = schema.get("items", {}) if isinstance(step, int) else parts.get(step, {})
    return schema


def in_words(schema: Schema) -> str:
    """Such as "a whole number from 1 to 500"."""
    if "enum" in schema:
        return f"one of {', '.join(map(str, schema['enum']))}"
    words = _KINDS[schema["type"]]
    if schema["type"] == "array":
        size = f"{schema.get('minItems', 0)} to {most} " if (most := schema.get("maxItems")) else ""
        keys = ", ".join(schema["items"].get("required", ()))
        return f"{words} of {size}{schema['items']['type']}s" + (f" with {keys}" if keys else "")
    if "minimum" in schema:
        words += f" from {schema['minimum']}"
    if "maximum" in schema:
        words += f" to {schema['maximum']}"
    return words


def pattern_in_words(pattern: str) -> str:
    """Such as "1 to 20 letters or digits"."""
    if not (run := _RUN_OF_CHARACTERS.fullmatch(pattern)):
        return f"text that matches {pattern}"
    samples = {"letters": "A", "digits": "0", "hyphens": "-"}
    kinds = [kind for kind, sample in samples.items() if re.fullmatch(run["allowed"], sample)]
    return f"{run['fewest']} to {run['most']} {' or '.join(kinds)}"


def _flatten(schema: Schema, definitions: Schema) -> Schema:
    if "anyOf" in schema:
        schema = schema["anyOf"][0] | {k: v for k, v in schema.items() if k != "anyOf"}
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    flat = {key: schema[key] for key in _KEPT if key in schema}
    if "const" in schema:
        flat["enum"] = [schema["const"]]
    if "items" in schema:
        flat["items"] = _flatten(schema["items"], definitions)
    if schema.get("type") == "object":
        flat.pop("description", None)  # a model's docstring is for us
        flat["properties"] = {
            name: _flatten(each, definitions) for name, each in schema["properties"].items()
        }
    if schema.get("default") is not None:
        flat["default"] = schema["default"]
    return flat
