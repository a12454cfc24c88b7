"""Checking lots against what is held. Missing history gives a wrong cost with no other sign."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from kite_desktop.broker.models.holding import FundHolding
from kite_desktop.finance.rupees import grouped, rupees
from kite_desktop.history.coverage import Coverage
from kite_desktop.history.results import Results
from kite_desktop.history.statement import Segment, Statement
from kite_desktop.portfolio.shares import Share

_QUANTITY_TOLERANCE = 0.002  # of a fund's unit
_COST_TOLERANCE = 0.01


class Held(NamedTuple):
    segment: Segment
    symbol: str
    isin: str | None
    quantity: Decimal | int
    average_price: Decimal | None  # None if it can't be compared with the lots'
    price: Decimal | None

    @classmethod
    def of_share(cls, share: Share, *, has_fifo_average: bool) -> "Held":
        row, average = share.holding, None
        if row and has_fifo_average and not (share.trades or row.mtf.quantity or row.discrepancy):
            average = row.average_price
        named = share.tradingsymbol, share.isin
        return cls("shares", *named, share.quantity, average, share.last_price)

    @classmethod
    def of_fund(cls, fund: FundHolding) -> "Held":
        average = None if fund.discrepancy else fund.average_price
        return cls("funds", fund.fund, fund.tradingsymbol, fund.quantity, average, fund.last_price)


@dataclass(frozen=True)
class Holdings:
    """Everything held in some segments on one day."""

    day: date
    is_live: bool
    segments: tuple[Segment, ...]
    rows: Sequence[Held]

    @classmethod
    def of_statement(cls, statement: Statement) -> "Holdings":
        segments = tuple(it for it in statement.heading.topics if it != "dividends")
        rows = [
            Held(it.segment, it.symbol, it.isin, it.quantity, it.average_price, it.close_price)
            for it in statement.holdings
        ]
        return cls(statement.heading.last_day, False, segments, rows)

    def __str__(self) -> str:
        return "Kite's holdings now" if self.is_live else f"the holdings statement of {self.day}"


class Mismatch(NamedTuple):
    held: float
    in_lots: float
    held_at: float | None = None  # the two average prices, if it is they that differ
    lots_at: float | None = None

    def __str__(self) -> str:
        if self.held_at and self.lots_at is not None:
            return f"held at {rupees(self.held_at)}, but its lots cost {rupees(self.lots_at)}"
        held, in_lots = (grouped(round(it, 4)) for it in (self.held, self.in_lots))
        return f"{held} held, but history has {in_lots}"


class Check:
    """Lots beside holdings. A mismatch proves a fault only if history reaches the holdings' day."""

    def __init__(self, holdings: Holdings, results: Results, coverage: Coverage) -> None:
        self.holdings = holdings
        self.held = {results.name_of(it.symbol, it.isin): it for it in holdings.rows if it.quantity}
        # A statement can be from before its day's trades, or after.
        day = holdings.day if holdings.is_live else holdings.day - timedelta(days=1)
        self.conclusive_for = {it for it in holdings.segments if coverage.reaches(it, day)}
        self.segment_of = {name: it.segment for name, it in self.held.items()}
        self.segment_of |= {name: it.segment for name, it in results.positions.items()}

        now = {name: (it.quantity, it.cost) for name, it in results.positions.items()}
        lots, *or_else = [now] if holdings.is_live else results.lots_at_statement()
        self.mismatches = dict(self._compare(lots))
        for lots in or_else:
            others = dict(self._compare(lots))
            self.mismatches = {name: it for name, it in self.mismatches.items() if name in others}

    def _compare(self, lots: Mapping[str, tuple[float, float]]) -> Iterator[tuple[str, Mismatch]]:
        for name in sorted(self.held.keys() | lots.keys()):
            if self.segment_of.get(name) not in self.holdings.segments:
                continue
            held, (quantity, cost) = self.held.get(name), lots.get(name, (0.0, 0.0))
            held_quantity = float(held.quantity) if held else 0.0
            if abs(held_quantity - quantity) > _QUANTITY_TOLERANCE:
                yield name, Mismatch(held_quantity, quantity)
                continue
            average = float(held.average_price or 0) if held and quantity else 0
            if average and abs(cost / quantity - average) > max(average * _COST_TOLERANCE, 0.01):
                yield name, Mismatch(held_quantity, quantity, average, cost / quantity)
