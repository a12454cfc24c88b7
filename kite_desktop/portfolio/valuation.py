"""What holdings, mutual funds and positions are worth, from the rows that Kite returns.

Kite's own `pnl` misses pledged, unsettled and MTF shares, and can be a false 0 for funds, so it is
never read. Kite writes 0 for a price that it doesn't have; whatever depends on one is None here.
Amounts are rupees rounded to paise, and a total is the sum of its rounded rows.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from kite_desktop.finance.rupees import rounded

Row = Mapping[str, Any]


@dataclass(frozen=True)
class HoldingValue:
    quantity: float
    invested: float | None
    value: float | None
    pnl: float | None
    day_pnl: float | None

    @property
    def pnl_percent(self) -> float | None:
        return _percent(self.pnl, self.invested)


@dataclass(frozen=True)
class LeftOut:
    """A row that a total doesn't include."""

    symbol: str
    reason: str


@dataclass(frozen=True)
class HoldingsTotals:
    """Sums over the `count` rows still held, less those `left_out`. None if that leaves none."""

    count: int
    invested: float | None
    value: float | None
    pnl: float | None
    pnl_percent: float | None
    day_pnl: float | None
    day_pnl_percent: float | None
    left_out: tuple[LeftOut, ...]
    left_out_of_day: tuple[LeftOut, ...]
    """Rows that are in every sum but the day's."""


@dataclass(frozen=True)
class PositionsTotals:
    """Sums over open and closed positions, less those `left_out`. None if that leaves none."""

    count: int
    open_count: int
    pnl: float | None
    day_pnl: float | None
    left_out: tuple[LeftOut, ...]
    left_out_of_day: tuple[LeftOut, ...]
    """Rows that are in `pnl` but not in `day_pnl`."""


def total_quantity(row: Row) -> int:
    """Settled, T1, pledged and MTF shares. Kite has already taken today's sales out."""
    return sum(quantity for quantity, _ in _lots(row))


def value_holding(row: Row) -> HoldingValue:
    """MTF shares are costed at their own price. A discrepant row's cost is unknown."""
    costs = [_worth(quantity, price) for quantity, price in _lots(row)]
    known = [cost for cost in costs if cost is not None]
    invested = sum(known) if known == costs and not row.get("discrepancy") else None
    quantity = total_quantity(row)
    value = _worth(quantity, row.get("last_price"))
    return _holding_value(quantity, invested, value, _worth(quantity, row.get("close_price")))


def value_fund(row: Row) -> HoldingValue:
    """A mutual fund at its latest NAV. Kite gives no earlier one, so `day_pnl` is None."""
    units = row.get("quantity") or 0
    invested, value = _worth(units, row.get("average_price")), _worth(units, row.get("last_price"))
    return _holding_value(units, invested, value, previous_value=None)


def position_pnl(row: Row) -> float | None:
    """Since it was opened: sales, less purchases, plus what is still open at the last price."""
    return _trading_pnl(row, "sell_value", "buy_value", opening_value=0)


def position_day_pnl(row: Row) -> float | None:
    """Today alone: the same sum, with what was carried overnight costed at the previous close."""
    carried = _contracts_worth(row, "overnight_quantity", "close_price")
    return _trading_pnl(row, "day_sell_value", "day_buy_value", opening_value=carried)


def value_positions(net_rows: Iterable[Row]) -> PositionsTotals:
    """Takes Kite's `net` list alone: `day` repeats the same trades."""
    rows = list(net_rows)
    pnls, day_pnls, left_out, left_out_of_day = [], [], [], []
    for row in rows:
        if (pnl := position_pnl(row)) is None:
            reason = "no last price" if not row.get("last_price") else "incomplete figures"
            left_out.append(_left_out(row, reason))
            continue
        pnls.append(pnl)
        if (day_pnl := position_day_pnl(row)) is None:
            left_out_of_day.append(_left_out(row, "no previous close"))
        else:
            day_pnls.append(day_pnl)
    return PositionsTotals(
        count=len(rows),
        open_count=sum(1 for row in rows if row.get("quantity")),
        pnl=_total(pnls, out_of=len(rows)),
        day_pnl=_total(day_pnls, out_of=len(rows)),
        left_out=tuple(left_out),
        left_out_of_day=tuple(left_out_of_day),
    )


def value_holdings(rows: Iterable[Row]) -> HoldingsTotals:
    held = [(row, holding) for row in rows if (holding := value_holding(row)).quantity]
    costs, values, day_pnls, previous_values, left_out, left_out_of_day = [], [], [], [], [], []
    for row, holding in held:
        if holding.value is None:
            left_out.append(_left_out(row, "no last price"))
        elif holding.invested is None:
            reason = "marked discrepant by Kite" if row.get("discrepancy") else "no average price"
            left_out.append(_left_out(row, reason))
        else:
            costs.append(holding.invested)
            values.append(holding.value)
            if holding.day_pnl is None:
                left_out_of_day.append(_left_out(row, "no previous close"))
            else:
                day_pnls.append(holding.day_pnl)
                previous_values.append(holding.value - holding.day_pnl)
    count = len(held)
    invested, value, day_pnl = (_total(parts, out_of=count) for parts in (costs, values, day_pnls))
    pnl = _gain(value, over=invested)
    return HoldingsTotals(
        count=count,
        invested=invested,
        value=value,
        pnl=pnl,
        pnl_percent=_percent(pnl, invested),
        day_pnl=day_pnl,
        day_pnl_percent=_percent(day_pnl, math.fsum(previous_values)),
        left_out=tuple(left_out),
        left_out_of_day=tuple(left_out_of_day),
    )


def _lots(row: Row) -> list[tuple[int, float | None]]:
    """The quantity and average price of the shares paid for in full, then of those on MTF."""
    mtf = row.get("mtf") or {}
    paid_for = sum(_units(row, it) for it in ("quantity", "t1_quantity", "collateral_quantity"))
    return [
        (paid_for, row.get("average_price")),
        (_units(mtf, "quantity"), mtf.get("average_price")),
    ]


def _holding_value(
    quantity: float, invested: float | None, value: float | None, previous_value: float | None
) -> HoldingValue:
    invested, value = rounded(invested), rounded(value)
    return HoldingValue(
        quantity, invested, value, _gain(value, over=invested), _gain(value, over=previous_value)
    )


def _trading_pnl(row: Row, sales: str, purchases: str, opening_value: float | None) -> float | None:
    sold, bought = row.get(sales), row.get(purchases)
    still_open = _contracts_worth(row, "quantity", "last_price")
    if sold is None or bought is None or still_open is None:
        return None
    return _gain(sold - bought + still_open, over=opening_value)


def _contracts_worth(row: Row, quantity: str, price: str) -> float | None:
    worth = _worth(_units(row, quantity), row.get(price))
    return None if worth is None else _worth(worth, row.get("multiplier"))


def _worth(quantity: float, price: float | None) -> float | None:
    """Nothing is worth 0 at any price, known or not."""
    if not quantity:
        return 0.0
    return quantity * price if price else None


def _units(row: Row, field: str) -> int:
    return int(row.get(field) or 0)


def _left_out(row: Row, reason: str) -> LeftOut:
    return LeftOut(row.get("fund") or row.get("tradingsymbol") or "unnamed", reason)


def _total(amounts: list[float], out_of: int) -> float | None:
    return rounded(math.fsum(amounts)) if amounts or not out_of else None


def _gain(amount: float | None, over: float | None) -> float | None:
    return None if amount is None or over is None else rounded(amount - over)


def _percent(part: float | None, whole: float | None) -> float | None:
    return rounded(100 * part / whole) if part is not None and whole else None
