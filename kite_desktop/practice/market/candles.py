"""Price history."""

import math
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from pydantic import Field, NaiveDatetime

from kite_desktop.base.clock import IST
from kite_desktop.practice.market.instrument import Instrument
from kite_desktop.practice.market.prices import CLOSE, OPEN, Market, moment_of
from kite_desktop.practice.protocol import Fields, Refusal

_SESSION_MINUTES = 375
# Minutes in a candle, and the most days that one request may span.
_INTERVALS = {
    "minute": (1, 60),
    "3minute": (3, 100),
    "5minute": (5, 100),
    "10minute": (10, 100),
    "15minute": (15, 200),
    "30minute": (30, 200),
    "60minute": (60, 400),
    "day": (_SESSION_MINUTES, 2000),
}


class Span(Fields):
    """The period and options of a request for candles."""

    start: NaiveDatetime = Field(alias="from")
    end: NaiveDatetime = Field(alias="to")
    continuous: bool = False
    oi: bool = False


class Candle(NamedTuple):
    """One interval's prices and volume."""

    open: float
    high: float
    low: float
    close: float
    volume: int


def history(market: Market, token: int, interval: str, span: Span) -> list[tuple[object, ...]]:
    instrument = market.catalog.by_token.get(token)
    if not instrument:
        raise Refusal("invalid token")
    if interval not in _INTERVALS:
        raise Refusal(f"invalid interval: {interval}")
    minutes, most_days = _INTERVALS[interval]
    if span.start > span.end:
        raise Refusal("from date cannot be after to date")
    if (span.end - span.start).days > most_days:
        raise Refusal(f"interval exceeds max limit: {most_days} days")
    if span.continuous and interval != "day":
        raise Refusal("invalid interval for continuous data")
    if span.continuous and not instrument.expiry:
        raise Refusal("invalid segment for continuous data")

    first, last = span.start.replace(tzinfo=IST), min(span.end.replace(tzinfo=IST), market.now)
    if instrument.expiry and not span.continuous:
        first = max(first, datetime.combine(instrument.expiry - timedelta(100), time(), IST))
    rows: list[tuple[object, ...]] = []
    for day in _weekdays(first.date(), last.date()):
        if interval == "day":
            periods = [(f"{day}T00:00:00+0530", *_session(market, day))]
        else:
            periods = list(_periods(day, minutes, first.timestamp(), last.timestamp()))
        for label, start, end in periods:
            interest = (open_interest(instrument, start),) if span.oi else ()
            rows.append((label, *_candle(market, instrument, start, end), *interest))
    return rows


def today_so_far(market: Market, instrument: Instrument) -> Candle:
    return _candle(market, instrument, *_session(market, market.now.date()))


def open_interest(instrument: Instrument, moment: float) -> int:
    """Highest at round strikes near the money."""
    if not instrument.expiry:
        return 0
    lots = 40_000 * (1 + _noise(instrument, 0)) * (1 + 0.05 * math.sin(moment / 40_000))
    if instrument.is_option:
        lots *= math.exp(-30 * abs(instrument.strike / instrument.base - 1))
        lots *= 2 if instrument.strike % 500 == 0 else 1
    return math.ceil(lots) * instrument.lot


def _session(market: Market, day: date) -> tuple[float, float]:
    """Today's session never closes, and is taken from midnight until the usual opening time."""
    opening = moment_of(day, OPEN)
    if day < market.now.date():
        return opening, moment_of(day, CLOSE)
    return opening if opening <= market.second else moment_of(day, time()), market.second


def _weekdays(first: date, last: date) -> Iterator[date]:
    days = (first + timedelta(n) for n in range((last - first).days + 1))
    return (day for day in days if day.weekday() < 5)


def _periods(
    day: date, minutes: int, first: float, last: float
) -> Iterator[tuple[str, float, float]]:
    opening, closing, prefix = moment_of(day, OPEN), moment_of(day, CLOSE), day.isoformat()
    for offset in range(0, _SESSION_MINUTES, minutes):
        start = opening + offset * 60
        if first <= start <= last:
            hour, minute = divmod(OPEN.hour * 60 + OPEN.minute + offset, 60)
            label = f"{prefix}T{hour:02}:{minute:02}:00+0530"
            yield label, start, min(start + minutes * 60, closing)


def _candle(market: Market, instrument: Instrument, start: float, end: float) -> Candle:
    opened, closed = market.at(instrument, start), market.at(instrument, end)
    minutes = (min(end, market.second) - start) / 60
    noise = _noise(instrument, start)
    wick = 0.0003 * math.sqrt(minutes)
    lots = (minutes + 1) * (0.5 + noise) * 2e7 / (instrument.base * instrument.multiplier)
    return Candle(
        opened,
        max(instrument.on_tick(max(opened, closed) * (1 + wick * noise)), closed),
        min(instrument.on_tick(min(opened, closed) * (1 - wick * (1 - noise))), closed),
        closed,
        math.ceil(lots / instrument.lot) * instrument.lot if instrument.lot else 0,
    )


def _noise(instrument: Instrument, moment: float) -> float:
    """A repeatable number from 0 to 1."""
    return math.sin(moment + instrument.exchange_token) * 43758.5453 % 1
