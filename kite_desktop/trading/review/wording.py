"""Orders and contracts in the words that a review uses."""

from collections.abc import Mapping
from decimal import Decimal

from kite_desktop.base.text import counted
from kite_desktop.broker.models.order import CASH_EXCHANGES, STOP_TYPES, Order
from kite_desktop.broker.writes import Fields
from kite_desktop.catalog.contract_names import KINDS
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

MOVES = {True: "falls to", False: "rises to", None: "reaches"}  # by whether the price must fall
SOURCES = {"order": "order", "gtt": "GTT", "alert": "alert"}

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
_DEFAULTS = {"variety": "regular", "validity": "DAY", "market_protection": "-1"}
_TOLD_ELSEWHERE = {
    *("tradingsymbol", "exchange", "transaction_type", "quantity", "product", "order_type"),
    *("price", "trigger_price", "tag", "autoslice", "order_id", "parent_order_id"),
}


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
    if not ((kind := KINDS.get(instrument.instrument_type)) and (day := instrument.expiry)):
        return f"{name} on {order.exchange}"
    strike = f" {grouped(instrument.strike)}" if instrument.strike else ""
    return f"{name}{strike} {kind}, expiring {day:%a} {day.day} {day:%b %Y}, on {order.exchange}"


def product(order: Order) -> str:
    """Such as "Delivery (CNC)"."""
    return _named_by_meaning("product", order.product) or order.product


def flags(fields: Fields, instrument: Instrument | None) -> list[str]:
    """The fields that are outside their defaults, such as "After market (AMO)"."""
    return [
        _named_by_meaning(name, value) or f"{_label(name)} {_field_text(name, value, instrument)}"
        for name, value in fields
        if name not in _TOLD_ELSEWHERE and value != _DEFAULTS.get(name)
    ]


def _named_by_meaning(name: str, value: str) -> str | None:
    meaning = _MEANINGS.get((name, value))
    return meaning and f"{capitalised(meaning)} ({value.upper()})"


def _label(name: str) -> str:
    return _LABELS.get(name) or capitalised(name.replace("_", " "))


def field_lines(
    fields: Fields, instrument: Instrument | None, before: Mapping[str, str] | None = None
) -> tuple[Line, ...]:
    """A line for every field but the symbol, which the headline has. Changes show the old value."""

    def line(name: str, value: str) -> Line:
        label, text = _label(name), _field_text(name, value, instrument)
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


def about_ddpi(has_ddpi: bool | None) -> list[str]:
    """What a trigger that sells holdings depends on. None is unknown."""
    if has_ddpi:
        return []
    cause = "If this account has no DDPI," if has_ddpi is None else "This account has no DDPI, so"
    return [
        f"{cause} a GTT or alert that sells holdings fails unless that day's sale was authorised "
        "in Kite with the CDSL TPIN. Each authorisation lasts one day."
    ]
