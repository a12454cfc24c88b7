"""From the names that a caller gives to instruments, and to what is held in them."""

from collections.abc import Iterable

from kite_desktop.broker.models.order import CASH_EXCHANGES, DELIVERY_PRODUCTS
from kite_desktop.catalog.instrument import split_id
from kite_desktop.catalog.lookup import InstrumentLookup
from kite_desktop.catalog.search.aliases import TRADED_INDICES
from kite_desktop.catalog.securities import security_key
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.portfolio.snapshot import Snapshot
from kite_desktop.trading.proposals.validation import Validator

_EXCHANGES = ("NSE", "NFO", "BFO", "MCX", "CDS", "BSE")  # in the order that a bare symbol is tried


def listing_of(name: str, lookup: InstrumentLookup) -> tuple[str, str]:
    """The exchange and symbol that an id such as "NSE:INFY", or a bare symbol, stands for."""
    exchange, symbol = split_id(name)
    for each in [exchange] if exchange else _EXCHANGES:
        if found := lookup.find(each, symbol):
            return found.exchange, found.tradingsymbol
    return exchange or "NSE", symbol


def id_of(name: str, lookup: InstrumentLookup) -> str:
    return ":".join(listing_of(name, lookup))


def slots_named(name: str, slots: Iterable[Slot], snapshot: Snapshot) -> list[Slot]:
    """Those in that instrument, in any product. Delivered shares match on either exchange."""
    exchange, symbol = split_id(name)
    listing = listing_of(name, snapshot.lookup)
    delivered = {snapshot.ledger.canonical(Slot(*listing, it)) for it in DELIVERY_PRODUCTS}
    return [
        slot
        for slot in slots
        if slot in delivered or (slot.tradingsymbol == symbol and exchange in ("", slot.exchange))
    ]


def underlying_named(name: str) -> str:
    """As contracts name it: NIFTY for "NSE:NIFTY 50"."""
    _, symbol = split_id(name)
    index = next((it.underlying for it in TRADED_INDICES if symbol in it.names), None)
    return index or security_key(symbol)


def check_distinct(names: Iterable[str], validator: Validator) -> None:
    """One company's shares on two exchanges are the same instrument twice."""
    seen: set[str] = set()
    for name in names:
        exchange, symbol = listing_of(name, validator.listings)
        key = f"{exchange}:{symbol}"
        if exchange in CASH_EXCHANGES:
            key = validator.listings.isin(exchange, symbol) or security_key(symbol)
        validator.require(key not in seen, f"{name} is given twice")
        seen.add(key)
