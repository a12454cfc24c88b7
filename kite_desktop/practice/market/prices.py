"""Made-up prices, as a function of instrument and time."""

import functools
import math
import random
from datetime import date, datetime, time, timedelta
from statistics import NormalDist

from kite_desktop.base.clock import IST
from kite_desktop.practice.market.catalog import Catalog
from kite_desktop.practice.market.instrument import Instrument

OPEN = time(9, 15)
CLOSE = time(15, 30)
RATE = 0.065

_DAY = 86400
_YEAR = 365 * _DAY
# Size and period in seconds. The sizes add up to under 1%.
_RIPPLES = ((0.005, 5.3 * _DAY), (0.0025, 11000), (0.001, 1020), (0.0003, 47))
# Largest size and period in days, of the swings that give older charts a shape.
_SWINGS = ((0.3, 2900), (0.12, 430), (0.05, 97), (0.02, 23))
_CALM_DAYS = 4
_normal = NormalDist().cdf


class Market:
    """The price of every instrument at one moment, and before it.

    Prices tick each second, and stay within 1% of their base for the last few days. Further back
    they swing widely. Those swings are measured from the day on which it was started, so old
    candles stay the same for as long as it runs.
    """

    def __init__(self, catalog: Catalog, now: datetime, moving: bool) -> None:
        self.catalog = catalog
        self.moving = moving
        self.pins: dict[str, float] = {}
        self.move_to(now)
        self._first_midnight = self._midnight

    def move_to(self, now: datetime) -> None:
        self.now = now.replace(microsecond=0)
        self.second = self.now.timestamp()
        self._midnight = moment_of(now.date(), time())

    def last(self, instrument: Instrument) -> float:
        return self.pins.get(instrument.id) or self._price(
            instrument, self.spot(instrument), self.second
        )

    def spot(self, instrument: Instrument) -> float:
        """The underlying's price now."""
        return self.pins.get(instrument.underlying) or self._level(instrument, self.second)

    def at(self, instrument: Instrument, moment: float) -> float:
        if moment >= self.second:
            return self.last(instrument)
        return self._price(instrument, self._level(instrument, moment), moment)

    def previous_close(self, instrument: Instrument) -> float:
        day = self.now.date() - timedelta({0: 3, 6: 2}.get(self.now.weekday(), 1))
        return self.at(instrument, moment_of(day, CLOSE))

    def circuit(self, instrument: Instrument) -> tuple[float, float]:
        """The allowed range, which follows a pinned price."""
        pinned = None if instrument.is_option else self.pins.get(instrument.id)
        return instrument.circuit(pinned or self.pins.get(instrument.underlying, instrument.base))

    def _level(self, instrument: Instrument, moment: float) -> float:
        if moment >= self._midnight and not self.moving:
            return instrument.base
        ripples, swings = _waves(instrument.underlying)
        move = 0.0
        for size, speed, phase in ripples:
            move += size * math.sin(moment * speed + phase)
        if (age := (self._first_midnight - moment) / _DAY - _CALM_DAYS) > 0:
            for size, speed in swings:
                move += size * math.sin(age * speed)
        return instrument.base * math.exp(move)

    def _price(self, instrument: Instrument, level: float, moment: float) -> float:
        if not instrument.expiry:
            return instrument.on_tick(level)
        if moment >= self._midnight and not self.moving:
            moment = moment_of(self.now.date(), OPEN)
        years = max(moment_of(instrument.expiry, CLOSE) - moment, 60) / _YEAR
        forward = level * math.exp(RATE * years)
        if instrument.is_option:
            return instrument.on_tick(_black_76(instrument, forward, years))
        return instrument.on_tick(forward)


@functools.lru_cache(maxsize=256)
def moment_of(day: date, at: time) -> float:
    return datetime.combine(day, at, IST).timestamp()


@functools.lru_cache(maxsize=4096)
def _waves(underlying: str) -> tuple[list[tuple[float, float, float]], list[tuple[float, float]]]:
    dice = random.Random(underlying)
    return (
        [(size, math.tau / period, dice.uniform(0, math.tau)) for size, period in _RIPPLES],
        [(dice.uniform(-size, size), math.tau / period) for size, period in _SWINGS],
    )


def _black_76(option: Instrument, forward: float, years: float) -> float:
    moneyness = math.log(option.strike / forward)
    smile = min(1 - 1.5 * moneyness + 30 * moneyness**2, 2.5)
    deviation = option.volatility * smile * math.sqrt(years)
    d1 = deviation / 2 - moneyness / deviation
    side = 1 if option.kind == "CE" else -1
    payoff = forward * _normal(side * d1) - option.strike * _normal(side * (d1 - deviation))
    return side * payoff * math.exp(-RATE * years)
