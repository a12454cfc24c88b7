"""`plan exit`: closing positions, with their stops and the orders that rest on them."""

import asyncio
import math
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Self

from pydantic import Field, model_validator

from kite_desktop.accounts.account import Account
from kite_desktop.arguments.types import Number, Price, Symbol
from kite_desktop.base.text import counted
from kite_desktop.broker.market_hours import closed_note
from kite_desktop.catalog.instrument import split_id
from kite_desktop.finance.rupees import digits, grouped
from kite_desktop.portfolio.gaps import unreadable_symbols
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.planning.stops import closed_while_queued
from kite_desktop.trading.plans import naming
from kite_desktop.trading.plans.arguments import Instruments, PlanRequest, Product, number_within
from kite_desktop.trading.plans.closing import close, live_orders, sellable, why_not_all
from kite_desktop.trading.plans.contracts import is_thinly_traded
from kite_desktop.trading.plans.draft import Draft, Unworkable, order_in
from kite_desktop.trading.plans.reading import read_for_plan, require
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.risk.effect import danger_raised_by, symbol_prefix

Fraction = Annotated[Number, number_within(1, "above 0 and at most 1, such as 0.5")]

# So that 0.3333 of three lots is one, not none.
_NEARLY = Decimal("0.01")


class ExitRequest(PlanRequest):
    instruments: Instruments | None = Field(None, description="Ids such as NSE:INFY")
    underlying: Symbol | None = None
    all: bool = False
    product: Product | None = None
    fraction: Fraction | None = Field(None, description="0.5 exits half")
    price: Price | None = Field(None, description="A limit; at market without")

    @model_validator(mode="after")
    def _says_what_to_exit(self) -> Self:
        self.require_one_of("instruments", "underlying", "all")
        if self.price and len(self.instruments or ()) != 1:
            raise ValueError("price: it is for one instrument only")
        return self


async def propose_exit(account: Account, request: ExitRequest) -> Proposal:
    def quoting(snapshot: Snapshot) -> list[str]:
        return [slot.instrument_id for slot in _chosen(request, snapshot)]

    def needs_quotes(snapshot: Snapshot) -> bool:
        """Whether nothing could be exited without them, so that waiting holds nothing up."""
        held = [slot for slot in _chosen(request, snapshot) if snapshot.ledger.held(slot)]
        thin = [it for it in held if is_thinly_traded(it, snapshot.lookup.find(*it[:2]))]
        return bool(held) and thin == held and not request.price

    needed = [Part.POSITIONS, Part.ORDERS, *[Part.HOLDINGS] * _may_sell_holdings(request)]
    snapshot = await read_for_plan(account, needed, quoting, needs_quotes)
    now = None if account.is_practice else account.clock.now()  # which trades at all hours
    return await asyncio.to_thread(plan_exit, request, snapshot, now)


def plan_exit(request: ExitRequest, snapshot: Snapshot, now: datetime | None) -> Proposal:
    require(snapshot, Part.POSITIONS)
    draft, ledger = Draft(snapshot), snapshot.ledger
    slots, fraction = _chosen(request, snapshot), request.fraction or Decimal(1)
    _note_what_is_not_chosen(draft, request, slots)
    slots = _without_the_doubtful(draft, slots)
    stuck = _queued_on_closed_exchanges(slots, snapshot, now) if now else {}
    lagging: set[str | None] = set()  # underlyings whose shorts are cut by less than was asked
    # Shorts come first, so that it is known how much of their cover can go.
    for slot in sorted(slots, key=lambda it: _turn(it, snapshot)):
        held, underlying = ledger.held(slot), ledger.contract(slot).underlying
        with draft.item(slot.tradingsymbol, is_required=bool(request.price)):
            if slot in stuck:
                raise Unworkable(f"{stuck[slot]}, so it and its after-market order stay")
            quantity = _quantity(draft, slot, fraction)
            if quantity and (lagging & {underlying, None}):
                quantity = _sparing_cover(draft, slot, quantity)
            if quantity or (fraction == 1 and not held):
                close(draft, slot, quantity, request.price)
        if held < 0 and draft.after.held(slot) < held * (1 - fraction):
            lagging.add(underlying)
    _note_what_stays(draft, slots)
    is_flat = not (any(map(ledger.held, slots)) or unreadable_symbols(snapshot.positions))
    if_empty = "There is nothing to exit" if is_flat else "Nothing can be exited"
    return draft.finish(_headline(draft, slots, fraction), if_empty=if_empty)


