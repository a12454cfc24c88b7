"""`plan roll`: closing one contract, and opening another on the same side."""

import asyncio
from dataclasses import replace

from pydantic import Field

from kite_desktop.accounts.account import Account
from kite_desktop.arguments.types import Count, Price, Symbol
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.finance.rupees import grouped
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.plans import naming
from kite_desktop.trading.plans.arguments import PlanRequest, Product
from kite_desktop.trading.plans.closing import close
from kite_desktop.trading.plans.draft import Draft, Unworkable, invalid, order_in
from kite_desktop.trading.plans.opening import open_position
from kite_desktop.trading.plans.reading import LISTS, read_for_plan, require
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.review import wording
from kite_desktop.trading.risk.effect import danger_raised_by


class RollRequest(PlanRequest):
    instrument: Symbol
    to: Symbol = Field(description="The contract to roll into")
    product: Product | None = None
    quantity: Count | None = None
    stop: Price | None = None
    price: Price | None = None
    to_price: Price | None = None


async def propose_roll(account: Account, request: RollRequest) -> Proposal:
    def quoting(snapshot: Snapshot) -> list[str]:
        return [naming.id_of(name, snapshot.lookup) for name in (request.instrument, request.to)]

    snapshot = await read_for_plan(account, [*LISTS, Part.QUOTES], quoting)
    return await asyncio.to_thread(plan_roll, request, snapshot)


def plan_roll(request: RollRequest, snapshot: Snapshot) -> Proposal:
    require(snapshot, Part.POSITIONS, Part.ORDERS, Part.GTTS)
    draft = Draft(snapshot)
    old_contract, new_contract = _contracts(draft, request)
    old = _position(request, snapshot)
    new = Slot(new_contract.exchange, new_contract.tradingsymbol, old.product)
    held = snapshot.ledger.held(old)
    side, quantity = 1 if held > 0 else -1, request.quantity or abs(held)
    if quantity > abs(held):
        raise invalid(f"quantity: only {grouped(abs(held))} {old.tradingsymbol} are held")
    draft.validator.lots("quantity", quantity, old_contract)
    draft.validator.finish()

    closing: list[int] = []
    opening: list[int] = []
    with draft.item(old.tradingsymbol, is_required=True):
        # Even with a price: the old stop must not outlast it.
        closing = close(draft, old, quantity, request.price, at_market=True)
    with draft.item(new.tradingsymbol, is_required=True):
        if request.stop and not (request.to_price or snapshot.last_price(new.instrument_id)):
            raise Unworkable("Kite has no price to check the stop against, so give to_price")
        size = _in_new_lots(draft, quantity, old_contract, new_contract)
        opening = open_position(draft, new, side * size, request.to_price, request.stop)
    if _is_cover(snapshot, old, -side * quantity):
        closing, opening = opening, closing  # the new cover is in place before the old goes
    for step in opening:
        draft.steps[step] = replace(draft.steps[step], after=draft.steps[step].after | {*closing})
    if snapshot.ledger.stops(old) and not request.stop:
        draft.warn(f"{old.tradingsymbol} has a stop, and {new.tradingsymbol} will have none.")
    what = f"{wording.position(side * quantity)} {old.tradingsymbol}"
    return draft.finish(f"Roll {what} to {new.tradingsymbol}")


def _contracts(draft: Draft, request: RollRequest) -> tuple[Instrument, Instrument]:
    validator, lookup = draft.validator, draft.snapshot.lookup
    names = (request.instrument, request.to)
    naming.check_distinct(names, validator)
    old, new = (validator.tradable(*naming.listing_of(name, lookup)) for name in names)
    validator.finish()
    if not (old and new and old.expiry and new.expiry):
        raise invalid("a roll is between two futures or options in Kite's list of instruments")
    if (old.name, old.instrument_type) != (new.name, new.instrument_type):
        raise invalid(f"to: it must be another {old.name} {old.instrument_type} contract")
    return old, new


def _position(request: RollRequest, snapshot: Snapshot) -> Slot:
    positions = snapshot.ledger.open_positions()
    held = (it for it in positions if request.product in (None, it.product))
    match naming.slots_named(request.instrument, held, snapshot):
        case [slot]:
            return slot
        case []:
            raise invalid(f"instrument: Kite lists no open position in {request.instrument}")
    raise invalid(f"product: {request.instrument} is held as both MIS and NRML, so say which")


def _in_new_lots(draft: Draft, quantity: int, old: Instrument, new: Instrument) -> int:
    """The exchange revises lot sizes between expiries. A roll then never grows the position."""
    if not (lot := new.lot_size) or not quantity % lot:
        return quantity
    if not (size := quantity // lot * lot):
        raise Unworkable(f"its lot of {lot} is more than the {grouped(quantity)} being rolled")
    draft.warn(
        f"The lot changes from {old.lot_size} to {lot}, so {grouped(quantity)} become "
        f"{grouped(size)}."
    )
    return size


def _is_cover(snapshot: Snapshot, slot: Slot, closed: int) -> bool:
    """Whether closing that much would leave a short with less cover."""
    before, after = (snapshot.ledger.without_pending() for _ in range(2))
    order, contract = order_in(slot, closed), before.contract(slot)
    after.fill(order)
    danger = danger_raised_by(order, contract, before)
    return bool(
        danger and after.shortfall(contract, danger).now > before.shortfall(contract, danger).now
    )
