"""Funds, and the margin that orders and positions block. A simple stand-in for SPAN."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from kite_desktop.practice.account.charges import NO_CHARGES, charges, summed
from kite_desktop.practice.account.state import Account, Position, Ticket
from kite_desktop.practice.market.instrument import Instrument
from kite_desktop.practice.market.prices import Market
from kite_desktop.practice.protocol import Row, ShortOfFunds

# The part of a share's price that is blocked, where it isn't paid in full.
SHARE_MARGINS = {"MIS": 0.2, "MTF": 0.3}
_WORST_MOVE = 0.09
_EXPOSURE = 0.02


class Leg(NamedTuple):
    """One order or position, as the margin calculation sees it."""

    instrument: Instrument
    product: str
    quantity: int
    price: float


@dataclass
class Margin:
    """A margin requirement, in Kite's parts."""

    span: float = 0.0
    exposure: float = 0.0
    var: float = 0.0
    option_premium: float = 0.0

    @property
    def total(self) -> float:
        return self.span + self.exposure + self.var + self.option_premium

    def __sub__(self, other: "Margin") -> "Margin":
        return Margin(*(value - vars(other)[name] for name, value in vars(self).items()))


def is_paid_in_full(instrument: Instrument, product: str) -> bool:
    return instrument.is_option or product == "CNC"


def cash_flow(market: Market, position: Position) -> float:
    """What the position has added to the account's cash today."""
    instrument = market.catalog[position.instrument_id]
    if is_paid_in_full(instrument, position.product):
        return (position.sold_for - position.bought_for) * instrument.multiplier
    return position.realised * instrument.multiplier


def funds(account: Account, market: Market) -> Row:
    """One balance serves every exchange, so Kite reports it all under equity."""
    blocked = _blocked(market, _held(account, market))
    premium = delivery = realised = 0.0
    for position in account.positions:
        flow = cash_flow(market, position)
        if market.catalog[position.instrument_id].is_option:
            premium -= flow
        elif position.product == "CNC":
            delivery -= flow
        else:
            realised += flow
    for_orders = sum(order.margin * order.outstanding for order in account.live_orders())
    debits = blocked.total + for_orders + premium + delivery - realised
    used = {
        "debits": debits,
        "span": blocked.span,
        "exposure": blocked.exposure,
        "option_premium": premium,
        "delivery": delivery,
        "m2m_realised": realised,
    }
    return {"equity": _segment(True, account.cash, used), "commodity": _segment(False, 0.0, {})}


def require(account: Account, market: Market, ticket: Ticket, released: float = 0.0) -> float:
    """The margin for this order. Refuses it if the funds, with `released` added, fall short."""
    needed = max(_extra(market, _held(account, market), [_leg(market, ticket)]).total, 0.0)
    available = funds(account, market)["equity"]["net"] + released
    if needed > max(available, 0):
        raise ShortOfFunds(
            f"Insufficient funds. Required margin is {needed:.2f} but available margin is "
            f"{available:.2f}. Check the orderbook for open orders."
        )
    return needed


def for_orders(account: Account, market: Market, tickets: list[Ticket], compact: bool) -> list[Row]:
    held = _held(account, market)
    return [_order_row(market, ticket, held, compact) for ticket in tickets]


def for_basket(
    account: Account, market: Market, tickets: list[Ticket], with_positions: bool, compact: bool
) -> Row:
    held = _held(account, market) if with_positions else []
    legs = [_leg(market, ticket) for ticket in tickets]
    alone = [_alone(market, held, leg) for leg in legs]
    initial = Margin(*(sum(vars(margin)[name] for margin in alone) for name in vars(Margin())))
    return {
        "initial": _row(initial, compact),
        "final": _row(_extra(market, held, legs), compact),
        "orders": [_order_row(market, ticket, held, compact) for ticket in tickets],
        "charges": summed([charges(*leg) for leg in legs]),
    }


def _leg(market: Market, ticket: Ticket) -> Leg:
    instrument = market.catalog[ticket.instrument_id]
    price = ticket.price or market.last(instrument)
    return Leg(instrument, ticket.product, ticket.sign * ticket.quantity, price)


