"""From a caller's arguments to a GTT proposal."""

from dataclasses import replace
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import Field

from kite_desktop.accounts.account import Account
from kite_desktop.arguments.types import (
    LOWER,
    UPPER,
    WHOLE,
    Arguments,
    Count,
    Exchange,
    Price,
    Symbol,
)
from kite_desktop.base import advice
from kite_desktop.base.errors import InvalidInput
from kite_desktop.base.text import plain
from kite_desktop.broker.errors import KiteError, is_definite
from kite_desktop.broker.models.gtt import Gtt, GttLeg
from kite_desktop.broker.models.order import Order
from kite_desktop.catalog.instrument import Instrument, unprefixed
from kite_desktop.finance.rupees import digits, price
from kite_desktop.portfolio.pending import in_gtt
from kite_desktop.portfolio.reader import read_prices
from kite_desktop.portfolio.snapshot import LastPrice, Snapshot
from kite_desktop.trading.proposals.action import NEW
from kite_desktop.trading.proposals.gtts.actions import DeleteGtt, ModifyGtt, PlaceGtt
from kite_desktop.trading.proposals.orders.requests import Side
from kite_desktop.trading.proposals.orders.rules import check_gtt
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.proposals.validation import Validator

_PREFIXES = {"single": ("",), "two-leg": ("lower_", "upper_")}
_LEG_ARGUMENTS = ("trigger_value", "quantity", "limit_price")

Product = Annotated[Literal["CNC", "NRML", "MTF"], UPPER]
TriggerId = Annotated[int, Field(ge=1, le=2**53), WHOLE]
TriggerType = Annotated[Literal["single", "two-leg"], LOWER]


class _Legs(Arguments):
    trigger_value: Price | None = Field(None, description="single: with quantity and limit_price")
    quantity: Count | None = None
    limit_price: Price | None = None
    lower_trigger_value: Price | None = Field(
        None, description="two-leg: all six lower_ and upper_"
    )
    lower_quantity: Count | None = None
    lower_limit_price: Price | None = None
    upper_trigger_value: Price | None = None
    upper_quantity: Count | None = None
    upper_limit_price: Price | None = None


class PlaceGttRequest(_Legs):
    exchange: Exchange | None = None
    tradingsymbol: Symbol
    transaction_type: Side
    product: Product
    trigger_type: TriggerType
    last_price: Price = Field(description="The price now. It tells which way a trigger is meant")


class DeleteGttRequest(Arguments):
    trigger_id: TriggerId


class ModifyGttRequest(_Legs, DeleteGttRequest):
    exchange: Exchange | None = None
    tradingsymbol: Symbol | None = None
    transaction_type: Side | None = None
    product: Product | None = None
    trigger_type: TriggerType | None = None
    last_price: Price | None = None


async def propose_gtt(account: Account, request: PlaceGttRequest) -> Proposal:
    validator = Validator(await account.catalog.lookup_when_ready())
    exchange, symbol = unprefixed(request.exchange, request.tradingsymbol)
    instrument = validator.tradable(exchange, symbol)
    symbol = instrument.tradingsymbol if instrument else symbol
    template = Order(exchange, symbol, request.transaction_type, 0, request.product, "LIMIT")
    legs = _legs(request, request.trigger_type, template, (), instrument, validator)
    snapshot = await read_prices(account, [template.instrument_id])
    gtt, last = _choose_last_price(snapshot, request.trigger_type, legs, request.last_price, None)
    return Proposal.of(PlaceGtt(gtt, last, instrument, validator.finish()), snapshot=snapshot)


async def propose_gtt_change(account: Account, request: ModifyGttRequest) -> Proposal:
    """Kite replaces the whole GTT, so whatever is omitted is sent again as it stands."""
    stored = await account.parsed.gtt(request.trigger_id)
    before = stored.gtt
    if not stored.is_active:
        raise InvalidInput(f"GTT {request.trigger_id} is {plain(stored.status)}. Place a new one.")
    legs_differ = len({(it.transaction_type, it.product) for it in before.orders}) > 1
    if before.type not in _PREFIXES or legs_differ:
        raise InvalidInput(
            f"GTT {request.trigger_id} ({plain(before.type)}) has terms that modifying it here "
            f"would lose.",
            advice.CHANGE_IT_IN_KITE,
        )
    validator = Validator(await account.catalog.lookup_when_ready())
    old = before.orders[0]
    validator.require(
        unprefixed(request.exchange or old.exchange, request.tradingsymbol or old.tradingsymbol)
        == (old.exchange, old.tradingsymbol),
        f"this GTT is on {old.instrument_id}, which can't change; delete it and place another",
    )
    side, product = request.transaction_type or old.transaction_type, request.product or old.product
    instrument = validator.tradable(old.exchange, old.tradingsymbol)
    template = Order(old.exchange, old.tradingsymbol, side, 0, product, "LIMIT")
    kind = request.trigger_type or before.type
    kept = before if kind == before.type else None
    legs = _legs(request, kind, template, kept.legs if kept else (), instrument, validator)
    if legs == before.legs:
        raise InvalidInput(f"GTT {request.trigger_id} already has those terms. Nothing was sent.")
    snapshot = await read_prices(account, [template.instrument_id])
    gtt, last = _choose_last_price(snapshot, kind, legs, request.last_price, kept)
    change = ModifyGtt(gtt, last, instrument, validator.finish(), stored)
    return Proposal.of(change, snapshot=snapshot)


