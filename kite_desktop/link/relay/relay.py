"""`kite mcp`: carries MCP between a client's stdio and the tray, and outlives the tray's restarts.

It holds no secret and no policy, and never sends a request twice.
"""

from __future__ import annotations

import os
import sys
import threading

from kite_desktop.base.errors import UserError
from kite_desktop.base.executables import FROZEN
from kite_desktop.home import state_folder
from kite_desktop.link.autolaunch import open_link
from kite_desktop.link.dial import TIMEOUT
from kite_desktop.link.framing import (
    INVALID_REQUEST,
    BadMessage,
    LineSplitter,
    encode,
    is_request_id,
    parse,
    rpc_line,
)
from kite_desktop.link.relay import fallback_replies
from kite_desktop.link.relay.in_flight import InFlight

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kite_desktop.link.framing import Message

_STDIN, _STDOUT = 0, 1
_SETTLED_AFTER = 1.0  # seconds, by when the client has had its first answers


def run_relay(
    profile: str | None = None,
    read_only: bool = False,
    wait_for_login: bool = False,
    exclude: list[str] | None = None,
    max_reply: int | None = None,
) -> int:
    """Serve until the end of input. Raises UserError if the tray can't be had at the start."""
    lists = [*(exclude or []), os.environ.get("EXCLUDED_TOOLS", "")]
    tools = sorted(set(" ".join(lists).replace(",", " ").lower().split()))
    terms: Message = {"read_only": read_only, "exclude": tools}
    if max_reply is not None:
        terms["max_reply"] = max_reply
    relay = Relay(profile, terms, wait_for_login)
    if FROZEN:
        _prepare_for_upgrade()
    splitter = LineSplitter(is_limited=True)
    while chunk := os.read(_STDIN, 2**16):
        for line in splitter.feed(chunk):
            relay.accept(line)
    for line in splitter.feed(b"\n"):
        relay.accept(line)
    relay.finish()
    return 0


def _prepare_for_upgrade() -> None:
    """Load what starts a tray before an upgrade can replace the file that our code is read from."""
    loading = threading.Timer(_SETTLED_AFTER, __import__, ["kite_desktop.link.launch"])
    loading.daemon = True
    loading.start()


class Relay:
    """The router between one client's stdio and whichever tray is running."""

    def __init__(self, profile: str | None, terms: Message, wait_for_login: bool) -> None:
        self._folder = state_folder()
        self._profile = profile
        self._terms = terms
        self._writing = threading.Lock()
        self._links_opened = 0
        self._in_flight = self._connect(wait_for_login, handshake=None)

    def accept(self, line: bytes) -> None:
        """Deal with one line from the client."""
        try:
            self._route(parse(line), line)
        except BadMessage as refusal:
            # Under the id of a call in flight, this would read as that call having failed.
            if self._in_flight.is_answering(refusal.request_id):
                refusal.request_id = None
            self._to_client(refusal.reply())

    def finish(self) -> None:
        self._in_flight.finish()

    def _route(self, message: Message, line: bytes) -> None:
        request_id = message["id"] if is_request_id(message.get("id")) else None
        match message:
            case {"jsonrpc": "2.0", "method": str()} if request_id is not None:
                self._request(message, line)
            case {"jsonrpc": "2.0", "method": str(method)} if "id" not in message or (
                method.startswith("notifications/")  # some clients give these an id of null
            ):
                self._in_flight.notify(message, line)
            case {"id": _, "result": _} | {"id": _, "error": _} if "method" not in message:
                self._in_flight.respond(message)
            case _:
                raise BadMessage(
                    INVALID_REQUEST,
                    'A request needs "jsonrpc": "2.0", a method, and a string or integer id.',
                    request_id,
                )

    def _request(self, request: Message, line: bytes) -> None:
        if self._in_flight.is_answering(request["id"]):
            raise BadMessage(INVALID_REQUEST, f"The id {request['id']!r:.80} is already in use.")
        if self._in_flight.request(request, line):
            return
        if request["method"] == "ping":  # a keep-alive must not undo the person's Quit
            self._to_client(rpc_line(id=request["id"], result={}))
            return
        try:
            # The client is already running, so a missing login is now for each call to report.
            self._in_flight = self._connect(
                wait_for_login=True, handshake=self._in_flight.handshake
            )
            if not self._in_flight.request(request, line):
                raise UserError("Kite Desktop stopped as soon as it had started.")
        except UserError as error:
            self._to_client(
                fallback_replies.failed(
                    request, UserError(f"This call did not reach Kite Desktop. {error}")
                )
            )
            print(error, file=sys.stderr)

    def _connect(self, wait_for_login: bool, handshake: Message | None) -> InFlight:
        link, answer = open_link(
            self._folder, "mcp", self._profile, wait_for_login=wait_for_login, **self._terms
        )
        # The default may change, but a conversation must never drift to another account.
        self._profile = answer["profile"]
        if handshake:
            link.send(encode(handshake))
            try:
                link.read_line(TIMEOUT)  # the client has had this reply once
            except UserError:
                link.close()
                raise
            link.send(rpc_line(method="notifications/initialized"))
        self._links_opened += 1
        return InFlight(link, self._links_opened, handshake, self._to_client)

    def _to_client(self, line: bytes) -> None:
        unwritten = memoryview(line)
        with self._writing:
            try:
                while unwritten:
                    unwritten = unwritten[os.write(_STDOUT, unwritten) :]
            except OSError:
                os._exit(0)  # the client has gone, and this may not be the main thread
