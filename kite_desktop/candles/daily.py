"""Daily candles for one profile: from the store where it has them, and otherwise from Kite."""

import functools
from datetime import date, datetime, time, timedelta

from kite_desktop.base.clock import IST, Clock
from kite_desktop.broker.candles import END_OF_DAY, Candle, fetch_candles
from kite_desktop.broker.client import Kite
from kite_desktop.broker.market_hours import close_of, is_weekday
from kite_desktop.candles.series import Series, day_of
from kite_desktop.candles.store import CandleStore
from kite_desktop.catalog.instrument import Instrument

_DAY = timedelta(days=1)


class DailyCandles:
    """Candles come oldest first. A call that asks Kite may raise KiteError or LoginRequired."""

    def __init__(self, store: CandleStore, kite: Kite, clock: Clock) -> None:
        self.store = store
        self._kite = kite
        self._clock = clock

    async def between(self, token: int, first: date, last: date) -> list[Candle]:
        """Today's candle, if those days include it, is always as Kite has it now."""
        today = self._clock.today()
        return await self._read(token, first, min(last, today), complete_until=today - _DAY)

    async def completed(
        self, instrument: Instrument, days: int, *, in_background: bool = False
    ) -> list[Candle]:
        """Those of the last `days` whose session has ended."""
        first, last = self._completed_days(instrument, days)
        return await self._read(instrument.instrument_token, first, last, last, in_background)

    async def completed_on_disk(self, instrument: Instrument, days: int) -> list[Candle] | None:
        """Like `completed`, but None if that would have to ask Kite."""
        first, last = self._completed_days(instrument, days)
        kept = await self.store.series(instrument.instrument_token)
        is_current = kept and kept.answers(first, last, self._clock.today())
        return kept.between(first, last) if kept and is_current else None

    def _completed_days(self, instrument: Instrument, days: int) -> tuple[date, date]:
        now = self._clock.now()
        today = now.date()
        has_closed = is_weekday(today) and now >= close_of(instrument.exchange, today)
        return today - days * _DAY, today if has_closed else today - _DAY

    async def _read(
        self, token: int, first: date, last: date, complete_until: date, in_background: bool = False
    ) -> list[Candle]:
        if first > last:
            return []
        kept = await self.store.series(token)
        if kept and last <= complete_until and kept.answers(first, last, self._clock.today()):
            return kept.between(first, last)

        fetch = functools.partial(self._fetch, token, in_background=in_background)
        if kept and last < kept.first:
            return (await fetch(first, last)).candles  # the store is for the latest days
        series = None
        if kept and first <= kept.last:
            start, end = min(first, kept.first), max(last, kept.last)
            complete_until = max(complete_until, kept.last)
            if start == kept.first and kept.overlap:
                series = kept.continued_by(await fetch(day_of(kept.overlap[0]), end))
        else:
            start, end = first, last
        series = series or await fetch(start, end)
        if (completed := series.until(complete_until)).candles:
            await self.store.keep(token, completed)
        return series.between(first, last)

    async def _fetch(self, token: int, first: date, last: date, in_background: bool) -> Series:
        today = self._clock.today()  # before asking: the day may end while the reply is on its way
        start, end = datetime.combine(first, time(), IST), datetime.combine(last, END_OF_DAY, IST)
        candles = await fetch_candles(
            self._kite, token, "day", start, end, in_background=in_background
        )
        return Series(first, last, today, candles)
