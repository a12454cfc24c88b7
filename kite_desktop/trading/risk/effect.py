"""A step's effect on the account. `effect_of` alone decides what is an exit, a stop or a risk.

The order of steps, the caps, the typing, the warnings and the last check all read it.
None is unknown, and is never 0.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Literal

from kite_desktop.broker.models.order import Order
from kite_desktop.portfolio.cover import Contract, Danger, Shortfall
from kite_desktop.portfolio.ledger import Ledger, Slot
from kite_desktop.portfolio.pending import PendingOrder, Source, most_that_can_fill
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.proposals.action import NEW
from kite_desktop.trading.proposals.proposal import Step
from kite_desktop.trading.risk.value import Amount, Worth, total, worth_of

Kind = Literal["opens", "adds", "reduces", "closes", "protects", "covers", "unknown"]

_AS_GOOD_AS_A_SALE = Decimal("0.01")  # a trigger on holdings this near the price


@dataclass(frozen=True)
class OrderEffect:
    """What one order would do if it filled."""

    pending: PendingOrder
    slot: Slot
    contract: Contract
    kind: Kind
    held: int | None  # before it; negative if short
    room: int  # how much of that it is free to exit
    uncovers: int  # how much it leaves short with no cover
    outlives_cover: int  # how much more it leaves short after its cover has expired
    shortfall: Shortfall  # of all the shorts that it bears on, once it has filled
    worth: Worth

    @property
    def order(self) -> Order:
        return self.pending.order

    @property
    def opens(self) -> int:
        """The part that is new exposure."""
        return max(self.order.quantity - self.room, 0)

    @property
    def is_protection(self) -> bool:
        return self.kind in ("protects", "covers")

    @property
    def gets_out(self) -> bool:
        """Whether it is an exit or protection, which no limit may block."""
        is_pure = not (self.opens or self.uncovers or self.outlives_cover)
        return is_pure or self.kind == "covers"


@dataclass(frozen=True)
class Effect:
    orders: tuple[OrderEffect, ...]  # none for a cancellation; several for some GTTs and alerts
    unprotects: int  # how much of what is held loses its stop
    after: Ledger = field(compare=False, repr=False)  # once what goes on the market has filled
    converts: bool = (
        False  # it adds no quantity, but changes how long and on what margin it is held
    )

    @property
    def gets_out(self) -> bool:
        return not self.converts and all(each.gets_out for each in self.orders)

    @property
    def only_removes(self) -> bool:
        """Whether it is a cancellation or a deletion."""
        return not (self.orders or self.converts)

    @property
    def only_reduces(self) -> bool:
        """Whether it has orders, all for what is held. Such a step may shrink, but never open."""
        return bool(self.orders) and not any(each.opens for each in self.orders)

    @property
    def is_known(self) -> bool:
        return all(each.kind != "unknown" for each in self.orders)

    @property
    def value(self) -> Amount:
        return self.combined(each.worth.value for each in self.orders)

    @property
    def opening_value(self) -> Amount:
        """What the cap on an order sees."""
        return self.combined(each.worth.value for each in self.orders if not each.gets_out)

    @property
    def added_value(self) -> Amount:
        """That, less what it replaces: what the daily cap counts."""
        return self.combined(each.worth.added for each in self.orders if not each.gets_out)

    def combined(self, amounts: Iterable[Amount]) -> Amount:
        """An amount for each of its orders, as one for the step. Only one leg of a GTT fires."""
        is_gtt = any(each.pending.source.kind == "gtt" for each in self.orders)
        return total(amounts, greatest_only=is_gtt)


def effect_of(
    step: Step, ledger: Ledger, snapshot: Snapshot, margins: Sequence[Amount] = ()
) -> Effect:
    """What the step would do to `ledger`, which is left as it is. `margins` go with its orders."""
    action, after = step.action, ledger.copy()
    slots = {
        after.slot_of(it.order) for target in action.targets for it in after.pending_in(target)
    }
    after.remove(action.targets)
    replaced = [] if action.rearms else list(action.replaces)
    adds = [_named(each, step) for each in action.adds_at(snapshot)]
    effects = []
    for number, pending in enumerate(adds):
        margin = margins[number] if number < len(margins) else None
        old = _take_match(replaced, pending)
        effects.append(_order_effect(pending, old, step, after, snapshot, margin))
        if pending.is_on_the_market:
            after.fill(pending.order)
        elif pending.source.kind != "gtt":  # an alert's orders go together, and add up
            after.add([pending])
    after.add(each for each in adds if each.source.kind == "gtt")
    for order in action.transfers:
        after.fill(order)
    lost = sum(max(after.unprotected(slot) - ledger.unprotected(slot), 0) for slot in slots)
    return Effect(tuple(effects), lost, after, converts=bool(action.transfers))


def parts_behind(order: Order) -> set[Part]:
    """What must have been read for the order's effect to be known."""
    if order.buys_for_delivery:
        return set()
    return {Part.ORDERS, Part.POSITIONS} | ({Part.HOLDINGS} if order.is_delivery else set())


def cannot_be_told(order: Order, snapshot: Snapshot) -> bool:
    """Whether a list that its effect depends on is missing, or may be missing its row."""
    for part in parts_behind(order):
        name = symbol_prefix(order, snapshot) if part is Part.POSITIONS else order.tradingsymbol
        if not (listing := getattr(snapshot, part)) or listing.may_hide(name):
            return True
    return False


def symbol_prefix(order: Order, snapshot: Snapshot) -> str:
    """Of the positions that bear on it: any on its underlying could be a short that it covers."""
    return snapshot.ledger.contract_of(order).underlying or order.tradingsymbol


