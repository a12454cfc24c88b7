"""What a proposal is worth and how much exposure it adds. None is unknown, and is never 0."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from kite_desktop.broker.models.order import CASH_EXCHANGES, Order, take_match
from kite_desktop.broker.models.row import Row
from kite_desktop.finance.rupees import exact
from kite_desktop.trading.proposals.base import Proposal
from kite_desktop.trading.risk.inputs import RiskInputs

Amount = Decimal | None

_ZERO = Decimal(0)


@dataclass(frozen=True)
class Exposure:
    value: Amount
    is_estimate: bool
    exits: tuple[bool, ...]  # for each order, whether it is a pure exit
    opening_value: Amount  # the value of what is not an exit: what the per-order cap sees
    added_exposure: Amount  # that, less what it replaces: what the daily cap counts
    knows_exits: bool  # False if the portfolio could not be read, so that nothing counts as one

    @property
    def adds_exposure(self) -> bool:
        return self.added_exposure != 0

    @property
    def only_reduces(self) -> bool:
        """A cancellation, a deletion, or nothing but pure exits."""
        return all(self.exits)


def measure_exposure(proposal: Proposal, facts: RiskInputs) -> Exposure:
    orders = proposal.orders
    basket_margin = total_of((facts.basket_margins or {}).get("final"))
    margins = _margins(orders, facts, is_basket=basket_margin is not None)
    exits = find_exits(proposal, facts)
    replaced = list(proposal.replaces)
    values, opening, added = [], [], []
    for order, margin, is_exit in zip(orders, margins, exits, strict=True):
        values.append(value := _value(order, margin, is_exit, facts))
        if not is_exit:
            opening.append(value)
            added.append(_increase(order, take_match(replaced, order), value, margin, facts))

    def combined(amounts: Sequence[Amount]) -> Amount:
        total = combine(amounts, proposal)
        return max(total, basket_margin or _ZERO) if amounts and total is not None else total

    is_estimate = any(_is_estimated(order, facts) for order in orders)
    knows_exits = facts.portfolio is not None
    return Exposure(
        combined(values), is_estimate, exits, combined(opening), combined(added), knows_exits
    )


def find_exits(proposal: Proposal, facts: RiskInputs) -> tuple[bool, ...]:
    if not facts.portfolio:
        return (False,) * len(proposal.orders)
    book, exits = facts.portfolio.book.copy(), []
    for order in proposal.orders:
        exits.append(book.is_pure_exit(order))
        if not proposal.waits_on_trigger:
            book.fill(order)
        elif not proposal.only_one_fires:
            book.promise(order)  # an alert's orders go together, so none can count on another
    return tuple(exits)


def combine(amounts: Sequence[Amount], proposal: Proposal) -> Amount:
    """One amount for each of its orders, as one for the proposal. Unknown if any is."""
    known = [amount for amount in amounts if amount is not None]
    if len(known) < len(amounts):
        return None
    return max(known, default=_ZERO) if proposal.only_one_fires else sum(known, _ZERO)


def total_of(row: Row | None) -> Amount:
    total = row.get("total") if isinstance(row, dict) else None
    return exact(total) if isinstance(total, int | float) else None


def _margins(orders: Sequence[Order], facts: RiskInputs, *, is_basket: bool) -> list[Amount]:
    rows = facts.order_margins or [{}] * len(orders)
    margins = [total_of(row) for row in rows]
    # A basket's margin is for the whole, after hedging.
    return [_ZERO] * len(orders) if is_basket else margins


def _value(order: Order, margin: Amount, is_exit: bool, facts: RiskInputs) -> Amount:
    """The greater of quantity × price × multiplier and the margin."""
    multiplier = facts.multiplier(order)
    if multiplier is None or (margin is None and _rests_on_margin(order) and not is_exit):
        return None
    if (price := _price(order, facts)) is None:
        return None  # a margin can be a fifth of the value, so it never stands in for a price
    return max(order.quantity * price * multiplier, margin or _ZERO)


def _rests_on_margin(order: Order) -> bool:
    """The premium of a sold option says little about what it puts at stake."""
    return not (order.is_buy or order.exchange in CASH_EXCHANGES)


def _price(order: Order, facts: RiskInputs) -> Amount:
    if order.is_buy and order.limit:
        return order.limit
    # A sale fills at the market however low its limit is.
    last = facts.last_price(order)
    stop = order.trigger_price if order.order_type == "SL-M" else None
    return _greatest([order.limit, stop, last.value if last else None])


def _is_estimated(order: Order, facts: RiskInputs) -> bool:
    last = facts.last_price(order)
    return not (order.is_buy and order.limit) and not (last and last.source == "quote")


def _increase(
    order: Order, old: Order | None, value: Amount, margin: Amount, facts: RiskInputs
) -> Amount:
    if not old:
        return value
    price, old_price = _price(order, facts), _price(old, facts)
    if order.quantity <= old.quantity and (
        (order.limit, order.trigger_price) == (old.limit, old.trigger_price)
        or (price and old_price and order.quantity * price <= old.quantity * old_price)
    ):
        return _ZERO  # whatever the multiplier is
    # The margin is at the new price, so taking it for the old order's too would hide a rise.
    scales = _rests_on_margin(old) or not old_price
    old_margin = margin * old.quantity / order.quantity if scales and margin is not None else None
    old_value = _value(old, old_margin, False, facts)
    return None if value is None else max(value - (old_value or _ZERO), _ZERO)


def _greatest(amounts: Iterable[Amount]) -> Amount:
    return max((amount for amount in amounts if amount), default=None)
