"""Which positions cover which shorts.

Against a rise, calls and long stock or futures cover short calls, stock and futures. Against a
fall, puts and short stock or futures cover short puts. Long stock is no short, and needs no cover.
"""

from collections.abc import Iterable
from datetime import date
from enum import Enum
from typing import NamedTuple


class Danger(Enum):
    """The move that hurts a short. Its value is the kind of option that covers it."""

    RISE = "CE"
    FALL = "PE"


class Contract(NamedTuple):
    underlying: str | None  # None if the catalog doesn't say
    kind: str  # EQ, FUT, CE or PE
    until: date  # the last day that it can be held: its expiry, or today if it is intraday

    @property
    def is_option(self) -> bool:
        return self.kind in ("CE", "PE")

    @property
    def danger_if_short(self) -> Danger:
        return Danger.FALL if self.kind == "PE" else Danger.RISE


class Stake(NamedTuple):
    """One position, taken at its worst."""

    contract: Contract
    short: int  # once its resting sales have filled
    kept: int  # signed, once its resting exits have filled


class Shortfall(NamedTuple):
    """Quantities that are short with no cover."""

    now: int
    before_expiry: int  # counting only cover that lasts as long as the short
    short: int  # all that is short, covered or not

    @property
    def covered(self) -> int:
        return self.short - self.now


def shortfall(stakes: Iterable[Stake], underlying: str | None, danger: Danger) -> Shortfall:
    shorts, covers, unidentified = list[tuple[date, int]](), list[tuple[date, int]](), 0
    for contract, short, kept in stakes:
        if not (underlying and contract.underlying):
            unidentified += short  # it may be any other's short, and is nobody's cover
        elif short and contract.danger_if_short is danger:
            shorts.append((contract.until, short))
        elif _covers(contract, kept, danger):
            covers.append((contract.until, abs(kept)))

    def lacking(from_day: date) -> int:
        needed = sum(quantity for until, quantity in shorts if until >= from_day)
        return max(needed - sum(quantity for until, quantity in covers if until >= from_day), 0)

    now = lacking(date.min)
    at_worst = max((lacking(until) for until, _ in shorts), default=0)
    total = sum(quantity for _, quantity in shorts)
    return Shortfall(now + unidentified, max(now, at_worst) + unidentified, total + unidentified)


def _covers(contract: Contract, kept: int, danger: Danger) -> bool:
    if contract.is_option:
        return kept > 0 and contract.kind == danger.value
    return kept > 0 if danger is Danger.RISE else kept < 0
