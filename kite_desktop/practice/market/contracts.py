"""The futures and options that are listed on a given day."""

import calendar
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from kite_desktop.practice.market.instrument import Instrument

_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_WEEKLY_MONTHS = "123456789OND"
_EXPIRY_WEEKDAYS = {"NFO": calendar.TUESDAY, "BFO": calendar.THURSDAY}


@dataclass(frozen=True)
class Series:
    """The contracts on one underlying."""

    exchange: str
    name: str
    underlying: str
    base: float
    lot: int
    freeze: int
    tick: float
    volatility: float = 0.0
    strike_step: float = 0.0
    strikes_each_side: int = 0
    weeklies: int = 0
    multiplier: int = 1


SERIES = (
    Series("NFO", "NIFTY", "NSE:NIFTY 50", 26000, 65, 1800, 0.1, 0.13, 50, 40, weeklies=4),
    Series("NFO", "BANKNIFTY", "NSE:NIFTY BANK", 59000, 30, 600, 0.2, 0.15, 100, 30),
    Series("BFO", "SENSEX", "BSE:SENSEX", 85000, 20, 1000, 0.05, 0.13, 100, 30, weeklies=3),
    Series("NFO", "INFY", "NSE:INFY", 1500, 400, 16000, 0.1, 0.25, 20, 10),
    Series("NFO", "RELIANCE", "NSE:RELIANCE", 1400, 500, 15000, 0.1, 0.21, 10, 10),
    Series("NFO", "TCS", "NSE:TCS", 3200, 175, 7000, 0.1, 0.22, 20, 10),
    Series("NFO", "SBIN", "NSE:SBIN", 800, 750, 30000, 0.05, 0.24, 10, 10),
    Series("NFO", "M&M", "NSE:M&M", 3500, 200, 8000, 0.1, 0.27, 50, 10),
    Series("MCX", "CRUDEOIL", "MCX:CRUDEOIL", 5500, 1, 100, 1.0, 0.35, 50, 10, multiplier=100),
    Series("MCX", "GOLDM", "MCX:GOLDM", 130000, 1, 100, 1.0, multiplier=10),
    Series("CDS", "USDINR", "CDS:USDINR", 90, 1, 10000, 0.0025, multiplier=1000),
)


def series_on(share: Instrument) -> Series:
    lot = round(600_000 / share.base / 25) * 25
    step = max(round(share.base / 200), 1) * 2.5
    return Series("NFO", share.symbol, share.id, share.base, lot, lot * 40, 0.05, 0.3, step, 25)


def contracts(series: Series, today: date) -> Iterator[Instrument]:
    """Three months of futures and options, and the weekly options. Tokens are left at 0."""
    weekday = _EXPIRY_WEEKDAYS.get(series.exchange, calendar.FRIDAY)
    first = today + timedelta((weekday - today.weekday()) % 7)
    weeks = [first + timedelta(weeks=n) for n in range(15)]
    monthly = [day for day in weeks if (day + timedelta(weeks=1)).month != day.month][:3]
    for expiry in sorted({*monthly, *weeks[: series.weeklies]}):
        weekly = expiry not in monthly
        month = expiry.month - 1
        when = f"{_WEEKLY_MONTHS[month]}{expiry:%d}" if weekly else _MONTHS[month]
        stem = f"{series.name}{expiry:%y}{when}"
        if not weekly:
            yield _contract(series, f"{stem}FUT", "FUT", expiry)
        if series.strikes_each_side:
            yield from _options(series, stem, expiry, weekly)


def _options(series: Series, stem: str, expiry: date, weekly: bool) -> Iterator[Instrument]:
    middle = round(series.base / series.strike_step)
    reach = series.strikes_each_side
    for steps in range(-reach, reach + 1):
        strike = float((middle + steps) * series.strike_step)
        for kind in ("CE", "PE"):
            option = _contract(series, f"{stem}{strike:g}{kind}", kind, expiry)
            option.tick = 0.1 if series.exchange == "MCX" else 0.05
            option.strike = strike
            option.weekly = weekly
            option.active = abs(steps) < reach
            yield option


def _contract(series: Series, symbol: str, kind: str, expiry: date) -> Instrument:
    return Instrument(
        series.exchange,
        symbol,
        series.name,
        0,
        series.underlying,
        series.base,
        series.tick,
        kind,
        lot=series.lot,
        multiplier=series.multiplier,
        freeze=series.freeze,
        expiry=expiry,
        volatility=series.volatility,
    )
