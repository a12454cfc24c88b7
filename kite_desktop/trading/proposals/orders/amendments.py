"""From a caller's arguments to the modification or cancellation of a live order."""

from kite_desktop.accounts.account import Account
from kite_desktop.arguments.types import (
    Arguments,
    Count,
    CountOrZero,
    Identifier,
    Number,
    PriceOrZero,
)
from kite_desktop.base.errors import InvalidInput
from kite_desktop.broker.errors import KiteError, is_definite
from kite_desktop.broker.models.order import LIMIT_TYPES, STOP_TYPES
from kite_desktop.broker.writes import as_fields
from kite_desktop.trading.proposals.orders.cancel import CancelOrder
from kite_desktop.trading.proposals.orders.latest import read_latest, terms
from kite_desktop.trading.proposals.orders.modify import ModifyOrder
from kite_desktop.trading.proposals.orders.requests import (
    OrderType,
    Validity,
    Variety,
    market_protection,
)
from kite_desktop.trading.proposals.orders.rules import check_modification
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.proposals.validation import Validator


class CancelRequest(Arguments):
    order_id: Identifier
    variety: Variety | None = None


class ModifyRequest(CancelRequest):
    quantity: Count | None = None
    order_type: OrderType | None = None
    price: PriceOrZero | None = None
    trigger_price: PriceOrZero | None = None
    validity: Validity | None = None
    validity_ttl: Count | None = None
    disclosed_quantity: CountOrZero | None = None
    market_protection: Number | None = None


async def propose_cancellation(account: Account, request: CancelRequest) -> Proposal:
    try:
        latest = await read_latest(account, request.order_id, request.variety)
    except KiteError as error:
        if is_definite(error):
            raise
        return Proposal.of(CancelOrder(request.order_id, request.variety or "regular"))
    return Proposal.of(CancelOrder.of(latest, account.catalog.lookup()))


async def propose_modification(account: Account, request: ModifyRequest) -> Proposal:
    if not request.model_fields_set - {"order_id", "variety"}:
        names = [
            name for name in ModifyRequest.model_fields if name not in CancelRequest.model_fields
        ]
        raise InvalidInput(f"Invalid arguments: give at least one of {', '.join(names)}.")
    latest = await read_latest(account, request.order_id, request.variety)
    validator = Validator(await account.catalog.lookup_when_ready())
    instrument = validator.listed(latest.exchange, latest.tradingsymbol)
    order = latest.order

    # The type goes with its prices, as Kite advises. The quantity goes only if it changes.
    order_type = request.order_type or order.order_type
    price = request.price or (order.price if order_type in LIMIT_TYPES else None)
    trigger = request.trigger_price or (order.trigger_price if order_type in STOP_TYPES else None)
    quantity = request.quantity if request.quantity != order.quantity else None
    protection = request.market_protection
    if protection is None:
        protection = latest.market_protection

    validator.ticks("price", request.price, instrument)
    validator.ticks("trigger_price", request.trigger_price, instrument)
    validator.lots("quantity", quantity, instrument)
    validator.require(
        not (quantity and latest.filled_quantity),
        "quantity: the order is partly filled, and Kite doesn't say whether a new quantity counts "
        "the fills; cancel it and place another",
    )
    validator.require(
        not (quantity and order.variety in ("co", "iceberg")),
        f"quantity: Kite can't change it for variety {order.variety}; cancel it and place another",
    )

    fields = as_fields(
        quantity=quantity,
        order_type=order_type,
        price=price,
        trigger_price=trigger,
        market_protection=market_protection(validator, order_type, protection),
        validity=request.validity,
        validity_ttl=request.validity_ttl,
        disclosed_quantity=request.disclosed_quantity,
        order_id=latest.order_id,
        parent_order_id=latest.parent_order_id or None,
        variety=order.variety,
    )
    check_modification(validator, vars(order) | terms(latest), fields, instrument)
    validator.require(set(fields) - terms(latest).items(), "the order already has those terms")
    return Proposal.of(ModifyOrder(latest, instrument, fields, validator.finish()))
