"""Fetching many instruments' daily candles, behind every request that a client is waiting for."""

import asyncio

from kite_desktop.base.errors import LoginRequired, UserError
from kite_desktop.base.tasks import Tasks
from kite_desktop.broker.candles import Candle
from kite_desktop.broker.errors import NotConnected, NotInPlan
from kite_desktop.candles.daily import DailyCandles
from kite_desktop.catalog.instrument import Instrument

Outcome = list[Candle] | UserError

_AT_ONCE = 3  # as many as Kite allows in a second
_FAILS_THEM_ALL = (LoginRequired, NotConnected, NotInPlan)


class Backfill:
    """A queue that carries on when those who asked have gone."""

    def __init__(self, candles: DailyCandles) -> None:
        self._candles = candles
        self._places = asyncio.Semaphore(_AT_ONCE)
        self._queued: dict[tuple[int, int], asyncio.Task[Outcome]] = {}
        self._failure: UserError | None = None  # of all that are queued
        self._tasks = Tasks()

    def add(self, instrument: Instrument, days: int) -> asyncio.Future[Outcome]:
        """Its completed candles of the last `days`. Cancelling the result stops nothing."""
        if not self._queued:
            self._failure = None
        key = instrument.instrument_token, days
        if key not in self._queued:
            self._queued[key] = self._tasks.start(self._fetch(instrument, days))
            self._queued[key].add_done_callback(lambda _: self._queued.pop(key))
        return asyncio.shield(self._queued[key])

    async def close(self) -> None:
        await self._tasks.cancel()

    async def _fetch(self, instrument: Instrument, days: int) -> Outcome:
        async with self._places:
            try:
                return self._failure or await self._candles.completed(
                    instrument, days, in_background=True
                )
            except UserError as error:
                if isinstance(error, _FAILS_THEM_ALL):
                    self._failure = error
                return error
