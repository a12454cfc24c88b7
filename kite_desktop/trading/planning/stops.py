"""Stops follow the position: an exit at the market cuts them down to what will be left."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from kite_desktop.base.errors import InvalidInput
from kite_desktop.broker.market_hours import closed_note
from kite_desktop.broker.models.order_status import OrderStatus, Phase
from kite_desktop.portfolio.ledger import Ledger, Slot
from kite_desktop.portfolio.pending import PendingOrder, Source, most_that_can_fill
from kite_desktop.portfolio.snapshot import Snapshot
from kite_desktop.trading.proposals.orders.cancel import CancelOrder
from kite_desktop.trading.proposals.orders.place import PlaceOrder
from kite_desktop.trading.proposals.proposal import Step
from kite_desktop.trading.proposals.resizing import placed_again, resize


def stop_steps(steps: Sequence[Step], snapshot: Snapshot) -> list[Step]:
    """A stop order goes before its exit, or both could fill. A GTT or an alert goes after it."""
    before, after = snapshot.ledger, snapshot.ledger.copy()
    taken = Counter[Slot]()
    for step in steps:
        after.remove(step.action.targets)
        for each in step.action.adds if step.at_market else ():
            slot = before.slot_of(each.order)
            if not each.order.opens_cover:
                after.fill(each.order)
                if each.order.signed_quantity * before.held(slot) < 0:
                    taken[slot] += each.order.quantity
    added: list[Step] = []
    for slot in taken:
        for source, quantity in _cuts_for(slot, taken[slot], after, snapshot).items():
            if action := resize(source, quantity, snapshot):
                added.append(Step(action, follows=source.kind != "order", refits=True))
            elif source.kind == "order":
                added += _replacing_an_iceberg(source, quantity, len(steps) + len(added), snapshot)
    return added


def _cuts_for(slot: Slot, taken: int, after: Ledger, snapshot: Snapshot) -> dict[Source, int]:
    """A stop order makes way for all that is `taken`, even if another leg adds some back."""
    held, kept_out = snapshot.ledger.held(slot), spared(slot, snapshot)
    stops, left = stops_of(slot, held, after, snapshot), after.held(slot) * (1 if held > 0 else -1)
    at_lowest = cuts(stops, max(abs(held) - taken - kept_out, 0))
    at_the_end = cuts(stops, max(left - kept_out, 0)) if left < abs(held) else {}
    return at_the_end | {it: quantity for it, quantity in at_lowest.items() if it.kind == "order"}


def _replacing_an_iceberg(stop: Source, quantity: int, at: int, snapshot: Snapshot) -> list[Step]:
    """It can't be resized, so an ordinary stop takes its place. The steps start at `at`."""
    row = snapshot.order(stop.id)
    if not (row and row.variety == "iceberg" and row.is_awaiting_trigger):
        return []
    smaller = placed_again(row.order, quantity, snapshot)
    cancellation = Step(CancelOrder.of(row, snapshot.lookup))
    return [cancellation, *(Step(action, after=frozenset({at})) for action in smaller)]


def check_no_bracket(steps: Sequence[Step], snapshot: Snapshot) -> None:
    """A stop order and a target order for one position don't cancel each other at Kite."""
    ledger: Ledger = snapshot.ledger.copy()
    resting = []
    for step in steps:
        for each in step.action.adds if step.leg else ():
            if (
                each.is_on_the_market
                and not step.follows
                and (
                    step.at_market
                    or ledger.held(ledger.slot_of(each.order)) * each.order.signed_quantity >= 0
                )
            ):
                ledger.fill(each.order)
            elif each.source.kind == "order":
                resting.append(each)
    for slot in {ledger.slot_of(each.order) for each in resting}:
        held = ledger.held(slot)
        exits = [
            each
            for each in resting
            if ledger.slot_of(each.order) == slot and each.order.signed_quantity * held < 0
        ]
        has_both = len({each.is_on_the_market for each in exits}) == 2
        if has_both and most_that_can_fill(exits) > abs(held):
            raise InvalidInput(
                f"A stop order and a target order on {slot.tradingsymbol} would not cancel each "
                "other: after one filled, the other could open a position. Use a two-leg GTT for "
                "CNC, MTF or NRML. For MIS, use only a stop, or a cover order. Nothing was sent."
            )


