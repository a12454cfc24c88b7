"""`orders convert`: moving a position to another product, and its stops with it."""

import asyncio
from dataclasses import replace
from typing import Literal

from pydantic import Field

from kite_desktop.accounts.account import Account
from kite_desktop.arguments.types import Arguments, Count, Exchange, Symbol
from kite_desktop.base import advice
from kite_desktop.base.errors import InvalidInput
from kite_desktop.broker.errors import KiteError
from kite_desktop.broker.models.order import CASH_EXCHANGES
from kite_desktop.broker.models.position import Position
from kite_desktop.catalog.instrument import split_id
from kite_desktop.finance.rupees import grouped, price, rupees
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.portfolio.pending import PendingOrder, Source, most_that_can_fill
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.journal.entry import Shape
from kite_desktop.trading.planning.stops import cuts
from kite_desktop.trading.plans.arguments import Product
from kite_desktop.trading.plans.closing import live_orders, trim_resting_exits
from kite_desktop.trading.plans.draft import Draft, Unworkable, invalid, order_in
from kite_desktop.trading.plans.reading import (
    LISTS,
    read_for_plan,
    require,
)
from kite_desktop.trading.plans.stops import Stops
from kite_desktop.trading.proposals.conversion import ConvertPosition
from kite_desktop.trading.proposals.proposal import ExtraCash, Proposal
from kite_desktop.trading.proposals.resizing import resize
from kite_desktop.trading.review import wording
from kite_desktop.trading.risk.value import ZERO


class ConvertRequest(Arguments):
    tradingsymbol: Symbol
    exchange: Exchange | None = None
    old_product: Product
    new_product: Product
    quantity: Count | None = Field(None, description="convert: all by default")


async def propose_conversion(account: Account, request: ConvertRequest) -> Proposal:
    def quoting(snapshot: Snapshot) -> list[str]:
        return [row.instrument_id for row in _rows(request, snapshot)]

    snapshot = await read_for_plan(account, [*LISTS, Part.FUNDS, Part.QUOTES], quoting)
    proposal = await asyncio.to_thread(plan_conversion, request, snapshot)
    return _with_funds_checked(proposal, await _extra_cash(account, proposal, snapshot))


def plan_conversion(request: ConvertRequest, snapshot: Snapshot) -> Proposal:
    """Exits in the order book go before it, or they could open a position. GTTs go after it."""
    require(snapshot, Part.POSITIONS, Part.ORDERS, Part.GTTS)
    draft, row = Draft(snapshot), _position(request, snapshot)
    old = snapshot.ledger.canonical(Slot(row.exchange, row.tradingsymbol, row.product))
    new = Slot(row.exchange, row.tradingsymbol, request.new_product)
    quantity = request.quantity or abs(row.quantity)
    _check(draft, request, row, old, quantity)

    exits, left = snapshot.ledger.exits(old), abs(snapshot.ledger.held(old)) - quantity
    kept = cuts(exits, left)
    cleared = trim_resting_exits(draft, old, left)
    if cleared:
        draft.warn(f"Open orders to exit it as {row.product} go, and are not placed again.")
    resting = {it.source for it in exits if it.is_on_the_market}
    kept = {source: size for source, size in kept.items() if source not in resting}
    cleared += _cut_down(draft, {k: v for k, v in kept.items() if k.kind == "order"}, [])
    conversions: list[int] = []
    for action in _conversions(draft, row, new.product, quantity):
        conversions.append(draft.add(action, [*cleared, *conversions]))
        for order in action.transfers:
            draft.after.fill(order)
    _cut_down(draft, {k: v for k, v in kept.items() if k.kind != "order"}, conversions)
    _carry_stops_over(draft, new, exits, kept, quantity, conversions)

    what = f"{wording.position(quantity if row.quantity > 0 else -quantity)} {row.tradingsymbol}"
    proposal = draft.finish(f"Convert {what} from {row.product} to {new.product}")
    # What clears the old product only goes with it, as an exit's stops do.
    steps = tuple(replace(it, leg=None) if it.action.targets else it for it in proposal.steps)
    shape: Shape = "plan" if sum(bool(it.leg) for it in steps) > 1 else "single"
    return replace(proposal, steps=steps, shape=shape)


def _rows(request: ConvertRequest, snapshot: Snapshot) -> list[Position]:
    prefix, symbol = split_id(request.tradingsymbol)
    return [
        row
        for row in snapshot.positions or ()
        if row.quantity and row.tradingsymbol == symbol
        if prefix in ("", row.exchange) and request.exchange in (None, row.exchange)
    ]


def _position(request: ConvertRequest, snapshot: Snapshot) -> Position:
    rows, name = _rows(request, snapshot), request.tradingsymbol
    match [row for row in rows if row.product == request.old_product]:
        case [row]:
            return row
        case [_, _, *_]:
            raise invalid(f"exchange: {name} is held on more than one, so say which")
    if rows:
        held = " and ".join(row.product for row in rows)
        raise invalid(f"old_product: {name} is held as {held}, not as {request.old_product}")
    raise invalid(
        f"tradingsymbol: Kite lists no open position in {name}, and holdings from earlier days "
        "can't be converted"
    )


