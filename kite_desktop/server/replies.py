"""Tool results: compact JSON text, the same value as structured content, and no secrets."""

from typing import Any

import orjson
from mcp_types import CallToolResult, TextContent

from kite_desktop.base.errors import UserError
from kite_desktop.base.redaction import mask_known, redact
from kite_desktop.link.protocol import error_meta
from kite_desktop.server.stream import encoded
from kite_desktop.server.tool import ErrorResult, NotedResult, Tool


def success(value: Any, *, is_error: bool = False) -> CallToolResult:
    if isinstance(value, NotedResult):
        result = success(value.value)
        result.content.append(TextContent(text=redact(value.note)))
        return result
    text = mask_known(orjson.dumps(value).decode())
    structured = encoded(text if isinstance(value, dict) else f'{{"data":{text}}}')
    return CallToolResult(
        content=[TextContent(text=text)], structured_content=structured, is_error=is_error
    )


def failure(error: UserError, tool: Tool | None) -> CallToolResult:
    if isinstance(error, ErrorResult):
        return success(error.envelope, is_error=True)
    text = redact(error.for_assistant())
    # Some clients hold errors to the output schema too.
    structured = {"data": {}, "meta": {}, "error": text} if tool and tool.output_schema else None
    return CallToolResult(
        content=[TextContent(text=text)],
        structured_content=structured,
        is_error=True,
        _meta=error_meta(error.code, redact(str(error))),
    )
