"""The loopback Kite, in a process of its own so that it never holds up the client's clock."""

import asyncio
import contextlib
import multiprocessing
import time
from dataclasses import dataclass
from multiprocessing.managers import BaseManager

from kite_desktop.practice.http.server import Options, PracticeServer


@dataclass
class Arrival:
    method: str
    path: str
    at: float  # on the monotonic clock, which every process shares
    status: int | None = None

    @property
    def is_write(self):
        return self.method != "GET" and not self.path.startswith("/margins")


class Kite:
    def __init__(self, instruments, holdings):
        self._latency = 0.0
        self._arrivals = []
        self._files = {}
        options = Options(instruments=instruments, holdings=holdings, moving_prices=False)
        self._server = PracticeServer(options, wrap=self._wrap)
        self._server.start()

    def login(self):
        return self._server.root, self._server.issue_token()

    def act(self, action, *arguments):
        """Runs a module-level function on the simulated broker."""
        return self._server.call(lambda kite: action(kite, *arguments))

    def set_latency(self, seconds):
        self._latency = seconds

    def arrivals(self, since):
        return [arrival for arrival in self._arrivals if arrival.at >= since]

    def _wrap(self, app):
        async def serve(scope, receive, send):
            arrival = Arrival(scope["method"], scope["path"], time.monotonic())
            self._arrivals.append(arrival)
            # The real catalog is a ready file, so nobody is charged for generating this one.
            is_file = arrival.path.startswith("/instruments") and arrival.path.count("/") <= 2
            if not (reply := self._files.get(arrival.path)):
                reply = await _collect(app, scope, receive)
            if is_file:
                self._files[arrival.path] = reply
            arrival.status = reply[0]["status"]
            if self._latency:
                await asyncio.sleep(self._latency)
            for message in reply:
                await send(message)

        return serve


async def _collect(app, scope, receive):
    messages = []

    async def keep(message):
        messages.append(message)

    await app(scope, receive, keep)
    start, *parts = messages
    return [start, {"type": "http.response.body", "body": b"".join(it["body"] for it in parts)}]


class _Manager(BaseManager):
    pass


_Manager.register("Kite", Kite)


@contextlib.contextmanager
def loopback_kite(instruments, holdings):
    with _Manager(ctx=multiprocessing.get_context("spawn")) as manager:
        yield manager.Kite(instruments, holdings)