def _may_sell_holdings(request: ExitRequest) -> bool:
    exchanges = {split_id(name)[0] for name in request.instruments or ()}
    return bool(exchanges & {"", "NSE", "BSE"}) and request.product not in ("MIS", "NRML")


def _chosen(request: ExitRequest, snapshot: Snapshot) -> list[Slot]:
    """Where something is held or an order rests."""
    ledger = snapshot.ledger
    ordered = (ledger.slot_of(row.order) for row in live_orders(snapshot))
    held = ledger.open_slots() if _may_sell_holdings(request) else ledger.open_positions()
    slots = [
        it
        for it in dict.fromkeys([*held, *ordered])
        if request.product in (None, it.product)
        if not it.is_delivery or (request.instruments and snapshot.has(Part.HOLDINGS))
    ]
    if request.instruments:
        named = (naming.slots_named(name, slots, snapshot) for name in request.instruments)
        return list(dict.fromkeys(slot for each in named for slot in each))
    if request.underlying:
        name = naming.underlying_named(request.underlying)
        return [slot for slot in slots if _is_on(name, slot, snapshot)]
    return slots


def _is_on(underlying: str, slot: Slot, snapshot: Snapshot) -> bool:
    """Without the catalog, a contract is told by the year that follows its name."""
    if known := snapshot.ledger.contract(slot).underlying:
        return known == underlying
    name, _, rest = slot.tradingsymbol.partition(underlying)
    return not name and rest[:1] == "2"


def _without_the_doubtful(draft: Draft, slots: list[Slot]) -> list[Slot]:
    """A row that could not be read may be what an order protects, or a short that a long covers.

    Such an exit can't be shown to be one, so it goes only alone: it must not hold up the others.
    """
    snapshot = draft.snapshot

    def is_doubtful(slot: Slot) -> bool:
        lists = (snapshot.positions, slot.is_delivery and snapshot.holdings)
        name = symbol_prefix(order_in(slot, -1), snapshot)
        return any(listing and listing.may_hide(name) for listing in lists)

    held = [slot for slot in slots if snapshot.ledger.held(slot)]
    kept = [slot for slot in slots if not is_doubtful(slot)]
    if all(map(is_doubtful, held)):
        kept += held
    for slot in (it for it in slots if it not in kept):
        rest = "it needs a plan of its own" if slot in held else "its open orders stay"
        draft.leave_out(slot.tradingsymbol, f"a row that bears on it could not be read, so {rest}")
    return kept


def _queued_on_closed_exchanges(
    slots: list[Slot], snapshot: Snapshot, now: datetime
) -> dict[Slot, str]:
    """The gate refuses an exit from these. They must not hold up a step on an open exchange."""
    if all(closed_note(slot.exchange, now) for slot in slots):
        return {}
    held = [slot for slot in slots if snapshot.ledger.held(slot)]
    return {
        slot: closed
        for row in live_orders(snapshot)
        if (closed := closed_while_queued(row, now))
        if (slot := snapshot.ledger.slot_of(row.order)) in held
    }


def _turn(slot: Slot, snapshot: Snapshot) -> tuple[bool, bool, bool]:
    held, is_option = snapshot.ledger.held(slot), snapshot.ledger.contract(slot).is_option
    return not held, held > 0, is_option == (held > 0)


def _quantity(draft: Draft, slot: Slot, fraction: Decimal) -> int:
    snapshot, instrument = draft.snapshot, draft.instrument(slot)
    held, most = abs(snapshot.ledger.held(slot)), sellable(snapshot, slot)
    wanted = held
    if held and fraction < 1:
        lot = instrument.lot_size if instrument else int(slot.exchange not in ("NFO", "BFO"))
        if not lot:
            raise Unworkable("its lot size is unknown, so it can only be exited whole")
        if not (wanted := int(held * fraction / lot + _NEARLY) * lot):
            raise Unworkable(f"{_percent(fraction)} of it is less than the least that trades")
    if wanted > most and (reason := why_not_all(snapshot, slot)):
        draft.leave_out(f"{grouped(wanted - most)} {slot.tradingsymbol}", reason)
    return min(wanted, most)


