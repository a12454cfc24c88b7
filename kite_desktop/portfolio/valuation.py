"""What the shares and mutual funds owned now are worth, and what they cost.

Kite's own `pnl` misses pledged, unsettled and MTF shares, and can be a false 0 for funds, so no
figure here comes from it.
"""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from kite_desktop.base.slices import in_slices
from kite_desktop.broker.models.holding import FundHolding
from kite_desktop.broker.models.order import DELIVERY_PRODUCTS
from kite_desktop.portfolio.shares import Share
from kite_desktop.portfolio.snapshot import Snapshot
from kite_desktop.portfolio.sums import (
    LeftOut,
    Rupees,
    Scope,
    added,
    gain,
    percent,
    sum_of_known,
    unreadable_in,
    worth,
)


@dataclass(frozen=True)
class HoldingValue:
    quantity: Decimal | int
    invested: Rupees
    value: Rupees
    pnl: Rupees
    day_pnl: Rupees

    @property
    def pnl_percent(self) -> Decimal | None:
        return percent(self.pnl, self.invested)

    @property
    def day_pnl_percent(self) -> Decimal | None:
        return percent(self.day_pnl, gain(self.value, over=self.day_pnl))


@dataclass(frozen=True)
class HoldingsTotals:
    """Sums over the `count` holdings, less those `left_out`. None if that leaves none."""

    count: int
    invested: Rupees
    value: Rupees
    pnl: Rupees
    pnl_percent: Decimal | None
    day_pnl: Rupees
    day_pnl_percent: Decimal | None
    left_out: tuple[LeftOut, ...]


@dataclass(frozen=True)
class OwnedShares:
    """Every company of which shares are owned now, today's purchases included."""

    values: dict[Share, HoldingValue]
    totals: HoldingsTotals


def value_shares(snapshot: Snapshot) -> OwnedShares:
    return _owned(snapshot, {share: value_share(share) for share in snapshot.shares})


async def value_shares_in_slices(snapshot: Snapshot) -> OwnedShares:
    values = {share: value_share(share) async for share in in_slices(snapshot.shares)}
    await asyncio.sleep(0)
    return _owned(snapshot, values)


def _owned(snapshot: Snapshot, every_row: dict[Share, HoldingValue]) -> OwnedShares:
    """Of two rows with one ISIN only the larger counts, as in the ledger."""
    owned = {share: value.quantity for share, value in every_row.items() if value.quantity}
    largest = {it.isin or it.id: it for it in sorted(owned, key=owned.__getitem__)}
    values, left_out = {}, list(unreadable_in(snapshot.holdings))
    unread = len(left_out)
    for share in owned:
        if largest[share.isin or share.id] is share:
            values[share] = every_row[share]
            left_out += _lacking_in(share, values[share])
        else:
            left_out.append(LeftOut(share.tradingsymbol, "listed twice", Scope.ALL))
    return OwnedShares(values, total_of(list(values.values()), left_out, unread))


def value_share(share: Share) -> HoldingValue:
    """For shares bought today, the day's P&L runs from what was paid."""
    held = {it: share.owned(it) - share.bought_today(it) for it in DELIVERY_PRODUCTS}
    paid_today = cost_of_purchases(share)
    cost = added(paid_today, *(worth(held[it], average_cost(share, it)) for it in held if held[it]))
    opening_value = added(paid_today, worth(sum(held.values()), previous_close(share)))
    value = worth(quantity := share.quantity, share.last_price)
    return HoldingValue(quantity, cost, value, gain(value, cost), gain(value, opening_value))


def average_cost(share: Share, product: str) -> Decimal | None:
    """Of the shares held before today. MTF shares have their own, and discrepant ones have none."""
    if not share.holding or share.holding.discrepancy:
        return None
    return (share.holding.mtf if product == "MTF" else share.holding).average_price


def previous_close(share: Share) -> Decimal | None:
    rows = (share.holding, *share.trades)
    return next((row.close_price for row in rows if row and row.close_price), None)


def cost_of_purchases(share: Share) -> Rupees:
    """Of the shares bought today and not sold again, at the day's average price."""

    def price(product: str) -> Decimal | None:
        rows = [row for row in share.trades if row.product == product]
        paid = added(*(row.day_buy_value for row in rows))
        bought = added(*(worth(row.day_buy_quantity, Decimal(1)) for row in rows))
        return paid / bought if paid and bought else None

    if not share.trades:
        return Decimal(0)
    kept = {product: share.bought_today(product) for product in DELIVERY_PRODUCTS}
    return added(*(worth(quantity, price(it)) for it, quantity in kept.items() if quantity))


def value_fund(folios: Sequence[FundHolding]) -> HoldingValue:
    """One mutual fund at its latest NAV. Kite gives no earlier one, so `day_pnl` is None."""
    costs = (None if it.discrepancy else worth(_units(it), it.average_price) for it in folios)
    cost, value = added(*costs), added(*(worth(_units(it), it.last_price) for it in folios))
    return HoldingValue(sum(map(_units, folios)), cost, value, gain(value, cost), None)


def folios_by_fund(rows: Iterable[FundHolding]) -> list[list[FundHolding]]:
    folios: dict[str, list[FundHolding]] = {}
    for row in filter(_units, rows):
        folios.setdefault(row.tradingsymbol or row.fund, []).append(row)
    return list(folios.values())


def may_have_more_units(row: FundHolding) -> bool:
    """Kite doesn't say whether a fund's quantity counts its pledged units."""
    return 0 < (row.pledged_quantity or 0) <= row.quantity


def total_of(
    rows: Sequence[HoldingValue], left_out: Iterable[LeftOut] = (), unread: int = 0
) -> HoldingsTotals:
    """Each percentage is of only the rows that are in its P&L."""
    pnl = sum_of_known((it.pnl for it in rows), unread)
    day_pnl = sum_of_known((it.day_pnl for it in rows), unread)
    cost = sum_of_known(it.invested for it in rows if it.pnl is not None)
    opening_value = sum_of_known(gain(it.value, over=it.day_pnl) for it in rows)
    return HoldingsTotals(
        count=len(rows),
        invested=sum_of_known((it.invested for it in rows), unread),
        value=sum_of_known((it.value for it in rows), unread),
        pnl=pnl,
        pnl_percent=percent(pnl, cost),
        day_pnl=day_pnl,
        day_pnl_percent=percent(day_pnl, opening_value),
        left_out=tuple(left_out),
    )


def why_no_cost(share: Share) -> str:
    is_discrepant = share.holding and share.holding.discrepancy
    return "marked discrepant by Kite" if is_discrepant else "no average price"


def _lacking_in(share: Share, value: HoldingValue) -> Iterator[LeftOut]:
    if value.value is None:
        yield LeftOut(share.tradingsymbol, "no last price", Scope.ALL)
    elif value.day_pnl is None and cost_of_purchases(share) is None:
        for scope in (Scope.TOTAL_PNL, Scope.DAY_PNL):
            yield LeftOut(share.tradingsymbol, "no price for today's purchase", scope)
    else:
        if value.pnl is None:
            yield LeftOut(share.tradingsymbol, why_no_cost(share), Scope.TOTAL_PNL)
        if value.day_pnl is None:
            yield LeftOut(share.tradingsymbol, "no previous close", Scope.DAY_PNL)


def _units(row: FundHolding) -> Decimal:
    """More pledged units than the quantity can't be a part of it."""
    pledged = row.pledged_quantity or 0
    return row.quantity + pledged if pledged > row.quantity else row.quantity
