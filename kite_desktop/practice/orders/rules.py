"""The rules that Kite checks an order against before it looks at the account."""

import math

from kite_desktop.practice.account.state import Ticket
from kite_desktop.practice.market.instrument import Instrument
from kite_desktop.practice.market.prices import Market
from kite_desktop.practice.market.products import check_product
from kite_desktop.practice.protocol import Refusal

# The automatic protection percentage for prices below each level.
_OPTION_BANDS = ((10, 5.0), (100, 3.0), (500, 2.0), (math.inf, 1.0))
_OTHER_BANDS = ((100, 2.0), (500, 1.0), (math.inf, 0.5))


def check(market: Market, ticket: Ticket) -> None:
    instrument = market.catalog[ticket.instrument_id]
    check_terms(instrument, ticket)
    _check_variety(market, instrument, ticket)
    _check_validity(ticket)
    _check_against_market(market, instrument, ticket)
    size = ticket.iceberg_quantity if ticket.variety == "iceberg" else ticket.quantity
    if 0 < instrument.freeze < size:
        raise Refusal(
            f"Maximum allowed quantity per order for this instrument is {instrument.freeze} "
            "(the exchange's freeze quantity). Use autoslice or place smaller orders."
        )
    if 0 < instrument.max_order < size:
        raise Refusal(f"Maximum allowed quantity per order is {instrument.max_order}.")


def check_terms(instrument: Instrument, ticket: Ticket) -> None:
    """The checks that hold at any price, which GTTs and alerts must pass too."""
    if instrument.is_index or not instrument.active:
        raise Refusal("Trading is not allowed in this instrument.")
    check_product(instrument, ticket.product)
    if ticket.quantity % instrument.lot:
        raise Refusal(f"Quantity should be a multiple of the lot size {instrument.lot}.")
    if ticket.disclosed_quantity > ticket.quantity:
        raise Refusal("Disclosed quantity cannot be more than the order quantity.")
    if ticket.order_type in ("LIMIT", "SL"):
        _check_price(instrument, ticket.price, "price")
    if ticket.order_type in ("SL", "SL-M") or ticket.variety == "co":
        _check_price(instrument, ticket.trigger_price, "trigger_price")


def check_protection(ticket: Ticket) -> None:
    """The API's own rule, which Kite's website doesn't have."""
    is_protected = ticket.market_protection > 0 or ticket.market_protection == -1
    if ticket.order_type in ("MARKET", "SL-M") and not is_protected:
        raise Refusal(
            "Market orders without market protection are not allowed via API. "
            "Please set market protection or use a Limit order."
        )


def protection(instrument: Instrument, ticket: Ticket, last: float) -> float:
    """How far from the last price a market order may fill, as a percentage."""
    if ticket.market_protection > 0:
        return ticket.market_protection
    bands = _OPTION_BANDS if instrument.is_option else _OTHER_BANDS
    return next(percent for below, percent in bands if last < below)


def _check_price(instrument: Instrument, price: float, field: str) -> None:
    if not price:
        raise Refusal(f"Invalid `{field}`.")
    if abs(instrument.on_tick(price) - price) > 1e-7:
        tick = f"{instrument.tick:.4f}".removesuffix("00")
        raise Refusal(
            f"Tick size for this script is {tick}. "
            "Kindly enter price in the multiple of tick size for this script"
        )


def _check_validity(ticket: Ticket) -> None:
    allowed = {"amo": ("DAY", "IOC"), "co": ("DAY",), "auction": ("DAY",)}.get(ticket.variety)
    if allowed and ticket.validity not in allowed:
        raise Refusal(f"{ticket.validity} validity is not allowed for {ticket.variety} orders.")
    if ticket.validity == "IOC" and ticket.exchange == "MCX":
        raise Refusal("IOC orders are not allowed on MCX.")
    if ticket.validity == "TTL" and not 1 <= ticket.validity_ttl <= 120:
        raise Refusal("`validity_ttl` should be between 1 and 120 minutes.")


def _check_variety(market: Market, instrument: Instrument, ticket: Ticket) -> None:
    match ticket.variety:
        case "amo" if ticket.product == "MTF":
            raise Refusal("MTF is not allowed for after market orders.")
        case "co" if (ticket.exchange, ticket.product) != ("NSE", "MIS"):
            raise Refusal("Cover orders are allowed only for NSE equity with product MIS.")
        case "auction":
            terms = (ticket.product, ticket.transaction_type, ticket.order_type)
            if terms != ("CNC", "SELL", "LIMIT") or not ticket.auction_number:
                raise Refusal("An auction order is a CNC SELL LIMIT with an `auction_number`.")
        case "iceberg":
            legs, leg = ticket.iceberg_legs, ticket.iceberg_quantity
            if ticket.exchange == "MCX":
                raise Refusal("Iceberg orders are not allowed on MCX.")
            if not 2 <= legs <= 50:
                raise Refusal("`iceberg_legs` should be between 2 and 50.")
            if leg % instrument.lot or not 0 < leg * (legs - 1) < ticket.quantity:
                raise Refusal("Invalid `iceberg_quantity`.")
            if instrument.expiry and ticket.quantity < 5 * instrument.lot:
                raise Refusal("An iceberg order should be for at least 5 lots.")
            value = ticket.quantity * (ticket.price or market.last(instrument))
            if not instrument.expiry and value < 100_000:
                raise Refusal("An iceberg order should be worth at least Rs. 1,00,000.")


def _check_against_market(market: Market, instrument: Instrument, ticket: Ticket) -> None:
    last = market.last(instrument)
    lower, upper = market.circuit(instrument)
    if ticket.order_type in ("LIMIT", "SL") and not lower <= ticket.price <= upper:
        side, edge = ("lower", "lower") if ticket.price < lower else ("higher", "upper")
        raise Refusal(
            f"Your order price is {side} than the current {edge} circuit limit of "
            f"{lower if ticket.price < lower else upper:.2f}. "
            "Place an order within the daily range."
        )
    beyond, within = ("higher", "lower") if ticket.sign > 0 else ("lower", "higher")
    stop = f"Trigger price for stoploss {ticket.transaction_type.lower()} orders"
    if ticket.order_type in ("SL", "SL-M"):
        if ticket.sign * (ticket.trigger_price - last) <= 0:
            raise Refusal(f"{stop} should be {beyond} than the last traded price ({last:.2f}).")
        if ticket.order_type == "SL" and ticket.sign * (ticket.price - ticket.trigger_price) < 0:
            raise Refusal(f"{stop} cannot be {beyond} than the price.")
    elif (
        ticket.variety == "co"
        and ticket.sign * ((ticket.price or last) - ticket.trigger_price) <= 0
    ):
        raise Refusal(f"The stoploss trigger price should be {within} than the entry price.")
    underlying = market.catalog.by_id.get(instrument.underlying)
    if ticket.order_type == "SL-M" and instrument.is_option and underlying and underlying.is_index:
        raise Refusal("Stoploss market (SL-M) orders are blocked for index options. Use SL.")