async def propose_gtt_deletion(account: Account, request: DeleteGttRequest) -> Proposal:
    try:
        stored = await account.parsed.gtt(request.trigger_id)
    except KiteError as error:
        if is_definite(error):
            raise
        return Proposal.of(DeleteGtt(request.trigger_id))
    return Proposal.of(DeleteGtt.of(stored, account.catalog.lookup()))


def _legs(
    request: _Legs,
    kind: str,
    template: Order,
    existing: tuple[GttLeg, ...],
    instrument: Instrument | None,
    validator: Validator,
) -> tuple[GttLeg, ...]:
    """Raises InvalidInput with every fault found so far."""
    usable = {prefix + name for prefix in _PREFIXES[kind] for name in _LEG_ARGUMENTS}
    for name in sorted(request.model_fields_set & _Legs.model_fields.keys() - usable):
        validator.faults.append(f"{name}: not for a {kind} GTT")
    legs = []
    for position, prefix in enumerate(_PREFIXES[kind]):
        old = existing[position] if existing else None
        given = [getattr(request, prefix + name) for name in _LEG_ARGUMENTS]
        kept = (old.trigger, old.order.quantity, old.order.limit) if old else (None, None, None)
        values: list[Any] = [new or was for new, was in zip(given, kept, strict=True)]
        trigger, quantity, limit = values
        for name, value in zip(_LEG_ARGUMENTS, values, strict=True):
            validator.require(value, f"{prefix}{name}: a {kind} GTT needs one")
        validator.ticks(f"{prefix}trigger_value", given[0], instrument)
        validator.lots(f"{prefix}quantity", given[1], instrument)
        validator.ticks(f"{prefix}limit_price", given[2], instrument)
        legs.append(GttLeg(trigger, replace(template, quantity=quantity, price=limit)))
    if len(legs) == 2 and legs[0].trigger and legs[1].trigger:
        is_ordered = legs[0].trigger < legs[1].trigger
        validator.require(is_ordered, "lower_trigger_value: must be below upper_trigger_value")
    check_gtt(validator, (leg.order for leg in legs), instrument)
    validator.finish()
    return tuple(legs)


def _choose_last_price(
    snapshot: Snapshot,
    kind: str,
    legs: tuple[GttLeg, ...],
    claimed: Decimal | None,
    before: Gtt | None,
) -> tuple[Gtt, LastPrice]:
    """Choose the `last_price` to send, refusing one that would turn a trigger round."""
    order = legs[0].order
    last = snapshot.last_price(order.instrument_id)
    if claimed and not (last and last.source in ("quote", "portfolio")):
        last = LastPrice(claimed, "caller")
    if not last:
        raise InvalidInput("Invalid arguments: last_price: give it, as Kite has none to offer.")
    gtt = Gtt(kind, legs, last.value)
    meant = [gtt.falls(claimed)] if claimed else []
    meant += [before.falls()] if before and before.last_price else []
    meant += [(True, False)] if kind == "two-leg" else []
    if any(gtt.falls() != each for each in meant) or gtt.is_passed_at(last.value):
        triggers = " and ".join(digits(leg.trigger) for leg in legs)
        next_step = (
            advice.CHECK_STALE_PRICE
            if last.source in ("portfolio", "margin")
            else "Choose another trigger, or place an order now."
        )
        raise InvalidInput(
            f"With {order.instrument_id} at {price(last.value)}, a trigger at {triggers} has "
            f"already been passed, and would fire the opposite way to what was meant.",
            next_step,
            "Nothing was sent.",
        )
    for each in in_gtt(gtt, NEW):
        if each.is_adverse and not each.is_stop and each.trigger:
            side = "below" if order.is_buy else "above"
            raise InvalidInput(
                f"Invalid arguments: limit_price: it is {side} the trigger of "
                f"{price(each.trigger)}, so the order could not fill when the price got there. "
                "Put the limit at the trigger or beyond it. Nothing was sent."
            )
    return gtt, last
