"""One instrument's daily candles over a run of days."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from datetime import date
from typing import Self

from kite_desktop.broker.candles import Candle

_OVERLAP = 5  # candles that are fetched again, to see whether Kite has restated them


@dataclass(frozen=True)
class Series:
    """Every candle that Kite had from `first` to `last`, oldest first, as of `checked_on`."""

    first: date
    last: date
    checked_on: date
    candles: list[Candle]

    def between(self, first: date, last: date) -> list[Candle]:
        start = bisect_left(self.candles, str(first), key=_day)
        return self.candles[start : bisect_right(self.candles, str(last), key=_day)]

    def until(self, last: date) -> Self:
        last = min(last, self.last)
        return replace(self, last=last, candles=self.between(self.first, last))

    def answers(self, first: date, last: date, today: date) -> bool:
        """Whether it has those days. Any morning, a split or a bonus may have restated them."""
        return self.checked_on == today and self.first <= first and last <= self.last

    @property
    def overlap(self) -> list[Candle]:
        """Its last candles, but for one taken on its own day, which Kite may still correct."""
        end = bisect_left(self.candles, str(self.checked_on), key=_day)
        return self.candles[max(end - _OVERLAP, 0) : end]

    def continued_by(self, newer: Self) -> Self | None:
        """Both as one, where `newer` starts with the overlap. None if they differ there."""
        overlap = self.overlap
        if newer.candles[: len(overlap)] != overlap:
            return None
        older = self.candles[: bisect_left(self.candles, str(newer.first), key=_day)]
        return replace(newer, first=self.first, candles=older + newer.candles)


def day_of(candle: Candle) -> date:
    return date.fromisoformat(_day(candle))


def _day(candle: Candle) -> str:
    return str(candle[0])[: len("YYYY-MM-DD")]
