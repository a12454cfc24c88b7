"""Closing all or part of one position, with the orders that rest on it.

Its stops are not here: the gate cuts those down for every exit at the market.
"""

from decimal import Decimal

from kite_desktop.broker.models.order_status import OrderStatus, Phase
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.portfolio.pending import Source, most_that_can_fill
from kite_desktop.portfolio.snapshot import Snapshot
from kite_desktop.trading.plans.draft import Draft, Unworkable, order_in
from kite_desktop.trading.proposals.action import Action
from kite_desktop.trading.proposals.orders.cancel import CancelOrder
from kite_desktop.trading.proposals.resizing import resize


def live_orders(snapshot: Snapshot, slot: Slot | None = None) -> list[OrderStatus]:
    """Those that can still be cancelled."""
    return [
        row
        for row in snapshot.orders or ()
        if row.is_live and row.phase is not Phase.BEING_CANCELLED
        if slot in (None, snapshot.ledger.slot_of(row.order))
    ]


def sellable(snapshot: Snapshot, slot: Slot) -> int:
    """How much of what is held can be closed today. Pledged shares can't."""
    share = snapshot.shares.find(slot.exchange, slot.tradingsymbol) if slot.is_delivery else None
    return share.sellable(slot.product) if share else abs(snapshot.ledger.held(slot))


def why_not_all(snapshot: Snapshot, slot: Slot) -> str | None:
    """Why some of what is held is not `sellable`."""
    if not (rest := abs(snapshot.ledger.held(slot)) - sellable(snapshot, slot)):
        return None
    if rest <= snapshot.ledger.doubted(slot):
        return "Kite's lists leave it unclear how many are left after today's sales"
    return "pledged shares can't be sold until they are unpledged"


def cancel(draft: Draft, row: OrderStatus, *after: int) -> int:
    return draft.add(CancelOrder.of(row, draft.snapshot.lookup), after)


def close(
    draft: Draft,
    slot: Slot,
    quantity: int,
    limit: Decimal | None = None,
    *,
    after: tuple[int, ...] = (),
    at_market: bool = False,
) -> list[int]:
    """Close that much of it, which may be none. Returns the steps that trade."""
    snapshot = draft.snapshot
    held, rows = snapshot.ledger.held(slot), live_orders(snapshot, slot)
    left = sellable(snapshot, slot) - quantity
    has_covers = any(row.is_cover_stop for row in rows)
    cancelled = {
        row.order_id: cancel(draft, row)
        for row in rows
        if not (left or row.is_cover_stop)
        if has_covers or not _is_stop_order(row, held)
    }
    if has_covers:
        first = len(draft.steps)
        quantity = _exit_cover_orders(draft, slot, 0 if limit else quantity, cancelled, quantity)
        # A reading taken while they fill can count them twice, and find nothing left to exit.
        after = (*after, *range(first, len(draft.steps)))
    trimmed = trim_resting_exits(draft, slot, left) if left else []
    if not quantity:
        return []
    draft.reserved += len({it.source for it in snapshot.ledger.exits(slot) if it.trigger})
    signed = -quantity if held > 0 else quantity
    return draft.trade(slot, signed, limit, (*after, *trimmed), at_market=at_market)


def _is_stop_order(row: OrderStatus, held: int) -> bool:
    return row.is_awaiting_trigger and row.order.signed_quantity * held < 0


def trim_resting_exits(draft: Draft, slot: Slot, left: int) -> list[int]:
    """Cut limit orders down to what the exit and the stop orders leave of the position."""
    snapshot = draft.snapshot
    orders = [it for it in snapshot.ledger.exits(slot) if it.source.kind == "order"]
    room = max(left - most_that_can_fill(it for it in orders if it.trigger), 0)
    steps = []
    for each in (it for it in orders if it.is_on_the_market):
        kept = min(each.order.quantity, room)
        room -= kept
        if kept < each.order.quantity and (action := _cut(each.source, kept, snapshot)):
            steps.append(draft.add(action))
    return steps


def _cut(source: Source, quantity: int, snapshot: Snapshot) -> Action | None:
    """An iceberg, or an order that has begun to fill, can't be resized, so it is cancelled."""
    return resize(source, quantity, snapshot) or resize(source, 0, snapshot)


def _exit_cover_orders(
    draft: Draft, slot: Slot, at_market: int, cancelled: dict[str, int], quantity: int
) -> int:
    """A cover order is exited whole, by cancelling its stop. Returns what is left to trade.

    An ordinary order would leave that stop in place, to open a position later.
    """
    snapshot = draft.snapshot
    held = snapshot.ledger.held(slot)
    ordinary = abs(held)
    for stop in (row for row in live_orders(snapshot, slot) if row.is_cover_stop):
        entry = snapshot.order(stop.parent_order_id)
        is_filling = bool(entry and entry.is_live)
        size = (entry.filled_quantity or 0) if entry and is_filling else stop.unfilled.quantity
        if not size:
            continue  # it goes with its entry
        if stop.order.signed_quantity * held >= 0 or size > ordinary:
            raise Unworkable("its cover orders don't match the position, so exit it in Kite")
        ordinary -= size
        if size > at_market or (is_filling and stop.parent_order_id not in cancelled):
            draft.leave_out(slot.tradingsymbol, "a cover order exits only whole, and at market")
            continue
        cancel(draft, stop, *[cancelled[stop.parent_order_id]] if is_filling else ())
        draft.after.fill(order_in(slot, -size if held > 0 else size))
        at_market, quantity = at_market - size, quantity - size
    return min(quantity, ordinary)
