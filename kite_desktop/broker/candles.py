"""Historical candles over any range, although Kite serves only so many days at a time."""

from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import Any, Literal

from kite_desktop.base.clock import IST
from kite_desktop.base.errors import InvalidInput
from kite_desktop.base.slices import in_slices
from kite_desktop.broker.client import Kite, as_row
from kite_desktop.broker.market_hours import hours_of
from kite_desktop.broker.models.row import Row
from kite_desktop.broker.rate_limiter import Lane
from kite_desktop.broker.timestamps import as_timestamp

Interval = Literal[
    "minute", "3minute", "5minute", "10minute", "15minute", "30minute", "60minute", "day"
]

Candle = list[Any]  # as Kite sends it: the values of `_COLUMNS`, with `oi` only if asked for

MOST_CANDLES = 20_000
END_OF_DAY = time(23, 59, 59)

# For each interval: the days that Kite serves at once, and the candles in a day on the NSE.
_INTERVALS: dict[Interval, tuple[int, int]] = {
    "minute": (60, 375),
    "3minute": (100, 125),
    "5minute": (100, 75),
    "10minute": (100, 38),
    "15minute": (200, 25),
    "30minute": (200, 13),
    "60minute": (400, 7),
    "day": (2000, 1),
}
_FEWEST_TRADING_DAYS_A_YEAR = 240
_NSE_SESSION = timedelta(minutes=375)
_COLUMNS = ("date", "open", "high", "low", "close", "volume", "oi")


async def fetch_candles(
    kite: Kite,
    instrument_token: int,
    interval: Interval,
    start: datetime,
    end: datetime,
    *,
    continuous: bool = False,
    oi: bool = False,
    in_background: bool = False,
) -> list[Candle]:
    """Oldest first. Raises InvalidInput past MOST_CANDLES."""
    days_at_once, candles_a_day = _INTERVALS[interval]
    if (end - start).days * _FEWEST_TRADING_DAYS_A_YEAR / 365 * candles_a_day > MOST_CANDLES:
        raise _too_many(interval)
    candles: dict[str, Candle] = {}
    for first, last in _spans(start, end, timedelta(days=days_at_once)):
        query = [
            ("from", as_timestamp(first)),
            ("to", as_timestamp(last)),
            ("continuous", str(int(continuous))),
            ("oi", str(int(oi))),
        ]
        path = f"/instruments/historical/{instrument_token}/{interval}"
        turn = await kite.rate_limiter.spare_turn(Lane.CANDLES) if in_background else None
        reply = await kite.read(path, query, lane=Lane.CANDLES, turn=turn)
        async for candle in in_slices(as_row(reply or {}).get("candles") or ()):
            candles[candle[0]] = candle
        if len(candles) > MOST_CANDLES:
            raise _too_many(interval)
    return list(candles.values())


def intervals_within_limit(exchange: str, start: datetime, end: datetime) -> list[Interval]:
    """Those of which the range can't hold more than MOST_CANDLES, even with no holidays."""
    hours, day = hours_of(exchange, end.date()), end.date()
    session = datetime.combine(day, hours.closes) - datetime.combine(day, hours.opens)
    days_on_nse = ((end - start).days * 5 / 7 + 2) * (session / _NSE_SESSION)
    return [
        interval
        for interval, (_, candles_a_day) in _INTERVALS.items()
        if candles_a_day == 1 or days_on_nse * candles_a_day <= MOST_CANDLES
    ]


def named(candle: Candle) -> Row:
    """Its values by name, with `oi` null unless it was asked for."""
    return dict(zip(_COLUMNS, (*candle, None), strict=False))


def _spans(start: datetime, end: datetime, most: timedelta) -> Iterator[tuple[datetime, datetime]]:
    """Split at midnight, so that no candle is cut in two."""
    while start <= end:
        following = datetime.combine(start.astimezone(IST).date() + most, time(0), IST)
        yield start, min(end, following - timedelta(seconds=1))
        start = following


def _too_many(interval: Interval) -> InvalidInput:
    return InvalidInput(
        f"That range holds more than {MOST_CANDLES:,} '{interval}' candles. "
        "Shorten it or use a longer interval."
    )
