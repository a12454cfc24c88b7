"""Moving averages, RSI and ATR for several instruments, on candles that have ended."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import InvalidInput
from kite_desktop.base.text import plain
from kite_desktop.broker.candles import Candle, Interval, fetch_candles
from kite_desktop.broker.errors import KiteError, NotInPlan
from kite_desktop.broker.market_hours import close_of
from kite_desktop.broker.models.row import Row
from kite_desktop.catalog.index import Index
from kite_desktop.catalog.instrument import Instrument, split_id
from kite_desktop.catalog.suggestions import did_you_mean
from kite_desktop.finance import indicators
from kite_desktop.finance.rupees import rounded
from kite_desktop.insights.report import Report

LONGEST_PERIOD = 250  # so that its history fits one request at every interval
NO_CANDLES = "Kite has no completed candles for it."

_HISTORY_PER_PERIOD = 5  # by then an EMA's starting value weighs under 0.1%
_FEWEST_CANDLES = 250
_SESSION_MINUTES = 375
_DAYS_PER_TRADING_DAY = 1.5
_LONGEST_BREAK = 7


@dataclass(frozen=True)
class Study:
    interval: Interval
    periods: Sequence[int]  # of the moving averages
    wilder_period: int  # of RSI and ATR

    @property
    def candles_wanted(self) -> int:
        return max(_HISTORY_PER_PERIOD * max(*self.periods, self.wilder_period), _FEWEST_CANDLES)

    @property
    def minutes(self) -> int:
        return 24 * 60 if self.interval == "day" else int(self.interval.removesuffix("minute") or 1)

    @property
    def span(self) -> timedelta:
        sessions = self.candles_wanted / math.ceil(_SESSION_MINUTES / self.minutes)
        return timedelta(days=math.ceil(sessions * _DAYS_PER_TRADING_DAY) + _LONGEST_BREAK)

    @property
    def method(self) -> str:
        return (
            f"Completed '{self.interval}' candles only, the last {self.candles_wanted} at most; "
            "close is the last one's, not a live price. EMA weighs 2/(n+1) and starts from an SMA. "
            f"RSI and ATR are Wilder's, over {self.wilder_period}. below_sma lists the periods "
            "whose SMA is above close. null means too few candles."
        )


async def study_instruments(account: Account, index: Index, names: list[str], study: Study) -> Row:
    report = Report(account.clock)
    rows: dict[str, Row | None] = dict.fromkeys(index.quote_id(name) or name for name in names)

    async def add(id: str) -> None:
        try:
            if candles := await _completed_candles(account, _find(account, index, id), study):
                rows[id] = measure(id, candles, study)
            else:
                report.missing[id] = NO_CANDLES
        except NotInPlan:
            raise  # which spares the others waiting their turns for the same refusal
        except (KiteError, InvalidInput) as error:
            report.missing[id] = plain(error.for_assistant(), 120)

    tasks = [asyncio.ensure_future(add(id)) for id in rows]
    try:
        await report.read("candles", asyncio.gather(*tasks))
    finally:
        for task in tasks:
            task.cancel()
    return report.finish({"instruments": [row for row in rows.values() if row]}, study.method)


def _find(account: Account, index: Index, id: str) -> Instrument:
    if instrument := account.catalog.lookup().find(*split_id(id)):
        return instrument
    raise InvalidInput(f"Not found. {did_you_mean(index.near_matches(id, 2))}")


async def _completed_candles(
    account: Account, instrument: Instrument, study: Study
) -> list[Candle]:
    if study.interval == "day":
        return await account.candles.completed(instrument, study.span.days)
    now = account.clock.now()  # before asking: a candle may end while its reply is on the way
    token = instrument.instrument_token
    candles = await fetch_candles(account.kite, token, study.interval, now - study.span, now)
    while candles and _end(candles[-1], instrument.exchange, study) > now:
        candles.pop()
    return candles


def _end(candle: Candle, exchange: str, study: Study) -> datetime:
    start = datetime.fromisoformat(candle[0])
    return min(start + timedelta(minutes=study.minutes), close_of(exchange, start.date()))


def measure(id: str, candles: list[Candle], study: Study) -> Row:
    """The study's figures at the last candle. There must be one."""
    candles = candles[-study.candles_wanted :]
    starts, _opens, highs, lows, closes, *_ = zip(*candles, strict=False)
    close, start = closes[-1], datetime.fromisoformat(starts[-1])
    places = 2 if close >= 100 else 4
    averages = {period: indicators.sma(closes, period) for period in study.periods}
    return {
        "id": id,
        "candle": f"{start:%Y-%m-%d}" if study.interval == "day" else f"{start:%Y-%m-%d %H:%M}",
        "candles": len(candles),
        "close": close,
        "sma": {str(period): rounded(mean, places) for period, mean in averages.items()},
        "below_sma": [period for period, mean in averages.items() if mean and close < mean],
        "ema": {str(it): rounded(indicators.ema(closes, it), places) for it in study.periods},
        "rsi": rounded(indicators.rsi(closes, study.wilder_period), 1),
        "atr": rounded(indicators.atr(highs, lows, closes, study.wilder_period), places),
    }
