"""An accepted order's progress in the order book, over all of its slices or iceberg legs."""

from dataclasses import replace
from datetime import date

from kite_desktop.broker.models.order import Order
from kite_desktop.broker.models.order_status import OrderStatus, Phase
from kite_desktop.broker.models.row import Listing
from kite_desktop.trading.journal.entry import Attempt, Progress
from kite_desktop.trading.review import wording


def update(attempt: Attempt, orders: Listing[OrderStatus], today: date) -> None:
    own = _own_rows(attempt, orders)
    for row in own:
        attempt.orders[row.order_id] = Progress.of(row)
    if not own and attempt.started_at and attempt.started_at.date() < today:
        for order_id, progress in attempt.orders.items():
            # The book was cleared overnight, before we saw it end.
            progress.is_live = progress.is_live and not orders.proves_absent("order_id", order_id)
    is_between_legs = all(row.phase is Phase.FILLED and row.in_later_legs for row in own)
    if own and is_between_legs and _placed_it(attempt):
        attempt.orders[own[-1].order_id].is_live = True


def ending(attempt: Attempt, orders: Listing[OrderStatus]) -> str | None:
    """How it went, if all of it has been seen to end."""
    parts = attempt.orders.values()
    if attempt.has_live_orders or not all(part.phase.has_ended for part in parts):
        return None
    order = _own_rows(attempt, orders)[0].order
    if _placed_it(attempt):
        order = replace(order, quantity=_present_size(attempt))
    fills = _together(list(parts), order.quantity).fills
    return f"{wording.capitalised(wording.action(order))}: {fills}"


def _present_size(attempt: Attempt) -> int:
    """It may have been resized since. The book lacks refused slices and an iceberg's later legs."""
    sizes = [part.quantity for part in attempt.orders.values()]
    placed = Order.from_fields(attempt.write.fields)
    if attempt.failed_slices or attempt.write.path.endswith("/iceberg") or not all(sizes):
        return placed.quantity
    return sum(filter(None, sizes))


def _placed_it(attempt: Attempt) -> bool:
    """Rather than changed or cancelled one slice or leg of it."""
    return attempt.write.method == "POST"


def _own_rows(attempt: Attempt, orders: Listing[OrderStatus]) -> list[OrderStatus]:
    if not _placed_it(attempt):
        return orders.having(order_id=attempt.orders)
    children = orders.having(parent_order_id=attempt.orders)
    legs = [row.order_id for row in children if row.variety == "iceberg"]
    slices = f"autoslice:{attempt.receipt['order_id']}"
    return orders.having(order_id=[*attempt.orders, *legs], tags=[slices])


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
