"""A live order's latest history entry: reading it, comparing it, and showing it."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import InvalidInput
from kite_desktop.base.text import plain
from kite_desktop.broker.models.order import Order, in_later_legs
from kite_desktop.broker.models.row import as_price
from kite_desktop.broker.writes import as_fields
from kite_desktop.finance.rupees import grouped
from kite_desktop.trading.errors import reading_rows
from kite_desktop.trading.journal.entry import Progress
from kite_desktop.trading.review import wording
from kite_desktop.trading.review.review import Line, Section


async def read_latest(
    account: Account, order_id: str, claimed_variety: str | None
) -> Mapping[str, Any]:
    """Raises a UserError unless the order is live, and of any variety that was claimed."""
    if not (history := await account.kite.order_history(order_id)):
        raise InvalidInput(f"There is no order {order_id} in today's order book.")
    latest = history[-1]
    with reading_rows():
        progress, variety = Progress.from_row(latest), Order.from_row(latest).variety
        latest = latest | {"order_id": order_id, "variety": variety}
    if not progress.is_live:
        raise InvalidInput(
            f"Order {order_id} is already {progress.status}, with {progress.fills}. "
            "Nothing was sent."
        )
    if claimed_variety not in (None, variety):
        raise InvalidInput(
            f"Invalid arguments: variety: order {order_id} is "
            f"'{plain(variety)}'; leave the variety out. Nothing was sent."
        )
    if variety == "iceberg":  # a history shows only the current leg
        listed = (row for row in await account.kite.orders() if row.get("order_id") == order_id)
        latest["meta"] = next(listed, latest).get("meta")
    return MappingProxyType(latest)


def terms(row: Mapping[str, Any]) -> dict[str, str]:
    """An order's row as a modification would write it."""
    return dict(
        as_fields(
            order_id=row["order_id"],
            parent_order_id=row.get("parent_order_id") or None,
            variety=row.get("variety") or "regular",
            quantity=row["quantity"],
            order_type=row["order_type"],
            price=as_price(row.get("price")),
            trigger_price=as_price(row.get("trigger_price")),
            market_protection=as_price(row.get("market_protection")),
            validity=row.get("validity"),
            validity_ttl=row.get("validity_ttl") or None,
            disclosed_quantity=row.get("disclosed_quantity") or 0,
        )
    )


def latest_section(row: Mapping[str, Any], *extra: Line) -> Section:
    order = Order.from_row(row)
    placed = wording.capitalised(wording.action_with_price(order))
    status = " at ".join(filter(None, [row.get("status"), row.get("order_timestamp")]))
    lines = (
        Line("Status", status or "unknown"),
        Line("Order", f"{placed}, {order.product}"),
        Line("So far", Progress.from_row(row).fills),
    )
    if later := in_later_legs(row):
        extra += (Line("In later legs", grouped(later)),)
    return Section("Latest from Kite", lines + extra)
