"""MCP over one connection to the tray: the requests that each side still owes an answer to."""

from __future__ import annotations

import json
import re
import threading

from kite_desktop.link.framing import RequestId, encode, is_request_id, rpc_line
from kite_desktop.link.relay import fallback_replies

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from kite_desktop.link.dial import Link
    from kite_desktop.link.framing import Message

CANCELLED = "notifications/cancelled"

# How the tray's results begin. Matching this spares parsing the largest messages.
_RESULT = re.compile(rb'\{"jsonrpc":"2\.0","id":(\d+|"[^"\\]*"),"result":')

# At the end of input. A client that has gone must not leave its approval dialog open for long.
_GRACE_FOR_READS = 5.0
_GRACE_FOR_TRADES = 0.5
_GRACE_FOR_OUTPUT = 5.0


class InFlight:
    """The unanswered requests on one link to the tray.

    Passes the tray's lines to the client from a thread of its own, until the link ends.
    """

    def __init__(
        self, link: Link, number: int, handshake: Message | None, to_client: Callable[[bytes], None]
    ) -> None:
        self.handshake = handshake  # the `initialize` request that the tray accepted
        self._link = link
        self._to_client = to_client
        # Each tray numbers its own requests from 1. Without a prefix, a late answer to one tray's
        # approval form could be taken for the answer to the next one's.
        self._prefix = f"kite-{number}-"
        self._requests: dict[RequestId, Message] = {}
        self._tray_requests: dict[str, RequestId] = {}
        self._is_open = True
        self._changed = threading.Condition()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def is_answering(self, request_id: RequestId | None) -> bool:
        return request_id in self._requests

    def request(self, message: Message, line: bytes) -> bool:
        """Send a request, to which an answer will follow. False, unsent, if the link has ended."""
        with self._changed:
            if not self._is_open:
                return False
            self._requests[message["id"]] = message
        self._link.send(line + b"\n")
        return True

    def notify(self, message: Message, line: bytes) -> None:
        match message:
            case {"params": {"requestId": request_id}} if message["method"] == CANCELLED:
                self._pop_request(request_id)
        self._link.send(line + b"\n")

    def respond(self, message: Message) -> None:
        """Pass on the client's answer to a request, unless another tray asked it."""
        with self._changed:
            original = self._tray_requests.pop(str(message["id"]), None)
        if original is not None:
            self._link.send(encode({**message, "id": original}))

    def finish(self) -> None:
        """Give the requests in flight a moment to be answered, then hang up."""
        with self._changed:
            is_trading = any(map(fallback_replies.may_trade, self._requests.values()))
            grace = _GRACE_FOR_TRADES if is_trading else _GRACE_FOR_READS
            self._changed.wait_for(lambda: not self._requests, grace)
        self._link.hang_up()
        self._reader.join(_GRACE_FOR_OUTPUT)

    def _read(self) -> None:
        try:
            while (line := self._link.read_line()) is not None:
                self._to_client(self._for_client(line))
        finally:
            self._end()

    def _for_client(self, line: bytes) -> bytes:
        if result := _RESULT.match(line):
            self._succeed(json.loads(result[1]))
            return line + b"\n"
        message = json.loads(line)
        match message:
            case {"method": _, "id": request_id}:
                message["id"] = self._prefix + str(request_id)
                with self._changed:
                    self._tray_requests[message["id"]] = request_id
            case {"method": method, "params": {"requestId": request_id}} if method == CANCELLED:
                message["params"]["requestId"] = alias = self._prefix + str(request_id)
                with self._changed:
                    self._tray_requests.pop(alias, None)
            case {"id": request_id, "result": _}:
                self._succeed(request_id)
            case {"id": request_id}:
                self._pop_request(request_id)
        return encode(message)

    def _succeed(self, request_id: RequestId) -> None:
        request = self._pop_request(request_id)
        if request and request["method"] == "initialize":
            self.handshake = request

    def _pop_request(self, request_id: object) -> Message | None:
        with self._changed:
            self._changed.notify()
            return self._requests.pop(request_id, None) if is_request_id(request_id) else None

    def _end(self) -> None:
        with self._changed:
            self._is_open = False
            requests, self._requests = self._requests, {}
            tray_requests, self._tray_requests = self._tray_requests, {}
            self._changed.notify()
        self._link.close()
        for alias in tray_requests:
            self._to_client(rpc_line(method=CANCELLED, params={"requestId": alias}))
        for request in requests.values():
            self._to_client(fallback_replies.interrupted(request))
