"""Entries that came to more than an approval showed. Nothing more is sent, so it must be said."""

import contextlib

from kite_desktop.broker.models.order import Order
from kite_desktop.finance.rupees import grouped
from kite_desktop.portfolio.snapshot import Snapshot
from kite_desktop.trading.approval.approval import Approval
from kite_desktop.trading.errors import ApprovalFailed
from kite_desktop.trading.execution.aftermath import is_in_doubt, read_aftermath
from kite_desktop.trading.journal.entry import Entry
from kite_desktop.trading.journal.problem import Problem
from kite_desktop.trading.proposals.orders.cancel import CancelOrder


def noted(entry: Entry) -> str:
    """What has been noted of them. No other attempt that Kite accepted has a problem."""
    accepted = (it for it in entry.attempts if it.state == "accepted")
    return " ".join(it.problem.reason for it in accepted if it.problem)


def past_its_stop(approval: Approval, position: int) -> str | None:
    """What to say if that step is an entry that has been raised past the stop that follows it."""
    shown, attempt = approval.assessment.shown, approval.entry.attempts[position]
    approved = int(attempt.write.get("quantity") or 0)
    size = sum(
        (it.quantity if it.is_live else it.filled_quantity) or 0 for it in attempt.orders.values()
    )
    if not (0 < approved < size and any(shown.stops_to_follow(position))):
        return None
    return (
        f"'{attempt.headline}' was raised to {grouped(size)}. Its stop does not grow with it, so "
        f"there is no stop for the other {grouped(size - approved)} unless you set one."
    )


def note_raised_entries(approval: Approval) -> None:
    for position, attempt in enumerate(approval.entry.attempts):
        if reason := past_its_stop(approval, position):
            attempt.problem = Problem(reason=reason)


async def note_late_fills(approval: Approval) -> None:
    """On each of a plan's cancellations whose order filled further after it was shown."""
    steps, entry = approval.assessment.shown.steps, approval.entry
    late = [
        (attempt, row.order, more)
        for step, attempt in zip(steps, entry.attempts, strict=True)
        if entry.shape == "plan" and attempt.state == "accepted"
        if isinstance(step.action, CancelOrder) and (row := step.action.latest)
        if not row.is_cover_stop
        if (more := attempt.filled_quantity - (row.filled_quantity or 0)) > 0
    ]
    if not late:
        return
    snapshot, with_holdings = None, any(order.is_delivery for _, order, _ in late)
    with contextlib.suppress(ApprovalFailed):
        snapshot = await approval.unless_halted(
            read_aftermath(approval.account, with_holdings=with_holdings)
        )
    for attempt, order, more in late:
        if reason := _still_held(order, more, snapshot):
            attempt.problem = Problem(reason=reason)


def _still_held(order: Order, more: int, snapshot: Snapshot | None) -> str | None:
    """None if the fill closed a position, or has been closed since."""
    filled = f"{grouped(more)} more {order.tradingsymbol} filled meanwhile"
    if not snapshot or is_in_doubt(order.tradingsymbol, snapshot):
        return f"{filled}, and may still be held: look in Kite."
    held = snapshot.ledger.held(snapshot.ledger.slot_of(order)) * (1 if order.is_buy else -1)
    if (left := min(more, held)) <= 0:
        return None
    return f"{filled}, and {grouped(left)} {'is' if left == 1 else 'are'} still held."
