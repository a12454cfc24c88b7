"""Our own orders that may yet fill although Kite doesn't list them, so that exits can't add up."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from kite_desktop.broker.models.order import Order, is_our_tag, take_match
from kite_desktop.trading.approval.approval import Approval
from kite_desktop.trading.journal.entry import Attempt
from kite_desktop.trading.journal.store import Journal
from kite_desktop.trading.proposals.base import Proposal


def rival_orders(approval: Approval, ahead: list[Approval], journal: Journal) -> list[Order]:
    proposal, today = approval.proposal, approval.account.clock.today()
    proposed = [
        order
        for other in ahead
        # A stop that waits on a trigger never stands in the way of exiting now.
        if proposal.waits_on_trigger or not other.proposal.waits_on_trigger
        if not proposal.targets & other.proposal.targets
        for order in _additions(other.proposal)
    ]
    counted = {other.id for other in ahead}
    sent = [
        Order.from_row(dict(attempt.write.fields))
        for entry in journal.open_entries.values()
        if entry.profile == approval.entry.profile and entry.id not in counted
        for attempt in entry.attempts
        if attempt.operation == "place_order" and _may_be_unlisted(attempt, today)
    ]
    return proposed + sent


def _additions(proposal: Proposal) -> Iterator[Order]:
    """What it would add to the orders that Kite has."""
    orders, replaced = list(proposal.orders), list(proposal.replaces)
    if proposal.only_one_fires:
        orders, replaced = _largest(orders), _largest(replaced)
    for order in orders:
        if not (old := take_match(replaced, order)):
            yield order
        elif order.quantity > old.quantity:
            yield replace(order, quantity=order.quantity - old.quantity, tag=None)


def _largest(orders: list[Order]) -> list[Order]:
    return sorted(orders, key=lambda order: order.quantity)[-1:]


def _may_be_unlisted(attempt: Attempt, today: date) -> bool:
    if attempt.is_unsettled:
        # Any other from an earlier day has by now either filled or lapsed.
        is_from_today = attempt.started_at is not None and attempt.started_at.date() >= today
        return is_from_today or attempt.write.get("variety") == "amo"
    is_unseen = attempt.has_live_orders and not any(it.status for it in attempt.orders.values())
    return is_unseen and is_our_tag(attempt.write.get("tag"))