def _sparing_cover(draft: Draft, slot: Slot, quantity: int) -> int:
    """As much of the quantity as can go without uncovering a short that is left."""
    before, trial = draft.snapshot.ledger.without_pending(), draft.after.copy()
    order = order_in(slot, -quantity if before.held(slot) > 0 else quantity)
    contract, instrument = before.contract(slot), draft.instrument(slot)
    if not (danger := danger_raised_by(order, contract, trial)):
        return quantity
    allowed = max(it.shortfall(contract, danger).now for it in (before, trial))
    trial.fill(order)
    if (excess := trial.shortfall(contract, danger).now - allowed) <= 0:
        return quantity
    lot = (instrument and instrument.lot_size) or quantity
    kept = min(math.ceil(excess / lot) * lot, quantity)
    draft.leave_out(f"{grouped(kept)} {slot.tradingsymbol}", "it covers a short that stays")
    return quantity - kept


def _note_what_is_not_chosen(draft: Draft, request: ExitRequest, slots: list[Slot]) -> None:
    snapshot, names = draft.snapshot, request.instruments or ()
    naming.check_distinct(names, draft.validator)
    unread = unreadable_symbols(snapshot.positions)
    if names:
        symbols = {split_id(name)[1] for name in names}
        unread = [it for it in unread + unreadable_symbols(snapshot.holdings) if it in symbols]
    elif request.underlying:
        prefixes = (naming.underlying_named(request.underlying), "unnamed")
        unread = [it for it in unread if it.startswith(prefixes)]
    for symbol in unread:
        draft.leave_out(symbol, "Kite's row for it could not be read, so exit it in Kite")
    if _may_sell_holdings(request) and not snapshot.has(Part.HOLDINGS):
        if not slots:
            require(snapshot, Part.HOLDINGS)
        draft.leave_out("Holdings", "Kite did not list them")
    for name in names:
        if not (naming.slots_named(name, slots, snapshot) or split_id(name)[1] in unread):
            draft.validator.tradable(*naming.listing_of(name, snapshot.lookup))
            draft.leave_out(name, f"none is held{f' as {request.product}' * bool(request.product)}")
    if not (snapshot.orders and snapshot.orders.is_complete):
        draft.leave_out("Open orders", "Kite did not list them all, so some may stay")
    for row in snapshot.positions or () if request.all else ():
        if row.is_delivery and row.quantity > 0 and request.product in (None, row.product):
            draft.leave_out(row.tradingsymbol, "shares for delivery are sold only when named")


def _note_what_stays(draft: Draft, slots: list[Slot]) -> None:
    ledger = draft.snapshot.ledger
    for slot in (it for it in slots if not draft.after.held(it)):
        for each in ledger.pending(slot):
            if each.source.kind != "order" and each not in ledger.exits(slot):
                name = f"{'GTT' if each.source.kind == 'gtt' else 'Alert'} {each.source.id}"
                draft.leave_out(name, "it is no stop or target, and may open a position later")


def _headline(draft: Draft, slots: list[Slot], fraction: Decimal) -> str:
    before, after = draft.snapshot.ledger, draft.after
    exited = [slot for slot in slots if before.held(slot) != after.held(slot)]
    if not exited:
        return f"Cancel {counted(len(draft.steps), 'open order')}"
    if len(exited) == 1:
        held, left = (abs(it.held(exited[0])) for it in (before, after))
        size = f"{grouped(held - left)} of {grouped(held)}" if left else f"all {grouped(held)}"
        verb = "Sell" if exited[0].is_delivery else "Exit"
        return f"{verb} {size} {exited[0].tradingsymbol}"
    positions = [slot for slot in exited if not slot.is_delivery]
    holdings = counted(len(exited) - len(positions), "holding")
    part = f"{_percent(fraction)} of " if fraction < 1 else ""
    if not positions:
        return f"Sell {part}{holdings}"
    names = {before.contract(slot).underlying for slot in positions}
    name = next(iter(names)) if len(names) == 1 else None
    are_all = len(positions) > 1 and not any(
        name in (None, after.contract(slot).underlying) for slot in after.open_positions()
    )
    what = counted(len(positions), f"{name} position" if name else "position")
    rest = f" and {holdings}" if len(positions) < len(exited) else ""
    return f"Exit {'all ' if are_all else part}{what}{rest}"


def _percent(fraction: Decimal) -> str:
    return f"{digits(round(fraction * 100, 1))}%"
