"""Stops that fired and did not fill, since the price had jumped past their limits."""

from collections.abc import Iterator

from kite_desktop.broker.models.order import Order
from kite_desktop.broker.models.order_status import OrderStatus, Phase
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.portfolio.pending import in_gtt
from kite_desktop.portfolio.snapshot import Snapshot


def skipped_stops(snapshot: Snapshot) -> dict[Slot, list[OrderStatus]]:
    """Each rests as a plain limit order, which fills only if the price comes back."""
    from_gtts = set(_orders_of_gtt_stops(snapshot))
    found: dict[Slot, list[OrderStatus]] = {}
    for row in snapshot.orders or ():
        if row.phase is Phase.OPEN and (_was_a_stop_order(row) or row.order_id in from_gtts):
            slot = snapshot.ledger.slot_of(row.order)
            if row.order.signed_quantity * snapshot.ledger.held(slot) < 0:
                found.setdefault(slot, []).append(row)
    return found


def _was_a_stop_order(row: OrderStatus) -> bool:
    """Told by its trigger, as it may be listed as LIMIT. A cover order's entry has one too."""
    return bool(row.trigger_price) and (row.variety != "co" or row.is_cover_stop)


def _orders_of_gtt_stops(snapshot: Snapshot) -> Iterator[str]:
    """But for any that the person has moved away from the market, which is now a target."""
    for gtt in snapshot.gtts or ():
        if any(it.order_id for it in gtt.orders):
            for leg, placed in zip(in_gtt(gtt.gtt, str(gtt.id)), gtt.orders, strict=False):
                row = snapshot.order(placed.order_id) if placed.order_id else None
                if row and leg.is_adverse and not _is_moved_away(row.order, leg.order):
                    yield row.order_id


def _is_moved_away(now: Order, was: Order) -> bool:
    return bool(now.limit and was.limit and (now.limit - was.limit) * now.signed_quantity < 0)