def check_not_closed(steps: Sequence[Step], snapshot: Snapshot, now: datetime) -> None:
    """An after-market order is not taken away for an exit that Kite is sure to refuse."""
    cleared = (steps[at] for step in steps if step.at_market for at in step.after)
    for old in (each for step in cleared for each in step.action.replaces):
        row = snapshot.order(old.source.id)
        if row and (closed := closed_while_queued(row, now)):
            raise InvalidInput(
                f"{closed}, so Kite would refuse the exit from {old.order.tradingsymbol} after its "
                f"after-market order {old.source.id} had been cancelled. Keep that order, or "
                "cancel it by its id and place another, or exit at the open. Nothing was sent."
            )


def closed_while_queued(row: OrderStatus, now: datetime) -> str | None:
    """Until when its exchange is closed, if it is an after-market order that is still queued.

    That it is queued bears out our table of hours, which alone would not block an exit.
    """
    is_queued = row.variety == "amo" and row.phase is Phase.ON_ITS_WAY
    return closed_note(row.order.exchange, now) if is_queued else None


def stops_of(slot: Slot, held: int, ledger: Ledger, snapshot: Snapshot) -> list[PendingOrder]:
    """What goes with an exit from that: its GTTs, alerts and stop orders, also if they have fired.

    A stop that a gap has skipped rests as a plain limit order.
    """
    fired = {it.order_id for gtt in snapshot.gtts or () for it in gtt.orders if it.order_id}
    return [
        each
        for each in ledger.pending(slot)
        if each.order.signed_quantity * held < 0
        if each.source.kind != "order" or each.order.trigger_price or each.source.id in fired
    ]


def spared(slot: Slot, snapshot: Snapshot) -> int:
    """The pledged shares that its stops leave out, and so go on leaving out."""
    ledger = snapshot.ledger
    share = snapshot.shares.find(slot.exchange, slot.tradingsymbol) if slot.is_delivery else None
    if not share or most_that_can_fill(ledger.stops(slot)) > share.sellable(slot.product):
        return 0
    return ledger.held(slot) - share.sellable(slot.product)


def cuts(stops: Sequence[PendingOrder], left: int) -> dict[Source, int]:
    """New quantities for the stops, and apart from them the targets. The nearest are kept."""
    by_source: defaultdict[Source, list[PendingOrder]] = defaultdict(list)
    for each in stops:
        by_source[each.source].append(each)
    room, found = {True: left, False: left}, {}
    for source, legs in sorted(by_source.items(), key=lambda item: _distance(item[1][0])):
        is_stop = source.kind == "order" or any(each.is_adverse for each in legs)
        quantity = most_that_can_fill(legs)
        kept = min(quantity, room[is_stop])
        room[is_stop] -= kept
        if kept < quantity:
            found[source] = kept
    return found


def through_its_cover_order(step: Step, snapshot: Snapshot) -> Step:
    """A cover order's position is exited by cancelling its stop, or both could fill."""
    if not (step.at_market and isinstance(step.action, PlaceOrder)):
        return step
    order, ledger = step.action.order, snapshot.ledger
    slot = ledger.slot_of(order)
    for each in ledger.stops(slot) if order.quantity > ledger.free_to_exit(slot) else ():
        row = snapshot.order(each.source.id)
        if row and row.is_cover_stop and each.order.signed_quantity == order.signed_quantity:
            return replace(step, action=CancelOrder.of(row, snapshot.lookup), at_market=False)
    return step


def _distance(pending: PendingOrder) -> float:
    """Least for the trigger that the price would reach first."""
    trigger = float(pending.trigger or "inf")
    return -trigger if pending.falls and pending.trigger else trigger
