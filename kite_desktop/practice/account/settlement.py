"""The overnight settlement: square-offs, expiries and the delivery of shares."""

from datetime import date

from kite_desktop.practice.account import holdings, margins
from kite_desktop.practice.account.state import Account, Holding, Position, Ticket
from kite_desktop.practice.market.prices import Market

_MTF_LOAN = 1 - margins.SHARE_MARGINS["MTF"]


def settle(account: Account, market: Market, today: date) -> list[Ticket]:
    """Close the account's day at the market's prices. Returns the after-market orders now due."""
    due = [order.ticket for order in account.live_orders() if "AMO" in order.latest.status]
    account.orders.clear()
    account.trades.clear()
    for holding in account.holdings.values():
        holding.quantity += holding.t1
        holding.t1 = holding.authorised = 0
    for position in account.positions:
        if (price := _closing_price(market, position, today)) is not None:
            position.trade(-position.quantity, price)
        account.cash += margins.cash_flow(market, position)
    _take_delivery(account, market)
    account.positions = [
        Position(held.instrument_id, held.product, held.quantity, held.average_price)
        for held in account.positions
        if held.quantity and held.product == "NRML"
    ]
    account.day = today
    return due


def _closing_price(market: Market, position: Position, today: date) -> float | None:
    """The price at which the position is closed for its owner, if it is."""
    instrument = market.catalog[position.instrument_id]
    if position.product == "MIS":
        return market.last(instrument)
    if not instrument.expiry or instrument.expiry >= today:
        return None
    if instrument.is_option:
        return instrument.value_at_expiry(market.spot(instrument))
    return market.last(instrument)


def _take_delivery(account: Account, market: Market) -> None:
    """MTF shares change hands at their full price, with a loan taken or repaid beside it."""
    account.cash -= sum(
        held.quantity * held.average_price for held in account.positions if held.product == "MTF"
    )
    account.cash -= sum(
        held.mtf_sold * held.mtf_price * _MTF_LOAN for held in account.holdings.values()
    )
    prices = {
        (market.catalog[position.instrument_id].underlying, position.product): position.price(1)
        for position in account.positions
        if position.product in holdings.DELIVERY_PRODUCTS and position.bought
    }
    for (share, product), price in prices.items():
        if not (quantity := holdings.bought_today(account, market, share, product)):
            continue
        held = account.holdings.setdefault(share, Holding(0, 0.0))
        if product == "MTF":
            account.cash += quantity * price * _MTF_LOAN
            held.mtf_price = _blend(held.mtf, held.mtf_price, quantity, price)
            held.mtf += quantity
        else:
            owned = held.quantity + held.pledged
            held.average_price = _blend(owned, held.average_price, quantity, price)
            held.t1 = quantity
    for share, held in list(account.holdings.items()):
        held.sold = held.mtf_sold = 0
        if not held.quantity + held.t1 + held.pledged + held.mtf:
            del account.holdings[share]


def _blend(held: int, held_at: float, added: int, added_at: float) -> float:
    return (held * held_at + added * added_at) / (held + added)
