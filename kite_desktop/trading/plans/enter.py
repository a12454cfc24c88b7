"""`plan enter`: an entry, sized by quantity or by what it may lose, and then its stop."""

import asyncio
from typing import Self

from pydantic import Field, model_validator

from kite_desktop.accounts.account import Account
from kite_desktop.arguments.types import Count, Price, Symbol
from kite_desktop.finance.rupees import grouped, price, rupees
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.plans import naming
from kite_desktop.trading.plans.arguments import PlanRequest, Product, Rupees
from kite_desktop.trading.plans.draft import Draft, Unworkable
from kite_desktop.trading.plans.opening import entry_price, open_position, stops_after_entry
from kite_desktop.trading.plans.reading import read_for_plan
from kite_desktop.trading.proposals.orders.requests import Side
from kite_desktop.trading.proposals.proposal import Proposal


class EnterRequest(PlanRequest):
    instrument: Symbol
    transaction_type: Side
    product: Product
    stop: Price = Field(description="The trigger price")
    quantity: Count | None = None
    risk: Rupees | None = Field(None, description="Rupees lost at the stop; sets the quantity")
    price: Price | None = None
    target: Price | None = None

    @model_validator(mode="after")
    def _has_a_size(self) -> Self:
        self.require_one_of("quantity", "risk")
        return self

    @property
    def side(self) -> int:
        return 1 if self.transaction_type == "BUY" else -1


async def propose_enter(account: Account, request: EnterRequest) -> Proposal:
    snapshot = await read_for_plan(
        account,
        [Part.POSITIONS, Part.QUOTES],
        lambda snapshot: [naming.id_of(request.instrument, snapshot.lookup)],
    )
    return await asyncio.to_thread(plan_enter, request, snapshot)


def plan_enter(request: EnterRequest, snapshot: Snapshot) -> Proposal:
    draft, quantity = Draft(snapshot), 0
    slot = Slot(*naming.listing_of(request.instrument, snapshot.lookup), request.product)
    draft.validator.tradable(slot.exchange, slot.tradingsymbol)
    draft.validator.finish()
    with draft.item(slot.tradingsymbol, is_required=True):
        quantity = _quantity(draft, slot, request)
        open_position(
            draft, slot, request.side * quantity, request.price, request.stop, request.target
        )
    verb = "Buy" if request.side > 0 else "Sell"
    return draft.finish(
        f"{verb} {grouped(quantity)} {slot.tradingsymbol} with a stop at {price(request.stop)}"
    )


def _quantity(draft: Draft, slot: Slot, request: EnterRequest) -> int:
    entry = entry_price(draft, slot, request.side, request.price)
    stops = stops_after_entry(draft, slot, request.side, request.price)
    stops.check(request.stop, request.target)
    if request.target and (request.target - entry) * request.side <= 0:
        raise Unworkable(f"target {price(request.target)} makes no gain from {price(entry)}")
    if (loss := (entry - request.stop) * request.side) <= 0:
        raise Unworkable(f"stop {price(request.stop)} is on the wrong side of {price(entry)}")
    if not request.risk:
        return request.quantity or 0
    if not (multiplier := draft.snapshot.multiplier(slot.instrument_id)):
        raise Unworkable("the size of its contract is unknown, so give quantity instead of risk")
    lot = stops.instrument.lot_size or 1
    if not (lots := int(request.risk // (least := loss * lot * multiplier))):
        unit = "lot" if lot * multiplier > 1 else "share"
        raise Unworkable(
            f"risk {rupees(request.risk)} is too small: one {unit} loses {rupees(least)} "
            "at the stop"
        )
    return lots * lot
