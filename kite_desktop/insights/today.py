"""What the window's Today page shows, worked out a slice at a time however large the account."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from kite_desktop.accounts.account import Account
from kite_desktop.base.slices import in_slices
from kite_desktop.broker.models.funds import Funds
from kite_desktop.broker.models.order_status import OrderStatus
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.insights.stop_coverage import Coverage, coverage_of_shares
from kite_desktop.portfolio.gaps import gaps_in
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.portfolio.pending import most_that_can_fill
from kite_desktop.portfolio.pnl import position_pnl, position_value
from kite_desktop.portfolio.positions import open_positions
from kite_desktop.portfolio.reader import read_snapshot
from kite_desktop.portfolio.snapshot import Part
from kite_desktop.portfolio.sums import Rupees
from kite_desktop.portfolio.valuation import HoldingsTotals, value_shares_in_slices
from kite_desktop.trading.risk import daily_loss

_PARTS = (Part.FUNDS, Part.POSITIONS, Part.ORDERS, Part.HOLDINGS, Part.GTTS, Part.ALERTS)


class Held(NamedTuple):
    """A position, or one company's shares in one product.

    It is flat, since a snapshot kept alive behind each row would slow every garbage collection.
    """

    slot: Slot
    quantity: int
    last_price: Decimal | None
    value: Rupees
    pnl: Rupees  # since it was bought or sold
    status: str  # as in `stop_coverage`
    triggers: tuple[Decimal, ...]  # of its stops, nearest first
    stopped: int  # the quantity that they are for
    derivative: Instrument | None

    @property
    def lacks_a_stop(self) -> bool:
        """In part or in full, and for sure."""
        return self.status in ("uncovered", "partly_covered")


@dataclass(frozen=True)
class Today:
    """A list is None if Kite did not give it."""

    read_at: datetime
    funds: Funds | None
    day_pnl: Rupees  # on positions, as the loss limit counts it
    positions: list[Held] | None
    open_orders: list[OrderStatus] | None  # latest first
    holdings: list[Held] | None  # those that lack a stop first, then the largest
    totals: HoldingsTotals | None
    gaps: dict[str, str]  # by part: why it is missing or incomplete


async def read_today(account: Account) -> Today:
    """Raises LoginRequired, or Kite's error if nothing at all could be read."""
    read_at, snapshot = account.clock.now(), await read_snapshot(account, *_PARTS)
    if len(snapshot.failures) == len(_PARTS):
        raise snapshot.failures[Part.POSITIONS]
    await snapshot.prepare()
    await snapshot.ledger.count_shares()
    owned = await value_shares_in_slices(snapshot)

    await asyncio.sleep(0)
    holdings = []
    async for coverage in in_slices(coverage_of_shares(snapshot)):
        share = snapshot.shares.find(coverage.slot.exchange, coverage.slot.tradingsymbol)
        value = owned.values.get(share) if share else None
        is_whole = value and value.quantity == coverage.quantity  # not part CNC and part MTF
        holdings.append(_held(coverage, value.pnl if value and is_whole else None))
    await asyncio.sleep(0)
    holdings.sort(key=lambda it: (not it.lacks_a_stop, -float(it.value or 0)))

    await asyncio.sleep(0)
    positions = []
    async for position in in_slices(open_positions(snapshot)):
        row, derivative = position.row, position.instrument if position.expiry else None
        slot = Slot(row.exchange, row.tradingsymbol, row.product)
        coverage = Coverage(snapshot, slot, row.last_price, position_value(row))
        positions.append(_held(coverage, position_pnl(row), derivative))
    orders = [row async for row in in_slices(snapshot.orders or ()) if row.is_live][::-1]
    day_pnl = daily_loss.counted_pnl(account, snapshot)
    await asyncio.sleep(0)  # freeing the snapshot is a slice's work in itself
    return Today(
        read_at=read_at,
        funds=snapshot.funds,
        day_pnl=day_pnl,
        positions=positions if snapshot.has(Part.POSITIONS) else None,
        open_orders=orders if snapshot.has(Part.ORDERS) else None,
        holdings=holdings if snapshot.has(Part.HOLDINGS) else None,
        totals=owned.totals if snapshot.has(Part.HOLDINGS) else None,
        gaps={part.value: why.reason for part, why in snapshot.failures.items()}
        | gaps_in(snapshot),
    )


def _held(coverage: Coverage, pnl: Rupees, derivative: Instrument | None = None) -> Held:
    quantity, stops = coverage.quantity, coverage.stops
    triggers = sorted({stop.trigger for stop in stops if stop.trigger}, reverse=quantity > 0)
    return Held(
        coverage.slot,
        quantity,
        coverage.last_price,
        coverage.value,
        pnl,
        coverage.status,
        tuple(triggers),
        most_that_can_fill(stops),
        derivative,
    )
