"""One JSON message to a line, and the limits on what a client may send."""

from __future__ import annotations

import json
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeGuard

    Message = dict[str, Any]

LONGEST_LINE = 2**20
DEEPEST_NESTING = 64

PARSE_ERROR = -32700
INVALID_REQUEST = -32600

RequestId = int | str

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"

# Clients write a request's id before its parameters or after them, so it is near one end.
_END = 256
_SCALAR = rb'\s*(?:-?\d+|"[ !#-\[\]-~]*")\s*'
_ID_AT_START = rb'^\{(?:\s*"\w+"\s*:%s,)*?\s*"id"\s*:(%s)[,}]' % (_SCALAR, _SCALAR)
_ID_AT_END = rb',\s*"id"\s*:(%s)(?:,\s*"\w+"\s*:%s)*\}$' % (_SCALAR, _SCALAR)


class BadMessage(Exception):
    """A line that is refused, with the JSON-RPC error to answer it with."""

    def __init__(self, code: int, reason: str, request_id: RequestId | None = None) -> None:
        super().__init__(reason)
        self.code = code
        self.request_id = request_id

    def reply(self) -> bytes:
        return error_line(self.request_id, self.code, str(self))


class LineSplitter:
    """Cuts a stream into lines, without their endings. Blank lines are dropped."""

    def __init__(self, *, is_limited: bool) -> None:
        """If limited, an endless line takes bounded memory: it loses its middle, not its ends."""
        self._is_limited = is_limited
        self._unfinished = bytearray()

    def feed(self, chunk: bytes) -> list[bytes]:
        *lines, rest = chunk.split(b"\n")
        if lines and self._unfinished:
            lines[0] = b"".join((self._unfinished, lines[0]))
            self._unfinished.clear()
        self._unfinished += rest
        if self._is_limited:
            del self._unfinished[LONGEST_LINE:-_END]
        return [
            line.removeprefix(_BYTE_ORDER_MARK).removesuffix(b"\r")
            for line in lines
            if line and not line.isspace()
        ]


def encode(message: Message) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"


def rpc_line(**members: object) -> bytes:
    return encode({"jsonrpc": "2.0", **members})


def error_line(request_id: RequestId | None, code: int, reason: str) -> bytes:
    return rpc_line(id=request_id, error={"code": code, "message": reason})


def parse(line: bytes) -> Message:
    """A client's line as a JSON object within the limits. Raises BadMessage."""
    if len(line) > LONGEST_LINE:
        raise _refusal(line, INVALID_REQUEST, f"is over the limit of {LONGEST_LINE >> 20} MiB")
    try:
        message = json.loads(line.decode())
        brackets = line.count(b"{") + line.count(b"[")
        is_too_deep = brackets > DEEPEST_NESTING and _is_too_deep(message)
        if b"\\u" in line:  # JSON can escape half of a surrogate pair, which is no character
            json.dumps(message, ensure_ascii=False).encode()
    except UnicodeError:
        raise _refusal(line, PARSE_ERROR, "is not UTF-8") from None
    except ValueError as error:
        raise _refusal(line, PARSE_ERROR, f"is not JSON: {error}") from None
    except RecursionError:
        is_too_deep = True
    if is_too_deep:
        raise _refusal(line, INVALID_REQUEST, f"nests more than {DEEPEST_NESTING} levels deep")
    if not isinstance(message, dict):
        raise _refusal(line, INVALID_REQUEST, "must be one JSON object; batches are not supported")
    return message


def is_request_id(value: object) -> TypeGuard[RequestId]:
    return type(value) in (int, str)


def _is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(DEEPEST_NESTING + 1):
        containers = [each for each in level if isinstance(each, (dict, list))]
        if not containers:
            return False
        level = [
            child
            for each in containers
            for child in (each.values() if isinstance(each, dict) else each)
        ]
    return True


def _refusal(line: bytes, code: int, fault: str) -> BadMessage:
    """The error for a bad line.

    Addressed to the line's id if that can be made out, so that its sender stops waiting.
    """
    found = re.search(_ID_AT_START, line[:_END]) or re.search(_ID_AT_END, line[-_END:])
    request_id = None
    if found:
        written = found[1].strip().decode()
        request_id = written[1:-1] if written.startswith('"') else int(written)
    return BadMessage(code, f"The message {fault}.", request_id)
