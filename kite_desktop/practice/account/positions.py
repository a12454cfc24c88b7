"""The day's and overnight positions as Kite lists them, and their conversion between products."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from kite_desktop.practice.account import holdings, margins
from kite_desktop.practice.account.state import Account, Position
from kite_desktop.practice.market.prices import Market
from kite_desktop.practice.market.products import check_product
from kite_desktop.practice.protocol import Fields, Refusal, Row


class Conversion(Fields):
    """A request to move a position to another product."""

    exchange: str
    tradingsymbol: str
    transaction_type: Literal["BUY", "SELL"]
    position_type: Literal["day", "overnight"]
    quantity: int = Field(gt=0)
    old_product: str
    new_product: str


def rows(account: Account, market: Market) -> Row:
    traded = [held for held in account.positions if held.bought or held.sold]
    return {
        "net": [_row(market, held) for held in account.positions],
        "day": [_row(market, replace(held, overnight=0)) for held in traded],
    }


def convert(account: Account, market: Market, change: Conversion) -> None:
    """Move part of a position to another product, at the price it was opened at."""
    instrument = market.catalog[f"{change.exchange}:{change.tradingsymbol}"]
    check_product(instrument, change.new_product)
    sign = 1 if change.transaction_type == "BUY" else -1
    before = [replace(held) for held in account.positions]
    try:
        old = account.position(instrument.id, change.old_product)
        today = old.bought if sign > 0 else old.sold
        movable = today if change.position_type == "day" else sign * old.overnight
        if change.quantity > min(movable, sign * old.quantity):
            raise Refusal("There is no such open position to convert.")
        if sign < 0 and not instrument.expiry:
            raise Refusal("A short position in shares cannot be converted.")
        _move(old, account.position(instrument.id, change.new_product), sign, change)
        shares = (account, market, instrument.underlying, change.old_product)
        is_delivery = change.old_product in holdings.DELIVERY_PRODUCTS
        if is_delivery and holdings.on_sale(*shares) > holdings.deliverable(*shares):
            raise Refusal("These shares are in pending sell orders. Cancel those first.")
        if margins.funds(account, market)["equity"]["net"] < 0:
            raise Refusal("Insufficient funds to convert this position.", "MarginException")
    except Refusal:
        account.positions = before
        raise
    account.positions = [p for p in account.positions if p.overnight or p.bought or p.sold]


def _move(old: Position, new: Position, sign: int, change: Conversion) -> None:
    quantity = change.quantity
    if change.position_type == "overnight":
        old.overnight -= sign * quantity
        new.overnight += sign * quantity
        new.overnight_price = old.overnight_price
        return
    price = replace(old, overnight=0).price(sign)
    new.trade(sign * quantity, price)
    if sign > 0:
        old.bought -= quantity
        old.bought_for -= quantity * price
    else:
        old.sold -= quantity
        old.sold_for -= quantity * price


def _row(market: Market, position: Position) -> Row:
    instrument = market.catalog[position.instrument_id]
    size, last = instrument.multiplier, market.last(instrument)
    close = market.previous_close(instrument) if position.overnight else 0.0
    sides: Row = {}
    for name, sign in (("buy", 1), ("sell", -1)):
        for prefix, part in (("", position), ("day_", replace(position, overnight=0))):
            quantity, amount = part.side(sign)
            sides[f"{prefix}{name}_quantity"] = quantity
            sides[f"{prefix}{name}_price"] = part.price(sign)
            sides[f"{prefix}{name}_value"] = amount * size
        sides[f"{name}_m2m"] = replace(position, overnight_price=close).side(sign)[1] * size
    value, worth = sides["sell_value"] - sides["buy_value"], position.quantity * last * size
    return {
        **instrument.names(),
        "product": position.product,
        "quantity": position.quantity,
        "overnight_quantity": position.overnight,
        "multiplier": size,
        "average_price": position.average_price,
        "close_price": close,
        "last_price": last,
        "value": value,
        "pnl": value + worth,
        "m2m": sides["sell_m2m"] - sides["buy_m2m"] + worth,
        "unrealised": value + worth - position.realised * size,
        "realised": position.realised * size,
        **sides,
    }
