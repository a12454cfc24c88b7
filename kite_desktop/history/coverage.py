"""The days that history covers, its gaps, and the download that would fill each."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from kite_desktop.broker.market_hours import is_trading_day
from kite_desktop.history.statement import SEGMENT_NAMES, Heading, Kind, Topic
from kite_desktop.history.tax import Year

_DAY = timedelta(days=1)
_LONGEST_TRADEBOOK = 365  # days, in one download


class Days(NamedTuple):
    first: date
    last: date

    def __str__(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first} to {self.last}"

    def overlaps(self, year: Year) -> bool:
        return self.first <= year.last_day and year.first_day <= self.last

    @property
    def has_trading_day(self) -> bool:
        count = (self.last - self.first).days + 1
        return any(is_trading_day(self.first + timedelta(number)) for number in range(count))


class Gap(NamedTuple):
    topic: Topic
    days: Days

    @property
    def download(self) -> str:
        """What to ask Console for."""
        topic, days = self
        if topic in ("shares", "funds", "fno"):
            parts = (days.last - days.first).days // _LONGEST_TRADEBOOK + 1
            how = f", in {parts} parts of up to a year" if parts > 1 else ""
            return f"Tradebook ({SEGMENT_NAMES[topic]}) for {days}{how}"
        return f"Tax P&L for {' to '.join(dict.fromkeys(str(Year.of(day)) for day in days))}"


class Coverage:
    """A day is covered by a download whose range has it, or by our own complete record of it."""

    def __init__(
        self, headings: Sequence[Heading], recorded: Iterable[Days], traded_in: Collection[Topic]
    ) -> None:
        self._headings = headings
        self._recorded = list(recorded)
        self._traded_in = traded_in

    @property
    def first_day(self) -> date | None:
        spans = [it.first for topic in SEGMENT_NAMES for it in self.covered(topic)]
        return min(spans, default=None)

    def covered(
        self, topic: Topic, within: Days | None = None, *, by_fills: bool = False
    ) -> list[Days]:
        """With `by_fills`, a tax P&L doesn't count: it has no purchase that is still held."""
        spans = self.imported(topic, "tradebook")
        spans += [] if by_fills else self.imported(topic, "tax_pnl")
        # Kite's trade book has no funds or dividends. And a few quiet days in our record must not
        # make a segment that was never imported look known.
        if topic not in ("funds", "dividends") and (topic == "shares" or topic in self._traded_in):
            spans += self._recorded
        first, last = within or (date.min, date.max)
        clipped = (Days(max(it.first, first), min(it.last, last)) for it in spans)
        return list(_joined(sorted(it for it in clipped if it.first <= it.last)))

    def gaps(self, topic: Topic, within: Days, *, by_fills: bool = False) -> list[Days]:
        """Weekends and known holidays are no gap."""
        gaps, first = [], within.first
        for span in self.covered(topic, within, by_fills=by_fills):
            gaps.append(Days(first, span.first - _DAY))
            first = span.last + _DAY
        gaps.append(Days(first, within.last))
        return [it for it in gaps if it.has_trading_day]

    def reaches(self, topic: Topic, day: date) -> bool:
        """Whether the fills run unbroken from the last tradebook to that day."""
        books = [it for it in self.imported(topic, "tradebook") if it.first <= day]
        known = self.covered(topic, Days(date.min, day), by_fills=True)
        if not known:
            return False
        start = max(it.last for it in books) if books else known[0].first
        return not self.gaps(topic, Days(start, day), by_fills=True)

    def is_in_tax_pnl(self, topic: Topic, day: date) -> bool:
        return any(it.first <= day <= it.last for it in self.imported(topic, "tax_pnl"))

    def imported(self, topic: Topic, kind: Kind) -> list[Days]:
        fitting = (it for it in self._headings if it.kind == kind and topic in it.topics)
        return [Days(it.first_day, it.last_day) for it in fitting]


def _joined(spans: list[Days]) -> Iterator[Days]:
    """Spans that overlap, touch, or have no trading day between them become one."""
    if not spans:
        return
    first, last = spans[0]
    for span in spans[1:]:
        if span.first - _DAY > last and Days(last + _DAY, span.first - _DAY).has_trading_day:
            yield Days(first, last)
            first = span.first
        last = max(last, span.last)
    yield Days(first, last)
