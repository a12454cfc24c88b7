"""Orders and contracts in the words that a review uses."""

from collections.abc import Mapping
from decimal import Decimal

from kite_desktop.base.text import counted
from kite_desktop.broker.models.order import CASH_EXCHANGES, STOP_TYPES, Order
from kite_desktop.broker.writes import Fields
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.finance.rupees import digits, grouped, price
from kite_desktop.trading.review.review import Line, Tone

PRICE_SOURCES = {
    "quote": "from Kite's quote",
    "portfolio": "from your portfolio; not live",
    "margin": "from Kite's margin for delivery; not live",
    "entry": "the entry's limit, at which it will have filled",
    "caller": "unverified: the assistant's figure",
}

_LABELS = {
    "transaction_type": "Side",
    "order_type": "Type",
    "validity_ttl": "Valid for",
    "order_id": "Order id",
    "parent_order_id": "Parent order id",
}
_MEANINGS = {
    ("product", "CNC"): "delivery",
    ("product", "MIS"): "intraday",
    ("product", "NRML"): "overnight",
    ("product", "MTF"): "on margin funding",
    ("order_type", "SL"): "stop-loss limit",
    ("order_type", "SL-M"): "stop-loss market",
    ("validity", "IOC"): "immediate or cancel",
    ("variety", "amo"): "after market",
    ("variety", "co"): "cover order",
    ("market_protection", "-1"): "Kite's automatic band",
}
_KINDS = {"CE": "call", "PE": "put", "FUT": "future"}


def tone(order: Order) -> Tone:
    return "buy" if order.is_buy else "sell"


def action(order: Order) -> str:
    """Such as "buy 10 INFY"."""
    return f"{order.transaction_type.lower()} {grouped(order.quantity)} {order.tradingsymbol}"


def action_with_price(order: Order) -> str:
    text = f"{action(order)} at {price(order.limit) if order.limit else 'market'}"
    if order.order_type in STOP_TYPES and order.trigger_price:
        return f"{text} once it reaches {price(order.trigger_price)}"
    return text


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def contract(order: Order, instrument: Instrument | None) -> str:
    """Such as "NIFTY 26,000 call, expiring Tue 5 Jan 2027, on NFO"."""
    if not instrument:
        return f"{order.tradingsymbol} on {order.exchange}"
    name = instrument.name or instrument.tradingsymbol
    if not ((kind := _KINDS.get(instrument.instrument_type)) and (day := instrument.expiry)):
        return f"{name} on {order.exchange}"
    strike = f" {grouped(instrument.strike)}" if instrument.strike else ""
    return f"{name}{strike} {kind}, expiring {day:%a} {day.day} {day:%b %Y}, on {order.exchange}"


def field_lines(
    fields: Fields, instrument: Instrument | None, before: Mapping[str, str] | None = None
) -> tuple[Line, ...]:
    """A line for every field but the symbol, which the headline has. Changes show the old value."""

    def line(name: str, value: str) -> Line:
        label = _LABELS.get(name) or capitalised(name.replace("_", " "))
        text = _field_text(name, value, instrument)
        if before is None or (old := before.get(name)) == value:
            return Line(label, text)
        return Line(label, text, "none" if old is None else _field_text(name, old, instrument))

    return tuple(line(name, value) for name, value in fields if name != "tradingsymbol")


def _field_text(name: str, value: str, instrument: Instrument | None) -> str:
    if meaning := _MEANINGS.get((name, value)):
        return f"{value} ({meaning})"
    match name:
        case "quantity":
            return quantity(int(value), instrument)
        case "price" | "trigger_price":
            return price(Decimal(value))
        case "market_protection":
            return f"{value}%"
        case "validity_ttl":
            return counted(int(value), "minute")
    return value


def quantity(count: int, instrument: Instrument | None) -> str:
    if instrument and (lot := instrument.lot_size):
        if lot > 1 and count % lot == 0:
            return f"{grouped(count)} ({counted(count // lot, 'lot')} of {grouped(lot)})"
        if lot == 1 and instrument.exchange not in CASH_EXCHANGES:
            size = f" of {digits(instrument.multiplier)}" if instrument.multiplier else ""
            return counted(count, "lot") + size
    return grouped(count)


def position(quantity: int) -> str:
    """Such as "65 short"."""
    return "none" if not quantity else grouped(abs(quantity)) + (" short" if quantity < 0 else "")
