"""European options by Black-76, and what a chain's open interest says.

Pricing on the forward needs no guess at dividends. Rates and volatilities are yearly fractions
(0.15 is 15%), rates compound continuously, and a year is 365 calendar days.
"""

import math
import statistics
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from kite_desktop.finance.payoff import OptionKind

OpenInterest = Mapping[float, float]
"""By strike."""

DAYS_IN_YEAR = 365
_PARITY_STRIKES = 5
_VOLATILITY_RANGE = (0.0001, 20.0)
_VOLATILITY_TOLERANCE = 1e-9
# Float noise in "premium less intrinsic value" must not pass for time value.
_LEAST_TIME_VALUE = 1e-8


@dataclass(frozen=True)
class Greeks:
    """Changes in the price of one unit held long, in rupees, with all else fixed."""

    delta: float
    """For a rise of ₹1 in the forward."""
    gamma: float
    """The change in delta for a rise of ₹1 in the forward."""
    theta: float
    """For one calendar day passing."""
    vega: float
    """For a rise of one percentage point in volatility."""


@dataclass(frozen=True)
class Option:
    """One option in today's market. `price` and `greeks` need all but `rate` to be positive."""

    kind: OptionKind
    strike: float
    forward: float
    years: float
    rate: float

    def price(self, volatility: float) -> float:
        d1, side = self._d1(volatility), self._side
        d2 = d1 - volatility * math.sqrt(self.years)
        at_expiry = self.forward * _normal_cdf(side * d1) - self.strike * _normal_cdf(side * d2)
        return self._discount * side * at_expiry

    def implied_volatility(self, premium: float) -> float | None:
        """The volatility, from 0.01% to 2000%, at which `price` is the premium; by bisection.

        None if there is none: the option has expired, the premium holds no time value, as stale
        trades deep in the money often don't, or it is more than the option could be worth.
        """
        low, high = _VOLATILITY_RANGE
        if min(self.years, self.forward, self.strike) <= 0:
            return None
        if not self.price(low) + _LEAST_TIME_VALUE < premium < self.price(high):
            return None
        while high - low > _VOLATILITY_TOLERANCE:
            middle = (low + high) / 2
            low, high = (middle, high) if self.price(middle) < premium else (low, middle)
        return (low + high) / 2

    def greeks(self, volatility: float) -> Greeks:
        """The analytic derivatives of `price`."""
        d1, root_years = self._d1(volatility), math.sqrt(self.years)
        density = self._discount * math.exp(-d1 * d1 / 2) / math.sqrt(math.tau)
        decay = self.forward * density * volatility / (2 * root_years)
        return Greeks(
            delta=self._discount * self._side * _normal_cdf(self._side * d1),
            gamma=density / (self.forward * volatility * root_years),
            theta=(self.rate * self.price(volatility) - decay) / DAYS_IN_YEAR,
            vega=self.forward * density * root_years / 100,
        )

    @property
    def _side(self) -> int:
        return 1 if self.kind == "CE" else -1

    @property
    def _discount(self) -> float:
        return math.exp(-self.rate * self.years)

    def _d1(self, volatility: float) -> float:
        deviation = volatility * math.sqrt(self.years)
        return math.log(self.forward / self.strike) / deviation + deviation / 2


def years_until(moment: datetime, now: datetime) -> float:
    """Calendar time, and 0 once the moment has passed."""
    return max((moment - now) / timedelta(days=DAYS_IN_YEAR), 0.0)


def forward_from_parity(
    calls: Mapping[float, float], puts: Mapping[float, float], years: float, rate: float
) -> float | None:
    """Strike + (call − put) grown at the rate, from premiums by strike.

    It is the median of the few strikes at which the two premiums are closest: those are at the
    money, where prices are freshest, and one freak price can't move it. None if no strike has both.
    """
    gaps = {
        strike: call - puts[strike] for strike, call in calls.items() if call and puts.get(strike)
    }
    nearest = sorted(gaps, key=lambda strike: abs(gaps[strike]))[:_PARITY_STRIKES]
    forwards = [strike + gaps[strike] * math.exp(rate * years) for strike in nearest]
    return statistics.median(forwards) if forwards else None


def put_call_ratio(calls: OpenInterest, puts: OpenInterest) -> float | None:
    """Open puts for each open call. None if no call is open."""
    open_calls = sum(calls.values())
    return sum(puts.values()) / open_calls if open_calls else None


def max_pain(calls: OpenInterest, puts: OpenInterest) -> float | None:
    """The strike at which expiry would pay option holders least in all; the lowest, of equals.

    None if nothing is open.
    """
    if not any(calls.values()) and not any(puts.values()):
        return None
    strikes = sorted({*calls, *puts})
    # The payout's slope is the calls below the price less the puts above it. That only grows with
    # the price, so the payout is least where the slope stops being negative.
    slope = -sum(puts.values())
    for strike in strikes[:-1]:
        slope += calls.get(strike, 0) + puts.get(strike, 0)
        if slope >= 0:
            return strike
    return strikes[-1]


def _normal_cdf(x: float) -> float:
    return math.erfc(-x / math.sqrt(2)) / 2
