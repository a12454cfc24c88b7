"""An accepted order's progress in the order book, over all of its slices or iceberg legs."""

from dataclasses import replace
from datetime import date

from kite_desktop.base.frontend import Notice
from kite_desktop.broker.models.order import ENDED, Order, in_later_legs, tags_of
from kite_desktop.broker.models.row import Row
from kite_desktop.trading.journal.entry import Attempt, Progress, Status
from kite_desktop.trading.review import wording

_TITLES: dict[Status, str] = {
    "filled": "Order filled",
    "cancelled": "Order cancelled",
    "rejected": "Order rejected",
}


def update(attempt: Attempt, rows: list[Row], today: date) -> None:
    own = _own_rows(attempt, rows)
    for row in own:
        attempt.orders[row["order_id"]] = Progress.from_row(row)
    if not own and attempt.started_at and attempt.started_at.date() < today:
        for progress in attempt.orders.values():
            progress.is_live = False  # the book was cleared overnight, before we saw it end
    is_between_legs = all(row.get("status") == "COMPLETE" and in_later_legs(row) for row in own)
    if own and is_between_legs and attempt.operation == "place_order":
        attempt.orders[own[-1]["order_id"]].is_live = True


def ending(attempt: Attempt, rows: list[Row]) -> Notice | None:
    """What to tell the person, if all of it has been seen to end."""
    parts = attempt.orders.values()
    if attempt.has_live_orders or any(part.status not in ENDED for part in parts):
        return None
    order = Order.from_row(_own_rows(attempt, rows)[0])
    if attempt.operation == "place_order":
        order = replace(order, quantity=int(dict(attempt.write.fields)["quantity"]))
    fills = _together(list(parts), order.quantity).fills
    title = _TITLES.get(attempt.status, "Order ended")
    return Notice(title, f"{wording.capitalised(wording.action(order))}: {fills}")


def _own_rows(attempt: Attempt, rows: list[Row]) -> list[Row]:
    first = attempt.receipt["order_id"]

    def continues_it(row: Row) -> bool:
        is_leg = row.get("variety") == "iceberg" and row.get("parent_order_id") in attempt.orders
        return is_leg or f"autoslice:{first}" in tags_of(row)

    is_whole = attempt.operation == "place_order"
    return [
        row
        for row in rows
        if row.get("order_id") in attempt.orders or (is_whole and continues_it(row))
    ]


def _together(parts: list[Progress], quantity: int) -> Progress:
    whole = Progress(quantity=quantity)
    whole.status_message = next((it.status_message for it in parts if it.status_message), None)
    fills = [(it.filled_quantity, it.average_price) for it in parts if it.filled_quantity]
    if all(it.filled_quantity is not None for it in parts):
        whole.filled_quantity = sum(count for count, _ in fills)
    if whole.filled_quantity and all(price for _, price in fills):
        paid = sum(count * price for count, price in fills if price)
        whole.average_price = paid / whole.filled_quantity
    return whole
