"""Orders as Kite lists them."""

from kite_desktop.practice.account.state import Order
from kite_desktop.practice.market.catalog import Catalog
from kite_desktop.practice.orders.matching import exchange_id
from kite_desktop.practice.protocol import Row, stamp

_AT_EXCHANGE = ("OPEN", "TRIGGER PENDING")


def current(catalog: Catalog, order: Order, user_id: str) -> Row:
    ticket = order.ticket
    row = _entry(catalog, order, len(order.history) - 1, user_id)
    row |= {
        "order_timestamp": stamp(order.history[0].at),
        "status_message_raw": order.latest.message,
        "exchange_update_timestamp": row["exchange_timestamp"],
        "validity_ttl": ticket.validity_ttl,
        "market_protection": ticket.market_protection,
        "meta": order.meta,
        "guid": None,
    }
    if tags := ([ticket.tag] if ticket.tag else []) + order.tags:
        row["tags"] = tags
    if ticket.auction_number:
        row["auction_number"] = ticket.auction_number
    return row


def history(catalog: Catalog, order: Order, user_id: str) -> list[Row]:
    return [_entry(catalog, order, index, user_id) for index in range(len(order.history))]


def _entry(catalog: Catalog, order: Order, index: int, user_id: str) -> Row:
    step = order.history[index]
    ticket = step.ticket
    statuses = [earlier.status for earlier in order.history[: index + 1]]
    reached_exchange = any(status in _AT_EXCHANGE for status in statuses)
    unfilled = ticket.quantity - step.filled
    return {
        "order_id": order.id,
        "exchange_order_id": exchange_id(order) if reached_exchange else None,
        "parent_order_id": order.parent_id,
        "placed_by": user_id,
        "status": step.status,
        "status_message": step.message,
        "order_timestamp": stamp(step.at),
        "exchange_timestamp": stamp(step.at) if reached_exchange else None,
        "variety": ticket.variety,
        "modified": "MODIFIED" in statuses or "MODIFY AMO REQ RECEIVED" in statuses,
        **catalog[ticket.instrument_id].names(),
        "order_type": ticket.order_type,
        "transaction_type": ticket.transaction_type,
        "validity": ticket.validity,
        "product": ticket.product,
        "quantity": ticket.quantity,
        "disclosed_quantity": ticket.disclosed_quantity,
        "price": ticket.price,
        "trigger_price": ticket.trigger_price,
        "average_price": step.average_price,
        "filled_quantity": step.filled,
        # Kite leaves this standing on a cancelled order.
        "pending_quantity": 0 if step.status == "REJECTED" else unfilled,
        "cancelled_quantity": unfilled if step.status.startswith("CANCELLED") else 0,
        "tag": ticket.tag or None,
    }
