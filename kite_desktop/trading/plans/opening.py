"""Opening a position, with the stop that follows its fill."""

from collections.abc import Sequence
from decimal import Decimal

from kite_desktop.finance.rupees import grouped
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.portfolio.snapshot import LastPrice
from kite_desktop.trading.plans.draft import Draft, Unworkable
from kite_desktop.trading.plans.stops import Stops
from kite_desktop.trading.review import wording


def entry_price(draft: Draft, slot: Slot, side: int, limit: Decimal | None) -> Decimal:
    last = draft.snapshot.last_price(slot.instrument_id)
    if price := limit or draft.best_price(slot, is_buy=side > 0) or (last and last.value):
        return price
    raise Unworkable("Kite has no price for it, so it needs one")


def stops_after_entry(draft: Draft, slot: Slot, side: int, limit: Decimal | None) -> Stops:
    """An entry that rests fills at its limit, so that is the price when its stop is placed."""
    last = draft.snapshot.last_price(slot.instrument_id)
    if limit and (not last or (last.value - limit) * side > 0):
        last = LastPrice(limit, "entry")
    return Stops.of(draft, slot, side, last)


def open_position(
    draft: Draft,
    slot: Slot,
    quantity: int,
    limit: Decimal | None,
    stop: Decimal | None,
    target: Decimal | None = None,
    after: Sequence[int] = (),
) -> list[int]:
    """A negative quantity opens a short. Returns the steps that trade."""
    held, side = draft.after.held(draft.after.canonical(slot)), 1 if quantity > 0 else -1
    if held * side < 0:
        raise Unworkable(
            f"{wording.position(held)} is held, which this would close; use plan exit for that"
        )
    with draft.checking() as validator:
        validator.lots("quantity", abs(quantity), draft.instrument(slot))
    if slot.is_delivery and side < 0:
        raise Unworkable(f"{grouped(-quantity)} can't be sold short as {slot.product}; use MIS")
    trades = draft.trade(slot, quantity, limit, after)
    if stop:
        stops = stops_after_entry(draft, slot, side, limit)
        stops.check(stop, target)
        for action in stops.new(abs(quantity), stop, target):
            draft.add(action, trades)
    return trades
