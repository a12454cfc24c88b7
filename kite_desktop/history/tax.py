"""Tax on a resident individual's gains from listed shares and equity funds."""

import calendar
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from typing import NamedTuple, Self, TypeVar

N = TypeVar("N", Decimal, float)

GRANDFATHERED_UNTIL = date(2018, 1, 31)

_ZERO = Decimal(0)
_CESS = Decimal("0.04")


class Percents(NamedTuple):
    short_term: Decimal
    long_term: Decimal


# By the day of the sale.
RATES = (
    (date(2018, 4, 1), Percents(Decimal(15), Decimal(10))),
    (date(2024, 7, 23), Percents(Decimal(20), Decimal("12.5"))),
)
# The long-term gain that is free of tax, by the year in which a financial year starts. No tax is
# estimated for a year that is not here: add each once its Finance Act has been read.
ALLOWANCES = {
    **dict.fromkeys(range(2018, 2024), Decimal(100_000)),
    **dict.fromkeys(range(2024, 2027), Decimal(125_000)),
}


class Year(NamedTuple):
    """A financial year, April to March."""

    starts_in: int

    @classmethod
    def of(cls, day: date) -> Self:
        return cls(day.year - (day.month < 4))

    @property
    def first_day(self) -> date:
        return date(self.starts_in, 4, 1)

    @property
    def last_day(self) -> date:
        return date(self.starts_in + 1, 3, 31)

    def __str__(self) -> str:
        return f"{self.starts_in}-{(self.starts_in + 1) % 100:02}"


def percents_on(day: date) -> Percents | None:
    if Year.of(day).starts_in not in ALLOWANCES:
        return None
    return [percents for since, percents in RATES if since <= day][-1]


def add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


@cache
def long_term_from(bought: date) -> date:
    """The day after the anniversary. Whether the anniversary itself counts is disputed."""
    return add_months(bought, 12) + timedelta(days=1)


def grandfathered_cost(cost: N, value_in_2018: N | None, sold_for: N) -> N:
    """What rose before February 2018 is not taxed, but can't be turned into a loss."""
    return cost if value_in_2018 is None else max(cost, min(value_in_2018, sold_for))


class Losses(NamedTuple):
    short_term: Decimal = _ZERO
    long_term: Decimal = _ZERO


@dataclass(frozen=True)
class Estimate:
    short_term: dict[Decimal, Decimal]  # what is left to be taxed, by percent
    long_term: dict[Decimal, Decimal]
    set_off: Losses
    carried_forward: Losses
    allowance_left: Decimal

    @property
    def before_cess(self) -> Decimal:
        taxed = (*self.short_term.items(), *self.long_term.items())
        return sum((gain * percent / 100 for percent, gain in taxed), _ZERO)

    @property
    def cess(self) -> Decimal:
        return self.before_cess * _CESS

    @property
    def total(self) -> Decimal:
        return self.before_cess + self.cess


@dataclass(frozen=True)
class TaxableGains:
    """A year's net gain in each class, by the percent at which it is taxed."""

    short_term: dict[Decimal, Decimal]
    long_term: dict[Decimal, Decimal]
    brought_forward: Losses
    allowance: Decimal

    def plus(self, percents: Percents, short_term: Decimal, long_term: Decimal) -> Self:
        short, long = dict(self.short_term), dict(self.long_term)
        short[percents.short_term] = short.get(percents.short_term, _ZERO) + short_term
        long[percents.long_term] = long.get(percents.long_term, _ZERO) + long_term
        return replace(self, short_term=short, long_term=long)

    def estimate(self) -> Estimate:
        """Losses, and only then the allowance, go against the highest rate first.

        A long-term loss meets only long-term gains. A short-term loss meets any.
        """
        short, long = (
            {percent: max(gains[percent], _ZERO) for percent in sorted(gains, reverse=True)}
            for gains in (self.short_term, self.long_term)
        )
        this_year = Losses(_loss_in(self.short_term), _loss_in(self.long_term))
        short_left = long_left = _ZERO
        for losses in (this_year, self.brought_forward):
            long_left += _reduce(long, losses.long_term)
            short_left += _reduce(long, _reduce(short, losses.short_term))
        set_off = Losses(
            this_year.short_term + self.brought_forward.short_term - short_left,
            this_year.long_term + self.brought_forward.long_term - long_left,
        )
        allowance_left = _reduce(long, self.allowance)
        return Estimate(short, long, set_off, Losses(short_left, long_left), allowance_left)


def _loss_in(gains: Mapping[Decimal, Decimal]) -> Decimal:
    return sum((-gain for gain in gains.values() if gain < 0), _ZERO)


def _reduce(gains: dict[Decimal, Decimal], amount: Decimal) -> Decimal:
    """Take the amount off the gains in their order, and return what is left of it."""
    for percent, gain in gains.items():
        gains[percent] -= (taken := min(gain, amount))
        amount -= taken
    return amount