def _held(account: Account, market: Market) -> list[Leg]:
    return [
        Leg(market.catalog[held.instrument_id], held.product, held.quantity, held.average_price)
        for held in account.positions
    ]


def _blocked(market: Market, legs: Iterable[Leg]) -> Margin:
    net: dict[tuple[Instrument, str], int] = defaultdict(int)
    for leg in legs:
        net[leg.instrument, leg.product] += leg.quantity
    margin = Margin()
    books: dict[str, list[tuple[Instrument, int]]] = defaultdict(list)
    for (instrument, product), quantity in net.items():
        units = quantity * instrument.multiplier
        value = abs(units) * market.spot(instrument)
        if not instrument.expiry:
            # A negative MTF position is a sale from holdings, which blocks nothing.
            if quantity > 0 or product == "MIS":
                margin.var += value * SHARE_MARGINS.get(product, 0)
            continue
        books[instrument.underlying].append((instrument, units))
        if quantity < 0 or not instrument.is_option:
            margin.exposure += value * _EXPOSURE
    margin.span = sum((_worst_loss(market, book) for book in books.values()), 0.0)
    return margin


def _worst_loss(market: Market, book: list[tuple[Instrument, int]]) -> float:
    """The most that contracts on one underlying could owe after a large move either way."""
    spot = market.spot(book[0][0])
    low, high = spot * (1 - _WORST_MOVE), spot * (1 + _WORST_MOVE)
    levels = [low, high, *(held.strike for held, _ in book if low < held.strike < high)]
    outcomes = (
        sum(
            units * (held.value_at_expiry(level) - (0 if held.is_option else spot))
            for held, units in book
        )
        for level in levels
    )
    return max(-min(outcomes), 0.0)


def _extra(market: Market, held: list[Leg], legs: list[Leg]) -> Margin:
    """What the legs add to the margin of what is held. Premium received counts against it."""
    margin = _blocked(market, held + legs) - _blocked(market, held)
    for instrument, product, quantity, price in legs:
        if instrument.is_option:
            margin.option_premium += quantity * price * instrument.multiplier
        elif product == "CNC":
            margin.var += max(quantity, 0) * price
    return margin


def _alone(market: Market, held: list[Leg], leg: Leg) -> Margin:
    return Margin(*(max(part, 0.0) for part in vars(_extra(market, held, [leg])).values()))


def _order_row(market: Market, ticket: Ticket, held: list[Leg], compact: bool) -> Row:
    leg = _leg(market, ticket)
    row = _row(_alone(market, held, leg), compact) | {
        "type": "commodity" if ticket.exchange == "MCX" else "equity",
        "tradingsymbol": ticket.tradingsymbol,
        "exchange": ticket.exchange,
    }
    leverage = 1 if leg.instrument.expiry else 1 / SHARE_MARGINS.get(ticket.product, 1)
    return row if compact else row | {"leverage": leverage, "charges": charges(*leg)}


def _row(margin: Margin, compact: bool) -> Row:
    row = {"type": "", "tradingsymbol": "", "exchange": "", "total": max(margin.total, 0.0)}
    if compact:
        return row
    unused = dict.fromkeys(("additional", "bo", "cash", "leverage"), 0)
    pnl = {"realised": 0, "unrealised": 0}
    return row | vars(margin) | unused | {"pnl": pnl, "charges": NO_CHARGES}


def _segment(enabled: bool, cash: float, used: dict[str, float]) -> Row:
    net = cash - used.get("debits", 0)
    utilised = (
        *("debits", "exposure", "m2m_realised", "m2m_unrealised", "option_premium", "payout"),
        *("span", "holding_sales", "turnover", "liquid_collateral", "stock_collateral", "delivery"),
    )
    return {
        "enabled": enabled,
        "net": net,
        "available": {
            "adhoc_margin": 0,
            "cash": cash,
            "opening_balance": cash,
            "live_balance": net,
            "collateral": 0,
            "intraday_payin": 0,
        },
        "utilised": dict.fromkeys(utilised, 0) | used,
    }