def _check(draft: Draft, request: ConvertRequest, row: Position, old: Slot, quantity: int) -> None:
    require_that, is_share = draft.validator.require, row.exchange in CASH_EXCHANGES
    products = ("CNC", "MIS", "MTF") if is_share else ("NRML", "MIS")
    others = [it for it in products if it != row.product]
    require_that(request.new_product in others, f"new_product: use {' or '.join(others)}")
    require_that(row.quantity > 0 or not is_share, "a sale of shares can't be converted")
    held = abs(row.quantity)
    require_that(quantity <= held, f"quantity: only {grouped(held)} are held as {row.product}")
    draft.validator.lots("quantity", request.quantity, draft.instrument(old))
    covers = (it for it in live_orders(draft.snapshot, old) if it.is_cover_stop)
    require_that(
        quantity > held or quantity <= held - sum(it.unfilled.quantity for it in covers),
        "a cover order's position can't be converted",
    )
    ledger = draft.snapshot.ledger
    new = ledger.canonical(Slot(row.exchange, row.tradingsymbol, request.new_product))
    if (other := ledger.held(new)) * row.quantity < 0:
        require_that(
            most_that_can_fill(ledger.exits(new)) <= max(abs(other) - quantity, 0),
            f"it would offset the {wording.position(other)} held as {new.product}, whose stops or "
            "targets could then open a position; cancel those first",
        )
    draft.validator.finish()


def _conversions(draft: Draft, row: Position, product: str, quantity: int) -> list[ConvertPosition]:
    """Kite converts what was opened today apart from what was carried overnight."""
    side, slot = 1 if row.quantity > 0 else -1, Slot(row.exchange, row.tradingsymbol, row.product)
    opened_today = row.day_buy_quantity if side > 0 else row.day_sell_quantity
    if opened_today is None:
        opened_today = max((row.quantity - row.overnight_quantity) * side, 0)
    today = min(quantity, opened_today) if row.overnight_quantity * side > 0 else quantity
    parts: dict[Literal["day", "overnight"], int] = {"day": today, "overnight": quantity - today}
    return [
        ConvertPosition(order_in(slot, side * size), product, kind, draft.instrument(slot))
        for kind, size in parts.items()
        if size
    ]


def _cut_down(draft: Draft, kept: dict[Source, int], after: list[int]) -> list[int]:
    """A stop that can't be resized would be left to open a position, so the plan is refused."""
    steps = []
    for source, quantity in kept.items():
        if not (action := resize(source, quantity, draft.snapshot)):
            raise InvalidInput(
                f"Its {source.kind.replace('gtt', 'GTT')} {source.id} can't be resized here, and "
                "would be left to open a position.",
                advice.CHANGE_IT_IN_KITE,
                "Nothing was sent.",
            )
        steps.append(draft.add(action, after, follows=bool(after)))
    return steps


def _carry_stops_over(
    draft: Draft,
    slot: Slot,
    exits: list[PendingOrder],
    kept: dict[Source, int],
    quantity: int,
    after: list[int],
) -> None:
    """What loses its stop in the old product gets one at the same trigger in the new."""
    for source, size in kept.items():
        legs = [each for each in exits if each.source == source]
        stop = next((it for it in legs if it.is_stop), None)
        target = next((it.trigger for it in legs if not it.is_adverse), None)
        if target and (slot.product == "MIS" or not stop):
            draft.warn(f"Its target of {price(target)} goes, and is not placed again.")
            target = None
        if not (stop and stop.trigger and (moved := min(stop.order.quantity - size, quantity)) > 0):
            continue
        quantity -= moved
        try:
            stops = Stops.of(draft, slot, -1 if stop.order.is_buy else 1)
            trigger = stops.nearest_allowed(stop.trigger)
            for action in stops.new(moved, trigger, target):
                draft.add(action, after, follows=True)
            if trigger != stop.trigger:
                draft.warn(
                    f"This loosens its stop from {price(stop.trigger)} to {price(trigger)}, the "
                    "nearest that Kite takes."
                )
        except Unworkable as reason:
            draft.warn(f"{grouped(moved)} will have no stop as {slot.product}: {reason}.")


async def _extra_cash(account: Account, proposal: Proposal, snapshot: Snapshot) -> ExtraCash:
    moves = [it for it in proposal.actions if isinstance(it, ConvertPosition)]
    old = replace(moves[0].opened, quantity=sum(it.quantity for it in moves))
    new = replace(old, product=moves[0].new_product)
    available = snapshot.funds.available_on(old.exchange) if snapshot.funds else None
    try:
        was, now = await account.parsed.order_margins([old, new])
    except KiteError:
        return ExtraCash(None, available)
    if was.total is None or now.total is None:
        return ExtraCash(None, available)
    return ExtraCash(max(now.total - was.total, ZERO), available)


def _with_funds_checked(proposal: Proposal, cash: ExtraCash) -> Proposal:
    """Where a stop order is cancelled first, Kite's own refusal would leave the position bare."""
    proposal, more, available = replace(proposal, extra_cash=cash), cash.needed, cash.available
    if not more or available is None or more <= available:
        return proposal
    reason = f"Converting it needs {rupees(more)} more, and {rupees(available)} is available."
    if any(step.after for step in proposal.steps if step.action.transfers):
        raise InvalidInput(f"{reason} Nothing was sent, and its stop stays.")
    return replace(proposal, warnings=(*proposal.warnings, reason))
