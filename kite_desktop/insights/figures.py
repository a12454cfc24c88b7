"""The portfolio's figures as JSON, in the one form that reports and views share."""

from collections.abc import Iterable
from decimal import Decimal

from kite_desktop.broker.models.row import Row
from kite_desktop.finance.rupees import rounded
from kite_desktop.portfolio.pnl import TradesTotals, position_pnl
from kite_desktop.portfolio.positions import OpenPosition
from kite_desktop.portfolio.sums import LeftOut
from kite_desktop.portfolio.valuation import HoldingsTotals, HoldingValue


def price(value: Decimal | None) -> float | None:
    return rounded(value, 4)


def numbers(figures: HoldingValue | HoldingsTotals | TradesTotals) -> Row:
    return {
        name: float(value) + 0.0 if isinstance(value, Decimal) else value
        for name, value in vars(figures).items()
        if name != "left_out"
    }


def left_out(rows: Iterable[LeftOut]) -> list[Row]:
    return [{"symbol": it.symbol, "reason": it.reason, "from": it.scope} for it in rows]


def position(held: OpenPosition) -> Row:
    """With all that an order to close it needs."""
    return {
        "id": held.id,
        "product": held.row.product,
        "quantity": held.row.quantity,
        **({"lots": held.lots} if held.lots else {}),
        "average_price": price(held.row.average_price),
        "last_price": price(held.row.last_price),
        "pnl": rounded(position_pnl(held.row)),
    }