def _order_effect(
    pending: PendingOrder,
    old: PendingOrder | None,
    step: Step,
    ledger: Ledger,
    snapshot: Snapshot,
    margin: Amount,
) -> OrderEffect:
    order = pending.order
    slot, contract = ledger.slot_of(order), ledger.contract_of(order)
    is_known = not cannot_be_told(order, snapshot)
    held = ledger.held(slot)
    is_against = is_known and held * order.signed_quantity < 0 and not order.opens_cover
    room = _room(pending, slot, step, ledger) if is_against else 0
    if is_against and old and _only_cuts_down(old, pending):
        room = max(room, min(order.quantity, abs(held)))  # whatever other exits there are
    short = _shortfall_after(order, contract, ledger)
    uncovers = min(order.quantity, short.now)
    outlives = min(order.quantity, short.before_expiry) - uncovers

    kind: Kind
    if not is_known:
        kind, uncovers, outlives = "unknown", order.quantity, 0
    elif order.quantity > room:
        is_cover = pending.is_on_the_market and _covers_a_short(order, contract, ledger)
        kind = "covers" if is_cover else "adds" if held * order.signed_quantity > 0 else "opens"
    elif not uncovers and _protects(pending, old, step, snapshot):
        kind = "protects"
    else:
        kind = "closes" if order.quantity == abs(held) else "reduces"

    is_opening = kind in ("opens", "adds", "unknown") or bool(uncovers)
    worth = worth_of(pending, old, snapshot, margin if is_opening else Decimal(0))
    is_counted = is_known and snapshot.has(Part.POSITIONS, *[Part.HOLDINGS] * order.is_delivery)
    known_held = held if is_counted else None
    return OrderEffect(
        pending, slot, contract, kind, known_held, room, uncovers, outlives, short, worth
    )


def _room(pending: PendingOrder, slot: Slot, step: Step, ledger: Ledger) -> int:
    """What is held, less the other exits that could fill as well as this one.

    A GTT or an alert never stands in the way of an exit at the market. Nor of any order to sell
    delivered shares, since Kite would refuse whichever came second. For the same reason,
    only another stop stands in the way of a GTT that protects such shares.
    """
    is_order = pending.source.kind == "order"
    counting_triggers = not (is_order and (step.at_market or slot.is_delivery))
    free = ledger.free_to_exit(slot, counting_triggers=counting_triggers)
    if slot.is_delivery and not is_order and any(it.is_stop for it in step.action.adds):
        free = ledger.unprotected(slot)
    return max(free - (0 if pending.trigger else ledger.doubted(slot)), 0)


def _only_cuts_down(old: PendingOrder, new: PendingOrder) -> bool:
    is_smaller = new.order.quantity < old.order.quantity
    return is_smaller and (new.trigger, new.order.limit) == (old.trigger, old.order.limit)


def _shortfall_after(order: Order, contract: Contract, ledger: Ledger) -> Shortfall:
    if not (danger := danger_raised_by(order, contract, ledger)):
        return Shortfall(0, 0, 0)
    filled = ledger.copy()
    filled.fill(order)
    return filled.shortfall(contract, danger)


def danger_raised_by(order: Order, contract: Contract, ledger: Ledger) -> Danger | None:
    """The move against which it opens a short, or takes cover away."""
    if not order.is_buy:
        return contract.danger_if_short
    is_short = ledger.held(ledger.slot_of(order)) < 0
    return Danger.FALL if is_short and not contract.is_option else None


def _covers_a_short(order: Order, contract: Contract, ledger: Ledger) -> bool:
    if not (order.is_buy and contract.is_option and contract.underlying):
        return False
    # Otherwise a sale that may never fill, or one short, would let any number past the caps.
    held = ledger.with_only_purchases_filled()
    filled = held.copy()
    filled.fill(order)
    before, after = (it.shortfall(contract, contract.danger_if_short) for it in (held, filled))
    return before.now - after.now >= order.quantity


def _protects(
    pending: PendingOrder, old: PendingOrder | None, step: Step, snapshot: Snapshot
) -> bool:
    """Whether it is a new or tighter stop, or the target that shares a GTT with one."""
    order, trigger = pending.order, pending.trigger
    is_paired = pending.source.kind == "gtt" and any(it.is_stop for it in step.action.adds)
    if not (trigger and (pending.is_stop or is_paired)):
        return False
    if old and old.trigger == trigger:
        return True
    if old and pending.is_looser_than(old):
        return False
    if not order.is_delivery:
        return True
    last = snapshot.last_price(order.instrument_id)
    return bool(last and abs(trigger / last.value - 1) > _AS_GOOD_AS_A_SALE)


def _take_match(replaced: list[PendingOrder], new: PendingOrder) -> PendingOrder | None:
    """Remove and return the order whose place it takes, preferring one that fires the same way."""

    def kind(order: Order) -> tuple[str, str, str]:
        return order.instrument_id, order.transaction_type, order.product

    alike = [it for it in replaced if kind(it.order) == kind(new.order)]
    if match := min(alike, key=lambda it: it.falls != new.falls, default=None):
        replaced.remove(match)
    return match


def _named(pending: PendingOrder, step: Step) -> PendingOrder:
    """What is yet to be created gets an id of its own, to keep it apart from other steps'."""
    if pending.source.id != NEW:
        return pending
    return replace(pending, source=Source(pending.source.kind, f"new {id(step.action)}"))


def left_over(slot: Slot, was_held: int, ledger: Ledger) -> list[PendingOrder]:
    """The exits from what was held that are now for more than is, and could open a position."""
    exits = [it for it in ledger.pending(slot) if it.order.signed_quantity * was_held < 0]
    still_held = max(ledger.held(slot) * (1 if was_held > 0 else -1), 0)
    return exits if most_that_can_fill(exits) > still_held else []
