"""Our own orders that may yet fill although a snapshot doesn't show them.

Counting them keeps two exits from adding up to a new position. They may never reach Kite, so they
are given no direction, and none is taken for a stop.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from kite_desktop.accounts.account import Account
from kite_desktop.broker.models.order import Order, is_our_tag
from kite_desktop.portfolio.ledger import Ledger, Slot
from kite_desktop.portfolio.pending import PendingOrder, Source, as_order, most_that_can_fill
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.approval.approval import Approval
from kite_desktop.trading.journal.entry import Attempt
from kite_desktop.trading.journal.store import Journal
from kite_desktop.trading.proposals.action import Action
from kite_desktop.trading.proposals.kite_lists import TIME_ON_ORDER_PAGE
from kite_desktop.trading.proposals.orders.place import PlaceOrder
from kite_desktop.trading.risk.effect import Effect

_LISTED_WITHIN = 60.0  # seconds after Kite's answer


@dataclass(eq=False)
class SentWrite:
    account: Account
    action: Action
    attempt: Attempt
    answered_at: float = math.inf  # on the monotonic clock


class SentWrites:
    """The writes of the last minute, and older orders whose outcome is still unknown."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._recent: list[SentWrite] = []

    def add(self, account: Account, action: Action, attempt: Attempt) -> SentWrite:
        self._recent.append(sent := SentWrite(account, action, attempt))
        return sent

    def unlisted(self, account: Account, snapshot: Snapshot) -> Iterator[PendingOrder]:
        oldest = account.clock.monotonic() - _LISTED_WITHIN
        self._recent = [it for it in self._recent if it.answered_at > oldest]
        recent = [it for it in self._recent if it.account is account]
        for sent in recent:
            if sent.attempt.state not in ("unsent", "refused") and not _is_shown(sent, snapshot):
                yield from _additions(sent.action, _created(sent) or str(id(sent)))
        counted = {id(sent.attempt) for sent in recent}
        for entry in self._journal.unsettled(account.name):
            for attempt in entry.attempts:
                is_lost = id(attempt) not in counted and _may_be_live(attempt, account.clock.now())
                if is_lost and not _has_our_tag(attempt, snapshot):
                    order = Order.from_fields(attempt.write.fields)
                    yield replace(as_order(order, str(id(attempt))), falls=None)


class SentExits:
    """One approval's exits, each with the position that it was to leave when it was sent.

    Positions read a moment after the order book can show a fill that the book lacks. Counted
    twice, the sale of a long would look like a short.
    """

    def __init__(self) -> None:
        self._left: defaultdict[Slot, dict[str | None, int]] = defaultdict(dict)  # by tag, in order

    def add(self, effect: Effect, ledger: Ledger) -> None:
        """`ledger` is the last check's: some of what the dialog showed may have gone since."""
        for each in effect.orders:
            if each.pending.is_on_the_market and is_our_tag(each.order.tag) and not each.opens:
                ahead = (it.order for it in ledger.exits(each.slot) if it.is_on_the_market)
                traded = sum(order.signed_quantity for order in (*ahead, each.order))
                self._left[each.slot][each.order.tag] = ledger.held(each.slot) + traded

    def has_filled(self, order: Order, ledger: Ledger) -> bool:
        """Whether the position is just what that exit, or a later one, was to leave."""
        slot = ledger.slot_of(order)
        from_it = itertools.dropwhile(lambda it: it[0] != order.tag, self._left[slot].items())
        return any(left == ledger.held(slot) for _, left in from_it)


def still_to_send(approval: Approval, ahead: Iterable[Approval]) -> Iterator[PendingOrder]:
    """What the approvals ahead of it have yet to send, but for stops that wait on a fill.

    An unanswered stop never stands in the way of an exit, nor anything unanswered of a plan. The
    last check keeps them from adding up.
    """
    is_plan = approval.proposal.shape == "plan"
    is_at_market = any(step.at_market for step in approval.proposal.steps)
    for other in ahead:
        for step, attempt in zip(other.proposal.steps, other.entry.attempts, strict=True):
            is_stop = not any(each.is_on_the_market for each in step.action.adds)
            yields = other.is_pending and (is_plan or (is_at_market and is_stop))
            is_replaced = step.action.targets & approval.proposal.targets
            if attempt.is_waiting and not (step.follows or is_replaced or yields):
                yield from _additions(step.action, str(id(attempt)))


def _additions(action: Action, name: str) -> Iterator[PendingOrder]:
    """What it adds to the orders that Kite has: for a change, only what it grows by."""
    for each in action.adds:
        order = each.order
        alike = [
            old
            for old in action.replaces
            if (old.order.instrument_id, old.order.is_buy) == (order.instrument_id, order.is_buy)
        ]
        if (more := order.quantity - most_that_can_fill(alike)) > 0:
            source = Source(each.source.kind, name)
            yield replace(each, order=replace(order, quantity=more), source=source, falls=None)


def _created(sent: SentWrite) -> str | None:
    return sent.action.created_id(sent.attempt.receipt) if sent.attempt.receipt else None


def _is_shown(sent: SentWrite, snapshot: Snapshot) -> bool:
    part = sent.action.part
    is_read_since = snapshot.has(part) and snapshot.read_at.get(part, -math.inf) >= sent.answered_at
    if sent.attempt.write.method != "POST":
        return is_read_since
    if part is not Part.ORDERS:  # one that was deleted since is not listed
        is_taken = sent.attempt.state == "accepted" and is_read_since
        return is_taken or _created(sent) in sent.action.existing_ids(snapshot)
    return bool(snapshot.order(_created(sent) or "")) or _has_our_tag(sent.attempt, snapshot)


def _has_our_tag(attempt: Attempt, snapshot: Snapshot) -> bool:
    tag = attempt.write.get("tag")
    return is_our_tag(tag) and bool(snapshot.tagged(tag))


def _may_be_live(attempt: Attempt, now: datetime) -> bool:
    started = attempt.started_at
    if not (attempt.operation == PlaceOrder.operation and attempt.is_unsettled and started):
        return False
    if attempt.state == "handed_over":
        return now - started < TIME_ON_ORDER_PAGE
    # Any other from an earlier day has by now either filled or lapsed.
    return started.date() >= now.date() or attempt.write.get("variety") == "amo"
