"""A connection as the MCP SDK's pair of streams, with each result encoded only once.

Left to itself the SDK copies structured content twice and then encodes it again, which for a page
of rows costs more than all our work. So it travels through the SDK as text: see `encoded`.
"""

import asyncio
import json
from typing import Any

import orjson
from anyio import EndOfStream
from anyio.abc import ObjectStream
from mcp.shared.message import SessionMessage
from mcp_types import JSONRPCMessage, JSONRPCRequest, JSONRPCResponse, jsonrpc_message_adapter
from pydantic import ValidationError

from kite_desktop.link.connection import Connection
from kite_desktop.link.framing import INVALID_REQUEST, error_line, is_request_id

_ENCODED = "kite-desktop/encoded"
_LARGE = 250_000  # characters of a result, past which each copy of it takes a part of a frame


def encoded(json_object: str) -> dict[str, Any]:
    """Structured content that reaches the client as this very JSON."""
    return {_ENCODED: json_object}


def with_member(structured: dict[str, Any], key: str, value: str) -> dict[str, Any]:
    text = structured.get(_ENCODED)
    return encoded(
        orjson.dumps((orjson.loads(text) if text else structured) | {key: value}).decode()
    )


class Wire(ObjectStream[SessionMessage]):
    """The listener closes the connection, so closing this does nothing."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def receive(self) -> SessionMessage:
        while (fields := await self._connection.read_message()) is not None:
            is_request = "method" in fields and is_request_id(fields.get("id"))
            read = (
                JSONRPCRequest.model_validate
                if is_request
                else jsonrpc_message_adapter.validate_python
            )
            try:
                return SessionMessage(read(fields, by_name=False))
            except ValidationError:
                if is_request:
                    reason = "The message is not a JSON-RPC request, whose params are an object."
                    self._connection.send(error_line(fields["id"], INVALID_REQUEST, reason))
        raise EndOfStream

    async def send(self, item: SessionMessage) -> None:
        if is_large := len(_encoded_content(item.message)) > _LARGE:
            await asyncio.sleep(0)
        line = _encode(item.message)
        if is_large:
            await asyncio.sleep(0)
        self._connection.send(line)

    async def send_eof(self) -> None: ...

    async def aclose(self) -> None: ...


def _encoded_content(message: JSONRPCMessage) -> str:
    result = message.result if isinstance(message, JSONRPCResponse) else {}
    return str(result.get("structuredContent", {}).get(_ENCODED, ""))


def _encode(message: JSONRPCMessage) -> bytes:
    if isinstance(message, JSONRPCResponse) and (text := _encoded_content(message)):
        result = message.result | {"structuredContent": orjson.Fragment(text)}
        request_id = orjson.Fragment(json.dumps(message.id))  # it may be too large for orjson
        response = {"jsonrpc": "2.0", "id": request_id, "result": result}
        return orjson.dumps(response, option=orjson.OPT_APPEND_NEWLINE)
    return message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n"
