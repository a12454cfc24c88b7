"""A plan as it is being worked out: its steps so far, and what it has had to leave out."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal

from kite_desktop.base.errors import InvalidInput
from kite_desktop.broker.models.order import Order
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.finance.rupees import grouped
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.portfolio.snapshot import Snapshot
from kite_desktop.trading.plans.contracts import delivery_warning, is_thinly_traded
from kite_desktop.trading.proposals.action import Action
from kite_desktop.trading.proposals.orders.place import PlaceOrder, day_order_fields
from kite_desktop.trading.proposals.orders.rules import check_order, largest_slice
from kite_desktop.trading.proposals.proposal import MOST_STEPS, Proposal, Step
from kite_desktop.trading.proposals.validation import Validator

_MOST_NAMED = 8  # for one reason
_NO_ROOM = f"one approval takes at most {MOST_STEPS} steps, so the rest needs a second plan"


class Unworkable(Exception):
    """Why one instrument's part of a plan can't be done, in words that follow its name."""


class Draft:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.validator = Validator(snapshot.lookup)
        self.steps: list[Step] = []
        self.after = snapshot.ledger.without_pending()  # what is held once its orders have filled
        self.reserved = 0  # steps that the gate may add, for the stops of what is exited
        self._left_out: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def add(
        self,
        action: Action,
        after: Iterable[int] = (),
        *,
        at_market: bool = False,
        follows: bool = False,
    ) -> int:
        """Returns the step's position, for others to go after."""
        position = len(self.steps)
        self.steps.append(Step(action, position + 1, frozenset(after), at_market, follows))
        return position

    def trade(
        self,
        slot: Slot,
        quantity: int,
        limit: Decimal | None = None,
        after: Iterable[int] = (),
        *,
        at_market: bool = False,
    ) -> list[int]:
        """Buy, or with a negative quantity sell: at the market unless a `limit` is given.

        Each slice is a step of its own, since Kite's order page can't carry autoslice.
        """
        instrument, is_buy = self.instrument(slot), quantity > 0
        at_market = at_market or not limit
        limit = limit or self.best_price(slot, is_buy=is_buy)
        steps = []
        for size in slices(abs(quantity), instrument):
            order = order_in(slot, size if is_buy else -size, limit)
            steps.append(self.add(self.placing(order), after, at_market=at_market))
            self.after.fill(order)
        return steps

    def best_price(self, slot: Slot, *, is_buy: bool) -> Decimal | None:
        """The limit for what is too thinly traded for a market order. None for anything else."""
        if not is_thinly_traded(slot, self.instrument(slot)):
            return None
        quote = self.snapshot.quotes.get(slot.instrument_id)
        if best := quote and (quote.ask if is_buy else quote.bid):
            return best
        side = "ask" if is_buy else "bid"
        raise Unworkable(f"it is thinly traded and Kite gave no {side}, so it needs a price")

    def placing(self, order: Order) -> PlaceOrder:
        instrument = self.snapshot.lookup.find(order.exchange, order.tradingsymbol)
        with self.checking() as validator:
            validator.ticks("price", order.price, instrument)
            fields = day_order_fields(order)
            check_order(validator, fields, instrument)
        return PlaceOrder(fields, instrument, validator.finish())

    def instrument(self, slot: Slot) -> Instrument | None:
        return self.snapshot.lookup.find(slot.exchange, slot.tradingsymbol)

    @contextlib.contextmanager
    def checking(self) -> Iterator[Validator]:
        """A validator whose faults make the item in hand unworkable."""
        yield (validator := Validator(self.snapshot.lookup))
        if validator.faults:
            raise Unworkable("; ".join(validator.faults))

    @contextlib.contextmanager
    def item(self, name: str, *, is_required: bool = False) -> Iterator[None]:
        """One instrument's steps and warnings, taken whole or not at all.

        If they are unworkable it is left out or, where it is required, the plan is refused.
        """
        count, after, reserved = len(self.steps), self.after.copy(), self.reserved
        warned = len(self.validator.warnings)
        try:
            yield
            if len(self.steps) + self.reserved > MOST_STEPS:
                raise Unworkable(_NO_ROOM)
        except Unworkable as reason:
            del self.steps[count:], self.validator.warnings[warned:]
            self.after, self.reserved = after, reserved
            if is_required:
                self.validator.faults.append(f"{name}: {reason}")
            else:
                self.leave_out(name, str(reason))

    def leave_out(self, name: str, reason: str) -> None:
        self._left_out[reason][name] = None

    def warn(self, warning: str) -> None:
        self.validator.warnings.append(warning)

    def finish(self, headline: str, *, if_empty: str = "") -> Proposal:
        """Raises InvalidInput with every fault found. `if_empty` heads a plan with no steps."""
        touched = (Slot(*each) for step in self.steps for each in step.action.slots)
        for slot in dict.fromkeys(touched):
            is_carried = slot.product == "NRML" and self.after.held(slot)
            if is_carried and (it := delivery_warning(self.instrument(slot), self.snapshot)):
                self.warn(it)
        warnings = self.validator.finish()
        return Proposal(
            tuple(self.steps),
            shape="plan",
            warnings=warnings,
            headline=headline if self.steps else if_empty,
            left_out=tuple(f"{_named(list(it))}: {why}" for why, it in self._left_out.items()),
            snapshot=self.snapshot,
        )


def order_in(slot: Slot, quantity: int, limit: Decimal | None = None) -> Order:
    """A negative quantity sells."""
    side, kind = "BUY" if quantity > 0 else "SELL", "LIMIT" if limit else "MARKET"
    exchange, tradingsymbol, product = slot
    return Order(exchange, tradingsymbol, side, abs(quantity), product, kind, price=limit)


def slices(quantity: int, instrument: Instrument | None) -> list[int]:
    """The quantity in parts that the exchange takes as one order each."""
    size = largest_slice(instrument) or quantity or 1
    if quantity > size * MOST_STEPS:
        raise Unworkable(f"it would take more than {MOST_STEPS} orders of {size}")
    return [min(size, quantity - start) for start in range(0, quantity, size)]


def whole_rupees(amount: Decimal) -> str:
    return f"₹{grouped(round(amount))}"


def invalid(fault: str) -> InvalidInput:
    return InvalidInput(f"Invalid arguments: {fault}. Nothing was sent.")


def _named(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
