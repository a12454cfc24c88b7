"""The wire between the product and the practice account: it records, and it fails on demand.

wire = Wire()
with PracticeServer(wrap=wire) as server:
    wire.drop("POST", "/orders", after=True)  # Kite places the next order; the reply is lost
    ...
    assert len(wire.writes) == 1
"""

import asyncio
import json
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from starlette.datastructures import Headers, ImmutableMultiDict, QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

WRITE_PATHS = ("/orders", "/gtt", "/alerts", "/portfolio/positions")


@dataclass
class Seen:
    """One request. `query` and `form` are mappings that also have `getlist`."""

    method: str
    path: str
    query: QueryParams
    headers: Headers
    body: bytes
    acted: bool = False
    """Whether it reached Kite, and Kite has finished with it."""
    status: int | None = None
    """What the client was sent, if anything."""
    client_port: int = 0
    """The same for requests that shared a connection."""

    @property
    def form(self):
        return ImmutableMultiDict(parse_qsl(self.body.decode(), keep_blank_values=True))

    @property
    def fields(self):
        return dict(self.form)

    def json(self):
        return json.loads(self.body)


@dataclass
class Fault:
    method: str | None
    prefix: str
    times: int | None
    play: Callable
    hits: list[Seen] = field(default_factory=list)
    _released: Future = field(default_factory=Future)

    def release(self):
        """Let requests that hang here go on."""
        if not self._released.done():
            self._released.set_result(None)

    async def released(self):
        # Each request waits on a future of its own, which stopping the server cancels.
        turn = Future()
        self._released.add_done_callback(
            lambda _: turn.set_running_or_notify_cancel() and turn.set_result(None)
        )
        await asyncio.wrap_future(turn)

    def matches(self, seen):
        spent = self.times is not None and len(self.hits) >= self.times
        return (
            not spent and self.method in (None, seen.method) and seen.path.startswith(self.prefix)
        )


class Wire:
    """Pass it as `wrap=`. Any thread may use it.

    A fault takes a method (None: any) and a path prefix, and strikes the next `times` matching
    requests (None: all of them). With `after=True` Kite acts on the request first. Faults are
    tried in the order they were set.
    """

    def __init__(self):
        self._lock = threading.Lock()
        self._seen = []
        self._faults = []

    @property
    def requests(self):
        with self._lock:
            return list(self._seen)

    @property
    def writes(self):
        """The requests that would change an order, a GTT, an alert or a position."""
        return [s for s in self.requests if s.method != "GET" and s.path.startswith(WRITE_PATHS)]

    def sent(self, method=None, prefix="/"):
        return [
            s for s in self.requests if method in (None, s.method) and s.path.startswith(prefix)
        ]

    def forget(self):
        """Empty the record."""
        with self._lock:
            self._seen.clear()

    def heal(self):
        """Remove every fault, and release whatever hangs."""
        with self._lock:
            faults, self._faults = self._faults, []
        for fault in faults:
            fault.release()

    def drop(self, method=None, prefix="/", *, times=1, after=False):
        """Close the connection without a reply."""

        async def play(trip, fault):
            if after:
                await trip.act()
            trip.disconnect()

        return self._set(method, prefix, times, play)

    def hang(self, method=None, prefix="/", *, times=1, after=False):
        """Stall until the fault's `release()`. The request then runs on, client or no client."""

        async def play(trip, fault):
            if not after:
                await fault.released()
            reply = await trip.act()
            await fault.released()
            await trip.deliver(reply)

        return self._set(method, prefix, times, play)

    def cut_short(self, method=None, prefix="/", *, times=1):
        """Let Kite act, send half of its reply's body, and close the connection."""

        async def play(trip, fault):
            start, *parts = await trip.act()
            body = b"".join(part.get("body", b"") for part in parts)
            half = {"type": "http.response.body", "body": body[: len(body) // 2], "more_body": True}
            await trip.deliver([start, half])
            trip.disconnect()

        return self._set(method, prefix, times, play)

    def reply(self, method=None, prefix="/", *, status=200, body="", times=1, after=False):
        """Answer with this instead: a dict or list as JSON, text or bytes as HTML."""
        kind = JSONResponse if isinstance(body, dict | list) else HTMLResponse

        async def play(trip, fault):
            if after:
                await trip.act()
            await trip.respond(kind(body, status))

        return self._set(method, prefix, times, play)

    def refuse(self, method=None, prefix="/", *, status, error_type, message, **when):
        """Answer with an error in Kite's envelope."""
        body = {"status": "error", "message": message, "data": None, "error_type": error_type}
        return self.reply(method, prefix, status=status, body=body, **when)

    def bad_gateway(self, method=None, prefix="/", **when):
        page = "<html><body><h1>502 Bad Gateway</h1></body></html>"
        return self.reply(method, prefix, status=502, body=page, **when)

    def throttle(self, method=None, prefix="/", **when):
        error = {"error_type": "NetworkException", "message": "Too many requests"}
        return self.refuse(method, prefix, status=429, **error | when)

    def error_in_200(self, method=None, prefix="/", **when):
        error = {"error_type": "GeneralException", "message": "Something went wrong."}
        return self.refuse(method, prefix, status=200, **error | when)

    def intercept(self, play):
        """Have `await play(trip)` deal with every request, on Kite's thread."""
        return self._set(None, "/", None, lambda trip, fault: play(trip))

    def __call__(self, app):
        async def serve(scope, receive, send):
            request = Request(scope, receive)
            body = await request.body()
            seen = Seen(request.method, scope["path"], request.query_params, request.headers, body)
            seen.client_port = request.client.port
            with self._lock:
                self._seen.append(seen)
                fault = next((fault for fault in self._faults if fault.matches(seen)), None)
                if fault:
                    fault.hits.append(seen)
            trip = _Trip(app, scope, send, seen)
            await (fault.play(trip, fault) if fault else trip.pass_through())

        return serve

    def _set(self, method, prefix, times, play):
        fault = Fault(method, prefix, times, play)
        with self._lock:
            self._faults.append(fault)
        return fault


class _Trip:
    """One request on its way."""

    def __init__(self, app, scope, send, seen):
        self._app = app
        self._scope = scope
        self._send = send
        self.seen = seen
        self._unread = [{"type": "http.request", "body": seen.body}]

    async def pass_through(self):
        await self._run(self._forward)

    async def act(self):
        """Let Kite handle the request, and return its reply unsent."""
        reply = []

        async def keep(message):
            reply.append(message)

        await self._run(keep)
        return reply

    async def deliver(self, messages):
        for message in messages:
            await self._forward(message)

    async def respond(self, response: Response):
        await response(self._scope, self._receive, self._forward)

    def disconnect(self):
        # ASGI has no way to hang up, but uvicorn's `send` is a method of what holds the transport.
        cycle = self._send.__self__
        cycle.disconnected = True
        cycle.transport.close()

    async def _run(self, send):
        async def note(message):
            self.seen.acted = True
            await send(message)

        await self._app(self._scope, self._receive, note)

    async def _receive(self):
        if self._unread:
            return self._unread.pop()
        return await asyncio.Future()

    async def _forward(self, message):
        if message["type"] == "http.response.start":
            self.seen.status = message["status"]
        await self._send(message)
