"""The account's profit and loss, in three parts that count each share and each trade once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple, Self

from kite_desktop.broker.models.order import DELIVERY_PRODUCTS
from kite_desktop.broker.models.position import Position
from kite_desktop.portfolio import valuation
from kite_desktop.portfolio.gaps import was_listed
from kite_desktop.portfolio.shares import Share
from kite_desktop.portfolio.snapshot import Snapshot
from kite_desktop.portfolio.sums import (
    LeftOut,
    Rupees,
    Scope,
    added,
    gain,
    sum_of_known,
    unreadable_in,
    worth,
)


class Gain(NamedTuple):
    """What one row has made, in all and today, and why either is unknown."""

    pnl: Rupees
    day_pnl: Rupees
    left_out: tuple[LeftOut, ...]


@dataclass(frozen=True)
class TradesTotals:
    """Sums over `count` rows, less those `left_out`. None if that leaves none."""

    count: int
    pnl: Rupees
    day_pnl: Rupees
    left_out: tuple[LeftOut, ...]

    @classmethod
    def of(cls, gains: Iterable[Gain], unreadable: Iterable[LeftOut] = ()) -> Self:
        rows, unread = list(gains), tuple(unreadable)
        return cls(
            len(rows),
            sum_of_known((it.pnl for it in rows), len(unread)),
            sum_of_known((it.day_pnl for it in rows), len(unread)),
            (*unread, *(each for it in rows for each in it.left_out)),
        )


@dataclass(frozen=True)
class AccountPnl:
    """A part is None if Kite gave no list for it, and then the sums are too."""

    holdings: valuation.HoldingsTotals | None  # the shares owned now, today's purchases included
    positions: TradesTotals | None  # intraday and F&O, closed ones too
    delivery_trades: TradesTotals | None  # what today's CNC and MTF sales made

    @classmethod
    def of(cls, snapshot: Snapshot, owned: valuation.OwnedShares | None = None) -> Self:
        """`owned` is that snapshot's, for a caller that has valued its shares already."""
        owned = owned or valuation.value_shares(snapshot)
        held = owned.totals if was_listed(snapshot.holdings) else None
        if not was_listed(snapshot.positions):
            return cls(held, None, None)
        gains = (position_gain(row) for row in snapshot.positions if not row.is_delivery)
        sales = (_gain_on_sales(share) for share in snapshot.shares if share.trades)
        unreadable = unreadable_in(snapshot.positions)
        return cls(held, TradesTotals.of(gains, unreadable), TradesTotals.of(sales))

    @property
    def parts(self) -> dict[str, valuation.HoldingsTotals | TradesTotals | None]:
        return dict(vars(self))

    @property
    def pnl(self) -> Rupees:
        return added(*(part.pnl if part else None for part in self.parts.values()))

    @property
    def day_pnl(self) -> Rupees:
        return added(*(part.day_pnl if part else None for part in self.parts.values()))

    @property
    def left_out(self) -> list[LeftOut]:
        rows = (row for part in self.parts.values() if part for row in part.left_out)
        return list(dict.fromkeys(rows))


def day_pnl_of_positions(snapshot: Snapshot) -> Rupees:
    """Today's P&L on intraday and F&O positions, closed ones too, from the previous close.

    None unless every row is known: a limit can't be held to a part of the loss.
    """
    if not (snapshot.positions and snapshot.positions.is_complete):
        return None
    return added(*(position_day_pnl(row) for row in snapshot.positions if not row.is_delivery))


def position_pnl(row: Position) -> Rupees:
    """Since it was opened: sales, less purchases, plus what is still open at the last price."""
    return added(gain(row.sell_value, over=row.buy_value), position_value(row))


def position_day_pnl(row: Position) -> Rupees:
    """Today alone: the same sum, with what was carried overnight costed at the previous close."""
    carried = worth(row.overnight_quantity, _per_unit(row, row.close_price))
    return added(_received_today(row), gain(position_value(row), over=carried))


def position_value(row: Position) -> Rupees:
    """Negative if short. An option's value is its premium."""
    return worth(row.quantity, _per_unit(row, row.last_price))


def position_gain(row: Position) -> Gain:
    if position_value(row) is None:
        reason = "no multiplier" if row.last_price else "no last price"
        return Gain(None, None, (LeftOut(row.tradingsymbol, reason, Scope.ALL),))
    no_close = "no previous close" if row.overnight_quantity and not row.close_price else None
    return _explained(row.tradingsymbol, position_pnl(row), position_day_pnl(row), None, no_close)


def gains_by_position(snapshot: Snapshot) -> Iterator[tuple[Position, Gain]]:
    """Every row of Kite's positions. Those of delivery trades count today's purchases too.

    Kite lists a sale from a holding as a short, which would lose as the price rose after it.
    """
    for row in snapshot.positions or ():
        if not row.is_delivery:
            yield row, position_gain(row)
    for share in snapshot.shares:
        for product in DELIVERY_PRODUCTS if share.trades else ():
            yield from _gains_by_trade(share, product)


def _gains_by_trade(share: Share, product: str) -> Iterator[tuple[Position, Gain]]:
    unplaced = share.sold_from_holding(product)
    for row in (row for row in share.trades if row.product == product):
        traded = row.quantity - row.overnight_quantity
        sold = min(unplaced, max(row.day_sell_quantity or 0, -traded))
        unplaced -= sold
        proceeds = added(_received_today(row), worth(traded + sold, share.last_price))
        yield row, _less_cost(share, proceeds, {product: sold})


def _gain_on_sales(share: Share) -> Gain:
    """Shares bought today and kept are among the holdings, so what they cost is put back."""
    proceeds = added(*map(_received_today, share.trades), valuation.cost_of_purchases(share))
    sold = {product: share.sold_from_holding(product) for product in DELIVERY_PRODUCTS}
    return _less_cost(share, proceeds, sold)


def _less_cost(share: Share, proceeds: Rupees, sold: dict[str, int]) -> Gain:
    """`sold` is what came out of the holding, by product."""
    if proceeds is None:
        return Gain(None, None, (LeftOut(share.tradingsymbol, "incomplete figures", Scope.ALL),))
    cost = added(*(worth(sold[it], valuation.average_cost(share, it)) for it in sold))
    at_close = worth(sum(sold.values()), valuation.previous_close(share))
    pnl, day_pnl = gain(proceeds, over=cost), gain(proceeds, over=at_close)
    no_cost = valuation.why_no_cost(share)
    return _explained(share.tradingsymbol, pnl, day_pnl, no_cost, "no previous close")


def _explained(
    symbol: str, pnl: Rupees, day_pnl: Rupees, why_no_pnl: str | None, why_no_day: str | None
) -> Gain:
    figures = ((pnl, why_no_pnl, Scope.TOTAL_PNL), (day_pnl, why_no_day, Scope.DAY_PNL))
    left_out = (
        LeftOut(symbol, reason or "incomplete figures", scope)
        for figure, reason, scope in figures
        if figure is None
    )
    return Gain(pnl, day_pnl, tuple(left_out))


def _received_today(row: Position) -> Rupees:
    return gain(row.day_sell_value, over=row.day_buy_value)


def _per_unit(row: Position, price: Decimal | None) -> Decimal | None:
    return price * row.multiplier if price and row.multiplier else None
