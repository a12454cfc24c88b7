"""The link to Kite. It fails, lets events in between any two requests, and records it all."""

import asyncio
import json
from concurrent.futures import Future
from dataclasses import dataclass
from typing import NamedTuple

from starlette.responses import JSONResponse

from tests.safety.outside.book import Book, Order
from tests.support.faults import WRITE_PATHS, Seen

LISTS = ["/orders", "/portfolio/positions", "/portfolio/holdings", "/gtt"]
OTHER_READS = ["/quote", "/alerts", "/margins", "/user/margins"]
READ_FAULTS = ["error", "error", "null", "slow"]
WRITE_FAULTS = ["lost", "reply lost", "refused"]

_NULL = JSONResponse({"status": "success", "data": None})
_ERROR = JSONResponse({"status": "error", "error_type": "NetworkException"}, 502)
_REFUSAL = JSONResponse({"status": "error", "error_type": "InputException", "message": "No."}, 400)


class Moment(NamedTuple):
    time: float
    book: Book


class Trouble(NamedTuple):
    time: float  # when it was over
    path: str
    fault: str


@dataclass
class Write:
    seen: Seen
    time: float
    owner: object
    fault: str | None
    id: str | None = None  # of what it made or changed, if Kite took it
    order: Order | None = None  # what it left there


class Link:
    """Only `release_due` is for use off Kite's thread."""

    def __init__(self, scene, clock, owner_of):
        self.history, self.troubles, self.writes = [], [], []
        self.read_faults = {}  # by path: the fault, and how many more times
        self.write_fault = None
        self.ambushes = []  # each an event, and the requests to let by; None waits for a write
        self.stalled = {}
        self._scene, self._clock, self._owner_of = scene, clock, owner_of

    def note(self, *, is_new=False):
        book = self._scene.book
        if is_new or not self.history or book != self.history[-1].book:
            self.history.append(Moment(self._clock.monotonic(), book))

    def heal(self):
        self.read_faults, self.write_fault, self.ambushes = {}, None, []

    def moments(self, start, end):
        """Each state that the account was in between those times."""
        before = [it for it in self.history if it.time <= start][-1:]
        return before + [it for it in self.history if start < it.time <= end]

    def troubles_since(self, time):
        return [it for it in self.troubles if it.time >= time]

    def release_due(self):
        for gate, due in list(self.stalled.items()):
            if due <= self._clock.monotonic():
                del self.stalled[gate]
                gate.set_result(None)

    async def carry(self, trip):
        seen = trip.seen
        is_write = seen.method != "GET" and seen.path.startswith(WRITE_PATHS)
        fault = self._take_write_fault() if is_write else self._take_read_fault(seen.path)
        delay = self._scene.dice.choice([1, 3, 7]) if fault == "slow" else 0
        if fault:
            self.troubles.append(Trouble(self._clock.monotonic() + delay, seen.path, fault))
        if delay:
            self.stalled[gate := Future()] = self._clock.monotonic() + delay
            await asyncio.wrap_future(gate)
        if is_write:
            write = Write(seen, self._clock.monotonic(), self._owner_of(seen), fault)
            self.writes.append(write)
        reply = await trip.act() if fault in (None, "slow", "reply lost") else None
        if is_write and reply and reply[0]["status"] == 200:
            write.id = str(*json.loads(reply[1]["body"])["data"].values())
        self._spring_ambushes(is_write)
        self.note(is_new=is_write)
        if fault in ("lost", "reply lost"):
            trip.disconnect()
        elif reply:
            await trip.deliver(reply)
        else:
            await trip.respond({"null": _NULL, "error": _ERROR, "refused": _REFUSAL}[fault])

    def _take_write_fault(self):
        fault, self.write_fault = self.write_fault, None
        return fault

    def _take_read_fault(self, path):
        for prefix, (fault, times) in self.read_faults.items():
            if times and path.startswith(prefix):
                self.read_faults[prefix] = fault, times - 1
                return fault
        return None

    def _spring_ambushes(self, is_write):
        ambushes, self.ambushes = self.ambushes, []
        for event, wait in ambushes:
            if wait == 0 or (wait is None and is_write):
                self._scene.happen(event)
            else:
                self.ambushes.append((event, wait and wait - 1))
