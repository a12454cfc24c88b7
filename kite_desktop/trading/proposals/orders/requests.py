"""A new order: from a caller's arguments to the exact request."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from kite_desktop.accounts.account import Account
from kite_desktop.arguments.types import (
    LOWER,
    UPPER,
    Arguments,
    Count,
    CountOrZero,
    Exchange,
    Identifier,
    Number,
    PriceOrZero,
    Symbol,
)
from kite_desktop.broker.models.order import (
    MARKET_TYPES,
    is_our_tag,
    new_tag,
)
from kite_desktop.broker.writes import as_fields
from kite_desktop.catalog.instrument import unprefixed
from kite_desktop.trading.proposals.orders.place import PlaceOrder
from kite_desktop.trading.proposals.orders.rules import AUTOMATIC_PROTECTION, Source, check_order
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.proposals.validation import Validator


def _not_ours(tag: str) -> str:
    if is_our_tag(tag):
        raise ValueError("that is a generated tag, which belongs to one order; leave it out")
    return tag


Side = Annotated[Literal["BUY", "SELL"], UPPER]
OrderType = Annotated[Literal["MARKET", "LIMIT", "SL", "SL-M"], UPPER]
Validity = Annotated[Literal["DAY", "IOC", "TTL"], UPPER]
Variety = Annotated[Literal["regular", "co", "amo", "iceberg", "auction"], LOWER]
KeepStops = Annotated[bool, Field(description="Leave the stops of what this exits at market")]
Tag = Annotated[
    str,
    StringConstraints(strip_whitespace=True, pattern=r"^[A-Za-z0-9]{0,20}$"),
    AfterValidator(_not_ours),
]


class OrderRequest(Arguments):
    tradingsymbol: Symbol
    exchange: Exchange | None = Field(None, description="NSE (default), BSE, NFO, BFO, MCX, CDS...")
    transaction_type: Side
    quantity: Count = Field(description="Units, in whole lots; on MCX and CDS, lots")
    product: Annotated[Literal["CNC", "MIS", "NRML", "MTF"], UPPER]
    order_type: OrderType
    variety: Variety = "regular"
    price: PriceOrZero | None = Field(None, description="For LIMIT and SL")
    trigger_price: PriceOrZero | None = Field(None, description="For SL, SL-M and variety co")
    validity: Validity = "DAY"
    validity_ttl: Count | None = Field(None, description="Minutes, for validity TTL")
    disclosed_quantity: CountOrZero | None = None
    iceberg_legs: Count | None = None
    iceberg_quantity: Count | None = None
    auction_number: Identifier | None = None
    tag: Tag | None = Field(None, description="Leave out to get a unique one")
    market_protection: Number | None = Field(
        None, description="For MARKET and SL-M: a percentage, or -1 (default) for automatic"
    )
    autoslice: bool = Field(False, description="Split an order above the freeze quantity")


class PlaceRequest(OrderRequest):
    keep_stops: KeepStops = False


async def propose_order(account: Account, request: PlaceRequest) -> Proposal:
    order = normalise_order(request, Validator(await account.catalog.lookup_when_ready()))
    return Proposal.of(order, keep_stops=request.keep_stops)


def normalise_order(
    request: OrderRequest, validator: Validator, source: Source = "order"
) -> PlaceOrder:
    """Resolve the instrument and fill in defaults. Raises InvalidInput; never rounds."""
    exchange, tradingsymbol = unprefixed(request.exchange, request.tradingsymbol)
    instrument = validator.tradable(exchange, tradingsymbol)
    price, trigger = request.price or None, request.trigger_price or None  # 0 is Kite's "none"
    validator.ticks("price", price, instrument)
    validator.ticks("trigger_price", trigger, instrument)
    validator.lots("quantity", request.quantity, instrument)
    validator.lots("iceberg_quantity", request.iceberg_quantity, instrument)
    protection = market_protection(validator, request.order_type, request.market_protection)

    fields = as_fields(
        tradingsymbol=instrument.tradingsymbol if instrument else tradingsymbol,
        exchange=exchange,
        transaction_type=request.transaction_type,
        quantity=request.quantity,
        product=request.product,
        order_type=request.order_type,
        price=price,
        trigger_price=trigger,
        market_protection=protection,
        validity=request.validity,
        validity_ttl=request.validity_ttl,
        variety=request.variety,
        disclosed_quantity=request.disclosed_quantity or None,
        iceberg_legs=request.iceberg_legs,
        iceberg_quantity=request.iceberg_quantity,
        auction_number=request.auction_number,
        autoslice=request.autoslice or None,
        tag=request.tag or new_tag(),
    )
    check_order(validator, fields, instrument, source)
    return PlaceOrder(fields, instrument, validator.finish())


def market_protection(
    validator: Validator, order_type: str, given: Decimal | None
) -> Decimal | None:
    """Kite refuses a market order without one, and has no use for it on any other."""
    if order_type not in MARKET_TYPES:
        return None
    protection = AUTOMATIC_PROTECTION if given is None else given
    validator.require(
        protection == AUTOMATIC_PROTECTION or Decimal("0.01") <= protection <= 100,
        "market_protection: use -1 for automatic, or a percentage above 0 and up to 100",
    )
    return protection
