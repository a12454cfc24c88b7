"""What an order is worth: quantity × price × multiplier, or its margin if that is more."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from kite_desktop.broker.models.order import CASH_EXCHANGES, Order
from kite_desktop.portfolio.pending import PendingOrder
from kite_desktop.portfolio.snapshot import Snapshot

Amount = Decimal | None

ZERO = Decimal(0)

_BELIEVABLE_LIMIT = Decimal("0.9")  # of its trigger; a sale limited lower fills near the trigger


@dataclass(frozen=True)
class Worth:
    price: Amount
    gross: Amount  # quantity × price × multiplier
    value: Amount  # that, or the margin if that is more
    added: Amount  # that, less the value of the order that it replaces
    follows_the_market: bool  # whether the price is the market's, not the order's own
    is_estimate: bool


def worth_of(
    pending: PendingOrder, old: PendingOrder | None, snapshot: Snapshot, margin: Amount
) -> Worth:
    order = pending.order
    own, last = _own_price(pending), snapshot.last_price(order.instrument_id)
    price = _price(pending, snapshot)
    gross = _gross(pending, snapshot)
    value = _value(order, gross, margin)
    is_estimate = not own and not (last and last.source == "quote")
    added = _increase(pending, old, value, margin, snapshot) if old else value
    return Worth(price, gross, value, added, not own, is_estimate)


def total(amounts: Iterable[Amount], *, greatest_only: bool = False) -> Amount:
    """Unknown if any part is."""
    parts = list(amounts)
    known = [amount for amount in parts if amount is not None]
    if len(known) < len(parts):
        return None
    return max(known, default=ZERO) if greatest_only else sum(known, ZERO)


def rests_on_margin(order: Order) -> bool:
    """The premium of a sold option says little about what it puts at stake."""
    return not (order.is_buy or order.exchange in CASH_EXCHANGES)


def _own_price(pending: PendingOrder) -> Amount:
    """The price that its own terms fix, whatever the market does."""
    limit, trigger = pending.order.limit, pending.trigger
    if limit and pending.order.is_buy:
        return limit
    if limit and trigger and limit >= trigger * _BELIEVABLE_LIMIT:
        return limit
    return trigger


def _price(pending: PendingOrder, snapshot: Snapshot) -> Amount:
    if own := _own_price(pending):
        return own
    # A sale fills at the market however low its limit is.
    last = snapshot.last_price(pending.order.instrument_id)
    return max(filter(None, [pending.order.limit, last and last.value]), default=None)


def _gross(pending: PendingOrder, snapshot: Snapshot) -> Amount:
    order = pending.order
    price, multiplier = _price(pending, snapshot), snapshot.multiplier(order.instrument_id)
    return order.quantity * price * multiplier if price and multiplier else None


def _value(order: Order, gross: Amount, margin: Amount) -> Amount:
    # A margin can be a fifth of the value, so it never stands in for a missing price.
    if gross is None or (margin is None and rests_on_margin(order)):
        return None
    return max(gross, margin or ZERO)


def _increase(
    new: PendingOrder, old: PendingOrder, value: Amount, margin: Amount, snapshot: Snapshot
) -> Amount:
    price, old_price = _price(new, snapshot), _price(old, snapshot)
    quantity, old_quantity = new.order.quantity, old.order.quantity
    has_same_prices = (new.order.limit, new.trigger) == (old.order.limit, old.trigger)
    is_no_dearer = price and old_price and quantity * price <= old_quantity * old_price
    if quantity <= old_quantity and (has_same_prices or is_no_dearer):
        return ZERO  # whatever the multiplier is
    # The margin is at the new price, so taking it for the old order's too would hide a rise.
    scales = rests_on_margin(old.order) and margin is not None and quantity
    old_margin = margin * old_quantity / quantity if margin and scales else None
    old_value = _value(old.order, _gross(old, snapshot), old_margin)
    return None if value is None else max(value - (old_value or ZERO), ZERO)
