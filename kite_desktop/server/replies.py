"""Tool results: compact JSON text, the same value as structured content, and no secrets."""

import bisect
from typing import Any

import orjson
from mcp_types import CallToolResult, TextContent

from kite_desktop.base.errors import UserError
from kite_desktop.base.redaction import mask_known, redact
from kite_desktop.link.protocol import error_meta
from kite_desktop.server.fitting import Shortenable
from kite_desktop.server.stream import encoded, with_member
from kite_desktop.server.tool import ErrorResult, NotedResult, Tool


def fitted(value: Any, most_bytes: int | None) -> CallToolResult:
    """The value, shortened if it can be and its text is too long. One row is always kept."""
    if isinstance(value, CallToolResult):
        return value
    if not isinstance(value, Shortenable):
        return success(value)
    whole = success(value.whole)
    if most_bytes is None or value.most_rows < 1 or size(whole) <= most_bytes:
        return whole

    def size_with(count: int) -> int:
        return size(success(value.shortened(count)))

    # From below, since few of a long list's rows fit, and a trial costs as much as it has rows.
    fitting, trial = 0, 1
    while trial <= value.most_rows and size_with(trial) <= most_bytes:
        fitting, trial = trial, trial * 2
    untried = range(fitting + 1, min(trial, value.most_rows + 1))
    fitting += bisect.bisect(untried, most_bytes, key=size_with)
    return success(value.shortened(max(fitting, 1)))


def size(result: CallToolResult) -> int:
    return sum(len(part.text.encode()) for part in result.content if isinstance(part, TextContent))


def with_note(result: CallToolResult, key: str, note: str) -> CallToolResult:
    """As a further text, and under `key`: Claude Code shows its model only structured content."""
    note = redact(note)
    result.content.append(TextContent(text=note))
    if result.structured_content:
        result.structured_content = with_member(result.structured_content, key, note)
    return result


def success(value: Any, *, is_error: bool = False) -> CallToolResult:
    if isinstance(value, NotedResult):
        return with_note(success(value.value), "notice", value.note)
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
