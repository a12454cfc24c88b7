"""Shares, futures and options on one underlying, valued together at other prices and times.

Each option keeps its own volatility as the spot moves. Each forward's premium over the spot shrinks
steadily to nothing at its expiry.
"""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import NamedTuple

from kite_desktop.finance.options import DAYS_IN_YEAR, Greeks, Option
from kite_desktop.finance.payoff import OptionKind

_LEAST_VOLATILITY = 0.0001
_SEARCH_STEPS = 200


class Scenario(NamedTuple):
    spot_percent: float = 0
    iv_points: float = 0
    days: float = 0


class Terms(NamedTuple):
    """What makes a leg an option."""

    kind: OptionKind
    strike: float
    rate: float
    volatility: float | None  # without it, the option can be valued only at its expiry


@dataclass(frozen=True)
class Leg:
    """One position. Shares have no time left and a basis of 1."""

    units: float  # with any multiplier counted in; negative if short
    price: float
    years: float = 0
    basis: float = 1  # its forward, divided by the spot
    terms: Terms | None = None

    def price_at(self, spot: float, years: float, iv_points: float = 0) -> float | None:
        """With `years` left."""
        forward: float = spot * self.basis ** (years / self.years) if years > 0 else spot
        if not self.terms:
            return forward
        kind, strike, rate, volatility = self.terms
        if years <= 0 or not forward:
            in_the_money = forward - strike if kind == "CE" else strike - forward
            return max(in_the_money, 0) * math.exp(-rate * max(years, 0))
        if not volatility:
            return None
        shifted = max(volatility + iv_points / 100, _LEAST_VOLATILITY)
        return Option(kind, strike, forward, years, rate).price(shifted)

    def greeks(self, spot: float) -> Greeks | None:
        """Of the whole position."""
        if not self.terms:
            return Greeks(delta=self.units, gamma=0, theta=0, vega=0)
        kind, strike, rate, volatility = self.terms
        if not volatility:
            return None
        each = Option(kind, strike, spot * self.basis, self.years, rate).greeks(volatility)
        return Greeks(*(self.units * figure for figure in astuple(each)))


@dataclass(frozen=True)
class Book:
    """P&L runs from the legs' prices. It is None if any leg's is: half a hedge would mislead."""

    legs: Sequence[Leg]
    spot: float | None

    @property
    def greeks(self) -> Greeks | None:
        each = [leg.greeks(self.spot) if self.spot else None for leg in self.legs]
        known = [vars(it).values() for it in each if it]
        return Greeks(*map(sum, zip(*known, strict=True))) if len(known) == len(each) else None

    @property
    def strikes(self) -> list[float]:
        return sorted({leg.terms.strike for leg in self.legs if leg.terms})

    @property
    def years_to_expiry(self) -> float:
        """Until the first option expires or, with none, the first future."""
        options = [leg for leg in self.legs if leg.terms]
        return min((leg.years for leg in options or self.legs if leg.years), default=0)

    def pnl_in(self, scenario: Scenario) -> float | None:
        if not self.spot:
            return None
        spot = self.spot * (1 + scenario.spot_percent / 100)
        return self.pnl_at(spot, scenario.days / DAYS_IN_YEAR, scenario.iv_points)

    def pnl_at(self, spot: float, years_on: float = 0, iv_points: float = 0) -> float | None:
        """A leg that has expired by then is taken to have settled at that spot."""
        pnl = 0.0
        for leg in self.legs:
            if (price := leg.price_at(spot, leg.years - years_on, iv_points)) is None:
                return None
            pnl += leg.units * (price - leg.price)
        return pnl

    def worst_loss(self) -> float | None:
        """At the first expiry: infinite if a rise has no floor, and 0 if no price brings a loss."""
        rising = (leg for leg in self.legs if not leg.terms or leg.terms.kind == "CE")
        if sum(leg.units for leg in rising) < 0:
            return math.inf
        years, prices = self.years_to_expiry, [0.0, *self.strikes]
        if any(leg.terms and leg.years > years for leg in self.legs):
            # Later options bend the line between its corners, and beyond them.
            low, high = prices[1] / 2, prices[-1] * 2
            prices += [low + (high - low) * n / _SEARCH_STEPS for n in range(_SEARCH_STEPS + 1)]
        pnls = [self.pnl_at(price, years) for price in prices]
        known = [pnl for pnl in pnls if pnl is not None]
        return max(-min(known), 0) if len(known) == len(pnls) else None
