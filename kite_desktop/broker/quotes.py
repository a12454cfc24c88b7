"""Quotes. Kite allows one request a second, so everyone who is waiting shares the next one."""

import asyncio
from collections import deque
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from enum import Enum
from urllib.parse import quote_plus

from kite_desktop.base.errors import LoginRequired
from kite_desktop.base.tasks import Tasks
from kite_desktop.broker.client import Kite, as_row
from kite_desktop.broker.errors import NotInPlan
from kite_desktop.broker.models.row import Row
from kite_desktop.broker.rate_limiter import Lane, Turn

_LONGEST_QUERY = 12_000  # bytes; Kite's servers refuse a URL of about 16 KB


class Detail(Enum):
    """From least to most. Each holds all that the one before it does."""

    LTP = ("/quote/ltp", 1000, ("instrument_token", "last_price"))
    OHLC = ("/quote/ohlc", 1000, ("instrument_token", "last_price", "ohlc"))
    FULL = ("/quote", 500, None)

    def __init__(self, path: str, capacity: int, keys: tuple[str, ...] | None) -> None:
        self.path, self.capacity, self._keys = path, capacity, keys

    def trim(self, quote: Row) -> Row:
        return quote if self._keys is None else {k: quote[k] for k in self._keys if k in quote}

    def covering(self, other: "Detail") -> "Detail":
        return max(self, other, key=list(Detail).index)


@dataclass(eq=False)
class _Call:
    detail: Detail
    unanswered: set[str]
    answer: asyncio.Future[dict[str, Row]]
    found: dict[str, Row] = field(default_factory=dict)


@dataclass
class _Batch:
    detail: Detail = Detail.LTP
    callers: dict[str, list[_Call]] = field(default_factory=dict)
    query_size: int = 0

    def admit(self, instrument: str, call: _Call) -> bool:
        is_new = instrument not in self.callers
        detail = self.detail.covering(call.detail)
        size = self.query_size + is_new * len(f"&i={quote_plus(instrument)}")
        if len(self.callers) + is_new > detail.capacity or size > _LONGEST_QUERY:
            return False
        self.detail, self.query_size = detail, size
        self.callers.setdefault(instrument, []).append(call)
        return True


class Quotes:
    def __init__(self, kite: Kite) -> None:
        self.in_plan: bool | None = None  # unknown until Kite has been asked
        self._kite = kite
        self._waiting: dict[Hashable, deque[tuple[str, _Call]]] = {}
        self._calls: set[_Call] = set()
        self._pump: asyncio.Task[None] | None = None
        self._tasks = Tasks()

    async def get(
        self, instruments: Iterable[str], detail: Detail, client: Hashable = None
    ) -> dict[str, Row]:
        """Quotes by id, fetched after this call was made. Ids that Kite doesn't know are absent."""
        if not (wanted := list(dict.fromkeys(instruments))):
            return {}
        call = _Call(detail, set(wanted), asyncio.get_running_loop().create_future())
        self._waiting.setdefault(client, deque()).extend((each, call) for each in wanted)
        if not self._pump or self._pump.done():
            self._pump = self._tasks.start(self._send_batches())
        self._calls.add(call)
        try:
            found = await call.answer
        finally:
            self._calls.discard(call)
        return {each: found[each] for each in wanted if each in found}

    async def close(self) -> None:
        _fail(self._calls, LoginRequired("the profile was closed"))
        await self._tasks.cancel()

    async def _send_batches(self) -> None:
        while self._waiting:
            turn = await self._kite.rate_limiter.turn(Lane.QUOTES)
            if (batch := self._next_batch()).callers:
                self._tasks.start(self._fetch(batch, turn))

    def _next_batch(self) -> _Batch:
        """One instrument from each client in turn, so that a long list starves nobody."""
        batch = _Batch()
        while self._waiting:
            client, queue = next(iter(self._waiting.items()))
            instrument, call = queue[0]
            if not call.answer.done() and not batch.admit(instrument, call):
                break
            queue.popleft()
            del self._waiting[client]
            if queue:
                self._waiting[client] = queue
        return batch

    async def _fetch(self, batch: _Batch, turn: Turn) -> None:
        query = [("i", instrument) for instrument in batch.callers]
        try:
            reply = await self._kite.read(batch.detail.path, query, lane=Lane.QUOTES, turn=turn)
            quotes = as_row(reply or {})
            self.in_plan = True
            for instrument, calls in batch.callers.items():
                for call in calls:
                    _deliver(call, instrument, quotes.get(instrument))
        except Exception as error:
            if isinstance(error, NotInPlan):
                self.in_plan = False
            _fail((call for calls in batch.callers.values() for call in calls), error)


def _fail(calls: Iterable[_Call], error: Exception) -> None:
    for call in calls:
        if not call.answer.done():
            call.answer.set_exception(error)


def _deliver(call: _Call, instrument: str, quote: Row | None) -> None:
    if quote:
        call.found[instrument] = call.detail.trim(quote)
    call.unanswered.discard(instrument)
    if not call.unanswered and not call.answer.done():
        call.answer.set_result(call.found)
