"""What a model of arguments accepts: as a flat JSON Schema, and in words."""

import functools
import re
from collections.abc import Iterable
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, WithJsonSchema
from pydantic.fields import FieldInfo

Schema = dict[str, Any]

_JSON_TYPES = {bool: "boolean", int: "integer", str: "string"}
# pydantic's name for each thing that a model is told, and JSON Schema's.
_KEYWORDS = {"description": "description", "ge": "minimum", "le": "maximum"}
_LIST_KEYWORDS = _KEYWORDS | {"min_length": "minItems", "max_length": "maxItems"}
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
    """Without references, null unions or titles. It is shared, so don't change it.

    It is read from the fields, since `model_json_schema` would first build every tool's validators.
    """
    fields = {field.alias or name: field for name, field in form.model_fields.items()}
    required = [name for name, field in fields.items() if field.is_required()]
    return {
        "type": "object",
        **({"required": required} if required else {}),
        "properties": {name: _field_schema(field) for name, field in fields.items()},
    }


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


def _field_schema(field: FieldInfo) -> Schema:
    schema = _type_schema(field.annotation, [*field.metadata, field])
    if not field.is_required() and field.default is not None:
        schema["default"] = field.default
    return schema


def _type_schema(annotation: Any, notes: list[Any]) -> Schema:
    """`notes` are what it was annotated with. A later one overrides an earlier."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):  # with None, which stands for leaving the argument out
        return _type_schema(parts[0], notes)
    if origin is Annotated:
        inner = FieldInfo.from_annotation(annotation)
        return _type_schema(inner.annotation, [*inner.metadata, inner, *notes])

    schema: Schema
    if stated := next((it.json_schema for it in notes if isinstance(it, WithJsonSchema)), None):
        schema = dict(stated)
    elif origin is Literal:
        schema = {"type": _JSON_TYPES[type(parts[0])], "enum": list(parts)}
    elif origin is list:
        schema = {"type": "array", "items": _type_schema(parts[0], [])}
    elif issubclass(annotation, BaseModel):
        schema = dict(form_schema(annotation))
    else:
        schema = {"type": _JSON_TYPES[annotation]}
    keywords = _LIST_KEYWORDS if origin is list else _KEYWORDS
    return schema | {
        keyword: value
        for name, keyword in keywords.items()
        for note in notes
        if (value := getattr(note, name, None)) is not None
    }
