"""A live order as Kite last showed it: reading it, comparing it, and showing it."""

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import InvalidInput
from kite_desktop.base.text import plain
from kite_desktop.broker.models.order_status import OrderStatus
from kite_desktop.broker.parsed import unreadable
from kite_desktop.broker.timestamps import as_timestamp
from kite_desktop.broker.writes import as_fields
from kite_desktop.finance.rupees import grouped
from kite_desktop.portfolio.pending import PendingOrder, in_order_book
from kite_desktop.trading.journal.entry import Progress
from kite_desktop.trading.review import wording
from kite_desktop.trading.review.review import Line, Section


async def read_history(account: Account, order_id: str) -> tuple[OrderStatus, ...]:
    """Oldest first. Raises KiteError unless every line can be read."""
    history = await account.parsed.order_history(order_id)
    if not history.is_complete:
        raise unreadable()
    return history.rows


async def read_latest(account: Account, order_id: str, claimed_variety: str | None) -> OrderStatus:
    """Raises a UserError unless the order is live, and of any variety that was claimed."""
    if not (history := await read_history(account, order_id)):
        raise InvalidInput(f"There is no order {order_id} in today's order book.")
    latest = history[-1].model_copy(update={"order_id": order_id})
    if not latest.is_live:
        progress = Progress.of(latest)
        raise InvalidInput(
            f"Order {order_id} is already {progress.status}, with {progress.fills}. "
            "Nothing was sent."
        )
    if claimed_variety not in (None, latest.variety):
        raise InvalidInput(
            f"Invalid arguments: variety: order {order_id} is "
            f"'{plain(latest.variety)}'; leave the variety out. Nothing was sent."
        )
    if latest.variety == "iceberg":  # a history shows only the current leg
        listed = (row for row in await account.parsed.orders() if row.order_id == order_id)
        return latest.model_copy(update={"in_later_legs": next(listed, latest).in_later_legs})
    return latest


def as_pending(row: OrderStatus) -> tuple[PendingOrder, ...]:
    return tuple(in_order_book([row]))


def terms(row: OrderStatus) -> dict[str, str]:
    """An order as a modification would write it."""
    return dict(
        as_fields(
            order_id=row.order_id,
            parent_order_id=row.parent_order_id or None,
            variety=row.variety,
            quantity=row.quantity,
            order_type=row.order_type,
            price=row.price,
            trigger_price=row.trigger_price,
            market_protection=row.market_protection,
            validity=row.validity,
            validity_ttl=row.validity_ttl or None,
            disclosed_quantity=row.disclosed_quantity,
        )
    )


def latest_section(row: OrderStatus, *extra: Line) -> Section:
    placed = wording.capitalised(wording.action_with_price(row.order))
    at = f" at {as_timestamp(row.order_timestamp)}" if row.order_timestamp else ""
    lines = (
        Line("Status", (row.status or "unknown") + at),
        Line("Order", f"{placed}, {row.product}"),
        Line("So far", Progress.of(row).fills),
    )
    if row.in_later_legs:
        extra += (Line("In later legs", grouped(row.in_later_legs)),)
    return Section("Latest from Kite", lines + extra)
