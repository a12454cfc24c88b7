"""Shares in the demat account."""

from datetime import timedelta

from kite_desktop.practice.account.state import Account, Holding, Order, Ticket
from kite_desktop.practice.market.catalog import Catalog
from kite_desktop.practice.market.prices import Market
from kite_desktop.practice.protocol import Refusal, Row

DELIVERY_PRODUCTS = ("CNC", "MTF")
_USUAL_COUNT = 12


def opening_holdings(catalog: Catalog, count: int | None) -> dict[str, Holding]:
    held = {
        "NSE:INFY": Holding(100, 1320.5),
        "NSE:RELIANCE": Holding(120, 1245.0),
        "NSE:TCS": Holding(25, 3610.25),
        "NSE:HDFCBANK": Holding(150, 812.4),
        "NSE:SBIN": Holding(80, 745.1, t1=20),
        "NSE:ITC": Holding(100, 431.75, pledged=200),
        "NSE:TATASTEEL": Holding(0, 0.0, mtf=300, mtf_price=168.2),
    }
    shares = catalog.shares[: _USUAL_COUNT if count is None else count]
    return {
        share.id: held.get(share.id)
        or Holding(
            max(round((20_000 + number * 7919 % 40_000) / share.base), 1),
            round(share.base * (0.7 + number * 17 % 45 / 100), 2),
        )
        for number, share in enumerate(shares)
    }


def untidy_holdings() -> dict[str, Holding]:
    """What an old account collects: a BSE name, bonds with no cost, and shares transferred in."""
    return {
        "BSE:MINDSPACE": Holding(50, 352.4),
        "NSE:SGBJUN28-GB": Holding(13, 0.0),
        "NSE:WIPRO": Holding(200, 118.5, discrepancy=True),
    }


def rows(account: Account, market: Market) -> list[Row]:
    return [_row(market, share, holding) for share, holding in account.holdings.items()]


def compact(account: Account, market: Market) -> list[Row]:
    return [
        market.catalog[share].names() | {"t1_quantity": holding.t1, "quantity": holding.quantity}
        for share, holding in account.holdings.items()
    ]


def summary(account: Account, market: Market) -> Row:
    invested = value = yesterday = 0.0
    for share, holding in account.holdings.items():
        instrument = market.catalog[share]
        owned = holding.quantity + holding.t1 + holding.pledged
        invested += owned * holding.average_price + holding.mtf * holding.mtf_price
        value += (owned + holding.mtf) * market.last(instrument)
        yesterday += (owned + holding.mtf) * market.previous_close(instrument)
    return {
        "total_pnl": value - invested,
        "total_pnl_percent": invested and 100 * (value / invested - 1),
        "today_pnl": value - yesterday,
        "today_pnl_percent": yesterday and 100 * (value / yesterday - 1),
        "invested_amount": invested,
        "current_value": value,
    }


def auctions(account: Account, market: Market) -> list[Row]:
    """The first holding is always wanted at auction."""
    first = list(account.holdings.items())[:1]
    return [_row(market, share, holding) | {"auction_number": "20"} for share, holding in first]


def check_sale(
    account: Account, market: Market, ticket: Ticket, replacing: Order | None, needs_consent: bool
) -> None:
    """Refuse to deliver shares that aren't there, or that other orders are selling already."""
    share = market.catalog[ticket.instrument_id].underlying
    holding = account.holdings.get(share) or Holding(0, 0.0)
    fresh = bought_today(account, market, share, ticket.product)
    free = deliverable(account, market, share, ticket.product)
    committed = on_sale(account, market, share, ticket.product)
    committed -= replacing.pending if replacing else 0
    wanted = committed + ticket.quantity
    if wanted > free:
        raise Refusal(
            f"Insufficient stock holding. Holding quantity: {free}, "
            f"quantity in pending sell orders: {committed}. Check the orderbook.",
            "HoldingException",
        )
    unauthorised = wanted - fresh + holding.sold + holding.mtf_sold - holding.authorised
    if needs_consent and wanted > fresh and unauthorised > 0:
        raise Refusal(f"{unauthorised} quantity needs authorisation at depository.", status=428)


def deliver(account: Account, market: Market, ticket: Ticket, quantity: int) -> None:
    """Take sold shares from today's purchases first, then from the holding."""
    share = market.catalog[ticket.instrument_id].underlying
    quantity -= bought_today(account, market, share, ticket.product)
    holding = account.holdings.get(share)
    if quantity <= 0 or not holding:
        return
    if ticket.product == "MTF":
        holding.mtf -= quantity
        holding.mtf_sold += quantity
    else:
        settled = min(quantity, holding.quantity)
        unsettled = min(quantity - settled, holding.t1)
        holding.quantity -= settled
        holding.t1 -= unsettled
        holding.pledged -= quantity - settled - unsettled
        holding.sold += quantity


def deliverable(account: Account, market: Market, share: str, product: str) -> int:
    holding = account.holdings.get(share) or Holding(0, 0.0)
    paid_for = holding.quantity + holding.t1 + holding.pledged
    held = holding.mtf if product == "MTF" else paid_for
    return held + bought_today(account, market, share, product)


def on_sale(account: Account, market: Market, share: str, product: str) -> int:
    """What live orders on either exchange have still to sell."""
    return sum(
        order.outstanding
        for order in account.live_orders()
        if (order.ticket.transaction_type, order.ticket.product) == ("SELL", product)
        and market.catalog[order.ticket.instrument_id].underlying == share
    )


def bought_today(account: Account, market: Market, share: str, product: str) -> int:
    """Shares bought today on either exchange, and not sold again."""
    holding = account.holdings.get(share) or Holding(0, 0.0)
    net = sum(
        position.quantity
        for position in account.positions
        if position.product == product
        and market.catalog[position.instrument_id].underlying == share
    )
    return max(net + (holding.mtf_sold if product == "MTF" else holding.sold), 0)


def _row(market: Market, share: str, holding: Holding) -> Row:
    instrument = market.catalog[share]
    last, close = market.last(instrument), market.previous_close(instrument)
    authorised_on = market.now.date() - timedelta(0 if holding.authorised else 1)
    return {
        **instrument.names(),
        "isin": instrument.isin,
        "product": "CNC",
        "price": 0,
        "quantity": holding.quantity,
        "used_quantity": holding.sold,
        "t1_quantity": holding.t1,
        "realised_quantity": holding.quantity,
        "authorised_quantity": holding.authorised,
        "authorised_date": f"{authorised_on} 00:00:00",
        "authorisation": {},
        "opening_quantity": holding.quantity + holding.t1 + holding.pledged + holding.sold,
        "short_quantity": 0,
        "collateral_quantity": holding.pledged,
        "collateral_type": "pledge" if holding.pledged else "",
        "discrepancy": holding.discrepancy,
        "average_price": holding.average_price,
        "last_price": last,
        "close_price": close,
        # Like Kite's, this leaves out pledged and MTF shares.
        "pnl": (holding.quantity + holding.t1) * (last - holding.average_price),
        "day_change": last - close,
        "day_change_percentage": 100 * (last / close - 1),
        "mtf": {
            "quantity": holding.mtf,
            "used_quantity": holding.mtf_sold,
            "average_price": holding.mtf_price,
            "value": holding.mtf * holding.mtf_price,
            "initial_margin": 0,
        },
    }
